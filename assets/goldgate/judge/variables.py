"""What fills a judge's variables: paths into a run."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from goldgate.policy.judge import CASE_PARTS, THREAD_VIEWS
from goldgate.traces.calls import ToolCall
from goldgate.traces.history import split_history
from goldgate.traces.identity import asked_texts
from goldgate.traces.messages import Message, find_messages, is_question, role, without, words
from goldgate.traces.requested import tool_calls
from goldgate.traces.turn import Turn

Case = Mapping[str, Any]
"""A run's `inputs`, `outputs` and `trajectory` and, where it has any, `retrieved` and `steps`."""

_OWN_INPUTS = "own_inputs"
"""The inputs without the history that Goldgate adds, as an online evaluator sees them."""

ROOTS = (*CASE_PARTS, *THREAD_VIEWS, _OWN_INPUTS)
USUAL_PATHS = {"input": "inputs", "output": "outputs"} | {
    name: name for name in (*CASE_PARTS, *THREAD_VIEWS) if name != "steps"
}
_EVALUATORS_ROOTS = {"input": _OWN_INPUTS, "inputs": _OWN_INPUTS, "output": "outputs"}


def from_evaluator(mapping: Mapping[str, Any]) -> dict[str, str]:
    """An evaluator's `variable_mapping`, such as `run.output.messages[-1]`, as our paths."""
    paths = {}
    for name, written in mapping.items():
        steps = re.findall(r"[^.\[\]'\"]+", str(written or "").removeprefix("run."))
        if steps:
            paths[name] = ".".join([_EVALUATORS_ROOTS.get(steps[0], steps[0]), *steps[1:]])
    return paths


def follow(case: Case, path: str) -> Any:
    """None where the run has nothing there."""
    root, *steps = path.split(".")
    if root in THREAD_VIEWS:
        value = _conversation(case, root)
    else:
        value = split_history(case["inputs"])[0] if root == _OWN_INPUTS else case.get(root)
    for step in steps:
        try:
            value = value[int(step) if isinstance(value, list) else step]
        except (LookupError, TypeError, ValueError):
            return None
    return value


def is_blank(value: Any) -> bool:
    return value in (None, [], {}) or (isinstance(value, str) and not value.strip())


def as_trajectory(calls: Sequence[ToolCall]) -> list[dict[str, Any]]:
    return [
        {"tool": call.name, "args": call.args, "outcome": call.outcome, "result": call.data}
        for call in calls
    ]


def _conversation(case: Case, view: str) -> Any:
    inputs, history = split_history(case["inputs"])
    turns = [*history, {"inputs": inputs, "outputs": case["outputs"]}]
    messages = [message for turn in turns for message in _messages(turn)]
    if view == "all_messages":
        return messages
    spoken = [
        each for each in messages if each["role"] in ("user", "assistant") and each["content"]
    ]
    return spoken if view == "human_ai_pairs" else [*spoken[:1], *spoken[1:][-1:]]


def _messages(turn: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A turn as roles and texts, whether or not the app speaks in messages."""
    given = find_messages(turn["inputs"])
    asked, answered = list(map(_plain, given)), list(map(_plain, find_messages(turn["outputs"])))
    # Messages that do not end on the user's side are the chat's history, beside a question.
    is_open = bool(asked) and asked[-1]["role"] in ("user", "tool")
    if not is_open and (question := "\n".join(asked_texts(without(turn["inputs"], given)))):
        asked.append({"role": "user", "content": question})
    if answered and answered[: len(asked)] == asked:  # The output repeats the input.
        return answered
    if answered and answered[0]["role"] == "user":  # Or only its question.
        before = max((at for at, each in enumerate(asked) if each["role"] == "user"), default=0)
        return [*asked[:before], *answered]
    return [*asked, *(answered or [{"role": "assistant", "content": Turn(dict(turn)).reply}])]


def _plain(message: Message) -> dict[str, Any]:
    is_result = role(message) == "user" and not is_question(message)
    plain = {"role": "tool" if is_result else role(message), "content": words(message)}
    calls = [{"tool": call.name, "args": call.args} for call in tool_calls([message])]
    return plain | {"tool_calls": calls} if calls else plain
