"""A sandbox, a policy and a data folder: everything that a test runs Goldgate against."""

import json
from contextlib import ExitStack
from io import BytesIO

import duckdb
from click.testing import CliRunner

from goldgate.api.connection import Connection
from goldgate.cli import main
from goldgate.graph import GATE, ancestors, run_steps
from goldgate.ingest.ledger import days_between, today
from goldgate.policy import load_policy
from goldgate.project import Project
from goldgate.sandbox import Sandbox, Switches
from goldgate.steps import Run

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
        """What the daily job reads for the gate, without Dagster's overhead."""
        self.steps(*ancestors(GATE))
        return self

    def steps(self, *names, say=print, options=()):
        """Runs those steps in their order, without Dagster, and returns the result of each."""
        self.project.lake.refresh()
        days = frozenset(days_between(self.project.policy.start_date, today()))
        return run_steps(Run(self.project, say, days, options=options), names)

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
