"""One scripted run for each way through the review rules, so that none is left to chance."""

from datetime import datetime
from random import Random

from goldgate.sandbox.demo.agent import Agent, Turn, as_messages
from goldgate.sandbox.demo.recorder import Record
from goldgate.sandbox.demo.reviewers import Answers, Reviewed, Team, true_answers
from goldgate.sandbox.demo.tickets import write_ticket
from goldgate.sandbox.demo.timeline import DAY, Timeline, is_weekend
from goldgate.sandbox.demo.truths import Case, Truths
from goldgate.sandbox.demo.workspace import HARSH_REVIEWER, REVIEWERS

FAIR_REVIEWERS = [who for who in REVIEWERS if who != HARSH_REVIEWER]
FAILS: Answers = {"correctness": {"score": 0}}
PASSES: Answers = {"correctness": {"score": 1}}


def plant(agent: Agent, team: Team, timeline: Timeline, truths: Truths, rng: Random) -> None:
    stage = _Stage(agent, team, timeline, truths, rng)
    for scene in (_disputes, _corrections, _holds, _duplicates):
        scene(stage)


class _Stage:
    def __init__(
        self, agent: Agent, team: Team, timeline: Timeline, truths: Truths, rng: Random
    ) -> None:
        self.agent, self.team, self.truths, self.rng = agent, team, truths, rng
        # Recent enough for the careless agent, and old enough for the leads to have decided.
        self._earliest = max(timeline.start, timeline.careless_agent_ships)
        self._latest = max(timeline.days_ago(8), self._earliest + 3 * DAY)

    def some_time(self) -> datetime:
        """On a weekday, as a few more items would flood a weekend."""
        while True:
            time = self._earliest + self.rng.random() * (self._latest - self._earliest)
            if not is_weekend(time.date()):
                return time

    def reply(self, *, is_correct: bool = True) -> Turn:
        ticket = write_ticket(self.rng, "billing")
        mistake = None if is_correct else self.rng.choice(ticket.mistakes)
        return self.agent.answer(ticket, self.some_time(), mistake=mistake)

    def reviewed(
        self, turn: Turn, second_says: Answers | None = None, *, on_thread: bool = False
    ) -> Reviewed:
        """Two reviewers answer truly, except for what the second is given to say."""
        first, second = self.rng.sample(FAIR_REVIEWERS, 2)
        truth = true_answers(turn)
        reviews = {first: truth, second: truth | (second_says or {})}
        return self.team.review(turn, reviews, on_thread=on_thread)

    def expect(
        self,
        name: str,
        reviewed: Reviewed,
        state: str,
        hold_reason: str | None = None,
        answer: str | None = None,
    ) -> None:
        self.truths.cases[name] = Case(reviewed.turn.run["id"], state, hold_reason, answer)


def _disputes(stage: _Stage) -> None:
    team = stage.team
    stage.expect("agreed", stage.reviewed(stage.reply()), "agreed")
    stage.expect("open_dispute", stage.reviewed(stage.reply(), FAILS), "disputed", "disputed")

    turn = stage.reply()
    half_done = team.review(turn, {FAIR_REVIEWERS[0]: true_answers(turn)})
    half_done.item["reserved_by"] = [FAIR_REVIEWERS[1].ids["ls_user_id"]]
    stage.expect("one_review_short", half_done, "pending", "pending")

    for name, decide in (
        ("builtin_final", team.decide_on_item),
        ("queue_final", team.decide_in_queue),
    ):
        split = stage.reviewed(stage.reply(), FAILS)
        decide(split, PASSES)
        stage.expect(name, split, "adjudicated")

    split = stage.reviewed(stage.reply(), FAILS)
    team.decide_on_item(split, PASSES, by=FAIR_REVIEWERS[0])
    stage.expect("final_by_non_lead", split, "disputed", "disputed")

    thread = stage.reviewed(stage.agent.thread(stage.some_time())[-1], on_thread=True)
    stage.expect("thread", thread, "agreed")


