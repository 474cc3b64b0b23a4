"""The reader of ratings files, on one small table saved in many ways."""

import json

import pandas as pd
import pytest

from goldgate.errors import UsageError
from goldgate.ingest.files.ratings import read_ratings
from goldgate.policy.files import RatingsFile
from goldgate.policy.rubric import RubricKey

RUBRIC = {"quality": RubricKey(scale="continuous", min=1, max=5, pass_at=3)}
COLUMNS = ["item_id", "key", "rater", "rater_kind", "score"]
ROWS = [
    ["1", "quality", "ann", "human", 4.5],
    ["1", "quality", "bob", "human", 4],
    ["1", "quality", "GPT", "judge", 3],
    ["2", "quality", "ann", "human", 2],
]
CLEAN = "\n".join(",".join(map(str, row)) for row in [COLUMNS, *ROWS]) + "\n"
EXPECTED = {(item, key, rater, kind == "judge", score) for item, key, rater, kind, score in ROWS}
SAVED = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "european.csv": "\ufeff" + CLEAN.replace(",", ";").replace("4.5", "4,5").replace("\n", "\r\n"),
    "title.csv": "Ratings, March\n\n" + CLEAN.replace("\n2,", "\n,,,,\n\n2,") + "\n",
    "case.csv": CLEAN.replace(",".join(COLUMNS), "Item ID,Metric,Reviewer,Reviewer Type,SCORE")
    .replace("2,quality,ann,human", "2, Quality ,Ann,Human"),
    "joined.csv": CLEAN + CLEAN,
    "wide.csv": "id,Ann,Bob,GPT\n1,4.5,4,3\n2,2,n/a,\n",
    "by key.csv": "id,rater,Quality\n1,ann,4.5\n1,bob,4\n1,GPT,3\n2,ann,2\n",
    "by rater and key.csv": "id,Quality (Ann),bob_quality,GPT quality\n1,4.5,4,3\n2,2,,\n",
    "by pandas.csv": CLEAN.replace("\n1,", "\n1.0,").replace("\n2,", "\n2.0,"),
    "typed.csv": CLEAN.replace("2,quality,ann,human,2", "2,quality.,\uff41nn,human,2 - Poor"),
    "gap.jsonl": "\n".join(
        json.dumps(dict(zip(COLUMNS, row, strict=True)))
        for row in [*ROWS, ["2", "quality", "bob", "human", float("nan")]]
    ),
    "lines.jsonl": "\n".join(json.dumps(dict(zip(COLUMNS, row, strict=True))) for row in ROWS),
}  # fmt: skip


def read(folder, name, text=None, rubric=RUBRIC, **settings):
    if text is not None:
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_ratings(RatingsFile(path=name, judges=["gpt"], **settings), folder, rubric)


def said(found):
    assert found.faults.empty
    rows = found.ratings.itertuples()
    return {(r.item, r.key, r.rater, r.kind == "judge", r.score) for r in rows}


@pytest.mark.parametrize("name", SAVED)
def test_text_files_agree(tmp_path, name):
    assert said(read(tmp_path, name, SAVED[name])) == EXPECTED


