"""Having several judges grade the same runs."""

from collections.abc import Callable, Sequence
from typing import Any

from goldgate.errors import GoldgateError
from goldgate.judge.labelled import Labelled
from goldgate.judge.promotion import Answers, Graded
from goldgate.judge.prompt import JudgePrompt
from goldgate.judge.questions import Question, read_reply
from goldgate.services.models import ChatModel, Request

Say = Callable[[str], object]
"""Tells the user what is happening. It is never given trace content."""

_MOST_UNREADABLE = 0.1


class _Requests(Sequence[Request]):
    """Each prompt on each run, made on demand."""

    def __init__(self, runs: Sequence[Labelled], prompts: Sequence[JudgePrompt]) -> None:
        self._pairs = [(prompt, run) for run in runs for prompt in prompts]

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, at: Any) -> Any:
        prompt, run = self._pairs[at]
        return prompt.request(run.case)


def gradable(
    runs: Sequence[Labelled], questions: Sequence[Question], prompt: JudgePrompt
) -> list[Labelled]:
    """Those that people answered, and that fill every variable."""
    keys = {question.key for question in questions}
    return [run for run in runs if keys & run.answers.keys() and not prompt.lacks(run.case)]


def answers_of(
    prompts: Sequence[JudgePrompt],
    runs: Sequence[Labelled],
    questions: Sequence[Question],
    model: ChatModel,
    say: Say,
) -> list[list[Answers]]:
    """Each prompt's answers. The cost is said first, and one budget covers them all."""
    requests = _Requests(runs, prompts)
    say(str(model.estimate(requests)))
    answers: list[Answers] = [read_reply(reply, questions) for reply in model.ask(requests)]
    return [answers[at :: len(prompts)] for at in range(len(prompts))]


def grade(
    runs: Sequence[Labelled],
    questions: Sequence[Question],
    production: JudgePrompt,
    candidate: JudgePrompt,
    model: ChatModel,
    say: Say,
) -> dict[str, Graded]:
    """Both judges' answers, by run id."""
    title = f"Trial on {len(runs):,} held-out runs"
    prompts = {"production": production, "the candidate": candidate}
    sides = answers_of(
        list(prompts.values()), runs, questions, model, lambda cost: say(f"{title}: {cost}.")
    )
    for (name, prompt), answers in zip(prompts.items(), sides, strict=True):
        unread = [
            run
            for run, given in zip(runs, answers, strict=True)
            if any(given[key] is None for key in given.keys() & run.answers.keys())
        ]
        if len(unread) > _MOST_UNREADABLE * len(runs):
            for run in unread:  # Or no later trial could get a better reply.
                model.discard(prompt.request(run.case))
            raise GoldgateError(
                f"{len(unread):,} of {len(runs):,} replies of {name} hold no valid answer, so "
                "there is no verdict. Check the key's `judge` name and scale, the model's context "
                "length, and judge.model.max_reply_tokens."
            )
    return {
        run.run_id: Graded(run.group_id or run.run_id, run.answers, old, new)
        for run, old, new in zip(runs, *sides, strict=True)
    }
