"""The `judge` section: the judge's prompt, its examples, its trial and its promotion."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from goldgate.policy.section import Cron, Section

CASE_PARTS = ("inputs", "outputs", "trajectory", "retrieved", "steps")
"""What a judge can be shown of a run."""

THREAD_VIEWS = ("all_messages", "human_ai_pairs", "first_human_last_ai")
"""The conversation up to a run, under the names that LangSmith gives a thread's evaluator."""

HUB_NAME = r"^[a-z][a-z0-9_-]*$"
_TAG = r"^[A-Za-z0-9][A-Za-z0-9_.-]*$"


class Model(Section):
    """The model that plays the judge in a trial. Use the one that your online evaluator uses."""

    name: str = Field(min_length=1)
    """`provider:model`, such as `openai:gpt-5-mini`. With `base_url`, the endpoint's own name."""

    base_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """An OpenAI-compatible endpoint, such as `http://localhost:8000/v1`."""

    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    """The environment variable that holds the key. Default: the provider's; none for `base_url`."""

    temperature: float | None = Field(default=None, ge=0, le=2)
    """Sampling temperature. Default: the model's own, as some models accept no other."""

    max_reply_tokens: int = Field(default=4096, ge=1)
    """The most that one reply may use, reasoning included."""

    concurrency: int = Field(default=8, ge=1, le=256)
    """Calls in flight at once."""

    timeout_seconds: float = Field(default=120, gt=0, le=86_400)
    """How long one call may take before it is tried again. A model on a CPU may need longer."""

    max_calls: int = Field(default=2000, ge=0)
    """A trial that needs more uncached calls than this makes none."""

    max_prompt_tokens: int = Field(default=20_000_000, ge=0)
    """A trial whose uncached prompts are estimated at more tokens than this makes no call."""

    @property
    def identity(self) -> tuple[object, ...]:
        """The settings that can change a reply."""
        return self.name, self.base_url, self.temperature, self.max_reply_tokens

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, given: object) -> object:
        return {"name": given} if isinstance(given, str) else given


class Judge(Section):
    """How the LLM judge learns from reviews, and what a new version must show to go live."""

    prompt: str | None = Field(default=None, pattern=HUB_NAME)
    """The prompt in the Prompt Hub for the keys that name none. Default: `<project>-judge`."""

    dataset: str | None = Field(default=None, min_length=1)
    """The dataset of that prompt's few-shot and held-out splits. Default: the prompt's name."""

    production_tag: str = Field(default="production", pattern=_TAG)
    """The commit tag that your online evaluator follows."""

    candidate_tag: str = Field(default="candidate", pattern=_TAG)
    """The commit tag of the newest refresh."""

    keys: tuple[str, ...] = ()
    """The rubric keys that `prompt` scores. Default: those that its output schema names."""

    variables: dict[str, str] = Field(default_factory=dict)
    """Prompt variable to part of the run, such as `context: retrieved` or `plan: steps.planner`.
    It overrides the online evaluator's own mapping, for every prompt that has the variable."""

    model: Model | None = None
    """The model for trials, or only its name. Without one the sets refresh and no trial is run."""

    few_shot_max: int = Field(default=12, ge=1, le=200)
    """The most examples placed in the prompt."""

    few_shot_tokens: int = Field(default=4000, ge=100)
    """The most tokens that the examples may add to the prompt, estimated at four bytes each."""

    guideline_tokens: int = Field(default=400, ge=0)
    """The most tokens of guidelines that `model` distils from reviewers' reasons. 0 learns none."""

    held_out_min: int = Field(default=30, ge=2)
    """No trial is run on fewer held-out runs than this."""

    held_out_max: int = Field(default=1000, ge=2)
    """The held-out set keeps this many of its newest runs."""

    max_rate_drop: float = Field(default=0.05, ge=0, lt=1)
    """A candidate whose TPR or TNR on any key falls by more than this is not promoted."""

    auto_promote: bool = False
    """Move the production tag on a `promote` verdict, without waiting for the command."""

    schedule: Cron = "0 6 * * 1"
    """When the sets refresh, as a cron expression in UTC."""

    @field_validator("variables")
    @classmethod
    def _paths_start_at_the_run(cls, variables: dict[str, str]) -> dict[str, str]:
        for name, path in variables.items():
            if path.partition(".")[0] not in (parts := (*CASE_PARTS, *THREAD_VIEWS)):
                raise ValueError(f"{name}: {path!r} must start with {' or '.join(parts)}")
            if path.rstrip(".") == "steps":
                raise ValueError(f"{name}: name the step, as in steps.planner")
        return variables

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len({self.production_tag, self.candidate_tag, "latest"}) < 3:
            raise ValueError("production_tag and candidate_tag must differ, and not be 'latest'")
        if self.held_out_min > self.held_out_max:
            raise ValueError("held_out_min is above held_out_max")
        return self

    def prompt_name(self, project: str) -> str:
        """The prompt's name, within what the Prompt Hub allows."""
        slug = re.sub(r"[^a-z0-9_]+", "-", f"{project}-judge".lower())
        return self.prompt or re.sub(r"^[^a-z]+", "", slug)

    def dataset_name(self, project: str, prompt: str | None = None) -> str:
        default = self.prompt_name(project)
        return (self.dataset or default) if prompt in (None, default) else str(prompt)

    @property
    def step_names(self) -> list[str]:
        """The child runs whose outputs a judge is shown."""
        paths = (path.split(".") for path in self.variables.values())
        return sorted({path[1] for path in paths if path[0] == "steps"})
