"""Finds where a brace went missing or was added, by comparing the nesting with the indentation.

Each place where the two disagree suggests a repair. Untidy code suggests some too, so each is tried, and the one
that leaves the fewest disagreements is reported.
"""

from itertools import islice

from msgspec import Struct

from playproof.scsharp.diagnostics import Code, CompileError, error
from playproof.scsharp.source import Source
from playproof.scsharp.syntax.lexer import END, Token

MAX_REPAIRS_TRIED = 20


class _Mark(Struct, gc=False):
    """A brace, or the first token of a line."""

    token: Token
    previous: Token
    line: int
    indent: int
    starts_line: bool
    statement_indent: int


class _Repair(Struct):
    index: int
    """The mark before which a `}` is inserted or, if there are too many, the `}` that is dropped."""
    opener: _Mark | None


def check_braces(source: Source, tokens: list[Token]) -> None:
    kinds = [token.kind for token in tokens]
    unclosed = kinds.count("{") - kinds.count("}")
    if not unclosed:
        return
    marks = _marks(source, tokens)
    repairs = _disagreements(marks, unclosed > 0, None)[0]
    best = min(islice(repairs, MAX_REPAIRS_TRIED), key=lambda r: _disagreements(marks, unclosed > 0, r.index)[1])
    if best.opener and unclosed > 0:
        raise _missing_closer(source, marks[best.index], best.opener)
    raise _extra_closer(source, marks, best.index)


def _marks(source: Source, tokens: list[Token]) -> list[_Mark]:
    marks = []
    previous, line, indent, statement_indent = tokens[-1], 0, 0, 0
    parenthesis_indents = []
    for token in tokens:
        token_line = source.line_of(token.start)
        starts_line = token_line != line or token.kind == END
        if starts_line:
            line = token_line
            text = source.line_text(line).expandtabs(4)
            indent = statement_indent = -1 if token.kind == END else len(text) - len(text.lstrip())
        # A `{` after a condition of several lines belongs to the line on which the condition began.
        if token.kind == "(":
            parenthesis_indents.append(statement_indent)
        elif token.kind == ")" and parenthesis_indents:
            statement_indent = parenthesis_indents.pop()
        if starts_line or token.kind in ("{", "}"):
            marks.append(_Mark(token, previous, line, indent, starts_line, statement_indent))
        previous = token
    return marks


def _disagreements(marks: list[_Mark], lacks_closer: bool, repaired: int | None) -> tuple[list[_Repair], int]:
    """The repairs that suggest themselves, and how many closing braces are out of line."""
    repairs, misaligned = [], 0
    openers: list[_Mark] = []
    suspected = None
    for index, mark in enumerate(marks):
        kind = mark.token.kind
        if index == repaired:
            if not lacks_closer:
                continue
            openers.pop()
        opener = openers[-1] if openers else None
        if lacks_closer and opener and mark.starts_line and opener is not suspected:
            may_align = kind in ("}", "case", "default")
            if mark.indent < opener.statement_indent or (mark.indent == opener.statement_indent and not may_align):
                repairs.append(_Repair(index, opener))
                suspected = opener
        if kind == "{":
            openers.append(mark)
        elif kind == "}":
            if opener is None:
                is_aligned = False
            elif mark.starts_line:
                is_aligned = mark.indent in (opener.statement_indent, opener.indent)
            else:
                is_aligned = mark.line == opener.line
            following = marks[index + 1]
            is_early = mark.starts_line and following.starts_line and following.indent > mark.indent
            misaligned += not is_aligned or is_early
            if not lacks_closer and (is_early or not is_aligned):
                repairs.append(_Repair(index, opener))
            del openers[-1:]
    return repairs, misaligned


def _missing_closer(source: Source, mark: _Mark, opener: _Mark) -> CompileError:
    hint = "the indentation shows that the block ends here; add the '}'"
    if opener.previous.kind in ("{", ";") and opener.starts_line:
        return error(source, opener.token.start, Code.BRACES, "this '{' is never closed", "remove it, or add its '}'")
    message = f"a '}}' is missing: the '{{' on line {opener.line} is never closed"
    if mark.token.kind == END or source.line_of(mark.previous.start) == opener.line:
        return error(source, mark.previous.end, Code.BRACES, message, hint)
    line_after = source.line_of(mark.previous.end) + 1
    offset = mark.token.start if mark.line <= line_after else source.line_start(line_after)
    return error(source, offset, Code.BRACES, message, hint)


def _extra_closer(source: Source, marks: list[_Mark], index: int) -> CompileError:
    closer = marks[index]
    if closer.starts_line:
        above = (i for i in range(index - 1, -1, -1) if marks[i].starts_line and marks[i].indent <= closer.indent)
        head = next(above, None)
        if head is not None and marks[head].indent == closer.indent:
            head_end = next(mark for mark in marks[head + 1 :] if mark.starts_line).previous
            if head_end.kind not in (";", "{", "}", ","):
                message = f"a '{{' is missing: the '}}' on line {closer.line} has nothing to close"
                return error(source, head_end.end, Code.BRACES, message, "add the '{' here")
    hint = "going by the indentation, it closes nothing; remove it, or add the '{' that it belongs to"
    return error(source, closer.token.start, Code.BRACES, "this '}' is one too many", hint)
