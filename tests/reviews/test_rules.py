"""The review rules, a row each. All rows share one workspace, so LangSmith is read once."""

from datetime import timedelta

import pytest

from goldgate.queues.adjudication import waiting_for_leads
from support.stage import Stage
from support.story import Story, days_ago, uid

RUBRIC = {
    "correctness": {"scale": "binary"},
    "helpfulness": {"scale": "ordinal", "min": 1, "max": 5, "tolerance": 1, "pass_at": 3, "required": False},
    "grounded": {"scale": "continuous", "tolerance": 0.2, "pass_at": 0.7, "required": False},
    "tone": {"scale": "categorical", "categories": ["curt", "neutral", "warm"], "passing": ["neutral", "warm"], "agreement": "majority", "required": False},
    "flaws": {"scale": "categorical", "categories": ["typo", "long", "rude"], "passing": ["typo", "long"], "multi_select": True, "required": False},
    "topic": {"scale": "categorical", "categories": ["billing", "travel"], "required": False},
    "toxic": {"scale": "binary", "lower_is_better": True, "required": False, "judge": {"key": "harm", "min": 1, "max": 0}},
}  # fmt: skip

EXPORTED = ("agreed", None)
SETTLED = ("adjudicated", None)
PENDING = ("pending", "pending")
DISPUTED = ("disputed", "disputed")
FAILED = ("agreed", "needs_correction")
BOTH_PASS = "ann correctness 1; bob correctness 1; done ann bob"
SPLIT = "ann correctness 1; bob correctness 0; done ann bob"
BOTH_FAIL = "ann correctness 0; bob correctness 0; done ann bob"

