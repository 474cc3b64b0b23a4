"""Corrected rates on real ratings, beside the labels alone and beside CJE (`cje-eval`).

Each trial hides all but a random share of the labels. The truth is each system's pass rate on all
of them. The data is read from ../shared/data, or from $GOLDGATE_RATINGS.

Targets: intervals cover 93% to 98%; the error is on average no more than CJE's, and never above
that of the labels alone by more than noise; and the estimates take a tenth of CJE's time.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from benchmarks.simulations.study import Rows

from goldgate.stats.arrays import Codes, Flags, Floats, sum_by
from goldgate.stats.pass_rate import Rates, rates, tally
from goldgate.stats.predictor import Encoding, Predictor, fit
from goldgate.stats.sample import Sample

DATA = Path(os.environ.get("GOLDGATE_RATINGS", Path(__file__).parents[3] / "shared" / "data"))


@dataclass(frozen=True)
class Rated:
    name: str
    share: float
    """Of the items, those whose labels are shown."""
    systems: Codes
    passes: Floats
    votes: Floats
    """Whether the first and the second person pass each item. NaN where there is no second."""
    signals: Floats
    is_direct: Flags
    scores: Floats
    """From the one judge that CJE is given, from 0 to 1."""

    def learn(self, shown: Codes, sample: Sample) -> tuple[Predictor, Floats]:
        features = Encoding.of(self.signals[shown], self.is_direct)(self.signals)
        return fit(sample, features[shown], self.passes[shown], self.systems[shown]), features

    def by_goldgate(self, shown: Codes, weights: Floats | None = None) -> Rates:
        sample = Sample(np.ones(len(shown)) if weights is None else weights, np.arange(len(shown)))
        predictor, features = self.learn(shown, sample)
        totals = np.column_stack([sum_by(self.systems, column) for column in features.T])
        cells = self.systems[shown], 1.0 * np.bincount(self.systems), totals
        return rates(tally(sample, self.passes[shown], predictor, *cells))

    def for_cje(self, shown: Codes) -> dict[str, list[dict]]:
        labels, draws = dict(zip(shown, self.passes[shown], strict=True)), defaultdict(list)
        for item, (system, score) in enumerate(zip(self.systems, self.scores, strict=True)):
            own = draws[f"{system:03}"]
            own.append(
                {"prompt_id": str(len(own)), "judge_score": score, "oracle_label": labels.get(item)}
            )
        return dict(sorted(draws.items()))

    def means(self, kept: Codes | slice = slice(None)) -> Floats:
        return sum_by(self.systems[kept], self.passes[kept]) / np.bincount(self.systems[kept])


def by_cje(draws: dict[str, list[dict]]) -> Floats:
    from cje import analyze_dataset

    logging.getLogger("cje").setLevel(logging.CRITICAL)
    result = analyze_dataset(fresh_draws_data=draws)
    return np.array(result.estimates)[np.argsort(result.metadata["target_policies"])]


def cases() -> Iterator[Rated]:
    systems = pd.read_json(DATA / "d2t_spans/items.jsonl", lines=True).set_index("item_id")
    for judge in ("gpt4o", "o3-mini"):
        yield _read("d2t_spans", "error_free", judge, systems["version"])
    systems = pd.read_csv(DATA / "hanna/stories.csv").set_index("item_id")
    for key in ("coherence", "engagement"):
        yield _read("hanna", key, "chatgpt_p1", systems["system"])


def _read(name: str, key: str, judge: str, systems: pd.Series) -> Rated:
    share, lowest, pass_at, highest = (0.3, 1, 3, 5) if name == "hanna" else (0.2, 0, 1, 1)
    ratings = pd.read_csv(DATA / name / "ratings.csv")
    people, judges = (
        ratings[ratings["rater_kind"] == kind]
        .pivot(index="item_id", columns=["key", "rater"], values="score")
        .reindex(systems.index)
        for kind in ("human", "judge")
    )
    votes = people[key][["slot1", "slot2"]]
    label = people[key].mean(axis="columns") if name == "hanna" else votes["slot1"]
    scores = judges[key][judge].fillna(judges[key][judge].mean())
    return Rated(
        f"`{name}` {key}, {judge}",
        share,
        pd.factorize(systems)[0],
        (label >= pass_at).to_numpy(float),
        np.where(votes.isna(), np.nan, votes >= pass_at),
        np.dstack([judges.notna(), judges.fillna(0), judges >= pass_at]).astype(float),
        judges.columns.get_level_values("key") == key,
        ((scores - lowest) / (highest - lowest)).to_numpy(),
    )


def _shown(rng: np.random.Generator, rated: Rated) -> Codes:
    return np.flatnonzero(rng.random(len(rated.passes)) < rated.share)


def errors(rng: np.random.Generator, trials: int) -> Rows:
    """Root mean square error in points. CJE is slow, so there is one sample for every 50 trials."""
    found = []
    for rated in cases():
        one_judge = np.dstack([np.ones(len(rated.scores)), rated.scores, 0 * rated.scores])
        alike = Rated(**vars(rated) | {"signals": one_judge.swapaxes(0, 1), "is_direct": [True]})
        squares = defaultdict(list)
        for _ in range(max(trials // 50, 2)):
            shown = _shown(rng, rated)
            estimates = {
                "Labels alone": rated.means(shown),
                "CJE": by_cje(rated.for_cje(shown)),
                "Goldgate, that judge": alike.by_goldgate(shown).value,
                "Goldgate": rated.by_goldgate(shown).value,
            }
            for name, estimate in estimates.items():
                squares[name].append(np.mean((100 * (estimate - rated.means())) ** 2))
        found.append({name: np.sqrt(np.mean(each)) for name, each in squares.items()})
        excess = np.subtract(squares["Goldgate"], squares["Labels alone"])
        is_met = excess.mean() <= 2 * excess.std() / np.sqrt(len(excess))
        yield {"Data": rated.name} | {name: f"{v:.2f}" for name, v in found[-1].items()}, is_met
    mean = pd.DataFrame(found).mean()
    yield {"Data": "Mean"} | mean.map("{:.2f}".format).to_dict(), mean["Goldgate"] <= mean["CJE"]


def coverage(rng: np.random.Generator, trials: int) -> Rows:
    """Intervals are for the app, so each trial's runs are drawn from the items with replacement.

    The last column keeps the items fixed. There the shown labels are part of the truth, which
    makes any such interval cover more often.
    """
    for rated in list(cases())[1:]:
        n_items, truths, hits = len(rated.passes), rated.means(), defaultdict(list)
        for _ in range(max(trials // 10, 2)):
            drawn = rng.integers(n_items, size=n_items)
            arrays = ("systems", "passes", "signals")
            runs = Rated(**vars(rated) | {name: vars(rated)[name][drawn] for name in arrays})
            chances = rng.choice([0.4, 1.6], n_items) * rated.share
            weighted = np.flatnonzero(rng.random(n_items) < chances)
            few = np.flatnonzero(rng.random(n_items) < 10 * len(truths) / n_items)
            designs = {
                "Plain": runs.by_goldgate(_shown(rng, rated)),
                "Weights": runs.by_goldgate(weighted, 1 / chances[weighted]),
                "10 labels a system": runs.by_goldgate(few),
                "Fixed items": rated.by_goldgate(_shown(rng, rated)),
            }
            for name, found in designs.items():
                low, high = found.limits()
                hits[name] += list(((low <= truths) & (truths <= high))[found.n_reviewed > 0])
        shares = {name: np.mean(each) for name, each in hits.items()}
        cells = {"Data": rated.name.split(",")[0]} | {k: f"{v:.1%}" for k, v in shares.items()}
        yield cells, all(0.93 <= share <= 0.98 for share in shares.values())


def speed(rng: np.random.Generator, trials: int) -> Rows:
    """CPU seconds for ten versions' rates from 100,000 simulated runs, 1,000 of them labelled."""
    scores = rng.random(100_000)
    passes = 1.0 * (rng.random(len(scores)) < scores)
    signals = np.column_stack([np.ones(len(scores)), scores, scores > 0.5])[:, None]
    systems = np.arange(len(scores)) % 10
    rated = Rated("", 0.01, systems, passes, passes, signals, np.array([True]), scores)
    shown = _shown(rng, rated)
    draws = rated.for_cje(shown)
    by_cje({name: each[:500] for name, each in draws.items()})  # Its imports are not timed.
    times = [process_time()]
    rated.by_goldgate(shown).limits()
    times.append(process_time())
    by_cje(draws)
    own, other = np.diff([*times, process_time()])
    yield {"Goldgate": f"{own:.3f} s", "CJE": f"{other:.2f} s"}, own <= other / 10


def second_opinions(rng: np.random.Generator, trials: int) -> Rows:
    """How much more often a second person fails the most doubted fifth of the first one's passes.

    Target: 1.4 times chance, on average.
    """
    lifts = []
    for rated in list(cases())[1:]:
        first, second = rated.votes.T
        found = []
        for _ in range(max(trials // 50, 2)):
            shown = _shown(rng, rated)
            predictor, features = rated.learn(shown, Sample.simple(len(shown)))
            lone = np.setdiff1d(np.flatnonzero((first == 1) & ~np.isnan(second)), shown)
            lone = rng.permutation(lone)
            doubted = lone[np.argsort(predictor.predict(features[lone]))[: len(lone) // 5]]
            found.append(np.mean(1 - second[doubted]) / np.mean(1 - second[lone]))
        lifts.append(np.mean(found))
        yield {"Data": rated.name.split(",")[0], "Times chance": f"{lifts[-1]:.2f}"}, True
    yield {"Data": "Mean", "Times chance": f"{np.mean(lifts):.2f}"}, np.mean(lifts) >= 1.4
