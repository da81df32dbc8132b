"""Messages as every server accepts them back."""

import re
from itertools import pairwise
from typing import Any

import msgspec

from playproof.models.calls import is_object
from playproof.models.settings import Tool
from playproof.models.thinking import INLINE_TAGS, join_thinking
from playproof.records.chat import Reply, ToolCall

Message = dict[str, Any]

_BRIDGE = msgspec.json.encode({"role": "assistant", "content": "OK."})


def tool_definition(tool: Tool) -> dict[str, Any]:
    # No `strict`: it would constrain decoding, and so change what is measured.
    return {"type": "function", "function": msgspec.structs.asdict(tool)}


def assistant_message(reply: Reply) -> Message:
    message: Message = {"role": "assistant", "content": reply.content}
    if reply.reasoning_field in INLINE_TAGS:
        message["content"] = join_thinking(reply.reasoning, reply.content, reply.reasoning_field)
    elif reply.reasoning:
        message[reply.reasoning_field or "reasoning_content"] = reply.reasoning
    if reply.reasoning_details:
        message["reasoning_details"] = reply.reasoning_details
    if reply.calls:
        message["tool_calls"] = [_call(call) for call in reply.calls]
    elif not message["content"]:
        # Several servers refuse an assistant turn with nothing in it.
        message["content"] = " "
    return message


def bridged(messages: list[bytes]) -> list[bytes]:
    """With an answer between each tool result and a user message after it, as Mistral's templates demand."""
    turns = messages[:1]
    for before, message in pairwise(messages):
        if before.startswith(b'{"role":"tool"') and message.startswith(b'{"role":"user"'):
            turns.append(_BRIDGE)
        turns.append(message)
    return turns


def sendable_arguments(call: ToolCall) -> str:
    return call.arguments if is_object(call.arguments) else "{}"


def _call(call: ToolCall) -> dict[str, Any]:
    # Servers check the names and parse the arguments in the history, so one broken call would fail every later request.
    name = re.sub(r"[^\w-]", "_", call.name[:64], flags=re.ASCII) or "unnamed"
    return {"id": call.id, "type": "function", "function": {"name": name, "arguments": sendable_arguments(call)}}
