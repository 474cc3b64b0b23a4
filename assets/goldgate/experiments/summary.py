"""A comparison as Markdown, for a pull request."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from goldgate.experiments.comparison import Comparison, Finding
from goldgate.experiments.results import Experiment, pass_hat

_MOST_ROWS = 20  # GitHub refuses a comment of over 65,536 characters.
_LONGEST_CELL = 200


def markdown(comparison: Comparison) -> str:
    baseline, candidate = comparison.baseline, comparison.candidate
    setup = candidate.setup
    parts = [
        f"## Regression gate: {'passed' if comparison.passed else 'blocked'}",
        verdict(comparison),
        _table(
            ["", "Baseline", "Candidate"],
            [
                (name, before or "", after or "")
                for (name, before), after in zip(
                    _facts(baseline).items(), _facts(candidate).values(), strict=True
                )
                if before or after
            ],
        ),
        _text(f"{setup.n_examples} examples in {setup.split}, at version {setup.dataset_version}."),
        *_section("Critical checks that failed", comparison.critical_failures),
        "### Soft scores",
        _table(
            ["Score", "Examples", "Baseline", "Candidate", "p", "Confirmed drop"],
            [
                (
                    score.key,
                    str(score.n_examples),
                    f"{score.baseline:.3f}",
                    f"{score.candidate:.3f}",
                    f"{score.p_value:.4f}",
                    "yes" if score.is_confirmed_drop else "no",
                )
                for score in comparison.soft_scores
            ],
        ),
        *_section("The answer held, but the path got worse", comparison.worse_paths),
        *_section("Other examples that got worse", comparison.worse),
        *_section("Flaky: passed on some repetitions only", comparison.flaky),
    ]
    return "\n\n".join(parts) + "\n"


def verdict(comparison: Comparison) -> str:
    causes = [f"{s.key} dropped" for s in comparison.soft_scores if s.is_confirmed_drop]
    if failed := {finding.example_id for finding in comparison.critical_failures}:
        total = comparison.candidate.setup.n_examples
        causes.insert(0, f"{len(failed)} of {total} examples failed a critical check")
    if causes:
        return f"Blocked: {'; '.join(causes)}."
    return "Every critical check passed on every repetition, and no drop was confirmed."


def totals(experiment: Experiment) -> str:
    """One experiment, for a terminal: each key's mean, and its commonest failure."""
    by_key = defaultdict(list)
    for result in experiment.results:
        for key, score in result.scores.items():
            by_key[key].append(score)
    width = max(map(len, by_key), default=0)
    lines = [f"Experiment {experiment.name}"]
    for key, scores in by_key.items():
        reasons = Counter(score.reason for score in scores if score.reason).most_common(1)
        tally = _tally([score.value or 0 for score in scores])
        lines.append(f"  {key:<{width}}  {tally:>9}  {reasons[0][0] if reasons else ''}".rstrip())
    return "\n".join(lines)


def _facts(experiment: Experiment) -> dict[str, str | None]:
    setup = experiment.setup
    outcomes = [[run.passed for run in runs] for runs in experiment.by_example().values()]
    return {
        "Experiment": experiment.name,
        "Target": setup.target,
        "Prompt commit": setup.prompt_commit and setup.prompt_commit[:8],
        "Model": setup.model,
        "Code commit": setup.code_commit,
        "Runs that pass everything": f"{pass_hat(outcomes, 1):.0%}",
        "Examples that always do": f"{pass_hat(outcomes, setup.repetitions):.0%}"
        f" ({setup.repetitions} runs each)",
    }


def _section(title: str, findings: Sequence[Finding]) -> list[str]:
    if not findings:
        return []
    rows = [
        (f.example_id, f.key, _tally(f.baseline), _tally(f.candidate), f.reason)
        for f in findings[:_MOST_ROWS]
    ]
    rest = len(findings) - len(rows)
    return [
        f"### {title}",
        _table(["Example", "Check", "Baseline", "Candidate", "Reason"], rows),
        *([f"And {rest} more, in the `experiment_results` table."] if rest else []),
    ]


def _tally(scores: Sequence[float]) -> str:
    if not scores:
        return "not checked"
    return f"{sum(scores):.0f}/{len(scores)}" if set(scores) <= {0, 1} else f"{fmean(scores):.2f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    """Tool and field names come from a model, and must not become markup, links or mentions."""
    line = " ".join(text.split())[:_LONGEST_CELL]
    line = re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line)
    return re.sub(r"@|#|:(?=//)|(?<=www)\.", "\\g<0>\u2060", line)
