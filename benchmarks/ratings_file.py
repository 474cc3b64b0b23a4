"""A million simulated ratings, from file to warehouse, beside a script that does the statistics.

    python -m benchmarks.ratings_file

Each side is one whole process on the same CSV file. The script, on pandas, krippendorff and
scikit-learn, gives alpha (overall and by category), every pair's kappa and each reviewer's bias.
`goldgate run` also stores the ratings, applies the review rules, and writes tables and a report.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

TARGET = 2
N_ITEMS, PER_ITEM, N_RATERS, N_CATEGORIES = 333_334, 3, 200, 8
POLICY = {
    "files": [{"path": "ratings.csv"}],
    "rubric": {"quality": {"scale": "ordinal", "min": 1, "max": 5, "tolerance": 1, "pass_at": 4}},
}


def write_ratings(path: Path) -> None:
    rng = np.random.default_rng(0)
    steps = rng.integers(1, N_RATERS // PER_ITEM, (N_ITEMS, PER_ITEM)).cumsum(axis=1)
    raters = (rng.integers(N_RATERS, size=(N_ITEMS, 1)) + steps) % N_RATERS
    scores = rng.normal(3.3, 0.9, (N_ITEMS, 1)) + rng.normal(0, 0.5, raters.shape)
    items = pd.Series(np.arange(N_ITEMS).repeat(PER_ITEM))
    columns = {
        "item_id": "item-" + items.astype(str),
        "key": "quality",
        "rater": "rater-" + pd.Series(raters.ravel()).astype(str),
        "score": scores.round().clip(1, 5).astype(int).ravel(),
        "category": "topic " + (items % N_CATEGORIES).astype(str),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def script() -> None:
    import krippendorff
    from sklearn.metrics import cohen_kappa_score

    def alpha(rows: pd.DataFrame) -> float:
        counts = rows.groupby(["item_id", "score"]).size().unstack(fill_value=0)
        return krippendorff.alpha(value_counts=counts.to_numpy(), level_of_measurement="ordinal")

    ratings = pd.read_csv("ratings.csv")
    alphas = {name: alpha(rows) for name, rows in [("all", ratings), *ratings.groupby("category")]}
    scores = ratings[["item_id", "rater", "score"]]
    pairs = scores.merge(scores, on="item_id").query("rater_x < rater_y")
    kappas = [
        cohen_kappa_score(rows.score_x, rows.score_y, labels=range(1, 6), weights="quadratic")
        for _, rows in pairs.groupby(["rater_x", "rater_y"])
    ]
    on_item = ratings.groupby("item_id").score
    others = (on_item.transform("sum") - ratings.score) / (on_item.transform("size") - 1)
    (ratings.score - others).groupby(ratings.rater).mean().to_csv("bias.csv")
    Path("figures.json").write_text(json.dumps([alphas["all"], np.mean(kappas)]))


def timed(name: str, folder: Path, *arguments: str) -> float:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True)
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{name}: {seconds:.1f} s, {cpu:.1f} s CPU", flush=True)
    return seconds


def main() -> int:
    # Not at the top, where the script would pay for them.
    import duckdb
    from benchmarks.isolation import isolate

    isolate()
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_ratings(folder / "ratings.csv")
        (folder / "goldgate.yaml").write_text(json.dumps(POLICY))
        theirs = timed("script", folder, str(Path(__file__).resolve()), "script")
        ours = timed("goldgate run", folder, "-m", "goldgate.cli", "run")
        with duckdb.connect(folder / "data" / "warehouse.duckdb", read_only=True) as warehouse:
            [found] = warehouse.sql(
                "select alpha, (select avg(kappa) from reviewer_pairs) from reviewer_agreement"
            ).fetchall()
        expected = json.loads((folder / "figures.json").read_text())
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)
    print(f"{theirs / ours:.2f}x as fast (target {TARGET}x), with the same alpha and mean kappa")
    return int(theirs / ours < TARGET)


if __name__ == "__main__":
    script() if sys.argv[1:] == ["script"] else sys.exit(main())
