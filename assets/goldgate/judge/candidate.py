"""The candidate: the production prompt with the newest examples in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import orjson

from goldgate.api.prompts import Manifest
from goldgate.judge.examples import example_block
from goldgate.judge.hub import Baseline, Hub
from goldgate.judge.labelled import set_version
from goldgate.judge.prompt import with_examples
from goldgate.judge.publishing import export_folder
from goldgate.judge.reading import read_set
from goldgate.judge.sides import FEW_SHOT
from goldgate.project import Project
from goldgate.tables.atomic import replacing

Say = Callable[[str], object]
"""Tells the user what is happening. It is never given trace content."""


@dataclass(frozen=True)
class Candidate:
    baseline: Baseline
    manifest: Manifest
    few_shot_version: str
    commit: str | None = None


def propose(project: Project, say: Say) -> Candidate | None:
    """Writes the candidate to a file and, where that is allowed and safe, commits and tags it."""
    file = export_folder(project) / "candidate.json"
    file.unlink(missing_ok=True)
    hub = Hub(project)
    baseline = hub.baseline()
    examples, _ = read_set(project.tables, FEW_SHOT)
    if not examples:
        say("No candidate: no labelled run outside the held-out set fits judge.few_shot_tokens.")
        return None
    baseline.prompt.check_fits([run.case for run in examples])
    block = example_block(examples, baseline.questions, baseline.prompt.view)
    manifest = with_examples(baseline.manifest, block, [run.run_id for run in examples])
    if manifest == baseline.manifest:
        say(f"No candidate: {hub.name} already holds these examples.")
        return None
    with replacing(file) as draft:
        draft.write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    candidate = Candidate(baseline, manifest, set_version(examples))
    obstacle = (
        hub.why_unsafe_to_commit() if project.policy.write else "The policy has write: false."
    )
    if obstacle:
        say(f"The candidate is in {file}, and was not committed. {obstacle}")
        return candidate
    return _committed(project, candidate, say)


def _committed(project: Project, candidate: Candidate, say: Say) -> Candidate:
    baseline, tag = candidate.baseline, project.policy.judge.candidate_tag
    with project.exclusive("judge"):
        hub = Hub(project)  # Another refresh may have committed since the last look.
        # A new prompt's first commit has no examples, so that a rollback has somewhere to go.
        first = baseline.commit or hub.commit(baseline.manifest, "started from the rubric")
        commit = hub.commit(candidate.manifest, f"few-shot set {candidate.few_shot_version}")
        hub.prompts.move_tag(hub.name, tag, commit)
    say(f"Candidate: {hub.name}:{commit[:8]}, tagged {tag!r}.")
    return replace(candidate, baseline=replace(baseline, commit=first), commit=commit)
