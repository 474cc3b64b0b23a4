from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage


class Scripted(FakeMessagesListChatModel):
    def bind_tools(self, tools, **settings):
        return self


def model(*steps):
    """Calls each named tool for order A, and says each step that ends with a full stop."""
    return Scripted(responses=[AIMessage(s) if s.endswith(".") else _call(s) for s in steps])


def _call(name):
    return AIMessage("", tool_calls=[{"name": name, "args": {"order": "A"}, "id": f"call_{name}"}])
