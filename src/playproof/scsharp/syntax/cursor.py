"""The parser's position in the tokens, its errors, and the grammar of types, which all other rules use."""

from collections.abc import Callable
from typing import TypeVar

from playproof.scsharp.diagnostics import Code, CompileError, Diagnostic, error
from playproof.scsharp.limits import MAX_ERRORS, MAX_NESTING
from playproof.scsharp.source import Source
from playproof.scsharp.syntax import nodes
from playproof.scsharp.syntax.lexer import END, INTERPOLATED, KEYWORDS, NAME, TYPE_KEYWORDS, Token
from playproof.scsharp.unsupported import unsupported

T = TypeVar("T")

# After one of these, a `?` that follows a type in an expression is part of that type.
_AFTER_NULLABLE = frozenset({")", ",", ">", "[", "]", ";", "{"})


class Cursor:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source = source
        self.tokens = tokens
        self.position = 0
        self.token = tokens[0]
        self.nesting = 0
        self.diagnostics: list[Diagnostic] = []
        # Types are read speculatively from many positions; without this, nested brackets take quadratic time.
        self.not_types: set[int] = set()

    def advance(self) -> Token:
        token = self.token
        if token.kind != END:
            self.position += 1
            self.token = self.tokens[self.position]
        return token

    def rewind(self, position: int) -> None:
        self.position = position
        self.token = self.tokens[position]

    def peek(self, distance: int = 1) -> Token:
        try:
            return self.tokens[self.position + distance]
        except IndexError:
            return self.tokens[-1]

    @property
    def last_end(self) -> int:
        return self.tokens[self.position - 1].end if self.position else self.token.start

    def accept(self, kind: str) -> bool:
        if self.token.kind != kind:
            return False
        self.advance()
        return True

    def at_word(self, word: str) -> bool:
        """Whether a word is next that is a keyword only in some places."""
        return self.token.text == word and self.token.kind == NAME

    def accept_word(self, word: str) -> bool:
        return self.at_word(word) and self.accept(NAME)

    def expect(self, kind: str) -> Token:
        if self.token.kind != kind:
            raise self.expected(f"'{kind}'")
        return self.advance()

    def expect_name(self) -> Token:
        if self.token.kind in KEYWORDS:
            hint = f"'{self.token.text}' is a keyword; choose another name"
            raise self.expected("a name", hint)
        if self.token.kind != NAME:
            raise self.expected("a name")
        return self.advance()

    def expect_semicolon(self) -> None:
        if self.accept(";"):
            return
        missing = error(self.source, self.last_end, Code.SYNTAX, "a ';' is missing here")
        if self.token.kind != "}" and not self.starts_line():
            raise self.expected("';'")
        self.report(missing)

    def starts_line(self) -> bool:
        return "\n" in self.source.text[self.last_end : self.token.start]

    def expected(self, what: str, hint: str = "") -> CompileError:
        token = self.token
        found = "a string" if token.kind == INTERPOLATED else f"'{token.text[:40]}'"
        if not token.text:
            found = "the end of the file"
        offset = self.last_end if self.starts_line() else token.start
        return error(self.source, offset, Code.SYNTAX, f"expected {what}, but found {found}", hint)

    def unsupported(self, construct: str) -> CompileError:
        return unsupported(self.source, self.token.start, construct)

    def report(self, problem: CompileError) -> None:
        self.diagnostics += problem.diagnostics
        if len(self.diagnostics) >= MAX_ERRORS or self.diagnostics[-1].code == Code.LIMIT:
            raise CompileError(self.diagnostics)

    def deepen(self) -> None:
        """Counts one level of nesting. The caller puts `nesting` back when its rule ends."""
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            message = f"this code is nested or chained more than {MAX_NESTING} deep"
            raise error(self.source, self.token.start, Code.LIMIT, message, "split it into smaller parts")

    def separated(self, item: Callable[[], T], closer: str, trailing_comma: bool = False) -> list[T]:
        items: list[T] = []
        while self.token.kind != closer or (items and not trailing_comma):
            items.append(item())
            if not self.accept(","):
                break
        if not self.accept(closer):
            raise self.expected(f"',' or '{closer}'")
        return items

    def type(self) -> nodes.Type:
        if found := self.try_type():
            return found
        raise self.expected("a type")

    def try_type(self, in_expression: bool = False, with_ranks: bool = True) -> nodes.Type | None:
        """type = (named | tuple) {"?" | ranks}. Stays in place and gives None if no type is next."""
        first, start = self.position, self.token.start
        if first in self.not_types:
            return None
        outer = self.nesting
        self.deepen()
        found = self._tuple_type() if self.token.kind == "(" else self._named_type()
        while found:
            if self.token.kind == "?" and (not in_expression or self.peek().kind in _AFTER_NULLABLE):
                self.advance()
                found = nodes.NullableType(start, self.last_end, found)
            elif with_ranks and self.at_rank():
                found = self.ranks(found)
            else:
                break
            self.deepen()
        self.nesting = outer
        if not found:
            self.not_types.add(first)
            self.rewind(first)
        return found

    def at_rank(self) -> bool:
        return self.token.kind == "[" and self.peek().kind in ("]", ",")

    def rank(self) -> int:
        self.expect("[")
        rank = 1
        while self.accept(","):
            rank += 1
        self.expect("]")
        return rank

    def ranks(self, element: nodes.Type) -> nodes.Type:
        """In `int[][,]` the first brackets are the outermost array."""
        ranks = []
        while self.at_rank():
            self.deepen()
            ranks.append(self.rank())
        for rank in reversed(ranks):
            element = nodes.ArrayType(element.start, self.last_end, element, rank)
        return element

    def _named_type(self) -> nodes.Type | None:
        start = self.token.start
        if self.token.kind in TYPE_KEYWORDS:
            return nodes.NamedType(start, self.token.end, self.advance().text)
        found = None
        while self.token.kind == NAME:
            name = self.advance().text
            arguments = self.try_type_arguments()
            found = nodes.NamedType(start, self.last_end, name, arguments, found)
            if self.token.kind != "." or self.peek().kind != NAME:
                break
            self.deepen()
            self.advance()
        return found

    def try_type_arguments(self) -> list[nodes.Type]:
        first = self.position
        arguments = []
        if self.accept("<"):
            while argument := self.try_type():
                arguments.append(argument)
                if self.accept(">"):
                    return arguments
                if not self.accept(","):
                    break
            self.rewind(first)
        return []

    def _tuple_type(self) -> nodes.Type | None:
        start = self.advance().start
        elements, names = [], []
        while element := self.try_type():
            elements.append(element)
            names.append(self.advance().text if self.token.kind == NAME else None)
            if len(elements) > 1 and self.accept(")"):
                return nodes.TupleType(start, self.last_end, elements, names)
            if not self.accept(","):
                break
        return None
