"""Agreement between reviewers."""

from collections.abc import Iterator

import pyarrow as pa

from goldgate.stats.agreement import measure_agreement
from goldgate.stats.alpha import Level
from goldgate.tables.session import Row, Tables

_LEVELS: dict[str, Level] = {"ordinal": "ordinal", "continuous": "interval"}


def reviewer_agreement(answers: pa.Table, tables: Tables) -> Iterator[Row]:
    frame = answers.to_pandas()
    for key in tables.rows("from rubric"):
        rows = frame[frame["key"] == key["key"]]
        level = _LEVELS.get(key["scale"], "nominal")
        result = measure_agreement(rows["item"].to_numpy(), rows["value"].to_numpy(), level)
        yield vars(result) | {
            "key": key["key"],
            "pass_share": float(rows["passes"].mean()),
            "class_shares": None,
        }
