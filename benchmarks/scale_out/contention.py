"""Forces the collisions that a backfill meets only by chance."""

import os
import signal
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import pyarrow as pa
from benchmarks.scale_out.servers import BUCKET
from deltalake import DeltaTable

from goldgate.lake import leases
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
    rows = DeltaTable(f"{LAKE_URL}/rows").to_pyarrow_table(engine="datafusion").num_rows
    times = [moment for turn in sorted(turns) for moment in turn]
    return {
        f"{WRITERS} writers agree on one pseudonym key": len(set(keys)) == 1,
        f"{rows} of their {WRITERS * APPENDS} appends are stored": rows == WRITERS * APPENDS,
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
        with lake.storage.exclusive("turn"):
            start = time.time()
            time.sleep(1.5 * LEASE_SECONDS)
            return key, (start, time.time())
