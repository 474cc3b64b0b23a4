"""Which splits an example belongs to."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from hashlib import sha256
from typing import Any

import orjson
import pandas as pd
import pyarrow as pa

from goldgate.policy.dataset import HOLDOUT, Dataset, SplitRule
from goldgate.tables.session import Tables

_UNSPLIT = "base"  # LangSmith's name for no split.
_as_json = json.JSONEncoder(default=str).encode


@dataclass(frozen=True)
class Facts:
    input_hash: str
    state: str = "agreed"
    tags: Collection[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    category: str | None = None
    is_corrected: bool = False
    is_calibration: bool = False


def assign_splits(settings: Dataset, facts: Facts) -> list[str]:
    met = [name for name, rules in settings.splits.items() if any(_meets(facts, r) for r in rules)]
    draw = int.from_bytes(sha256(f"holdout:{facts.input_hash}".encode()).digest()[:8]) / 2**64
    # The regression gate does not run the holdout, and must run every critical example.
    if draw < settings.holdout_share and "critical" not in met:
        return [HOLDOUT]
    return sorted(met) or [_UNSPLIT]


def with_splits(approved: pa.Table, tables: Tables) -> pd.DataFrame:
    """Adds `splits` to rows that hold the fields of `Facts`."""
    splits = []
    for row in approved.select([each.name for each in fields(Facts)]).to_pylist():
        tags, metadata = (orjson.loads(row[name] or "null") for name in ("tags", "metadata"))
        row |= {"tags": tags or (), "metadata": metadata if isinstance(metadata, dict) else {}}
        splits.append(assign_splits(tables.policy.dataset, Facts(**row)))
    assigned = approved.append_column("splits", pa.array(splits, pa.list_(pa.string())))
    frame: pd.DataFrame = assigned.to_pandas(types_mapper=pd.ArrowDtype)
    return frame


def _meets(facts: Facts, rule: SplitRule) -> bool:
    return (
        rule.state in (None, facts.state)
        and rule.corrected in (None, facts.is_corrected)
        and rule.calibration in (None, facts.is_calibration)
        and (not rule.tags or is_any_of(rule.tags, list(facts.tags)))
        and (not rule.category or is_any_of(rule.category, facts.category))
        and all(is_any_of(values, facts.metadata.get(key)) for key, values in rule.metadata.items())
    )


def is_any_of(allowed: Collection[Any], actual: Any) -> bool:
    """Compared as text, because `tier: 1` in YAML should meet "1" in a trace."""
    actuals = actual if isinstance(actual, list) else [actual]
    return any(_as_text(one) == _as_text(other) for one in actuals for other in allowed)


def _as_text(value: Any) -> str:
    return (value if isinstance(value, str) else _as_json(value)).casefold()
