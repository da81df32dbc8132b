"""What a scripted player sees and says.

A player is a function of the request alone. It keeps no state, so it gives the same answer to a retried request, in a
resumed trial and in many trials at once.
"""

import json
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from playproof.records.chat import Reply, ToolCall


class Turn(Struct, frozen=True):
    """One chat request."""

    body: dict[str, Any]
    headers: dict[str, str] = {}
    """With names in lower case."""

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body["messages"])

    @property
    def round(self) -> int:
        """How many answers came before this one."""
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def seed(self) -> int:
        return int(self.body.get("seed", 0))

    @property
    def tool_names(self) -> list[str]:
        return [tool["function"]["name"] for tool in self.body.get("tools") or []]

    @property
    def prompt(self) -> str:
        """The first user message."""
        return next(_text(message) for message in self.body["messages"] if message["role"] == "user")

    @property
    def last(self) -> str:
        """The last message: a tool's result, a reminder or a prompt."""
        return _text(self.body["messages"][-1])


class Raw(Struct, frozen=True):
    """An HTTP response sent as it is, for playing a server's own errors and quirks."""

    body: bytes
    status: int = 200
    content_type: str = "text/event-stream"
    headers: dict[str, str] = {}


Answer = Reply | Raw
Player = Callable[[Turn], Answer]


def call(name: str, /, **arguments: object) -> ToolCall:
    """A well-formed call. The server gives it its id."""
    return ToolCall("", name, json.dumps(arguments))


def say(*parts: str | ToolCall, reasoning: str = "") -> Reply:
    """An answer of text, calls or both."""
    return Reply(
        content="\n\n".join(part for part in parts if isinstance(part, str)),
        calls=tuple(part for part in parts if isinstance(part, ToolCall)),
        reasoning=reasoning,
    )


def refuse(status: int, message: str, **fields: object) -> Raw:
    """An error in the usual OpenAI shape."""
    return Raw(json.dumps({"error": {"message": message, **fields}}).encode(), status, "application/json")


def in_order(*answers: Answer | ToolCall | str) -> Player:
    """A player that gives one answer a round, then repeats the last."""
    script = [answer if isinstance(answer, Reply | Raw) else say(answer) for answer in answers]
    return lambda turn: script[min(turn.round, len(script) - 1)]


def _text(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
