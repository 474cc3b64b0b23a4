"""A sandbox, a policy and a data folder: everything that a test runs Goldgate against."""

import json
from contextlib import ExitStack
from datetime import timedelta
from io import BytesIO

import duckdb
from click.testing import CliRunner

from goldgate.api.connection import Connection
from goldgate.cli import main
from goldgate.ingest import feedback, finals, items, runs, workspace
from goldgate.ingest.ledger import due_days
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.sandbox import Sandbox, Switches

API_KEY = "test-key-not-to-be-logged"


class _Terminal(BytesIO):
    def isatty(self):
        return True


class Stage(ExitStack):
    """`policy` is a dict or YAML text."""

    def __init__(self, folder, scenario, policy, **switches):
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.policy_path = folder / "goldgate.yaml"
        self.sandbox = self.enter_context(Sandbox(scenario, Switches(**switches)))
        self.workspace = self.sandbox.workspace
        self.environment = {
            "GOLDGATE_POLICY": str(self.policy_path),
            "LANGSMITH_ENDPOINT": self.sandbox.url,
            "LANGSMITH_API_KEY": API_KEY,
        }
        self.use_policy(policy)

    def use_policy(self, policy):
        self.policy_path.write_text(
            policy if isinstance(policy, str) else json.dumps(policy), "utf-8"
        )
        self.reopen()

    def reopen(self):
        connection = Connection(self.sandbox.url, API_KEY)
        self.project = self.enter_context(Project(load_policy(self.policy_path), connection))

    def ingest(self):
        """What the daily job reads, without Dagster's overhead."""
        project = self.project
        project.lake.refresh()
        workspace.read_project(project)
        workspace.read_members(project)
        workspace.read_rules(project)
        workspace.read_feedback_configs(project)
        workspace.read_queues(project)
        items.read_items(project, timedelta(days=30))
        runs.read_days(project, due_days(project, "runs"))
        whole, human = (due_days(project, source) for source in ("feedback", "human_feedback"))
        feedback.read_days(project, whole)
        feedback.read_days(project, human - whole, only_human=True)
        runs.read_review_payloads(project)
        feedback.read_finals(project)
        feedback.read_open_work(project)
        finals.read_final_authors(project)
        finals.remember_lead_finals(project)
        return self

    def rows(self, query, **values):
        """Builds just the tables that the query needs."""
        self.project.lake.refresh()
        return self.project.tables.rows(query, **values)

    def column(self, query, **values):
        return [next(iter(row.values())) for row in self.rows(query, **values)]

    def goldgate(self, *arguments, exit_code=0, typed=None, **environment):
        """With `typed`, the command finds a terminal on which that is typed."""
        keys = None if typed is None else _Terminal(typed.encode())
        result = CliRunner().invoke(
            main, arguments, keys, env=self.environment | environment, catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return result

    def warehouse(self, query, *values):
        with duckdb.connect(self.folder / "data" / "warehouse.duckdb", read_only=True) as database:
            return database.execute(query, values).fetchall()
