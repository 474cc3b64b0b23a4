"""Turns whatever a library raises into one line with a cause and a fix.

A library's own message is never passed on: DuckDB, for one, quotes the value that it choked on.
"""

import os
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goldgate.errors import GoldgateError

TRACEBACK_VARIABLE = "GOLDGATE_TRACEBACK"

# DuckDB, Delta and SQLite pass on the system's words, but not its error number.
NO_ROOM = re.compile(
    r"No space left on device|Disk quota exceeded|File too large|database or disk is full"
    r"|max_temp_directory_size"  # DuckDB's, when it has spilled all that the disk can take.
    r"|disk I/O error"  # SQLite's, when it cannot grow the index of its write-ahead log.
)
_NO_ACCESS = re.compile(r"Permission denied|Read-only file system|readonly database")
_LAKE_FILE = re.compile(r"""['"]([^'"\n]*/lake/(tables/)?[^'"\n]*\.parquet)['"]""")
_GONE = re.compile(r"No files found|No such file")
_BUCKET = re.compile(r"S3 error|Error performing [A-Z]+ http")
_BUCKET_REFUSAL = re.compile(r"lacked (the necessary privileges|valid authentication)")
_BUCKET_GAP = re.compile(r"Object at location (\S+) not found")
_STORAGE_LIBRARIES = {
    *("_duckdb", "duckdb", "_internal", "deltalake", "obstore", "sqlite3", "sqlalchemy")
}


@contextmanager
def explained(*passing: type[Exception]) -> Iterator[None]:
    """Only a `GoldgateError`, one of `passing`, or Ctrl-C leaves this block."""
    unchanged: tuple[type[Exception], ...] = (GoldgateError, *passing)
    try:
        yield
    except unchanged:
        raise
    except Exception as error:
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
            raise KeyboardInterrupt from None  # DuckDB's word for Ctrl-C.
        cause = error if os.environ.get(TRACEBACK_VARIABLE) else None
        if message := diagnosis(error):
            raise GoldgateError(message) from cause
        if cause:
            raise
        raise GoldgateError(_unexpected(error)) from None


def damaged(what: object) -> str:
    return (
        f"The lake is damaged at {what}. Restore it from a backup or, with none, move the lake "
        "aside. Then run `goldgate recover`."
    )


def diagnosis(error: Exception) -> str | None:
    """For failures of the machine, as opposed to the program."""
    kind, text = type(error), str(error)
    is_out_of_memory = isinstance(error, MemoryError) or kind.__name__ == "OutOfMemoryException"
    if is_out_of_memory and not NO_ROOM.search(text):
        return (
            "Out of memory. Raise memory_gb in the policy or, if the machine has no more, lower it "
            "so that DuckDB spills to disk. Then run again; nothing was lost."
        )
    if not isinstance(error, OSError) and kind.__module__.split(".")[0] not in _STORAGE_LIBRARIES:
        return None
    if found := NO_ROOM.search(text):
        return (
            f"A file cannot be written ({found[0].lower()}). Free some space for data_dir and "
            "run again; nothing was lost."
        )
    if _BUCKET.search(text):
        return _of_bucket(text)
    if isinstance(error, OSError) and error.errno:
        return f"{text}. Check the path and its permissions."
    if found := _NO_ACCESS.search(text):
        return f"A file in data_dir cannot be used ({found[0].lower()}). Check its permissions."
    if "TProtocolException" in text:  # Parquet's decoder, which does not say which file it was.
        return damaged("a Parquet file") + " First try deleting lake/tables, which is rebuilt."
    if found := _LAKE_FILE.search(text):
        if found[2]:
            return f"{found[1]} is damaged. Delete it and run again, which rebuilds it."
        return missing(found[1]) if _GONE.search(text) else damaged(found[1])
    return None


def _of_bucket(text: str) -> str:
    if _BUCKET_REFUSAL.search(text):
        return (
            "The bucket in lake_url refused access. Check that the AWS credentials have not "
            "expired, and may list, read, write and delete. Then run again; nothing was lost."
        )
    if found := _BUCKET_GAP.search(text):
        return missing(found[1])
    return "The bucket in lake_url failed. Check the network and credentials, and run again."


def missing(file: str) -> str:
    """`forget` does not wait for the readers of the files that it deletes."""
    return f"{damaged(file)} If `goldgate forget` was running meanwhile, just run again."


def _unexpected(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if Path(frame.filename).parent.parts[-3:].count("goldgate")]
    place = (ours or frames)[-1]
    return (
        f"Unexpected {type(error).__name__} at {Path(place.filename).name}:{place.lineno}. Please "
        f"report it. {TRACEBACK_VARIABLE}=1 shows the details, which may quote traces."
    )
