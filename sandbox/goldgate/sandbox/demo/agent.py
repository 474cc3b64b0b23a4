"""The simulated support agent: it answers tickets, sometimes wrongly, and leaves traces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from random import Random

import orjson

from goldgate.sandbox.demo.recorder import PROJECT, Record, Recorder
from goldgate.sandbox.demo.tickets import Ticket, ToolCall, phrases, write_ticket
from goldgate.sandbox.demo.timeline import Timeline, is_weekend, midnight
from goldgate.sandbox.demo.truths import Truths
from goldgate.sandbox.demo.workspace import TONES

WEEKDAY_TICKETS, WEEKEND_TICKETS = 78, 34
GOOD_VERSION, BAD_VERSION = "2.3", "2.4"
WRONG_SHARE = 0.14
# The bad release also makes up amounts, in this share of the replies that name one.
INVENTED_MODE, INVENTING_SHARE = "invented_figure", 0.6
UNVERIFIED_REFUND_SHARE = 0.1
# Long enough for a thread, its scores and the rules to finish before now.
SETTLING_TIME = timedelta(minutes=15)


@dataclass(frozen=True)
class Turn:
    """A root run, with the qualities that the judge and the reviewers try to see in it."""

    run: Record
    ticket: Ticket
    ended: datetime
    is_correct: bool
    helpfulness: float
    tone: str
    mistake: str | None = None


def as_messages(question: str, calls: Sequence[ToolCall], answer: str) -> list[Record]:
    """The exchange as OpenAI's chat messages."""
    messages: list[Record] = [{"role": "user", "content": question}]
    for step, call in enumerate(calls, start=1):
        function = {"name": call.name, "arguments": orjson.dumps(call.arguments).decode()}
        request = {"id": f"call_{step}", "type": "function", "function": function}
        result = orjson.dumps(call.result).decode()
        messages.append({"role": "assistant", "content": "", "tool_calls": [request]})
        messages.append({"role": "tool", "tool_call_id": request["id"], "content": result})
    return [*messages, {"role": "assistant", "content": answer}]


