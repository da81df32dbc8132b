"""Cutting text down to what a tool may show, and editing it."""

import itertools
from collections.abc import Iterable

import msgspec

from playproof.agent.app.edits import Refused, lines_of
from playproof.agent.shell.tools import MOST_BYTES, MOST_LINES, Edit, Replacement


def _count_that_fits(lines: Iterable[str]) -> int:
    sizes = itertools.accumulate(len(line.encode()) + 1 for line in itertools.islice(lines, MOST_LINES))
    return sum(size <= MOST_BYTES + 1 for size in sizes)


def window(text: str, offset: int | None, limit: int | None) -> str:
    """The lines from `offset` on, with a note on how to go on where there are more."""
    lines = lines_of(text)
    first = offset or 1
    if not lines:
        return "(empty file)"
    if first > len(lines):
        raise Refused("out_of_range", f"the file ends at line {len(lines)}, before offset {first}.")
    wanted = lines[first - 1 :][: limit or None]
    count = _count_that_fits(wanted)
    if not count:
        return f"[Line {first} is longer than {MOST_BYTES // 1024} KB. Use bash to see a part of it.]"
    last = first + count - 1
    note = f"\n\n[Lines {first}-{last} of {len(lines)}. Go on with offset={last + 1}.]" if last < len(lines) else ""
    return "\n".join(wanted[:count]) + note


def tail(output: str) -> str | None:
    """The end of an output that is too long to show, or None."""
    lines = lines_of(output[-MOST_BYTES - 2 :])  # A little more than fits, of what may be millions of lines.
    count = _count_that_fits(reversed(lines))
    if count == len(lines):
        return None
    return "\n".join(lines[-count:]) if count else lines[-1].encode()[-MOST_BYTES:].decode(errors="ignore")


def replacements(call: Edit) -> list[Replacement]:
    edits = call.edits
    if isinstance(edits, str):
        try:
            edits = msgspec.json.decode(edits, type=list[Replacement] | Replacement)
        except (msgspec.DecodeError, RecursionError):
            edits = []
    if not edits:
        raise Refused("wrong_arguments", 'edits must be a list such as [{"oldText": "a", "newText": "b"}].')
    return edits if isinstance(edits, list) else [edits]


def replace(text: str, edits: list[Replacement]) -> str:
    """Make every replacement, or none."""
    places = sorted((_locate(text, edit, f"edits[{index}].oldText"), index) for index, edit in enumerate(edits))
    pieces, done = [], 0
    for start, index in places:
        if start < done:
            raise Refused("ambiguous", f"edits[{index}] overlaps another edit. Join them into one.")
        pieces += [text[done:start], edits[index].new_text]
        done = start + len(edits[index].old_text)
    changed = "".join([*pieces, text[done:]])
    if changed == text:
        raise Refused("already_applied", "oldText and newText are the same.")
    return changed


def _locate(text: str, edit: Replacement, name: str) -> int:
    if not edit.old_text:
        raise Refused("wrong_arguments", f"{name} is empty. To insert, quote a nearby line and repeat it in newText.")
    start = text.find(edit.old_text)
    if start < 0:
        raise Refused("not_found", f"{name} is not in the file. It must match exactly; read the file and copy it.")
    if (again := text.find(edit.old_text, start + 1)) >= 0:
        first, second = (text.count("\n", 0, place) + 1 for place in (start, again))
        raise Refused("ambiguous", f"{name} occurs at line {first} and again at line {second}. Quote more around it.")
    return start
