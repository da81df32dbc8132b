"""Words a run-time failure, with its line and the calls that led to it."""

from collections.abc import Sequence
from itertools import groupby

from playproof.scsharp.limits import MAX_CALL_DEPTH, MAX_MEMORY_BYTES
from playproof.scsharp.program import Site

MAX_CALLS_SHOWN = 8
_CAUSES = {
    "stack": f"stack overflow: calls are nested too deeply (at most {MAX_CALL_DEPTH:,}); does a recursion never end?",
    "memory": f"out of memory: a program may use {MAX_MEMORY_BYTES >> 20} MB",
    "clock": "stopped by the clock, although it had steps left",
}


class Failure(Exception):
    """`kind` is "error", "assertion", "steps", "stack", "memory" or "clock"."""

    def __init__(self, kind: str, cause: str, stack: Sequence[Site], file: str) -> None:
        """The stack is outermost first. Lines of `file` are named without it."""
        self.kind = kind
        self.line = stack[-1].line if stack else None
        cause = cause or _CAUSES.get(kind, "an exception was thrown")
        if kind == "steps" and (loop := _guilty_loop(stack)):
            self.line = loop.line
            cause += f" in the loop at {_place(loop, file)}; does it never end?"
        calls = _calls(stack, file)
        super().__init__(
            "\n".join([cause, *calls[1:]] if kind == "assertion" else [f"Run-time error: {cause}", *calls])
        )


def _guilty_loop(stack: Sequence[Site]) -> Site | None:
    """The steps mostly run out in some harmless inner loop, so one that isn't sure to end is blamed first."""
    frame_start = max((index for index, site in enumerate(stack) if site.function == "AppFrame"), default=0)
    loops = [
        (is_counted, Site(site.file, line, site.function))
        for site in reversed(stack[frame_start:])
        for line, is_counted in reversed(site.loops)
    ]
    open_ended = [loop for is_counted, loop in loops if not is_counted]
    return open_ended[0] if open_ended else loops[-1][1] if loops else None


def _place(site: Site, file: str) -> str:
    return f"line {site.line}" if site.file == file else f"line {site.line} of {site.file}"


def _calls(stack: Sequence[Site], file: str) -> list[str]:
    lines: list[str] = []
    for place, repeats in groupby(f"{_place(site, file)} in {site.function}" for site in reversed(stack)):
        count = sum(1 for _ in repeats)
        lines.append(f"  {'called from' if lines else 'at'} {place}" + (f" ({count:,} times)" if count > 1 else ""))
    if len(lines) > MAX_CALLS_SHOWN:
        lines[MAX_CALLS_SHOWN - 2 : -1] = ["  ..."]
    return lines
