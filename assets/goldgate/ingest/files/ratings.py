"""Turns a file's cells into one row a rating and one row an item, whatever its layout."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from goldgate.ingest.files.cells import read_cells
from goldgate.ingest.files.layout import Layout, folded
from goldgate.ingest.files.statements import interpreted
from goldgate.ingest.files.values import read_times
from goldgate.jsontext import dumps, loads
from goldgate.policy.files import RatingsFile
from goldgate.policy.rubric import NOTE_KEY, RubricKey, final_keys

DEFAULT_KEY = "score"
UNNAMED = "unnamed"
_VOTER = ["key", "rater", "kind"]
_VOTE = ["item", *_VOTER]
_ABOUT_ITEMS = ("input", "output", "version", "category")
_SUMMARY = re.compile(r"(grand |sub)?(total|sum|average|avg|mean|median|count)s?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Ratings:
    layout: Layout
    ratings: pd.DataFrame
    """row, item, score, value, note and time, and as categories: key, rater and kind."""
    items: pd.DataFrame
    """item, time, input, output, version, category and the segments' columns."""
    faults: pd.DataFrame
    """The ratings that were set aside, each with its `fault`, which names the row."""


def read_ratings(
    file: RatingsFile, folder: Path, rubric: Mapping[str, RubricKey], segments: Sequence[str] = ()
) -> Ratings:
    return ratings_in(read_cells(file, folder), file, rubric, segments)


def ratings_in(
    cells: pd.DataFrame,
    file: RatingsFile,
    rubric: Mapping[str, RubricKey],
    segments: Sequence[str],
    unscaled_keys: Collection[str] = (),
) -> Ratings:
    """`unscaled_keys` are looked for in the header as the rubric's are, by a draft of a policy."""
    finals = [
        key for key in final_keys(rubric) if rubric and folded(key) not in map(folded, rubric)
    ]
    layout = Layout.of(list(cells.columns), file, [*rubric, *unscaled_keys], finals, segments)
    rows = _described(cells, layout, file, rubric)
    found = _with_meanings(_one_to_a_row(rows, cells, layout), judges_in(layout, file), rubric)
    found = _without_repeats(found, rubric)
    is_sound = found["fault"].isna()
    faults = found.loc[~is_sound, ["row", "item", "key", "fault"]]
    places = f"{file.name}, row " + faults["row"].astype(str) + ": "
    sliced = cells[list(layout.segments.values())].add_prefix("_")
    return Ratings(
        layout,
        found.loc[is_sound, ["row", *_VOTE, "score", "value", "note", "time"]],
        _items(rows, sliced, found),
        faults.assign(fault=places + faults["fault"].astype(str)),
    )


def judges_in(layout: Layout, file: RatingsFile) -> set[str]:
    """The folded names of the file's judges, which the policy may give by their columns."""
    raters = {folded(name): said.get("rater", name) for name, said in layout.spread.items()}
    return {folded(raters.get(folded(name), name)) for name in file.judges}


