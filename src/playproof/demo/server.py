"""An OpenAI-style chat server on loopback whose answers come from scripts."""

import asyncio
import threading
from collections.abc import Collection, Mapping
from typing import Self

import msgspec
from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from playproof.demo.mishaps import Mishap, Mishaps
from playproof.demo.script import Answer, Player, Raw, Turn, call, refuse, say
from playproof.models import probe
from playproof.models.discovery import SCRIPT_OWNERS
from playproof.models.serving import event, reply_body, reply_events
from playproof.records.chat import Reply, Usage

CHARACTERS_PER_TOKEN = 4
_OWNER_OF = {script: owner for owner, script in SCRIPT_OWNERS.items()}
_REFUSALS: dict[Mishap | None, Raw] = {
    "500": refuse(500, "Internal server error"),
    "503": refuse(503, "Loading model", type="unavailable_error"),
    "429": replace(refuse(429, "Too many requests"), headers={"Retry-After": "0"}),
}


class Served(Struct):
    """One chat request that the server took."""

    turn: Turn
    mishap: Mishap | None


class ScriptedServer:
    """Serves each player as a model of that name, from a thread of its own, while it is open as a context manager.

    `pages` adds or replaces routes, from a path to its JSON, so that it can stand in for one kind of server. The
    doctor's probe is answered correctly and is neither logged nor struck, unless `answers_probe` is off.
    """

    def __init__(
        self,
        players: Mapping[str, Player] | Player,
        *,
        context: int | None = 262_144,
        mishaps: Mishaps | None = None,
        recordings: Collection[str] = (),
        pages: Mapping[str, object] | None = None,
        answers_probe: bool = True,
        api_key: str | None = None,
        piece: int | None = 256,
        delay: float = 0.0,
        port: int = 0,
    ) -> None:
        self.players = dict(players) if isinstance(players, Mapping) else {"scripted": players}
        self.context = context
        self.mishaps = mishaps
        self.answers_probe = answers_probe
        self.api_key = api_key
        self.piece = piece
        """Characters in each streamed chunk."""
        self.delay = delay
        """Seconds between chunks."""
        self.port = port
        self.requests: list[Served] = []
        listed = [
            {
                "id": name,
                "object": "model",
                "owned_by": _OWNER_OF["recording" if name in recordings else "scripted"],
                "max_model_len": context,
            }
            for name in self.players
        ]
        self.pages = {"/v1/models": {"object": "list", "data": listed}, **(pages or {})}

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="scripted server", daemon=True)
        self._thread.start()
        self._runner = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_exception: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> web.AppRunner:
        app = web.Application(client_max_size=2**28)
        app.router.add_route("*", "/{path:.*}", self._handle)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = runner.addresses[0][1]
        return runner

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        offered = request.headers.get("Authorization", "")
        if self.api_key and offered != f"Bearer {self.api_key}":
            return _send(refuse(401, f"Incorrect API key provided: {offered}", code="invalid_api_key"))
        if request.path in self.pages:
            page = self.pages[request.path]
            return _send(page) if isinstance(page, Raw) else web.json_response(page)
        if request.path == "/v1/chat/completions":
            return await self._chat(request)
        return _send(refuse(404, f"No route for {request.path}"))

    async def _chat(self, request: web.Request) -> web.StreamResponse:
        body = await request.read()
        turn = Turn(msgspec.json.decode(body), {name.lower(): value for name, value in request.headers.items()})
        model = turn.body.get("model", "")
        if model not in self.players:
            return _send(refuse(404, f"The model `{model}` does not exist.", code="model_not_found"))
        player, mishap = self.players[model], None
        if self.answers_probe and turn.prompt in (probe.REQUEST, probe.PLAIN_REQUEST, probe.PUZZLE):
            player = pass_probe
        else:
            mishap = self.mishaps(turn) if self.mishaps else None
            self.requests.append(Served(turn, mishap))
        if mishap == "hang":
            await asyncio.Event().wait()
        answer = _REFUSALS.get(mishap) or self._answer(player, turn, len(body) // CHARACTERS_PER_TOKEN)
        if isinstance(answer, Raw):
            return _send(answer)
        if not turn.body.get("stream"):
            return _send(Raw(reply_body(answer, model), content_type="application/json"))
        return await self._stream(request, reply_events(answer, model, self.piece), mishap)

    def _answer(self, player: Player, turn: Turn, tokens_in: int) -> Answer:
        if self.context and tokens_in >= self.context:
            limit = f"This model's maximum context length is {self.context} tokens."
            return refuse(400, f"{limit} However, your request has {tokens_in} input tokens.")
        answer = player(turn)
        if isinstance(answer, Raw):
            return answer
        if answer.unparsed:
            return refuse(500, "Failed to parse input at pos 0")
        calls = tuple(replace(made, id=made.id or f"call_{turn.round}_{n}") for n, made in enumerate(answer.calls))
        answer = replace(answer, calls=calls)
        return answer if answer.usage != Usage() else _counted(answer, tokens_in, turn.body.get("max_tokens"))

    async def _stream(self, request: web.Request, events: list[bytes], mishap: Mishap | None) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        if mishap:
            # The last three events are the finish reason, the usage and the end.
            events = events[: max(1, (len(events) - 3) // 2)]
        if mishap == "error_event":
            events.append(event({"error": {"message": "The engine has died", "code": 500}}))
        if mishap != "dropped":
            await response.prepare(request)
            for data in events if self.delay else [b"".join(events)]:
                await response.write(data)
                await asyncio.sleep(self.delay)
        if mishap in ("dropped", "cut_stream") and request.transport:
            request.transport.close()
        return response


def pass_probe(turn: Turn) -> Reply:
    """The answers that a sound model on a sound server gives the doctor."""
    thinks = turn.body.get("chat_template_kwargs", {}).get("enable_thinking")
    thinks = thinks or turn.body.get("reasoning_effort", "none") != "none"
    first = call(probe.TOOL.name, text=probe.TEXT) if turn.tool_names else "391"
    return say("done" if turn.round else first, reasoning="A short job." if thinks else "")


def _counted(reply: Reply, tokens_in: int, cap: int | None) -> Reply:
    """The reply with its usage, cut short where it passes the request's cap."""
    texts = [reply.reasoning, reply.content, *(made.arguments for made in reply.calls)]
    tokens_out = sum(map(len, texts)) // CHARACTERS_PER_TOKEN + 1
    if cap is None or tokens_out <= cap:
        return replace(reply, usage=Usage(tokens_in, tokens_out))
    room, kept = cap * CHARACTERS_PER_TOKEN, []
    for text in texts:
        kept.append(text[:room])
        room -= len(kept[-1])
    calls = tuple(replace(made, arguments=text) for made, text in zip(reply.calls, kept[2:], strict=True) if text)
    return replace(
        reply, reasoning=kept[0], content=kept[1], calls=calls, cut_off="tokens", usage=Usage(tokens_in, cap)
    )


def _send(raw: Raw) -> web.Response:
    return web.Response(body=raw.body, status=raw.status, content_type=raw.content_type, headers=raw.headers)
