"""The few lines that `status`, `run` and `demo` end with."""

from datetime import UTC, datetime

from goldgate.cli.output import console, shown
from goldgate.policy import Policy
from goldgate.warehouse import FILE_NAME, open_warehouse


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
    built_at = datetime.fromtimestamp((policy.data_dir / FILE_NAME).stat().st_mtime, UTC)
    out.print(f"{shown(policy.project)}, as of {built_at:%Y-%m-%d %H:%M} UTC", style="bold")
    out.print(f"  {runs:,} runs, {queued:,} queued for review, {examples:,} approved as examples.")
    if held:
        out.print("  Held: " + ", ".join(f"{count:,} {reason}" for count, reason in held) + ".")
