"""Apps that remember: every turn of a real conversation becomes an example, and is run again."""

import json
import operator
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.chat_history import InMemoryChatMessageHistory
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import (
    RunnableLambda,
    RunnablePassthrough,
    RunnableWithMessageHistory,
)
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, Send, interrupt
from langsmith import traceable
from langsmith._internal._serde import dumps_json
from pydantic import BaseModel

from goldgate.experiments.cases import Case
from goldgate.experiments.entry_points import as_target
from goldgate.experiments.scoring import Scorer
from goldgate.experiments.target import attempt
from goldgate.experiments.tools import replayable
from goldgate.policy import Policy
from goldgate.policy.trajectories import Trajectories
from goldgate.redaction import Redactor
from goldgate.traces.calls import ToolCall
from goldgate.traces.history import with_history
from goldgate.traces.turn import Turn
from goldgate.trajectories.extraction import path_of
from goldgate.trajectories.reference import Reference
from support.rough import orders
from support.rough.apps import help_chain, order_agent

POLICY = Policy.model_validate(
    {
        "project": "app",
        "start_date": "2026-01-01",
        "rubric": {"correctness": {"scale": "binary"}},
        "queues": [{"name": "Review"}],
        "trajectories": orders.POLICY["trajectories"],
        "evaluation": {"answer": "exact"},
    }
)
THREAD = {"thread_id": "t", "session_id": "t"}


def ask(text):
    return {"messages": [HumanMessage(text)]}


def examples(app, *turns):
    """A turn may be a function of what the one before returned."""
    cases, earlier, returned = [], [], None
    for given in turns:
        given = ask(given) if isinstance(given, str) and hasattr(app, "nodes") else given
        collector = RunCollectorCallbackHandler()
        config = {"configurable": THREAD, "callbacks": [collector]}
        returned = app.invoke(given(returned) if callable(given) else given, config)
        [root] = collector.traced_runs
        turn = Turn(_sent(root) | {"children": list(_descendants(root))}, list(earlier))
        policy = POLICY.trajectories
        stored = json.loads(json.dumps(Reference.of(path_of(turn, policy), policy).to_json()))
        inputs, reference = (
            with_history(turn.own_inputs, turn.history),
            Reference.from_json(stored, policy),
        )
        cases.append(Case("id", inputs, turn.own_outputs, reference, False))
        earlier.append(turn.as_earlier())
    return cases


def _sent(run):
    fields = {name: getattr(run, name) for name in ("name", "inputs", "outputs", "error")}
    return json.loads(dumps_json(fields)) | {"run_type": run.run_type.upper()}


def _descendants(run):
    for child in run.child_runs:
        yield _sent(child)
        yield from _descendants(child)


def failures(function, *cases, tools=POLICY.trajectories):
    found = []
    for case in cases:
        run = attempt(as_target("app", function), case, tools, 20)
        scores = Scorer(POLICY, Redactor(POLICY.redaction, b"key")).score(case, run).items()
        found.append({key: score.reason for key, score in scores if score.value != 1})
    return found


def assert_passes(function, cases):
    assert failures(function, *cases) == [{}] * len(cases)


def desk():
    return order_agent.hosted.copy({"checkpointer": InMemorySaver()})


@pytest.mark.parametrize("method", ["invoke", "ainvoke", "stream"])
def test_follow_ups_and_resumes_reach_no_tool_and_no_store(method):
    turns = ("Where is order 5?", "Redirect it and refund it", orders.YES, orders.APPROVE, "Bye")
    cases, app = examples(desk(), *turns), desk()
    order_agent.REACHED.clear()
    assert_passes(getattr(app, method), cases)
    assert (order_agent.REACHED, list(app.checkpointer.list(None))) == ([], [])


def test_a_graph_compiled_without_a_checkpointer():
    assert_passes(
        order_agent.hosted.invoke, examples(desk(), "Refund order 5", orders.REJECT, "Bye")
    )


def test_a_graph_that_no_longer_asks_for_approval_fails():
    cases = examples(desk(), "Refund order 5", orders.APPROVE)
    paused, resumed = failures(order_agent.unguarded.invoke, *cases)
    assert paused["replay"] == "step 2: refund ran, where the example waits for approval"
    assert resumed["completed"] == "the graph did not pause where the example resumes it"
    assert resumed["replay"].startswith("before the resume, step 2: refund is a write")


def test_a_graph_that_ignores_its_state_fails():
    _, follow_up = examples(desk(), "Where is order 5?", "Yes, cancel it")
    [failed] = failures(order_agent.forgetful.invoke, follow_up)
    assert failed["replay"] == "step 1: cancel is a write that the example lacks"


