"""Short runs of the studies in benchmarks/simulations, whose full results are in the docs."""

import numpy as np
import pytest
from benchmarks.simulations.__main__ import STUDIES


@pytest.mark.parametrize(
    ("study", "trials"),
    [
        ("verdicts", 50),
        ("pass-rate", 300),
        pytest.param("drift", 2000, marks=pytest.mark.slow),
    ],
)
def test_the_study_meets_its_target(study, trials):
    rows = list(STUDIES[study](np.random.default_rng(0), trials))

    assert rows
    assert [cells for cells, is_met in rows if not is_met] == []
