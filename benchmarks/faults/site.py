"""One sandbox and one data folder, the jobs that run on them, and the state that they leave."""

import json
import multiprocessing
import time
from collections import Counter
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.faults import jobs, world
from benchmarks.faults.jobs import Ending, Job

from goldgate.errors.explaining import TRACEBACK_VARIABLE
from goldgate.mirror.writing import APPROVED_TAG
from goldgate.sandbox import Request, Sandbox, Scenario, Switches
from goldgate.sandbox.store.datasets import Dataset

API_KEY = "lsv2-not-to-be-logged"
State = dict[str, Counter[str]]
"""Rows by collection, counted so that a doubled one shows."""

_SECRETS = (world.CANARY, API_KEY)
_HUNG_AFTER_SECONDS = 900
_MOST_RUNS_TO_SETTLE = 3

_forks = multiprocessing.get_context("forkserver")
_IMPORTED_ON_FIRST_USE = [
    *("httpcore2", "truststore", "pyarrow.pandas_compat", "scipy.cluster.hierarchy"),
    *("goldgate.event_log", "goldgate.report.page"),
]
_forks.set_forkserver_preload([*_IMPORTED_ON_FIRST_USE, jobs.__name__])


class Broken(Exception):  # noqa: N818
    """A guarantee did not hold."""


def require_same(expected: State, state: State) -> None:
    differences = [
        f"{name} {how}: {row}"
        for name, rows in expected.items()
        for how, odd in (("lacks", rows - state[name]), ("has extra", state[name] - rows))
        for row in odd
    ]
    if differences:
        raise Broken("\n".join(differences))


def is_write(request: Request) -> bool:
    return request.method != "GET" and "query" not in request.path


class Running:
    def __init__(self, job: Job, environment: dict[str, str]) -> None:
        self._pipe, theirs = _forks.Pipe(duplex=False)
        self.process = _forks.Process(target=jobs.main, args=(job, environment, theirs))
        self.process.start()
        theirs.close()

    def wait(self) -> Ending | None:
        """None if it was killed."""
        try:
            if not self._pipe.poll(_HUNG_AFTER_SECONDS):
                raise Broken("A job hung.")
            ending: Ending = self._pipe.recv()
        except EOFError:
            self.process.join()
            if self.process.exitcode != -9:
                raise Broken(f"A job died with status {self.process.exitcode}.") from None
            return None
        if ending.crash or "\n" in (ending.refusal or ""):
            raise Broken(f"A failure was not one line:\n{ending.crash or ending.refusal}")
        if any(secret in f"{ending.refusal}{ending.output}" for secret in _SECRETS):
            raise Broken(f"A job printed a secret: {ending.refusal} {ending.output}")
        return ending


