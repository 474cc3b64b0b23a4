"""What a judge is asked about a run, and how its reply is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import orjson

Answer = float | str
"""A score on the rubric's scale, or a category."""

_YES_NO = {"true": 1.0, "yes": 1.0, "pass": 1.0, "false": 0.0, "no": 0.0, "fail": 0.0}


@dataclass(frozen=True)
class Question:
    """A rubric key as the judge meets it."""

    key: str
    field: str
    """The property of the judge's reply, which is also the feedback key that it writes."""
    scale: str = "binary"
    bounds: tuple[float, float] = (0, 1)
    judge_bounds: tuple[float, float] = (0, 1)
    """The judge's own scale, which maps linearly onto `bounds`."""
    pass_at: float | None = 1
    categories: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()
    description: str = ""

    def passes(self, answer: Answer) -> bool | None:
        """None where the key has no notion of passing."""
        if isinstance(answer, str):
            return answer in self.passing if self.passing else None
        return None if self.pass_at is None else answer >= self.pass_at

    def closeness(self, judged: Answer | None, human: Answer) -> float:
        """1 for the human answer, 0 for the farthest one or for none."""
        if judged is None or isinstance(judged, str) or isinstance(human, str):
            return float(judged == human)
        low, high = self.bounds
        return 1 - abs(judged - human) / (high - low)

    def read(self, value: object) -> Answer | None:
        """The answer that a value in a reply stands for; None if it is not on the scale."""
        text = str(value).strip().casefold()
        if self.categories:
            return next((name for name in self.categories if name.casefold() == text), None)
        if self.scale == "binary" and text in _YES_NO:
            return _YES_NO[text]
        try:
            score = float(text)
        except ValueError:
            return None
        low, high = self.judge_bounds
        if not low <= score <= high:
            return None
        answer = _rescale(score, self.judge_bounds, self.bounds)
        return float(answer >= 0.5) if self.scale == "binary" else answer

    def write(self, answer: Answer) -> Answer | bool:
        """A human answer as the judge would give it."""
        if isinstance(answer, str):
            return answer
        if self._is_boolean:
            return bool(answer)
        score = _rescale(answer, self.bounds, self.judge_bounds)
        return int(score + 0.5) if self._is_whole else round(score, 2)

    def json_schema(self) -> dict[str, Any]:
        about = f"{self.description} " if self.description else ""
        if self.categories:
            passing = f"Acceptable: {', '.join(self.passing)}." if self.passing else ""
            described = {"description": f"{about}{passing}".strip()}
            return {"type": "string", "enum": list(self.categories)} | described
        if self._is_boolean:
            return {"type": "boolean", "description": f"{about}True if the response passes."}
        low, high = self.judge_bounds
        passing = "" if self.pass_at is None else f" {self.write(self.pass_at)} or more passes."
        return {
            "type": "integer" if self._is_whole else "number",
            "minimum": low,
            "maximum": high,
            "description": f"{about}From {low:g} (worst) to {high:g} (best).{passing}",
        }

    @property
    def _is_boolean(self) -> bool:
        return self.scale == "binary" and self.judge_bounds == (0, 1)

    @property
    def _is_whole(self) -> bool:
        return self.scale == "ordinal" and self.judge_bounds == self.bounds


def read_reply(reply: str, questions: Sequence[Question]) -> dict[str, Answer | None]:
    """Each key's answer, from a JSON object or, for a single key, from a bare value."""
    fields = _json_object(reply)
    if len(questions) == 1:
        (only,) = questions
        value = fields.get(only.field, fields.get("score")) if fields else reply.strip(" .\n")
        return {only.key: only.read(value)}
    return {question.key: question.read(fields.get(question.field)) for question in questions}


def _json_object(reply: str) -> dict[str, Any]:
    """Models without structured output wrap the object in a code fence or in prose."""
    try:
        fields: dict[str, Any] = orjson.loads(reply[reply.index("{") : reply.rindex("}") + 1])
    except ValueError:
        return {}
    return fields


def _rescale(score: float, source: tuple[float, float], target: tuple[float, float]) -> float:
    share = (score - source[0]) / (source[1] - source[0])
    return round(target[0] + share * (target[1] - target[0]), 9)
