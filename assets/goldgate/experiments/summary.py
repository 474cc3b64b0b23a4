"""A comparison as Markdown, for a pull request."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, median

from goldgate.experiments.comparison import Comparison, Finding, SoftScore
from goldgate.experiments.results import COMPLETED, RUBRIC, Experiment, JudgeRecord, pass_hat
from goldgate.experiments.spending import Spending

_MOST_ROWS = 20  # GitHub refuses a comment of over 65,536 characters.
_LONGEST_CELL = 200
_NO_CATEGORY = "(none)"
_WHAT_TO_DO = (
    "To have a model grade reworded answers and assertions, set `evaluation.answer: judge` and "
    "`evaluation.judge_model`. To rely on the other checks, set `evaluation.allow_inconclusive`."
)


def markdown(comparison: Comparison, spent: Sequence[Spending] = (Spending(), Spending())) -> str:
    """`spent` is the baseline's, then the candidate's."""
    before, after = map(_facts, (comparison.baseline, comparison.candidate), spent)
    facts = [(name, before[name] or "", after[name] or "") for name in after]
    parts = [
        f"## Regression gate: {comparison.outcome}",
        verdict(comparison),
        _table(["", "Baseline", "Candidate"], [fact for fact in facts if any(fact[1:])]),
        _scope(comparison),
        *_section("Critical checks that failed", comparison.critical_failures),
        *_crashes(comparison.candidate),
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
                    _is_a_drop(score),
                )
                for score in comparison.soft_scores
            ],
        ),
        *_judges(comparison),
        *_categories(comparison),
        *_section("The answer held, but the path got worse", comparison.worse_paths),
        *_section("Other examples that got worse", comparison.worse),
        *_section("Examples that got better", comparison.better, "What the baseline did"),
        *_section("Flaky: passed on some repetitions only", comparison.flaky),
        *_section("Unjudged: neither passed nor failed", comparison.unjudged),
    ]
    return "\n\n".join(parts) + "\n"


def verdict(comparison: Comparison) -> str:
    causes = [f"{s.key} dropped" for s in comparison.soft_scores if s.is_confirmed_drop]
    total = comparison.candidate.setup.n_examples
    if failed := {finding.example_id for finding in comparison.critical_failures}:
        causes.insert(0, f"{len(failed)} of {total} examples failed a critical check")
    if causes:
        text = f"Blocked: {'; '.join(causes)}."
    elif comparison.doubts:
        text = (
            "No regression was found, but one may be hidden: "
            f"{'; '.join(map(_text, comparison.doubts))}. {_WHAT_TO_DO}"
        )
    else:
        text = "No critical check failed on any repetition, and no drop was confirmed."
    unjudged = {finding.example_id for finding in comparison.unjudged}
    if unjudged and comparison.outcome != "inconclusive":
        text += f" {len(unjudged)} of {total} examples are unjudged in part, and may hide a fault."
    return text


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
        values = [score.value or 0 for score in scores if not score.is_unjudged]
        tally = _tally(values, len(scores) - len(values))
        lines.append(f"  {key:<{width}}  {tally:>9}  {reasons[0][0] if reasons else ''}".rstrip())
    for key, record in experiment.setup.judges.items():
        lines.append(f"  {key} is graded by {record['judge']}: {_standing(record)}.")
    return "\n".join(lines)


def _is_a_drop(score: SoftScore) -> str:
    if score.only_informs:
        return f"only informs: {score.only_informs}"
    return "yes" if score.is_confirmed_drop else "no"


def _judges(comparison: Comparison) -> list[str]:
    rows, earlier = [], comparison.baseline.setup.judges
    for key, record in comparison.candidate.setup.judges.items():
        if (
            record["verdict"] == "unmeasured"
            and earlier.get(key, record)["judge"] == record["judge"]
        ):
            record = earlier.get(key, record)
        rows.append((key, record["judge"], record["model"] or "", _standing(record)))
    return _titled("Judges", ["Score", "Judge", "Model", "Against people"], rows)


def _standing(record: JudgeRecord) -> str:
    rates = (
        ("fails {:.0%} of good runs", record["tpr"]),
        ("passes {:.0%} of bad runs", record["tnr"]),
    )
    errors = [words.format(1 - rate) for words, rate in rates if rate is not None]
    return ", ".join([record["verdict"].replace("_", " "), *errors])


def _facts(experiment: Experiment, spent: Spending) -> dict[str, str | None]:
    setup = experiment.setup
    outcomes = [[run.passed for run in runs] for runs in experiment.by_example().values()]
    unjudged = fmean(run.is_undecided for run in experiment.results)
    seconds = [run.seconds for run in experiment.results if run.seconds is not None]
    return {
        "Experiment": experiment.name,
        "Target": setup.target,
        "Prompt commit": setup.prompt_commit and setup.prompt_commit[:8],
        "Model": setup.model,
        "Code commit": setup.code_commit,
        "Runs that pass everything": f"{pass_hat(outcomes, 1):.0%}",
        "Examples that always do": f"{pass_hat(outcomes, setup.repetitions):.0%}"
        f" ({setup.repetitions} runs each)"
        if setup.repetitions > 1
        else None,
        "Runs that fail nothing, but are unjudged": f"{unjudged:.0%}" if unjudged else None,
        "Seconds a run: median, slowest": f"{median(seconds):.2f}, {max(seconds):.2f}"
        if seconds
        else None,
        "Tokens a run": f"{spent.tokens:,.0f}" if spent.tokens else None,
        "Dollars for 1,000 runs": f"{1000 * spent.dollars:,.2f}" if spent.dollars else None,
    }


def _scope(comparison: Comparison) -> str:
    old, new, n_shared = (
        comparison.baseline.setup,
        comparison.candidate.setup,
        len(comparison.shared),
    )
    text = _text(f"{new.n_examples} examples in {new.split}, at version {new.dataset_version}.")
    if old.dataset_version != new.dataset_version:
        text += (
            f" The baseline ran {old.n_examples}, at version {_text(old.dataset_version)}. Scores "
            f"are compared on the {n_shared} that both ran unchanged, and critical checks hold "
            f"for all {new.n_examples}."
        )
    ours, theirs = map(_judged_keys, (comparison.candidate, comparison.baseline))
    for side, keys in (("baseline", theirs - ours), ("candidate", ours - theirs)):
        if keys:
            text += f" Not compared, as only the {side} has them: {_text(', '.join(sorted(keys)))}."
    return text


def _judged_keys(experiment: Experiment) -> set[str]:
    return {key for key in experiment.setup.judges if key.startswith(RUBRIC)}


def _crashes(experiment: Experiment) -> list[str]:
    examples = defaultdict(list)
    for run in experiment.results:
        if reason := run.scores[COMPLETED].reason:
            examples[reason].append(run.example_id)
    commonest = sorted(examples.items(), key=lambda each: (-len(each[1]), each[0]))
    rows = [(str(len(ids)), min(ids), reason) for reason, ids in commonest]
    return _titled("Runs that did not complete", ["Runs", "Such as", "Why"], rows)


def _categories(comparison: Comparison) -> list[str]:
    """The share of runs that pass everything, with the largest drops first."""
    before, pairs = comparison.baseline.by_example(), defaultdict(list)
    for id_, runs in comparison.candidate.by_example().items():
        if id_ in comparison.shared:
            rates = [fmean(run.passed for run in side) for side in (before[id_], runs)]
            unjudged = fmean(run.is_undecided for run in runs)
            pairs[runs[0].category or _NO_CATEGORY].append([*rates, unjudged])
    means = {name: list(map(fmean, zip(*each, strict=True))) for name, each in pairs.items()}
    rows = [
        (name, str(len(pairs[name])), *(f"{share:.0%}" for share in shares))
        for name, shares in sorted(means.items(), key=lambda m: (m[1][1] - m[1][0], m[0]))
    ]
    header = ["Category", "Examples", "Baseline", "Candidate", "Candidate unjudged"]
    title = "Runs that pass everything, by category"
    return _titled(title, header, rows) if pairs.keys() != {_NO_CATEGORY} else []


def _section(title: str, findings: Sequence[Finding], reason: str = "Reason") -> list[str]:
    rows = [
        (f.example_id, f.key, _tally(f.baseline), _tally(f.candidate, f.n_unjudged), f.reason)
        for f in findings
    ]
    return _titled(title, ["Example", "Check", "Baseline", "Candidate", reason], rows)


def _titled(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    rest = len(rows) - _MOST_ROWS
    more = [f"And {rest} more, in the `experiment_results` table."] if rest > 0 else []
    return [f"### {title}", _table(header, rows[:_MOST_ROWS]), *more] if rows else []


def _tally(scores: Sequence[float], n_unjudged: int = 0) -> str:
    parts = [f"{n_unjudged} unjudged"] if n_unjudged else []
    if scores:
        is_binary = set(scores) <= {0, 1}
        parts.insert(0, f"{sum(scores):.0f}/{len(scores)}" if is_binary else f"{fmean(scores):.2f}")
    return ", ".join(parts) or "no score"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    """Tool and field names come from a model, and must not become markup, links or mentions."""
    line = " ".join(text.split())[:_LONGEST_CELL]
    line = re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line)
    return re.sub(r"@|#|:(?=//)|(?<=www)\.", "\\g<0>\u2060", line)
