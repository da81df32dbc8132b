"""What changed between two versions."""

from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

import msgspec

CONTEXT = 3

_MATCHING_LIMIT = 1_000_000
"""Matching takes time in proportion to lines times changed places. Past this, the old lines go as a block."""


class Line(msgspec.Struct, frozen=True):
    mark: Literal[" ", "+", "-", "…"]
    number: int | None
    """In the new file; None for a removed line or a gap."""
    text: str


class FileDiff(msgspec.Struct, frozen=True):
    path: str
    lines: list[Line]
    added: int
    removed: int


def diff(before: Mapping[str, str], after: Mapping[str, str]) -> list[FileDiff]:
    diffs = []
    for path in sorted(before.keys() | after.keys()):
        if before.get(path) != after.get(path):
            lines = list(_lines(_split(before.get(path, "")), _split(after.get(path, ""))))
            marks = [line.mark for line in lines]
            diffs.append(FileDiff(path, lines, marks.count("+"), marks.count("-")))
    return diffs


def _split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _lines(old: list[str], new: list[str]) -> Iterator[Line]:
    # Most edits touch a few lines, so only the part between the equal beginning and the equal end is matched.
    start = _equal_run(old, new)
    end = _equal_run(old[start:][::-1], new[start:][::-1])
    skipped, cut = max(start - CONTEXT, 0), max(end - CONTEXT, 0)
    old, new = old[skipped : len(old) - cut], new[skipped : len(new) - cut]
    changed_places = (Counter(pairwise(old)) - Counter(pairwise(new))).total()
    if changed_places * len(new) <= _MATCHING_LIMIT:
        hunks = list(SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT))
    else:
        hunks = [[("replace", 0, len(old), 0, len(new))]]
    for index, hunk in enumerate(hunks):
        if index:
            yield Line("…", None, "")
        for operation, old_from, old_to, new_from, new_to in hunk:
            if operation != "equal":
                yield from (Line("-", None, text) for text in old[old_from:old_to])
            for number in range(new_from, new_to):
                yield Line(" " if operation == "equal" else "+", skipped + number + 1, new[number])


def _equal_run(old: list[str], new: list[str]) -> int:
    return next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
