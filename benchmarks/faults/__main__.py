import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from benchmarks.faults.site import Broken
from benchmarks.faults.storm import profile_of, run_clean, run_seed


@click.command()
@click.option("--seeds", default=200, show_default=True, help="How many seeds to run.")
@click.option("--first", default=0, show_default=True, help="The first seed.")
@click.option("--at-once", default=2, show_default=True, help="Seeds that run side by side.")
@click.option("--whole", is_flag=True, help="Run Dagster's jobs, with every asset. Much slower.")
def main(seeds: int, first: int, at_once: int, whole: bool) -> None:
    """Runs the loop among faults, and fails if any seed ends unlike a clean run."""
    chosen = range(first, first + seeds)
    with TemporaryDirectory() as kept, ThreadPoolExecutor(at_once) as pool:
        cleans = {
            profile: pool.submit(run_clean, profile, whole, Path(kept))
            for profile in sorted(set(map(profile_of, chosen)))
        }

        def attempt(seed: int) -> Counter[str]:
            try:
                struck = run_seed(seed, cleans[profile_of(seed)].result())
            except Broken as broken:
                click.echo(f"seed {seed}: BROKEN\n{broken}")
                return Counter({"seeds broken": 1})
            click.echo(f"seed {seed}: same as a clean run, after {dict(+struck)}")
            return struck + Counter({"seeds the same as a clean run": 1})

        totals = sum(pool.map(attempt, chosen), Counter[str]())
    for name, count in sorted(totals.items()):
        click.echo(f"{count:6} {name}")
    sys.exit(bool(totals["seeds broken"]))


main()
