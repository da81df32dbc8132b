"""Is this server set up so that a score means something?

Only evidence against the server is fatal. A model that merely fails the probe gets its run, and its score.
"""

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from playproof.models import probe
from playproof.models.calls import parse_object
from playproof.models.client import Client
from playproof.models.conversation import Conversation
from playproof.models.cures import cure_for, cure_for_context
from playproof.models.dialects import ignored_sampling
from playproof.models.lookup import dig
from playproof.models.settings import ChatError, OnRetry
from playproof.models.thinking import INLINE_TAGS
from playproof.models.watch import shows_thinking
from playproof.records.chat import Reply, ServerFault, ServerInfo

_TRIES = 2
_THINKING_CAP = 2048
_INSTRUCT_CAP = 200


class Checkup(Struct, frozen=True):
    server: ServerInfo
    faults: list[ServerFault]
    thinks: bool | None = None
    """Whether the model was seen to think. None if it wasn't asked anything."""
    passed: list[str] = []
    """What was tried and found to work."""

    @property
    def fatal(self) -> list[ServerFault]:
        return [fault for fault in self.faults if fault.severity == "fatal"]


async def examine(
    client: Client,
    *,
    native_tools: bool = True,
    needed_context: int = 0,
    probe: bool = True,
    on_step: Callable[[str], None] | None = None,
    on_retry: OnRetry | None = None,
) -> Checkup:
    """Check what the server declares and, with `probe`, what it does with a short conversation."""
    step = on_step or (lambda _: None)
    step("reading the server's settings")
    await client.load_model()
    tried = _Probe(client, step, on_retry)
    if probe and not any(fault.severity == "fatal" for fault in _declared(client, native_tools, needed_context)):
        await tried.run(native_tools)
        await client.look_again()
    faults = [*_declared(client, native_tools, needed_context), *tried.faults]
    faults.sort(key=lambda fault: ("fatal", "suspect", "note").index(fault.severity))
    return Checkup(client.server, faults, tried.thinks, tried.passed)


def _declared(client: Client, native_tools: bool, needed_context: int) -> Iterator[ServerFault]:
    server, settings = client.server, client.settings
    runtime, mode = server.runtime, settings.mode or ""
    if native_tools and server.supports_tools is False:
        text = "The server says that it can't parse tool calls with this model and chat template."
        yield ServerFault("no_tools", "fatal", text, cure_for("no_tools", runtime))
    if server.context is None:
        text = "The server doesn't tell its context size, so truncation can only be watched for during the run."
        yield ServerFault("context_unknown", "note", text)
    elif server.context < needed_context:
        text = f"The served context is {server.context} tokens, and the tasks need at least {needed_context}."
        yield ServerFault("small_context", "fatal", text, cure_for_context(server, needed_context))
    if mode.startswith("think") and server.supports_thinking is False:
        yield ServerFault(
            "mode_ignored", "fatal", "The server says that this model can't think.", cure_for("mode", runtime)
        )
    elif mode.startswith("think:") and server.supports_levels is False:
        text = f"The chat template has no thinking levels, so {mode} would be ignored."
        yield ServerFault("mode_ignored", "fatal", text, "Use --mode thinking.")
    for key in ignored_sampling(settings, server):
        text = f"This server ignores {key} in a request."
        yield ServerFault("ignored_sampling", "suspect", text, cure_for("ignored_sampling", runtime))
    if client.serves_another_model:
        text = f"The server takes any name, but its model is {server.model}, not {settings.model}, and is recorded so."
        yield ServerFault("other_model", "note", text, "To name a setup, use --label.")
    if settings.sampling.get("temperature") == 0:
        text = "At a temperature of 0, trials may be identical, and then say no more than one."
        yield ServerFault("fixed_sampling", "note", text)
    if "seed" in client.refused_fields:
        yield ServerFault("no_seed", "note", "The server takes no seed, so its trials can't be repeated exactly.")


