"""The `goldgate` command. Each module in `commands` has a `command`, and imports lazily."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click
from click.exceptions import Exit

from goldgate.cli import commands
from goldgate.errors import GoldgateError
from goldgate.errors.explaining import explained
from goldgate.orchestration.tuning import tune_process
from goldgate.tables.interrupts import interrupting_queries


class _Goldgate(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with explained(click.ClickException, click.Abort, Exit, BrokenPipeError):
                return super().invoke(ctx)
        except GoldgateError as error:
            from goldgate.cli.output import say

            say(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)


@click.group(cls=_Goldgate, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="goldgate")
def main() -> None:
    """Measure reviewer and judge agreement in LangSmith, and gate the regression dataset.

    Commands read goldgate.yaml in this folder, or the file that GOLDGATE_POLICY names.
    To look around with no account, start with `goldgate demo`.
    """
    tune_process()
    click.get_current_context().with_resource(interrupting_queries())
