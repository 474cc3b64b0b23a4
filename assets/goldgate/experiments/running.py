"""Runs an app over a suite with the SDK's `evaluate()`."""

import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any
from uuid import UUID, uuid4

import langsmith
import requests
from langsmith import schemas
from langsmith.utils import LangSmithError

from goldgate.api.times import parse_time
from goldgate.errors import GoldgateError
from goldgate.experiments import records
from goldgate.experiments.app import App, code_commit
from goldgate.experiments.cases import load_cases
from goldgate.experiments.panel import convene
from goldgate.experiments.results import Experiment, Result, Setup
from goldgate.experiments.scoring import Scorer
from goldgate.experiments.suite import Suite
from goldgate.experiments.target import attempt
from goldgate.policy.evaluation import Evaluation
from goldgate.project import Project


class Trial:
    """One experiment, checked and priced. Nothing is spent until `run`."""

    def __init__(
        self,
        project: Project,
        app: App,
        suite: Suite,
        settings: Evaluation,
        baseline: Experiment | None = None,
    ) -> None:
        """The judges are those that scored the baseline, or else those in production."""
        self._project, self._app, self._suite, self._settings = project, app, suite, settings
        self._policy = project.policy.trajectories
        self._cases = load_cases(suite.examples, project.policy)
        self._scorer = Scorer(
            project.policy,
            project.redactor,
            convene(project, baseline.setup.judges if baseline else None),
        )
        self._results: dict[str, Result] = {}
        judge_calls = sum(map(self._scorer.judge_calls, self._cases.values()))
        self.n_runs = len(self._cases) * settings.repetitions
        self.n_judge_calls = judge_calls * settings.repetitions

    @property
    def cost(self) -> str:
        return (
            f"{len(self._cases):,} examples x {self._settings.repetitions} repetitions: "
            f"{self.n_runs:,} runs of {self._app.name}, "
            f"and at most {self.n_judge_calls:,} judge calls."
        ) + "".join(f"\n{note}" for note in self._scorer.panel.notes)

    def run(self, name: str | None = None) -> Experiment:
        """The experiment is kept in the lake and, if the policy allows writes, in LangSmith."""
        self._check_budget()
        if self.n_judge_calls:
            self._scorer.connect()
        policy, started_at, setup = self._project.policy, datetime.now(UTC), self.setup
        prefix = name or self._app.name.replace(":", ".")

        def scores(run: schemas.Run) -> dict[str, Any]:
            given = self._results[str(run.id)].scores.items()
            return {"results": [records.as_feedback(key, score) for key, score in given]}

        try:
            with redirect_stdout(sys.stderr), warnings.catch_warnings():
                warnings.filterwarnings("ignore", message=".*upload_runs.*beta")
                done = langsmith.evaluate(
                    self._target(),
                    data=self._examples(started_at),
                    evaluators=[scores],
                    metadata={records.METADATA_KEY: asdict(setup)},
                    experiment_prefix=prefix,
                    max_concurrency=self._settings.concurrency,
                    num_repetitions=self._settings.repetitions,
                    client=self._project.api.client,
                    upload_runs=policy.write,
                    disable_evaluator_tracing=True,
                )
        except (LangSmithError, requests.RequestException) as error:
            raise GoldgateError(
                f"LangSmith did not take the experiment ({type(error).__name__}). Check the "
                "connection and the key's permissions with `goldgate doctor`."
            ) from None
        if len(self._results) < self.n_runs:
            raise GoldgateError(f"Only {len(self._results)} of {self.n_runs} runs were scored.")
        experiment_id = str(done.experiment_id if policy.write else uuid4())
        results = list(self._results.values())
        experiment = Experiment(experiment_id, done.experiment_name, started_at, setup, results)
        records.save(self._project, experiment)
        return experiment

    def _check_budget(self) -> None:
        judge = self._scorer.model
        section = "evaluation.judge_model" if self._settings.judge_model else "judge.model"
        for needed, limit, key in (
            (self.n_runs, self._settings.max_runs, "evaluation.max_runs"),
            (self.n_judge_calls, judge.max_calls if judge else 0, f"{section}.max_calls"),
        ):
            if needed > limit:
                raise GoldgateError(
                    f"This needs {needed:,} against {key} of {limit:,}, so nothing was "
                    "run. Raise the limit, or use fewer repetitions."
                )

    @property
    def setup(self) -> Setup:
        app, suite = self._app, self._suite
        return Setup(
            dataset_id=suite.dataset_id,
            dataset_version=suite.version,
            split=suite.split,
            n_examples=len(self._cases),
            repetitions=self._settings.repetitions,
            target=app.name,
            prompt=self._settings.prompt if app.prompt_commit else None,
            prompt_commit=app.prompt_commit,
            model=app.model,
            code_commit=code_commit(self._project.policy.folder),
            judges=self._scorer.records,
        )

    def _examples(self, now: datetime) -> list[schemas.Example]:
        return [
            schemas.Example(
                id=UUID(case.id),
                dataset_id=UUID(self._suite.dataset_id),
                created_at=now,
                modified_at=parse_time(self._suite.version),
                inputs=case.inputs,
                outputs=case.reference_outputs,
                # The SDK tells a target no id, only an example's metadata.
                metadata={"id": case.id, "dataset_split": [self._suite.split]},
            )
            for case in self._cases.values()
        ]

    def _target(self) -> Callable[..., dict[str, Any]]:
        client = self._project.api.client

        def target(inputs: dict[str, Any], metadata: dict[str, Any]) -> dict[str, Any]:
            case, trace = self._cases[metadata["id"]], langsmith.get_current_run_tree()
            assert trace
            # Left to itself, a run that outlives its trace falls back to the SDK's default client,
            # and LangChain uploads even the traces that `evaluate()` was told to keep local.
            with langsmith.tracing_context(client=client, enabled=self._project.policy.write):
                run = attempt(
                    self._app.run,
                    case,
                    self._policy,
                    self._settings.timeout_seconds,
                    watches_steps=self._scorer.panel.watches_steps,
                )
            scores = self._scorer.score(case, run)
            facts = len(scores), case.category, run.seconds
            result = Result(str(trace.id), case.id, case.is_critical, scores, *facts)
            self._results[result.run_id] = result
            # Set, not raised: the SDK would print the traceback, which may quote the example.
            trace.error = run.traceback
            trace.metadata[records.RUN_KEY] = {n: getattr(result, n) for n in records.RUN_FACTS}
            return run.outputs

        return target