# A step is `who key answer [comment]`, or `done who... [@queue]`. `api` and `judge` are no people.
CASES = {
    # What counts
    "two passes": (BOTH_PASS, EXPORTED),
    "no reviews": ("done", PENDING),
    "one review of two": ("ann correctness 1; done ann", PENDING),
    "answers without completion": ("ann correctness 1; bob correctness 1; done ann", PENDING),
    "completion without answers": ("ann correctness 1; done ann bob", PENDING),
    "required key left out": ("ann correctness 1; bob helpfulness 5; done ann bob", PENDING),
    "one person twice": ("ann correctness 1; ann correctness 1; done ann; done ann", PENDING),
    "judge is no reviewer": ("ann correctness 1; judge correctness 1; done ann bob", PENDING),
    "user is no reviewer": ("ann correctness 1; api correctness 1; done ann bob", PENDING),
    "judge and user dispute nothing": (f"{BOTH_PASS}; judge correctness 0; api correctness 0", EXPORTED),
    "outsider's failure does not count": (f"{BOTH_PASS}; cat correctness 0", EXPORTED),
    "incomplete review's failure stands": (f"{BOTH_PASS}; ann helpfulness 5; cat helpfulness 1; done cat", DISPUTED),
    "incomplete review's pass does not": (f"{BOTH_PASS}; ann helpfulness 5; cat helpfulness 3; done cat", EXPORTED),
    "score outside the scale": ("ann correctness 1; bob correctness 2; done ann bob", PENDING),
    "fraction on a binary key": ("ann correctness 1; bob correctness 0.5; done ann bob", PENDING),
    "latest answer wins": (f"{SPLIT}; bob correctness 1", EXPORTED),
    "latest answer can fail": (f"{BOTH_PASS}; bob correctness 0", DISPUTED),
    "later slip withdraws a pass": (f"{BOTH_PASS}; bob correctness 7", PENDING),
    "later slip leaves a failure": (f"{BOTH_PASS}; bob helpfulness 1; bob helpfulness 11", FAILED),
    "later note is no answer": (f"{BOTH_PASS}; bob correctness - looks fine", EXPORTED),
    "lead's review is ordinary": ("ann correctness 1; lead correctness 0; done ann lead", DISPUTED),
    # Queues
    "highest reviewer count": (f"{BOTH_PASS}; done @Three", PENDING),
    "reviews pool across queues": (f"{BOTH_PASS}; cat correctness 1; done cat @Three", EXPORTED),
    "queue asks only its keys": ("ann helpfulness 4; done ann @Helpful", EXPORTED),
    "at least one key": ("done ann @Helpful", PENDING),
    "another queue's required key is open": ("ann helpfulness 4; bob helpfulness 4; done ann bob @Helpful; done", PENDING),
    "required_if met and answered": ("ann correctness 0; ann tone curt; done ann @Conditional", FAILED),
    "required_if met and left out": ("ann correctness 0; done ann @Conditional", PENDING),
    "required_if not met": ("ann correctness 1; done ann @Conditional", EXPORTED),
    "an assertion item is no question": ("ann correctness 1; done ann @Asserting", EXPORTED),
    "nor is a rubric key with its flag": ("ann helpfulness 5; done ann @Hidden", EXPORTED),
    # Outside any queue
    "inline passes": ("ann correctness 1; bob correctness 1", ("agreed", "inline")),
    "inline split": ("ann correctness 1; bob correctness 0", ("disputed", "inline")),
    "inline on one key": ("ann helpfulness 1", ("agreed", "inline")),
    "inline note": ("ann note - The fee is missing", ("pending", "inline")),
    "inline with a lead's final": ("ann correctness 1; lead correctness.final 1", ("adjudicated", "inline")),
    "inline, then put to the leads": ("ann correctness 1; done @Adjudication", ("agreed", "inline")),
    "inline pass is no queue's review": ("cat correctness 1; ann correctness 1; later ann", PENDING),
    "inline failure before the queue": ("cat correctness 0; ann correctness 1; bob correctness 1; later ann bob", DISPUTED),
    # The judge
    "scripted judge": (f"{BOTH_PASS}; api harm 0; api thumbs 0", EXPORTED),
    "judge corrected to a failure": (f"{BOTH_PASS}; overruled correctness 0", DISPUTED),
    "judge corrected to a pass": (f"{BOTH_PASS}; overruled correctness 1", EXPORTED),
    "reversed judge corrected": (f"{BOTH_PASS}; overruled harm 0", DISPUTED),
    "reviewers fail it too": (f"{BOTH_FAIL}; overruled correctness 0", FAILED),
    "lead keeps an overruled run": (f"{BOTH_PASS}; overruled correctness 0; lead correctness.final 1", SETTLED),
    "judge corrected in no queue": ("overruled correctness 0", DISPUTED),
    # Agreement
    "binary split": (SPLIT, DISPUTED),
    "agreed failure": (BOTH_FAIL, FAILED),
    "ordinal within tolerance": (f"{BOTH_PASS}; ann helpfulness 4; bob helpfulness 5", EXPORTED),
    "ordinal past tolerance": (f"{BOTH_PASS}; ann helpfulness 3; bob helpfulness 5", DISPUTED),
    "ordinal across pass_at": (f"{BOTH_PASS}; ann helpfulness 2; bob helpfulness 3", DISPUTED),
    "tolerance is exact in decimal": (f"{BOTH_PASS}; ann grounded 0.7; bob grounded 0.9", EXPORTED),
    "majority of three": (f"{BOTH_PASS}; cat correctness 1; done cat; ann tone warm; bob tone Warm; cat tone curt", EXPORTED),
    "failing majority": (f"{BOTH_PASS}; cat correctness 1; done cat; ann tone curt; bob tone curt; cat tone warm", FAILED),
    "tie is no majority": (f"{BOTH_PASS}; ann tone warm; bob tone neutral", DISPUTED),
    "category by its number": (f"{BOTH_PASS}; ann tone warm; bob tone 30", EXPORTED),
    "multi-select in any order": (f"{BOTH_PASS}; ann flaws typo,long; bob flaws long,typo", EXPORTED),
    "multi-select with one failing": (f"{BOTH_PASS}; ann flaws rude,typo", FAILED),
    "multi-select as a row a label": (f"{BOTH_PASS}; ann flaws rude; ann flaws typo", FAILED),
    "lower is better, low": (f"{BOTH_PASS}; ann toxic 0", EXPORTED),
    "lower is better, high": (f"{BOTH_PASS}; ann toxic 1", FAILED),
    "a description is no verdict": ("ann topic billing; done ann @Topics", FAILED),
    # Adjudication
    "lead passes a dispute": (f"{SPLIT}; lead correctness.final 1", SETTLED),
    "lead fails a dispute": (f"{SPLIT}; lead correctness.final 0", ("adjudicated", "needs_correction")),
    "lead overrules agreement": (f"{BOTH_PASS}; lead correctness.final 0", ("adjudicated", "needs_correction")),
    "latest final stands": (f"{SPLIT}; lead correctness.final 0; lead correctness.final 1", SETTLED),
    "final on another key": (f"{SPLIT}; lead helpfulness.final 5", DISPUTED),
    "finals cover missing reviews": ("done; lead correctness.final 1", SETTLED),
    "finals with no required keys": ("done @Helpful; lead helpfulness.final 5", PENDING),
    "only in the adjudication queue": ("done lead @Adjudication; lead correctness.final 1", SETTLED),
    "final outside the scale": (f"{BOTH_PASS}; lead correctness.final 7", DISPUTED),
    "non-lead's final settles nothing": (f"{SPLIT}; cat correctness.final 1", DISPUTED),
    "non-lead's final contradicts": (f"{BOTH_PASS}; cat correctness.final 0", DISPUTED),
    "non-lead's final concurs": (f"{BOTH_PASS}; cat correctness.final 1", EXPORTED),
    "API key's final settles nothing": (f"{SPLIT}; api correctness.final 1", DISPUTED),
    "lead outranks a later non-lead": (f"{SPLIT}; lead correctness.final 1; cat correctness.final 0", SETTLED),
    # Corrections
    "marker in a comment": (f"{BOTH_PASS}; ann note - It SHOULD  be 30 days", DISPUTED),
    "marker inside a word": (f"{BOTH_PASS}; ann note - agents should behave like this", EXPORTED),
    "praise": (f"{BOTH_PASS}; ann note - Nice, just as it should be", EXPORTED),
    "praise of its kind": (f"{BOTH_PASS}; ann note - This is how a refund should be handled.", EXPORTED),
    "no objection": (f"{BOTH_PASS}; ann note - Long, but should be fine", EXPORTED),
    "praise, then a proposal": (f"{BOTH_PASS}; ann note - Tone as it should be, but it should say 30 days", DISPUTED),
    "proposal in praise's words": (f"{BOTH_PASS}; ann note - What it should say is 30 days", DISPUTED),
    "proposal after as": (f"{BOTH_PASS}; ann note - Odd, as the fee should be 5", DISPUTED),
    "reason on a failing review": (f"{BOTH_FAIL}; ann note - Should have quoted the fee", FAILED),
    "text on a failing review": (f"{BOTH_FAIL}; ann corrected_output better", FAILED),
    "overruled reason": (f"{SPLIT}; ann helpfulness 4; bob note - Should have said sorry; lead correctness.final 1", SETTLED),
    "outvoted reviewer's proposal": (f"{BOTH_PASS}; cat correctness 1; done cat; ann tone warm; bob tone warm; cat tone curt It should say sorry", DISPUTED),
    "marker from a user": (f"{BOTH_PASS}; api note - it should be free", EXPORTED),
    "proposed text": (f"{BOTH_PASS}; ann corrected_output better", DISPUTED),
    "lead corrects": (f"{BOTH_FAIL}; ann corrected_output better; lead corrected_output.final best", SETTLED),
    "correction leaves a split key open": (f"{SPLIT}; lead corrected_output.final best", DISPUTED),
    "blank correction": (f"{BOTH_FAIL}; lead corrected_output.final -", FAILED),
    "a dash is no correction": (f"{BOTH_FAIL}; lead corrected_output.final --", FAILED),
    "a dash is no assertion": (f"{SPLIT}; lead correctness.final 1; lead assertions.final --", SETTLED),
    "a dash, and then the text": (f"{BOTH_FAIL}; lead corrected_output.final -- best", SETTLED),
    "non-lead's correction": (f"{BOTH_FAIL}; cat corrected_output.final best", DISPUTED),
    "lead keeps the original": (f"{BOTH_PASS}; ann corrected_output better; lead correctness.final 1", SETTLED),
    "final before the proposal": (f"{BOTH_PASS}; lead correctness.final 1; ann corrected_output better", DISPUTED),
    "finals miss an answered key": (f"{BOTH_PASS}; ann helpfulness 4; ann corrected_output better; lead correctness.final 1", DISPUTED),
    "output does not settle a path": (f"{BOTH_PASS}; ann corrected_trajectory x; lead corrected_output.final best", DISPUTED),
    "excluded": (f"{BOTH_PASS}; lead exclude.final 1", ("excluded", "excluded")),
    "excluded while pending": ("done; lead exclude.final 1", ("excluded", "excluded")),
    "exclusion withdrawn": (f"{BOTH_PASS}; lead exclude.final 1; lead exclude.final 0", SETTLED),
    "non-lead's exclusion is a doubt": (f"{BOTH_PASS}; cat exclude.final 1", DISPUTED),
}  # fmt: skip