def test_a_graph_that_pauses_where_it_used_to_answer_fails():
    [case] = examples(order_agent.build(order_agent.show_parcel), "Refund order 5")
    assert "answer" in failures(desk().invoke, case)[0]


def test_the_same_call_in_an_older_turn_does_not_answer_for_the_paused_one():
    turns = ("Redirect order 5", orders.NO, "Redirect order 5", orders.YES)
    assert_passes(desk().invoke, examples(desk(), *turns))


def test_a_pause_inside_a_sub_graph_leaves_no_answer_for_the_next():
    outer = StateGraph(order_agent.State).add_node("desk", order_agent.hosted)
    app = outer.set_entry_point("desk").compile(InMemorySaver())
    cases = examples(app, "Redirect order 5 and refund it", orders.YES, orders.APPROVE, "Bye")
    assert_passes(app.invoke, cases)


def test_live_tools_pause_and_update_the_state_themselves():
    live = Trajectories(tools={name: {"live": True} for name in ("find_order", "redirect")})
    cases = examples(desk(), "Redirect order 5", orders.YES)
    order_agent.REACHED.clear()
    assert failures(desk().invoke, *cases, tools=live) == [{}, {}]
    assert set(order_agent.REACHED) == {"find_order", "redirect"}


def test_a_tool_that_asks_twice():
    pay = tool("pay", description="pay")(lambda: f"{interrupt('Who?')} {interrupt('When?')}")
    app = create_agent(model("pay"), [pay], checkpointer=InMemorySaver())
    assert_passes(app.invoke, examples(app, "Pay", orders.YES, orders.NO, "Pay"))


def test_a_marked_function_pauses_with_the_recorded_question():
    pay = replayable(lambda: pytest.fail("It really ran."), "pay")
    graph = StateGraph(dict).add_node("pay", lambda _: pay()).set_entry_point("pay").compile()
    paused = ToolCall("pay", {}, {"amount": 5}, is_interrupted=True)
    case = Case("id", {}, {"asks": {"amount": 5}}, Reference([paused]), False)
    assert_passes(lambda _: {"asks": graph.invoke({})["__interrupt__"][0].value}, [case])


class Scripted(FakeMessagesListChatModel):
    """Asks for its tools at once, and then reports how much it has been shown."""

    names: tuple[str, ...]

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        is_done = not self.names or messages[-1].type == "tool"
        calls = [{"name": name, "args": {}, "id": f"{name}{len(messages)}"} for name in self.names]
        said = " ".join(message.text for message in messages)
        reply = (
            AIMessage(f"Seen {len(messages)}: {said}")
            if is_done
            else AIMessage("", tool_calls=calls)
        )
        return FakeMessagesListChatModel(responses=[reply])._generate(messages)


def model(*names):
    return Scripted(names=names, responses=[])


def test_parallel_pauses_are_answered_by_id_and_a_finished_call_is_not_an_escape():
    def asking(name):
        return tool(name, description=name)(lambda: f"{name} {interrupt({'may': name})}")

    tools = [asking("pay"), asking("ship"), tool("note", description="note")(lambda: "Noted")]
    app = create_agent(model("pay", "note", "ship"), tools, checkpointer=InMemorySaver())

    def answers(paused):
        return Command(resume={pause.id: "ok" for pause in paused["__interrupt__"]})

    cases = examples(app, "Go", answers)
    assert [call.result for call in cases[0].reference.calls][::2] == [
        {"may": "pay"},
        {"may": "ship"},
    ]
    assert_passes(app.invoke, cases)


def test_a_breakpoint_is_resumed_with_no_input():
    pay = tool("pay", description="pay")(lambda: "Paid")
    graph = StateGraph(MessagesState).add_node("tools", ToolNode([pay]))
    graph.add_node("model", lambda state: {"messages": model("pay").invoke(state["messages"])})
    graph.set_entry_point("model").add_conditional_edges("model", tools_condition)
    app = graph.add_edge("tools", "model").compile(InMemorySaver(), interrupt_before=["tools"])
    assert_passes(app.invoke, examples(app, "Pay", None, "Again", None))


@pytest.mark.parametrize("is_sent", [False, True])
def test_a_hand_off_to_the_parent_graph(is_sent):
    @tool
    def transfer(runtime: ToolRuntime) -> Command:
        """Hands over."""
        done = ToolMessage("Transferred", tool_call_id=runtime.tool_call_id)
        update = {"messages": [*runtime.state["messages"], done]}
        goto = [Send("billing", update)] if is_sent else "billing"
        return Command(goto=goto, update=update, graph=Command.PARENT)

    team = StateGraph(MessagesState).add_node("billing", create_agent(model()))
    team.add_node("triage", create_agent(model("transfer"), [transfer]))
    app = team.set_entry_point("triage").compile(InMemorySaver())
    assert_passes(app.invoke, examples(app, "Help", "Again"))


