"""A simulated app whose second version fails its free users, under a judge that hardly notices."""

import random
from collections import defaultdict

from support.story import Story

RUBRIC = {"grounded": {"scale": "binary"}, "polite": {"scale": "binary"}}


class Releases(Story):
    """`truths` holds whether each run is really grounded, by version."""

    def __init__(self, runs_a_day=60, **policy):
        super().__init__(RUBRIC, days=21, segments=["tier"], **policy)
        self.queue("Sample", role="calibration")
        self.truths, self.failed = defaultdict(list), set()
        rng = random.Random(1)
        for age in range(20, 0, -1):
            for number in range(runs_a_day):
                version, tier = "v1" if age > 8 else "v2", rng.choice(["free", "paid"])
                is_good = rng.random() < (0.35 if (version, tier) == ("v2", "free") else 0.92)
                run = self.run(age=age, metadata={"agent_version": version, "tier": tier})
                self.truths[version].append(is_good)
                is_caught = not is_good and rng.random() < (0.9 if version == "v1" else 0.2)
                judge = {"judge_version": "old" if age > 12 else "new"}
                self.feedback(run, "grounded", int(not is_caught), source="model", metadata=judge)
                self.feedback(run, "latency_ms", rng.paretovariate(0.2), source="api")
                if number % 3 == 0:
                    self.review(run, is_good, "Sample")
                elif is_caught and number % 3 == 1:
                    self.feedback(run, "grounded", 0, by="bob")
                    self.review(run, is_good, "Review")

    def review(self, run, is_good, queue):
        self.feedback(run, "grounded", int(is_good), by="ann")
        self.feedback(run, "polite", 1, by="ann")
        self.item(run, ["ann"], queue)
        if not is_good:
            self.failed.add(run["id"])
