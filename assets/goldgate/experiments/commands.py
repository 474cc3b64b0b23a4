"""The LangGraph `Command` that a replayed tool returns where the recorded one did."""

import re
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.config import get_config
from langgraph.pregel._read import ChannelRead
from langgraph.types import Command

from goldgate.experiments.tools import as_json
from goldgate.traces.calls import ToolCall

# A trace holds a `Send` only as Python prints it.
_SEND = re.compile(r"Send\(node='([^']+)'")


def recorded_command(step: ToolCall, call_id: str | None) -> Command[str]:
    """Its message answers the call that was made in this run."""
    parts = as_json(step.command)
    status = "error" if step.has_raised else "success"
    messages = [ToolMessage(step.result, tool_call_id=call_id or "", name=step.name, status=status)]
    if parts.get("graph") == Command.PARENT:
        # The parent has not seen the request that this answers. LangGraph's one public way to
        # the state is injection, which only a tool that declares it gets.
        messages = [*ChannelRead.do_read(get_config(), select="messages"), *messages]
    goto = parts.get("goto") or []
    return Command(
        update=dict(parts.get("update") or {}) | {"messages": messages},
        goto=list(map(_node, goto)) if isinstance(goto, list) else _node(goto),
        graph=parts.get("graph"),
    )


def _node(destination: Any) -> str:
    sent = _SEND.match(str(destination))
    return sent[1] if sent else str(destination)
