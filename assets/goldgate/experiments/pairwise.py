"""Win rates between two experiments, and how far the reviewers agree on them."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from goldgate.stats.agreement import measure_agreement
from goldgate.stats.intervals import wilson_limits
from goldgate.tables.session import Row, Tables

_PAIR = ["experiment_a", "experiment_b", "key", "is_person"]


def win_rates(preferences: pa.Table, tables: Tables) -> Iterator[Row]:
    for pair, votes in preferences.to_pandas().groupby(_PAIR):
        # Votes on one example are not independent, so the example is the unit.
        by_example = votes.groupby("example_id")["b_wins"].mean()
        low, high = wilson_limits(by_example.mean(), len(by_example))
        items = pd.factorize(votes["example_id"])[0]
        agreement = measure_agreement(items, votes["b_wins"].to_numpy(), "nominal", (0, 0.5, 1))
        yield dict(zip(_PAIR, pair, strict=True)) | {
            "n_examples": len(by_example),
            "n_preferences": len(votes),
            "win_rate": by_example.mean(),
            "win_rate_low": float(low),
            "win_rate_high": float(high),
            "raw_agreement": agreement.raw_agreement,
            "alpha": agreement.alpha,
            "alpha_low": agreement.alpha_low,
            "alpha_high": agreement.alpha_high,
        }
