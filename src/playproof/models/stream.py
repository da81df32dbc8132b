"""Reading the body of a chat response, streamed or not. This runs for every token, so it does little."""

import json
from collections.abc import Collection
from typing import Any

import msgspec
from msgspec import Struct

from playproof.models.calls import CallCollector, CallDelta

LARGEST_BODY = 2**28
"""Bytes. An answer of 200,000 tokens takes about a quarter of it."""


class _Delta(Struct, gc=False):
    content: str | list[dict[str, Any]] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[dict[str, Any]] | None = None
    refusal: str | None = None
    tool_calls: list[CallDelta] | None = None


class _Choice(Struct, gc=False):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None
    error: Any = None


class Chunk(Struct, gc=False):
    choices: list[_Choice] | None = None
    error: Any = None
    message: Any = None
    detail: Any = None
    model: str | None = None
    provider: str | None = None
    system_fingerprint: str | None = None
    usage: Any = None
    timings: Any = None
    metrics: Any = None
    stats: Any = None
    sglext: Any = None


_FIGURES = ("usage", "timings", "metrics", "stats", "sglext")
_decode = msgspec.json.Decoder(Chunk).decode


class Stream:
    """Takes the bytes of one response as they come, and holds what they said."""

    def __init__(self, tool_names: Collection[str] = ()) -> None:
        self.content: list[str] = []
        self.reasoning: list[str] = []
        self.reasoning_field = ""
        self.reasoning_details: list[dict[str, Any]] = []
        self.calls = CallCollector(tool_names)
        self.finish = ""
        self.error: Any = None
        """The first error event, as it came."""
        self.damaged = False
        """Some of the body was unreadable, so the rest can't be trusted to be the whole answer."""
        self.ended = False
        self.pieces = 0
        self.head: Chunk | None = None
        self.figures: dict[str, Any] = {}
        self._size = 0
        self._unfinished: list[bytes] = []
        self._plain: list[bytes] = []

    @property
    def activity(self) -> str:
        return self.calls.latest_name or ("thinking" if self.reasoning and not self.content else "writing")

    def feed(self, data: bytes) -> None:
        self._size += len(data)
        if self._size > LARGEST_BODY:
            self.damaged = self.ended = True
            return
        *lines, rest = data.split(b"\n")
        if lines and self._unfinished:
            lines[0] = b"".join([*self._unfinished, lines[0]])
            self._unfinished.clear()
        if rest:
            self._unfinished.append(rest)
        for line in lines:
            if line.startswith(b"data:"):
                self._take(line[5:])
            elif line:
                self._take_other(line)

    def close(self) -> None:
        """The body is over. What wasn't an event is an unstreamed reply, or an error."""
        was_damaged = self.damaged
        self.feed(b"\n")
        # The connection may have broken inside the usage, after the answer was complete.
        self.damaged = was_damaged or (self.damaged and not self.finish)
        if self._plain:
            self._take(b"\n".join(self._plain))

    def _take_other(self, line: bytes) -> None:
        line = line.removeprefix(b"\xef\xbb\xbf")
        if line.startswith(b"data:"):
            self._take(line[5:])
        elif line.startswith(b"error:"):
            self.error = self.error or line[6:].decode(errors="replace")
        elif line.strip() and not line.startswith((b":", b"event:", b"id:", b"retry:")):
            self._plain.append(line)

    def _take(self, payload: bytes) -> None:
        try:
            chunk = _decode(payload)
        except (ValueError, RecursionError):
            if (salvaged := self._salvage(payload)) is None:
                return
            chunk = salvaged
        if chunk.usage or chunk.timings or chunk.metrics or chunk.stats or chunk.sglext:
            self.figures |= {name: value for name in _FIGURES if (value := getattr(chunk, name))}
        if chunk.error or (chunk.choices is None and (chunk.message or chunk.detail)):
            self.error = self.error or json.loads(payload.decode(errors="replace"))
        if not chunk.choices:
            return
        if self.head is None:
            self.head = chunk
        choice = chunk.choices[0]
        if choice.finish_reason:
            self.finish = choice.finish_reason
        if choice.error:
            self.error = self.error or {"error": choice.error}
        if delta := choice.delta:
            self._add(delta)
        elif (message := choice.message) and not self.pieces:
            for number, call in enumerate(message.tool_calls or ()):
                call.index = number
            self._add(message)

    def _add(self, delta: _Delta) -> None:
        if text := delta.content or delta.refusal:
            self.pieces += 1
            if isinstance(text, str):
                self.content.append(text)
            else:
                self.content += [part["text"] for part in text if isinstance(part.get("text"), str)]
        if thought := delta.reasoning or delta.reasoning_content:
            self.pieces += 1
            self.reasoning.append(thought)
            self.reasoning_field = "reasoning_content" if delta.reasoning_content else "reasoning"
        if delta.tool_calls:
            self.pieces += 1
            for call in delta.tool_calls:
                self.calls.add(call)
        if delta.reasoning_details:
            self.reasoning_details += delta.reasoning_details

    def _salvage(self, payload: bytes) -> Chunk | None:
        """Models emit broken UTF-8 and halves of surrogate pairs, which the fast decoder refuses."""
        text = payload.decode(errors="replace").strip()
        if text == "[DONE]":
            self.ended = True
        elif text not in ("", "null"):
            try:
                return msgspec.convert(json.loads(text), Chunk, strict=False)
            except (ValueError, RecursionError):
                self.damaged = True
        return None
