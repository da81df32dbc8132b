"""Parses a file: its types, and the fields, properties and functions in them and at the top level."""

import re
import sys

from msgspec import Struct

from playproof.scsharp.diagnostics import Code, CompileError, error, reject_repeats
from playproof.scsharp.limits import MAX_NESTING, MAX_SOURCE_CHARACTERS
from playproof.scsharp.source import Source
from playproof.scsharp.syntax import literals, nodes
from playproof.scsharp.syntax.braces import check_braces
from playproof.scsharp.syntax.lexer import END, NAME, STRING, Token, tokenize
from playproof.scsharp.syntax.statements import StatementParser
from playproof.scsharp.unsupported import unsupported

_MODIFIERS = frozenset(
    {"public", "private", "internal", "protected", "static", "readonly", "const", "sealed", "override", "extern"}
    | {"volatile", "new", "event"}
)
_UNSUPPORTED = frozenset({"abstract", "virtual", "interface", "namespace", "unsafe"})
_STATEMENT_WORDS = frozenset({"if", "else", "for", "foreach", "while", "do", "switch", "return", "break", "{"})
_OVERLOADABLE = frozenset("+ - * / % & | ^ ! ~ << >> >>> == != < > <= >= ++ --".split())  # noqa: SIM905


def parse(source: Source) -> list[nodes.Declaration]:
    if len(source.text) > MAX_SOURCE_CHARACTERS:
        raise error(source, 0, Code.LIMIT, f"the file has more than {MAX_SOURCE_CHARACTERS:,} characters")
    # Each level of nesting in a program costs the parser, and then the checker, a few dozen Python frames.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 50 * MAX_NESTING))
    tokens = tokenize(source)
    check_braces(source, tokens)
    parser = Parser(source, tokens)
    declarations = parser.members(None, (END,))
    if parser.diagnostics:
        raise CompileError(parser.diagnostics)
    return declarations


def parse_block(source: Source) -> nodes.Block:
    """Parses a function's body that the compiler wrote itself."""
    parser = Parser(source, tokenize(source))
    block = parser.block()
    if parser.diagnostics:
        raise CompileError(parser.diagnostics)
    return block


class _Head(Struct):
    """What every declaration starts with."""

    start: int
    attributes: dict[str, list[str]]
    modifiers: frozenset[str]

    def named(
        self, name: str, name_start: int, end: int
    ) -> tuple[int, int, str, int, frozenset[str], dict[str, list[str]]]:
        return self.start, end, name, name_start, self.modifiers, self.attributes