class _Probe:
    def __init__(self, client: Client, on_step: Callable[[str], None], on_retry: OnRetry | None) -> None:
        self.faults: list[ServerFault] = []
        self.passed: list[str] = []
        self._client = client
        self._on_step = on_step
        self._on_retry = on_retry
        self._replies: list[Reply] = []

    @property
    def thinks(self) -> bool | None:
        return any(map(shows_thinking, self._replies)) if self._replies else None

    async def run(self, native_tools: bool) -> None:
        try:
            chat, reply = await (self._try_tools() if native_tools else self._try_text())
            await self._try_second_turn(chat, reply)
            await self._check_mode()
        except ChatError as error:
            failure = error.failure
            self.faults.append(ServerFault(failure.kind, "fatal", failure.message, failure.cure))
            return
        seen = {fault.kind: fault for reply in self._replies for fault in reply.faults}
        self.faults += [seen[kind] for kind in ("output_cap", "model_changed", "provider_changed") if kind in seen]
        if {reply.usage.tokens_out for reply in self._replies if not reply.unparsed} == {None}:
            text = "The server gives no token counts: the budget is estimated, and truncation can't be seen."
            self.faults.append(ServerFault("no_usage", "note", text))

    async def _ask(self, chat: Conversation, step: str) -> Reply:
        self._on_step(step)
        cap = _INSTRUCT_CAP if self._client.settings.mode == "instruct" else _THINKING_CAP
        self._replies.append(await chat.ask(cap, on_retry=self._on_retry))
        return self._replies[-1]

    async def _try_text(self, request: str = probe.PLAIN_REQUEST) -> tuple[Conversation, Reply]:
        chat = self._client.conversation(probe.PLAIN_SYSTEM, seed=1)
        chat.add_user(request)
        return chat, await self._ask(chat, "asking a question")

    async def _try_tools(self) -> tuple[Conversation, Reply]:
        for seed in range(1, _TRIES + 1):
            chat = self._client.conversation(probe.SYSTEM, [probe.TOOL], seed)
            chat.add_user(probe.REQUEST)
            reply = await self._ask(chat, "asking for a tool call")
            if reply.calls and not reply.cut_off:
                self.passed.append("A streamed tool call was parsed.")
                self._check_text(reply)
                return chat, reply
        leaks = [fault for reply in self._replies for fault in reply.faults if fault.kind == "leaked_call"]
        if leaks:
            self.faults.append(replace(leaks[0], severity="fatal"))
        elif any(reply.unparsed or reply.leaked for reply in self._replies):
            text = "The model's calls in the probe were malformed, or not in the parser's syntax."
            self._note_weak("malformed_call", text)
        else:
            text = "The model made no tool call in the probe: it is weak, or is not shown the tools."
            self._note_weak("no_call", text)
        return chat, reply

    def _check_text(self, reply: Reply) -> None:
        text = dig(parse_object(reply.calls[0].arguments), "text", str)
        if text is None:
            self.faults.append(ServerFault("malformed_call", "note", "The model's call had broken or wrong arguments."))
        elif text.strip("\n") == probe.TEXT:
            self.passed.append("Indented text arrived unchanged.")
        elif text.split() == probe.TEXT.split():
            # Which of the two lost it can't be told from outside, so this doesn't stop a run.
            lost = "Indentation in a call was changed, by the server's parser or by the model. That can break edits."
            only_ends = text.strip() == probe.TEXT.strip()
            cure = cure_for("whitespace", self._client.server.runtime)
            self.faults.append(ServerFault("whitespace", "suspect" if only_ends else "note", lost, cure))

    async def _try_second_turn(self, chat: Conversation, reply: Reply) -> None:
        chat.add_reply(reply)
        for call in reply.calls:
            chat.add_result(call.id, probe.RESULT)
        if not reply.calls:
            chat.add_user(probe.PLAIN_FOLLOW_UP)
        second = await self._ask(chat, "sending the second turn")
        if reply.calls:
            self.passed.append("The call and its result were accepted back.")
        if misses := [fault for fault in second.faults if fault.kind == "cache_miss"]:
            self.faults += misses
        elif second.usage.cached:
            self.passed.append(f"The prefix cache hit ({second.usage.cached} tokens).")
        elif second.usage.cached is None and (cure := cure_for("cache_unknown", self._client.server.runtime)):
            self.faults.append(ServerFault("cache_unknown", "note", "The server doesn't count cached tokens.", cure))

    async def _check_mode(self) -> None:
        mode, runtime = self._client.settings.mode, self._client.server.runtime
        if mode not in (None, "instruct") and not self.thinks:
            # Some models skip thinking when the job is easy.
            await self._try_text(probe.PUZZLE)
        if mode and self.thinks == (mode == "instruct"):
            text = f"The mode is {mode}, but the model {'thinks' if self.thinks else 'does not think'}: it is ignored."
            self.faults.append(ServerFault("mode_ignored", "fatal", text, cure_for("mode", runtime)))
        else:
            self.passed.append(f"Thinking is {'on' if self.thinks else 'off'}{'' if mode else ' by default'}.")
        if any(reply.reasoning_field in INLINE_TAGS for reply in self._replies):
            text = "The reasoning comes mixed into the text, where the tool parser may mistake it for calls."
            self.faults.append(ServerFault("reasoning_in_text", "note", text, cure_for("reasoning_in_text", runtime)))

    def _note_weak(self, kind: str, text: str) -> None:
        cure = cure_for("no_tools", self._client.server.runtime)
        self.faults.append(ServerFault(kind, "note", text, f"If it can do better: {cure}"))