class Site(ExitStack):
    def __init__(self, scenario: Scenario, switches: Switches, is_whole: bool) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(TemporaryDirectory(prefix="goldgate-faults-")))
        self.sandbox = self.enter_context(Sandbox(scenario, switches))
        self.workspace = self.sandbox.workspace
        self.is_whole = is_whole
        self.pseudonym_key = "one key for every site"
        self.longest_job = 0.0
        """In CPU seconds, of those that ran with no fault."""
        self.use_policy()

    def use_policy(self, retry_seconds: float = 180, **settings: Any) -> None:
        ingest = {"concurrency": 3, "retry_seconds": retry_seconds}
        policy = world.first_day().policy | {"ingest": ingest} | settings
        (self.folder / "goldgate.yaml").write_text(json.dumps(policy), "utf-8")

    def start(self, job: Job) -> Running:
        environment = {
            "GOLDGATE_POLICY": str(self.folder / "goldgate.yaml"),
            "GOLDGATE_PSEUDONYM_KEY": self.pseudonym_key,
            "GOLDGATE_BUDGET_DIR": str(self.folder / "budget"),
            "DAGSTER_HOME": "",
            "DAGSTER_DISABLE_TELEMETRY": "1",
            TRACEBACK_VARIABLE: "",
            "LANGSMITH_ENDPOINT": self.sandbox.url,
            "LANGCHAIN_BASE_URL": self.sandbox.url,
            "LANGSMITH_API_KEY": API_KEY,
        }
        running = Running(job, environment)
        self.callback(running.process.kill)
        return running

    def run(self, job: Job) -> Ending:
        ending = self.start(job).wait()
        if ending is None or ending.refusal:
            raise Broken(f"A run failed with no fault present: {ending and ending.cause}")
        self.longest_job = max(self.longest_job, ending.cpu_seconds)
        return ending

    def settle(self) -> State:
        """Scheduled runs until one writes nothing: the tables show a write only in the next run."""
        for _ in range(_MOST_RUNS_TO_SETTLE):
            time.sleep(self.workspace.switches.arrival_lag_seconds)
            self.sandbox.requests.clear()
            self.run(Job(("scheduled", "judge"), self.is_whole))
            if not any(map(is_write, self.sandbox.requests)):
                self._search_history()
                tables = self.run(Job((), self.is_whole, reports_tables=True)).tables
                collections = tables | self._langsmith() | self._exports()
                return {name: Counter(map(_text, rows)) for name, rows in collections.items()}
        raise Broken("Runs go on writing to LangSmith.")

    def ever_published(self) -> set[str]:
        """Each example that any version of any dataset has held."""
        return {
            _text(_content(example))
            for dataset in self._datasets()
            for states in dataset.history.values()
            for _, example in states
            if example
        }

    def golden(self) -> State:
        """What no accident may change: the tagged examples, and the exported ones."""
        [dataset] = (
            each
            for each in self._datasets()
            if each.settings["metadata"]["goldgate_owner"] == "app/regression"
        )
        tagged = dataset.examples(dataset.version(APPROVED_TAG))
        exported = map(json.loads, self._exports()["exported examples"])
        rows = {
            "tagged examples": [(each["id"], *_content(each), each["metadata"]) for each in tagged],
            "exported examples": [
                [each[name] for name in ("source_run_id", "splits", "inputs", "reference_outputs")]
                for each in exported
            ],
            "queues and datasets": [*self.workspace.queues, *self.workspace.datasets],
        }
        return {name: Counter(map(_text, found)) for name, found in rows.items()}

    def shows(self, text: str) -> bool:
        """Whether any version of any dataset has it, or any export."""
        histories = [each.history for each in self.workspace.datasets.values()]
        exports = (self.folder / "data" / "exports").rglob("*.jsonl")
        return text in str([histories, [path.read_text("utf-8") for path in exports]])

    def _datasets(self) -> list[Dataset]:
        """But for the journal, whose entries depend on how often jobs were cut off."""
        datasets = self.workspace.datasets.values()
        return [each for each in datasets if "-journal-" not in each.settings["name"]]

    def _search_history(self) -> None:
        for path in filter(Path.is_file, (self.folder / "data" / "dagster").rglob("*")):
            if any(secret.encode() in path.read_bytes() for secret in _SECRETS):
                raise Broken(f"Dagster's history holds a secret, in {path.name}.")

    def _langsmith(self) -> dict[str, list[Any]]:
        workspace = self.workspace
        queues = {id_: queue["name"] for id_, queue in workspace.queues.items()}
        return {
            "LangSmith's datasets": [each.settings["name"] for each in workspace.datasets.values()],
            "LangSmith's examples": [
                (dataset.settings["name"], tag, *_content(example), example["metadata"])
                for dataset in self._datasets()
                for tag in {"latest", APPROVED_TAG} & {"latest", *dataset.tags}
                for example in dataset.examples(dataset.version(tag))
            ],
            "LangSmith's queues": [
                (queue["name"], queue["num_reviewers_per_item"], queue["rubric_items"])
                for queue in workspace.queues.values()
            ],
            "LangSmith's prompt tags": [
                (tag, prompt.resolve(tag)["manifest"])
                for prompt in workspace.prompts.values()
                for tag in prompt.tags
            ],
            "LangSmith's repeated commits": [
                one["manifest"]
                for prompt in workspace.prompts.values()
                for one, other in combinations(prompt.commits, 2)
                if one["manifest"] == other["manifest"]
            ],
            "LangSmith's configs": list(workspace.feedback_configs),
            "LangSmith's items": [
                (queues[item["queue_id"]], item["run_id"], item["status"])
                for item in workspace.items.rows.values()
            ],
            "LangSmith's feedback": [
                (row["run_id"], row["key"], row.get("score"))
                for row in workspace.feedback.rows.values()
            ],
        }

    def _exports(self) -> dict[str, list[Any]]:
        folder = self.folder / "data" / "exports"
        return {
            "export files": [path.name for path in folder.rglob("*")],
            "exported examples": (folder / "examples.jsonl").read_text("utf-8").splitlines(),
            "exported sets": [
                line
                for path in folder.glob("judge/*.jsonl")
                for line in path.read_text("utf-8").splitlines()
            ],
        }


def _content(example: dict[str, Any]) -> tuple[Any, ...]:
    return example["metadata"]["source_run_id"], example["inputs"], example["outputs"]


def _text(row: object) -> str:
    return json.dumps(row, default=str, sort_keys=True)
