"""Makes a reference that the collector was not shown go wrong at once, and not once in a million runs."""

from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from playproof.scsharp import Source, library
from playproof.scsharp.check import reuse
from playproof.scsharp.syntax import parse

SPOIL_WHAT_IS_FREE = """
    Allowance = alive > 30000 ? alive / 4 : 0;
    for (int start = Heap.Start, end; (start = Marks.Next(start, Heap.Top, false)) < Heap.Top; start = end)
        Runtime.FillBytes(start, 0x5B, (end = Marks.Next(start, Heap.Top, true)) - start);
"""
CHANGES = {
    "Heap": {"Chunk = 8192": "Chunk = 0"},
    "Collector": {
        "Allowance = LeastAllowance;": "Allowance = 0;",
        "Allowance = LeastAllowance + Growth * alive;": SPOIL_WHAT_IS_FREE,
    },
}
CHANGED_LIBRARIES = []


@cache
def changed(name):
    text = library.source_of(name).text
    for old, new in CHANGES[name].items():
        assert text.count(old) == 1, f"{name}.scs no longer has {old}"
        text = text.replace(old, new)
    return parse(Source(f"{name}.scs", text))[0]


@contextmanager
def collecting_always():
    """What is compiled meanwhile collects at each allocation while its heap is small, and overwrites what is freed."""
    usual = library.declaration_of
    with (
        patch.object(library, "declaration_of", lambda name: changed(name) if name in CHANGES else usual(name)),
        patch.object(reuse, "_idle", CHANGED_LIBRARIES),
    ):
        yield
