"""LangSmith's function-style run filters, such as `and(eq(name, "x"), gt(latency, 5))`."""

import ast
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from goldgate.sandbox.records import ApiError, Row, as_row, dumps, loads, to_time

FeedbackOf = Callable[[Row], Iterable[Row]]


def _has(actual: Any, wanted: Any) -> bool:
    if isinstance(actual, dict):
        return as_row(loads(wanted)).items() <= actual.items()
    return wanted in actual


COMPARATORS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "neq": operator.ne,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "in": lambda actual, wanted: actual in wanted,
    "has": _has,
    "search": lambda actual, wanted: wanted.casefold() in dumps(actual).decode().casefold(),
}
RUN_FIELDS = {
    *("id", "trace_id", "thread_id", "name", "run_type", "status", "error", "is_root", "tags"),
    *("start_time", "end_time", "latency", "metadata", "inputs", "outputs", "total_tokens"),
    *("total_cost", "reference_example_id"),
}
PAIRED_FIELDS = {
    *("metadata_key", "metadata_value"),
    *("feedback_key", "feedback_score", "feedback_value", "feedback_source"),
}
KEYWORD_CALL = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b(and|or|not|in)(?=\s*\()""")
HAS_FEEDBACK = re.compile(r"feedback\.(\S+):\*")
CONSTANTS = {"true": True, "false": False, "null": None}


@dataclass(frozen=True)
class Comparison:
    comparator: str
    field: str
    wanted: Any

    @property
    def subject(self) -> str:
        """Whether it tests the run, one of its feedback rows or one of its metadata entries."""
        return self.field.partition("_")[0] if self.field in PAIRED_FIELDS else "run"

    def holds(self, row: Row) -> bool:
        try:
            actual = _canonical(self.field, _value(row, self.field))
            return bool(COMPARATORS[self.comparator](actual, self.wanted))
        except (TypeError, ValueError, AttributeError):  # A null or malformed value.
            return False


@dataclass(frozen=True)
class Filter:
    join: str
    comparisons: tuple[Comparison, ...] = ()
    nested: tuple["Filter", ...] = ()

    def matches(self, run: Row, feedback_of: FeedbackOf) -> bool:
        # Side by side in an `and`, a key and a score must describe the same feedback row.
        groups: dict[object, list[Comparison]] = defaultdict(list)
        for index, each in enumerate(self.comparisons):
            groups[each.subject if self.join == "and" else index].append(each)
        results = [
            any(
                all(each.holds(row) for each in group)
                for row in _subjects(group[0].subject, run, feedback_of)
            )
            for group in groups.values()
        ] + [each.matches(run, feedback_of) for each in self.nested]
        return all(results) if self.join == "and" else any(results) != (self.join == "not")

    def walk(self) -> Iterator[Comparison]:
        yield from self.comparisons
        for each in self.nested:
            yield from each.walk()

    def pinned(self, field: str) -> set[Any] | None:
        """The only values of a field that can match, if the filter says. An index finds those."""
        parts = [each.pinned(field) for each in self.nested]
        for each in self.comparisons:
            values = {"eq": [each.wanted], "in": each.wanted}.get(each.comparator)
            parts.append(set(values) if each.field == field and values is not None else None)
        known = [part for part in parts if part is not None]
        if known and (self.join == "and" or (self.join == "or" and None not in parts)):
            return set().union(*known)
        return None


def parse_filter(text: str) -> Filter:
    if not re.match(r"\s*\w+\s*\(", text):
        return _parse_feedback_terms(text)
    # Apart from four names that Python reserves, a filter is a Python expression.
    source = KEYWORD_CALL.sub(lambda match: match[0].upper() if match[1] else match[0], text)
    try:
        return _join("and", [ast.parse(source.strip(), mode="eval").body])
    except (SyntaxError, ValueError, TypeError) as error:
        raise ApiError(400, f"Unable to parse filter: {error}") from None


def _parse_feedback_terms(text: str) -> Filter:
    """Of the newer `field:value` dialect, only `feedback.<key>:*` joined by OR is served."""
    terms = [HAS_FEEDBACK.fullmatch(term.strip()) for term in text.split(" OR ")]
    if not all(terms):
        raise ApiError(501, "The field:value filter syntax is not available on this deployment")
    return Filter("or", tuple(Comparison("eq", "feedback_key", term[1]) for term in terms if term))


def _join(join: str, nodes: list[ast.expr]) -> Filter:
    comparisons, nested = [], []
    for node in nodes:
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            raise ValueError(f"expected a call, found {ast.unparse(node)}")
        name = node.func.id.lower()
        if name in ("and", "or", "not"):
            nested.append(_join(name, node.args))
        else:
            comparisons.append(_comparison(name, node.args))
    return Filter(join, tuple(comparisons), tuple(nested))


def _comparison(comparator: str, arguments: list[ast.expr]) -> Comparison:
    if comparator == "search" and len(arguments) == 1:
        return Comparison(comparator, "text", _literal(arguments[0]))
    if comparator not in COMPARATORS or len(arguments) != 2:
        raise ValueError(f"{comparator} is not a comparison of a field with a value")
    field, wanted = ast.unparse(arguments[0]).strip("'"), _literal(arguments[1])
    if field not in RUN_FIELDS | PAIRED_FIELDS:
        raise ValueError(f"unknown field {field}")
    if isinstance(wanted, list) != (comparator == "in"):
        raise ValueError("a list goes with in, and only with it")
    if isinstance(wanted, list):
        return Comparison(comparator, field, frozenset(_canonical(field, each) for each in wanted))
    return Comparison(comparator, field, _canonical(field, wanted))


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Name) and node.id in CONSTANTS:
        return CONSTANTS[node.id]
    value = ast.literal_eval(node)
    if not isinstance(value, str | int | float | list):
        raise ValueError(f"{ast.unparse(node)} is not a value")
    return value


def _canonical(field: str, value: Any) -> Any:
    if field in ("start_time", "end_time"):
        return to_time(value)
    if field in ("run_type", "status"):
        return str(value).upper()
    if field == "latency" and isinstance(value, str):
        return float(value.removesuffix("s"))
    return value


def _value(row: Row, field: str) -> Any:
    match field:
        case "latency":
            return latency_seconds(row)
        case "text":
            return [row.get(part) for part in ("name", "inputs", "outputs", "error")]
        case "feedback_source":
            return as_row(row.get(field)).get("type")
    return row.get(field.removeprefix("feedback_"))


def _subjects(subject: str, run: Row, feedback_of: FeedbackOf) -> Iterable[Row]:
    if subject == "metadata":
        entries = as_row(run.get("metadata")).items()
        return ({"metadata_key": key, "metadata_value": value} for key, value in entries)
    return feedback_of(run) if subject == "feedback" else (run,)


def latency_seconds(run: Row) -> float | None:
    start, end = to_time(run.get("start_time")), to_time(run.get("end_time"))
    return (end - start).total_seconds() if start and end else None