def test_workbooks_and_parquet_agree(tmp_path):
    table = pd.DataFrame(ROWS, columns=COLUMNS).astype({"item_id": int})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Read me": ["Rate each answer."]}).to_excel(book, index=False)
        table.to_excel(book, sheet_name="Ratings", startrow=2, index=False)
    table.to_parquet(tmp_path / "table.parquet")
    assert said(read(tmp_path, "book.xlsx")) == said(read(tmp_path, "table.parquet")) == EXPECTED


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("3,quality,ann,human,good", "row 8: the rating under quality is not a number"),
        ("3,quality,ann,human,7", "row 8: the rating under quality is not on the continuous scale"),
        (",quality,ann,human,3", "row 8: it names no item"),
        ("3,quality,ann,robot,3", "row 8: the rater's kind is not human, judge or user"),
        ("Average,quality,,,3.4", "row 8: it sums up the other rows"),
        ("1,quality,bob,human,2", "row 8: it contradicts row 4"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_read(tmp_path, row, fault):
    found = read(tmp_path, "bad.csv", f"Title\n{CLEAN}\n{row}\n")
    [given] = found.faults["fault"]
    assert given.startswith(f"bad.csv, {fault}")
    assert "Average" not in list(found.items["item"])
    assert len(found.ratings) == len(ROWS) - ("contradicts" in fault)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", CLEAN.replace("4.5", "4,5"), "row 2: column 6 has a value and no name"),
        ("a.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("a.csv", "", "is empty"),
        ("a.jsonl", "", "is empty"),
        ("a.csv", "what,ann\n1,2\n", "no column says what was rated"),
        ("a.csv", "id,ann,Ann\n1,2,3\n", "2 columns named"),
        ("a.csv", "id,date,ann\n1,01/02/2026,3\n", "row 2: in '01/02/2026' the day may come first"),
        ("a.jsonl", '{"id": 1}\n{', "row 2: this is not one JSON object"),
        ("a.xlsx", "no workbook", "cannot be read"),
        ("a.parquet", "no table", "cannot be read"),
        ("a.doc", CLEAN, "must end in"),
        ("missing.csv", None, "Cannot read"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, name, text)


@pytest.mark.parametrize("time", ["46095.5", "1773489600", "1773489600000", "14.03.2026 12:00"])
def test_a_time_may_be_a_number(tmp_path, time):
    [found] = read(tmp_path, "a.csv", f"id,time,ann\n1,{time},3\n").ratings["time"]
    assert found.isoformat() == "2026-03-14T12:00:00+00:00"


def test_a_file_that_is_read_in_pieces_keeps_its_text_and_row_numbers(tmp_path):
    rows = "".join(f"{n:09},ann,3\n" for n in range(400_000))
    found = read(tmp_path, "a.csv", f'Title\nid,rater,score\n{rows}\nshort\nNA, "bob, jr",7\n')
    assert list(found.items["item"].iloc[[0, -2, -1]]) == ["000000000", "000399999", "NA"]
    [fault] = found.faults["fault"]
    assert fault.startswith("a.csv, row 400005: the rating under quality is not on the")


def test_a_file_with_no_rating_has_no_items(tmp_path):
    assert read(tmp_path, "a.csv", "id,ann,bob\n1,,\n,3,\n").items.empty


def test_a_judge_is_spelt_as_most_of_its_rows_have_it(tmp_path):
    text = "id,rater,score\n1,gpt,1\n2,gpt,2\n3,GPT,3\n4,GPT,3\n5,GPT,3\n"
    assert set(read(tmp_path, "a.csv", text).ratings["rater"]) == {"GPT"}


def test_an_accent_typed_two_ways_is_one_rater(tmp_path):
    found = read(tmp_path, "a.csv", "id,rater,score\n1,Zo\u00eb,3\n2,Zoe\u0308,3\n")
    assert set(found.ratings["rater"]) == {"zo\u00eb"}


def test_a_rater_s_column_under_an_unknown_key_is_no_further_rater(tmp_path):
    found = read(tmp_path, "a.csv", "id,ann_quality,ann_tone,bob,ann_quality_2\n1,3,4,5,2\n")
    assert {(key, rater) for _, key, rater, *_ in said(found)} == {
        ("quality", "ann"),
        ("tone", "ann"),
        ("quality", "bob"),
        ("quality", "ann_quality_2"),
    }


def test_times_words_and_several_labels(tmp_path):
    rubric = {
        "safe": RubricKey(scale="binary"),
        "flaws": RubricKey(scale="categorical", categories=("typo", "long"), multi_select=True),
    }
    text = "id,rater,date,safe,flaws\n1,ann,13/01/2026,No,Typo; long\n1,ann,01/02/2026,YES,\n"
    found = read(tmp_path, "a.csv", text, rubric).ratings.set_index("key")
    assert (found.score["safe"], str(found.time["safe"].date())) == (1, "2026-02-01")
    assert json.loads(found.value["flaws"]) == ["long", "typo"]
