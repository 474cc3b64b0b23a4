"""Thread ids and run names, which SQL redacts without their trace."""

import re
from contextlib import closing

import pytest

from goldgate.policy import Policy
from goldgate.redaction import Redactor
from goldgate.tables.database import connect
from support.story import Story, uid

IMPERSONAL = [
    *(None, "", uid(), f"chat:{uid()}", "9f86d081884c7d659a2feaa0c55ad015", "thread-4021", "t1"),
    *("LangGraph", "RunnableSequence", "ChatOpenAI", "support_agent v1.2", "thumbs_up", "0.85"),
]
DOUBTFUL = [
    *("chat-mia-li", "MiaLi", "ada1990", "李明", "Chat with Zoë", "mia@example.com", "chat\nmia"),
    *("14155552671", "415-555-2671", "415.555.2671", "10.0.0.12", "1990-04-05", f"mia-{uid()}"),
]


@pytest.fixture
def published(tmp_path):
    def redact(labels, macro="redact_thread", key=b"key", **settings):
        policy = Policy.model_validate(Story(**settings).policy)
        with closing(connect(policy, tmp_path, Redactor(policy.redaction, key), "")) as database:
            rows = database.execute(f"select {macro}(label) from unnest(?) as _(label)", [labels])
            return [label for (label,) in rows.fetchall()]

    return redact


def test_whatever_might_hold_a_name_gets_its_own_keyed_pseudonym(published):
    labels = published(DOUBTFUL + IMPERSONAL)
    pseudonyms = set(labels[: len(DOUBTFUL)])
    assert labels[len(DOUBTFUL) :] == IMPERSONAL
    assert len(pseudonyms) == len(DOUBTFUL)
    assert all(re.fullmatch(r"\[THREAD_ID_[a-z]{16}\]", each) for each in pseudonyms)
    assert pseudonyms.isdisjoint(published(DOUBTFUL, key=b"other"))


def test_a_run_named_in_ordinary_words_keeps_its_name(published):
    ordinary = [
        "BenefitsRAG",
        "RefundBot",
        "price_check",
        "HRPolicyChatbot v2",
        "Summarise invoice",
    ]
    assert published(ordinary, "redact_run_name") == ordinary
    doubtful = [*DOUBTFUL, "Chat with Mark", "OkonjoChat", "call Mr Table", "JOHN_SMITH"]
    assert {name[:10] for name in published(doubtful, "redact_run_name")} == {"[RUN_NAME_"}


def test_the_policy_has_its_say(published):
    assert published(DOUBTFUL, redaction={"enabled": False}) == DOUBTFUL
    redaction = {"keep_fields": ["thread_id"], "patterns": {"member": r"user-\d+"}}
    kept, email, member = published(["eu-west", "mia@example.com", "user-12"], redaction=redaction)
    assert (kept, email[11:], member[:8]) == ("eu-west", "@redacted.example.net", "[MEMBER_")
    names = ["acme", "Zorvath", "Mia"]
    settings = {"project": "acme", "reviews": {"allowed_child_runs": ["Zorvath"]}}
    *declared, other = published(names, "redact_run_name", **settings)
    assert (declared, other[:10]) == (names[:2], "[RUN_NAME_")
