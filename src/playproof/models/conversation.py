"""One growing conversation with a model."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from playproof.models.history import Message, assistant_message, portable, tool_definition
from playproof.models.lookup import dig
from playproof.models.requests import Prompt, Requester
from playproof.models.settings import OnProgress, OnRetry, Tool
from playproof.models.watch import Watch
from playproof.models.window import PromptMeter
from playproof.records.chat import Reply

_LEAST_CAP = 256
_ROOM_WORTH_ASKING_AGAIN = 512
_encode = msgspec.json.encode


class Conversation:
    """Each message is encoded once and never touched again, so every request begins with the one before."""

    def __init__(
        self, requester: Requester, watch: Watch, system: str, tools: Sequence[Tool], seed: int | None
    ) -> None:
        self._requester = requester
        self._watch = watch
        self._seed = seed
        self._adopted: list[bytes] = []
        self._start([tool_definition(tool) for tool in tools])
        if system:
            self._add({"role": "system", "content": system})

    def add_user(self, text: str) -> None:
        self._add({"role": "user", "content": text})

    def add_result(self, call_id: str, text: str) -> None:
        self._add({"role": "tool", "tool_call_id": call_id, "content": text})

    def add_reply(self, reply: Reply) -> None:
        self._messages.append(_encode(assistant_message(reply)))
        self._meter.add_reply(reply, len(self._messages[-1]))
        self._watch.note(reply)

    def adopt(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> None:
        """Take over the history of an outside agent's request, which it may have compacted since the last."""
        messages = [portable(message) for message in messages]
        encoded = [_encode(message) for message in messages]
        grown = self._adopted and encoded[: len(self._adopted)] == self._adopted and len(encoded) > len(self._messages)
        if not grown:
            self._start(list(tools))
        for message in messages[len(self._messages) :]:
            self._add(message)
        self._messages, self._adopted = list(encoded), encoded

    async def ask(
        self, max_tokens: int | None = None, on_progress: OnProgress | None = None, on_retry: OnRetry | None = None
    ) -> Reply:
        """The model's next answer, which is not added. Raises ChatError for any failure that isn't the model's."""
        prompt = Prompt(self._messages, self._tools, self._tool_names, self._seed, self._meter.estimate)
        cap = self._fit(max_tokens, self._meter.estimate)
        reply = await self._requester.complete(prompt, cap, on_progress, on_retry)
        if reply.cut_off == "tokens" and cap is not None and cap != max_tokens and reply.tokens_spent >= cap:
            # Our estimate of the prompt set that cap. If it left much of the window unused, that is not held against
            # the model.
            exact = self._fit(max_tokens, reply.usage.tokens_in or self._meter.estimate)
            if exact is not None and exact - cap > _ROOM_WORTH_ASKING_AGAIN:
                reply = await self._requester.complete(prompt, exact, on_progress, on_retry)
            else:
                reply = replace(reply, cut_off="context")
        return self._watch.inspect(reply, self._meter, self._requester.server, self._tool_names)

    def _fit(self, max_tokens: int | None, prompt_tokens: int) -> int | None:
        context = self._requester.server.context
        if context is None:
            return max_tokens
        # Even where it seems full, the server has the last word.
        room = max(context - prompt_tokens, _LEAST_CAP)
        return room if max_tokens is None else min(room, max_tokens)

    def _start(self, tools: list[dict[str, Any]]) -> None:
        self._messages: list[bytes] = []
        self._tools = _encode(tools) if tools else b""
        self._tool_names = tuple(name for tool in tools if (name := dig(tool, "function.name", str)))
        self._meter = PromptMeter()
        self._meter.add(len(self._tools))

    def _add(self, message: Message) -> None:
        self._messages.append(_encode(message))
        shown = "" if message.get("role") == "assistant" else message["content"]
        self._meter.add(len(self._messages[-1]), shown, from_user=message.get("role") == "user")
