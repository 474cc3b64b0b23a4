"""Questions as a prompt's own output schema asks them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import floor
from typing import Any

from goldgate.errors import UsageError
from goldgate.judge.questions import Answer, Question

Properties = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class InSchema(Question):
    name: str
    """The property that holds the answer."""
    schema: Mapping[str, Any]
    explained_in: str | None

    @property
    def field(self) -> str:
        return self.name

    @property
    def reason_field(self) -> str | None:
        return self.explained_in

    def read(self, value: object) -> Answer | None:
        answer = super().read(value)
        if answer is None and self._is_verdict_on_a_scale and isinstance(value, bool):
            return self.rules.max if value else self.rules.min
        return answer

    def closeness(self, judged: Answer | None, human: Answer) -> float:
        if self._is_verdict_on_a_scale and judged is not None:
            return float(self.passes(judged) == self.passes(human))
        return super().closeness(judged, human)

    def write(self, answer: Answer) -> Any:
        """Of a few choices, the nearest that is on the same side of passing."""
        choices = (True, False) if self._is_boolean else self.schema.get("enum") or ()
        fits = [
            ((self.passes(read) == self.passes(answer), self.closeness(read, answer)), choice)
            for choice in choices
            if (read := self.read(choice)) is not None
        ]
        if fits:
            return max(fits, key=lambda each: each[0])[1]
        written = super().write(answer)
        is_whole = self.schema.get("type") == "integer" and isinstance(written, float)
        return floor(float(str(written)) + 0.5) if is_whole else written

    @property
    def _is_boolean(self) -> bool:
        return self.schema.get("type") == "boolean"

    @property
    def _is_verdict_on_a_scale(self) -> bool:
        """The judge says true or false where people give a score."""
        return self._is_boolean and self.rules.scale in ("ordinal", "continuous")


def in_schema(questions: Sequence[Question], properties: Properties, prompt: str) -> list[Question]:
    if not properties:
        return [replace(question, takes_booleans=False) for question in questions]
    names = [question.field for question in questions]
    if len(names) == 1 and names[0] not in properties and "score" in properties:
        names = ["score"]
    if missing := [name for name in names if name not in properties]:
        raise UsageError(
            f"The output schema of {prompt} has no {missing[0]!r}. Name each key's prompt, and any "
            "other name for the key, under its `judge`; or list the keys under judge.keys."
        )
    texts = (n for n, p in properties.items() if p.get("type") == "string" and "enum" not in p)
    explained_in = next((name for name in texts if name not in names), None)
    return [
        InSchema(
            q.key,
            q.rules,
            q.description,
            takes_booleans=False,
            name=name,
            schema=properties[name],
            explained_in=explained_in,
        )
        for q, name in zip(questions, names, strict=True)
    ]
