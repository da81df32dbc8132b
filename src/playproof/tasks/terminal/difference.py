"""How a program's output differs from the expected one, in a form in which every byte shows."""

import difflib
import re

_MOST_LINES = 40
_WIDEST = 120


def show_difference(expected: str, printed: str) -> str:
    wanted, got = _visible_lines(expected), _visible_lines(printed)
    lines = []
    matcher = difflib.SequenceMatcher(None, wanted, got[: len(wanted) + _MOST_LINES], autojunk=False)
    for kind, first, last, first_got, last_got in matcher.get_opcodes():
        lines += [("  " if kind == "equal" else "- ") + line for line in wanted[first:last]]
        if kind != "equal":
            lines += [f"+ {line}" for line in got[first_got:last_got]]
    changed = next((number for number, line in enumerate(lines) if not line.startswith("  ")), 0)
    start = max(0, changed - _MOST_LINES // 2)
    shown = [line if len(line) <= _WIDEST else f"{line[:_WIDEST]}…" for line in lines[start : start + _MOST_LINES]]
    before, after = ["…"] * (start > 0), ["…"] * (len(lines) > start + _MOST_LINES)
    return "\n".join(
        ["The output differs (- expected, + printed, · a space at a line's end):", *before, *shown, *after]
    )


def _visible_lines(text: str) -> list[str]:
    *lines, rest = text.split("\n")
    return [*map(_visible, lines), *([f"{_visible(rest)} (no newline at the end)"] if rest else [])]


def _visible(line: str) -> str:
    kept = line.rstrip(" ")
    escaped = re.sub(r"[^ -~]", lambda other: ascii(other[0])[1:-1], kept)
    return escaped + "·" * (len(line) - len(kept)) or "(empty line)"
