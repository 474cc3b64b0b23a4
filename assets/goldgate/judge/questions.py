"""What a judge is asked about a run, and how its reply is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor
from typing import Any

from goldgate.policy.rubric import JudgeScores, RubricKey
from goldgate.services.models import json_object, past_reasoning

Answer = float | str
"""A score on the rubric's scale, or a category."""

_JOINER = " + "


@dataclass(frozen=True)
class Question:
    """A rubric key, as the judge is asked it and answers it."""

    key: str
    rules: RubricKey
    description: str = ""
    takes_booleans: bool = True
    """Whether the judge's prompt asks for true and false, and not 1 and 0, on a binary key."""

    @property
    def field(self) -> str:
        """The property of the judge's reply, which is also the feedback key that it writes."""
        return self.rules.judge.key or self.key

    @property
    def reason_field(self) -> str | None:
        """The property in which the judge explains itself, if its reply has one."""
        return None

    def as_people_answer(self) -> "Question":
        """Under the rubric's name and on its scale, which is what the description asks for."""
        rules = self.rules.model_copy(update={"judge": JudgeScores()})
        return Question(self.key, rules, self.description)

    def passes(self, answer: Answer) -> bool | None:
        """None where the key has no notion of passing."""
        rules = self.rules
        if isinstance(answer, str):
            return set(self._labels(answer)) <= set(rules.passing) if rules.passing else None
        return answer <= rules.pass_at if rules.lower_is_better else answer >= rules.pass_at

    def closeness(self, judged: Answer | None, human: Answer) -> float:
        """1 for the human answer, 0 for the farthest one or for none."""
        if judged is None or isinstance(judged, str) or isinstance(human, str):
            return float(judged == human)
        return 1 - abs(judged - human) / (self.rules.max - self.rules.min)

    def read(self, value: object) -> Answer | None:
        """The answer that a value in a reply stands for; None if it is not on the scale."""
        if self.rules.categories:
            return self._read_labels(value if isinstance(value, list) else [value])
        in_words = self.rules.score_of_word(str(value), by_judge=True)
        try:
            score = float(str(value)) if in_words is None else in_words
        except ValueError:
            return None
        if not min(self.rules.judge_ends) <= score <= max(self.rules.judge_ends):
            return None
        answer = _rescale(score, self.rules.judge_ends, self._ends)
        return float(answer >= 0.5) if self.rules.scale == "binary" else answer

    def write(self, answer: Answer) -> Answer | list[str]:
        """A human answer as the judge would give it."""
        if isinstance(answer, str):
            return self._labels(answer) if self.rules.multi_select else answer
        score = _rescale(answer, self._ends, self.rules.judge_ends)
        if self._json_type == "number":
            return round(score, 2)
        return bool(score) if self._json_type == "boolean" else floor(score + 0.5)

    def json_schema(self) -> dict[str, Any]:
        rules = self.rules
        worst, best = self._ends[:: -1 if rules.lower_is_better else 1]
        if rules.categories:
            schema = {"type": "string", "enum": list(rules.categories)}
            guide = f"Choose from: {', '.join(rules.categories)}."
            if rules.passing:
                guide += f" These pass: {', '.join(rules.passing)}."
            if rules.multi_select:
                return {"type": "array", "items": schema} | self._described(guide)
            return schema | self._described(guide)
        if self._json_type == "boolean":
            guide = f"{self.write(best)} if the response passes."
            return {"type": "boolean"} | self._described(guide)
        guide = f"From {self.write(worst)} (worst) to {self.write(best)} (best)."
        if rules.scale != "binary":
            guide += f" The worst that passes is {self.write(rules.pass_at)}."
        limits = {"minimum": min(self.rules.judge_ends), "maximum": max(self.rules.judge_ends)}
        return {"type": self._json_type, **limits} | self._described(guide)

    def _described(self, guide: str) -> dict[str, Any]:
        return {"description": f"{self.description} {guide}".strip()}

    def _labels(self, answer: str) -> list[str]:
        return answer.split(_JOINER) if self.rules.multi_select else [answer]

    def _read_labels(self, values: list[object]) -> str | None:
        given = {str(value).strip().casefold() for value in values}
        labels = [label for label in self.rules.categories if label.casefold() in given]
        is_valid = len(labels) == len(given) and (self.rules.multi_select or len(labels) == 1)
        return _JOINER.join(labels) if labels and is_valid else None

    @property
    def _ends(self) -> tuple[float, float]:
        return self.rules.min, self.rules.max

    @property
    def _json_type(self) -> str:
        if self.rules.scale == "continuous" or set(self.rules.judge_ends) != set(self._ends):
            return "number"
        return "boolean" if self.rules.scale == "binary" and self.takes_booleans else "integer"


def read_reply(reply: str, questions: Sequence[Question]) -> dict[str, Answer | None]:
    """Each key's answer, from a JSON object or, for a single key, from a bare value."""
    fields = json_object(reply, ["score", *(question.field for question in questions)])
    if len(questions) == 1:
        (only,) = questions
        bare = past_reasoning(reply).strip(" .*\n")
        value = fields.get(only.field, fields.get("score")) if fields else bare
        return {only.key: only.read(value)}
    return {question.key: question.read(fields.get(question.field)) for question in questions}


def _rescale(score: float, source: tuple[float, float], target: tuple[float, float]) -> float:
    share = (score - source[0]) / (source[1] - source[0])
    return round(target[0] + share * (target[1] - target[0]), 9)
