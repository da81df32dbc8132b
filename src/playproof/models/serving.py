"""A reply as an OpenAI-style server sends it, for the scripted server and for relaying to an outside agent."""

from collections.abc import Iterator
from typing import Any

import msgspec

from playproof.records.chat import Reply, Usage

DONE = b"data: [DONE]\n\n"


def event(payload: object) -> bytes:
    return b"data: %b\n\n" % msgspec.json.encode(payload)


def reply_events(reply: Reply, model: str, piece: int | None = None) -> list[bytes]:
    """The server-sent events of a whole reply, with text in pieces of so many characters, or else uncut."""
    envelope = _envelope("chat.completion.chunk", model)

    def chunk(delta: dict[str, Any], finish: str | None = None) -> bytes:
        return event({**envelope, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    events = [chunk({"role": "assistant", "content": ""})]
    events += [chunk({_reasoning_field(reply): part}) for part in _pieces(reply.reasoning, piece)]
    events += [chunk({"content": part}) for part in _pieces(reply.content, piece)]
    for index, call in enumerate(reply.calls):
        opening = {"index": index, "id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}
        events.append(chunk({"tool_calls": [opening]}))
        for part in _pieces(call.arguments, piece):
            events.append(chunk({"tool_calls": [{"index": index, "function": {"arguments": part}}]}))
    events.append(chunk({}, _finish(reply)))
    if usage := _usage(reply.usage):
        events.append(event({**envelope, "choices": [], "usage": usage}))
    return [*events, DONE]


def reply_body(reply: Reply, model: str) -> bytes:
    """The same reply for a request that did not ask for a stream."""
    message: dict[str, Any] = {"role": "assistant", "content": reply.content}
    if reply.reasoning:
        message[_reasoning_field(reply)] = reply.reasoning
    if reply.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in reply.calls
        ]
    choice = {"index": 0, "message": message, "finish_reason": _finish(reply)}
    body = {**_envelope("chat.completion", model), "choices": [choice], "usage": _usage(reply.usage)}
    return msgspec.json.encode(body)


def _envelope(kind: str, model: str) -> dict[str, Any]:
    return {"id": "chatcmpl-playproof", "object": kind, "created": 0, "model": model}


def _pieces(text: str, size: int | None) -> Iterator[str]:
    step = size or len(text) or 1
    return (text[start : start + step] for start in range(0, len(text), step))


def _reasoning_field(reply: Reply) -> str:
    return "reasoning" if reply.reasoning_field == "reasoning" else "reasoning_content"


def _finish(reply: Reply) -> str:
    if reply.cut_off:
        return "length"
    return reply.finish or ("tool_calls" if reply.calls else "stop")


def _usage(usage: Usage) -> dict[str, Any] | None:
    if usage.tokens_in is None or usage.tokens_out is None:
        return None
    counts: dict[str, Any] = {
        "prompt_tokens": usage.tokens_in,
        "completion_tokens": usage.tokens_out,
        "total_tokens": usage.tokens_in + usage.tokens_out,
    }
    if usage.cached is not None:
        counts["prompt_tokens_details"] = {"cached_tokens": usage.cached}
    if usage.reasoning is not None:
        counts["completion_tokens_details"] = {"reasoning_tokens": usage.reasoning}
    return counts
