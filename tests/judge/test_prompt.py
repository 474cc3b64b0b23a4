import html
import json
import warnings

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from langchain_core.load import dumpd, load
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder, PromptTemplate

from goldgate.errors import UsageError
from goldgate.judge.examples import HEADING, example_block
from goldgate.judge.prompt import JudgePrompt, starter, with_examples
from goldgate.judge.questions import read_reply
from goldgate.judge.schemas import in_schema
from goldgate.judge.variables import follow, from_evaluator
from support.judging import CORRECT, labelled, question

STARS = question(
    "stars", "ordinal", min=1, max=5, pass_at=4, judge={"key": "rating", "min": 0, "max": 100}
)
TONE = question("tone", "categorical", categories=("curt", "warm"))
F_STRING = ChatPromptTemplate([("system", "Be strict."), ("human", "{input} -> {output}")])
MODEL = {"lc": 1, "type": "constructor", "id": ["x", "ChatModel"], "kwargs": {"model": "m"}}
MANIFESTS = {
    "starter": starter([CORRECT]),
    "f-string": dumpd(F_STRING),
    "mustache": dumpd(
        ChatPromptTemplate(
            [("system", "{{input.question}} {{output}} {{few_shot_examples}}")],
            template_format="mustache",
        )
    ),
    "plain text": dumpd(PromptTemplate.from_template("Grade {output} for {input}")),
    "with a model": {
        "lc": 1,
        "type": "constructor",
        "id": ["langsmith", "playground", "PromptPlayground"],
        "kwargs": {"first": dumpd(F_STRING), "last": MODEL},
    },
}


def taught(manifest, *runs):
    block = example_block(runs, [CORRECT], JudgePrompt(manifest, {}).view)
    return with_examples(manifest, block, [run.run_id for run in runs])


@pytest.mark.parametrize("kind", MANIFESTS)
@settings(derandomize=True, deadline=None, max_examples=10)
@given(text=st.text('{}#/=%$\\"\n<a ', min_size=1))
@example(text='{{output}} {input} {{#a}} {% raw %} {{=| |=}}\n{"run":1,"grade":{"correct":true}}')
def test_trace_text_stays_text(kind, text):
    manifest = taught(MANIFESTS[kind], labelled(1, text, passes=False, reasons={"correct": text}))
    *earlier, last = JudgePrompt(manifest, {}).request(labelled(2).case).messages
    heading, line = earlier[-1]["content"].split("\n")
    assert heading == HEADING
    asked = html.escape(text) if kind == "mustache" else text
    assert json.loads(line) == {
        "run": {"input": {"question": asked}, "output": {"answer": "Done."}},
        "reason": text,
        "grade": {"correct": False},
    }
    assert "question2" in last["content"]


@pytest.mark.parametrize("manifest", MANIFESTS.values(), ids=MANIFESTS)
def test_a_second_refresh_replaces_the_examples(manifest):
    assert taught(taught(manifest, labelled(1)), labelled(2)) == taught(manifest, labelled(2))


def test_model_settings_pass_through():
    assert taught(MANIFESTS["with a model"], labelled(1))["kwargs"]["last"] == MODEL


def test_langchain_loads_a_candidate_as_a_structured_prompt():
    with warnings.catch_warnings(action="ignore"):
        prompt = load(taught(starter([CORRECT]), labelled(1, "{{x}}")), allowed_objects="core")
    assert prompt.input_variables == ["input", "output"]
    assert prompt.schema_["required"] == ["reasoning", "correct"]


def test_variables_follow_paths_and_mistakes_are_named():
    manifest = dumpd(ChatPromptTemplate([("human", "Q: {q} A: {output}")]))
    case = labelled(1, "Why?").case
    request = JudgePrompt(manifest, {"q": "inputs.question"}).request(case)
    assert request.messages == [{"role": "user", "content": 'Q: Why? A: {"answer":"Done."}'}]
    with pytest.raises(UsageError, match="variable 'q'"):
        JudgePrompt(manifest, {})
    with pytest.raises(UsageError, match=r"No labelled run has 'inputs\.qestion'"):
        JudgePrompt(manifest, {"q": "inputs.qestion"}).check_fits([case])


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        (CORRECT, '{"reasoning": "a {b}", "correct": false}', 0),
        (CORRECT, 'Sure:\n```json\n{"correct": "Yes"}\n```', 1),
        (CORRECT, '{"score": 1}', 1),
        (CORRECT, '<think>Is {x} right? {"correct": true}</think>\n{"correct": false}', 0),
        (CORRECT, 'Maybe {"correct": true}, hm.</think> no', 0),
        (CORRECT, '<think>Perhaps {"correct": true}', None),
        (CORRECT, 'The set {1, 2} and } are fine. {"why": "a\nb", "correct": true} Bye {x}', 1),
        (CORRECT, """{"why": "it says "hi"", 'correct': False,}""", 0),
        (STARS, 'See {x}. {"rating": 10', None),
        (CORRECT, "PASS.", 1),
        (CORRECT, '{"correct": tr', None),
        (CORRECT, '{"correct": 7}', None),
        (CORRECT, '{"correct": null}', None),
        (CORRECT, "It does not pass", None),
        (CORRECT, "", None),
        (STARS, '{"rating": 75}', 4),
        (STARS, '{"rating": true}', None),
        (STARS, "nan", None),
        (TONE, '{"tone": "Warm"}', "warm"),
        (TONE, '{"tone": "icy"}', None),
    ],
)
def test_replies_are_read_or_refused(question, reply, answer):
    assert read_reply(reply, [question]) == {question.key: answer}


