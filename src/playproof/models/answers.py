"""From what a response held to a Reply: its text, its calls, and whether it was cut off or dropped."""

import re
from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from playproof.models.cures import cure_for
from playproof.models.discovery import without_folders
from playproof.models.figures import read_timing, read_usage
from playproof.models.stream import Stream
from playproof.models.thinking import split_thinking
from playproof.models.window import estimate_tokens
from playproof.records.chat import Reply, ServerFault, ServerInfo, ToolCall, Usage

_OUT_OF_ROOM = ("length", "max_tokens", "model_length")
_WINDOW_SLACK = 16
_UNSEEN_TOKENS = 8


class Exchange(Struct):
    """One request that got a 200."""

    stream: Stream
    cap: int | None
    seconds: float = 0.0
    first_piece: float | None = None


def read_reply(
    exchange: Exchange, server: ServerInfo, tool_names: tuple[str, ...], salt: str, redact: Callable[[str], str]
) -> Reply:
    def clean(text: str) -> str:
        # Joins a surrogate pair that came in two chunks, and replaces a lone half.
        return redact(text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    stream = exchange.stream
    usage = read_usage(stream.figures)
    content, reasoning, field = clean("".join(stream.content)), clean("".join(stream.reasoning)), stream.reasoning_field
    if not reasoning:
        reasoning, content, field = split_thinking(content)
    cut_off, faults = _cut_off(exchange, usage, server)
    calls = tuple(
        ToolCall(clean(call.id), _declared_name(clean(call.name), tool_names, server), clean(call.arguments))
        for call in stream.calls.calls(salt, cut_off=cut_off is not None)
    )
    size = len(content) + len(reasoning) + sum(len(call.arguments) for call in calls)
    reply = Reply(
        content=content,
        reasoning=reasoning,
        calls=calls,
        finish=clean(stream.finish),
        cut_off=cut_off,
        usage=usage,
        timing=read_timing(stream.figures, usage.tokens_out, stream.pieces, exchange.seconds, exchange.first_piece),
        estimated_tokens_out=None if usage.tokens_out else max(stream.pieces, size // 4),
        faults=faults,
        model=without_folders(clean(stream.head.model or "")) if stream.head else "",
        provider=clean(stream.head.provider or "") if stream.head else "",
        reasoning_field=field,
        reasoning_details=_merged(stream.reasoning_details),
    )
    if tool_names and _was_dropped(reply, stream.pieces, server):
        return replace(
            reply, unparsed="The server dropped what the model wrote, as it does with a call it can't parse."
        )
    return reply


def _cut_off(
    exchange: Exchange, usage: Usage, server: ServerInfo
) -> tuple[Literal["tokens", "context"] | None, tuple[ServerFault, ...]]:
    spent, cap = usage.tokens_out, exchange.cap
    # vLLM says `tool_calls` even when the cap cut the call.
    at_cap = spent is not None and cap is not None and spent >= cap
    if not at_cap and exchange.stream.finish.lower() not in _OUT_OF_ROOM:
        return None, ()
    if server.context and (usage.tokens_in or 0) + (spent or 0) >= server.context - _WINDOW_SLACK:
        return "context", ()
    if at_cap or spent is None:
        return "tokens", ()
    text = f"The server cut an answer off at {spent:,} tokens, by a limit of its own."
    return "tokens", (ServerFault("output_cap", "suspect", text, cure_for("output_cap", server.runtime)),)


def _was_dropped(reply: Reply, pieces: int, server: ServerInfo) -> bool:
    """Whether the model wrote tokens that never came, or the server announced calls and sent none."""
    if reply.calls or reply.cut_off:
        return False
    unseen = (reply.usage.tokens_out or 0) - (0 if reply.reasoning else reply.usage.reasoning or 0)
    unseen -= max(pieces, estimate_tokens(len((reply.content + reply.reasoning).encode())))
    if not reply.content.strip():
        return unseen > _UNSEEN_TOKENS or reply.finish == "tool_calls"
    # Only Ollama is known to send each token as a piece, so that a gap after some text means something.
    return server.runtime == "ollama" and pieces > 2 and unseen > 4 * _UNSEEN_TOKENS


def _declared_name(name: str, tool_names: tuple[str, ...], server: ServerInfo) -> str:
    """LM Studio shows the model normalised names, and may hand those back."""
    if server.runtime != "lm-studio" or name in tool_names:
        return name
    plain = {re.sub(r"[\W_]", "", declared).lower(): declared for declared in tool_names}
    return plain.get(re.sub(r"[\W_]", "", name).lower(), name)


def _merged(details: list[dict[str, Any]]) -> tuple[dict[str, object], ...]:
    """OpenRouter streams each block of reasoning in fragments, and wants it back whole."""
    blocks: list[dict[str, Any]] = []
    texts: list[list[str]] = []
    for detail in details:
        field = "summary" if "summary" in detail else "text"
        same = blocks and all(blocks[-1].get(key) == detail.get(key) for key in ("type", "index"))
        if not same or "data" in detail:
            blocks.append({})
            texts.append([])
        blocks[-1] |= {key: value for key, value in detail.items() if value or key not in blocks[-1]}
        texts[-1].append(str(detail.get(field) or ""))
    for block, parts in zip(blocks, texts, strict=True):
        if text := "".join(parts):
            block["summary" if "summary" in block else "text"] = text
    return tuple(blocks)
