"""What the simulated team set up in LangSmith: people, rubric, queues, rules and judges."""

from dataclasses import dataclass

from goldgate.sandbox.demo.recorder import (
    PROJECT,
    PROJECT_ID,
    Person,
    Record,
    Recorder,
    named_id,
    stamp,
)
from goldgate.sandbox.demo.timeline import DAY, Timeline

LEADS = (Person("Lena Lead"), Person("Luis Lead"))
HARSH_REVIEWER = Person("Rex Reviewer")
REVIEWERS = (
    *(Person(f"{name} Reviewer") for name in ("Rania", "Ravi", "Rhea", "Rosa", "Ruben")),
    HARSH_REVIEWER,
)

TRIAGE, CALIBRATION, ADJUDICATION = "Support review", "Calibration", "Adjudication"
REVIEWERS_NEEDED = {TRIAGE: 2, CALIBRATION: 3, ADJUDICATION: 1}
TONES = ("curt", "neutral", "warm")


@dataclass(frozen=True)
class Rule:
    name: str
    queue: str
    sampling_rate: float
    filter: str


LOW_SCORE = Rule(
    "Low judge score", TRIAGE, 0.5, 'and(eq(feedback_key, "helpfulness"), lte(feedback_score, 2))'
)
THUMBS_DOWN = Rule(
    "Thumbs down", TRIAGE, 0.5, 'and(eq(feedback_key, "thumbs"), eq(feedback_score, 0))'
)
RANDOM_SAMPLE = Rule("Random sample", CALIBRATION, 0.17, "eq(is_root, true)")

_QUESTIONS = {
    "correctness": "Does the reply match the tool results and the shop's terms?",
    "helpfulness": "Could the customer act on it? 1 is useless, 5 leaves nothing to ask.",
    "tone": "How would it sound read aloud?",
    "proactive": "Is it proactive?",
    "failure_mode": "If it is wrong, how?",
}
_BINARY = {"type": "continuous", "min": 0, "max": 1}
_FREEFORM = {"type": "freeform"}
_CONFIGS: dict[str, Record] = {
    "correctness": _BINARY,
    "helpfulness": {"type": "continuous", "min": 1, "max": 5},
    "tone": {
        "type": "categorical",
        "categories": [{"value": value, "label": tone} for value, tone in enumerate(TONES)],
    },
    "proactive": _BINARY,
}
_OPTIONAL = ("proactive", "failure_mode")
_FINAL_CONFIGS = {
    **{f"{key}.final": config for key, config in _CONFIGS.items()},
    "corrected_output.final": _FREEFORM,
    "exclude.final": _BINARY,
}
_FIRST_JUDGE = (
    "You grade the replies of a shop's support agent. Answer in JSON, with `correctness` "
    "(1 or 0), `helpfulness` (1 to 5) and a one-sentence `reasoning`."
)
_SECOND_JUDGE = f"{_FIRST_JUDGE} A reply is correct only if the tool results support it."
_TONE_JUDGE = "How does the reply sound? Answer in JSON, with `tone`: curt, neutral or warm."


def set_up(recorder: Recorder, timeline: Timeline) -> None:
    scenario = recorder.scenario
    created = stamp(timeline.days_ago(max(timeline.days, 46)) - DAY)
    scenario.projects.append(
        {"id": PROJECT_ID, "name": PROJECT, "description": "Simulated data for the Goldgate demo."}
    )
    scenario.members.extend(
        {"id": named_id("id", who.name), **who.ids, "email": who.email, "full_name": who.name}
        for who in (*LEADS, *REVIEWERS)
    )
    scenario.feedback_configs.extend(
        {"feedback_key": key, "feedback_config": config, "is_lower_score_better": False}
        for key, config in (_CONFIGS | _FINAL_CONFIGS | {"failure_mode": _FREEFORM}).items()
    )
    scenario.queues.extend(_queue(name, created) for name in REVIEWERS_NEEDED)
    scenario.rules.extend(_rule(rule, created) for rule in (LOW_SCORE, THUMBS_DOWN, RANDOM_SAMPLE))
    commits = [
        {"manifest": _judge_prompt(_FIRST_JUDGE), "created_at": created, "tags": []},
        {
            "manifest": _judge_prompt(_SECOND_JUDGE),
            "created_at": stamp(timeline.second_judge_ships),
            "tags": ["production"],
        },
    ]
    scenario.prompts.append({"name": f"{PROJECT}-judge", "commits": commits})
    tone = {"manifest": _judge_prompt(_TONE_JUDGE), "created_at": created, "tags": ["production"]}
    scenario.prompts.append({"name": f"{PROJECT}-tone", "commits": [tone]})


def _queue(name: str, created: str) -> Record:
    review = [
        {"feedback_key": key, "description": question, "is_required": key not in _OPTIONAL}
        for key, question in _QUESTIONS.items()
    ]
    finals = [{"feedback_key": key, "is_required": False} for key in _FINAL_CONFIGS]
    return {
        "id": named_id("queue", name),
        "name": name,
        "description": "Simulated reviews of a simulated agent.",
        "queue_type": "single",
        "created_at": created,
        "num_reviewers_per_item": REVIEWERS_NEEDED[name],
        "enable_reservations": True,
        "reservation_minutes": 15,
        "rubric_instructions": "Read the tool results before the reply.",
        "rubric_items": finals if name == ADJUDICATION else review,
    }


def _rule(rule: Rule, created: str) -> Record:
    return {
        "id": named_id("rule", rule.name),
        "display_name": rule.name,
        "session_id": PROJECT_ID,
        "is_enabled": True,
        "sampling_rate": rule.sampling_rate,
        "filter": rule.filter,
        "add_to_annotation_queue_id": named_id("queue", rule.queue),
        "created_at": created,
        "updated_at": created,
    }


def _judge_prompt(instructions: str) -> Record:
    """A `ChatPromptTemplate`, as LangChain serialises it."""

    def built(module: str, name: str, **kwargs: object) -> Record:
        path = ["langchain", "prompts", module, name]
        return {"lc": 1, "type": "constructor", "id": path, "kwargs": kwargs}

    def message(role: str, text: str, variables: list[str]) -> Record:
        fields = {"input_variables": variables, "template": text, "template_format": "f-string"}
        prompt = built("prompt", "PromptTemplate", **fields)
        return built("chat", f"{role}MessagePromptTemplate", prompt=prompt)

    variables = ["inputs", "outputs"]
    messages = [
        message("System", instructions, []),
        message("Human", "Ticket:\n{inputs}\n\nReply:\n{outputs}", variables),
    ]
    return built("chat", "ChatPromptTemplate", input_variables=variables, messages=messages)
