import pytest

from goldgate.experiments.cases import Case
from goldgate.experiments.scoring import Scorer
from goldgate.experiments.target import attempt
from goldgate.policy import Policy
from goldgate.redaction import Redactor

REFERENCE = {"answer": "I have refunded $40.00 to your card."}


def answer_score(folder, scorer, outputs, reference=REFERENCE):
    settings = {"project": "app", "start_date": "2026-11-01", "evaluation": {"answer": scorer}}
    policy = Policy(**settings).located_in(folder)
    case = Case("id", {}, reference, None, False)
    run = attempt(lambda _: outputs, case, policy.trajectories, 10)
    return Scorer(policy, Redactor(policy.redaction, b"key")).score(case, run)["answer"].value


@pytest.mark.parametrize(
    ("reply", "by_words", "exactly"),
    [
        ("I have  refunded $40.00 to your card.", 1, 1),
        ("Good news: $40 has been refunded to your card.", 1, 0),
        ("I have refunded $45.00 to your card.", 0, 0),
        ("No. See rule 40.", None, 0),
        ("", 0, 0),
    ],
)
def test_answers(tmp_path, reply, by_words, exactly):
    scores = [answer_score(tmp_path, scorer, {"answer": reply}) for scorer in ("words", "exact")]
    assert scores == [by_words, exactly]


def test_an_output_without_words_is_compared_whole(tmp_path):
    scores = [answer_score(tmp_path, "words", {"total": n}, {"total": 3}) for n in (3, 4)]
    assert scores == [1, 0]


def test_the_same_words_beside_another_figure_do_not_pass(tmp_path):
    reference = {"answer": "Done.", "is_approved": True}
    assert answer_score(tmp_path, "words", reference | {"is_approved": False}, reference) is None


def test_a_scorer_that_fails_gives_no_score(tmp_path):
    (tmp_path / "own.py").write_text(
        "def share(outputs, reference):\n    return outputs['n'] / 4\n"
    )
    scores = [answer_score(tmp_path, "own:share", given) for given in ({"n": 1}, {"n": 9}, {})]
    assert scores == [0.25, None, None]


def test_a_crash_quotes_the_examples_surrogate_and_hides_a_real_value(tmp_path):
    policy = Policy(project="app", start_date="2026-11-01").located_in(tmp_path)
    redactor = Redactor(policy.redaction, b"key")
    case = Case("id", redactor.redact({"email": "mia@example.com"}), REFERENCE, None, False)

    def app(inputs):
        raise ValueError(f"{inputs['email']} is not ana@example.com")

    run = attempt(app, case, policy.trajectories, 10)
    reason = Scorer(policy, redactor).score(case, run)["completed"].reason
    assert case.inputs["email"] in reason
    assert "ana@example.com" not in reason
