"""Learns each key's predictor from the reviews of the random sample."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from goldgate.calibration.sampled import sample_of, with_slices
from goldgate.stats.arrays import Floats
from goldgate.stats.predictor import Encoding, Predictor, fit
from goldgate.tables.session import Tables

_QUERIES = Path(__file__).with_name("queries")


def sampled_reviews(tables: Tables) -> pd.DataFrame:
    return with_slices(tables.arrow(_QUERIES / "sampled_reviews.sql"))


def signals_of(tables: Tables, run_ids: Collection[str]) -> pd.DataFrame:
    """Indexed by run."""
    found = tables.arrow(_QUERIES / "signals_of.sql", run_ids=list(run_ids))
    signals: pd.DataFrame = found.to_pandas(categories=["run_id", "signal"])
    return signals.set_index("run_id")


@dataclass(frozen=True)
class Learned:
    names: pd.Index
    encoding: Encoding
    predictor: Predictor

    @classmethod
    def of(cls, key: str, reviews: pd.DataFrame, signals: pd.DataFrame) -> Self:
        """`reviews` are on that key, and there is at least one."""
        about = signals.groupby("signal", observed=True)["judged_key"].first()
        sampled = _spread(signals, pd.Index(reviews["run_id"]), about.index)
        encoding = Encoding.of(sampled, (about.isna() | (about == key)).to_numpy())
        passes, versions = (
            reviews["human_passes"].to_numpy(),
            pd.factorize(reviews["agent_version"]),
        )
        predictor = fit(sample_of(reviews), encoding(sampled), passes, versions[0])
        return cls(about.index, encoding, predictor)

    def features(self, signals: pd.DataFrame, rows: pd.Index) -> Floats:
        """For each of `rows`, from the signals that are indexed by it."""
        return self.encoding(_spread(signals, rows, self.names))


def _spread(signals: pd.DataFrame, rows: pd.Index, names: pd.Index) -> Floats:
    row, column = rows.get_indexer(signals.index), names.get_indexer(pd.Index(signals["signal"]))
    is_wanted = (row >= 0) & (column >= 0)
    spread = np.zeros((len(rows), len(names), 3))
    values = signals[["present", "score", "passed"]].to_numpy(float)
    np.add.at(spread, (row[is_wanted], column[is_wanted]), values[is_wanted])
    return spread
