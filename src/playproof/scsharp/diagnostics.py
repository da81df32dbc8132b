"""Compile errors. Models read them, so each says what is wrong, where, and what to write instead."""

from collections.abc import Iterable
from enum import IntEnum

from msgspec import Struct

from playproof.errors import PlayproofError
from playproof.scsharp.source import Source

# More than this buries the first error, and fills a small model's context.
MAX_SHOWN = 12
EXCERPT_WIDTH = 160


class Code(IntEnum):
    BAD_TOKEN = 101
    SYNTAX = 102
    BRACES = 103
    LIMIT = 104
    UNKNOWN_NAME = 201
    UNKNOWN_TYPE = 202
    UNKNOWN_MEMBER = 203
    DUPLICATE = 204
    ACCESS = 205
    DECLARATION = 206
    MISSING_ENTRY = 207
    REQUIRED_GLOBAL = 208
    CONVERSION = 301
    OPERATOR = 302
    ARGUMENTS = 303
    NOT_ASSIGNABLE = 304
    CONSTANT = 305
    MISUSE = 306
    PATTERN = 307
    UNASSIGNED = 401
    MISSING_RETURN = 402
    CONTROL_FLOW = 403
    LIST_START_SIZE = 501
    TEXT_PLUS_VALUE = 502
    IMMUTABLE_STRUCT = 503
    UNSUPPORTED = 601
    TEST_ONLY = 602


class Diagnostic(Struct, frozen=True):
    file: str
    line: int
    column: int
    code: Code
    message: str
    hint: str
    source_line: str

    @classmethod
    def at(cls, source: Source, offset: int, code: Code, message: str, hint: str = "") -> "Diagnostic":
        line = source.line_of(offset)
        column = offset - source.line_start(line) + 1
        return cls(source.name, line, column, code, message, hint, source.line_text(line))

    @property
    def headline(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: error SC{self.code:04}: {_printable(self.message)}"

    def __str__(self) -> str:
        skipped = max(0, self.column - EXCERPT_WIDTH * 3 // 4)
        excerpt = _printable(self.source_line[skipped : skipped + EXCERPT_WIDTH])
        lines = [self.headline, f"  {excerpt}", "  " + " " * (self.column - 1 - skipped) + "^"]
        if self.hint:
            lines.append(f"  hint: {_printable(self.hint)}")
        return "\n".join(lines)


def _printable(text: str) -> str:
    """Keeps a terminal's control codes out of messages, one character for one so that the marker lines up."""
    return "".join(c if c.isprintable() else " " for c in text)


class CompileError(PlayproofError):
    """The program has mistakes. Inside the checker, an empty one stands for a mistake that is already reported."""

    def __init__(self, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__()
        self.diagnostics = sorted(dict.fromkeys(diagnostics), key=lambda d: (d.file, d.line, d.column))

    def __reduce__(self) -> tuple[type["CompileError"], tuple[list[Diagnostic]]]:
        return CompileError, (self.diagnostics,)

    def __str__(self) -> str:
        shown = [str(diagnostic) for diagnostic in self.diagnostics[:MAX_SHOWN]]
        if len(self.diagnostics) > MAX_SHOWN:
            shown.append(f"... and {len(self.diagnostics) - MAX_SHOWN} more errors")
        return "\n".join(shown)


class CompilerFault(PlayproofError):
    """The compiler failed on a program. That is our fault, and never the program's."""


def error(source: Source, offset: int, code: Code, message: str, hint: str = "") -> CompileError:
    return CompileError([Diagnostic.at(source, offset, code, message, hint)])


def reject_repeats(source: Source, names: Iterable[tuple[str | None, int]]) -> None:
    """Raises at the first name that is in the list already. Each comes with its offset."""
    seen = set()
    for name, offset in names:
        if name and name in seen:
            raise error(source, offset, Code.DUPLICATE, f"'{name}' is named twice here", "remove or rename one")
        seen.add(name)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A hint that names the nearest known name, or nothing if none is near."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known if candidate != name}
    nearest = get_close_matches(name.lower()[:100], by_lower_case, n=1, cutoff=0.7)
    return f"did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
