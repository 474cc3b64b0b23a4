"""The `evaluation` section: how `goldgate evaluate` runs the app, and what blocks a change."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from goldgate.errors import suggest
from goldgate.policy.judge import Model
from goldgate.policy.section import Section
from goldgate.policy.trajectories import FunctionName, Name, Names

_SCORERS = ("words", "exact", "judge")


class Evaluation(Section):
    """The regression gate."""

    target: FunctionName | None = None
    """`module:function`, which takes an example's inputs and returns the app's outputs."""
    split: Name = "regression"
    """The split that is run. `regression` brings `curated`, the adopted examples, with it."""
    repetitions: int = Field(default=5, ge=1, le=1000)
    """How often each example is run. A fault that comes one time in five needs several."""
    concurrency: int = Field(default=8, ge=1, le=256)
    """Runs in flight at once."""
    timeout_seconds: float = Field(default=120, gt=0, le=86_400)
    """A run that takes longer fails."""
    max_runs: int = Field(default=5000, ge=1)
    """An evaluation that needs more runs of the app than this does not start."""
    answer: Name = "words"
    """How a reply is scored against the reference. `words`: it passes if it states the same,
    fails if it contradicts it, and is otherwise unjudged. `exact`. `judge`: `judge_model` decides.
    Or your own `module:function`, which takes the outputs and the reference outputs and returns a
    score from 0 to 1."""
    judge_model: Model | None = None
    """The model for `answer: judge`, `match: judge` and assertions, or only its name. The last two
    use `judge.model` without it."""
    use_judges: bool = True
    """Score each rubric key with its production judge, where there is a model to play it."""
    significance: float = Field(default=0.05, ge=0.001, le=0.5)
    """The chance that soft scores block a candidate that is no worse than its baseline."""
    tolerance: float = Field(default=0, ge=0, lt=1)
    """A confirmed drop in a mean soft score blocks only if it is larger than this."""
    allow_inconclusive: bool = False
    """Exit with 0, and not 3, when too much is unjudged to rule out a regression. For a gate that
    is meant to check only tool calls. Such a candidate is still never promoted."""
    late_tools: Names = ()
    """Replayable tools that the app defines only while it runs. An evaluation refuses to start
    if the examples use any other tool that it cannot find and replay."""
    prompt: Name | None = None
    """The app's prompt in the Prompt Hub. With `target`, each new commit goes through the gate."""
    production_tag: Name = "production"
    """The commit tag that the app follows. Its commit is the default baseline."""
    auto_promote: bool = False
    """Move `production_tag` when the sensor's gate passes a new commit."""

    @field_validator("answer")
    @classmethod
    def _known_scorer(cls, answer: str) -> str:
        if answer not in _SCORERS and ":" not in answer:
            raise ValueError(f"unknown scorer {answer!r}. {suggest(answer, _SCORERS)}")
        return answer

    @model_validator(mode="after")
    def _judge_has_a_model(self) -> Self:
        if self.answer == "judge" and not self.judge_model:
            raise ValueError("`answer: judge` needs `judge_model`.")
        return self
