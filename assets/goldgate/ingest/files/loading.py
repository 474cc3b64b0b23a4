"""Brings the lake up to date with the policy's files. What they no longer hold is deleted."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goldgate.ingest.files.ahead import ratings_by_file
from goldgate.ingest.files.ratings import Ratings
from goldgate.jsontext import decoded, dumps
from goldgate.lake.loading import Counts, load, store, store_table, tombstone
from goldgate.project import Project
from goldgate.stats.arrays import Flags

BESIDE_RATINGS = ("raw_rated_items", "raw_payloads")
"""The other lake tables that `read_files` writes."""

_QUERIES = Path(__file__).parent.with_name("queries")
# An id such as an email or a sentence may be personal, and ids are shown in every table.
_MAY_BE_PERSONAL = r"[@\s]|^\+?[\d().-]{9,}$"
# A payload's start time must never change, and a file's times may.
_PAYLOAD_TIME = "2001-01-01T00:00:00Z"


def read_files(project: Project) -> Counts:
    policy, tables = project.policy, project.tables
    if not (policy.files or tables.lake.version_now("raw_rated_items")):
        return Counts()
    read = ratings_by_file(project)
    hidden = _stand_ins(project, [each.items["item"] for each in read.values()])
    ratings = _joined([_in_file(each.ratings, name) for name, each in read.items()], hidden)
    items = _joined([_items(each) for each in read.values()], hidden)
    faults = _joined([each.faults for each in read.values()], hidden)
    if len(read) > 1:
        items = items.groupby("item", as_index=False).first()

    # Ratings go last, as only they can approve an item.
    _store_faults(project, faults)
    if read:
        _store_payloads(project, items, ratings)
    _store(project, "raw_rated_items", items.drop(columns=["input", "output"], errors="ignore"))
    return _store(project, "raw_ratings", ratings) + Counts(rejected=len(faults))


def _in_file(ratings: pd.DataFrame, name: str) -> pd.DataFrame:
    return ratings.assign(file=pd.Series(name, ratings.index, pd.CategoricalDtype([name])))


def _items(read: Ratings) -> pd.DataFrame:
    columns = {field: f"_{name}" for field, name in read.layout.segments.items()}
    sliced = read.items[list(columns.values())].set_axis(list(columns), axis="columns")
    texts = [dumps(row).decode() for row in sliced.to_dict("records")] if columns else None
    items = read.items.drop(columns=list(columns.values()))
    return items.assign(segments=pd.Series(texts, index=items.index, dtype=str))


def _stand_ins(project: Project, items: list[pd.Series]) -> dict[str, str]:
    redactor = project.redactor
    given = pa.table({"id": pd.concat(items)})["id"] if items else pa.array([], pa.string())
    doubtful = given.filter(pc.match_substring_regex(given, _MAY_BE_PERSONAL)).to_pylist()
    # Two ids must not become one, as they could under a plain pseudonym.
    return {
        id_: "item-" + sha256(f"{redactor.salt}{id_}".encode()).hexdigest()[:16]
        for id_ in doubtful
        if redactor.redact_label(id_) != id_
    }


def _joined(frames: list[pd.DataFrame], hidden: dict[str, str]) -> pd.DataFrame:
    rows = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame({"item": []})
    return rows.assign(item=rows["item"].map(hidden).fillna(rows["item"])) if hidden else rows


def _store(project: Project, name: str, rows: pd.DataFrame) -> Counts:
    given = pa.Table.from_pandas(rows, preserve_index=False)
    return store_table(project.tables, name, given, _QUERIES / f"new_{name}.sql")


def _store_faults(project: Project, faults: pd.DataFrame) -> None:
    records = {}
    for fault in faults.to_dict("records"):
        record_id = sha256(fault["fault"].encode()).hexdigest()[:16]
        records[f"raw_ratings:{record_id}"] = {
            "id": f"raw_ratings:{record_id}",
            "source": "raw_ratings",
            "record_id": record_id,
            "run_id": fault["item"] or None,
            "key": fault["key"],
            "source_type": "file",
            "reason": fault["fault"],
        }
    tables = project.tables
    stored = tables.value("select list(id) from live(raw_rejections) where source = 'raw_ratings'")
    store(tables, "raw_rejections", records.values())
    tombstone(tables, "raw_rejections", sorted({*(stored or ())} - records.keys()))


def _store_payloads(project: Project, items: pd.DataFrame, ratings: pd.DataFrame) -> None:
    """For items that people rated and that have text, or had. LangSmith's own runs keep theirs."""
    tables = project.tables
    had = tables.arrow("select id from raw_payloads where start_time = $time", time=_PAYLOAD_TIME)
    noted = ratings.loc[ratings["note"].notna(), "item"]
    has_text = items[["input", "output"]].notna().any(axis="columns")
    items = items[has_text | items["item"].isin([*noted, *had["id"].to_pylist()])]
    if len(items):
        traced = tables.arrow("select distinct id from raw_runs")["id"].to_pandas()
        rated = ratings.loc[ratings["kind"] == "reviewer", "item"]
        payloads = _payloads(
            project, items[_is_among(items["item"], rated) & ~_is_among(items["item"], traced)]
        )
        load(tables, "raw_payloads", iter(lambda: list(islice(payloads, 1000)), []))


def _is_among(ids: pd.Series, others: pd.Series) -> Flags:
    """As `Series.isin`, which would turn each of `others` into a Python object."""
    texts, known = (pa.array(each, pa.large_string()) for each in (ids, others))
    return np.asarray(pc.is_in(texts, known))


def _payloads(project: Project, items: pd.DataFrame) -> Iterator[dict[str, Any]]:
    policy = project.policy
    for item in items.astype(object).where(items.notna(), None).to_dict("records"):
        labels = {policy.version_field: item["version"], policy.category_field: item["category"]}
        yield {
            "id": item["item"],
            "trace_id": item["item"],
            "name": policy.project,
            "run_type": "CHAIN",
            "status": "SUCCESS",
            "start_time": _PAYLOAD_TIME,
            "end_time": _PAYLOAD_TIME,
            # With no input, every item would count as a duplicate of the first.
            "inputs": _content("input", item["input"]) or {"item_id": item["item"]},
            "outputs": _content("output", item["output"]),
            "metadata": {field: label for field, label in labels.items() if label},
        }


def _content(field: str, text: str | None) -> dict[str, Any] | None:
    if text is None:
        return None
    content = decoded(text) if text.startswith("{") else text
    return content if isinstance(content, dict) else {field: text}
