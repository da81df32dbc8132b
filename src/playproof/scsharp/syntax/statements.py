"""Parses statements, and finds the next one after an error."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TypeVar

from playproof.scsharp.diagnostics import Code, CompileError, error
from playproof.scsharp.syntax import nodes
from playproof.scsharp.syntax.expressions import ExpressionParser
from playproof.scsharp.syntax.lexer import END, NAME, TYPE_KEYWORDS

T = TypeVar("T")

_UNSUPPORTED = frozenset({"try", "goto", "lock", "using", "unsafe", "fixed"})
_NOT_IN_FUNCTIONS = frozenset({"public", "private", "internal", "protected", "class", "struct", "enum"})
_CONTINUATIONS = frozenset({"else", "catch", "finally", ")", ",", ";", ".", "="})
_AFTER_DECLARED_NAME = frozenset({"=", ";", ",", "(", "<"})


class StatementParser(ExpressionParser):
    @abstractmethod
    def local_function(self) -> nodes.Statement: ...

    def recovering(self, rule: Callable[[], T], closers: tuple[str, ...] = ("}", END)) -> list[T]:
        """Applies the rule up to a closer. After an error it goes on behind the statement or declaration."""
        items = []
        nesting = self.nesting
        while self.token.kind not in closers:
            first = self.position
            try:
                items.append(rule())
            except CompileError as problem:
                self.report(problem)
                self.nesting = nesting
                self._skip_construct(first)
        return items

    def _skip_construct(self, first: int) -> None:
        failed = self.position
        self.rewind(first)
        in_for_header = self.token.kind == "for"
        depth = 0
        while self.token.kind != END and (depth or self.token.kind != "}" or self.position == first):
            kind = self.advance().kind
            depth += (kind == "{") - (kind == "}")
            in_for_header &= kind != "{" and not self.starts_line()
            is_boundary = depth <= 0 and kind in (";", "}") and not in_for_header
            if is_boundary and self.position > failed and self.token.kind not in _CONTINUATIONS:
                return

    def block(self) -> nodes.Block:
        start = self.expect("{").start
        statements = self.recovering(self.statement)
        return nodes.Block(start, self.expect("}").end, statements)

    def statement(self) -> nodes.Statement:
        outer = self.nesting
        self.deepen()
        rule = _RULES.get(self.token.kind)
        statement = rule(self, self.advance().start) if rule else self._other_statement()
        self.nesting = outer
        return statement

    def _other_statement(self) -> nodes.Statement:
        token, following = self.token, self.peek()
        if token.kind == "{":
            return self.block()
        if token.kind in ("checked", "unchecked") and following.kind == "{":
            self.advance()
            block = self.block()
            return nodes.Block(token.start, block.end, block.statements, token.kind)
        self._reject_misplaced()
        if token.kind == "static" or self._declared_name_then() in ("(", "<"):
            return self.local_function()
        statement = self._declaration_or_expression()
        self.expect_semicolon()
        statement.end = self.last_end
        return statement

    def _reject_misplaced(self) -> None:
        token, following = self.token, self.peek()
        if token.kind in _UNSUPPORTED:
            raise self.unsupported(token.kind)
        if token.text == "yield" and following.kind in ("return", "break"):
            raise self.unsupported("yield")
        if token.text in ("await", "async") and following.kind in (NAME, "void"):
            raise self.unsupported("await")
        if token.kind == NAME and following.kind == ":":
            raise self.unsupported("goto")
        if token.kind in _NOT_IN_FUNCTIONS or token.kind == "readonly":
            hint = "move the declaration to the top level, or drop the word; or is a '}' missing above?"
            raise error(self.source, token.start, Code.SYNTAX, f"'{token.text}' can't stand inside a function", hint)
        if token.kind == "else":
            hint = "put the statements of the 'if' in braces, with no ';' after its condition"
            raise error(self.source, token.start, Code.SYNTAX, "this 'else' has no 'if'", hint)

    def _declared_name_then(self) -> str | None:
        """If a type and a name are next, the kind of the token after them."""
        first, kind = self.position, None
        if (declared := self.try_type()) and self.token.kind == NAME:
            kind = self.peek().kind
            if isinstance(declared, nodes.NullableType) and kind not in _AFTER_DECLARED_NAME:
                kind = None
        elif declared and self.position == first + 1 and self.peek().kind in ("=", ";"):
            # A keyword in the place of the name: parse a declaration, so that the error says so.
            kind = "=" if self.token.text.isalpha() or self.tokens[first].kind in TYPE_KEYWORDS else None
        self.rewind(first)
        return kind

    def _declaration_or_expression(self) -> nodes.Statement:
        if not self._declared_name_then():
            return self._expression_statement()
        declared = self.type()
        declarators = self.declarators()
        return nodes.LocalDeclaration(declared.start, self.last_end, declared, declarators)

    def _expression_statement(self) -> nodes.Statement:
        value = self.expression()
        return nodes.ExpressionStatement(value.start, value.end, value)

    def declarators(self) -> list[nodes.Declarator]:
        declarators: list[nodes.Declarator] = []
        while not declarators or self.accept(","):
            name = self.expect_name()
            if self.token.kind == "[":
                hint = f"write int[] {name.text} = new int[size];"
                raise error(self.source, self.token.start, Code.SYNTAX, "the brackets belong to the type", hint)
            value = self.initial_value() if self.accept("=") else None
            declarators.append(nodes.Declarator(name.start, self.last_end, name.text, value))
        return declarators

    def _embedded(self) -> nodes.Statement:
        statement = self.statement()
        if isinstance(statement, (nodes.LocalDeclaration, nodes.LocalFunction)):
            message = "a declaration can't be the whole body of an if or a loop"
            self.report(error(self.source, statement.start, Code.SYNTAX, message, "put the body in braces"))
        return statement

    def _empty(self, start: int) -> nodes.Statement:
        return nodes.Block(start, self.last_end, [])

    def _const(self, start: int) -> nodes.Statement:
        declared, declarators = self.type(), self.declarators()
        self.expect_semicolon()
        return nodes.LocalDeclaration(start, self.last_end, declared, declarators, is_const=True)

    def _ref(self, start: int) -> nodes.Statement:
        self.accept("readonly")
        declared, name = self.type(), self.expect_name()
        if not (self.accept("=") and self.accept("ref")):
            raise self.unsupported("ref")
        place = self.expression()
        self.expect_semicolon()
        return nodes.RefDeclaration(start, self.last_end, declared, name.text, place)

    def _if(self, start: int) -> nodes.Statement:
        condition, then = self.in_parentheses(), self._embedded()
        otherwise = self._embedded() if self.accept("else") else None
        return nodes.If(start, self.last_end, condition, then, otherwise)

    def _while(self, start: int) -> nodes.Statement:
        condition, body = self.in_parentheses(), self._embedded()
        return nodes.While(start, body.end, condition, body)

    def _do(self, start: int) -> nodes.Statement:
        body = self._embedded()
        self.expect("while")
        condition = self.in_parentheses()
        self.expect_semicolon()
        return nodes.DoWhile(start, self.last_end, body, condition)

    def _for(self, start: int) -> nodes.Statement:
        self.expect("(")
        setup = self.separated(self._declaration_or_expression, ";")
        condition = None if self.token.kind == ";" else self.expression()
        self.expect(";")
        steps = self.separated(self._expression_statement, ")")
        body = self._embedded()
        return nodes.For(start, body.end, setup, condition, steps, body)

    def _foreach(self, start: int) -> nodes.Statement:
        self.expect("(")
        if self.token.kind == "ref":
            raise self.unsupported("ref")
        target = self.try_declared() or (self.postfix() if self.token.kind == "(" else None)
        if not target:
            raise self.expected("a type and a name", "write foreach (var item in items)")
        self.expect("in")
        source = self.expression()
        self.expect(")")
        body = self._embedded()
        return nodes.ForEach(start, body.end, target, source, body)

    def _switch(self, start: int) -> nodes.Statement:
        if self.token.kind != "(":
            raise self.expected("'('")
        subject = self.expression()
        self.expect("{")
        sections = self.recovering(self._switch_section)
        return nodes.Switch(start, self.expect("}").end, subject, sections)

    def _switch_section(self) -> nodes.SwitchSection:
        start, cases = self.token.start, []
        while self.token.kind in ("case", "default"):
            label = self.advance()
            try:
                default = nodes.Case(label.start, label.end, None, None)
                cases.append(self.case(self.expression) if label.kind == "case" else default)
                self.expect(":")
            except CompileError as problem:
                self.report(problem)
                while self.token.kind not in ("}", END) and not self.starts_line() and not self.accept(":"):
                    self.advance()
        if self.token.start == start:
            raise self.expected("'case' or 'default'")
        statements = self.recovering(self.statement, ("case", "default", "}", END))
        return nodes.SwitchSection(start, self.last_end, cases, statements)

    def _break(self, start: int) -> nodes.Statement:
        self.expect_semicolon()
        return nodes.Break(start, self.last_end)

    def _continue(self, start: int) -> nodes.Statement:
        self.expect_semicolon()
        return nodes.Continue(start, self.last_end)

    def _return(self, start: int) -> nodes.Statement:
        value = None if self.token.kind in (";", "}") else self.expression()
        self.expect_semicolon()
        return nodes.Return(start, self.last_end, value)


_RULES: dict[str, Callable[[StatementParser, int], nodes.Statement]] = {
    ";": StatementParser._empty,
    "const": StatementParser._const,
    "ref": StatementParser._ref,
    "if": StatementParser._if,
    "while": StatementParser._while,
    "do": StatementParser._do,
    "for": StatementParser._for,
    "foreach": StatementParser._foreach,
    "switch": StatementParser._switch,
    "break": StatementParser._break,
    "continue": StatementParser._continue,
    "return": StatementParser._return,
}
