"""The gate's cases and checks, for pytest.

suite = Regression("support_agent:answer")

@pytest.mark.langsmith
@pytest.mark.parametrize("example_id", suite.example_ids)
def test_agent(example_id):
    suite.check(example_id)
"""

import logging

from langsmith import get_current_run_tree, testing

from goldgate.experiments.cases import load_cases
from goldgate.experiments.entry_points import as_target
from goldgate.experiments.interception import intercept
from goldgate.experiments.panel import convene
from goldgate.experiments.records import as_feedback
from goldgate.experiments.results import COMPLETED, Score, is_hard_rule
from goldgate.experiments.scoring import Scorer
from goldgate.experiments.suite import published_split
from goldgate.experiments.target import attempt
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.trajectories.functions import load_function

_log = logging.getLogger(__name__)


class Regression:
    """Create it before anything imports the app, so that the app's tools can be taken over."""

    def __init__(self, target: str, split: str | None = None, version: str | None = None) -> None:
        self._policy = policy = load_policy()
        intercept()
        self._target = as_target(target, load_function(target, policy.folder))
        with Project(policy) as project:
            self._cases = load_cases(published_split(project, split, version).examples, policy)
            self._scorer = Scorer(policy, project.redactor, convene(project))
        self.example_ids = list(self._cases)

    def check(self, example_id: str) -> dict[str, Score]:
        """Runs the example once with replayed tools, and fails on a crash or a broken hard rule.

        One run cannot tell a drop in a soft score from luck, so those are logged and returned.
        A hard rule that could not be judged skips the test, as it has not passed.
        """
        __tracebackhide__ = True
        case, policy = self._cases[example_id], self._policy
        run = attempt(
            self._target,
            case,
            policy.trajectories,
            policy.evaluation.timeout_seconds,
            watches_steps=self._scorer.panel.watches_steps,
        )
        scores = self._scorer.score(case, run)
        if get_current_run_tree():
            testing.log_inputs(case.inputs)
            testing.log_reference_outputs(case.reference_outputs)
            testing.log_outputs(run.outputs)
            for key, score in scores.items():
                testing.log_feedback(**as_feedback(key, score))
        failed, unjudged = list[str](), list[str]()
        for key, score in scores.items():
            if score.value == 1:
                continue
            finding = f"{key}: {score.reason or score.value}"
            if key == COMPLETED or is_hard_rule(key, is_critical=case.is_critical):
                (unjudged if score.is_unjudged else failed).append(finding)
            else:
                _log.warning("%s %s", example_id, finding)
        if failed:
            raise AssertionError("\n".join([*failed, run.traceback or ""]).strip())
        if unjudged:
            import pytest  # No dependency of Goldgate's.

            pytest.skip(f"unjudged: {'; '.join(unjudged)}")
        return scores
