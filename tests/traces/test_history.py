"""Earlier turns, and the identity that includes them."""

from uuid import uuid4

import pytest

from goldgate.traces.history import messages_of, split_history, with_history
from goldgate.traces.identity import identity
from goldgate.traces.turn import Turn


def said(kind, text):
    return {"type": kind, "content": text, "id": str(uuid4())}


def checkpointed(*questions):
    """Each run is given only its question, and returns the whole conversation."""
    so_far = []
    for number, question in enumerate(questions):
        so_far = [*so_far, said("human", question), said("ai", f"reply {number}")]
        yield {"inputs": {"messages": [["user", question]]}, "outputs": {"messages": so_far}}


def last_turn(runs):
    earlier = []
    for run in runs:
        turn = Turn(run, list(earlier))
        earlier.append(turn.as_earlier())
    return turn


def texts(turn):
    return [m["content"] if isinstance(m, dict) else m[1] for m in messages_of(turn.history)]


def identity_of(turn):
    return identity(turn.inputs, turn.history)


@pytest.mark.parametrize("stored", [(0, 1, 2, 3), (3,), (0, 3), (2, 3), (0, 2, 3)])
def test_each_message_is_there_once_whichever_turns_are_stored(stored):
    runs = list(checkpointed("Yes", "Hello", "Yes", "Yes"))
    turn = last_turn(runs[at] for at in stored)
    assert texts(turn) == ["Yes", "reply 0", "Hello", "reply 1", "Yes", "reply 2"]
    assert [m["content"] for m in turn.own_outputs["messages"]] == ["Yes", "reply 3"]
    assert identity_of(turn) == identity_of(last_turn(checkpointed("Yes", "Hello", "Yes", "Yes")))


@pytest.mark.parametrize("wrap", [str, lambda text: [text]])
def test_a_question_given_as_bare_text_is_there_once(wrap):
    questions = ("Hello", "Cancel A", "Yes")
    runs = [
        run | {"inputs": {"messages": wrap(question)}}
        for run, question in zip(checkpointed(*questions), questions, strict=True)
    ]
    turn = last_turn(runs)
    assert texts(turn) == ["Hello", "reply 0", "Cancel A", "reply 1"]
    assert str(turn.history).count("Cancel A") == 1
    assert identity_of(turn) == identity_of(last_turn(runs[-1:]))


def test_a_turn_that_was_edited_away_is_no_history():
    first, abandoned = checkpointed("Hello", "Cancel A")
    _, edited, last = checkpointed("Hello", "Cancel B", "Yes")
    turn = last_turn([first, abandoned, edited, last])
    assert texts(turn) == ["Hello", "reply 0", "Cancel B", "reply 1"]


@pytest.mark.parametrize(
    "inputs",
    [
        {"messages": [said("human", "Hi"), said("ai", "Hello"), said("human", "Bye")]},
        {"question": "Bye", "chat_history": [["Hi", "Hello"]]},
    ],
)
def test_an_app_that_is_sent_its_history_gets_no_second_copy(inputs):
    runs = [{"inputs": {"question": "Hi"}, "outputs": {"answer": "Hello"}}, {"inputs": inputs}]
    assert last_turn(runs).history == []


def test_an_input_called_history_is_kept_beside_ours():
    own, earlier = {"history": "asthma"}, [{"inputs": {"q": "Hi"}, "outputs": {"a": "Hello"}}]
    assert split_history(with_history(own, earlier)) == (own, earlier)
    assert split_history({"history": [{"year": 1066}]}) == ({"history": [{"year": 1066}]}, [])


def asked(question="Where is it?", **fields):
    return identity({"messages": [said("human", question)], **fields}, [])


def test_what_differs_on_every_run_is_no_part_of_the_identity():
    def stamped(number):
        moment = f"2026-12-01T10:00:0{number}Z"
        system = said("system", f"It is {moment}. Session {uuid4()}.")
        config = {"configurable": {"thread_id": number}}
        inputs = {"request_id": number, "timestamp": moment, "config": config}
        return identity(inputs | {"messages": [system, said("human", "Hi")]}, [])

    assert stamped(1) == stamped(2)
    assert asked() == identity({"messages": [{"role": "user", "content": "Where is it?"}]}, [])


def test_what_was_asked_is_all_part_of_it():
    def photo(url):
        return [{"type": "image_url", "image_url": {"url": url}}]

    different = [
        *(asked(), asked("Where is it now?"), asked(user_id=1), asked(user_id=2)),
        *(asked(order={"created_at": day}) for day in ("2026-11-01", "2026-11-02")),
        *(asked(f"Where is order {uuid4()}?") for _ in range(2)),
        *(asked(photo(url)) for url in "ab"),
        *(identity({"session_id": id_}, []) for id_ in "ab"),
        *(identity_of(last_turn(checkpointed(f"Cancel {order}", "Yes"))) for order in "AB"),
    ]
    assert len(set(different)) == len(different)


def test_a_turn_that_failed_leaves_the_state_that_it_reached():
    first, second, third = checkpointed("Hello", "Use staging", "Where am I?")
    reached = {"messages": second["outputs"]["messages"], "place": "staging"}
    node = {"name": "model", "tags": ["graph:step:3"], "inputs": reached}
    failed = second | {"outputs": {}, "error": "TimeoutError()", "children": [node]}
    turn = last_turn([first, failed, third])
    assert texts(turn) == ["Hello", "reply 0", "Use staging", "reply 1"]
    assert turn.history[-1]["outputs"]["place"] == "staging"
    assert not turn.is_retry
    assert last_turn([first, failed, third | {"inputs": {"input": None}}]).is_retry


def test_an_order_to_remove_a_message_is_no_part_of_what_was_asked():
    asked = said("human", "Fixed")
    turn = Turn({"inputs": {"messages": [{"type": "remove", "id": "1", "content": ""}, asked]}})
    assert turn.own_inputs == {"messages": [asked]}
