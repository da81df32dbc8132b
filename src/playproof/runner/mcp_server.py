"""A visit, served over the Model Context Protocol on standard input and output."""

import asyncio
import os
import signal
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from playproof.runner.visit import GET_TASK, Visit
from playproof.version import __version__

_INSTRUCTIONS = (
    f"A programming benchmark. Call {GET_TASK} first, then do the task with this server's tools alone. "
    "Don't look for Playproof's files or for its tests."
)
_GET_TASK = types.Tool(
    name=GET_TASK,
    description="Show the task, and the guide to its language. Call this first.",
    input_schema={"type": "object", "properties": {}},
)


async def serve(visit: Visit) -> None:
    """Returns when the client has gone and the trial has been graded."""

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        tools = visit.workspace.tools
        return types.ListToolsResult(
            tools=[
                _GET_TASK,
                *(types.Tool(name=t.name, description=t.description, input_schema=t.parameters) for t in tools),
            ]
        )

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        greeting = context.session.client_params
        client = (greeting.client_info.name, greeting.client_info.version) if greeting else ("unknown", "")
        response = await visit.call(client[0][:80] or "unknown", client[1][:40], call.name, call.arguments or {})
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=response.text)], is_error=response.is_error
        )

    async def leave_and_exit() -> None:
        await visit.leave()
        os._exit(0)  # The SDK's thread would wait for more input.

    # Clients end a server with a signal as often as by closing its input.
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: asyncio.run_coroutine_threadsafe(leave_and_exit(), loop))

    server = Server(
        "playproof", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        await visit.leave()
