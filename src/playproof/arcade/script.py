"""Scripted input, such as `click 100 200; wait 30; press Enter`."""

import re
import string
from collections.abc import Iterator

from playproof.errors import UsageError

# A key's code is its place here, as in Input.scs.
KEYS = (
    *string.ascii_uppercase,
    *string.digits,
    *("Left", "Right", "Up", "Down", "Space", "Enter", "Escape", "MouseLeft", "MouseRight"),
)
MOST_FRAMES = 100_000

HostCall = tuple[str, tuple[float, ...]]
"""An export of Host.scs and its arguments."""

STEP: HostCall = ("Host.Step", ())
_CODES = {key.lower(): code for code, key in enumerate(KEYS)}
_COMMANDS = "wait N, press KEY, down KEY, up KEY, move X Y or click X Y"


def host_calls(script: str, frames: int = 0) -> list[HostCall]:
    """The calls that play the script and then `frames` more frames."""
    calls: list[HostCall] = []
    steps = 0
    for command in [*re.split(r"[;\n]", script), f"wait {frames}"]:
        for call in _expand(command.strip()):
            steps += call is STEP
            if steps > MOST_FRAMES:
                raise UsageError(f"The input lasts more than {MOST_FRAMES:,} frames. Shorten it.")
            calls.append(call)
    return calls


def _expand(command: str) -> Iterator[HostCall]:
    match command.lower().replace(",", " ").split():
        case []:
            pass
        case ["wait", count] if re.fullmatch(r"\d{1,12}", count):
            yield from (STEP for _ in range(int(count)))
        case ["down" | "up" as verb, key]:
            yield "Host.SetKey", (_code(key), int(verb == "down"))
        case ["press", key]:
            yield from _tap(key)
        case ["move" | "click" as verb, x, y] if all(re.fullmatch(r"-?\d+(\.\d+)?", number) for number in (x, y)):
            yield "Host.SetMouse", (float(x), float(y))
            if verb == "click":
                yield from _tap("MouseLeft")
        case _:
            raise UsageError(f"Can't read the input command {command!r}. Write {_COMMANDS}.")


def _tap(key: str) -> list[HostCall]:
    return [("Host.SetKey", (_code(key), 1)), STEP, ("Host.SetKey", (_code(key), 0))]


def _code(key: str) -> int:
    if key.lower() not in _CODES:
        raise UsageError(f"There is no key {key!r}. Use A to Z, 0 to 9, {', '.join(KEYS[36:])}.")
    return _CODES[key.lower()]
