"""Turns a file's cells into one row a rating and one row an item, whatever its layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goldgate.ingest.files.cells import read_cells
from goldgate.ingest.files.layout import Layout, folded
from goldgate.ingest.files.values import Answer, read_answer, read_times
from goldgate.jsontext import dumps, loads
from goldgate.policy.files import RatingsFile
from goldgate.policy.rubric import NOTE_KEY, RubricKey
from goldgate.stats.arrays import Flags

DEFAULT_KEY = "score"
_UNNAMED = "unnamed"
_KINDS = {
    **dict.fromkeys(("human", "person", "reviewer", "annotator", "expert", "crowd"), "reviewer"),
    **dict.fromkeys(("judge", "llm", "llmjudge", "model", "ai", "auto", "machine"), "judge"),
    **dict.fromkeys(("user", "enduser", "customer"), "user"),
}
_VOTE = ["item", "key", "rater", "kind"]
_ABOUT_ITEMS = ("input", "output", "version", "category")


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
    file: RatingsFile, folder: Path, rubric: Mapping[str, RubricKey], segments: Sequence[str] = ()
) -> Ratings:
    cells = read_cells(file, folder)
    layout = Layout.of(list(cells.columns), file, rubric, segments)
    rows = _described(cells, layout, file, rubric)
    found = _with_answers(_named(_one_to_a_row(rows, cells, layout), file, rubric), rubric)
    found = _without_repeats(_with_faults(found, layout), rubric)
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
    defaults |= {"key": file.key or only_key, "rater": _UNNAMED}
    given = {str(part): cells[name] for part, name in layout.parts.items()}
    rows = pd.DataFrame({**defaults, **given}, index=cells.index, dtype=str)
    if "item" not in layout.parts:
        texts = zip(rows["input"], rows["output"], strict=True)
        rows["item"] = [sha256(dumps(text)).hexdigest()[:16] if any(text) else "" for text in texts]
    times = read_times(rows["time"], file)
    return rows.assign(row=rows.index, time=times, is_untimely=times.isna() & (rows["time"] != ""))


def _one_to_a_row(rows: pd.DataFrame, cells: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    rows = rows.drop(columns=list(_ABOUT_ITEMS)).rename(columns={"score": "text"})
    if layout.others_are == "unread":
        return rows.reset_index(drop=True)
    part = "rater" if layout.others_are == "raters" else "key"
    spread = [rows.assign(**{part: name}, text=cells[name], note="") for name in layout.others]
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
    return pd.concat([*spread, notes.assign(key=NOTE_KEY)], ignore_index=True)


def _named(found: pd.DataFrame, file: RatingsFile, rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    """One spelling for each key and rater, and each rater's kind. Null for an unknown kind."""
    stated = found["kind"].map({kind: _KINDS.get(folded(kind)) for kind in found["kind"].unique()})
    judges = {name.casefold() for name in file.judges}
    is_listed = found["rater"].str.lower().isin(judges)
    kind = stated.mask(found["kind"] == "", "reviewer").mask(is_listed, "judge")
    return found.assign(
        kind=kind.astype(str),
        key=_spelt_one_way(found["key"], list(rubric)),
        rater=_spelt_one_way(found["rater"], []).where(kind == "judge", found["rater"].str.lower()),
    )


def _spelt_one_way(names: pd.Series, preferred: Sequence[str]) -> pd.Series:
    counts = names.value_counts()
    spelling = {name.casefold(): name for name in [*counts.index[::-1], *preferred]}
    return names.map({n: n if n in preferred else spelling[n.casefold()] for n in counts.index})


def _with_answers(found: pd.DataFrame, rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    """Without the rows that say nothing. Few cells differ, so each different one is read once."""
    judged = {rules.judge.key: rules for rules in rubric.values() if rules.judge.key}
    scales = {"reviewer": rubric, "judge": {**rubric, **judged}}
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


def _with_faults(found: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    whose = found["rater" if layout.others_are == "raters" else "key"]
    fault = "the rating under " + whose + " " + found["fault"]
    for is_faulty, cause in (
        (found["is_untimely"], "its time cannot be read"),
        (found["kind"].isna(), "the rater's kind is not human, judge or user"),
        *((found[part] == "", f"it names no {part}") for part in ("key", "rater", "item")),
    ):
        fault = fault.mask(is_faulty, cause)
    return found.assign(fault=fault)


def _without_repeats(found: pd.DataFrame, rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    is_repeated = found.duplicated(_VOTE, keep=False) & found["fault"].isna()
    if not is_repeated.any():
        return found
    votes = found[is_repeated].groupby(_VOTE, sort=False)
    kept = [_one_vote(rows, rubric.get(str(rows["key"].iloc[0]))) for _, rows in votes]
    return pd.concat([found[~is_repeated], *kept])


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
