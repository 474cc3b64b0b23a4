"""Turns a reviewed trace into the redacted content that an example of it would hold."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import orjson
import pyarrow as pa

from goldgate.nesting import decoded
from goldgate.policy import Policy
from goldgate.reviews.traces import Trace, read_traces
from goldgate.tables.session import Row, Tables

_REPLY_FIELDS = ("output", "answer", "response", "reply", "text", "content", "result")


def build_cases(runs: pa.Table, tables: Tables) -> Iterator[Row]:
    by_id = {run["run_id"]: run for run in runs.to_pylist()}
    for run_id, trace in read_traces(tables, by_id):
        yield _case(by_id[run_id], trace, tables)


def _case(run: Row, raw_trace: Trace, tables: Tables) -> Row:
    def scan(*content: Any) -> list[str]:
        return tables.redactor.scan(orjson.dumps(content).decode())

    beside = {name: _parsed(run[name]) for name in ("corrected_output", "corrected_trajectory")}
    trace = tables.redactor.redact(raw_trace | beside)
    correction, corrected_trajectory = (trace.pop(name) for name in beside)
    inputs = _example_inputs(trace, tables.policy)
    reference = reference_outputs(trace["outputs"], correction, tables.policy)
    pii_kinds = scan(inputs, reference, corrected_trajectory, trace["children"])
    return {
        "run_id": run["run_id"],
        "source_hash": run["source_hash"],
        "trace": trace,
        "inputs": inputs,
        "reference_outputs": reference,
        "corrected_trajectory": corrected_trajectory,
        # As recorded: what redaction finds in an input depends on the rest of its trace.
        "input_hash": _content_hash(_example_inputs(raw_trace, tables.policy)),
        "reference_hash": _content_hash(
            reference_outputs(raw_trace["outputs"], beside["corrected_output"], tables.policy)
        ),
        "pii_kinds": pii_kinds,
        "is_output_clean": not (pii_kinds or (correction is not None and scan(trace["outputs"]))),
    }


def reference_outputs(outputs: Any, correction: Any, policy: Policy) -> dict[str, Any] | None:
    """A correction that is an object is the whole output. Any other replaces the reply."""
    if _is_blank(outputs if correction is None else correction):
        return None
    if correction is None:
        return _as_object(outputs, "output")
    fields = list(outputs) if isinstance(outputs, dict) else []
    usual = [name for name in _REPLY_FIELDS if name in fields]
    only = fields if len(fields) == 1 and isinstance(outputs[fields[0]], str) else []
    return _as_object(correction, policy.reviews.output_field or [*usual, *only, "output"][0])


def _example_inputs(trace: Trace, policy: Policy) -> dict[str, Any]:
    inputs = _as_object(trace["inputs"] or {}, "input")
    if not trace["history"] or policy.dataset.thread_input != "history":
        return inputs
    history = [{"inputs": turn["inputs"], "outputs": turn["outputs"]} for turn in trace["history"]]
    return {"history": history} | inputs


def _parsed(correction: str | None) -> Any:
    """A lead can only type text into a queue, so an object or a list arrives as a string."""
    content = orjson.loads(correction or "null")
    if isinstance(content, str) and content.lstrip().startswith(("{", "[")):
        return decoded(content)
    return content


def _as_object(content: Any, field: str) -> dict[str, Any]:
    return content if isinstance(content, dict) else {field: content}


def _is_blank(content: Any) -> bool:
    if isinstance(content, dict | list):
        return all(map(_is_blank, content.values() if isinstance(content, dict) else content))
    return content is None or (isinstance(content, str) and not content.strip())


def _content_hash(content: Any) -> str:
    return sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]
