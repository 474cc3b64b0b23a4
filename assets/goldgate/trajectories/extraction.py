"""From a run to its trajectory."""

import ast
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from goldgate.api.times import parse_time
from goldgate.nesting import decoded
from goldgate.policy.trajectories import Trajectories
from goldgate.trajectories.calls import ToolCall, Trajectory, equal, field
from goldgate.trajectories.messages import (
    Message,
    find_messages,
    role,
    text,
    tool_calls,
    tool_result,
)

_REPLY_KEYS = ("reply", "answer", "response", "output", "output_text", "text", "content", "result")


def extract(
    run: Mapping[str, Any], policy: Trajectories, earlier: Sequence[ToolCall] = ()
) -> Trajectory:
    """The calls and reply of a run, which has `inputs`, `outputs` and perhaps `children`.

    Tool runs record what was executed, so they come before the messages in the output, which
    record what the model asked for. `earlier` holds the calls of the thread's previous runs.
    """
    executed = _executed_calls(run.get("children") or ())
    return assemble(run.get("inputs"), run.get("outputs"), executed, policy, earlier)


def assemble(
    inputs: Any,
    outputs: Any,
    executed: list[ToolCall],
    policy: Trajectories,
    earlier: Sequence[ToolCall] = (),
) -> Trajectory:
    history, turn = _split_conversation(inputs, outputs)
    return Trajectory(
        calls=under_policy(_merged(executed, tool_calls(turn)), policy),
        reply=_reply(outputs, turn),
        earlier=[*earlier, *under_policy(tool_calls(history), policy)],
    )


def calls_in(messages: Any, policy: Trajectories) -> list[ToolCall]:
    """Every call in a conversation, for matching one with another."""
    return under_policy(tool_calls(find_messages(messages)), policy)


def under_policy(calls: Sequence[ToolCall], policy: Trajectories) -> list[ToolCall]:
    """The calls under today's tool names, and the policy's idea of success."""
    renames, tools = policy.renames, policy.tools
    read = []
    for call in calls:
        if renames:
            name, *inside = (renames.get(name, name) for name in (call.name, *call.inside))
            call = replace(call, name=name, inside=tuple(inside))
        required = tools[call.name].succeeds_when if call.name in tools else None
        if required and call.outcome == "success":
            result = call.data
            if not isinstance(result, dict | list):
                result = {"output": result}  # As a trace shows a bare value.
            if not all(equal(field(result, path), value) for path, value in required.items()):
                call = replace(call, outcome="error")
        read.append(call)
    return read


def _split_conversation(inputs: Any, outputs: Any) -> tuple[list[Message], list[Message]]:
    """Earlier turns, and this one. An agent's output often repeats the whole thread."""
    given, returned = find_messages(inputs), find_messages(outputs)
    questions = [text(message.get("content")) for message in given if role(message) == "user"]
    asked = set(filter(None, questions[-1:] if given else _strings(inputs)))
    for at in reversed(range(len(returned) if asked else 0)):
        if role(returned[at]) == "user" and text(returned[at].get("content")) in asked:
            return max(returned[:at], given, key=len), returned[at:]
    return given, returned


def _executed_calls(children: Sequence[Mapping[str, Any]]) -> list[ToolCall]:
    runs = [child for child in children if child.get("run_type") == "TOOL"]
    names = {child.get("id"): str(child.get("name")) for child in runs}
    calls = []
    previous_end = None
    sibling_ends: dict[tuple[str, ...], datetime | None] = {}
    for child in runs:
        call = ToolCall(str(child.get("name")), _child_arguments(child.get("inputs")))
        call.inside = tuple(names[id_] for id_ in child.get("parent_run_ids") or () if id_ in names)
        if call.inside[-1:] == (call.name,):  # `@tool` over `@traceable` records one call twice
            continue
        status = str(child.get("status") or "SUCCESS").upper()
        if child.get("error") or status == "ERROR":
            # The error of a run is the exception, and then its traceback.
            call.settle(str(child.get("error") or "Error").partition("\n")[0], has_raised=True)
        elif status == "SUCCESS":
            result, has_raised = _child_result(child.get("outputs"))
            call.settle(result, has_raised=has_raised)
            call.returned_text = isinstance(result, str)
        started = parse_time(child.get("start_time"))
        # The run before may have been inside a tool that is still going.
        ends = filter(None, (previous_end, sibling_ends.get(call.inside)))
        call.is_parallel = started is not None and any(started < end for end in ends)
        previous_end = sibling_ends[call.inside] = parse_time(child.get("end_time"))
        calls.append(call)
    return calls


def _child_arguments(inputs: Any) -> dict[str, Any]:
    """LangChain may record a tool's arguments as `{"input": str(arguments)}`."""
    if not isinstance(inputs, dict):
        return {}
    if list(inputs) != ["input"] or not str(inputs["input"]).startswith("{"):
        return inputs
    args = decoded(inputs["input"])
    if isinstance(args, str):
        try:
            args = ast.literal_eval(args)
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return inputs
    return args if isinstance(args, dict) else inputs


def _child_result(outputs: Any) -> tuple[Any, bool]:
    """Tracers wrap a result that is not a dict, and LangChain wraps it in a message too."""
    if isinstance(outputs, dict) and list(outputs) == ["output"]:
        outputs = outputs["output"]
    if isinstance(outputs, dict) and ("tool_call_id" in outputs or "lc" in outputs):
        for message in find_messages(outputs):
            return tool_result(message)
    return outputs, False


def _merged(executed: list[ToolCall], requested: list[ToolCall]) -> list[ToolCall]:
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
            call = replace(executed[at], is_parallel=request.is_parallel)
        claims.append((at, call))
    unrequested = deque(sorted(at for named in unclaimed.values() for at in named))
    merged = []
    for at, call in claims:
        while unrequested and unrequested[0] < at:
            merged.append(executed[unrequested.popleft()])
        merged.append(call)
    return merged + [executed[at] for at in unrequested]


def _reply(outputs: Any, turn: Sequence[Message]) -> str:
    """Everything that the agent said to the user in this turn."""
    said = [text(message.get("content")) for message in turn if role(message) == "assistant"]
    if isinstance(outputs, dict):
        said += [outputs[key] for key in _REPLY_KEYS if isinstance(outputs.get(key), str)]
    if not turn and not said:
        said = list(_strings(outputs))
    # Half an emoji is valid JSON, but RE2 cannot search it.
    return "\n".join(dict.fromkeys(filter(None, said))).encode(errors="replace").decode()


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
