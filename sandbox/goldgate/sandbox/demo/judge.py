"""What follows a reply within minutes: the judges score it, the customer may vote, rules fire."""

from datetime import timedelta
from random import Random

from goldgate.sandbox.demo.agent import Turn
from goldgate.sandbox.demo.recorder import Record, Recorder
from goldgate.sandbox.demo.timeline import Timeline
from goldgate.sandbox.demo.workspace import LOW_SCORE, RANDOM_SAMPLE, THUMBS_DOWN, TONES, Rule

# The chance that the judge passes a correct reply, and a wrong one.
PASS_CHANCES = {"v1": (0.92, 0.3), "v2": (0.97, 0.12)}
DRIFTED_PASS_CHANCES = (0.99, 0.93)
# The two smaller judges see only a share of the traffic.
TONE_SHARE, ON_TOPIC_SHARE = 0.3, 0.1


def on_scale(helpfulness: float) -> int:
    return min(5, max(1, round(helpfulness)))


def react(turn: Turn, recorder: Recorder, timeline: Timeline, rng: Random) -> list[Rule]:
    """Record the automatic feedback, and return the rules that queue the run: one a queue."""
    version = "v2" if turn.ended >= timeline.second_judge_ships else "v1"
    source = {"type": "auto_eval", "metadata": {"judge_version": version}}
    scores = _scores(turn, version, timeline, rng)
    scored = turn.ended + timedelta(seconds=20)
    for key, fields in scores.items():
        recorder.feedback(turn.run, key, scored, source, **fields)
    for key, fields in _smaller_judges(turn, rng).items():
        recorder.feedback(turn.run, key, scored, {"type": "auto_eval"}, **fields)

    is_thumbs_down = False
    if rng.random() < 0.25:
        is_thumbs_down = rng.random() < (0.08 if turn.is_correct else 0.6)
        voted = turn.ended + timedelta(seconds=45)
        recorder.feedback(turn.run, "thumbs", voted, {"type": "api"}, score=int(not is_thumbs_down))

    is_low = scores["helpfulness"]["score"] in (1, 2)
    matched = {LOW_SCORE: is_low, THUMBS_DOWN: is_thumbs_down, RANDOM_SAMPLE: True}
    fired = [rule for rule, is_match in matched.items() if is_match and _draws(rule, rng)]
    return list({rule.queue: rule for rule in reversed(fired)}.values())


def _draws(rule: Rule, rng: Random) -> bool:
    return rng.random() < rule.sampling_rate


def _smaller_judges(turn: Turn, rng: Random) -> dict[str, Record]:
    """One is sound. Nobody reviews the other's question, so it cannot be measured."""
    scores: dict[str, Record] = {}
    if rng.random() < TONE_SHARE:
        scores["tone"] = {"value": turn.tone if rng.random() < 0.95 else rng.choice(TONES)}
    if rng.random() < ON_TOPIC_SHARE:
        scores["on_topic"] = {"score": int(rng.random() < 0.97)}
    return scores


def _scores(turn: Turn, version: str, timeline: Timeline, rng: Random) -> dict[str, Record]:
    if turn.ended.date() == timeline.outage_day:
        failed = {"comment": "The model timed out. Default score used.", "extra": {"error": True}}
        return {"correctness": {"score": 0, **failed}, "helpfulness": {"score": 1, **failed}}
    if rng.random() < 0.004:
        unparsed = {"score": None, "comment": "The reply was not JSON.", "extra": {"error": True}}
        return {"correctness": unparsed, "helpfulness": unparsed}

    has_drifted = turn.ended >= timeline.drift_starts
    if_correct, if_wrong = DRIFTED_PASS_CHANCES if has_drifted else PASS_CHANCES[version]
    passes = rng.random() < (if_correct if turn.is_correct else if_wrong)
    reason = "The reply answers the ticket." if passes else "The tool results say otherwise."
    return {
        "correctness": {"score": int(passes), "comment": reason},
        "helpfulness": {"score": on_scale(rng.gauss(turn.helpfulness + 0.1, 0.45))},
    }