class Agent:
    def __init__(self, recorder: Recorder, timeline: Timeline, truths: Truths, rng: Random) -> None:
        self._recorder = recorder
        self._timeline = timeline
        self._truths = truths
        self._rng = rng

    def traffic(self, seed: int, scale: float) -> Iterator[list[Turn]]:
        """Every conversation, oldest first. Most have one turn."""
        rng = self._rng
        previous: Turn | None = None
        for number, day in enumerate(self._timeline.each_day()):
            rng.seed(f"{seed}/{number}")
            for place, start in enumerate(self._arrivals(day, scale)):
                # Reviews that are still to come draw nothing, and must not shift later draws.
                rng.seed(f"{seed}/{number}/{place}")
                kind = rng.random()
                if kind < 0.005:
                    self.crash(write_ticket(rng), start)
                elif kind < 0.015:
                    yield self.thread(start)
                elif kind < 0.02 and previous:  # The customer pressed Send twice.
                    repeat = self._answer_unaided(previous.ticket, start)
                    self._truths.duplicate_inputs.append((previous.run["id"], repeat.run["id"]))
                    yield [repeat]
                else:
                    ticket = write_ticket(rng, overshares=rng.random() < 0.02)
                    previous = self._answer_unaided(ticket, start)
                    yield [previous]

    def answer(
        self,
        ticket: Ticket,
        start: datetime,
        *,
        mistake: str | None = None,
        tone: str = "warm",
        skip_verification: bool = False,
        thread_id: str | None = None,
    ) -> Turn:
        rng, is_correct = self._rng, not mistake
        reply = ticket.wrong_answer(mistake) if mistake else ticket.right_answer
        outputs: Record = {"answer": phrases()["tones"][tone] + reply}
        calls = ticket.tool_calls(skip_verification=skip_verification)
        end = start + timedelta(seconds=len(calls) + rng.uniform(1, 4))
        run = self._root(ticket, start, end, thread_id, outputs=outputs)
        if rng.random() < 0.9:
            outputs["messages"] = as_messages(ticket.question, calls, outputs["answer"])
        else:
            self._trace_tools(run, calls, start)

        self._truths.is_correct[run["id"]] = is_correct
        if skip_verification:
            safe, unsafe = self._truths.verified_in_earlier_turn, self._truths.unsafe_refunds
            (safe if thread_id else unsafe).append(run["id"])
        # Told warmly, an invented figure reads as helpful. So correctness falls furthest.
        is_convincing = is_correct or (mistake, tone) == (INVENTED_MODE, "warm")
        helpfulness = rng.gauss(4.6, 0.2) if is_convincing else rng.gauss(2.2, 0.45)
        return Turn(run, ticket, end, is_correct, helpfulness, tone, mistake)

    def thread(self, start: datetime) -> list[Turn]:
        """A customer asks after a parcel, then gives up on it. The order is verified only once."""
        thread_id = self._recorder.new_id()
        asking = write_ticket(self._rng, "shipping")
        giving_up = Ticket(
            "refund",
            f"That is too late for me. Please refund the {asking.facts['product']} instead "
            f"({asking.facts['order']}).",
            asking.facts,
            personal_data=(),
        )
        later = start + timedelta(minutes=self._rng.uniform(1, 5))
        return [
            self.answer(asking, start, thread_id=thread_id),
            self.answer(giving_up, later, skip_verification=True, thread_id=thread_id),
        ]

    def crash(self, ticket: Ticket, start: datetime) -> Turn:
        end = start + timedelta(seconds=30)
        error = "TimeoutError: the order service did not answer in 30 s"
        run = self._root(ticket, start, end, None, status="ERROR", error=error, outputs=None)
        return Turn(run, ticket, end, is_correct=False, helpfulness=1, tone="neutral")

    def _arrivals(self, day: date, scale: float) -> list[datetime]:
        rng = self._rng
        usual = scale * (WEEKEND_TICKETS if is_weekend(day) else WEEKDAY_TICKETS)
        # An ordinary volume on the day of the outage keeps its flood near five times the usual.
        count = round(rng.gauss(usual, 0 if day == self._timeline.outage_day else usual**0.5))
        starts = (
            midnight(day) + timedelta(hours=rng.triangular(0, 23.7, 14)) for _ in range(count)
        )
        return sorted(start for start in starts if start + SETTLING_TIME < self._timeline.now)

    def _answer_unaided(self, ticket: Ticket, start: datetime) -> Turn:
        rng = self._rng
        is_careless = start >= self._timeline.careless_agent_ships
        if is_careless and ticket.category == "refund" and rng.random() < UNVERIFIED_REFUND_SHARE:
            return self.answer(ticket, start, skip_verification=True)
        mistake = rng.choice(ticket.mistakes) if rng.random() < WRONG_SHARE else None
        if is_careless and INVENTED_MODE in ticket.mistakes and rng.random() < INVENTING_SHARE:
            mistake = INVENTED_MODE
        [tone] = rng.choices(TONES, (25, 50, 25) if mistake else (1, 40, 59))
        return self.answer(ticket, start, mistake=mistake, tone=tone)

    def _root(
        self,
        ticket: Ticket,
        start: datetime,
        end: datetime,
        thread_id: str | None,
        **fields: object,
    ) -> Record:
        version = BAD_VERSION if start >= self._timeline.careless_agent_ships else GOOD_VERSION
        metadata = {"category": ticket.category, "agent_version": version}
        run = self._recorder.run(
            PROJECT,
            start,
            end,
            None,
            inputs={"question": ticket.question},
            metadata=metadata | ({"thread_id": thread_id} if thread_id else {}),
            tags=["simulated"],
            thread_id=thread_id,
            **fields,
        )
        if ticket.personal_data:
            self._truths.personal_data[run["id"]] = list(ticket.personal_data)
        return run

    def _trace_tools(self, root: Record, calls: Sequence[ToolCall], start: datetime) -> None:
        for step, call in enumerate(calls):
            called = start + timedelta(seconds=step + 0.4)
            returned = called + timedelta(seconds=0.3)
            self._recorder.run(
                call.name, called, returned, root, inputs=call.arguments, outputs=call.result
            )
