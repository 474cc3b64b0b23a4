"""The gate's cases and checks, for pytest.

suite = Regression("support_agent:answer")

@pytest.mark.langsmith
@pytest.mark.parametrize("example_id", suite.example_ids)
def test_agent(example_id):
    suite.check(example_id)
"""

from langsmith import get_current_run_tree, testing

from goldgate.experiments.cases import load_cases
from goldgate.experiments.entry_points import as_target
from goldgate.experiments.interception import intercept
from goldgate.experiments.scoring import Scorer
from goldgate.experiments.suite import published_split
from goldgate.experiments.target import attempt
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.trajectories.functions import load_function


class Regression:
    """Create it before anything imports the app, so that the app's tools can be taken over."""

    def __init__(self, target: str, split: str | None = None, version: str | None = None) -> None:
        self._policy = policy = load_policy()
        intercept()
        self._target = as_target(target, load_function(target, policy.folder))
        with Project(policy) as project:
            self._cases = load_cases(published_split(project, split, version).examples, policy)
        self._scorer = Scorer(policy)
        self.example_ids = list(self._cases)

    def check(self, example_id: str) -> None:
        """Runs the example once with replayed tools, and fails unless every score is 1."""
        __tracebackhide__ = True
        case, policy = self._cases[example_id], self._policy
        run = attempt(self._target, case, policy.trajectories, policy.evaluation.timeout_seconds)
        scores = self._scorer.score(case, run)
        if get_current_run_tree():
            testing.log_inputs(case.inputs)
            testing.log_reference_outputs(case.reference_outputs)
            testing.log_outputs(run.outputs)
            for key, score in scores.items():
                testing.log_feedback(key=key, score=score.value, comment=score.reason)
        if failed := [f"{key}: {s.reason or s.value}" for key, s in scores.items() if s.value != 1]:
            raise AssertionError("\n".join([*failed, run.traceback or ""]).strip())
