"""Drafts a policy from a file of ratings."""

from pathlib import Path

import pandas as pd

from goldgate.api.client import Record
from goldgate.errors import UsageError
from goldgate.jsontext import loads
from goldgate.onboarding.columns import FEWEST_REPEATED, is_a_model, read_by_guesswork
from goldgate.onboarding.draft import is_valid, render
from goldgate.onboarding.judges import match_judges, number_in
from goldgate.onboarding.scales import Guess, infer_key, joined
from goldgate.policy.rubric import RubricKey, is_question

_SAMPLED_ITEMS = 2000
_MOSTLY = 0.9
_SLIPS = 0.01
_IF_A_JUDGE = "that people answer this. If a judge does, list it in the file's `judges`"
_IF_A_FACT = (
    "that this is a question, though raters never differ on it. If it describes the item, list it "
    "in the file's `ignore`"
)


def draft_from_file(given: Record, folder: Path) -> str:
    """`given` is the file's entry in the policy, as far as the user has stated it."""
    read, file, segments = read_by_guesswork(given, folder)
    ratings = read.ratings[
        read.ratings["key"].isin(list(filter(is_question, read.ratings["key"].unique())))
    ]
    by_people = ratings[ratings["kind"] == "reviewer"]
    if by_people.empty:
        cause = next(iter(read.faults["fault"]), "every rater is a judge, or every cell is blank")
        raise UsageError(f"{given['path']} holds no rating by a person: {cause}.")

    n_reviews = len(by_people.drop_duplicates(["item", "rater"]))
    rubric, unclear = {}, []
    for key, rows in by_people.groupby("key", sort=False):
        if (guess := _scale(str(key), rows)) and is_valid(guess):
            optional = {} if len(rows) == n_reviews else {"required": False}
            is_odd = "rater" in read.layout.parts and is_a_model(str(key))
            whose = _IF_A_JUDGE if is_odd else _IF_A_FACT if _never_differ(rows) else ""
            doubt = joined(guess.doubt, whose)
            rubric[str(key)] = Guess(guess.fields | optional, doubt)
        else:
            unclear.append(key)
    sample = ratings[ratings["item"].isin(by_people["item"].unique()[:_SAMPLED_ITEMS])]
    scales = {key: RubricKey(**guess.fields) for key, guess in rubric.items()}
    judges = match_judges(scales, _by_key(sample, "reviewer"), _by_key(sample, "judge"), {})
    for key, judge in judges.items():
        if judge.doubt:
            doubt = joined(rubric[key].doubt, judge.doubt)
            rubric[key] = Guess(rubric[key].fields | {"judge": judge.fields}, doubt)

    return render(
        "files.yaml.jinja",
        file=file,
        unread=[name for name in read.layout.unread if name not in segments],
        segments=segments,
        raters=sorted(by_people["rater"].unique()),
        rubric=rubric,
        unclear=unclear,
    )


def _never_differ(rows: pd.DataFrame) -> bool:
    n_items, n_answers = (
        rows["item"].nunique(),
        len(rows.drop_duplicates(["item", "score", "value"])),
    )
    return n_answers == n_items <= len(rows) - FEWEST_REPEATED


def _scale(key: str, rows: pd.DataFrame) -> Guess | None:
    counts = rows.value_counts(["score", "value"], dropna=False).reset_index(name="n")
    answers = _records(counts)
    numbers = pd.Series(map(number_in, answers), dtype=float)
    if counts["n"][numbers.notna()].sum() < _MOSTLY * counts["n"].sum():
        # Each twice at most, which tells labels from free text.
        return infer_key(key, None, [*answers, *_records(counts[counts["n"] > 1])])
    # A 44 typed for a 4 must not make the scale 0 to 100, and fail everything. `doctor` names it.
    is_large = numbers.abs() > 10
    if counts["n"][is_large].sum() <= _SLIPS * counts["n"].sum():
        numbers = numbers[~is_large]
    scores = [{"score": score} for score in numbers.dropna()]
    guess, top = infer_key(key, None, scores), numbers.max()
    if (
        guess
        and guess.fields["scale"] == "ordinal"
        and guess.fields["min"] < top < guess.fields["max"]
        and top != 9
    ):
        # A file has all its answers, so a scale of four or seven steps shows as one.
        shape = {"min": guess.fields["min"], "max": top}
        config = {
            "feedback_config": shape,
            "is_lower_score_better": "lower_is_better" in guess.fields,
        }
        if fitted := infer_key(key, config, scores):
            return Guess(fitted.fields, guess.doubt)
    return guess


def _records(rows: pd.DataFrame) -> list[Record]:
    plain = rows.astype(object).where(rows.notna(), None).to_dict("records")
    return [
        {"run_id": row.get("item"), "score": row["score"], "value": loads(row["value"] or "null")}
        for row in plain
    ]


def _by_key(ratings: pd.DataFrame, kind: str) -> dict[str, list[Record]]:
    of_kind = ratings[ratings["kind"] == kind]
    return {str(key): _records(rows) for key, rows in of_kind.groupby("key")}
