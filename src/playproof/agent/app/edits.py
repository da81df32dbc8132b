"""Changing and showing the app's text. Lines count from 1, and only a line feed ends one."""

import difflib
import heapq
from collections import Counter
from collections.abc import Iterable

import msgspec

from playproof.records import Rejection

CONTEXT_LINES = 3
SHOWN_LINES = 40
# A shorter new_text, such as a brace, stands in the file by coincidence.
TELLING_LENGTH = 12
COMPARED_LENGTH = 200


class Refused(Exception):
    def __init__(self, rejection: Rejection, message: str) -> None:
        super().__init__(f"Not changed: {message}")
        self.rejection = rejection


class Change(msgspec.Struct):
    text: str
    first: int
    last: int
    """The lines that now hold the new text; `first - 1` after a deletion."""


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def numbered(lines: list[str], first: int, last: int) -> str:
    return "\n".join(f"{number:>4}| {lines[number - 1]}" for number in range(max(first, 1), min(last, len(lines)) + 1))


def excerpt(lines: list[str], first: int, last: int) -> str:
    """The lines with a little context, and without the middle of a long range."""
    first, last = max(first - CONTEXT_LINES, 1), min(last + CONTEXT_LINES, len(lines))
    if last - first < SHOWN_LINES:
        return numbered(lines, first, last)
    half = SHOWN_LINES // 2
    return f"{numbered(lines, first, first + half - 1)}\n ...\n{numbered(lines, last - half + 1, last)}"


def replace_text(text: str, old: str, new: str, *, repeated: bool) -> Change:
    """`repeated`: this very edit was accepted before."""
    if not old:
        raise Refused("wrong_arguments", "old_text is empty. To insert, quote a nearby line and repeat it in new_text.")
    if old == new:
        raise Refused("already_applied", "old_text and new_text are the same.")
    if new in text and _is_applied(text, old, new, repeated):
        place = f"new_text stands at line {_line_at(text, text.find(new))}" if new else "old_text is gone"
        raise Refused("already_applied", f"this edit is already applied: {place}. Go on with the next step.")
    start = text.find(old)
    if start < 0:
        raise Refused("not_found", _not_found(lines_of(text), old))
    places = _occurrences(text, old)
    if len(places) > 1:
        shown = ", ".join(str(_line_at(text, place)) for place in places)
        raise Refused(
            "ambiguous",
            f"old_text occurs more than once (lines {shown}). Quote more of the text around it, or use ReplaceLines.",
        )
    first = _line_at(text, start)
    return Change(text[:start] + new + text[start + len(old) :], first, first + len(lines_of(new)) - 1)


def replace_lines(text: str, first: int, last: int, new: str, *, repeated: bool) -> Change:
    lines, new_lines = lines_of(text), lines_of(new)
    in_place = first >= 1 and lines[first - 1 : first - 1 + len(new_lines)] == new_lines
    if in_place and (repeated or 0 < len(new_lines) == last - first + 1):
        raise Refused("already_applied", f"this edit is already applied at line {first}. Go on with the next step.")
    if not 1 <= first <= last <= len(lines):
        raise Refused(
            "out_of_range",
            f"lines {first} to {last} are not a range of the file, which has lines 1 to {len(lines)}. "
            "To insert, replace a nearby line with itself and the new lines.",
        )
    if not "".join(lines[: first - 1] + lines[last:]).strip():
        raise Refused(
            "whole_file", "that range is the whole file. Replace only the lines that must change, or use EditFile."
        )
    lines[first - 1 : last] = new_lines
    return Change("\n".join(lines) + "\n", first, first + len(new_lines) - 1)


def _is_applied(text: str, old: str, new: str, repeated: bool) -> bool:
    """A model that is wrongly told so leaves its bug in, so `new` standing somewhere in the file is not enough."""
    if old in text:
        # One more closing brace is a real edit, though the file already seems to have it.
        adds_words = any(map(str.isalnum, new.replace(old, "", 1)))
        return old in new and old not in text.replace(new, "\0") and (repeated or adds_words)
    if repeated:
        return True
    if len(new.strip()) < TELLING_LENGTH or "".join(new.split()) in "".join(old.split()):
        return False
    nearest, first = _nearest(lines_of(text), lines_of(old)), _line_at(text, text.find(new))
    return nearest is None or nearest - len(lines_of(new)) < first < nearest + len(lines_of(old))


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _occurrences(text: str, part: str, most: int = 8) -> list[int]:
    """Overlapping ones too."""
    places = [text.find(part)]
    while len(places) < most and (place := text.find(part, places[-1] + 1)) >= 0:
        places.append(place)
    return places


def _not_found(lines: list[str], old: str) -> str:
    wanted = lines_of(old.strip("\n"))
    problem = "old_text is not in the file. It must match exactly, with its spaces and without line numbers."
    first = _nearest(lines, wanted)
    if first is None:
        return f"{problem} Nothing like it was found; call ViewFile to see the file as it is now."
    return f"{problem} The nearest text is:\n{excerpt(lines, first, first + len(wanted) - 1)}"


def _nearest(lines: list[str], wanted: list[str]) -> int | None:
    """Where `wanted` would begin: each of its lines votes, and the longest decides if none is in the file."""
    wanted = [line.strip()[:COMPARED_LENGTH] for line in wanted]
    places: dict[str, list[int]] = {}
    for number, line in enumerate(lines, 1):
        places.setdefault(line.strip()[:COMPARED_LENGTH], []).append(number)
    votes: Counter[int] = Counter()
    for offset, line in enumerate(wanted):
        if len(line) > 2:
            for number in places.get(line, [])[:20]:
                votes[number - offset] += len(line)
    if votes:
        return votes.most_common(1)[0][0]
    longest = max(wanted, key=len, default="")
    similar = difflib.get_close_matches(longest, _shortlist(longest, places), n=1, cutoff=0.5) if longest else []
    return places[similar[0]][0] - wanted.index(longest) if similar else None


def _shortlist(wanted: str, lines: Iterable[str]) -> list[str]:
    """On all the rows of a level's table difflib takes a second, for which every trial's stream would wait."""
    pieces = {wanted[start : start + 8] for start in range(0, len(wanted), 4)} | set(wanted.split())
    most = 10 * (COMPARED_LENGTH // len(wanted)) ** 2
    return heapq.nlargest(most, lines, lambda line: sum(piece in line for piece in pieces) / (len(line) + len(wanted)))