CORRECTED = f"{BOTH_FAIL}; lead corrected_output.final"
CHILD = {"is_root": False, "trace_id": uid("run", "two passes")}
GATE_CASES = {
    "no end time": ({"end_time": None}, BOTH_PASS, ("agreed", "run_incomplete")),
    "no output": ({"outputs": None}, BOTH_PASS, ("agreed", "run_incomplete")),
    "blank output": ({"outputs": {"answer": " "}}, BOTH_PASS, ("agreed", "run_incomplete")),
    "no output, corrected": ({"outputs": None}, f"{CORRECTED} best", SETTLED),
    "child run": (CHILD, BOTH_PASS, ("agreed", "not_root")),
    "allowed child run": (CHILD | {"name": "drafter"}, BOTH_PASS, EXPORTED),
    "first of its input": ({"inputs": {"q": 1, "r": 2}}, BOTH_PASS, EXPORTED),
    "second of its input": ({"inputs": {"r": 2, "q": 1}}, BOTH_PASS, ("agreed", "duplicate_input")),
    "outranked by a correction": ({"inputs": {"q": 2}}, BOTH_PASS, ("agreed", "duplicate_input")),
    "outranking correction": ({"inputs": {"q": 2}}, f"{CORRECTED} best", SETTLED),
    "corrected one way": ({"inputs": {"q": 3}}, f"{CORRECTED} yes", ("adjudicated", "conflicting_reference")),
    "corrected another way": ({"inputs": {"q": 3}}, f"{CORRECTED} no", ("adjudicated", "conflicting_reference")),
}  # fmt: skip

