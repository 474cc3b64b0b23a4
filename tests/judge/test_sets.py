import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldgate.judge.examples import example_block, select_examples
from goldgate.judge.groups import fingerprint, group
from goldgate.judge.sides import FEW_SHOT, HELD_OUT, Placement, build_sets
from goldgate.policy.judge import Judge
from goldgate.services.models import estimate_tokens
from support.judging import CORRECT, labelled, question

QUESTION = "My parcel arrived on Tuesday with a cracked lid, so can you send me a replacement"


def sentence(seed, length=14):
    return " ".join(f"w{n}" for n in random.Random(seed).sample(range(5000), length))


def n_groups(*inputs):
    return len(set(group([fingerprint(str(i), None, x) for i, x in enumerate(inputs)]).values()))


def sets_of(runs, remembered=(), **policy):
    return build_sets(runs, remembered, [CORRECT], dict, Judge(**policy))


def examples_of(pool, questions=(CORRECT,), max_examples=6, max_tokens=4000):
    groups = {run.run_id: run.thread_id or run.run_id for run in pool}
    limits = {"max_examples": max_examples, "max_tokens": max_tokens}
    return select_examples(pool, groups, questions, dict, **limits)


@pytest.mark.parametrize(
    "twin",
    [
        f"  {QUESTION.upper()}?! ",
        f"{QUESTION} please",
        QUESTION.replace("Tuesday", "Friday"),
        {"messages": [{"role": "user", "content": QUESTION, "id": "7"}]},
        [{"role": "system", "content": sentence(1, 200)}, {"type": "human", "content": QUESTION}],
    ],
)
def test_nearly_the_same_input_is_one_group(twin):
    assert n_groups({"question": QUESTION}, twin) == 1


def test_request_ids_and_times_do_not_tell_the_same_question_apart():
    stamps = [{"requestId": sentence(n, 5), "timestamp": f"2026-12-0{n}"} for n in (1, 2)]
    assert n_groups(*({"question": "Where is my parcel?"} | stamp for stamp in stamps)) == 1
    assert n_groups(*stamps) == 2


def test_text_without_spaces_is_compared_by_character():
    assert (
        n_groups("我的包裹星期二到了盖子裂了可以换一个吗", "我的包裹星期三到了盖子裂了可以换一个吗")
        == 1
    )


def test_different_inputs_are_different_groups():
    assert n_groups("Where is order 1041?", "Where is order 1042?", QUESTION, "👍", "👎", {}) == 6
    assert n_groups() == 0


def test_a_shared_preamble_does_not_join_everything():
    inputs = [f"{sentence('preamble', 300)} {sentence(n)}" for n in range(40)]
    assert n_groups(*inputs, f"{inputs[0]} thanks") == 40


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.randoms(use_true_random=True))
def test_no_leak_over_many_refreshes(rng):
    """Topics and threads are the simulation's own, so the check does not rest on `group`."""
    live, topic, remembered = {}, {}, []
    seen = {FEW_SHOT: set(), HELD_OUT: set()}
    for _ in range(12):
        for _ in range(rng.randint(5, 15)):
            number = rng.randrange(100_000)  # ids arrive in no order, so groups change names
            about = rng.randrange(150)
            run = labelled(
                number,
                rng.choice([str.upper, str.title, "{} please".format, str])(sentence(about)),
                passes=rng.random() < 0.7,
                thread_id=f"thread-{rng.randrange(80)}" if rng.random() < 0.3 else None,
                is_calibration=rng.random() < 0.6,
            )
            if topic.setdefault(run.run_id, about) == about:
                live[run.run_id] = run
        for run in rng.sample(list(live.values()), 3):
            live[run.run_id] = replace(
                run,
                answers={"correct": 1 - run.answers["correct"]},
                is_calibration=not run.is_calibration,
                is_adjudicated=True,
            )
        for run_id in rng.sample(list(live), 2):
            del live[run_id]
        sets = sets_of(list(live.values()), remembered, few_shot_max=5, held_out_max=30)
        remembered += sets.placements
        for split, runs in ((FEW_SHOT, sets.few_shot), (HELD_OUT, sets.held_out)):
            seen[split] |= {m for run in runs for m in (topic[run.run_id], run.thread_id)} - {None}
        assert not seen[FEW_SHOT] & seen[HELD_OUT]
        assert all(run.is_calibration for run in sets.held_out)
    assert min(map(len, seen.values())) >= 5


def test_a_group_tied_to_both_sides_serves_neither():
    shown, tested = labelled(1, thread_id="t"), labelled(2, is_calibration=True)
    remembered = [
        Placement(fingerprint(run.run_id, run.thread_id, run.case["inputs"]), split)
        for run, split in ((shown, FEW_SHOT), (tested, HELD_OUT))
    ]
    assert sets_of([shown, tested], remembered).held_out == [tested]
    bridged = sets_of([shown, tested, labelled(3, "question2", thread_id="t")], remembered)
    assert bridged.few_shot == bridged.held_out == []


def test_held_out_runs_are_chosen_without_looking_at_labels():
    runs = [labelled(n, passes=n % 5 > 0, is_calibration=True) for n in range(200)]
    flipped = [replace(run, answers={"correct": 0.0}, is_adjudicated=True) for run in runs]
    first, second = ([run.run_id for run in sets_of(rs).held_out] for rs in (runs, flipped))
    assert first == second
    assert 150 < len(first) < 190


def test_a_second_refresh_changes_nothing():
    runs = [labelled(n, passes=n % 5 > 0, is_calibration=n % 2 == 0) for n in range(100)]
    first = sets_of(runs)
    assert sets_of(runs[::-1], first.placements) == first


def test_examples_cover_rare_failures_and_every_length():
    pool = [labelled(n, answer="word " * (n % 3 * 20), passes=n >= 6) for n in range(120)]
    kinds = {(r.answers["correct"], len(r.case["outputs"]["answer"])) for r in examples_of(pool)}
    assert len(kinds) == 6


def test_examples_cover_levels_and_categories():
    stars = question("stars", "ordinal", min=1, max=5, pass_at=4)
    tone = question("tone", "categorical", categories=("curt", "plain", "warm"))
    pool = [
        labelled(n, answers={"stars": min(1 + n, 5), "tone": tone.rules.categories[min(n // 2, 2)]})
        for n in range(60)
    ]
    chosen = examples_of(pool, [stars, tone])
    assert {run.answers["stars"] for run in chosen} == {1, 2, 3, 4, 5}
    assert {run.answers["tone"] for run in chosen} == set(tone.rules.categories)


def test_examples_prefer_mistakes_and_recent_adjudications():
    pool = [labelled(n, judged={"correct": 1.0}) for n in range(30)]
    pool[3] = replace(pool[3], judged={"correct": 0.0})
    pool[1], pool[25] = (replace(pool[n], is_adjudicated=True) for n in (1, 25))
    assert examples_of(pool, max_examples=2) == [pool[3], pool[25]]


def test_examples_keep_to_the_budget_and_to_one_for_each_group():
    pool = [labelled(n, answer="é" * 20 * n, thread_id=f"t{n // 3}") for n in range(60)]
    chosen = examples_of(pool, max_examples=50, max_tokens=900)
    assert 450 < estimate_tokens(example_block(chosen, [CORRECT], dict)) <= 900
    assert len({run.thread_id for run in chosen}) == len(chosen)
