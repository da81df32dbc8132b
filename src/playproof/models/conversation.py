"""One growing conversation with a model."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from playproof.models.history import Message, assistant_message, tool_definition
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
        self._messages: list[bytes] = []
        self._tools = _encode([tool_definition(tool) for tool in tools]) if tools else b""
        self._tool_names = tuple(tool.name for tool in tools)
        self._meter = PromptMeter()
        self._meter.add(len(self._tools))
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

    def _add(self, message: Message) -> None:
        self._messages.append(_encode(message))
        self._meter.add(len(self._messages[-1]), message["content"], from_user=message["role"] == "user")
