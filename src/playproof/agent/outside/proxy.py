"""The chat endpoint that an outside agent takes for its model server. It holds no address and no key."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from aiohttp import web

from playproof.agent.outside.template import MODEL
from playproof.models.serving import reply_body, reply_events
from playproof.records import Reply

_LARGEST_REQUEST = 32 * 2**20
_KEEP_ALIVE_SECONDS = 10


class _Part(msgspec.Struct):
    text: str = ""


class Message(msgspec.Struct):
    role: str
    content: str | list[_Part] | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content) if isinstance(self.content, list) else self.content or ""


class _Function(msgspec.Struct):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}


class _Tool(msgspec.Struct):
    function: _Function


class Request(msgspec.Struct):
    """What counts of an agent's request. Its sampling, mode and token cap don't: those are the setup's."""

    messages: list[Message]
    tools: list[_Tool] | None = None
    stream: bool | None = None

    def said_by(self, *roles: str) -> str:
        return "\n\n".join(message.text for message in self.messages if message.role in roles)

    def since_last_answer(self) -> "Request":
        last = max((index for index, message in enumerate(self.messages) if message.role == "assistant"), default=-1)
        return Request(self.messages[last + 1 :])

    @property
    def answers(self) -> int:
        return sum(message.role == "assistant" for message in self.messages)


class Question(msgspec.Struct):
    request: Request
    answer: asyncio.Future[Reply]
    """Cancelled when the agent hangs up."""


Questions = asyncio.Queue[Question | str]
"""A text says why a request was refused."""


@contextlib.asynccontextmanager
async def serve(listener: socket.socket) -> AsyncIterator[Questions]:
    """Queues each request on `listener`, and holds it until its answer is set."""
    questions: Questions = asyncio.Queue(4)

    async def complete(http: web.Request) -> web.StreamResponse:
        try:
            request = msgspec.json.decode(await http.read(), type=Request)
            answer: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
            questions.put_nowait(Question(request, answer))
        except (ValueError, RecursionError, web.HTTPRequestEntityTooLarge, asyncio.QueueFull) as error:
            if not questions.full():
                questions.put_nowait(str(error))
            return web.json_response({"error": {"message": f"Not a usable chat request: {error}"}}, status=400)
        try:
            return await _respond(http, request, answer)
        finally:
            answer.cancel()

    async def models(_: web.Request) -> web.Response:
        return web.json_response({"object": "list", "data": [{"id": MODEL, "object": "model"}]})

    app = web.Application(client_max_size=_LARGEST_REQUEST)
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/models", models)])
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    with listener:
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield questions
        finally:
            await runner.cleanup()


async def _respond(http: web.Request, request: Request, answer: asyncio.Future[Reply]) -> web.StreamResponse:
    response = web.StreamResponse()
    response.content_type = "text/event-stream" if request.stream else "application/json"
    with contextlib.suppress(ConnectionError):
        await response.prepare(http)
        # A slow model must not run into the agent's own timeouts. Both formats ignore an empty line.
        while not (await asyncio.wait([answer], timeout=_KEEP_ALIVE_SECONDS))[0]:
            await response.write(b"\n")
        reply = answer.result()
        await response.write(b"".join(reply_events(reply, MODEL)) if request.stream else reply_body(reply, MODEL))
    return response
