"""What a candidate is taught: examples, guidelines or both. The held-out set has no say."""

from collections.abc import Sequence
from statistics import fmean

from goldgate.api.prompts import Manifest
from goldgate.judge.examples import example_block
from goldgate.judge.grading import Say, answers_of, gradable
from goldgate.judge.guidelines import MOST_CALLS, Guideline, distil, guideline_block
from goldgate.judge.hub import Baseline
from goldgate.judge.labelled import Labelled, digest
from goldgate.judge.prompt import JudgePrompt, with_examples
from goldgate.judge.reading import labels_of
from goldgate.lake.loading import store, tombstone
from goldgate.project import Project
from goldgate.services.models import REPLY_CACHE, ChatModel
from goldgate.tables.session import Tables

EXAMPLES, GUIDELINES, BOTH = "examples", "guidelines", "both"
_ENOUGH_TO_CHOOSE = 10
_STORED = "raw_judge_guidelines"


def teach(
    project: Project, name: str, baseline: Baseline, examples: Sequence[Labelled], say: Say
) -> tuple[str, Manifest] | None:
    """The best way to teach the prompt, and the result. None with nothing to teach."""
    settings, tables = project.policy.judge, project.tables
    chosen = tables.rows(
        "select lessons, tuning from judge_choices where prompt = $name", name=name
    )
    if not (settings.model and settings.guideline_tokens and chosen):
        if settings.guideline_tokens and not settings.model:
            say("No guidelines: the policy names no judge.model to distil them.")
        return next(iter(variants(baseline, examples, [], []).items()), None)
    model = ChatModel(settings.model, project.lake.root / REPLY_CACHE)
    with labels_of(tables, chosen[0]["lessons"] or []) as lessons:
        lessons = gradable(lessons, baseline.questions, baseline.prompt)
        guidelines = _learn(project, name, baseline, lessons, model, say)
    manifests = variants(baseline, examples, guidelines, [run.run_id for run in lessons])
    with labels_of(tables, chosen[0]["tuning"] or []) as tuning:
        return choose(manifests, baseline, tuning, model, say) if manifests else None


def variants(
    baseline: Baseline,
    examples: Sequence[Labelled],
    guidelines: Sequence[Guideline],
    lesson_ids: Sequence[str],
) -> dict[str, Manifest]:
    """The shortest first."""
    rules, ids = guideline_block(guidelines), [run.run_id for run in examples]
    shown = example_block(examples, baseline.questions, baseline.prompt.view)
    ways = {
        GUIDELINES: guidelines and with_examples(baseline.manifest, rules, [], lesson_ids),
        EXAMPLES: examples and with_examples(baseline.manifest, shown, ids),
        BOTH: guidelines
        and examples
        and with_examples(baseline.manifest, f"{rules}\n\n{shown}", ids, lesson_ids),
    }
    return {way: manifest for way, manifest in ways.items() if isinstance(manifest, dict)}


def choose(
    manifests: dict[str, Manifest],
    baseline: Baseline,
    tuning: Sequence[Labelled],
    model: ChatModel,
    say: Say,
) -> tuple[str, Manifest]:
    """The closest to people on the tuning runs, and of equals the shortest."""
    questions = baseline.questions
    tuning = gradable(tuning, questions, baseline.prompt)
    if len(manifests) == 1 or len(tuning) < _ENOUGH_TO_CHOOSE:
        return list(manifests.items())[-1]
    prompts = [JudgePrompt(manifest, baseline.prompt.paths) for manifest in manifests.values()]
    title = f"Choosing a candidate on {len(tuning)} runs of the few-shot side"
    answers = answers_of(prompts, tuning, questions, model, lambda cost: say(f"{title}: {cost}."))
    closeness = {
        way: fmean(
            q.closeness(judged[q.key], run.answers[q.key])
            for run, judged in zip(tuning, given, strict=True)
            for q in questions
            if q.key in run.answers
        )
        for way, given in zip(manifests, answers, strict=True)
    }
    say(f"Closeness with {', '.join(f'{way} {value:.0%}' for way, value in closeness.items())}.")
    best = max(closeness, key=closeness.__getitem__)
    return best, manifests[best]


def _learn(
    project: Project,
    name: str,
    baseline: Baseline,
    lessons: Sequence[Labelled],
    model: ChatModel,
    say: Say,
) -> list[Guideline]:
    guidelines, budget = list[Guideline](), project.policy.judge.guideline_tokens
    if lessons:
        say(f"Distilling guidelines from {len(lessons)} runs, in at most {MOST_CALLS} model calls.")
        guidelines, losses = distil(
            lessons, baseline.questions, baseline.prompt.values, model, project.redactor, budget
        )
        counts = [f"Guidelines: {len(guidelines)}.", *(f"{why}: {n}." for why, n in losses.items())]
        offer = " `goldgate judge guidelines` words them for reviewers." * bool(guidelines)
        say(" ".join(counts) + offer)
    else:
        say("No guidelines: the few-shot side has no settled dispute, and no mistake of the judge.")
    _keep(project.tables, name, guidelines)
    return guidelines


def _keep(tables: Tables, prompt: str, guidelines: Sequence[Guideline]) -> None:
    """Replaces the prompt's list."""
    hashes = dict(tables.query("select run_id, answers_hash(labels) from judge_labels").fetchall())
    records = [
        {
            "id": digest([prompt, each]),
            "prompt": prompt,
            "ordinal": ordinal,
            "guideline": each.text,
            "run_ids": each.run_ids,
            "answers_hashes": [hashes.get(run_id) for run_id in each.run_ids],
        }
        for ordinal, each in enumerate(guidelines, 1)
    ]
    stored = tables.rows(f"select id from live({_STORED}) where prompt = $prompt", prompt=prompt)
    tombstone(tables, _STORED, [*{row["id"] for row in stored} - {row["id"] for row in records}])
    store(tables, _STORED, records)
