"""The in-memory DuckDB session in which tables are built."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from duckdb.func import PythonUDFType

from goldgate.policy import Policy
from goldgate.redaction import Redactor
from goldgate.redaction.run_names import names_nobody
from goldgate.tables.code import package_files
from goldgate.tables.interrupts import interruptible
from goldgate.tables.sql import OFFLINE, literal


def connect(
    policy: Policy, scratch: Path, redactor: Redactor, seed: str
) -> duckdb.DuckDBPyConnection:
    limits = {"memory_limit": f"{policy.memory_gb}GB", "temp_directory": str(scratch)}
    database = interruptible(duckdb.connect(config=OFFLINE | limits))
    database.execute("set global TimeZone = 'UTC'")
    # It would fill the memory limit with files that the system has cached already.
    database.execute("set enable_external_file_cache = false")
    bind_policy(database, policy)
    text, flag = duckdb.sqltypes.VARCHAR, duckdb.sqltypes.BOOLEAN
    for name, function, returns in (
        ("redact_labels", _by_distinct(redactor.redact_label, pa.string()), text),
        ("names_nobody", _by_distinct(names_nobody, pa.bool_()), flag),
    ):
        database.create_function(name, function, [text], returns, type=PythonUDFType.ARROW)
    database.execute(f"create macro keyed_hash(text) as sha256('{redactor.salt}' || text)")
    database.execute(f"create macro draw_seed() as {literal(seed)}")
    shared = Path(__file__).with_name("macros.sql")
    for macros in sorted(package_files("macros.sql"), key=lambda path: path != shared):
        database.execute(macros.read_text("utf-8"))
    return database


def connect_frugally(scratch: Path) -> duckdb.DuckDBPyConnection:
    """For passing trace content through. One thread keeps rows in order without holding them."""
    limits: dict[str, Any] = {
        "memory_limit": "256MB",
        "threads": 1,
        "temp_directory": f"{scratch}-frugal",
    }
    database = duckdb.connect(config=OFFLINE | limits | {"enable_external_file_cache": False})
    return database.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")


def _by_distinct(
    function: Callable[[str], object], returns: pa.DataType
) -> Callable[[pa.ChunkedArray], pa.Array]:
    once = lru_cache(maxsize=100_000)(function)

    def of_labels(labels: pa.ChunkedArray) -> pa.Array:
        distinct = labels.combine_chunks().dictionary_encode()
        results = [once(label) for label in distinct.dictionary.to_pylist()]
        return pa.array(results, returns).take(distinct.indices)

    return of_labels


def bind_policy(database: duckdb.DuckDBPyConnection, policy: Policy) -> duckdb.DuckDBPyConnection:
    """What `setting()` reads. Each cursor has variables of its own."""
    database.execute("set enable_progress_bar = false")
    settings = policy.model_dump_json(exclude={"alerts"})
    return database.execute("set variable policy = ?::json", [settings])
