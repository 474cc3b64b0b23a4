"""The simulated team: reviewers work through the queues on weekdays, and leads settle disputes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from random import Random

from goldgate.sandbox.demo.agent import Turn
from goldgate.sandbox.demo.judge import on_scale
from goldgate.sandbox.demo.recorder import Person, Record, Recorder, named_id, stamp
from goldgate.sandbox.demo.tickets import phrases
from goldgate.sandbox.demo.timeline import Timeline, midnight, next_workday
from goldgate.sandbox.demo.truths import Truths
from goldgate.sandbox.demo.workspace import (
    ADJUDICATION,
    HARSH_REVIEWER,
    LEADS,
    LOW_SCORE,
    REVIEWERS,
    REVIEWERS_NEEDED,
    TONES,
    TRIAGE,
    Rule,
)

HARSHNESS = 0.7
REVIEW_MINUTES, ADJUDICATION_MINUTES = 4, 6

Answers = dict[str, Record]
"""One person's feedback on one run: for each key, the fields of its row."""


@dataclass(frozen=True)
class Reviewed:
    """A queued run or thread, and when its last review comes. That may be after now."""

    turn: Turn
    item: Record
    finished: datetime

    @property
    def on_thread(self) -> bool:
        return bool(self.item["item_type"] == "THREAD")


def tone_answer(tone: str) -> Record:
    return {"score": TONES.index(tone), "value": tone}


def true_answers(turn: Turn) -> Answers:
    return {
        "correctness": {"score": int(turn.is_correct)},
        "helpfulness": {"score": max(4, on_scale(turn.helpfulness)) if turn.is_correct else 2},
        "tone": tone_answer(turn.tone),
    }


