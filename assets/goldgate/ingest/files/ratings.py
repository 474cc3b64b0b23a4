"""Turns a file's cells into one row a rating and one row an item, whatever its layout."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goldgate.ingest.files.cells import read_cells
from goldgate.ingest.files.layout import Layout, caseless, folded
from goldgate.ingest.files.values import Answer, read_answer, read_times
from goldgate.jsontext import dumps, loads
from goldgate.policy.files import RatingsFile
from goldgate.policy.rubric import FINAL_SUFFIX, NOTE_KEY, RubricKey
from goldgate.stats.arrays import Flags

DEFAULT_KEY = "score"
UNNAMED = "unnamed"
_KINDS = {
    **dict.fromkeys(("human", "person", "reviewer", "annotator", "expert", "crowd"), "reviewer"),
    **dict.fromkeys(("judge", "llm", "llmjudge", "model", "ai", "auto", "machine"), "judge"),
    **dict.fromkeys(("user", "enduser", "customer"), "user"),
}
_VOTE = ["item", "key", "rater", "kind"]
_ABOUT_ITEMS = ("input", "output", "version", "category")
_SUMMARY = re.compile(r"(grand |sub)?(total|sum|average|avg|mean|median|count)s?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Ratings:
    layout: Layout
    ratings: pd.DataFrame
    """row, item, key, rater, kind, score, value, note and time."""
    items: pd.DataFrame
    """item, time, input, output, version, category and the segments' columns."""
    faults: pd.DataFrame
    """The ratings that were set aside, each with its `fault`, which names the row."""


def read_ratings(
    file: RatingsFile,
    folder: Path,
    rubric: Mapping[str, RubricKey],
    segments: Sequence[str] = (),
    unscaled_keys: Collection[str] = (),
) -> Ratings:
    """`unscaled_keys` are looked for in the header as the rubric's are, by a draft of a policy."""
    cells = read_cells(file, folder)
    layout = Layout.of(list(cells.columns), file, [*rubric, *unscaled_keys], segments)
    rows = _described(cells, layout, file, rubric)
    found = _named(_one_to_a_row(rows, cells, layout), judges_in(layout, file), rubric)
    found = _with_answers(found, rubric)
    found = _without_repeats(_with_faults(found), rubric)
    is_sound = found["fault"].isna()
    faults = found[~is_sound]
    places = f"{file.name}, row " + faults["row"].astype(str) + ": "

    about = rows[["item", *_ABOUT_ITEMS]].join(
        cells[list(layout.segments.values())].add_prefix("_")
    )
    about = about[is_among(about["item"], found["item"]) & (about["item"] != "")]
    items = about.mask(about == "").groupby("item", sort=False).first()
    items["time"] = rows.groupby("item", sort=False)["time"].min()
    return Ratings(
        layout,
        found.loc[is_sound, ["row", *_VOTE, "score", "value", "note", "time"]],
        items.reset_index(),
        faults.assign(fault=places + faults["fault"].astype(str)),
    )


def judges_in(layout: Layout, file: RatingsFile) -> set[str]:
    """The folded names of the file's judges, which the policy may give by their columns."""
    raters = {folded(name): said.get("rater", name) for name, said in layout.spread.items()}
    return {folded(raters.get(folded(name), name)) for name in file.judges}


def is_among(ids: pd.Series, others: pd.Series) -> Flags:
    """As `Series.isin`, which would turn each of `others` into a Python object."""
    texts, known = (pa.array(each, pa.large_string()) for each in (ids, others))
    return np.asarray(pc.is_in(texts, known))


def _described(
    cells: pd.DataFrame, layout: Layout, file: RatingsFile, rubric: Mapping[str, RubricKey]
) -> pd.DataFrame:
    """Each row's parts under their own names, with a default for those that the file lacks."""
    only_key = next(iter(rubric)) if len(rubric) == 1 else DEFAULT_KEY
    defaults = dict.fromkeys(("item", "kind", "score", "note", "time", *_ABOUT_ITEMS), "")
    defaults |= {"key": file.key or only_key, "rater": UNNAMED}
    given = {str(part): cells[name] for part, name in layout.parts.items()}
    rows = pd.DataFrame({**defaults, **given}, index=cells.index, dtype=str)
    if "item" not in layout.parts:
        texts = zip(rows["input"], rows["output"], strict=True)
        rows["item"] = [sha256(dumps(text)).hexdigest()[:16] if any(text) else "" for text in texts]
    elif (
        rows["item"].str.fullmatch(r"(\d+\.0)?").all()
    ):  # pandas stores whole numbers with gaps so.
        rows["item"] = rows["item"].str.removesuffix(".0")
    times = read_times(rows["time"], file)
    is_summary = rows.index.isin(_summary_rows(cells, rows))
    return rows.assign(
        row=rows.index,
        item=rows["item"].mask(is_summary, ""),
        time=times,
        is_untimely=times.isna() & (rows["time"] != ""),
        is_summary=is_summary,
    )


def _summary_rows(cells: pd.DataFrame, rows: pd.DataFrame) -> list[int]:
    """Those at the foot that begin with a word such as Average, and have no output to rate."""
    found = []
    for number in cells.index[::-1]:
        if rows.at[number, "output"] or not _SUMMARY.fullmatch(
            next(filter(None, cells.loc[number]))
        ):
            break
        found.append(number)
    return found


