"""Which passes a second reviewer is likeliest to contest."""

import numpy as np
import pandas as pd
import pyarrow as pa

from goldgate.quality.learning import Learned, sampled_reviews, signals_of
from goldgate.tables.session import Tables

_DOUBTED_SHARE = 0.2


def doubted_passes(passes: pa.Table, tables: Tables) -> pd.DataFrame:
    runs = pd.Index(passes["run_id"].to_pylist())
    if runs.empty or (reviews := sampled_reviews(tables)).empty:
        return pd.DataFrame()
    signals = signals_of(tables, {*runs, *reviews["run_id"]})
    doubt = pd.Series(np.zeros(len(runs)))
    for key, of_key in reviews.groupby("key"):
        learned = Learned.of(str(key), of_key, signals)
        doubt += 1 - learned.predictor.predict(learned.features(signals, runs))
    # Where most runs tie, as under a pass/fail judge, only those that stand out are doubted.
    doubt = doubt.round(9)
    is_among_most = doubt.rank(method="min", ascending=False) - 1 < _DOUBTED_SHARE * len(runs)
    found = pd.DataFrame({"run_id": runs, "doubt": doubt})
    return found[is_among_most & (doubt > round(doubt.mean(), 9))]
