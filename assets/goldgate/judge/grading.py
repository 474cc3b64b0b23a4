"""Having two judges grade the same runs."""

from collections.abc import Callable, Mapping, Sequence

from goldgate.errors import GoldgateError
from goldgate.judge.labelled import Labelled
from goldgate.judge.promotion import Graded
from goldgate.judge.prompt import JudgePrompt
from goldgate.judge.questions import Question, read_reply
from goldgate.services.models import ChatModel


def grade(
    runs: Sequence[Labelled],
    groups: Mapping[str, str],
    questions: Sequence[Question],
    production: JudgePrompt,
    candidate: JudgePrompt,
    model: ChatModel,
    say: Callable[[str], object],
) -> dict[str, Graded]:
    """Both judges' answers, by run id. The cost is announced first; one budget covers the two."""
    runs = [run for run in runs if any(question.key in run.answers for question in questions)]
    requests = [prompt.request(run.case) for run in runs for prompt in (production, candidate)]
    say(f"Trial on {len(runs):,} held-out runs: {model.estimate(requests)}.")
    replies = model.ask(requests)
    if not any(replies):
        raise GoldgateError(
            "The model refused or cut short every reply, so there is no verdict. Check its "
            "context length and judge.model.max_reply_tokens."
        )
    answers = [read_reply(reply, questions) for reply in replies]
    return {
        run.run_id: Graded(groups[run.run_id], run.answers, old, new)
        for run, old, new in zip(runs, answers[::2], answers[1::2], strict=True)
    }
