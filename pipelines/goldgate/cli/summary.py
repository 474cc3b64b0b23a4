"""The few lines that `status`, `run` and `demo` end with."""

from datetime import UTC, datetime

from rich.padding import Padding
from rich.text import Text

from goldgate.cli.output import console, shown
from goldgate.policy import Policy
from goldgate.tables.warehouse import FILE_NAME, open_warehouse

_MOST_FINDINGS = 10


def print_summary(policy: Policy) -> None:
    out = console()
    with open_warehouse(policy.data_dir) as warehouse:
        [(runs, queued, examples)] = warehouse.sql(
            "select (select count(*) from runs), count(*), count(*) filter (hold_reason is null) "
            "from review_states"
        ).fetchall()
        held = warehouse.sql(
            "select n_runs, hold_reason from hold_reasons where n_runs > 0 order by position"
        ).fetchall()
        [(used, total)] = warehouse.sql(
            "select coalesce(sum(n_rows) filter (is_used), 0), coalesce(sum(n_rows), 0) "
            "from feedback_usage"
        ).fetchall()
        findings = warehouse.sql(
            "select finding, next_step, if(kind = 'quality_drop', run_ids, []) "
            "from attention order by position"
        ).fetchall()
    built_at = datetime.fromtimestamp((policy.data_dir / FILE_NAME).stat().st_mtime, UTC)
    out.print(f"{shown(policy.project)}, as of {built_at:%Y-%m-%d %H:%M} UTC", style="bold")
    out.print(f"  {runs:,} runs, {queued:,} in review, {examples:,} approved as examples.")
    if held:
        out.print("  Held: " + ", ".join(f"{count:,} {reason}" for count, reason in held) + ".")
    out.print(f"  {used:,} of {total:,} feedback rows are used; `feedback_usage` accounts for all.")
    out.print("\nNeeds attention" if findings else "\nNothing needs attention.", style="bold")
    for finding, next_step, run_ids in findings[:_MOST_FINDINGS]:
        out.print(
            Padding(
                Text.assemble(shown(finding), " ", (shown(next_step), "dim")),
                (0, 0, 0, 2),
                expand=False,
            )
        )
        if run_ids:
            out.print(f"    {shown(', '.join(run_ids))}", style="dim")
    if len(findings) > _MOST_FINDINGS:
        out.print(f"  And {len(findings) - _MOST_FINDINGS} more, in the report.")
    if (report := policy.data_dir / "report.html").exists():
        out.print(f"\nReport: {report}", soft_wrap=True)
