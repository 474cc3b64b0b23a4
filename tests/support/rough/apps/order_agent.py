"""A simulated order desk: a checkpointed LangGraph agent whose model is a few rules.

The model learns an order's number only from the conversation, and its parcel only from the
graph's state, so a later turn goes wrong without either.
"""

import re
from typing import NotRequired
from uuid import uuid4

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, dynamic_prompt
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

REACHED = []
"""The tools whose bodies ran."""
CLOSED_CARD = "P-826"


class State(AgentState):
    parcel: NotRequired[str]
    pickup: NotRequired[dict]


def _updating(runtime, result, **state):
    message = ToolMessage(result, tool_call_id=runtime.tool_call_id)
    return Command(update={"messages": [message], **state})


@tool
def find_order(order: int, runtime: ToolRuntime) -> Command:
    """Opens an order."""
    REACHED.append("find_order")
    return _updating(runtime, "It has not shipped.", parcel=f"P-{order * 7}")


@tool
def cancel(parcel: str) -> dict:
    """Stops a parcel."""
    REACHED.append("cancel")
    return {"cancelled": True}


@tool
def refund(parcel: str) -> dict:
    """Pays a parcel's price back."""
    REACHED.append("refund")
    return {"status": "failure"} if parcel == CLOSED_CARD else {"amount": 30}


@tool
def redirect(parcel: str, runtime: ToolRuntime) -> Command | str:
    """Sends a parcel to a collection point, if the depot agrees."""
    REACHED.append("redirect")
    if interrupt({"redirect": parcel}) != "yes":
        return "Error: the depot rejected it."
    pickup = {"name": "Local History Centre", "address": "3 Mill Lane"}
    return _updating(runtime, "Redirected.", pickup=pickup)


@dynamic_prompt
def show_parcel(request):
    return f"You run an order desk. Open parcel: {request.state.get('parcel')}"


class Clerk(BaseChatModel):
    _llm_type = property(lambda _: "simulated")

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        return ChatResult(generations=[ChatGeneration(message=self._next(messages))])

    def _next(self, messages):
        questions = [at for at, message in enumerate(messages) if message.type == "human"]
        asked, turn = messages[questions[-1]].text.lower(), messages[questions[-1] :]
        orders = re.findall(r"\d+", " ".join(messages[at].text for at in questions))
        if not orders:
            return AIMessage("Which order do you mean?")
        called = [call["name"] for each in turn for call in getattr(each, "tool_calls", ())]
        results = [message.text for message in turn if message.type == "tool"]
        if orders[-1] in asked and not called:
            return _calling("find_order", order=int(orders[-1]))
        wanted = re.findall("cancel|refund|redirect", asked)
        if results and re.search("rejected|failure", results[-1]):
            return AIMessage(f"Sorry, that was not possible for order {orders[-1]}.")
        if left := [action for action in wanted if action not in called]:
            return _calling(left[0], parcel=messages[0].text.split()[-1])
        if wanted:
            return AIMessage(f"Done: the {' and the '.join(wanted)} of order {orders[-1]}.")
        if called:
            return AIMessage(f"Order {orders[-1]} has not shipped. Shall I stop it?")
        return AIMessage(f"You are welcome. That is {len(questions)} messages on {orders[-1]}.")


def _calling(name, **args):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"call_{uuid4().hex}"}])


def build(*middleware, **settings):
    tools = [find_order, cancel, refund, redirect]
    return create_agent(Clerk(), tools, state_schema=State, middleware=middleware, **settings)


approval = HumanInTheLoopMiddleware({"refund": True})
graph = build(show_parcel, approval, checkpointer=InMemorySaver())
hosted = build(show_parcel, approval)
"""As LangGraph Platform wants it: the server brings the checkpointer."""
unguarded = build(show_parcel, checkpointer=InMemorySaver())
"""Broken: it refunds without asking anyone."""
forgetful = build(dynamic_prompt(lambda _: "Open parcel: None"), approval)
"""Broken: it does not read its state."""
