"""Parses primary expressions and what follows them: members, calls, indexes, `new` and lambdas."""

from abc import abstractmethod

from playproof.scsharp.diagnostics import Code, error
from playproof.scsharp.syntax import lexer, literals, nodes
from playproof.scsharp.syntax.lexer import CHARACTER, END, INTERPOLATED, NAME, NUMBER, STRING, TYPE_KEYWORDS
from playproof.scsharp.syntax.operators import OperatorParser
from playproof.scsharp.syntax.queries import parse_query

_LITERALS = {NUMBER: literals.number, STRING: literals.string, CHARACTER: literals.character}
_WORD_LITERALS = {"true": ("bool", True), "false": ("bool", False), "null": ("null", None)}
_UNSUPPORTED = frozenset({"base", "ref"})
# C#'s rule for telling `F<A, B>(x)` from two comparisons: what follows the `>` decides.
_AFTER_TYPE_ARGUMENTS = frozenset({"(", ")", "]", "}", ":", ";", ",", ".", "?", "==", "!=", END})
_IN_LAMBDA_PARAMETERS = TYPE_KEYWORDS | {NAME, ",", "<", ">", "[", "]", "?", ".", "ref", "out"}
_LONGEST_LAMBDA_HEAD = 200


class ExpressionParser(OperatorParser):
    @abstractmethod
    def block(self) -> nodes.Block: ...

    def postfix(self) -> nodes.Expression:
        return self._suffixes(self._primary())

    def _suffixes(self, value: nodes.Expression) -> nodes.Expression:
        outer = self.nesting
        while True:
            token = self.token
            kind = token.kind
            if kind == ".":
                self.advance()
                value = self._member(value)
            elif kind == "(" or kind == "[":
                self.advance()
                arguments = self.separated(self.argument, ")" if kind == "(" else "]")
                value = (nodes.Call if kind == "(" else nodes.Index)(value.start, self.last_end, value, arguments)
            elif kind == "++" or kind == "--":
                value = nodes.Increment(value.start, self.advance().end, kind[0], value, is_prefix=False)
            elif kind == "!":
                self.advance()
            elif kind == "?." or (kind == "?" and self.peek().kind == "[" and self.peek().start == token.end):
                self.advance()
                self.deepen()
                receiver = nodes.Receiver(value.start, value.end)
                access = self._suffixes(self._member(receiver) if kind == "?." else receiver)
                value = nodes.NullConditional(value.start, access.end, value, access)
            else:
                self.nesting = outer
                return value
            self.deepen()

    def _member(self, target: nodes.Expression) -> nodes.Expression:
        name = self.expect_name()
        type_arguments = self._type_arguments()
        return nodes.Member(target.start, self.last_end, target, name.text, name.start, type_arguments)

    def _type_arguments(self) -> list[nodes.Type]:
        first = self.position
        if self.token.kind == "<" and (arguments := self.try_type_arguments()):
            if self.token.kind in _AFTER_TYPE_ARGUMENTS:
                return arguments
            self.rewind(first)
        return []

    def argument(self) -> nodes.Argument:
        start, name = self.token.start, None
        if self.token.kind == NAME and self.peek().kind == ":":
            name = self.advance().text
            self.advance()
        mode = self.advance().kind if self.token.kind in ("ref", "out") else ""
        self.accept("in")
        value = (self.try_declared() if mode == "out" else None) or self.expression()
        return nodes.Argument(start, value.end, value, name, mode)

    def try_declared(self) -> nodes.Expression | None:
        """`int x` or `var (x, y)`, where a variable may be declared."""
        first, start = self.position, self.token.start
        if self.at_word("from") and self.peek(2).kind == "in":
            return None
        if self.at_word("var") and self.peek().kind == "(":
            self.advance()
            return self._declared_names()
        declared = self.try_type()
        if declared and self.token.kind == NAME and self.peek().kind in (",", ")", "in"):
            return nodes.Declared(start, self.token.end, declared, self.advance().text)
        self.rewind(first)
        return None

    def _declared_names(self) -> nodes.Expression:
        start = self.token.start
        if not self.accept("("):
            return nodes.Declared(start, self.token.end, None, self.expect_name().text)
        self.deepen()
        names = self.separated(self._declared_names, ")")
        return nodes.Tuple(start, self.last_end, [nodes.Argument(name.start, name.end, name) for name in names])

    def _primary(self) -> nodes.Expression:
        token = self.token
        kind, start = token.kind, token.start
        if kind == NAME or kind in TYPE_KEYWORDS:
            return self._name()
        if kind in _LITERALS:
            return _LITERALS[kind](self.source, self.advance())
        if kind in _WORD_LITERALS:
            return nodes.Literal(start, self.advance().end, *_WORD_LITERALS[kind])
        if kind == INTERPOLATED:
            return self._interpolated()
        if kind == "(":
            return self._parenthesized()
        if self.accept("delegate"):
            has_parameters = self.accept("(")
            parameters = self.separated(self._lambda_parameter, ")") if has_parameters else []
            block = self.block()
            return nodes.Lambda(start, block.end, parameters, block, ignores_parameters=not has_parameters)
        if self.accept("new") or self.accept("stackalloc"):
            return self._new(start)
        if self.accept("this"):
            return nodes.This(start, token.end)
        if self.accept("["):
            items = self.separated(self._collection_item, "]", trailing_comma=True)
            return nodes.Collection(start, self.last_end, items)
        if self.accept("default"):
            named = self._type_in_parentheses() if self.token.kind == "(" else None
            return nodes.Default(start, self.last_end, named)
        if self.accept("typeof") or self.accept("sizeof"):
            named = self._type_in_parentheses()
            return (nodes.TypeOf if kind == "typeof" else nodes.SizeOf)(start, self.last_end, named)
        if self.accept("checked") or self.accept("unchecked"):
            inner = self.in_parentheses()
            return nodes.Overflow(start, self.last_end, kind, inner)
        if self.accept("throw"):
            if self.token.kind == ";":
                raise self.unsupported("rethrow")
            exception = self.expression()
            return nodes.Throw(start, exception.end, exception)
        if kind in _UNSUPPORTED:
            raise self.unsupported(kind)
        raise self.expected("a value")

    def _name(self) -> nodes.Expression:
        token, following = self.token, self.peek()
        if token.text == "var" and following.kind == "(" and (declared := self.try_declared()):
            return declared
        is_typed = following.kind == NAME or following.kind in TYPE_KEYWORDS
        if token.text == "from" and is_typed and (self.peek(2).kind, self.peek(3).kind) == (NAME, "in"):
            raise self.unsupported("typed-query")
        if following.kind == NAME:
            if token.text in ("await", "async"):
                raise self.unsupported("await")
            if token.text == "from" and self.peek(2).kind == "in":
                return parse_query(self)
        self.advance()
        type_arguments = self._type_arguments()
        return nodes.Name(token.start, self.last_end, token.text, type_arguments)

    def in_parentheses(self) -> nodes.Expression:
        self.expect("(")
        value = self.expression()
        self.expect(")")
        return value

    def _type_in_parentheses(self) -> nodes.Type:
        self.expect("(")
        named = self.type()
        self.expect(")")
        return named

    def _parenthesized(self) -> nodes.Expression:
        start = self.advance().start
        items = self.separated(self._tuple_item, ")")
        if not items:
            raise error(self.source, start, Code.SYNTAX, "expected a value between these parentheses")
        if len(items) == 1:
            return nodes.Parenthesized(start, self.last_end, items[0].value)
        return nodes.Tuple(start, self.last_end, items)

    def _tuple_item(self) -> nodes.Argument:
        declared = self.try_declared()
        if declared:
            return nodes.Argument(declared.start, declared.end, declared)
        if self.token.kind in TYPE_KEYWORDS and (self.peek().kind, self.peek(2).kind) == (NAME, "="):
            message = "a variable or a lambda's parameter can't be given a value inside parentheses"
            hint = "declare it on a line of its own; for a default value, use a local function"
            raise error(self.source, self.token.start, Code.SYNTAX, message, hint)
        return self.argument()

    def _collection_item(self) -> nodes.Expression:
        start = self.token.start
        if not self.accept(".."):
            return self.expression()
        source = self.expression()
        return nodes.Spread(start, source.end, source)

    def _interpolated(self) -> nodes.Expression:
        token = self.advance()
        pieces, is_raw = token.parts or [], token.text.endswith('"""')
        texts = [piece for piece in pieces if not isinstance(piece, lexer.Hole)]
        if is_raw:
            values = iter(literals.raw_texts([text.text for text in texts]))
        else:
            values = (literals.interpolated_text(self.source, text, "@" in token.text) for text in texts)
        is_verbatim = is_raw or "@" in token.text
        parts = [self._hole(piece, is_verbatim) if isinstance(piece, lexer.Hole) else next(values) for piece in pieces]
        return nodes.Interpolated(token.start, token.end, parts)

    def _hole(self, hole: lexer.Hole, is_verbatim: bool) -> nodes.Hole:
        outside = self.tokens, self.position, self.not_types
        self.tokens, self.not_types = hole.tokens, set()
        self.rewind(0)
        try:
            if hole.format is not None and sum((t.kind == "?") - (t.kind == ":") for t in hole.tokens) > 0:
                message = "inside a string, ':' starts the format, so this '?' has no ':'"
                raise error(self.source, self.token.start, Code.SYNTAX, message, "write {(a ? b : c)}")
            value = self.expression()
            width = self.expression() if self.accept(",") else None
            if self.token.kind != END:
                raise self.expected("'}'")
            format = hole.format and literals.hole_format(self.source, hole.format, self.token.end, is_verbatim)
            return nodes.Hole(value.start, self.last_end, value, width, format)
        finally:
            self.tokens, position, self.not_types = outside
            self.rewind(position)

    def _new(self, start: int) -> nodes.Expression:
        if self.accept("{"):
            members = self.separated(self._anonymous_member, "}", trailing_comma=True)
            return nodes.NewAnonymous(start, self.last_end, members)
        first = self.position
        created = self.try_type(with_ranks=False)
        if isinstance(created, nodes.TupleType) and self.token.kind != "[":
            created = None
            self.rewind(first)
        if self.token.kind == "[":
            return self._new_array(start, created)
        if self.token.kind not in ("(", "{"):
            raise self.expected("'(' after the type" if created else "a type")
        arguments = self.separated(self.argument, ")") if self.accept("(") else []
        initializer = self.initializer() if self.token.kind == "{" else None
        return nodes.New(start, self.last_end, created, arguments, initializer)

    def _anonymous_member(self) -> nodes.Argument:
        value = self.expression()
        named = value.target if isinstance(value, nodes.Assignment) and not value.operator else value
        if not isinstance(named, (nodes.Name, nodes.Member)):
            raise error(self.source, value.start, Code.SYNTAX, "this value needs a name", "write Name = value")
        start, end = value.start, value.end
        return nodes.Argument(start, end, value.value if isinstance(value, nodes.Assignment) else value, named.name)

    def _new_array(self, start: int, element: nodes.Type | None) -> nodes.Expression:
        sizes = []
        if self.at_rank():
            rank = self.rank()
        else:
            self.advance()
            sizes = self.separated(self.expression, "]")
            rank = len(sizes)
        if element:
            element = self.ranks(element)
        if self.token.kind == "[" and not (sizes and self.peek().kind == "^"):
            message = "only the outer array of an array of arrays takes a size"
            raise error(self.source, self.token.start, Code.SYNTAX, message, "write new T[a, b], or new T[a][]")
        initializer = self.initializer() if self.token.kind == "{" else None
        if not initializer and not (sizes and element):
            raise self.expected("a size in the brackets, or the items in '{ }'")
        return nodes.NewArray(start, self.last_end, element, rank, sizes, initializer)

    def initializer(self) -> nodes.Initializer:
        self.deepen()
        start = self.expect("{").start
        items = self.separated(self._initializer_item, "}", trailing_comma=True)
        self.nesting -= 1
        return nodes.Initializer(start, self.last_end, items)

    def initial_value(self) -> nodes.Expression:
        return self.initializer() if self.token.kind == "{" else self.expression()

    def _initializer_item(self) -> nodes.Expression:
        item = self.initial_value()
        if isinstance(item, nodes.Assignment) and not item.operator:
            target, receiver = item.target, nodes.Receiver(item.start, item.start)
            if isinstance(target, nodes.Name):
                item.target = nodes.Member(target.start, target.end, receiver, target.name, target.start)
            elif isinstance(target, nodes.Collection):
                keys = [nodes.Argument(key.start, key.end, key) for key in target.items]
                item.target = nodes.Index(target.start, target.end, receiver, keys)
        return item

    def try_lambda(self) -> nodes.Expression | None:
        token = self.token
        if token.kind == NAME and self.tokens[self.position + 1].kind == "=>":
            parameters = [self._lambda_parameter()]
        elif token.kind == "(" and self._at_lambda_parameters():
            self.advance()
            parameters = self.separated(self._lambda_parameter, ")")
        elif token.kind in TYPE_KEYWORDS and self.peek().kind == "(":
            self.advance()
            if self._at_lambda_parameters():
                raise self.unsupported("lambda-result")
            raise error(
                self.source, token.start, Code.SYNTAX, f"'{token.text}' is a type", f"write ({token.text})value"
            )
        elif token.kind == "static":
            self.advance()
            self.deepen()
            return self.try_lambda()
        else:
            return None
        self.expect("=>")
        body = self.block() if self.token.kind == "{" else self.expression()
        return nodes.Lambda(token.start, body.end, parameters, body)

    def _at_lambda_parameters(self) -> bool:
        depth = 0
        for distance in range(_LONGEST_LAMBDA_HEAD):
            kind = self.peek(distance).kind
            if kind == "(":
                depth += 1
            elif kind == ")":
                depth -= 1
                if depth == 0:
                    return self.peek(distance + 1).kind == "=>"
            elif kind not in _IN_LAMBDA_PARAMETERS:
                break
        return False

    def _lambda_parameter(self) -> nodes.Parameter:
        start = self.token.start
        if self.token.kind in ("ref", "out"):
            raise self.unsupported("ref-lambda")
        declared = None if self.peek().kind in (",", ")", "=>") else self.type()
        name = self.expect_name()
        return nodes.Parameter(start, name.end, declared, name.text)