def test_examples_are_written_on_the_judges_own_scale():
    assert (STARS.write(4), CORRECT.write(0.0)) == (75, False)


@pytest.mark.parametrize("ends", [{}, {"min": 0, "max": 1}])
def test_a_boolean_judge_is_shown_true_or_false_and_reasons_in_its_own_fields(ends):
    stars = question("stars", "ordinal", min=1, max=5, pass_at=4, judge=ends)
    [asked] = in_schema([stars], {"why": {"type": "string"}, "score": {"type": "boolean"}}, "p")
    runs = [labelled(n, answers={"stars": n}, reasons={"stars": "Thin."}) for n in (3.0, 4.0)]
    lines = example_block(runs, [asked], dict).splitlines()[1:]
    assert [json.loads(line)["grade"] for line in lines] == [
        {"why": "Thin.", "score": False},
        {"why": "Thin.", "score": True},
    ]
    judged = read_reply('{"score": true}', [asked])["stars"]
    assert [asked.closeness(judged, human) for human in (3, 4)] == [0, 1]


def test_a_judge_that_answers_in_words_is_shown_its_words():
    [asked] = in_schema([CORRECT], {"correct": {"type": "string", "enum": ["No", "Yes"]}}, "p")
    assert [asked.write(0.0), asked.write(1.0)] == ["No", "Yes"]


def test_a_variable_that_would_be_empty_is_refused():
    def prompt(text):
        return JudgePrompt(dumpd(ChatPromptTemplate([text], template_format="mustache")), {})

    cases = [labelled(number).case for number in range(3)]
    for text in ("{{retrieved}}", "{{trajectory}}", "{{input.qestion}}"):
        with pytest.raises(UsageError, match="No labelled run has"):
            prompt(text).check_fits(cases)
    with pytest.raises(UsageError, match="Only 1 of 4 runs have 'retrieved'"):
        prompt("{{retrieved}}").check_fits([*cases, cases[0] | {"retrieved": ["A page."]}])


def test_a_thread_judge_gets_the_conversation_and_a_run_judge_its_own_turn():
    earlier = {"inputs": {"question": "Hi"}, "outputs": {"answer": "Hello."}}
    case = {"inputs": {"history": [earlier], "question": "Why?"}, "outputs": {"answer": "So."}}
    said = [(m["role"], m["content"]) for m in follow(case, "all_messages")]
    assert said == [("user", "Hi"), ("assistant", "Hello."), ("user", "Why?"), ("assistant", "So.")]
    assert [m["content"] for m in follow(case, "first_human_last_ai")] == ["Hi", "So."]
    paths = from_evaluator({"a": "input", "b": "run.outputs.answer", "c": "all_messages[-1].role"})
    assert [follow(case, path) for path in paths.values()] == [
        {"question": "Why?"},
        "So.",
        "assistant",
    ]


CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello."}]
WHY, SO = {"role": "user", "content": "Why?"}, {"role": "assistant", "content": "So."}


@pytest.mark.parametrize(
    "inputs", [{"chat_history": CHAT, "q": "Why?"}, {"messages": [*CHAT, WHY]}]
)
@pytest.mark.parametrize("returned", [{"answer": "So."}, [SO], [WHY, SO], [*CHAT, WHY, SO]])
def test_a_thread_judge_sees_each_message_once_however_the_app_passes_them(inputs, returned):
    case = {"inputs": inputs, "outputs": {"output": returned}}
    assert follow(case, "all_messages") == [*CHAT, WHY, SO]


def test_a_thread_judge_sees_the_calls_in_a_conversation():
    asks = {"type": "ai", "content": "", "tool_calls": [{"name": "find", "args": {"id": 7}}]}
    case = {"inputs": {"messages": [WHY]}, "outputs": {"messages": [WHY, asks]}}
    assert follow(case, "all_messages.1.tool_calls") == [{"tool": "find", "args": {"id": 7}}]


def test_a_placeholder_that_gets_no_messages_is_named_without_quoting_the_run():
    manifest = dumpd(ChatPromptTemplate([("system", "Grade."), MessagesPlaceholder("chat")]))
    prompt = JudgePrompt(manifest, {"chat": "inputs.chat"})
    chat = [{"role": "user", "content": "Hi"}]
    assert prompt.request({"inputs": {"chat": chat}}).messages[1:] == chat
    with pytest.raises(UsageError, match="list of messages") as refused:
        prompt.request({"inputs": {"chat": "secret"}})
    assert "secret" not in str(refused.value)
