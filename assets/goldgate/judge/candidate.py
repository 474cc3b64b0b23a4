"""The candidate: the production prompt with the newest examples or guidelines in it."""

from dataclasses import dataclass, replace

import orjson

from goldgate.api.prompts import Manifest
from goldgate.judge.exports import export_folder
from goldgate.judge.grading import Say, gradable
from goldgate.judge.hub import Baseline, Hub
from goldgate.judge.labelled import set_version
from goldgate.judge.reading import read_set
from goldgate.judge.sides import FEW_SHOT, HELD_OUT
from goldgate.judge.teaching import BOTH, EXAMPLES, GUIDELINES, teach
from goldgate.project import Project
from goldgate.tables.atomic import replacing

_WORDS = {EXAMPLES: "examples", GUIDELINES: "guidelines", BOTH: "examples and guidelines"}


@dataclass(frozen=True)
class Candidate:
    prompt: str
    baseline: Baseline
    manifest: Manifest
    teaching: str
    few_shot_version: str
    commit: str | None = None


def propose(project: Project, name: str, say: Say) -> Candidate | None:
    """Writes the candidate to a file and, where that is allowed and safe, commits and tags it."""
    file = export_folder(project, name) / "candidate.json"
    file.unlink(missing_ok=True)
    hub, tables = Hub(project, name), project.tables
    baseline = hub.baseline()
    with read_set(tables, name, FEW_SHOT) as examples, read_set(tables, name, HELD_OUT) as held_out:
        baseline.prompt.check_fits([run.case for run in (*examples, *held_out)])
        examples = gradable(examples, baseline.questions, baseline.prompt)
        taught, version = teach(project, name, baseline, examples, say), set_version(examples)
    if not taught:
        say("No candidate: no labelled run outside the held-out set fits judge.few_shot_tokens.")
        return None
    teaching, manifest = taught
    if manifest == baseline.manifest:
        say(f"No candidate: {name} already holds these {_WORDS[teaching]}.")
        return None
    with replacing(file) as draft:
        draft.write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    candidate = Candidate(name, baseline, manifest, teaching, version)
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
        hub = Hub(project, candidate.prompt)  # Another refresh may have committed meanwhile.
        # A new prompt's first commit has no examples, so that a rollback has somewhere to go.
        first = baseline.commit or hub.commit(baseline.manifest, "started from the rubric")
        about = f"{_WORDS[candidate.teaching]}, with few-shot set {candidate.few_shot_version}"
        commit = hub.commit(candidate.manifest, about)
        hub.prompts.move_tag(hub.name, tag, commit)
    say(f"Candidate: {hub.name}:{commit[:8]}, with {_WORDS[candidate.teaching]}, tagged {tag!r}.")
    return replace(candidate, baseline=replace(baseline, commit=first), commit=commit)
