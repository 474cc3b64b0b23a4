"""Guesses which of a file's columns hold no ratings, are segments, name a key, or are judges'."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import pandas as pd

from goldgate.api.client import Record
from goldgate.ingest.files.cells import read_cells
from goldgate.ingest.files.layout import folded, words_of
from goldgate.ingest.files.ratings import Ratings, ratings_in
from goldgate.jsontext import loads
from goldgate.onboarding.fields import useful_segments
from goldgate.onboarding.judges import number_in
from goldgate.onboarding.scales import Guess, is_verdict, joined
from goldgate.policy.files import RatingsFile

_A_MODEL = re.compile(
    r"judge|(?<![a-z])(llm|gpt|chatgpt|gemini|llama|mistral|qwen|deepseek)|claude.?(\d|[ohs])"
)
_OF_A_MODEL = re.compile(r"v?\d.*|as|a|ai|mini|pro|flash|score|rating|label|grade|verdict")
_A_MEASURE = re.compile(
    r"#|no|nr|row|index|unnamed\d+|cost|costusd|.*(latency|tokens|duration|seconds).*"
    r"|agree|agreement|match|diff|difference|std|stdev|total|sum|.*(?<!con)version"
)
_A_SUMMARY = re.compile(
    r"(average|avg|mean|median|majority|consensus|final)(score|rating|label|vote)?"
)
FEWEST_REPEATED = 20
_DOUBTS = {
    "ignore": "that these hold no ratings of their own",
    "judges": "by their names, that these are models",
}


def read_by_guesswork(given: Record, folder: Path) -> tuple[Ratings, Guess, list[str]]:
    """The ratings, the file's entry in the policy, and segments. The user stated `given`."""
    entry, segments = dict(given), list[str]()
    cells = read_cells(RatingsFile(**given), folder)

    def read(keys: Collection[str] = ()) -> Ratings:
        return ratings_in(cells, RatingsFile(**entry), {}, segments, keys)

    found = read()
    ignored = _without_ratings(found)
    segments = _segments(found, ignored, cells)
    if unused := [name for name in ignored if name not in segments]:
        entry["ignore"] = unused
    if ignored or {*segments} & found.layout.spread.keys():
        found = read()
    # Raters of one thing differ less than a rater's answers to different questions.
    crossed = {keys: read(keys) for keys in _possible_keys(found)}
    keys = min(crossed, key=lambda each: _discord(crossed[each].ratings), default=())
    found = crossed.get(keys, found)
    raters = {name: said["rater"] for name, said in found.layout.spread.items() if "rater" in said}
    if summaries := _summaries(raters):
        entry["ignore"] = [*entry.get("ignore", ()), *summaries]
        found = read(keys)
    judges = [*filter(is_a_model, _raters(found)), *_judges_among_keys(found)]
    if "kind" not in found.layout.parts and judges:
        entry["judges"] = judges
        found = read(keys)
    doubts = [doubt for name, doubt in _DOUBTS.items() if name in entry]
    if keys:
        doubts.append("that each column's name gives a rater and a key")
    return found, Guess(entry, joined(*doubts)), segments


def is_a_model(name: str) -> bool:
    return bool(_A_MODEL.search(name.lower()))


def _raters(read: Ratings) -> list[str]:
    in_header = [said["rater"] for said in read.layout.spread.values() if "rater" in said]
    return list(dict.fromkeys(in_header or read.ratings["rater"].unique()))


def _judges_among_keys(read: Ratings) -> list[str]:
    """`gpt_judge` and `tone_llm` beside `tone`. People may answer `llm_was_right`."""
    if "rater" not in read.layout.parts:
        return []
    keys = [name for name in read.layout.spread if not is_a_model(name)]
    of_keys = {word for key in keys for word in words_of(key)}
    return [
        name
        for name in read.layout.spread
        if keys
        and name not in keys
        and all(w in of_keys or is_a_model(w) or _OF_A_MODEL.fullmatch(w) for w in words_of(name))
    ]


