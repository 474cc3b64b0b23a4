"""LangGraph: sub-graphs, hand-offs, pauses and streams."""

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command, interrupt
from scripted import model

ASK, REPLY = {"messages": [{"role": "user", "content": "Refund A"}]}, "I have refunded it."


@tool
def verify(order: str) -> dict:
    """Checks an order."""
    return {"verified": True}


@tool
def refund(order: str) -> str:
    """Refunds an order."""
    return "Refunded."


@tool("refund")
def refund_if_approved(order: str) -> str:
    """Refunds an order, once a person agrees."""
    return "Refunded." if interrupt({"approve": order}) == "yes" else "Declined."


@tool
def transfer(order: str, runtime: ToolRuntime) -> Command:
    """Hands over to billing."""
    done = ToolMessage("Transferred.", tool_call_id=runtime.tool_call_id, name="transfer")
    update = {"messages": [*runtime.state["messages"], done]}
    return Command(goto="billing", update=update, graph=Command.PARENT)


def named(name, thread=None):
    return {"run_name": name, "configurable": {"thread_id": thread} if thread else {}}


def agent(refunding=refund, **settings):
    return create_agent(model("verify", "refund", REPLY), [verify, refunding], **settings)


nested = StateGraph(MessagesState).add_node("billing", agent()).set_entry_point("billing")
nested.compile().invoke(ASK, named("langgraph_subgraph"))

team = StateGraph(MessagesState).add_node("billing", agent())
team.add_node("triage", create_agent(model("transfer"), [transfer])).set_entry_point("triage")
team.compile().invoke(ASK, named("langgraph_parent_handoff"))

list(agent().stream(ASK, named("langgraph_stream_updates"), stream_mode="updates"))

pausing = agent(refund_if_approved, checkpointer=InMemorySaver())
pausing.invoke(ASK, named("langgraph_interrupt_1_paused", "interrupt"))
pausing.invoke(Command(resume="yes"), named("langgraph_interrupt_2_resumed", "interrupt"))

asking = agent(
    checkpointer=InMemorySaver(), middleware=[HumanInTheLoopMiddleware({"refund": True})]
)
approval = Command(resume={"decisions": [{"type": "approve"}]})
asking.invoke(ASK, named("langgraph_middleware_1_paused", "middleware"))
asking.invoke(approval, named("langgraph_middleware_2_approved", "middleware"))
