"""A real LangGraph agent whose model is a script."""

from typing import Annotated

from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolNode, tools_condition


def scripted_graph(batches, on_call):
    """It calls each batch of tools together, for order A, and then says "Done."."""

    @tool
    def verify(order: str, state: Annotated[dict, InjectedState]) -> dict:
        """Checks an order."""
        on_call("verify")
        return {"verified": True}

    @tool
    def refund(order: str) -> str:
        """Refunds an order."""
        on_call("refund")
        return "Refunded."

    def model(state):
        turn = sum(isinstance(message, AIMessage) for message in state["messages"])
        names = batches[turn] if turn < len(batches) else []
        calls = [
            {"name": n, "args": {"order": "A"}, "id": f"{turn}{at}"} for at, n in enumerate(names)
        ]
        return {"messages": [AIMessage("" if calls else "Done.", tool_calls=calls)]}

    graph = StateGraph(MessagesState).add_node(model).add_node("tools", ToolNode([verify, refund]))
    graph.set_entry_point("model").add_conditional_edges("model", tools_condition)
    return graph.add_edge("tools", "model").compile()
