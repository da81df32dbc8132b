"""How figures and the records' terms are put into words, in every format."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # It loads numpy, which a run's progress has no use for.
    from playproof.analysis.intervals import Estimate

UNKNOWN = "–"  # noqa: RUF001

ENDS = {
    "submitted": "submitted",
    "finished": "finished",
    "no_tool_calls": "stopped calling tools",
    "looping": "looping",
    "round_limit": "out of rounds",
    "token_limit": "out of tokens",
    "time_limit": "out of time",
    "context_full": "context full",
    "server_error": "server error",
    "setup_error": "setup error",
    "unfinished": "unfinished",
}

REJECTIONS = {
    "broken_syntax": "broken syntax",
    "unknown_tool": "unknown tool",
    "wrong_arguments": "wrong arguments",
    "cut_off": "cut off",
    "leaked_call": "call written as text",
    "unparsable": "unparsable answer",
    "missing_block": "missing code block",
    "no_file": "no file yet",
    "file_exists": "file already exists",
    "not_found": "text not found",
    "ambiguous": "ambiguous text",
    "already_applied": "already applied",
    "out_of_range": "lines out of range",
    "whole_file": "whole-file rewrite",
    "too_large": "too large",
    "does_not_compile": "does not compile",
    "own_test_failed": "own test failed",
    "after_submit": "after submitting",
}

OUTCOMES = {
    "pass": "finished, and the code passes",
    "slow": "the code passes, but it did not finish",
    "wrong": "finished, but the code fails",
    "stuck": "did not finish, and the code fails",
}


def percent(share: float | None) -> str:
    """Only a perfect score reads 100%."""
    if share is None:
        return UNKNOWN
    return "100%" if share >= 1 else f"{min(share, 0.999):.1%}"


def interval(estimate: "Estimate") -> str:
    """Rounded outwards, so that it never claims more than it should."""
    return f"{math.floor(estimate.low * 100)}{UNKNOWN}{math.ceil(estimate.high * 100)}%"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def listing(items: Iterable[str], limit: int = 4) -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    shown = list(items)
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def tally(counts: Mapping[str, int], names: Mapping[str, str] | None = None, separator: str = ", ") -> str:
    """`submitted ×2, looping`, the commonest first."""  # noqa: RUF002
    ordered = sorted(counts.items(), key=lambda item: -item[1])
    return separator.join(
        (names or {}).get(key, key) + (f" \N{MULTIPLICATION SIGN}{n}" * (n > 1)) for key, n in ordered
    )


def amount(number: float | None) -> str:
    """Three figures at most: 4.5, 120, 19.8k, 1.4M."""
    if number is None:
        return UNKNOWN
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{suffix}"
    return f"{round(number, 1):.3g}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 0.1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def first_line(text: str, limit: int = 200) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= limit else line[: limit - 1] + "…"
