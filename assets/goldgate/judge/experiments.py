"""Showing a trial in LangSmith, as one experiment for each judge."""

from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import Any
from uuid import UUID

import langsmith
import requests
from langsmith.schemas import Example
from langsmith.utils import LangSmithError

from goldgate.api.times import parse_time
from goldgate.errors import GoldgateError
from goldgate.judge.promotion import Graded
from goldgate.judge.publishing import publish_set
from goldgate.judge.questions import Question
from goldgate.judge.sides import HELD_OUT
from goldgate.project import Project
from goldgate.tables.session import Row


def record_experiments(
    project: Project, trial: Row, graded: Mapping[str, Graded], questions: Sequence[Question]
) -> Row:
    """Each judge's experiment, by its column in the trial's record. `graded` is by run id.

    The model has been called already: within `evaluate()`, an outage would be logged as the
    judge's mistakes.
    """
    if not (published := publish_set(project, trial["prompt"])):
        return {}
    client, names = project.api.client, {}
    shared = {name: trial[name] for name in ("model", "held_out_version", "trial_number")}
    # Each stands for an example by its id. `evaluate()` would hold the real ones in memory.
    examples = [
        Example(
            id=UUID(id_),
            dataset_id=UUID(published.dataset_id),
            created_at=trial["tried_at"],
            modified_at=parse_time(published.written.version),
            inputs={"run_id": each.run_id},
            outputs={"answers": graded[str(each.run_id)].human},
            metadata={"dataset_split": [HELD_OUT]},
        )
        for id_, each in published.written.live.items()
        if each.run_id in graded
    ]
    try:
        for side in ("production", "candidate") if examples else ():
            answers = {run_id: getattr(run, side) for run_id, run in graded.items()}
            metadata = shared | {"prompt_commit": trial[f"{side}_commit"]}
            names[f"{side}_experiment"] = _evaluate(
                client, examples, answers, questions, f"{trial['prompt']}-{side}", metadata
            )
    except (LangSmithError, requests.RequestException) as error:
        # The SDK's messages quote replies, which may quote trace content.
        raise GoldgateError(
            f"Could not record the trial's experiments in LangSmith ({type(error).__name__}). "
            "The verdict is kept. Refresh again to add them."
        ) from None
    return names


def _evaluate(
    client: "langsmith.Client",
    examples: Sequence[Example],
    answers_by_run: Mapping[str, Any],
    questions: Sequence[Question],
    prefix: str,
    metadata: Row,
) -> str:
    def judge(inputs: Row) -> Row:
        return {"answers": answers_by_run[inputs["run_id"]]}

    def closeness(outputs: Row, reference_outputs: Row) -> list[Row]:
        judged, human = outputs["answers"], reference_outputs["answers"]
        return [
            {"key": f"{q.key}_closeness", "score": q.closeness(judged[q.key], human[q.key])}
            for q in questions
            if q.key in human
        ]

    evaluators: list[Any] = [closeness]
    # Hides the SDK's banner and progress bar.
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        results = langsmith.evaluate(
            judge,
            data=examples,
            evaluators=evaluators,
            experiment_prefix=prefix,
            metadata=metadata,
            client=client,
            disable_evaluator_tracing=True,
        )
    client.flush()
    return results.experiment_name