def _one_to_a_row(rows: pd.DataFrame, cells: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    rows = rows.drop(columns=list(_ABOUT_ITEMS)).rename(columns={"score": "text"})
    if not layout.spread:
        return rows.assign(column=rows["key"]).reset_index(drop=True)
    spread = [
        rows.assign(**said, column=name, text=cells[name], note="")
        for name, said in layout.spread.items()
    ]
    notes = (
        rows[rows["note"] != ""]
        .groupby(["item", "rater"], as_index=False)
        .agg(
            {
                **dict.fromkeys(rows.columns.difference(["item", "rater"]), "first"),
                "note": "\n".join,
            }
        )
    )
    return pd.concat([*spread, notes.assign(key=NOTE_KEY, column="")], ignore_index=True)


def _named(found: pd.DataFrame, judges: set[str], rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    """One spelling for each key and rater, and each rater's kind. Null for an unknown kind."""
    is_listed = _each(found["rater"], lambda name: folded(name) in judges, bool)
    kind = _each(found["kind"], lambda word: _KINDS.get(folded(word or "human")))
    kind = kind.mask(is_listed, "judge")
    raters = _each(found["rater"], caseless)
    return found.assign(
        kind=kind,
        key=_spelt_one_way(found["key"], [*(key + FINAL_SUFFIX for key in rubric), *rubric]),
        rater=raters.mask(kind == "judge", _spelt_one_way(found["rater"], [])),
    )


def _spelt_one_way(names: pd.Series, preferred: Sequence[str]) -> pd.Series:
    """As in `preferred`, or else as the file most often has it."""
    known = {folded(name): name for name in preferred}
    usual = {caseless(name): name for name in names.value_counts().index[::-1]}
    return _each(
        names,
        lambda name: name if name in preferred else known.get(folded(name), usual[caseless(name)]),
    )


def _each(texts: pd.Series, function: Callable[[str], object], dtype: type = str) -> pd.Series:
    """As `Series.map`, with one call for each different text."""
    codes, distinct = texts.factorize()
    return pd.Series(map(function, distinct), dtype=dtype).take(codes).set_axis(texts.index)


def _with_answers(found: pd.DataFrame, rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    """Without the rows that say nothing. Few cells differ, so each different one is read once."""
    judged = {rules.judge.key: rules for rules in rubric.values() if rules.judge.key}
    settled = {"exclude": RubricKey(scale="binary"), **rubric}
    finals = {key + FINAL_SUFFIX: rules for key, rules in settled.items()}
    scales = {"reviewer": {**rubric, **finals}, "judge": {**rubric, **judged}}
    by = ["key", "kind", "text"]
    distinct = found[by].drop_duplicates()
    answers = pd.DataFrame(
        [
            read_answer(text, scales.get(kind, {}).get(key), by_judge=kind == "judge")
            for key, kind, text in distinct.itertuples(index=False)
        ],
        columns=list(Answer._fields),
        index=distinct.index,
    ).astype({"score": float, "value": str, "fault": str})
    found = found.merge(distinct.join(answers), on=by, how="left")
    found["note"] = found["note"].mask(found["note"] == "")
    return found[found[["score", "value", "note"]].notna().any(axis="columns")]


def _with_faults(found: pd.DataFrame) -> pd.DataFrame:
    fault = "the rating under " + found["column"] + " " + found["fault"]
    for is_faulty, cause in (
        (found["is_untimely"], "its time cannot be read"),
        (found["kind"].isna(), "the rater's kind is not human, judge or user"),
        *((found[part] == "", f"it names no {part}") for part in ("key", "rater", "item")),
        (found["is_summary"], "it sums up the other rows, and is no item"),
    ):
        fault = fault.mask(is_faulty, cause)
    return found.assign(fault=fault)


def _without_repeats(found: pd.DataFrame, rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    is_repeated = found.duplicated(_VOTE, keep=False) & found["fault"].isna()
    if not is_repeated.any():
        return found
    # A judge's score is often copied onto the row of each of the item's reviewers.
    by_time = found[is_repeated].sort_values("time", kind="stable")
    said = by_time.drop_duplicates([*_VOTE, "score", "value", "note"], keep="last").sort_index()
    differs = said.duplicated(_VOTE, keep=False)
    votes = said[differs].groupby(_VOTE, sort=False)
    kept = [_one_vote(rows, rubric.get(str(rows["key"].iloc[0]))) for _, rows in votes]
    return pd.concat([found[~is_repeated], said[~differs], *kept])


def _one_vote(rows: pd.DataFrame, rules: RubricKey | None) -> pd.DataFrame:
    """The latest of one rater's ratings of one thing, or all their labels on a multi-select key."""
    if rows["time"].notna().all():
        rows = rows[rows["time"] == rows["time"].max()]
    answered = rows.dropna(subset=["score", "value"], how="all")
    notes = "\n".join(rows["note"].dropna().unique()) or None
    last = (answered if len(answered) else rows).tail(1).assign(note=notes)
    if len(answered.drop_duplicates(["score", "value"])) <= 1:
        return last
    if rules and rules.multi_select:
        labels = {label for value in answered["value"] for label in loads(value)}
        return last.assign(value=dumps(sorted(labels)).decode())
    return last.assign(fault=f"it contradicts row {answered['row'].iloc[0]}, by the same rater")
