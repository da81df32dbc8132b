"""Getting one answer out of a server: the request, its retries, and whose fault a failure is."""

import re
import time
from typing import Any

import aiohttp
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.models import blame
from playproof.models.answers import Exchange, read_reply
from playproof.models.dialects import optional_fields, request_fields
from playproof.models.figures import read_usage
from playproof.models.history import bridged
from playproof.models.identity import Identity
from playproof.models.retries import Retries
from playproof.models.runtimes import Subject
from playproof.models.settings import OnProgress, OnRetry, Patience, Settings
from playproof.models.stream import Stream
from playproof.models.transport import describe_network_error, read_text
from playproof.records.chat import Failure, Reply, ServerFault, ServerInfo

_PROGRESS_SECONDS = 0.2
_ABORTED = ("abort", "error", "insufficient_system_resource", "network_error")
_ASKED_AGAIN = ServerFault(
    "asked_again",
    "note",
    "Ollama ended a stream with no reason. Asked again unstreamed, with the same seed, it gave this answer.",
)


class Prompt(Struct, frozen=True):
    messages: list[bytes]
    tools: bytes
    tool_names: tuple[str, ...]
    seed: int | None
    estimated_tokens: int


class _Failed(Exception):
    def __init__(self, failure: Failure, retry_after: float | None = None, *, reason_lost: bool = False) -> None:
        self.failure = failure
        self.retry_after = retry_after
        self.reason_lost = reason_lost


