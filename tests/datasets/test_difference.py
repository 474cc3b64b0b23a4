"""Wanted minus live, and the splits that an example is wanted in."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from goldgate.api.datasets import Example
from goldgate.datasets.examples import assign_splits
from goldgate.mirror.difference import Outline, Wanted, difference
from goldgate.mirror.identity import content_hash, example_id
from goldgate.policy.dataset import Dataset, Traits

DATASET = "7b0c1c0e-3a53-4c7e-9d57-0d8a3f1f6a11"
KEYS = st.sampled_from("abcde")
EXAMPLES = st.builds(lambda answer: Example({"q": 1}, {"a": answer}), st.sampled_from([1, True, 2]))


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(KEYS, EXAMPLES), st.dictionaries(st.tuples(KEYS, st.integers(0, 2)), EXAMPLES)
)
def test_applying_the_difference_leaves_none(wanted, by_generation):
    live = {example_id(DATASET, *name): example for name, example in by_generation.items()}
    changes = differing(wanted, live)
    after = {id_: each for id_, each in live.items() if id_ not in changes.remove}
    after |= {id_: wanted[key] for id_, key in changes.update.items()}
    after |= {example_id(DATASET, key, 3): wanted[key] for key in changes.create}
    assert sorted(map(repr, after.values())) == sorted(map(repr, wanted.values()))
    assert not differing(wanted, after)


def differing(examples, live):
    wanted = Wanted.of(examples)
    outlines = {id_: Outline.of(each, wanted.own_keys) for id_, each in live.items()}
    return difference(DATASET, wanted.outlines, outlines)


def test_what_counts_as_a_change():
    wanted = Example({"a": 1.0, "b": 2}, {}, {"approver": None})

    def is_updated(**edits):
        live = {example_id(DATASET, "run"): replace(wanted, **edits)}
        return bool(differing({"run": wanted}, live).update)

    assert not is_updated(inputs={"b": 2, "a": 1}, metadata={"note": "theirs"})
    assert is_updated(inputs={"a": True, "b": 2})
    assert is_updated(splits=frozenset({"holdout"}))
    assert is_updated(metadata={"approver": "someone"})


@pytest.mark.parametrize(
    ("facts", "splits"),
    [
        ({}, ["regression"]),
        ({"state": "adjudicated"}, ["edge-case", "regression"]),
        ({"is_calibration": True}, ["regression"]),
        ({"metadata": {"severity": "Critical"}}, ["critical", "regression"]),
        ({"metadata": {"tier": "1"}, "is_corrected": True}, ["regression", "vip"]),
        ({"metadata": {"tier": "1"}}, ["regression"]),
    ],
)
def test_own_rules_join_the_defaults(facts, splits):
    rules = {"vip": {"metadata": {"tier": 1}, "corrected": True}, "calibration": []}
    assert assign_splits(Dataset(holdout_share=0, splits=rules), Traits(**facts), "h") == splits


def test_the_holdout_is_apart_and_only_grows_with_its_share():
    def held_out(share, **facts):
        assigned = [
            assign_splits(Dataset(holdout_share=share), Traits(**facts), str(n))
            for n in range(1000)
        ]
        assert all(splits == ["holdout"] for splits in assigned if "holdout" in splits)
        return {n for n, splits in enumerate(assigned) if "holdout" in splits}

    assert 160 < len(held_out(0.2)) < 240
    assert held_out(0.2) == held_out(0.2, state="adjudicated") < held_out(0.3)
    assert held_out(0.2, tags=["critical"]) == set()


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ({"holdout": {}}, "holdout_share"),
        ({"vip": None}, "no rule"),
        ({"vip": {"tag": "a"}}, "'tags'"),
    ],
)
def test_a_mistaken_split_is_refused(splits, message):
    with pytest.raises(ValidationError, match=message):
        Dataset(splits=splits)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1.0, 1),
        ([2.0, 0.5], [2, 0.5]),
        ({"b": -3.0, "a": "1.0"}, {"a": "1.0", "b": -3}),
        (1e16, 10**16),
    ],
)
def test_a_whole_number_has_one_hash_however_a_server_writes_it(one, other):
    assert content_hash(one) == content_hash(other) != content_hash(str(other))
