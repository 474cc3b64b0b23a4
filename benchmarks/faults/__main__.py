import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from benchmarks.faults.site import Broken
from benchmarks.faults.storm import profile_of, run_clean, run_crowd, run_seed


@click.command()
@click.option("--seeds", default=200, show_default=True, help="How many seeds to run.")
@click.option("--first", default=0, show_default=True, help="The first seed.")
@click.option("--only", multiple=True, type=int, help="Just this seed. May be repeated.")
@click.option("--at-once", default=2, show_default=True, help="Seeds that run side by side.")
@click.option("--whole", is_flag=True, help="Run Dagster's jobs, with every asset. Much slower.")
def main(seeds: int, first: int, only: tuple[int, ...], at_once: int, whole: bool) -> None:
    """Runs the loop among faults, and fails if any seed ends unlike a clean run."""
    chosen, started, broken = only or range(first, first + seeds), time.monotonic(), []
    run_crowd()
    with TemporaryDirectory() as kept, ThreadPoolExecutor(at_once) as pool:
        cleans = {
            profile: pool.submit(run_clean, profile, whole, Path(kept))
            for profile in sorted(set(map(profile_of, chosen)))
        }

        def attempt(seed: int) -> Counter[str]:
            try:
                struck = run_seed(seed, cleans[profile_of(seed)].result())
            except Exception as error:
                why = error if isinstance(error, Broken) else traceback.format_exc()
                click.echo(f"seed {seed}: BROKEN\n{why}")
                broken.append(seed)
                return Counter()
            click.echo(f"seed {seed}: same as a clean run, after {dict(+struck)}")
            return struck

        totals = sum(pool.map(attempt, chosen), Counter[str]())
    same, minutes = len(chosen) - len(broken), (time.monotonic() - started) / 60
    click.echo(
        f"\n{same} of {len(chosen)} seeds ended as a clean run does, in {minutes:.1f} minutes."
    )
    click.echo(f"\n| In the {same} | Count |\n|---|---|")
    for name, count in sorted(totals.items()):
        click.echo(f"| {name.capitalize()} | {count:,} |")
    if broken:
        sys.exit(f"\nBroken seeds: {sorted(broken)}")


main()
