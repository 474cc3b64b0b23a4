"""A local stand-in for LangSmith's HTTP API, which the real SDK talks to unchanged."""

from goldgate.sandbox.faults import (
    Before,
    Faults,
    LostReply,
    Reply,
    Request,
    Reset,
    Stall,
    Truncate,
)
from goldgate.sandbox.records import WORKSPACE_ID
from goldgate.sandbox.scenario import Scenario
from goldgate.sandbox.server import Sandbox
from goldgate.sandbox.switches import Switches
from goldgate.sandbox.workspace import Workspace

__all__ = [
    "WORKSPACE_ID",
    "Before",
    "Faults",
    "LostReply",
    "Reply",
    "Request",
    "Reset",
    "Sandbox",
    "Scenario",
    "Stall",
    "Switches",
    "Truncate",
    "Workspace",
]
