"""The tool calls that a trace's child runs record."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from goldgate.api.times import parse_time
from goldgate.jsontext import decoded
from goldgate.traces.calls import ToolCall, equal
from goldgate.traces.messages import find_messages, role
from goldgate.traces.outcomes import structured
from goldgate.traces.pauses import question_in
from goldgate.traces.requested import tool_calls, tool_result

Run = Mapping[str, Any]

_COMMAND_FIELDS = {"graph", "update", "resume", "goto"}
_PAUSE = "GraphInterrupt"
_HAND_OFF = "transfer_to_"  # The Agents SDK offers other agents to the model as tools.


def kind_of(run: Run) -> str:
    """LangSmith spells it in either case."""
    return str(run.get("run_type")).lower()


def executed_calls(children: Sequence[Run]) -> list[ToolCall]:
    """`children` are in the order that they started."""
    runs = [child for child in children if kind_of(child) == "tool"]
    names = {child.get("id"): str(child.get("name")) for child in runs}
    calls = []
    previous_end = None
    sibling_ends: dict[tuple[str, ...], datetime | None] = {}
    for child in runs:
        name = str(child.get("name"))
        call = ToolCall(name, _arguments(name, child.get("inputs")))
        call.inside = tuple(names[id_] for id_ in child.get("parent_run_ids") or () if id_ in names)
        # `@tool` over `@traceable` records one call twice.
        if call.inside[-1:] == (call.name,) or _is_guardrail(child):
            continue
        _settle(call, child)
        started = parse_time(child.get("start_time"))
        # The run before may have been inside a tool that is still going.
        ends = filter(None, (previous_end, sibling_ends.get(call.inside)))
        call.is_parallel = started is not None and any(started < end for end in ends)
        previous_end = sibling_ends[call.inside] = parse_time(child.get("end_time"))
        calls.append(call)
    return calls


def model_calls(children: Sequence[Run]) -> list[ToolCall]:
    """What the model runs asked for, with any result that a later one was shown."""
    conversation = []
    for child in children:
        if kind_of(child) == "llm":
            shown = find_messages(child.get("inputs"))
            replies = (at for at, each in enumerate(shown, 1) if role(each) == "assistant")
            conversation += shown[max(replies, default=0) :]
            conversation += find_messages(child.get("outputs"))
    return [
        replace(call, is_indirect=True)
        for call in tool_calls(conversation)
        if not call.name.startswith(_HAND_OFF)
    ]


def merged(executed: list[ToolCall], requested: list[ToolCall]) -> list[ToolCall]:
    """Each requested call, with the outcome of its tool run, and the tool runs nobody requested.

    The messages know which calls were made together, and name tools that are not traced.
    """
    if not executed or not requested:
        return executed or requested
    unclaimed: dict[str, list[int]] = defaultdict(list)
    for at, call in enumerate(executed):
        unclaimed[call.name].append(at)
    claims = []
    for request in requested:
        at, call = -1, request
        if named := unclaimed[request.name]:
            # A tool run may show default arguments that the model never wrote.
            at = next((at for at in named if equal(executed[at].args, request.args)), named[0])
            named.remove(at)
            call = _combined(executed[at], request)
        claims.append((at, call))
    unrequested = deque(sorted(at for named in unclaimed.values() for at in named))
    calls = []
    for at, call in claims:
        while unrequested and unrequested[0] < at:
            calls.append(executed[unrequested.popleft()])
        calls.append(call)
    return calls + [executed[at] for at in unrequested]


def _combined(run: ToolCall, request: ToolCall) -> ToolCall:
    """A failure on either side is a failure."""
    call = replace(run, is_parallel=request.is_parallel)
    is_news = request.outcome == "error" or (run.outcome, request.outcome) == ("unknown", "success")
    if is_news and run.outcome != "error":
        call.settle(request.result, request.has_raised)
        call.outcome = request.outcome
    return call


def unwrapped(outputs: Any) -> Any:
    """Python's tracer wraps a bare result as `output`, and JavaScript's as `outputs`."""
    if isinstance(outputs, dict) and list(outputs) in (["output"], ["outputs"]):
        [outputs] = outputs.values()
    return outputs


def as_command(value: Any) -> dict[str, Any] | None:
    """A LangGraph `Command`, as Python or JavaScript records it."""
    is_command = isinstance(value, dict) and (
        value.keys() == _COMMAND_FIELDS or value.get("lg_name") == "Command"
    )
    return value if is_command else None


def _is_guardrail(run: Run) -> bool:
    """The Agents SDK traces one as a tool run with nothing in or out.

    Without its metadata, only its depth tells it from a function that takes and returns nothing,
    for which the tracers would record `output: null`.
    """
    metadata = run.get("metadata")
    if isinstance(metadata, dict) and metadata:
        return "triggered" in metadata and not run.get("inputs") and not run.get("outputs")
    is_empty = run.get("inputs") == run.get("outputs") == {} and not run.get("error")
    return is_empty and len(run.get("parent_run_ids") or ()) > 2


def _arguments(tool: str, inputs: Any) -> dict[str, Any]:
    if not isinstance(inputs, dict):
        return {}
    match inputs:
        case {"args": [dict() as given, {"toolCallId": _}]} if len(inputs) == 1:  # Vercel's
            return given
        case {"name": str(), "arguments": dict() as given} if inputs["name"] == tool:  # MCP's
            return given
        case {"input": str() as written} if len(inputs) == 1 and written.startswith("{"):
            args = structured(written)  # LangChain may record `str(arguments)`.
            return args if isinstance(args, dict) else inputs
    return inputs


def _settle(call: ToolCall, run: Run) -> None:
    status = str(run.get("status") or "SUCCESS").upper()
    if status == "INTERRUPTED":
        call.is_interrupted = True
    elif run.get("error") or status == "ERROR":
        settle_by_error(call, str(run.get("error") or ""))
    elif status == "SUCCESS":
        settle_by_outputs(call, run.get("outputs"))


def settle_by_error(call: ToolCall, error: str) -> None:
    """The error of a run is the exception, and then its traceback."""
    raised, _, traceback = error.partition("\n")
    if raised.startswith(_PAUSE) or f"\n{_PAUSE}: " in traceback:
        call.is_interrupted, call.result = True, question_in(raised)
    else:
        call.settle(raised or "Error", has_raised=True)


def settle_by_outputs(call: ToolCall, outputs: Any) -> None:
    result = unwrapped(outputs)
    if command := as_command(result):
        _settle_by_command(call, command)
        return
    is_message = isinstance(result, dict) and ("tool_call_id" in result or "lc" in result)
    messages = find_messages(result) if is_message else []
    call.settle(*(tool_result(messages[0]) if messages else (result, False)))
    call.returned_text = isinstance(call.result, str)


def _settle_by_command(call: ToolCall, command: dict[str, Any]) -> None:
    update = decoded(command.get("update"))
    if isinstance(update, dict):
        update = {key: value for key, value in update.items() if not find_messages(value)}
    call.command = {"update": update, "goto": command.get("goto"), "graph": command.get("graph")}
    # A hand-off passes on the whole conversation, in which its own result comes last.
    results = [each for each in find_messages(command.get("update")) if role(each) == "tool"]
    if results:
        call.settle(*tool_result(results[-1]))
        call.returned_text = isinstance(call.result, str)
