"""Interprets a file's statements: who said what under which key, whatever the item.

A million ratings make few different statements, so each is interpreted once.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from goldgate.ingest.files.layout import caseless, folded
from goldgate.ingest.files.values import Answer, read_answer
from goldgate.policy.rubric import FINAL_SUFFIX, RubricKey, final_keys

_PARTS = ("column", "key", "rater", "kind", "text", "lacks_item", "is_untimely", "is_summary")
_KINDS = {
    **dict.fromkeys(("human", "person", "reviewer", "annotator", "expert", "crowd"), "reviewer"),
    **dict.fromkeys(("judge", "llm", "llmjudge", "model", "ai", "auto", "machine"), "judge"),
    **dict.fromkeys(("user", "enduser", "customer"), "user"),
}


def interpreted(
    found: pd.DataFrame, judges: set[str], rubric: Mapping[str, RubricKey]
) -> tuple[NDArray[np.integer], pd.DataFrame]:
    """The number of each row's statement, and the statements with their score, value and fault."""
    alike = found.groupby([part for part in _PARTS if part in found], sort=False)
    said = _named(alike.size().reset_index(name="n_cells"), judges, rubric)
    return alike.ngroup().to_numpy(), _with_faults(_with_answers(said, rubric))


def _named(said: pd.DataFrame, judges: set[str], rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    """One spelling for each key and rater, and each rater's kind. Null for an unknown kind."""
    is_listed = _each(said["rater"], lambda name: folded(name) in judges, bool)
    kind = _each(said["kind"], lambda word: _KINDS.get(folded(word or "human")))
    kind = kind.mask(is_listed, "judge")
    raters = _each(said["rater"], caseless)
    return said.assign(
        column=said["column" if "column" in said else "key"],  # As typed, for faults to quote.
        kind=kind,
        key=_spelt_one_way(said, "key", [*final_keys(rubric), *rubric]),
        rater=raters.mask(kind == "judge", _spelt_one_way(said, "rater", [])),
    )


def _spelt_one_way(said: pd.DataFrame, part: str, preferred: Sequence[str]) -> pd.Series:
    """As in `preferred`, or else as the file most often has it."""
    known = {folded(name): name for name in preferred}
    counts = said.groupby(part, sort=False)["n_cells"].sum()
    usual = {caseless(name): name for name in counts[::-1].sort_values(kind="stable").index}
    return _each(
        said[part],
        lambda name: name if name in preferred else known.get(folded(name), usual[caseless(name)]),
    )


def _each(texts: pd.Series, function: Callable[[str], object], dtype: type = str) -> pd.Series:
    """As `Series.map`, with one call for each different text."""
    codes, distinct = texts.factorize()
    return pd.Series(map(function, distinct), dtype=dtype).take(codes).set_axis(texts.index)


def _with_answers(said: pd.DataFrame, rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    judged = {rules.judge.key: rules for rules in rubric.values() if rules.judge.key}
    settled = {"exclude": RubricKey(scale="binary"), **rubric}
    finals = {key + FINAL_SUFFIX: rules for key, rules in settled.items()}
    scales = {"reviewer": {**rubric, **finals}, "judge": {**rubric, **judged}}
    by = ["key", "kind", "text"]
    distinct = said[by].drop_duplicates()
    answers = pd.DataFrame(
        [
            read_answer(text, scales.get(kind, {}).get(key), by_judge=kind == "judge")
            for key, kind, text in distinct.to_numpy().tolist()
        ],
        columns=list(Answer._fields),
        index=distinct.index,
    ).astype({"score": float, "value": str, "fault": str})
    return said.merge(distinct.join(answers), on=by, how="left")


def _with_faults(said: pd.DataFrame) -> pd.DataFrame:
    fault = "the rating under " + said["column"] + " " + said["fault"]
    for is_faulty, cause in (
        (said["is_untimely"], "its time cannot be read"),
        (said["kind"].isna(), "the rater's kind is not human, judge or user"),
        *((said[part] == "", f"it names no {part}") for part in ("key", "rater")),
        (said["lacks_item"], "it names no item"),
        (said["is_summary"], "it sums up the other rows, and is no item"),
    ):
        fault = fault.mask(is_faulty, cause)
    return said.assign(fault=fault)