class Team:
    def __init__(self, recorder: Recorder, timeline: Timeline, truths: Truths, rng: Random) -> None:
        self._recorder = recorder
        self._timeline = timeline
        self._truths = truths
        self._rng = rng
        self._busy_until: dict[tuple[Person, date], datetime] = {}

    def receive(self, conversation: Sequence[Turn], rules: Sequence[Rule]) -> None:
        """Review what the rules queued, and the occasional thread that someone adds by hand."""
        turn = conversation[-1]
        if not rules:
            if len(conversation) > 1 and self._rng.random() < 0.3:
                self._work_on(turn, [None], on_thread=True)
            return
        if turn.ended.date() == self._timeline.outage_day and LOW_SCORE in rules:
            self.review(turn, {}, rule=LOW_SCORE)  # Nobody has had time for the flood.
            rules = [rule for rule in rules if rule != LOW_SCORE]
        if rules:
            self._work_on(turn, rules)

    def review(
        self,
        turn: Turn,
        reviews: Mapping[Person, Answers],
        *,
        rule: Rule | None = None,
        on_thread: bool = False,
    ) -> Reviewed:
        """Queue a run, by a rule or by hand, and have these people answer."""
        added = turn.ended + timedelta(minutes=2)
        done = [(who, self._sit_down(who, added, REVIEW_MINUTES)) for who in reviews]
        for who, at in done:
            self._write(turn, reviews[who], at, who.ids, on_thread)
        if on_thread:
            self._truths.reviewed_threads[turn.run["thread_id"]] = turn.run["id"]
        item = self._queue(turn, rule, done, on_thread)
        return Reviewed(turn, item, max((at for _, at in done), default=added))

    def decide_in_queue(self, reviewed: Reviewed, finals: Answers) -> bool:
        """A lead answers in the adjudication queue. False if that is still to come."""
        lead = self._rng.choice(LEADS)
        at = self._sit_down(lead, reviewed.finished, ADJUDICATION_MINUTES)
        if at > self._timeline.now:
            return False
        turn, on_thread = reviewed.turn, reviewed.on_thread
        self._write(turn, _as_finals(finals), at, lead.ids, on_thread)
        self._recorder.item(
            ADJUDICATION,
            turn.run,
            reviewed.finished + timedelta(minutes=2),
            [(lead, at)],
            needed=1,
            on_thread=on_thread,
            source_type="API",
        )
        self._truths.queue_finals.append(turn.run["id"])
        return True

    def decide_on_item(self, reviewed: Reviewed, finals: Answers, by: Person = LEADS[0]) -> bool:
        """Set LangSmith's built-in finals, whose feedback rows name no author."""
        at = self._sit_down(by, reviewed.finished, ADJUDICATION_MINUTES)
        if at > self._timeline.now:
            return False
        self._write(reviewed.turn, _as_finals(finals), at, {}, on_thread=False)
        signature = {"final_set_by": by.ids["ls_user_id"], "final_set_at": stamp(at)}
        reviewed.item["finals"] = {key: answer | signature for key, answer in finals.items()}
        self._truths.builtin_finals.append(reviewed.turn.run["id"])
        return True

    def _work_on(self, turn: Turn, rules: Sequence[Rule | None], on_thread: bool = False) -> None:
        """One panel reviews the run. Some of it also ticks the run off in the smaller queue."""
        rng = self._rng
        first, *others = sorted(rules, key=_reviewers_needed, reverse=True)
        pilot_starts, pilot_ends = self._timeline.pilot
        is_pilot = _queue_of(first) == TRIAGE and pilot_starts <= turn.ended < pilot_ends
        panel = rng.sample(REVIEWERS, _reviewers_needed(first))
        reviews = {who: self._opinion(who, turn, is_pilot) for who in panel}
        reviewed = self.review(turn, reviews, rule=first, on_thread=on_thread)
        for rule in others:
            done = [(who, reviewed.finished) for who in panel[: _reviewers_needed(rule)]]
            self._queue(turn, rule, done, on_thread)
        if reviewed.finished <= self._timeline.now:
            self._settle(reviewed, _disputed_keys(list(reviews.values())))

    def _settle(self, reviewed: Reviewed, disputed: Sequence[str]) -> None:
        rng, turn = self._rng, reviewed.turn
        truth = true_answers(turn) | {"proactive": {"score": int(turn.is_correct)}}
        finals = {key: truth[key] for key in disputed}
        if (not turn.is_correct or turn.tone == "curt") and rng.random() < 0.8:
            finals["corrected_output"] = {"correction": {"answer": turn.ticket.right_answer}}
        if not finals:
            return
        is_builtin = "corrected_output" not in finals and rng.random() < 0.3
        decide = self.decide_on_item if is_builtin else self.decide_in_queue
        is_overlooked = rng.random() < 0.02
        if (is_overlooked or not decide(reviewed, finals)) and disputed:
            self._truths.open_disputes.append(turn.run["id"])

    def _opinion(self, who: Person, turn: Turn, is_pilot: bool) -> Answers:
        rng = self._rng
        passes = turn.is_correct != (rng.random() < 0.025)
        helpfulness = rng.gauss(turn.helpfulness - HARSHNESS * (who == HARSH_REVIEWER), 0.3)
        answers: Answers = {
            "correctness": {"score": int(passes)},
            "helpfulness": {"score": on_scale(helpfulness)},
            "tone": tone_answer(turn.tone if rng.random() < 0.92 else rng.choice(TONES)),
        }
        if turn.mistake and not passes and rng.random() < 0.7:
            note = rng.choice(phrases()["notes"][turn.mistake])
            answers["correctness"]["comment"] = note.format(tool=turn.ticket.tool_calls()[-1].name)
            answers["failure_mode"] = {"value": turn.mistake}
        if is_pilot:
            answers["proactive"] = {"score": rng.randrange(2)}
        return answers

    def _sit_down(self, who: Person, after: datetime, minutes: float) -> datetime:
        """When they finish it. Each person works through the day's items in one sitting."""
        day = next_workday(after.date())
        if self._rng.random() < 0.1:
            day = next_workday(day)
        begins = self._busy_until.get((who, day)) or midnight(day) + timedelta(
            hours=self._rng.uniform(8, 11)
        )
        ends = begins + timedelta(minutes=minutes * self._rng.lognormvariate(0, 0.35))
        self._busy_until[who, day] = ends
        return ends

    def _write(
        self, turn: Turn, answers: Answers, at: datetime, author: Record, on_thread: bool
    ) -> None:
        source = {"type": "app", "metadata": None, **author}
        for key, fields in answers.items():
            self._recorder.feedback(turn.run, key, at, source, on_thread=on_thread, **fields)

    def _queue(
        self,
        turn: Turn,
        rule: Rule | None,
        done: Sequence[tuple[Person, datetime]],
        on_thread: bool,
    ) -> Record:
        return self._recorder.item(
            _queue_of(rule),
            turn.run,
            turn.ended + timedelta(minutes=2),
            done,
            needed=_reviewers_needed(rule),
            on_thread=on_thread,
            source_type="RULE" if rule else "UI",
            source_rule_id=named_id("rule", rule.name) if rule else None,
        )


def _queue_of(rule: Rule | None) -> str:
    return rule.queue if rule else TRIAGE


def _reviewers_needed(rule: Rule | None) -> int:
    return REVIEWERS_NEEDED[_queue_of(rule)]


def _as_finals(answers: Answers) -> Answers:
    return {f"{key}.final": fields for key, fields in answers.items()}


def _disputed_keys(reviews: Sequence[Answers]) -> list[str]:
    """The keys that a lead would see as split."""

    def is_split(key: str) -> bool:
        scores = [answers[key]["score"] for answers in reviews]
        low, high = min(scores), max(scores)
        if key == "tone":
            return 2 * max(Counter(scores).values()) <= len(scores)
        if key == "helpfulness":
            return bool(high - low > 1 or low < 4 <= high)
        return bool(low != high)

    return [key for key in reviews[0] if key != "failure_mode" and is_split(key)]
