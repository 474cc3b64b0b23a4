import numpy as np

from goldgate.stats.favour import better_cut_off, favour
from goldgate.stats.sample import Sample

SAMPLE = Sample.simple(300)


def test_a_fair_judge_is_seldom_accused_of_favouring_a_worse_slice():
    rng, is_in, accused = np.random.default_rng(0), np.arange(300) < 40, 0
    for _ in range(400):
        human = 1.0 * (rng.random(300) < np.where(is_in, 0.5, 0.9))
        judge = 1.0 * (rng.random(300) < 0.4 + 0.55 * human)
        gap = favour(SAMPLE, judge, human, is_in, 0.05)
        accused += not gap.low <= 0 <= gap.high

    assert 2 <= accused <= 28


def test_no_cut_off_is_offered_to_a_judge_that_has_the_right_one_or_knows_nothing():
    rng, offers = np.random.default_rng(0), []
    for _ in range(100):
        scores = rng.random(300)
        for chances in (scores, np.full(300, 0.9)):
            human = 1.0 * (rng.random(300) < chances)
            offers.append(better_cut_off(SAMPLE, scores, 1.0 * (scores > 0.5), human))

    assert sum(map(bool, offers)) <= 10
