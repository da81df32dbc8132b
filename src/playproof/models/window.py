"""How full the context window is, and whether the server has cut the prompt without saying so."""

from playproof.models.history import sendable_arguments
from playproof.records.chat import Reply

# Code and JSON take about this many bytes a token, prose more, so estimates err on the high side.
_BYTES_A_TOKEN = 3
_TOKENS_A_MESSAGE = 12
_SLACK = 32
_NEARLY_FULL = 0.8


def estimate_tokens(size: int) -> int:
    return size // _BYTES_A_TOKEN + 1


class PromptMeter:
    """Follows a growing prompt between the server's counts, with an estimate and with a bound from below."""

    def __init__(self) -> None:
        self.estimate = 0
        self.peak = 0
        self.last_count: int | None = None
        """What the server counted in the previous request."""
        self._least = 0
        self._reasoning_size = 0
        self._user_spoke = False

    def add(self, size: int, text: str = "", *, from_user: bool = False) -> None:
        """Something of `size` bytes, of which `text` is sure to be shown to the model."""
        self.estimate += estimate_tokens(size) + _TOKENS_A_MESSAGE
        self._least += _fewest_tokens(text)
        self._user_spoke |= from_user

    def add_reply(self, reply: Reply, size: int) -> None:
        counted, spent = reply.usage.tokens_in, reply.usage.tokens_out
        self.last_count = counted
        self._user_spoke = False
        if counted is not None:
            self.estimate, self.peak = counted, max(self.peak, counted)
            # A template may drop earlier reasoning at any time, and that is no truncation.
            self._least = max(self._least, counted - self._reasoning_size)
        # Templates take whatever stands before this tag for reasoning.
        stray_thought, _, answer = reply.content.rpartition("</think>")
        self._reasoning_size += len(reply.reasoning.encode()) + len(stray_thought.encode())
        self.estimate += min(spent, size) + _TOKENS_A_MESSAGE if spent else estimate_tokens(size)
        if not reply.cut_off:
            # Of an answer with both text and calls, some templates show only one.
            parts = [answer, " ".join(map(sendable_arguments, reply.calls))]
            self._least += min((_fewest_tokens(part) for part in parts if part.strip()), default=0)

    def nearly_fills(self, context: int | None, counted: int) -> bool:
        return context is not None and max(self.estimate, counted) >= _NEARLY_FULL * context

    def was_cut(self, counted: int, context: int | None, *, may_cut: bool) -> bool:
        """Whether the server's count shows that not all of this prompt was read.

        Short of proof, it goes by signs, and only for a server that `may_cut`.
        """
        if counted + _SLACK < self._least:
            return True
        if not may_cut or context is None:
            return False
        stopped_growing = self.last_count is not None and counted <= self.last_count and not self._user_spoke
        return context - 1 <= counted <= context or (stopped_growing and self.nearly_fills(context, counted))


def _fewest_tokens(text: str) -> int:
    # Tokenisers split at spaces, so each word is a token or more. The margins are for those that merge a few,
    # and for servers that only estimate their counts from the length.
    return min(len(text.split()) * 4 // 5, len(text) // 6)
