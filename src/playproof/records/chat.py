"""What a model server said, and what was found out about it. A figure that is None is unknown, not zero."""

from typing import Literal

from msgspec import Struct

Blame = Literal["model", "server", "setup"]
SamplingValue = bool | int | float | str


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str
    """As the server sent them: they may be broken JSON, or no object."""


class Usage(Struct, frozen=True, omit_defaults=True):
    tokens_in: int | None = None
    """The whole prompt, cached tokens included."""
    tokens_out: int | None = None
    """The whole answer, reasoning included."""
    cached: int | None = None
    reasoning: int | None = None
    drafted: int | None = None
    drafts_accepted: int | None = None


class Timing(Struct, frozen=True, omit_defaults=True):
    seconds: float = 0.0
    """From sending the request to the end of the answer, without failed attempts and the waits between them."""
    first_token: float | None = None
    tokens_per_second: float | None = None


class ServerFault(Struct, frozen=True, omit_defaults=True):
    """Something wrong with a server or its setup, found by the doctor or during a run."""

    kind: str
    severity: Literal["fatal", "suspect", "note"]
    """`fatal`: no score would mean anything. `suspect`: a score may be wrong. `note`: scores stand."""
    text: str
    cure: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.cure}".rstrip()


class Reply(Struct, frozen=True, omit_defaults=True):
    """One answer of the model. Output that the server could not parse is an answer too: it spends a round."""

    content: str = ""
    reasoning: str = ""
    calls: tuple[ToolCall, ...] = ()
    finish: str = ""
    """The server's own `finish_reason`, for the record. Go by `calls` and `cut_off`."""
    cut_off: Literal["tokens", "context"] | None = None
    """The answer hit the request's token cap, or filled the window. Its last call, if any, must not be run."""
    unparsed: str | None = None
    """Why the server could not parse the answer, or that it dropped it. Counts as one attempted, invalid call."""
    leaked: str | None = None
    """The syntax of a call that stands in the text or the reasoning of an answer with no parsed call."""
    usage: Usage = Usage()
    timing: Timing = Timing()
    estimated_tokens_out: int | None = None
    """A stand-in for the budget, set only when the server gave no count."""
    faults: tuple[ServerFault, ...] = ()
    """What this answer showed about the server, such as a cache miss or an ignored mode."""
    model: str = ""
    provider: str = ""
    reasoning_field: str = ""
    """The field that the reasoning came in and goes back in."""
    reasoning_details: tuple[dict[str, object], ...] = ()
    """OpenRouter's signed reasoning, which goes back unchanged."""

    @property
    def tokens_spent(self) -> int:
        """What the answer costs of the output budget."""
        return self.usage.tokens_out or self.estimated_tokens_out or 0


class Failure(Struct, frozen=True, omit_defaults=True):
    """A request that gave no answer."""

    kind: str
    """`outage`, `context_overflow`, `truncated`, `template`, `no_tools`, `auth`, `unknown_model`, and so on."""
    blame: Blame
    message: str
    cure: str = ""
    status: int | None = None
    context: int | None = None
    """The size of the window, where an overflow or a truncation revealed it."""

    def __str__(self) -> str:
        return f"{self.message} {self.cure}".rstrip()


class ServerInfo(Struct, frozen=True, omit_defaults=True):
    """What a server says about itself and one model. It holds no address, folder or key."""

    runtime: str = "unknown"
    """`llama-server`, `vllm`, `ollama`, `lm-studio`, `sglang`, `openai`, `openrouter`, `scripted` or `unknown`."""
    model: str = ""
    """The name that requests use."""
    version: str | None = None
    weights: str | None = None
    """The file name, repository or digest behind the name."""
    quantisation: str | None = None
    context: int | None = None
    """The served window, not the trained one."""
    slots: int | None = None
    supports_tools: bool | None = None
    supports_thinking: bool | None = None
    supports_levels: bool | None = None
    default_sampling: dict[str, SamplingValue] = {}
    script: Literal["scripted", "recording"] | None = None
    """Set when no model is answering: a script is, or a recording of a model. Label it so wherever it appears."""
    trained_context: int | None = None
    """The model's own window, on a server that serves no more than that."""
