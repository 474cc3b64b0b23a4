"""Where a fall is said to be, on seeded simulated reviews."""

from collections import Counter

import numpy as np
import pyarrow as pa

from goldgate.calibration.sampled import with_slices
from goldgate.quality.falls import evidence

CHANGE = {"key": "correct", "dimension": "version", "slice": "new", "baseline": "old"}


def places(new_rates, trials):
    """What is named when each category goes from 90% to its new rate, on 300 reviews a version."""
    found = Counter()
    for seed in range(trials):
        rng = np.random.default_rng(seed)
        rows = []
        for number, category in enumerate(rng.choice(list(new_rates), 600).tolist()):
            version = "new" if number % 2 else "old"
            values = {"day": "2026-01-01", "version": version, "category": category}
            passes = rng.random() < (new_rates[category] if version == "new" else 0.9)
            slices = [{"dimension": name, "slice": value} for name, value in values.items()]
            rows.append({"run_id": str(number), "human_passes": 1.0 * passes, "slices": slices})
        reviews = with_slices(pa.Table.from_pylist(rows)).assign(key="correct", weight=1.0)
        found[evidence(CHANGE, reviews).get("concentrated_in")] += 1
    return found


def test_a_fall_in_two_categories_names_both():
    found = places({"a": 0.9, "b": 0.5, "c": 0.9, "d": 0.5, "e": 0.9}, 10)

    assert found["category b and d"] >= 8


def test_an_even_fall_seldom_blames_a_category():
    assert places(dict.fromkeys("abcde", 0.72), 20)[None] >= 18
