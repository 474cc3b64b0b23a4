"""The user's app, loaded so that its tools are replayed."""

import inspect
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from goldgate.api.prompts import Prompts
from goldgate.errors import UsageError, suggest
from goldgate.experiments.entry_points import as_target
from goldgate.experiments.interception import intercept
from goldgate.experiments.replay import sealed
from goldgate.experiments.target import Target
from goldgate.project import Project
from goldgate.trajectories.functions import load_function


@dataclass(frozen=True)
class App:
    name: str
    run: Target
    model: str | None
    prompt_commit: str | None
    takes_prompt: bool

    @classmethod
    def load(
        cls, project: Project, name: str | None, model: str | None, prompt_commit: str | None
    ) -> Self:
        """A target with a `model` or `prompt` parameter is given the one to use."""
        settings = project.policy.evaluation
        if not (name := name or settings.target):
            raise UsageError("Name the app with --target module:function, or evaluation.target.")
        intercept()
        sealed.set()
        function = load_function(name, project.policy.folder)
        signature = inspect.signature(function)
        if prompt_commit or (settings.prompt and "prompt" in signature.parameters):
            prompt_commit = _commit_hash(project, prompt_commit or "latest")
        offered = {"model": model, "prompt": prompt_commit and f"{settings.prompt}:{prompt_commit}"}
        options = {
            key: value for key, value in offered.items() if value and key in signature.parameters
        }
        run = as_target(name, function, **options)
        return cls(name, run, model, prompt_commit, "prompt" in options)


def _commit_hash(project: Project, reference: str) -> str:
    if not (name := project.policy.evaluation.prompt):
        raise UsageError(
            "A prompt commit needs evaluation.prompt, the prompt's name, in the policy."
        )
    prompts = Prompts(project.api)
    hashes = [commit.hash for commit in prompts.commits(name)]
    if not hashes:
        raise UsageError(f"evaluation.prompt: the Prompt Hub has no commit of {name!r}.")
    tags = {tag: move.commit_hash for tag, move in prompts.tags(name).items()} | {
        "latest": hashes[0]
    }
    found = (
        [tags[reference]] if reference in tags else [h for h in hashes if h.startswith(reference)]
    )
    if len(found) != 1:
        choices = [*tags, *(commit[:8] for commit in hashes)]
        raise UsageError(f"{name!r} has no commit {reference!r}. {suggest(reference, choices)}")
    return found[0]


def code_commit(folder: Path) -> str | None:
    """The checkout's commit, marked if there are changes beyond it."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        return subprocess.check_output(
            command, cwd=folder, text=True, stderr=subprocess.DEVNULL
        ).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
