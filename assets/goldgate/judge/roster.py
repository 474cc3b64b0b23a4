"""Which prompts judge the project."""

from collections.abc import Callable
from typing import TypeVar

from goldgate.errors import GoldgateError, UsageError, suggest
from goldgate.policy.judge import Judge
from goldgate.project import Project

Outcome = TypeVar("Outcome")


def has_judge(project: Project) -> bool:
    """Whether the policy names one, the Prompt Hub has one, or someone has run a refresh."""
    policy = project.policy
    if not policy.langsmith:  # There is no Prompt Hub.
        return False
    is_known = "select exists (from judge_prompt_versions) or exists (from raw_judge_sets)"
    return policy.judge != Judge() or bool(_named(project) or project.tables.value(is_known))


def prompt_names(project: Project, only: str | None = None) -> list[str]:
    """Beside prompts that keys name, the default one counts only if it is asked for or exists."""
    settings, named = project.policy.judge, _named(project)
    names = list(project.policy.judge_prompts)
    if named and not (settings.prompt or settings.keys):
        existing = project.tables.value("select list(prompt) from judge_prompt_versions") or ()
        names = [name for name in names if name in named or name in existing]
    if only and only not in names:
        raise UsageError(f"The policy has no judge's prompt {only!r}. {suggest(only, names)}")
    return [only] if only else names


def for_each(
    names: list[str], work: Callable[[str], Outcome]
) -> tuple[list[Outcome], GoldgateError | None]:
    """One judge's failure does not stop the rest. Returns what succeeded, and one error for all."""
    done, failed = [], {}
    for name in names:
        try:
            done.append(work(name))
        except GoldgateError as error:
            if len(names) == 1:
                raise
            failed[name] = error
    message = "\n".join(f"{name}: {error}" for name, error in failed.items())
    return done, GoldgateError(message) if failed else None


def _named(project: Project) -> set[str]:
    return {rules.judge.prompt for rules in project.policy.rubric.values() if rules.judge.prompt}