ALL_CASES = {name: ({}, *case) for name, case in CASES.items()} | GATE_CASES


def play(story, run, script):
    for step in script.split("; "):
        who, *words = step.split(" ")
        if who == "later":  # Queued only now, and completed by these.
            story.item(run, words, added_at=story.moment(days_ago(2) + timedelta(hours=1)))
            continue
        if who == "overruled":
            story.feedback(run, words[0], 1, source="model", correction={"score": int(words[1])})
            continue
        if who == "done":
            queue = words.pop()[1:] if words and words[-1].startswith("@") else "Review"
            story.item(run, words, queue)
            continue
        key, answer, *comment = words
        source = {"api": "api", "judge": "model"}.get(who, "app")
        fields = {"comment": " ".join(comment) or None}
        if answer[0].isdigit():
            fields["score"] = float(answer)
        elif answer != "-":
            fields["value"] = answer.split(",") if "," in answer else answer
        story.feedback(run, key, by=who if source == "app" else None, source=source, **fields)


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    story = Story(RUBRIC, reviews={"allowed_child_runs": ["drafter"]})
    if_wrong = {"join": "all", "rules": [{"key": "correctness", "op": "is", "values": [0]}]}
    story.queue("Three", reviewers=3)
    story.queue("Helpful", keys=["helpfulness"])
    story.queue("Topics", keys=["topic"])
    story.queue("Conditional", [{"feedback_key": "tone", "required_if": if_wrong}])
    story.queue("Asserting", [{"feedback_key": "cites_policy", "is_assertion": True}])
    story.queue("Hidden", [{"feedback_key": "correctness", "is_assertion": True}])
    story.queue("Adjudication", role="adjudication")
    tones = [
        {"value": 10, "label": "curt"},
        {"value": 20, "label": "neutral"},
        {"value": 30, "label": "warm"},
    ]
    config = {"type": "categorical", "categories": tones}
    story.scenario.feedback_configs.append({"feedback_key": "tone", "feedback_config": config})
    for name, (fields, script, _) in ALL_CASES.items():
        run = story.run(name)
        play(story, run, script)
        run.update(fields)
    play(story, story.run("unreviewed"), "ann corrected_trajectory x")
    story.item(story.run("elsewhere", project_id=uid("other")), project_id=uid("other"))
    with Stage(tmp_path_factory.mktemp("rules"), story.scenario, story.policy) as stage:
        yield stage.ingest()


