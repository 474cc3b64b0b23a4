"""Forces the collisions that a backfill meets only by chance."""

import os
import signal
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import pyarrow as pa
from benchmarks.scale_out.servers import BUCKET
from deltalake import DeltaTable
from obstore.store import from_url

from goldgate.lake import bucket, leases
from goldgate.lake.delta import Lake

LAKE_URL = f"s3://{BUCKET}/contention"
WRITERS, APPENDS = 3, 20
LEASE_SECONDS = 3


def contend(folder: Path) -> dict[str, bool]:
    processes = get_context("spawn")
    holder = processes.Process(target=_die_holding_the_lock, args=(folder / "killed",))
    holder.start()
    holder.join()
    folders = [folder / f"writer{number}" for number in range(WRITERS)]
    with ProcessPoolExecutor(WRITERS, processes) as pool:
        keys, turns = zip(*pool.map(_write, folders), strict=True)
    files, builds = _tidy(folder / "tidier")
    rows = DeltaTable(f"{LAKE_URL}/rows").to_pyarrow_table(engine="datafusion").num_rows
    times = [moment for turn in sorted(turns) for moment in turn]
    return {
        f"{WRITERS} writers agree on one pseudonym key": len(set(keys)) == 1,
        f"{rows} of their {WRITERS * APPENDS} appends are stored": rows == WRITERS * APPENDS,
        f"files left of them, compacted meanwhile and then vacuumed: {files}": files < APPENDS,
        f"of two builds past their grace, pruning leaves {builds}": builds == ["recipe-new"],
        "they take turns at a killed process's lock, each for longer than its lease": (
            holder.exitcode == -signal.SIGKILL and times == sorted(times)
        ),
    }


def _open(folder: Path) -> Lake:
    leases.LEASE_SECONDS = LEASE_SECONDS
    return Lake(folder, LAKE_URL)


def _die_holding_the_lock(folder: Path) -> None:
    with _open(folder).storage.exclusive("turn"):
        os.kill(os.getpid(), signal.SIGKILL)


def _write(folder: Path) -> tuple[bytes, tuple[float, float]]:
    with closing(_open(folder)) as lake:
        key = lake.pseudonym_key()
        for number in range(APPENDS):
            lake.append("rows", pa.table({"number": [number]}))
            if number % 5 == 4:
                with lake.storage.exclusive("compaction"):
                    lake.refresh()
                    lake.compact("rows")
        with lake.storage.exclusive("turn"):
            start = time.time()
            time.sleep(1.5 * LEASE_SECONDS)
            return key, (start, time.time())


def _tidy(folder: Path) -> tuple[int, list[str]]:
    """The files and builds that upkeep leaves, here without its wait for their readers."""
    with closing(_open(folder)) as lake:
        lake.vacuum("rows", at_once=True)
        builds = lake.storage.builds
        for inputs in ("old", "new"):
            (draft := builds.draft("built")).write_text(inputs)
            builds.accept(draft, builds.path("built", "recipe", inputs))
            time.sleep(1.1)  # S3 dates its objects to the second.
        with patch.object(bucket, "GRACE_SECONDS", 0):
            builds.prune()
    names = [Path(each["path"]) for each in from_url(LAKE_URL).list().collect()]
    files = [name for name in names if name.match("rows/*.parquet")]
    return len(files), [name.stem for name in names if name.match("tables/built/*")]
