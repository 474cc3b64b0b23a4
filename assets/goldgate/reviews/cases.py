"""Turns a reviewed trace into the redacted content that an example of it would hold."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import orjson
import pyarrow as pa

from goldgate.jsontext import decoded, dumps, has_long_number, leaves, loads
from goldgate.policy import Policy
from goldgate.redaction import Author, Part
from goldgate.reviews.assertions import as_reference, claims_in
from goldgate.reviews.content import loses_meaning, redact_turn
from goldgate.tables.session import Row, Tables
from goldgate.traces.faults import Unreadable, contained, require_exact
from goldgate.traces.history import Exchange, with_history
from goldgate.traces.identity import exact_hash, identity
from goldgate.traces.messages import as_reply
from goldgate.traces.stored import stored_traces
from goldgate.traces.turn import Turn

_REPLY_FIELDS = ("output", "answer", "response", "reply", "text", "content", "result")


def build_cases(runs: pa.Table, tables: Tables) -> Iterator[Row]:
    by_id = {run["run_id"]: run for run in runs.to_pylist()}
    with stored_traces(tables, by_id) as traces:
        for run_id in traces:
            run = by_id[run_id]
            known = {"run_id": run_id, "source_hash": run["source_hash"]}
            try:
                with contained():
                    case = _case(run, traces.turn(run_id), tables)
            except Unreadable as fault:
                case = {"fault": str(fault), "is_output_clean": False}
            yield known | case


def _case(run: Row, turn: Turn, tables: Tables) -> Row:
    policy, redactor = tables.policy, tables.redactor
    written = [_parsed(run[name]) for name in ("corrected_output", "corrected_trajectory")]
    claims = claims_in(_parsed(run["assertions"]))
    if run["assertions"] and not claims:
        raise Unreadable("A lead's assertions hold no claim.")
    names = ("corrected_output", "corrected_trajectory", "assertions")
    beside = map(Part, names, [*written, claims], repeat(Author.PERSON))
    content = redact_turn(turn, redactor, list(beside), policy.judge.step_names)
    correction, corrected_trajectory, shown_claims = content.beside
    inputs = example_inputs(content.inputs, content.history, policy)
    reference = _reference(content.outputs, correction, shown_claims, policy)
    recorded = _reference(turn.own_outputs, written[0], claims, policy)
    require_exact([inputs, reference])
    calls = [call.to_json() for call in content.calls]
    parts = {
        "inputs": inputs,
        "reference_outputs": reference,
        "corrected_trajectory": corrected_trajectory,
        "calls": calls,
        "outputs": content.outputs,
        "retrieved": content.retrieved,
        "steps": content.steps,
        "earlier_calls": [call.to_json() for call in content.earlier_calls],
        "metadata": content.metadata,
    }
    # Written here, where content that cannot be written holds only this run.
    texts = {name: dumps(part) for name, part in parts.items()}

    def scan(*names: str) -> list[str]:
        return redactor.scan([parts[name] for name in names])

    pii_kinds = scan("inputs", "reference_outputs", "corrected_trajectory", "calls")
    is_output_clean = not (pii_kinds or ((correction is not None or claims) and scan("outputs")))
    needs_history = policy.dataset.thread_input == "history"
    return {name: orjson.Fragment(text) for name, text in texts.items()} | {
        "tags": content.tags,
        "has_output": content.outputs is not None,
        "has_reference": reference is not None and not (correction is None and turn.is_blank),
        "is_retry": turn.is_retry,
        "lacks_history": needs_history and run["n_missing_turns"] > 0 and not turn.shows_history,
        "n_bytes": len(texts["inputs"]) + len(texts["reference_outputs"]),
        # As recorded: what redaction finds in an input depends on the rest of its trace.
        "input_hash": identity(_as_object(turn.own_inputs or {}, "input"), turn.history),
        "example_hash": identity(_as_object(content.inputs or {}, "input"), content.history),
        "reference_hash": exact_hash(recorded),
        "is_reference_meaningless": loses_meaning(recorded, reference, content),
        "replacements": [each._asdict() for each in content.replacements()],
        "pii_kinds": pii_kinds,
        "is_output_clean": is_output_clean and not has_long_number([content.outputs, calls]),
        "is_retrieved_clean": not (content.retrieved and scan("retrieved")),
        "are_steps_clean": not (content.steps and scan("steps")),
    }


def reviewed_content(runs: pa.Table, tables: Tables) -> Iterator[Row]:
    by_id = {run["run_id"]: run for run in runs.to_pylist()}
    shown = ("inputs", "outputs", "reference_outputs", "retrieved")
    for case in tables.scan("cases", ("run_id", *shown), "run_id", by_id):
        is_clean = by_id[case["run_id"]]
        yield {"run_id": case["run_id"]} | {
            name: orjson.Fragment(case[name]) for name in shown if case[name] and is_clean[name]
        }


def example_inputs(inputs: Any, history: Sequence[Exchange], policy: Policy) -> dict[str, Any]:
    shown = history if policy.dataset.thread_input == "history" else ()
    return with_history(_as_object(inputs or {}, "input"), shown)


def reference_outputs(outputs: Any, correction: Any, policy: Policy) -> dict[str, Any] | None:
    """A correction that is an object is the whole output. Any other replaces the reply."""
    if _is_blank(outputs if correction is None else correction):
        return None
    if correction is None:
        return _as_object(outputs, "output")
    fields = list(outputs) if isinstance(outputs, dict) else []
    usual = [name for name in _REPLY_FIELDS if name in fields]
    only = fields if len(fields) == 1 and isinstance(outputs[fields[0]], str) else []
    field = next(iter([*filter(None, [policy.reviews.output_field]), *usual, *only]), None)
    if field is None and "messages" in fields and isinstance(correction, str):
        return {"messages": [as_reply(correction)]}
    return _as_object(correction, field or "output")


def _reference(
    outputs: Any, correction: Any, claims: list[str], policy: Policy
) -> dict[str, Any] | None:
    """Assertions take the place of the model's output. A corrected output stays beside them."""
    reference = reference_outputs(
        None if claims and correction is None else outputs, correction, policy
    )
    return (reference or {}) | as_reference(claims) if claims else reference


def _parsed(correction: str | None) -> Any:
    """A lead can only type text into a queue, so an object or a list arrives as a string."""
    content = loads(correction or "null")
    if isinstance(content, str) and content.lstrip().startswith(("{", "[")):
        return decoded(content)
    return content


def _as_object(content: Any, field: str) -> dict[str, Any]:
    return content if isinstance(content, dict) else {field: content}


def _is_blank(content: Any) -> bool:
    return all(
        leaf is None or (isinstance(leaf, str) and not leaf.strip()) for leaf in leaves(content)
    )