class Requester:
    """Shared by all conversations of one setup on one server, so what the server refuses is learnt once."""

    def __init__(self, subject: Subject, server: ServerInfo, settings: Settings, patience: Patience) -> None:
        self.server = server
        self.refused_fields: set[str] = set()
        self._transport = subject.transport
        self._identity = Identity(subject)
        self._url = f"{subject.listing.base}/chat/completions"
        # llama-server offers to keep the connection, then closes it after a stream, under the next request.
        self._headers = {"Connection": "close"} if server.runtime == "llama-server" else None
        self._patience = patience
        self._fields = {"model": subject.entry["id"], **request_fields(settings, server)}
        self._optional = optional_fields(settings, server)
        self._cap_field = "max_completion_tokens" if server.runtime == "openai" else "max_tokens"
        self._refused_cap: int | None = None
        self._needs_bridges = False
        self._running = 0
        self._started = 0

    async def complete(
        self, prompt: Prompt, cap: int | None, on_progress: OnProgress | None, on_retry: OnRetry | None
    ) -> Reply:
        retries, streamed = Retries(self._patience, on_retry), True
        if cap and self._refused_cap and cap >= self._refused_cap:
            cap = None
        while True:
            fields = self._fields_for(prompt, cap, streamed)
            messages = bridged(prompt.messages) if self._needs_bridges else prompt.messages
            try:
                reply = await self._attempt(replace(prompt, messages=messages), fields, cap, on_progress)
            except _Failed as failed:
                refusal = failed.failure
                if failed.reason_lost and streamed:
                    # Ollama tells a parser's error from a crash only when it isn't streaming.
                    streamed = False
                elif self._learn_spelling(refusal, fields):
                    pass
                elif blame.blames_role_order(refusal) and bridged(messages) != messages:
                    self._needs_bridges = True
                elif cap is not None and blame.blames_token_cap(refusal):
                    # With no cap the server allows what it can, and that is less than what it refused.
                    self._learn_limit(refusal, cap)
                    cap = None
                else:
                    self._identity.doubt()
                    await retries.wait(refusal, failed.retry_after)
                    streamed = True
            else:
                await self._identity.confirm(self.server, reply.model)
                return reply if streamed or reply.unparsed else replace(reply, faults=(*reply.faults, _ASKED_AGAIN))

    def _fields_for(self, prompt: Prompt, cap: int | None, streamed: bool) -> dict[str, Any]:
        fields = {"seed": prompt.seed, **self._fields, self._cap_field: cap, "stream": streamed}
        if streamed:
            fields["stream_options"] = {"include_usage": True}
        return {key: value for key, value in fields.items() if value is not None and key not in self.refused_fields}

    def _learn_spelling(self, refusal: Failure, sent: dict[str, Any]) -> bool:
        """Stop sending a field that the server has named as unknown, if it can be done without."""
        if refusal.kind != "refused":
            return False
        if "max_tokens" in sent and re.search(r"use\W+max_completion_tokens", refusal.message, re.I):
            self._cap_field = "max_completion_tokens"
            return True
        named = {field for field in self._optional & sent.keys() if re.search(rf"\b{field}\b", refusal.message)}
        self.refused_fields |= named
        return bool(named)

    def _learn_limit(self, refusal: Failure, cap: int) -> None:
        if refusal.kind == "refused":
            self._refused_cap = cap
        elif refusal.context:
            self.server = replace(self.server, context=refusal.context)

    async def _attempt(
        self, prompt: Prompt, fields: dict[str, Any], cap: int | None, on_progress: OnProgress | None
    ) -> Reply:
        tools = b'"tools":%b,' % prompt.tools if prompt.tools else b""
        body = b'{%b"messages":[%b],%b' % (tools, b",".join(prompt.messages), msgspec.json.encode(fields)[1:])
        exchange = Exchange(Stream(prompt.tool_names), cap)
        self._running += 1
        self._started += 1
        alone, started = self._running == 1, self._started
        try:
            await self._receive(body, exchange, on_progress)
            self._check_empty(exchange.stream, prompt)
            self._check_complete(exchange.stream, streamed=fields["stream"])
        except _Failed as failed:
            refusal = failed.failure
            if refusal.blame == "model":
                # Whatever came of the calls is not to be trusted, but the text shows what the model was at.
                return replace(self._reply(prompt, exchange), calls=(), cut_off=None, unparsed=refusal.message)
            failed.failure = self._in_context(refusal, prompt, alone=alone and started == self._started)
            raise
        finally:
            self._running -= 1
        return self._reply(prompt, exchange)

    async def _receive(self, body: bytes, exchange: Exchange, on_progress: OnProgress | None) -> None:
        stream, start = exchange.stream, time.monotonic()
        post, next_report = self._transport.session.post, start
        try:
            async with post(self._url, data=body, headers=self._headers, allow_redirects=False) as response:
                if response.status != 200:
                    refusal = self._classify(await read_text(response), response.status)
                    asked = response.headers.get("Retry-After", "")
                    raise _Failed(refusal, float(asked) if asked.isdecimal() else None)
                while not stream.ended and (data := await response.content.readany()):
                    stream.feed(data)
                    if stream.pieces and (now := time.monotonic()) >= next_report:
                        exchange.first_piece = exchange.first_piece or now - start
                        next_report = now + _PROGRESS_SECONDS
                        if on_progress:
                            on_progress(stream.pieces, stream.activity)
        except (aiohttp.ClientError, TimeoutError) as error:
            stream.close()
            if not (stream.finish or stream.error):
                raise _Failed(self._network_failure(error)) from None
        else:
            stream.close()
        finally:
            exchange.seconds = time.monotonic() - start

    def _check_complete(self, stream: Stream, *, streamed: bool) -> None:
        if stream.error:
            raise _Failed(self._classify(stream.error, blame.error_status(stream.error), answering=stream.pieces > 0))
        if stream.finish == "content_filter":
            raise _Failed(self._failure("filtered", "The server's content filter stopped the answer."))
        if stream.finish in _ABORTED:
            raise _Failed(self._failure("outage", f"The server gave up on the answer ({stream.finish})."))
        if stream.damaged:
            raise _Failed(self._failure("outage", "The server's reply was not a readable chat completion."))
        if stream.finish:
            return
        ollama = self.server.runtime == "ollama" or bool(stream.head and stream.head.system_fingerprint == "fp_ollama")
        if ollama and not streamed and stream.head:
            raise _Failed(self._failure("unparsed", "The server stopped the answer, which kept repeating one token."))
        raise _Failed(self._failure("outage", "The server's reply ended before the answer did."), reason_lost=ollama)

    def _check_empty(self, stream: Stream, prompt: Prompt) -> None:
        """Two servers answer with nothing at all where others give an error."""
        if stream.pieces or stream.error or self.server.runtime not in ("lm-studio", "openrouter"):
            return
        context, usage = self.server.context, read_usage(stream.figures)
        if context and (usage.tokens_in or prompt.estimated_tokens) >= context:
            message = "The prompt is longer than the context, and the server answered with nothing."
            raise _Failed(blame.failure("context_overflow", message, self.server.runtime, context=context))
        if not usage.tokens_out:
            raise _Failed(self._failure("outage", "The server answered without running the model."))

    def _in_context(self, refusal: Failure, prompt: Prompt, *, alone: bool) -> Failure:
        """Two errors mean a full window or a wrong setup, depending on what else is known."""
        context = self.server.context
        shared = refusal.kind == "shared_cache" and alone and self.server.runtime != "llama-server"
        cut = refusal.kind == "truncated" and context is not None and prompt.estimated_tokens >= context
        if shared or cut:
            return blame.failure("context_overflow", refusal.message, self.server.runtime, refusal.status, context)
        return refusal

    def _reply(self, prompt: Prompt, exchange: Exchange) -> Reply:
        salt = str(len(prompt.messages))
        return read_reply(exchange, self.server, prompt.tool_names, salt, self._transport.redact_answer)

    def _classify(self, body: object, status: int | None, *, answering: bool = False) -> Failure:
        text = self._transport.redact(blame.error_text(body))
        return blame.classify(text, status, self.server.runtime, answering=answering)

    def _network_failure(self, error: Exception) -> Failure:
        if isinstance(error, aiohttp.SocketTimeoutError):
            return self._failure("stall", f"The server sent nothing for {self._patience.idle:g} seconds.")
        down = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
        message = f"The server gave no answer: {describe_network_error(error)}."
        return self._failure("unavailable" if down else "outage", message)

    def _failure(self, kind: str, message: str) -> Failure:
        return blame.failure(kind, message, self.server.runtime)