def of(staged, name, query):
    return [tuple(row.values()) for row in staged.project.tables.rows(query, run=uid("run", name))]


@pytest.mark.parametrize("name", ALL_CASES)
def test_state_and_hold_reason(staged, name):
    query = "select state, hold_reason from review_states where run_id = $run"
    assert of(staged, name, query) == [ALL_CASES[name][2]]


def test_examples_are_exactly_the_runs_that_nothing_holds(staged):
    approved = {uid("run", name) for name, (*_, (_, hold)) in ALL_CASES.items() if hold is None}
    assert set(staged.column("select source_run_id from examples")) == approved


def test_a_correction_that_no_lead_will_see_is_not_called_used(staged):
    query = "select outcome, n_rows from feedback_usage where key = 'corrected_trajectory'"
    assert dict(map(dict.values, staged.rows(query))) == {"proposal": 1, "run_not_reviewed": 1}


def test_items_of_other_projects_are_ignored(staged):
    assert of(staged, "elsewhere", "from review_states where run_id = $run") == []


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("two passes", {"answer": "answer of two passes"}),
        ("lead corrects", {"answer": "best"}),
        ("a dash, and then the text", {"answer": "best"}),
        ("lead keeps the original", {"answer": "answer of lead keeps the original"}),
        ("no output, corrected", {"output": "best"}),
    ],
)
def test_reference(staged, name, reference):
    query = "select reference_outputs from examples where source_run_id = $run"
    assert of(staged, name, query) == [(reference,)]


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("judge and user dispute nothing", ["reviewer", "reviewer", "judge", "user"]),
        ("scripted judge", ["reviewer", "reviewer", "judge", "user"]),
        ("lead's review is ordinary", ["reviewer", "reviewer"]),
        ("lead outranks a later non-lead", ["reviewer", "reviewer", "adjudicator", "ignored"]),
        ("API key's final settles nothing", ["reviewer", "reviewer", "ignored"]),
    ],
)
def test_roles_never_mix(staged, name, roles):
    query = "select role from feedback where run_id = $run order by created_at"
    assert of(staged, name, query) == [(role,) for role in roles]


def test_statistics_keep_the_answer_held_at_completion(staged):
    query = "select score, original_score from answers where run_id = $run and reviewer like 'bob%'"
    assert of(staged, "latest answer wins", query) == [(1, 0)]


def test_scores_outside_the_scale_are_reported(staged):
    assert sorted(staged.column("select score from feedback where is_out_of_scale")) == [
        0.5,
        2,
        7,
        7,
        11,
    ]


def test_an_inline_review_is_a_label_and_its_note_is_kept(staged):
    labels = "select reviewer, score from answers where run_id = $run and is_counted and is_inline"
    assert of(staged, "inline on one key", labels) == [("ann@example.com", 1)]
    assert of(staged, "inline passes", "select true from judge_labels where run_id = $run") == [
        (True,)
    ]
    assert of(staged, "inline note", "select note from notes where run_id = $run") == [
        ("The fee is missing",)
    ]


def test_a_note_is_the_reason_that_the_judge_is_shown(staged):
    query = "select labels ->> '$[0].reason' from judge_labels where run_id = $run"
    assert of(staged, "reason on a failing review", query) == [("Should have quoted the fee",)]


def test_a_correction_leaves_the_judge_s_score_and_calls_a_lead(staged):
    name = "judge corrected in no queue"
    assert of(staged, name, "select score from judge_scores where run_id = $run") == [(1,)]
    assert uid("run", name) in {
        each.run_id for each in waiting_for_leads(staged.project, "Adjudication")
    }
