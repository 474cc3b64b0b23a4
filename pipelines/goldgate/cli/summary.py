"""The few lines that `status`, `run` and `demo` end with."""

from datetime import UTC, datetime

from rich.padding import Padding
from rich.text import Text

from goldgate.cli.output import console, shown
from goldgate.policy import Policy
from goldgate.tables.warehouse import FILE_NAME, PAGES, open_warehouse

_MOST_FINDINGS = 10


def print_summary(policy: Policy) -> None:
    out = console()
    with open_warehouse(policy.data_dir) as warehouse:
        [(headline, runs, queued, examples, adopted, recovered)] = warehouse.sql(
            "select headline, n_runs, n_in_review, n_examples, n_adopted, n_recovered from overview"
        ).fetchall()
        held = warehouse.sql(
            "select n_runs, hold_reason from hold_reasons where n_runs > 0 order by position"
        ).fetchall()
        [(used, total)] = warehouse.sql(
            "select coalesce(sum(n_rows) filter (is_used), 0), coalesce(sum(n_rows), 0) "
            "from feedback_usage"
        ).fetchall()
        findings = warehouse.sql(
            "select finding, next_step, command, link, if(kind = 'quality_drop', run_ids, []) "
            "from attention order by position"
        ).fetchall()
    built_at = datetime.fromtimestamp((policy.data_dir / FILE_NAME).stat().st_mtime, UTC)
    out.print(f"{shown(policy.project)}, as of {built_at:%Y-%m-%d %H:%M} UTC", style="bold")
    out.print(f"  {shown(headline)}.")
    out.print(f"  {runs:,} runs, {queued:,} sent for review, {examples:,} approved as examples.")
    if adopted or recovered:
        others = (("adopted", adopted), ("taken back by a recovery", recovered))
        counts = " and ".join(f"{count:,} {how}" for how, count in others if count)
        out.print(f"  With {counts}, the dataset has {examples + adopted + recovered:,}.")
    if held:
        out.print("  Held: " + ", ".join(f"{count:,} {reason}" for count, reason in held) + ".")
    out.print(f"  {used:,} of {total:,} feedback rows are used; the report accounts for all.")
    out.print("\nNeeds attention" if findings else "\nNothing needs attention.", style="bold")
    report = policy.data_dir / PAGES[0]
    for finding, next_step, command, link, run_ids in findings[:_MOST_FINDINGS]:
        words = Text.assemble(shown(finding), " ", (shown(next_step), "dim"))
        out.print(Padding(words, (0, 0, 0, 2), expand=False))
        # Never wrapped, so that each can be pasted.
        if command:
            out.print(f"    {shown(command)}", style="cyan", soft_wrap=True)
        elif report.exists():
            out.print(
                f"    {report.parent.absolute().as_uri()}/{link}", style="cyan", soft_wrap=True
            )
        if run_ids:
            out.print(f"    {shown(', '.join(run_ids))}", style="dim")
    if len(findings) > _MOST_FINDINGS:
        out.print(f"  And {len(findings) - _MOST_FINDINGS} more, in the report.")
    if report.exists():
        out.print(f"\nReport: {report}", soft_wrap=True)
