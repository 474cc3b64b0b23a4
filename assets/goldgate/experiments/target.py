"""Runs the user's app once. Whatever it does, only that run fails."""

import sysconfig
import threading
import time
import traceback
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator, Sequence
from concurrent.futures import thread as pools
from contextlib import nullcontext
from contextvars import copy_context
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldgate.experiments.cases import Case
from goldgate.experiments.child_runs import watched
from goldgate.experiments.event_loop import SharedLoop
from goldgate.experiments.replay import NotReplayedError, Replay, sealed, strays
from goldgate.experiments.tools import as_json
from goldgate.policy.trajectories import Trajectories
from goldgate.traces.executed import Run
from goldgate.traces.history import split_history
from goldgate.traces.pauses import awaited_calls
from goldgate.traces.turn import EarlierTurn, Turn
from goldgate.trajectories.extraction import Trajectory, path_of

Target = Callable[[dict[str, Any]], Any]

_LIBRARIES = (*map(sysconfig.get_path, ("stdlib", "purelib")), str(Path(__file__).parent), "<")

loop = SharedLoop()


@dataclass(frozen=True)
class Attempt:
    outputs: dict[str, Any]
    """Without the messages of earlier turns, as the reference is."""
    trajectory: Trajectory
    replay_fault: str | None
    failure: str | None
    """Why the run did not complete. It quotes no message, which might quote the example."""
    traceback: str | None
    message: str = ""
    """What the app's exception said, not yet redacted."""
    seconds: float = 0
    children: Sequence[Run] = ()
    """Its steps, if they were watched."""


def attempt(
    target: Target,
    case: Case,
    policy: Trajectories,
    timeout_seconds: float,
    *,
    watches_steps: bool = False,
) -> Attempt:
    ended: list[Any] = []
    children: list[Run] = []

    def run() -> None:
        try:
            with watched(children) if watches_steps else nullcontext():
                result = target(deepcopy(case.inputs))
                if isinstance(result, Awaitable | AsyncIterable):
                    result = loop.finish(result)
                result = list(result) if isinstance(result, Iterator) else result
            ended.append(as_json(result))
        except BaseException as error:  # `sys.exit` too
            ended.append(error)

    threads_before, may_share_loop = set(threading.enumerate()), not loop.was_blocked
    awaited = [call.name for call in awaited_calls(case.reference_outputs)]
    started = time.perf_counter()
    with Replay(case.reference, policy, awaited, is_known=case.has_known_path) as replay:
        # A thread cannot be stopped. A daemon can be abandoned, and does not delay the exit.
        thread = threading.Thread(target=copy_context().run, args=[run], daemon=True)
        thread.start()
        thread.join(timeout_seconds)
        seconds = round(time.perf_counter() - started, 4)
        if has_hung := thread.is_alive():
            _abandon_threads()
        strays.update(set(threading.enumerate()) - threads_before)
    if has_hung and may_share_loop and loop.is_blocked():
        # Whichever run blocked the loop held up the others too. Alone, only it hangs again.
        return attempt(target, case, policy, timeout_seconds, watches_steps=watches_steps)

    outputs: dict[str, Any] = {}
    failure, trace, message = None, None, ""
    if has_hung:
        failure = trace = f"no reply in {timeout_seconds:g} s"
    elif isinstance(result := ended[0], BaseException):
        failure, message = _why_raised(result)
        trace = "".join(traceback.format_exception(result))
    else:
        outputs = result if isinstance(result, dict) else {"output": result}
    earlier = case.reference.earlier if case.reference else ()
    inputs, history = split_history(case.inputs)
    if replay.paused_state is not None:  # Its messages are new, and have new ids.
        history = [{"inputs": None, "outputs": as_json(replay.paused_state)}]
    before = EarlierTurn(history[-1] if history else {"inputs": None, "outputs": None}, earlier)
    turn = Turn({"inputs": inputs, "outputs": outputs}, [before], list(replay.calls))
    trajectory = path_of(turn, policy)
    fault = _fault(replay, trajectory)
    return Attempt(turn.own_outputs, trajectory, fault, failure, trace, message, seconds, children)


def _why_raised(error: BaseException) -> tuple[str, str]:
    """The kind of error with the app's own line, and its message."""
    if isinstance(error, NotReplayedError):
        return str(error), ""
    report = traceback.TracebackException.from_exception(error)  # copes with a broken `__str__`
    own = [frame for frame in report.stack if not frame.filename.startswith(_LIBRARIES)]
    place = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
    return f"the app raised {type(error).__name__}{place}", str(report)


def _abandon_threads() -> None:
    sealed.set()
    # At exit Python waits for the workers of every thread pool, even the hung daemons of an app.
    # The only public way round that is `os._exit`, which would end pytest or Dagster with it.
    workers: Any = pools._threads_queues
    for worker in [worker for worker in list(workers) if worker.daemon]:
        workers.pop(worker, None)


def _fault(replay: Replay, trajectory: Trajectory) -> str | None:
    replayed = {call.name for call in (*replay.rehearsed, *replay.calls)}
    escaped = (
        f"step {step}: {call.name} ran outside replay: put @replayable on its function"
        for step, call in enumerate(trajectory.calls, 1)
        if call.outcome == "success" and not (call.name in replayed or replay.is_live(call.name))
    )
    return next(iter([*replay.faults, *escaped]), None)
