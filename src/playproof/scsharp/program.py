"""A compiled program, and how its host reads a failure out of its linear memory."""

from msgspec import Struct

from playproof.scsharp.diagnostics import Diagnostic

# The bytes before this stay 0, so that a null array has no items.
KIND_ADDRESS = 16
"""An index into `FAILURE_KINDS`, followed by the length of the message in UTF-16 units."""
MESSAGE_ADDRESS = 32
STACK_ADDRESS = 16384
"""The numbers of the sites that are being run, outermost first, ended by 0."""
STACK_END = DATA_ADDRESS = 65536
ROOTS_ADDRESS = 8 << 20
INITIAL_MEMORY_BYTES = 32 << 20
"""The library puts the collector's marks after the roots, and grows the memory for `Runtime.Reserve` and the heap."""
FAILURE_KINDS = (None, "error", "assertion", "steps", "stack", "memory")


class Site(Struct, frozen=True):
    """A place in a user's code from which something is called, or at which something may fail."""

    file: str
    line: int
    function: str
    loops: tuple[tuple[int, bool], ...] = ()
    """The loops around it, outermost first: the line, and whether the loop looks sure to end."""


class TestFunction(Struct, frozen=True):
    __test__ = False

    name: str
    line: int
    error: str | None
    """Why this hidden test can't run on this app."""
    attributes: dict[str, list[str]]


class Program(Struct, frozen=True):
    file: str
    wat: str
    sites: list[Site]
    tests: list[TestFunction]
    unmet: list[Diagnostic]
    """The required globals that the app lacks, or has with another type."""
    is_draft: bool
