"""The rubric's keys, in the terms that the statistics take."""

from dataclasses import dataclass
from typing import Self

from goldgate.stats.alpha import Level
from goldgate.tables.session import Row, Tables

_LEVELS: dict[str, Level] = {"ordinal": "ordinal", "continuous": "interval"}


@dataclass(frozen=True)
class Scale:
    """What the statistics need to know about a rubric key."""

    level: Level
    names: dict[float, str]
    """Each value that an answer can take, and how it is written. Empty on a continuous key."""
    span: float
    """From the lowest score to the highest, or from fail to pass on a categorical key."""
    tolerance: float
    is_categorical: bool
    can_fail: bool
    lower_is_better: bool
    label_sets: dict[float, frozenset[str]] | None
    """On a multi-select key, the labels in each value."""

    @classmethod
    def of(cls, key: Row) -> Self:
        is_categorical = key["scale"] == "categorical"
        names = {float(code): label for code, label in enumerate(key["labels"] or (), start=1)}
        if key["scale"] in ("binary", "ordinal"):
            names = {float(step): str(step) for step in range(int(key["min"]), int(key["max"]) + 1)}
        return cls(
            level=_LEVELS.get(key["scale"], "nominal"),
            names=names,
            span=key["max"] - key["min"],
            tolerance=key["tolerance"],
            is_categorical=is_categorical,
            can_fail=not is_categorical or bool(key["passing"]),
            lower_is_better=key["lower_is_better"],
            label_sets={code: _labels_in(name, key["categories"]) for code, name in names.items()}
            if key["multi_select"]
            else None,
        )

    @property
    def is_ordered(self) -> bool:
        return self.level != "nominal"


def _labels_in(joined: str, categories: list[str]) -> frozenset[str]:
    """Not by splitting, as a category may itself hold the joiner."""
    return frozenset(each for each in categories if f" + {each} + " in f" + {joined} + ")


def scales(tables: Tables) -> dict[str, Scale]:
    keys = tables.rows("from rubric left join key_labels using (key) order by key")
    return {key["key"]: Scale.of(key) for key in keys}