class Basket(BaseModel):
    size: int


class Shop(TypedDict):
    question: str
    basket: Basket
    asked: Annotated[list, lambda asked, question: [*asked, question]]
    chat: Annotated[list, operator.add]
    answer: str


def test_state_comes_back_in_its_types_and_is_not_reduced_twice():
    def serve(state):
        size = state["basket"].size + 1 if "basket" in state else 1
        answer = f"{size} {state['asked']} {[message.content for message in state['chat']]}"
        turn = {
            "asked": state["question"],
            "chat": [HumanMessage(state["question"]), AIMessage(str(size))],
        }
        return turn | {"basket": Basket(size=size), "answer": answer}

    app = StateGraph(Shop).add_node(serve).set_entry_point("serve").compile(InMemorySaver())
    assert_passes(app.invoke, examples(app, *({"question": word} for word in "abc")))


def test_an_entrypoint_is_taken_through_its_earlier_turns():
    @entrypoint(checkpointer=InMemorySaver())
    def app(inputs, previous=None):
        return {"answer": (previous or {"answer": ""})["answer"] + inputs["question"]}

    assert_passes(app.invoke, examples(app, *({"question": word} for word in "abc")))


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("is_keyed", [True, False])
def test_a_runnable_with_message_history(is_keyed):
    store = InMemoryChatMessageHistory()
    prompt = ChatPromptTemplate([("placeholder", "{history}"), ("user", "{question}")])
    keys = {"input_messages_key": "question", "history_messages_key": "history"}
    chain, keys = (prompt | model() | StrOutputParser(), keys) if is_keyed else (model(), {})
    app = RunnableWithMessageHistory(chain, lambda session_id: store, **keys)
    cases = examples(app, *({"question": w} if is_keyed else [HumanMessage(w)] for w in "abc"))
    store.clear()
    assert_passes(app.invoke, cases)
    assert_passes(app.with_config(configurable=THREAD).ainvoke, cases)
    assert store.messages == []


def test_a_chain_that_takes_text_is_given_text():
    steps = {"question": RunnablePassthrough(), "pages": help_chain.PageSearch()}
    app = steps | RunnableLambda(lambda found: found["pages"][0].page_content)
    assert_passes(app.invoke, examples(app, "Any returns?", "And delivery?"))


def test_a_plain_function_gets_the_history_and_a_traced_one_its_own_arguments():
    history = [{"inputs": {"question": "a"}, "outputs": {"output": "b"}}]
    case = Case(
        "id", {"history": history, "question": "c", "tier": "d"}, {"output": "cd"}, None, False
    )

    @traceable
    def traced(question, tier):
        return question + tier

    assert_passes(traced, [case])
    assert_passes(lambda inputs: "cd" if inputs == case.inputs else "", [case])
    assert_passes(traceable(lambda inputs: "cd" if inputs == case.inputs else ""), [case])


def test_a_turn_that_edits_the_conversation():
    def edit(returned):
        removed = [RemoveMessage(message.id) for message in returned["messages"]]
        return {"messages": [*removed, HumanMessage("Where is order 6?")]}

    assert_passes(desk().invoke, examples(desk(), "Where is order 5?", edit, "Bye"))


def test_a_write_asked_for_together_with_one_that_pauses():
    @tool
    def drop(name: str) -> str:
        """Drops a record."""
        return f"Dropped: {interrupt('Sure?')}"

    @tool
    def put(name: str) -> str:
        """Puts a record."""
        return "Put."

    def model(state):
        calls = [{"name": name, "args": {"name": "a"}, "id": name} for name in ("drop", "put")]
        is_asked = isinstance(state["messages"][-1], HumanMessage)
        return {"messages": [AIMessage("", tool_calls=calls) if is_asked else AIMessage("Done.")]}

    graph = StateGraph(MessagesState).add_node(model).add_node("tools", ToolNode([drop, put]))
    graph.set_entry_point("model").add_conditional_edges("model", tools_condition)
    app = graph.add_edge("tools", "model").compile(InMemorySaver())
    paused, resumed = examples(app, "Swap a", Command(resume="yes"))
    # The pause can come before the other tool has started, and then its trace has no such run.
    for call in (*paused.reference.calls, *resumed.reference.earlier):
        if call.name == "put":
            call.outcome, call.result = "unknown", None
    assert_passes(app.invoke, [paused, resumed])
