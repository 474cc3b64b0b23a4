"""Brings a lake from an earlier format to today's, one `format_N.py` at a time.

Each has `migrate(tables)`. The format is raised only once that returns, so a job that is killed
leaves it to be run again from the start: it must be safe to repeat. It reads lake tables and stored
files, and no derived table, as today's rules may need formats that are still to come.
"""

from contextlib import closing
from importlib import import_module

from goldgate.lake.delta import FORMAT_VERSION, Lake
from goldgate.policy import Policy
from goldgate.redaction import Redactor
from goldgate.tables.session import Tables


def upgrade(lake: Lake, policy: Policy) -> None:
    if lake.stored_format() == FORMAT_VERSION:
        return
    redactor = Redactor(policy.redaction, lake.pseudonym_key())
    with lake.storage.exclusive("migration"), closing(Tables(policy, lake, redactor)) as tables:
        # Another job may have done some or all of it while this one waited.
        for version in range(lake.stored_format() + 1, FORMAT_VERSION + 1):
            import_module(f"{__name__}.format_{version}").migrate(tables)
            lake.record_format(version)