def _described(
    cells: pd.DataFrame, layout: Layout, file: RatingsFile, rubric: Mapping[str, RubricKey]
) -> pd.DataFrame:
    """Each row's parts under their own names, with a default for those that the file lacks."""
    only_key = next(iter(rubric)) if len(rubric) == 1 else DEFAULT_KEY
    blank = pd.Series("", cells.index, dtype=str)
    defaults = dict.fromkeys(("item", "kind", "score", "note", "time", *_ABOUT_ITEMS), blank)
    given = {str(part): cells[name] for part, name in layout.parts.items()}
    rows = pd.DataFrame({**defaults, "key": file.key or only_key, "rater": UNNAMED, **given})
    if "item" not in layout.parts:
        texts = zip(rows["input"], rows["output"], strict=True)
        hashes = [sha256(dumps(text)).hexdigest()[:16] if any(text) else "" for text in texts]
        rows["item"] = pd.Series(hashes, rows.index, dtype=str)
    numbers, ids = rows["item"].factorize()
    if (
        pd.Series(ids).str.fullmatch(r"(\d+\.0)?").all()
    ):  # pandas stores whole numbers with gaps so.
        rows["item"] = rows["item"].str.removesuffix(".0")
    is_summary = rows.index.isin(_summary_rows(cells, rows))
    items, written = rows["item"].mask(is_summary, ""), rows["time"] != ""
    times = read_times(rows["time"][written], file).reindex(rows.index)
    return rows.rename(columns={"score": "text"}).assign(
        row=rows.index,
        item=items,
        item_number=np.where(is_summary, len(ids), numbers),
        note=rows["note"].mask(rows["note"] == ""),
        time=times,
        lacks_item=items == "",
        is_untimely=times.isna() & written,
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
    rows = rows.drop(columns=list(_ABOUT_ITEMS))
    if not layout.spread:
        return rows.reset_index(drop=True)
    unnoted = rows.assign(note=pd.Series(index=rows.index, dtype=str))
    spread = [
        unnoted.assign(**said, column=name, text=cells[name])
        for name, said in layout.spread.items()
    ]
    noted = rows.dropna(subset="note").groupby(["item", "rater"], as_index=False)
    firsts = dict.fromkeys(rows.columns.difference(["item", "rater"]), "first")
    notes = noted.agg({**firsts, "note": "\n".join}).assign(key=NOTE_KEY, column="")
    return pd.concat([*spread, notes], ignore_index=True)


def _with_meanings(
    found: pd.DataFrame, judges: set[str], rubric: Mapping[str, RubricKey]
) -> pd.DataFrame:
    """Without the cells that say nothing."""
    numbers, statements = interpreted(found, judges, rubric)
    is_answer = statements[["score", "value"]].notna().any(axis="columns").to_numpy()
    is_said: pd.Series = found["note"].notna() | is_answer[numbers]
    found = found.filter(["row", "item", "item_number", "note", "time"])[is_said]
    meanings = statements[[*_VOTER, "score", "value", "fault"]].assign(
        voter=statements.groupby(_VOTER, dropna=False).ngroup()
    )
    meanings = meanings.astype(dict.fromkeys(_VOTER, "category")).take(numbers[is_said])
    return found.join(meanings.set_axis(found.index))


def _items(rows: pd.DataFrame, sliced: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The items that were rated, each with its earliest time and the first of each other thing."""
    numbers = rows["item_number"]
    is_rated = np.isin(numbers, found["item_number"]) & ~rows["lacks_item"]
    about = {}
    for name, texts in (*rows[["item", *_ABOUT_ITEMS]].items(), *sliced.items()):
        firsts = numbers[is_rated & (texts != "")].drop_duplicates()
        about[name] = texts.loc[firsts.index].set_axis(firsts)
    is_timed = is_rated & rows["time"].notna()
    about["time"] = rows["time"][is_timed].groupby(numbers[is_timed]).min()
    return pd.DataFrame(about, index=about["item"].index).reset_index(drop=True)


def _without_repeats(found: pd.DataFrame, rubric: Mapping[str, RubricKey]) -> pd.DataFrame:
    # Sorting a number for each vote takes a fraction of the time and memory of `duplicated`.
    votes = (found["item_number"] * (found["voter"].max() + 1) + found["voter"]).to_numpy()
    ordered = np.sort(votes)
    is_repeated = np.isin(votes, ordered[1:][ordered[1:] == ordered[:-1]]) & found["fault"].isna()
    if not is_repeated.any():
        return found
    # A judge's score is often copied onto the row of each of the item's reviewers.
    by_time = found[is_repeated].sort_values("time", kind="stable")
    said = by_time.drop_duplicates([*_VOTE, "score", "value", "note"], keep="last").sort_index()
    differs = said.duplicated(_VOTE, keep=False)
    groups = said[differs].groupby(_VOTE, sort=False)
    kept = [_one_vote(rows, rubric.get(str(rows["key"].iloc[0]))) for _, rows in groups]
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