def _without_ratings(read: Ratings) -> list[str]:
    """Measurements, prose, and summaries of the people's own columns."""
    spread = read.layout.spread
    ignored = {name for name in spread if _A_MEASURE.fullmatch(folded(name))}
    ignored |= {name for name, said in spread.items() if "rater" in said and _is_prose(read, name)}
    ignored |= {*_summaries({name: name for name in spread if name not in ignored})}
    return [name for name in spread if name in ignored] if len(ignored) < len(spread) else []


def _summaries(raters: Mapping[str, str]) -> list[str]:
    """The columns whose rater is such as `Average`, or `tone_avg` beside `tone_ann`."""
    people = {name: words_of(rater) for name, rater in raters.items() if not is_a_model(rater)}
    shared = {w for words in people.values() for w in words if all(w in o for o in people.values())}
    own = {name: "".join(w for w in words if w not in shared) for name, words in people.items()}
    summaries = {rater for rater in own.values() if _A_SUMMARY.fullmatch(rater)}
    is_of_several = len({*own.values()} - summaries) > 1
    return [name for name, rater in own.items() if rater in summaries and is_of_several]


def _segments(read: Ratings, ignored: list[str], cells: pd.DataFrame) -> list[str]:
    """Columns of a few words that describe the item, as all of its rows have the same one."""
    layout = read.layout
    keys = {name for name, said in layout.spread.items() if "rater" not in said}
    names = [
        name
        for name in dict.fromkeys(
            [*layout.unread, *ignored, *filter(keys.__contains__, layout.spread)]
        )
        if not (_A_MEASURE.fullmatch(folded(name)) or _A_SUMMARY.fullmatch(folded(name)))
    ]
    if not (names and (item := layout.parts.get("item") or layout.parts.get("output"))):
        return []
    seen = {}
    # A question can only be told from a description where reviewers had the chance to differ.
    could_differ = cells[item].duplicated().sum() >= FEWEST_REPEATED
    for name in names:
        given = cells.loc[cells[name] != "", [item, name]].drop_duplicates()
        is_question = name in keys and not (could_differ and (cells[name] != "").all())
        if given[item].is_unique and not is_question:
            seen[name] = Counter[str](given[name].to_list())
    return useful_segments(
        {n: values for n, values in seen.items() if not any(map(_rates, values))}
    )


def _rates(cell: str) -> bool:
    return is_verdict(cell) or bool(re.match(r"[-+]?\d", cell))


def _is_prose(read: Ratings, column: str) -> bool:
    """Whether it is mostly words that no other rater uses. Yes and no are ratings all the same."""
    is_own = read.ratings["rater"] == column.lower()
    own, others = read.ratings[is_own], read.ratings[~is_own]
    texts = own.loc[~own["value"].isin(others["value"].dropna()), "value"].dropna()
    is_rating = texts.map(_as_number).notna()
    return 2 * (~is_rating).sum() > len(own) and len(texts) == own["value"].count()


def _as_number(value: str) -> float | None:
    return number_in({"value": loads(value)})


def _possible_keys(read: Ratings) -> Iterator[tuple[str, ...]]:
    """The first or last words of the raters' columns, or the rest, where the two make a grid."""
    if "key" in read.layout.parts:
        return
    names = [words_of(name) for name, said in read.layout.spread.items() if "rater" in said]
    for cut in (1, -1):
        left = Counter("_".join(words[:cut]) for words in names)
        right = Counter("_".join(words[cut:]) for words in names)
        if all(sum(n > 1 for n in side.values()) > 1 for side in (left, right)):
            for keys, raters in ((right, left), (left, right)):
                # `tone` beside `tone_judge` is a key, and `Ann` beside `Ann comments` is not.
                is_plausible = "" not in raters or any(map(_is_a_rater, raters))
                if is_plausible and "" not in keys and not any(map(_is_a_rater, keys)):
                    yield tuple(keys)


def _is_a_rater(name: str) -> bool:
    return is_a_model(name) or bool(re.fullmatch(r"human|(r|rater|reviewer|annotator)?_?\d+", name))


def _discord(ratings: pd.DataFrame) -> float:
    """The share of further answers to an item and key that differ from all before them."""
    things = ["item", "key"]
    n_things = len(ratings.drop_duplicates(things))
    n_different = len(ratings.drop_duplicates([*things, "score", "value"]))
    return (n_different - n_things) / max(len(ratings) - n_things, 1)
