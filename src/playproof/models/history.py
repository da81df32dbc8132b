"""Messages as every server accepts them back."""

from typing import Any

import msgspec

from playproof.models.answers import INLINE
from playproof.models.calls import is_object
from playproof.models.settings import Tool
from playproof.records.chat import Reply, ToolCall

Message = dict[str, Any]


def tool_definition(tool: Tool) -> dict[str, Any]:
    # No `strict`: it would constrain decoding, and so change what is measured.
    return {"type": "function", "function": msgspec.structs.asdict(tool)}


def assistant_message(reply: Reply) -> Message:
    message: Message = {"role": "assistant", "content": reply.content}
    if reply.reasoning_field == INLINE:
        message["content"] = f"<think>\n{reply.reasoning}\n</think>\n\n{reply.content}"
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


def _call(call: ToolCall) -> dict[str, Any]:
    # Servers parse the arguments in the history, so one broken call would fail every later request.
    function = {"name": call.name or "unnamed", "arguments": call.arguments if is_object(call.arguments) else "{}"}
    return {"id": call.id, "type": "function", "function": function}
