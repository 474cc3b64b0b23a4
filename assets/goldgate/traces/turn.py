"""One turn of an app, read from its trace."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson

from goldgate.jsontext import dumps, leaves
from goldgate.traces.calls import ToolCall
from goldgate.traces.conversation import is_resume, read_conversation
from goldgate.traces.documents import retrieved_texts
from goldgate.traces.executed import Run, executed_calls, merged, model_calls
from goldgate.traces.history import Exchange, as_remembered, messages_in
from goldgate.traces.messages import (
    as_recorded,
    blocks,
    find_messages,
    is_question,
    removals,
    role,
    without,
    words,
)
from goldgate.traces.requested import tool_calls
from goldgate.traces.unread import apparent_calls, identifiers

_REPLY_KEYS = (
    *("reply", "answer", "response", "output", "outputs", "output_text", "text", "content"),
    "result",
)
_HISTORY_KEYS = ("history", "chat_history", "chatHistory", "conversation", "conversation_history")


@dataclass(frozen=True, slots=True)
class EarlierTurn:
    """What later turns need of one."""

    exchange: Exchange
    calls: Sequence[ToolCall] = ()
    has_failed: bool = False


class Turn:
    """`run` has `inputs`, `outputs` and perhaps `children`, in the order that they started.

    `earlier` holds its thread's previous turns. `executed` stands in for the tool runs, where
    the calls were seen at first hand.
    """

    def __init__(
        self,
        run: Run,
        earlier: Sequence[EarlierTurn] = (),
        executed: list[ToolCall] | None = None,
    ) -> None:
        self.run = run
        self.inputs, self.outputs = run.get("inputs"), run.get("outputs")
        self.children: Sequence[Run] = run.get("children") or ()
        self._earlier = earlier
        self._executed = executed_calls(self.children) if executed is None else executed
        seen = messages_in(earlier[-1].exchange) if earlier else []
        self._messages = read_conversation(
            self.inputs, self.outputs, self._executed, seen[-1] if seen else None
        )

    @cached_property
    def calls(self) -> list[ToolCall]:
        """Tool runs record what was executed, and messages what the model asked for.

        With neither, the model runs tell. A call that nothing answers there is a structured output.
        """
        return merged(self._executed, tool_calls(self._messages.active)) or [
            call for call in model_calls(self.children) if call.outcome != "unknown"
        ]

    @cached_property
    def earlier_calls(self) -> list[ToolCall]:
        """Each once. A call's own trace tells how it ended better than a repeated message."""
        traced = [call for turn in self._earlier for call in turn.calls]
        unmatched, untraced = Counter(map(_signature, traced)), []
        for call in tool_calls(self._messages.before):
            unmatched[signature := _signature(call)] -= 1
            if unmatched[signature] < 0:
                untraced.append(call)
        return [*untraced, *traced]

    @cached_property
    def reply(self) -> str:
        """Everything that the app said to the user in this turn."""
        answers = [message for message in self._messages.new if role(message) == "assistant"]
        said = list(map(words, answers))
        if isinstance(outputs := self.outputs, dict):
            said += [outputs[key] for key in _REPLY_KEYS if isinstance(outputs.get(key), str)]
        if not said:
            rest = without(outputs, find_messages(outputs))
            said = [leaf for leaf in leaves(rest) if isinstance(leaf, str)]
        # Half an emoji is valid JSON, but RE2 cannot search it.
        return "\n".join(dict.fromkeys(filter(None, said))).encode(errors="replace").decode()

    @cached_property
    def history(self) -> list[Exchange]:
        """The earlier turns that the inputs leave out."""
        history = [turn.exchange for turn in self._earlier]
        if self._messages.remembered:
            return as_remembered(history, self._messages.remembered)
        return [] if self._is_given_history else history

    @property
    def shows_history(self) -> bool:
        """Whether this trace alone tells what went before."""
        return bool(self._messages.remembered) or self._is_given_history

    @property
    def own_inputs(self) -> Any:
        """The inputs, less any order to remove a message, which `history` has carried out."""
        return without(self.inputs, removals(self.inputs))

    @property
    def is_retry(self) -> bool:
        """Whether it only picks up a run that failed, at a point that cannot be set up again."""
        return is_resume(self.inputs) and bool(self._earlier) and self._earlier[-1].has_failed

    @property
    def is_blank(self) -> bool:
        """Whether the outputs hold nothing but messages, of which the new ones are empty."""
        new = self._messages.new
        rest = without(self.outputs, find_messages(self.outputs))
        return bool(new) and not (
            self.reply.strip()
            or self.calls
            or any(block.get("type") != "text" for message in new for block in blocks(message))
            or any(leaves(rest))
        )

    @cached_property
    def own_outputs(self) -> Any:
        """The outputs, less the messages that `history` has."""
        return without(self.outputs, self._messages.remembered)

    @cached_property
    def retrieved(self) -> list[str]:
        return retrieved_texts([self.run, *self.children])

    @cached_property
    def steps(self) -> dict[str, Any]:
        """The outputs of the last child run of each name."""
        return {str(child.get("name")): child.get("outputs") for child in self.children}

    def unread_calls(self, watched: Sequence[str] = ()) -> list[str]:
        """Tools that the outputs seem to call, in a shape that is not understood.

        For a `watched` tool, it is enough that they or a model name it.
        """
        named = apparent_calls(self.own_outputs)
        if watched:
            asked_for = {call.name for call in model_calls(self.children)}
            named |= (identifiers(self.own_outputs) | asked_for).intersection(watched)
        known = {call.name for call in (*self.calls, *self.earlier_calls)}
        return sorted((named - known) | (known & {""}))

    def as_earlier(self) -> EarlierTurn:
        has_failed = bool(self.run.get("error"))
        # A graph that fails returns nothing, but keeps the state that its last node was given.
        states = (child.get("inputs") for child in reversed(self.children) if _is_node(child))
        if has_failed and not self.outputs and (state := next(states, None)):
            before = {"inputs": self.inputs, "outputs": state}
            return EarlierTurn(Turn(before, self._earlier).as_earlier().exchange, self.calls, True)
        messages = self._messages
        asked = max((at for at, each in enumerate(messages.given) if is_question(each)), default=0)
        resent = messages.given[:asked] if self._is_given_history else ()
        inputs, echoed = without(self.own_inputs, resent), messages.echoed
        if not messages.given and echoed:
            question = words(echoed[0])
            if isinstance(inputs, dict) and inputs.get("messages") in (question, [question]):
                # LangGraph takes bare text for a user's message, and returns it as one.
                inputs = inputs | {"messages": [as_recorded(echoed[0])]}
            else:  # The app made the message from another input, so only the outputs have it.
                echoed = []
        outputs = without(self.outputs, [*messages.remembered, *echoed])
        return EarlierTurn({"inputs": inputs, "outputs": outputs}, self.calls, has_failed)

    @property
    def _is_given_history(self) -> bool:
        fields = self.inputs if isinstance(self.inputs, dict) else {}
        return any(role(message) == "assistant" for message in self._messages.given) or any(
            isinstance(fields.get(key), list) and fields[key] for key in _HISTORY_KEYS
        )


def _is_node(child: Run) -> bool:
    """Whether it is a step of a graph that was given the graph's whole state."""
    inputs = child.get("inputs")
    is_step = any(str(tag).startswith("graph:step:") for tag in child.get("tags") or ())
    is_outermost = len(child.get("parent_run_ids") or ()) <= 1
    return is_step and is_outermost and isinstance(inputs, dict) and "messages" in inputs


def _signature(call: ToolCall) -> tuple[str, bytes]:
    return call.name, dumps(call.args, orjson.OPT_SORT_KEYS)
