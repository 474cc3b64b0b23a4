"""Turns examples into what fine-tuning tools read: plain chat messages, and preference pairs."""

from collections.abc import Iterator
from typing import Any

from goldgate.jsontext import dumps, leaves
from goldgate.policy.dataset import HOLDOUT
from goldgate.reviews.assertions import ASSERTIONS
from goldgate.tables.session import Row
from goldgate.traces.conversation import is_resume
from goldgate.traces.faults import Unreadable, contained
from goldgate.traces.history import split_history
from goldgate.traces.messages import blocks, find_messages, role, without, words
from goldgate.traces.pauses import awaited_calls
from goldgate.traces.turn import Turn

Chat = list[dict[str, str]]

_MEDIA = ("image", "audio", "video", "file", "document")


def training_rows(example: Row) -> tuple[Row | None, Row | None]:
    """The example as a conversation, and as a pair. Either is None where it does not make one."""
    if HOLDOUT in example["splits"]:
        return None, None
    inputs, history = split_history(example["inputs"])
    try:
        with contained():
            prompt: Chat = []
            for turn in history:
                prompt += [*_asked(turn["inputs"]), *_answered(turn["inputs"], turn["outputs"])]
            prompt += _asked(inputs)
            chosen = _answered(inputs, example["reference_outputs"])
            rejected = _answered(inputs, example["rejected_outputs"])
    except Unreadable:
        return None, None
    if not (prompt and prompt[-1]["role"] == "user" and chosen) or is_resume(inputs):
        return None, None
    pair = {"prompt": prompt, "chosen": chosen, "rejected": rejected}
    return {"messages": prompt + chosen}, pair if rejected and rejected != chosen else None


def _asked(inputs: Any) -> Iterator[dict[str, str]]:
    messages = find_messages(inputs)
    for message in messages:
        if any(kind in str(block.get("type")) for block in blocks(message) for kind in _MEDIA):
            raise Unreadable("Its words make no sense without what was attached.")
        if (speaker := role(message)) in ("system", "user", "assistant") and words(message):
            yield {"role": str(speaker), "content": words(message)}
    if is_resume(inputs) or (messages and role(messages[-1]) == "user"):
        return
    rest = without(inputs, messages)
    if values := [leaf for leaf in leaves(rest) if leaf is not None]:
        is_text = len(values) == 1 and isinstance(values[0], str)
        yield {"role": "user", "content": values[0] if is_text else dumps(rest).decode()}


def _answered(inputs: Any, outputs: Any) -> Chat:
    """Assertions describe a reply, and are none. Nor is a pause for approval."""
    if isinstance(outputs, dict):
        outputs = {name: value for name, value in outputs.items() if name != ASSERTIONS}
    if not outputs or awaited_calls(outputs):
        return []
    turn = Turn({"inputs": inputs, "outputs": outputs})
    values = list(leaves(outputs))
    # Of a structured output, the reply would be just the strings, without their names.
    is_structured = not find_messages(outputs) and turn.reply not in values
    content = dumps(outputs).decode() if is_structured else turn.reply
    return [{"role": "assistant", "content": content}] if content else []
