"""Tells a turn's own messages from the earlier ones that its inputs and outputs repeat."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from goldgate.jsontext import leaves
from goldgate.traces.calls import ToolCall
from goldgate.traces.executed import as_command
from goldgate.traces.messages import Message, find_messages, is_question, role, words
from goldgate.traces.requested import tool_calls


@dataclass(frozen=True, slots=True)
class Conversation:
    given: list[Message]
    """In the inputs."""
    remembered: list[Message]
    """Earlier ones in the outputs, which the app had from a memory of its own."""
    echoed: list[Message]
    """Those that follow, in which the outputs repeat the inputs."""
    new: list[Message]
    n_pending: int = 0
    """How many of the last remembered ones are a request that had waited for approval."""

    @property
    def before(self) -> list[Message]:
        settled = self.remembered[: len(self.remembered) - self.n_pending]
        return [*settled, *self.given]

    @property
    def active(self) -> list[Message]:
        """Those whose calls belong to this turn."""
        return [*self.remembered[len(self.remembered) - self.n_pending :], *self.new]


def resume_of(inputs: Any) -> dict[str, Any] | None:
    """The `Command` with which a paused graph was told to go on."""
    command = as_command(inputs) or (isinstance(inputs, dict) and as_command(inputs.get("input")))
    return command or None


def is_resume(inputs: Any) -> bool:
    """A graph that stopped at a breakpoint is resumed with no input at all."""
    return bool(resume_of(inputs)) or inputs == {"input": None}


def read_conversation(
    inputs: Any, outputs: Any, executed: Sequence[ToolCall], last_seen: Message | None
) -> Conversation:
    """`last_seen` is the message with which the turn before ended."""
    given, returned = find_messages(inputs), find_messages(outputs)
    known_end = _after(last_seen, returned)
    if is_resume(inputs):
        # A pause inside a sub-graph showed none of its messages, and they come only now.
        was_shown = known_end and not is_question(returned[known_end - 1])
        start = known_end if was_shown else _pause(returned, executed)
        n_pending = _n_pending(returned[:start])
        return Conversation([], returned[:start], [], returned[start:], n_pending)
    start, end = _echo(inputs, given, returned) or (known_end, known_end)
    return Conversation(given, returned[:start], returned[start:end], returned[end:])


def gist(message: Message) -> tuple[Any, ...]:
    """The same for one message in any shape."""
    return role(message), words(message), *(call.name for call in tool_calls([message]))


def _after(message: Message | None, returned: Sequence[Message]) -> int:
    id_ = message and message.get("id")
    ends = (at for at, each in enumerate(returned, 1) if id_ and each.get("id") == id_)
    # A scripted or cached model gives every reply one id, so the whole must be longer.
    end = next(ends, 0)
    return end if end < len(returned) and any(map(is_question, returned[:end])) else 0


def _echo(inputs: Any, given: list[Message], returned: list[Message]) -> tuple[int, int] | None:
    """Where the outputs repeat what the app was given."""
    gists = list(map(gist, given))
    last = max((at for at, message in enumerate(given) if is_question(message)), default=None)
    asked = {leaf for leaf in leaves(inputs) if isinstance(leaf, str)} if last is None else ()
    for at in reversed(range(len(returned))):
        if not is_question(message := returned[at]):
            continue
        if last is None and words(message) in asked:
            return at, at + 1
        if last is not None and words(message) == gists[last][1]:
            before = _n_shared(gists[:last][::-1], returned[:at][::-1])
            return at - before, at + _n_shared(gists[last:], returned[at:])
    return None


def _n_shared(gists: Sequence[tuple[Any, ...]], messages: Sequence[Message]) -> int:
    pairs = enumerate(zip(gists, messages, strict=False))
    limit = min(len(gists), len(messages))
    return next((at for at, (one, other) in pairs if one != gist(other)), limit)


def _pause(messages: list[Message], executed: Sequence[ToolCall]) -> int:
    """How many messages there were at the pause, for want of the turn before.

    A call that succeeded with no tool run in this trace was made before it.
    """
    asked = max((at for at, each in enumerate(messages, 1) if is_question(each)), default=0)
    runs = Counter(call.name for call in executed)
    pause, end = asked, len(messages)
    for at in reversed(range(asked, len(messages))):
        if role(messages[at]) == "assistant" and (batch := tool_calls(messages[at:end])):
            if all(call.outcome == "success" and runs[call.name] <= 0 for call in batch):
                break
            runs.subtract(call.name for call in batch)
            pause, end = at + 1, at
    return pause


def _n_pending(messages: Sequence[Message]) -> int:
    last = max((at for at, each in enumerate(messages) if role(each) == "assistant"), default=0)
    is_waiting = any(call.outcome == "unknown" for call in tool_calls(messages[last:]))
    return len(messages) - last if is_waiting else 0