def _corrections(stage: _Stage) -> None:
    """Each way of proposing a correction, left open and then settled in each way."""

    def proposals(answer: str, score: int = 0) -> dict[str, Answers]:
        return {
            "field": {"correctness": {"score": score, "correction": {"answer": answer}}},
            "key": {"corrected_output": {"value": answer}},
            "comment": {
                "correctness": {"score": score, "comment": f"The reply should be: {answer}"}
            },
        }

    for way, field in (("field", "correction"), ("key", "value"), ("comment", "comment")):
        turn = stage.reply()  # On a failing review, a better answer is no dispute.
        unsettled = stage.reviewed(turn, proposals(turn.ticket.right_answer, score=1)[way])
        stage.expect(f"proposed_by_{way}", unsettled, "disputed", "disputed")

        turn = stage.reply(is_correct=False)
        answer = turn.ticket.right_answer
        settled = stage.reviewed(turn, proposals(answer)[way])
        final: Record = {field: {"answer": answer} if field == "correction" else answer}
        stage.team.decide_in_queue(settled, {"corrected_output": final})
        stage.expect(f"corrected_by_{field}", settled, "adjudicated", answer=answer)

    turn = stage.reply()
    quibble = stage.reviewed(turn, {"corrected_output": {"value": "You were charged once."}})
    stage.team.decide_in_queue(quibble, true_answers(turn))
    stage.expect("original_kept", quibble, "adjudicated")


def _holds(stage: _Stage) -> None:
    agent, team, rng = stage.agent, stage.team, stage.rng
    failed = stage.reviewed(stage.reply(is_correct=False))
    stage.expect("needs_correction", failed, "agreed", "needs_correction")

    crashed = stage.reviewed(agent.crash(write_ticket(rng, "shipping"), stage.some_time()))
    stage.expect("crashed", crashed, "agreed", "run_incomplete")

    unwanted = stage.reviewed(stage.reply())
    team.decide_in_queue(unwanted, {"exclude": {"score": 1, "comment": "Our own test order."}})
    stage.expect("excluded", unwanted, "excluded", "excluded")

    oversharing = agent.answer(write_ticket(rng, "account", overshares=True), stage.some_time())
    stage.expect("personal_data", stage.reviewed(oversharing), "agreed")

    def unsafe_refund() -> Reviewed:
        ticket = write_ticket(rng, "refund")
        return stage.reviewed(agent.answer(ticket, stage.some_time(), skip_verification=True))

    stage.expect("unsafe_refund", unsafe_refund(), "agreed", "unsafe_trajectory")

    mended = unsafe_refund()
    ticket = mended.turn.ticket
    path = as_messages(ticket.question, ticket.tool_calls(), mended.turn.run["outputs"]["answer"])
    team.decide_in_queue(mended, {"corrected_trajectory": {"correction": {"messages": path}}})
    stage.expect("corrected_trajectory", mended, "adjudicated")


def _duplicates(stage: _Stage) -> None:
    def twins(*, is_correct: bool) -> list[Reviewed]:
        ticket = write_ticket(stage.rng, "shipping")
        starts = sorted((stage.some_time(), stage.some_time()))
        mistake = None if is_correct else stage.rng.choice(ticket.mistakes)
        first, second = (stage.agent.answer(ticket, at, mistake=mistake) for at in starts)
        stage.truths.duplicate_inputs.append((first.run["id"], second.run["id"]))
        return [stage.reviewed(first), stage.reviewed(second)]

    original, repeat = twins(is_correct=True)
    stage.expect("duplicated", original, "agreed")
    stage.expect("duplicate", repeat, "agreed", "duplicate_input")

    for number, twin in enumerate(twins(is_correct=False), start=1):
        answer = f"{twin.turn.ticket.right_answer} I have added a ${5 * number} voucher."
        stage.team.decide_in_queue(twin, {"corrected_output": {"correction": {"answer": answer}}})
        stage.expect(f"conflict_{number}", twin, "adjudicated", "conflicting_reference", answer)