class Parser(StatementParser):
    def members(self, type_name: str | None, closers: tuple[str, ...] = ("}", END)) -> list[nodes.Declaration]:
        groups = self.recovering(lambda: self._member_declaration(type_name), closers)
        return [declaration for group in groups for declaration in group]

    def _member_declaration(self, type_name: str | None) -> list[nodes.Declaration]:
        if self.accept(";") or (type_name is None and self._using()):
            return []
        head = self._head()
        token = self.token
        if token.kind in ("class", "struct", "enum") or (self.at_word("record") and self.peek().kind != "="):
            return [self._type_declaration(head)]
        if self.accept("delegate"):
            return [self._delegate(head)]
        if token.kind == "~":
            raise self.unsupported("destructor")
        if token.text == type_name and self.peek().kind == "(":
            return [self._function(head, None, ".new", self.advance().start)]
        if token.kind in ("implicit", "explicit"):
            self.advance()
            self.expect("operator")
            return [self._function(head, self.type(), f"operator {token.kind}", token.start)]
        declared = self.try_type()
        if not declared or self.token.kind not in (NAME, "operator", "this"):
            raise self._not_a_declaration(token, declared)
        name = self.token
        if self.accept("operator"):
            return [self._function(head, declared, self._operator_name(), name.start)]
        if self.accept("this"):
            self.expect("[")
            return [self._property(head, declared, ".index", name.start, self.separated(self._parameter, "]"))]
        if self.peek().kind in ("(", "<"):
            return [self._function(head, declared, self.advance().text, name.start)]
        if self.peek().kind in ("{", "=>"):
            return [self._property(head, declared, self.advance().text, name.start, [])]
        declarators = self.declarators()
        self.expect_semicolon()
        return [nodes.Field(*head.named(d.name, d.start, self.last_end), declared, d.value) for d in declarators]

    def _not_a_declaration(self, first: Token, declared: nodes.Type | None) -> CompileError:
        if declared and self.token.text.isalpha():
            self.expect_name()
        if first.kind == "}":
            return error(self.source, first.start, Code.BRACES, "this '}' closes nothing")
        if first.kind in _STATEMENT_WORDS or first.kind == NAME:
            hint = "move it into a function, or is there a '}' too many above? A function starts like 'void Name()'"
            return error(self.source, first.start, Code.SYNTAX, "a statement can't stand outside a function", hint)
        return self.expected("a name" if declared else "a variable, a function or a type")

    def _using(self) -> bool:
        if self.at_word("global") and self.peek().kind == "using":
            self.advance()
        if not self.accept("using"):
            return False
        if self.peek().kind == "=":
            raise self.unsupported("alias")
        self.accept("static")
        self.type()
        self.expect_semicolon()
        return True

    def _head(self) -> _Head:
        start = self.token.start
        attributes = self._attributes()
        modifiers: set[str] = set()
        while True:
            token = self.token
            is_word = token.kind == NAME and self.peek().text[:1].isalpha() and self.peek(2).kind not in ("=", ";")
            if token.kind in _UNSUPPORTED or (is_word and token.text in ("async", "partial")):
                raise self.unsupported(token.text)
            if token.kind == "ref":
                raise self.unsupported("ref")
            if token.kind not in _MODIFIERS and not (is_word and token.text == "required"):
                return _Head(start, attributes, frozenset(modifiers))
            modifiers.add(self.advance().text)

    def _attributes(self) -> dict[str, list[str]]:
        attributes: dict[str, list[str]] = {}
        while self.accept("["):
            if self.peek().kind == ":":  # a target, as in [field: Name]
                self.rewind(self.position + 2)
            attributes.update(self.separated(self._attribute, "]"))
        return attributes

    def _attribute(self) -> tuple[str, list[str]]:
        name = self.expect_name().text
        while self.accept("."):
            name = self.expect_name().text
        return name.removesuffix("Attribute"), self.separated(self._attribute_argument, ")") if self.accept("(") else []

    def _attribute_argument(self) -> str:
        if self.token.kind == STRING and self.peek().kind in (",", ")"):
            return str(literals.string(self.source, self.advance()).value)
        value = self.expression()
        return self.source.text[value.start : value.end]

    def _operator_name(self) -> str:
        operator, length = self.operator()
        if operator in ("true", "false"):
            raise self.unsupported("operator-true")
        if operator not in _OVERLOADABLE:
            raise self.expected("an operator that can be overloaded")
        self.rewind(self.position + length)
        return f"operator {operator}"

    def _type_declaration(self, head: _Head) -> nodes.Declaration:
        if self.accept_word("record"):
            head.modifiers |= {"record"}
        kind = self.advance().kind if self.token.kind in ("class", "struct", "enum") else "class"
        name = self.expect_name()
        declaration = nodes.TypeDeclaration(*head.named(name.text, name.start, name.end), kind, [])
        if kind == "enum":
            declaration.underlying = self.type() if self.accept(":") else None
            self.expect("{")
            declaration.members = self.separated(self._enum_member, "}", trailing_comma=True)
        else:
            declaration.type_parameters = self._type_parameters()
            declaration.primary_parameters = self.separated(self._parameter, ")") if self.accept("(") else None
            if self.accept(":"):
                raise self.unsupported("implements" if re.match("I[A-Z]", self.token.text) else "inheritance")
            self._constraints(declaration.type_parameters)
            if not self.accept(";"):
                self.deepen()
                self.expect("{")
                declaration.members = self.members(name.text)
                self.expect("}")
                self.nesting -= 1
        declaration.end = self.last_end
        return declaration

    def _delegate(self, head: _Head) -> nodes.Declaration:
        result, name, type_parameters = self.type(), self.expect_name(), self._type_parameters()
        self.expect("(")
        parameters = self.separated(self._parameter, ")")
        for parameter in parameters:
            if parameter.mode:
                raise unsupported(self.source, parameter.start, "ref-lambda")
        self._constraints(type_parameters)
        self.expect_semicolon()
        named = head.named(name.text, name.start, self.last_end)
        return nodes.TypeDeclaration(*named, "delegate", [], type_parameters, parameters, result)

    def _enum_member(self) -> nodes.Declaration:
        self._attributes()
        name = self.expect_name()
        value = self.expression() if self.accept("=") else None
        return nodes.EnumMember(name.start, self.last_end, name.text, name.start, frozenset({"public"}), {}, value)

    def _type_parameters(self) -> list[nodes.TypeParameter]:
        names = self.separated(self.expect_name, ">") if self.accept("<") else []
        reject_repeats(self.source, ((name.text, name.start) for name in names))
        return [nodes.TypeParameter(name.start, name.end, name.text) for name in names]

    def _constraints(self, parameters: list[nodes.TypeParameter]) -> None:
        """Generic code is checked for each use, so only `struct` matters: it decides what `T?` means."""
        while self.accept_word("where"):
            name = self.expect_name().text
            self.expect(":")
            while True:
                if self.accept("struct"):
                    for parameter in parameters:
                        parameter.is_struct |= parameter.name == name
                elif self.accept("new"):
                    self.expect("(")
                    self.expect(")")
                elif self.accept("class"):
                    self.accept("?")
                else:
                    self.type()
                if not self.accept(","):
                    break

    def _parameter(self) -> nodes.Parameter:
        start = self.token.start
        if any(name.startswith("Caller") for name in self._attributes()):
            raise unsupported(self.source, start, "caller")
        if {self.token.kind, self.peek().kind} == {"this", "ref"}:
            raise self.unsupported("ref-this")
        if self.at_word("scoped") and self.peek(2).kind not in (",", ")", "="):
            self.advance()
        if (self.token.kind, self.peek().kind) == ("ref", "readonly"):
            raise self.unsupported("ref-readonly")
        mode = self.advance().kind if self.token.kind in ("ref", "out", "params", "this") else ""
        self.accept("in")
        declared, name = self.type(), self.expect_name()
        default = self.expression() if self.accept("=") else None
        return nodes.Parameter(start, self.last_end, declared, name.text, mode, default)

    def local_function(self) -> nodes.Statement:
        head, result, name = self._head(), self.type(), self.expect_name()
        if self.token.kind not in ("(", "<"):
            message = "a variable inside a function can't be static"
            raise error(self.source, head.start, Code.SYNTAX, message, "declare it at the top level")
        function = self._function(head, result, name.text, name.start)
        return nodes.LocalFunction(function.start, function.end, function)

    def _function(self, head: _Head, result: nodes.Type | None, name: str, name_start: int) -> nodes.Function:
        type_parameters = self._type_parameters()
        self.expect("(")
        parameters = self.separated(self._parameter, ")")
        if name == "Equals" and "override" in head.modifiers:
            raise unsupported(self.source, name_start, "object-equals")
        self._constraints(type_parameters)
        chained = None
        if name == ".new" and self.accept(":"):
            if self.token.kind == "base":
                raise self.unsupported("base")
            self.expect("this")
            self.expect("(")
            chained = self.separated(self.argument, ")")
        body = self._body()
        if body is None and "extern" not in head.modifiers:
            raise error(self.source, self.last_end - 1, Code.SYNTAX, "this function has no body", "remove the ';'")
        named = head.named(name, name_start, self.last_end)
        return nodes.Function(*named, result, parameters, body, type_parameters, chained)

    def _body(self) -> nodes.Expression | nodes.Block | None:
        if self.accept(";"):
            return None
        if not self.accept("=>"):
            return self.block()
        value = self.expression()
        self.expect_semicolon()
        return value

    def _property(
        self, head: _Head, declared: nodes.Type, name: str, name_start: int, parameters: list[nodes.Parameter]
    ) -> nodes.Declaration:
        def accessor(own: _Head, is_getter: bool) -> nodes.Function:
            body = self._body()
            merged = _Head(own.start, head.attributes | own.attributes, own.modifiers | (head.modifiers - {"public"}))
            if not own.modifiers & {"private", "internal", "protected"}:
                merged.modifiers |= head.modifiers
            named = merged.named(name, name_start, self.last_end)
            if is_getter:
                return nodes.Function(*named, declared, parameters, body)
            value = nodes.Parameter(name_start, name_start, declared, "value")
            return nodes.Function(*named, None, [*parameters, value], body)

        getter = setter = None
        if self.token.kind == "=>":
            getter = accessor(head, is_getter=True)
        else:
            self.expect("{")
            while not self.accept("}"):
                own = self._head()
                if not getter and self.accept_word("get"):
                    getter = accessor(own, is_getter=True)
                elif not setter and (self.at_word("set") or self.at_word("init")):
                    own.modifiers |= {self.advance().text}
                    setter = accessor(own, is_getter=False)
                elif "event" in head.modifiers:
                    raise self.unsupported("event-accessors")
                else:
                    raise self.expected("'get' or 'set'", "a function needs '()' after its name")
        bodiless = [part for part in (getter, setter) if part and part.body is None and "extern" not in part.modifiers]
        if getter and not parameters and len(bodiless) == (2 if setter else 1):
            value = self.initial_value() if self.accept("=") else None
            if value:
                self.expect_semicolon()
            named = head.named(name, name_start, self.last_end)
            return nodes.Field(*named, declared, value, setter.modifiers if setter else frozenset())
        if bodiless and re.search(r"\bfield\b", self.source.text[name_start : self.last_end]):
            raise unsupported(self.source, name_start, "field")
        if bodiless or not (getter or setter):
            hint = "write { get; set; }, or give every accessor a body"
            raise error(self.source, name_start, Code.SYNTAX, "this property is incomplete", hint)
        return nodes.Property(*head.named(name, name_start, self.last_end), declared, getter, setter)
