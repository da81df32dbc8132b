"""Looking at each answer for signs that the server, not the model, is deciding the score."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from playproof.models.blame import failure
from playproof.models.cures import cure_for
from playproof.models.leaks import find_leak
from playproof.models.settings import ChatError
from playproof.models.window import PromptMeter
from playproof.records.chat import Reply, ServerFault, ServerInfo

LEAKS_THAT_PROVE_NO_PARSER = 10
"""As many rounds as end a trial as looping, which would blame the model."""
_ANSWERS_THAT_SHOW_A_HABIT = 3
_CUT_SILENTLY = ("ollama", "lm-studio")
_REFUSE_LONG_PROMPTS = ("llama-server", "vllm", "sglang", "openai", "scripted")
# No server's window is this small, so lower counts that don't grow are made up.
_LEAST_REAL_WINDOW = 1500
_LEAST_CACHED_PROMPT = 64


class Seen(Struct):
    """What a server has shown itself able to do, in any conversation."""

    parsed_call: bool = False
    thinking: bool = False


def shows_thinking(reply: Reply) -> bool:
    # Switching thinking off can leave an empty block, which is counted as a few tokens.
    return bool(reply.reasoning.strip()) or (reply.usage.reasoning or 0) > 8


class Watch:
    """Watches one conversation. All that it remembers comes from `note`, so a resumed trial is watched alike."""

    def __init__(self, mode: str | None, seen: Seen) -> None:
        self._mode = mode
        self._seen = seen
        self._answers = 0
        self._leaks = 0
        self._unparsed = 0
        self._previous: Reply | None = None

    def note(self, reply: Reply) -> None:
        self._answers += 1
        self._leaks += any(fault.kind == "leaked_call" for fault in reply.faults)
        self._unparsed += reply.unparsed is not None
        self._seen.parsed_call |= bool(reply.calls)
        self._seen.thinking |= shows_thinking(reply)
        self._previous = reply if reply.model else self._previous

    def inspect(self, reply: Reply, meter: PromptMeter, server: ServerInfo, tool_names: Collection[str]) -> Reply:
        """The reply with its faults. Raises ChatError where it is no fair answer at all."""
        faults = [*reply.faults, *_prompt_faults(reply, meter, server), *self._mode_faults(reply, server)]
        faults += self._identity_faults(reply, server)
        leak = None
        if not reply.calls and not reply.cut_off and not reply.unparsed:
            leak = find_leak(reply.content, tool_names)
            # A call that was drafted in the reasoning and followed by an answer was never meant for the parser.
            meant = leak is not None or not reply.content.strip()
            leak = leak or find_leak(reply.reasoning, tool_names)
            if leak and leak.well_formed and meant:
                faults.append(self._leak_fault(leak.syntax, server))
        if reply.unparsed and not self._seen.parsed_call and self._unparsed + 1 >= _ANSWERS_THAT_SHOW_A_HABIT:
            text = "The server has parsed none of this model's calls, so its parser may be the wrong one."
            faults.append(ServerFault("never_parsed", "suspect", text, cure_for("no_tools", server.runtime)))
        return replace(reply, faults=tuple(faults), leaked=leak.syntax if leak else None)

    def _leak_fault(self, syntax: str, server: ServerInfo) -> ServerFault:
        text = f"The model made a well-formed call ({syntax} syntax) that the server left as text."
        if not self._seen.parsed_call and self._leaks + 1 >= LEAKS_THAT_PROVE_NO_PARSER:
            raise ChatError(failure("no_tools", f"{text} It has never parsed one.", server.runtime))
        return ServerFault("leaked_call", "suspect", text, cure_for("no_tools", server.runtime))

    def _mode_faults(self, reply: Reply, server: ServerInfo) -> list[ServerFault]:
        thinks = shows_thinking(reply)
        if self._mode == "instruct" and thinks:
            text = "The mode is instruct, but the model thinks."
        elif self._mode not in (None, "instruct") and not (thinks or self._seen.thinking):
            if self._answers + 1 < _ANSWERS_THAT_SHOW_A_HABIT:
                return []
            text = f"The mode is {self._mode}, but no answer shows any thinking."
        else:
            return []
        return [ServerFault("mode_ignored", "suspect", text, cure_for("mode", server.runtime))]

    def _identity_faults(self, reply: Reply, server: ServerInfo) -> list[ServerFault]:
        before = self._previous
        if before and reply.model and reply.model != before.model:
            text = f"The answering model changed from {before.model} to {reply.model} within a trial."
            return [ServerFault("model_changed", "suspect", text, cure_for("model_changed", server.runtime))]
        if before and reply.provider and before.provider and reply.provider != before.provider:
            text = f"The provider changed from {before.provider} to {reply.provider} within a trial."
            return [ServerFault("provider_changed", "suspect", text, cure_for("provider_changed", server.runtime))]
        return []


def _prompt_faults(reply: Reply, meter: PromptMeter, server: ServerInfo) -> list[ServerFault]:
    counted, cached = reply.usage.tokens_in, reply.usage.cached
    may_cut = server.runtime not in _REFUSE_LONG_PROMPTS
    if counted is not None and meter.was_cut(counted, server.context, may_cut=may_cut):
        if server.runtime not in _CUT_SILENTLY and max(counted, meter.peak) < _LEAST_REAL_WINDOW:
            return [ServerFault("wrong_counts", "note", "The server's counts of prompt tokens are too low to be true.")]
        text = f"The server silently truncated the prompt to fit its context: it read only {counted:,} tokens."
        if meter.nearly_fills(server.context, counted):
            raise ChatError(failure("context_overflow", text, server.runtime, context=server.context))
        raise ChatError(failure("truncated", text, server.runtime))
    if cached is not None and (meter.last_count or 0) >= max(_LEAST_CACHED_PROMPT, 2 * cached + 1):
        text = "The prefix cache missed, so the server read the conversation again. This costs time, not score."
        return [ServerFault("cache_miss", "note", text, cure_for("cache_miss", server.runtime))]
    return []
