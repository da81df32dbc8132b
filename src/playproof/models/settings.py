"""What the user asks of a model, in words that are the same for every server."""

import difflib
import math
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct, json

from playproof.errors import PlayproofError, UsageError
from playproof.records.chat import Failure, SamplingValue

TEMPLATE_PREFIX = "template."
EXTRA_PREFIX = "extra."

# Each sampling key with its type and its least and greatest value.
SAMPLING_KEYS: dict[str, tuple[type, float, float]] = {
    "temperature": (float, 0, math.inf),
    "top_p": (float, 0, 1),
    "top_k": (int, -1, math.inf),
    "min_p": (float, 0, 1),
    "presence_penalty": (float, -2, 2),
    "frequency_penalty": (float, -2, 2),
    "repetition_penalty": (float, 0, math.inf),
    "seed": (int, 0, 2**31 - 1),
}
_ALIASES = {"repeat_penalty": "repetition_penalty", "temp": "temperature"}
_RESERVED = {"model", "messages", "tools", "tool_choice", "stream", "stream_options", "n"}
_RESERVED |= {"max_tokens", "max_completion_tokens"}


class Settings(Struct, frozen=True):
    model: str | None = None
    """None takes the server's only model."""
    mode: str | None = None
    """`instruct`, `thinking` or `think:LEVEL`. None leaves it to the server."""
    sampling: Mapping[str, SamplingValue] = {}
    """As `parse_sampling` returns it."""


class Patience(Struct, frozen=True):
    """How long a server may keep us waiting, in seconds."""

    outage: float = 90.0
    """Retries of one request stop once the waits between them add up to this."""
    attempts: int = 6
    """The tries of a request that a server takes and then fails, as against being down, loading or busy."""
    first_wait: float = 0.5
    idle: float = 1800.0
    """Of silence within a request. Ollama sends nothing until a call is whole, and long prompts are slow on a CPU."""


class Tool(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema of an object."""


class ChatError(PlayproofError):
    """A request gave no answer, after any retries. `failure.blame` says whose fault that is."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


OnProgress = Callable[[int, str], None]
"""Told a few times a second of the pieces so far (about a token each), and `thinking`, `writing` or a tool's name."""

OnRetry = Callable[[Failure, float], None]
"""Told of each failed attempt that will be retried, and of the seconds until then."""


def default_patience() -> Patience:
    """The defaults, with PLAYPROOF_OUTAGE_SECONDS and PLAYPROOF_IDLE_SECONDS where they are set."""
    limits: dict[str, Any] = {}
    for limit in ("outage", "idle"):
        variable = f"PLAYPROOF_{limit.upper()}_SECONDS"
        if text := os.environ.get(variable, "").strip():
            if not re.fullmatch(r"\d+(\.\d+)?", text):
                raise UsageError(f"{variable} must be a number of seconds, not {text!r}.")
            limits[limit] = float(text)
    return Patience(**limits)


def parse_mode(text: str) -> str:
    mode = text.strip().lower()
    if not re.fullmatch(r"instruct|thinking|think:(?!none$)[a-z]+", mode):
        raise UsageError(f"{text!r} is not a mode. Use instruct, thinking or think:LEVEL, such as think:medium.")
    return mode


def parse_sampling(given: Mapping[str, object]) -> dict[str, SamplingValue]:
    """Check and type the values from a command line or a file, under one spelling of each key.

    `template.NAME` is a variable of the chat template, and `extra.NAME` a field sent as it is. A table under
    `template` or `extra` means the same.
    """
    sampling: dict[str, SamplingValue] = {}
    for key, value in given.items():
        if isinstance(value, Mapping):
            sampling |= parse_sampling({f"{key}.{name}": inner for name, inner in value.items()})
        elif key.startswith((TEMPLATE_PREFIX, EXTRA_PREFIX)):
            if key.removeprefix(EXTRA_PREFIX) in _RESERVED:
                raise UsageError(f"{key} can't be set: Playproof fills in that field of each request.")
            sampling[key] = _free_value(key, value)
        else:
            name = key.strip().lower().replace("-", "_")
            name = _ALIASES.get(name, name)
            sampling[name] = _number(name, value)
    return dict(sorted(sampling.items()))


def read_api_key(variable: str | None) -> str | None:
    """The key in the named variable. No variable is read unasked, as its key may be meant for another server."""
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    if not key:
        # The user may have pasted the key in place of the name, so only something shaped like a name is repeated.
        name = variable if re.fullmatch(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)*", variable) else "named by --api-key-env"
        raise UsageError(
            f"The environment variable {name} is not set. Put the key in it, and pass the variable's name."
        )
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"The key in {variable} holds a line break or a character that is not ASCII. Copy it again.")
    return key


def _number(key: str, value: object) -> int | float:
    if key not in SAMPLING_KEYS:
        if key in _RESERVED:
            raise UsageError(f"{key} is not a sampling value. For a limit on output, use --max-tokens.")
        near = difflib.get_close_matches(key, SAMPLING_KEYS, n=1, cutoff=0.7)
        hint = f"Did you mean {near[0]}?" if near else f"Known keys: {', '.join(SAMPLING_KEYS)}."
        raise UsageError(f"Unknown sampling key {key!r}. {hint} To send a field unchecked, write {EXTRA_PREFIX}{key}.")
    kind, least, greatest = SAMPLING_KEYS[key]
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) and least <= number <= greatest) or (kind is int and not number.is_integer()):
        noun = "a whole number" if kind is int else "a number"
        span = f"of at least {least}" if greatest == math.inf else f"from {least} to {greatest}"
        raise UsageError(f"{key} must be {noun} {span}, not {value!r}.")
    return int(number) if kind is int else number


def _free_value(key: str, value: object) -> SamplingValue:
    if isinstance(value, bool | int | float):
        return value
    if isinstance(value, list):
        return json.encode(value).decode()
    if not isinstance(value, str):
        raise UsageError(f"{key} must be a number, true, false, text or a list.")
    # A number or a list that went as text would be ignored by llama-server, with no error.
    word = value.strip().lower()
    if word in ("true", "false"):
        return word == "true"
    if re.fullmatch(r"[-+]?\d+", word):
        return int(word)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", word):
        return float(word)
    if word.startswith(("{", "[")):
        try:
            return json.encode(json.decode(value)).decode()
        except (ValueError, RecursionError):
            raise UsageError(f"{key} is not valid JSON: {value}. In a shell, put it in single quotes.") from None
    return value
