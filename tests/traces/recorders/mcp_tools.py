"""Results of a real MCP server in this process. Run it once with mcp 1 and once with mcp 2."""

import asyncio
from importlib.metadata import version

from langchain.agents import create_agent
from langsmith import traceable
from scripted import model

MAJOR = version("mcp")[0]
if MAJOR == "1":
    from langchain_mcp_adapters.tools import load_mcp_tools
    from mcp.server.fastmcp import FastMCP as Server
    from mcp.shared.memory import create_connected_server_and_client_session as connect
else:
    from langsmith.integrations.mcp import wrap_mcp_client, wrap_mcp_server
    from mcp import Client as connect  # noqa: N813
    from mcp.server.mcpserver import MCPServer as Server

server = Server("shop", log_level="CRITICAL")
TOOLS = ("lookup", "verify", "check_stock", "refund")


@server.tool()
def lookup(order: str) -> dict[str, int]:
    return {"total": 30}


@server.tool()
def verify(order: str) -> str:
    raise ValueError("No such order")


@server.tool(structured_output=False)
def check_stock(order: str) -> str:
    return '{"error": {"code": 503, "message": "The warehouse is offline"}}'


@server.tool()
def refund(order: str) -> str:
    return "Refunded."


async def main():
    async with connect(server) as session:

        def traced(name):
            @traceable(run_type="tool", name=name)
            async def call(order):
                return await session.call_tool(name, {"order": order})

            return call

        @traceable(name=f"mcp{MAJOR}_results")
        async def agent(question):
            for name in TOOLS:
                await traced(name)("A")
            return "I have refunded it."

        await agent("Refund A")
        if MAJOR == "1":
            graph = create_agent(
                model(*TOOLS, "I have refunded it."), await load_mcp_tools(session)
            )
            await graph.ainvoke({"messages": [("user", "Refund A")]}, {"run_name": "mcp_adapters"})


@traceable
async def mcp2_wrapped(question):
    """The client and the server both trace each call."""
    async with connect(wrap_mcp_server(server, distributed_tracing=True)) as session:
        client = wrap_mcp_client(session, distributed_tracing=True)
        for name in TOOLS:
            await client.call_tool(name, {"order": "A"})
    return "I have refunded it."


asyncio.run(main())
if MAJOR == "2":
    asyncio.run(mcp2_wrapped("Refund A"))
