"""The whole of `goldgate.yaml`."""

import re
from datetime import UTC, date, datetime
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from goldgate.errors import suggest
from goldgate.policy.alerts import Alerts
from goldgate.policy.calibration import Calibration
from goldgate.policy.dataset import Dataset
from goldgate.policy.evaluation import Evaluation
from goldgate.policy.files import RatingsFile
from goldgate.policy.ingest import Ingest
from goldgate.policy.judge import Judge
from goldgate.policy.queues import Queue
from goldgate.policy.redaction import Redaction
from goldgate.policy.reviews import Reviews
from goldgate.policy.routing import Routing
from goldgate.policy.rubric import CONTROL_KEYS, FINAL_SUFFIX, MAX_KEY_LENGTH, RubricKey
from goldgate.policy.section import Cron, Section
from goldgate.policy.staffing import Staffing
from goldgate.policy.trajectories import Trajectories

_OPERATIONAL = {"data_dir", "lake_url", "write", "daily_schedule", "memory_gb", "ingest", "alerts"}
_DIMENSIONS = {
    *("all", "day", "week", "since", "version", "category", "output_length", "producing_model")
}


class Policy(Section):
    """One tracing project, its rubric, its queues and its dataset."""

    project: str = Field(min_length=1)
    """The LangSmith tracing project. A policy with `files` may leave it out, to read only those."""
    start_date: date
    """The first day to read, in UTC. Files are read whole, and need none."""
    langsmith: bool = True
    """Whether LangSmith is used at all. It is not when `project` is left out."""
    files: tuple[RatingsFile, ...] = ()
    """Files of ratings."""
    data_dir: Path = Path("data")
    """Holds the lake, `warehouse.duckdb`, the report and `exports/`. Relative to this file."""
    lake_url: str | None = None
    """Keeps the lake at `s3://bucket/prefix`, where several machines can share it."""
    write: bool = False
    """Allows writes to LangSmith. Local files are written either way."""
    leads: tuple[str, ...] = ()
    """Emails of the people whose finals settle disputes."""
    rubric: dict[str, RubricKey] = Field(default_factory=dict)
    """The questions that reviewers answer, by feedback key."""
    queues: tuple[Queue, ...] = ()
    """The annotation queues whose reviews count."""
    min_reliability: float = Field(default=0.4, ge=-1, le=1)
    """Agreement on a key is luck when the upper limit of its alpha is under this."""
    category_field: str = "category"
    """The run metadata field that holds a run's category."""
    version_field: str = "agent_version"
    """The run metadata field that holds the app's version."""
    segments: tuple[Annotated[str, Field(min_length=1)], ...] = Field(default=(), max_length=20)
    """Run metadata fields to slice quality by, beside week, version and category."""
    failure_modes: dict[str, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    """The ways in which runs fail, by name, each with a sentence that says what goes wrong."""
    daily_schedule: Cron = "0 5 * * *"
    """When the daily job runs: a cron expression, in UTC."""
    memory_gb: float = Field(default=1.5, ge=0.25)
    """DuckDB's memory limit while it builds tables. Past it, DuckDB spills to disk."""
    reviews: Reviews = Reviews()
    dataset: Dataset = Dataset()
    redaction: Redaction = Redaction()
    calibration: Calibration = Calibration()
    judge: Judge = Judge()
    trajectories: Trajectories = Trajectories()
    evaluation: Evaluation = Evaluation()
    routing: Routing = Routing()
    staffing: Staffing = Staffing()
    alerts: Alerts = Alerts()
    ingest: Ingest = Ingest()

    _folder: Path = PrivateAttr(default_factory=Path.cwd)

    @property
    def folder(self) -> Path:
        """Where the policy file is. Paths and Python modules that it names are found from here."""
        return self._folder

    def located_in(self, folder: Path) -> Self:
        located = self.model_copy(update={"data_dir": folder / self.data_dir.expanduser()})
        located._folder = folder
        return located

    @property
    def rules(self) -> dict[str, Any]:
        """The settings that decide results, as JSON."""
        return self.model_dump(mode="json", exclude=_OPERATIONAL)

    @property
    def digest(self) -> str:
        """Identifies the rules, whatever the file's layout and wherever the job runs."""
        return sha256(self.model_dump_json(exclude=_OPERATIONAL).encode()).hexdigest()[:12]

    @property
    def judge_prompts(self) -> dict[str, list[str]]:
        """Each judge's prompt, with the rubric keys that it may score."""
        default, prompts = self.judge.prompt_name(self.project), dict[str, list[str]]()
        for key, rules in self.rubric.items():
            if rules.judge.prompt or key in self.judge.keys or not self.judge.keys:
                prompts.setdefault(rules.judge.prompt or default, []).append(key)
        return prompts or {default: []}

    @model_validator(mode="before")
    @classmethod
    def _files_alone(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and given.get("files")):
            return given
        if given.get("langsmith", "project" in given) is not False:
            return given
        today = datetime.now(UTC).date()
        return {"project": "ratings", "start_date": today, "langsmith": False} | given

    @model_validator(mode="after")
    def _sources_fit(self) -> Self:
        if not self.langsmith and (self.write or self.queues):
            raise ValueError("write and queues need LangSmith; give its project")
        names = [(file.path, file.sheet) for file in self.files]
        for index, file in enumerate(self.files):
            if names.count((file.path, file.sheet)) > 1:
                raise ValueError(f"files[{index}].path: {file.path} is listed twice; keep one")
        return self

    @field_validator("start_date")
    @classmethod
    def _plausible(cls, day: date) -> date:
        if not date(2023, 1, 1) <= day <= datetime.now(UTC).date():
            raise ValueError(f"{day} must lie between 2023-01-01 and today (UTC)")
        return day

    @field_validator("lake_url")
    @classmethod
    def _s3(cls, url: str | None) -> str | None:
        if url is not None and not re.fullmatch(r"s3://[\w.-]+(/[\w.=-]+)*/?", url, re.ASCII):
            raise ValueError("write it as s3://bucket/prefix; the server goes in AWS_ENDPOINT_URL")
        return url and url.rstrip("/")

    @field_validator("leads")
    @classmethod
    def _emails(cls, leads: tuple[str, ...]) -> tuple[str, ...]:
        for lead in leads:
            if lead.count("@") != 1 or len(lead.split()) != 1:
                raise ValueError(f"{lead!r} is not one email address; list each lead's email")
        return tuple(lead.lower() for lead in leads)

    @field_validator("segments")
    @classmethod
    def _own_dimensions(cls, fields: tuple[str, ...]) -> tuple[str, ...]:
        for field in fields:
            if field in _DIMENSIONS:
                raise ValueError(f"quality is already sliced by {field!r}; leave it out")
        return tuple(dict.fromkeys(fields))

    @field_validator("failure_modes")
    @classmethod
    def _plain_names(cls, modes: dict[str, str]) -> dict[str, str]:
        for name in modes:
            if name == "none" or not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
                raise ValueError(f"{name!r} cannot name a mode; write one like invented_figure")
        return modes

    @field_validator("rubric")
    @classmethod
    def _no_reserved_keys(cls, rubric: dict[str, RubricKey]) -> dict[str, RubricKey]:
        for key in rubric:
            if key in CONTROL_KEYS or key.endswith(FINAL_SUFFIX) or key.startswith("goldgate."):
                raise ValueError(f"{key!r} is reserved for finals and marks; use another key")
            if not 0 < len(key) <= MAX_KEY_LENGTH:
                raise ValueError(f"a key must have 1 to {MAX_KEY_LENGTH} characters; rename it")
        return rubric

    @model_validator(mode="after")
    def _queues_fit(self) -> Self:
        names = [queue.name for queue in self.queues]
        for index, queue in enumerate(self.queues):
            if names.count(queue.name) > 1:
                raise ValueError(f"queues[{index}].name: {queue.name!r} is listed twice; keep one")
            for key in queue.keys or ():
                if key not in self.rubric:
                    raise ValueError(
                        f"queues[{index}].keys: {key!r} is not in the rubric. "
                        + suggest(key, self.rubric)
                    )
            if scored := queue.notes.keys() & self.rubric.keys():
                raise ValueError(
                    f"queues[{index}].notes: {min(scored)!r} is a rubric key; rename it"
                )
            if queue.high_risk_only and not self.routing.high_risk_categories:
                raise ValueError(
                    f"queues[{index}].high_risk_only: list routing.high_risk_categories too"
                )
        if sum(queue.sample_rate is not None for queue in self.queues) > 1:
            raise ValueError("queues: there is one calibration sample; keep one sample_rate")
        return self
