"""Redacts a turn that has been read. Only the user's values go through, never our own structure."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from goldgate.jsontext import leaves
from goldgate.redaction import Author, Part, Redactor, Replacement
from goldgate.redaction.fields import IDENTIFIER
from goldgate.redaction.meaning import is_meaningless
from goldgate.traces.calls import ToolCall
from goldgate.traces.executed import kind_of
from goldgate.traces.history import Exchange
from goldgate.traces.turn import Turn


@dataclass(frozen=True)
class Content:
    """A turn, redacted."""

    inputs: Any
    outputs: Any
    metadata: Any
    tags: list[str]
    history: list[Exchange]
    calls: list[ToolCall]
    earlier_calls: list[ToolCall]
    retrieved: list[str]
    steps: dict[str, Any]
    """The outputs of the child runs that were asked for by name."""
    beside: list[Any]
    """The texts that were redacted along with it."""
    replacements: Callable[[], list[Replacement]]


def redact_turn(
    turn: Turn, redactor: Redactor, beside: Sequence[Part] = (), step_names: Sequence[str] = ()
) -> Content:
    """All in one go, as a name that one step gives away must be hidden in the others."""
    named = {name: turn.steps[name] for name in step_names if name in turn.steps}
    shown = (Part("steps[].outputs", outputs, Author.APP) for outputs in named.values())
    redacted = redactor.redact_trace([*beside, *shown, *parts_of(turn)])
    values = redacted.values()
    # In the order of `parts_of`. The steps come last, and are never copied.
    return Content(
        beside=list(islice(values, len(beside))),
        steps={name: next(values) for name in named},
        inputs=next(values),
        outputs=next(values),
        metadata=next(values),
        tags=next(values),
        retrieved=next(values),
        history=[{"inputs": next(values), "outputs": next(values)} for _ in turn.history],
        calls=[_with_values(call, *islice(values, 3)) for call in turn.calls],
        earlier_calls=[_with_values(call, *islice(values, 3)) for call in turn.earlier_calls],
        replacements=redacted.replacements,
    )


def parts_of(turn: Turn) -> Iterator[Part]:
    """The user's values in a turn, each with who wrote it."""
    yield Part("inputs", turn.own_inputs, Author.PERSON)
    yield Part("outputs", turn.own_outputs, Author.APP)
    yield Part("metadata", turn.run.get("metadata"), Author.APP)
    yield Part("tags", turn.run.get("tags") or [], Author.APP)
    yield Part("retrieved", turn.retrieved, Author.MANUAL)
    for exchange in turn.history:
        yield Part("history[].inputs", exchange["inputs"], Author.PERSON)
        yield Part("history[].outputs", exchange["outputs"], Author.APP)
    for call in (*turn.calls, *turn.earlier_calls):
        path = f"calls.{call.name if IDENTIFIER.fullmatch(call.name) else '*'}"
        yield Part(f"{path}.args", call.args, Author.APP)
        yield Part(f"{path}.result", call.result, Author.APP)
        yield Part(f"{path}.command", _update(call), Author.APP)
    for child in turn.children:
        is_retriever = kind_of(child) == "retriever"
        yield Part("steps[].inputs", child.get("inputs"), Author.STEP)
        author = Author.MANUAL if is_retriever else Author.STEP
        yield Part("steps[].outputs", child.get("outputs"), author)


def loses_meaning(recorded: Any, reference: Any, content: Content) -> bool:
    """Whether a reference, redacted along with `content`, is too little to test an app against."""
    if reference == recorded:
        return False
    said, left = (Turn({"outputs": outputs}).reply for outputs in (recorded, reference))
    results = [call.result for call in (*content.calls, *content.earlier_calls)]
    given = " ".join(map(str, leaves([content.inputs, content.history, results])))
    return is_meaningless(said, left, given, n_fields=len(reference))


def _update(call: ToolCall) -> Any:
    return call.command and [call.command["update"], call.command["goto"]]


def _with_values(call: ToolCall, args: Any, result: Any, update: Any) -> ToolCall:
    command = call.command and call.command | {"update": update[0], "goto": update[1]}
    return replace(call, args=args, result=result, command=command)
