"""Runs the daily job against the sandbox, in a folder of its own."""

import json
import os
import shutil
import sys
from pathlib import Path

from goldgate.api.budget import FOLDER_VARIABLE
from goldgate.api.connection import Connection
from goldgate.automation.daily import JOB_NAME, catch_up
from goldgate.cli.output import console
from goldgate.cli.running import run_job
from goldgate.cli.summary import print_summary
from goldgate.cli.trials import print_refresh
from goldgate.cli.ui import serve
from goldgate.errors import GoldgateError
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.report.page import SIMULATED
from goldgate.sandbox import Sandbox
from goldgate.sandbox.demo import simulate
from goldgate.sandbox.model import judge_policy

_API_KEY = "demo"
_REACHING = "Commands that reach LangSmith, such as `judge promote` and `queue drain`,"
_DISPUTE = Path(__file__).with_name("queries") / "demo_dispute.sql"


def run_demo(folder: Path, ui_port: int | None) -> None:
    _clear(folder)
    # Nothing simulated may reach a real workspace, or a real Dagster instance's history.
    for name in list(os.environ):
        if name.startswith(("LANGSMITH_", "LANGCHAIN_", "GOLDGATE_")) or name == "DAGSTER_HOME":
            del os.environ[name]
    os.environ[FOLDER_VARIABLE] = str(folder.absolute() / "data" / "request_budget")
    demo = simulate()
    policy_file = (folder / "goldgate.yaml").absolute()
    with Sandbox(demo.scenario) as sandbox:
        policy_file.write_text(f"{demo.policy}\n{judge_policy(sandbox.url)}", "utf-8")
        policy = load_policy(policy_file)
        with Project(policy, Connection(sandbox.url, _API_KEY)) as project:
            # The trial goes before the report and the warehouse, so that they show its verdict.
            last = ["attention", "warehouse", "report"]
            run_job(project, JOB_NAME, without=last, **catch_up(project))
            console().print(
                "\nOne judge has drifted, so it is refreshed. In the trial a scripted model plays "
                "it, which passes every run until it is shown failures.",
                style="bold",
            )
            print_refresh(project, without=last, only=policy.judge.prompt_name(policy.project))
            console().print()
            run_job(project, JOB_NAME, only=last)
            final = {"session_id": project.id, "run_id": project.tables.value(_DISPUTE)}
        print_summary(policy)
        _print_next_steps(folder, final["run_id"])
        if ui_port:
            connection = {"LANGSMITH_ENDPOINT": sandbox.url, "LANGSMITH_API_KEY": _API_KEY}
            _print_how_to_connect(connection)
            _print_how_to_settle(sandbox.url, policy.leads[0], final)
            serve([policy_file], ui_port, connection)
        else:
            console().print(
                f"\n{_REACHING} need the stand-in, which `goldgate demo --ui` keeps running."
            )


def _clear(folder: Path) -> None:
    if (folder / SIMULATED).exists():
        shutil.rmtree(folder / "data", ignore_errors=True)
    elif folder.exists() and any(folder.iterdir()):
        raise GoldgateError(
            f"{folder} exists and is not a demo's. Move it, or run from another folder."
        )
    folder.mkdir(exist_ok=True)
    (folder / SIMULATED).write_text(
        "Everything in data/ is simulated. `goldgate demo` replaces it.\n"
    )


def _print_next_steps(folder: Path, disputed_run_id: str) -> None:
    out = console()
    out.print("\nAll of this is simulated. Next:", style="bold")
    # After `make demo`, the command is in the checkout's environment and not on the PATH.
    if not shutil.which("goldgate"):
        out.print(f"  source {os.path.relpath(Path(sys.executable).with_name('activate'))}")
    out.print(f"  cd {folder}")
    out.print("  goldgate quality")
    out.print("  goldgate failures")
    out.print(f"  goldgate explain {disputed_run_id[:8]}")
    out.print('  goldgate sql "select key, n_items, alpha from reviewer_agreement"')


def _print_how_to_connect(connection: dict[str, str]) -> None:
    out, settings = console(), " ".join(f"{name}={value}" for name, value in connection.items())
    out.print(f"\n{_REACHING} work in another terminal after:", style="bold")
    out.print(f"  export {settings}", soft_wrap=True)


def _print_how_to_settle(url: str, lead: str, about: dict[str, str]) -> None:
    body = json.dumps(about | {"key": "correctness.final", "score": 1})
    out = console()
    out.print(
        "\nSettle that dispute as a lead, then watch goldgate_decisions start under Runs:",
        style="bold",
    )
    out.print(
        f"  curl {url}/api/v1/feedback -H 'X-Sandbox-Member: {lead}' -d '{body}'\n", soft_wrap=True
    )
