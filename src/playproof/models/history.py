"""Messages as every server accepts them back."""

from typing import Any

import msgspec

from playproof.models.answers import INLINE
from playproof.models.calls import is_object
from playproof.models.lookup import dig, objects
from playproof.models.settings import Tool
from playproof.records.chat import Reply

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
        message["tool_calls"] = [_call(call.id, call.name, call.arguments) for call in reply.calls]
    elif not message["content"]:
        # Several servers refuse an assistant turn with nothing in it.
        message["content"] = " "
    return message


def portable(message: Message) -> Message:
    """A message from an outside agent, with a plain role, plain text and sound arguments."""
    message = dict(message)
    if message.get("role") == "developer":
        message["role"] = "system"
    if not isinstance(message.get("content"), str):
        message["content"] = "\n".join(part["text"] for part in objects(message, "content") if dig(part, "text", str))
    if calls := objects(message, "tool_calls"):
        message["tool_calls"] = [
            _call(call.get("id", ""), dig(call, "function.name", str) or "", _arguments_of(call)) for call in calls
        ]
    return message


def _arguments_of(call: dict[str, Any]) -> str:
    structured = dig(call, "function.arguments", dict)
    return msgspec.json.encode(structured).decode() if structured else dig(call, "function.arguments", str) or ""


def _call(call_id: str, name: str, arguments: str) -> dict[str, Any]:
    # Servers parse the arguments in the history, so one broken call would fail every later request.
    function = {"name": name or "unnamed", "arguments": arguments if is_object(arguments) else "{}"}
    return {"id": call_id, "type": "function", "function": function}
