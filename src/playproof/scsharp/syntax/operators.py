"""Parses operators by precedence, and the patterns that `is` and `switch` take."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from playproof.scsharp.diagnostics import Code, error
from playproof.scsharp.syntax import nodes
from playproof.scsharp.syntax.cursor import Cursor
from playproof.scsharp.syntax.lexer import CHARACTER, INTERPOLATED, NAME, NUMBER, STRING, TYPE_KEYWORDS

_LEVELS = ["??", "||", "&&", "|", "^", "&", "== !=", "< > <= >= is as", "<< >> >>>", "+ -", "* / %", "switch with"]
PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS, 1) for operator in operators.split()}
_ASSIGNMENTS = frozenset(f"{op}=" for op in ("", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "??"))
_PREFIXES = frozenset({"+", "-", "!", "~", "^"})
_OPERAND_STARTS = TYPE_KEYWORDS | {
    *(NAME, NUMBER, STRING, CHARACTER, INTERPOLATED),
    *("(", "~", "!", "new", "this", "true", "false", "null", "default", "checked", "unchecked", "sizeof"),
}
_PATTERN_WORDS = ("and", "or", "when")
_QUERY_WORDS = ("from", "let", "where", "orderby", "ascending", "descending", "select", "group", "by", "into")


class OperatorParser(Cursor, ABC):
    query_depth = 0

    @abstractmethod
    def postfix(self) -> nodes.Expression: ...

    @abstractmethod
    def try_lambda(self) -> nodes.Expression | None: ...

    @abstractmethod
    def initializer(self) -> nodes.Initializer: ...

    def expression(self) -> nodes.Expression:
        """expression = lambda | binary ["?" expression ":" expression | assignment-operator expression]"""
        outer = self.nesting
        self.deepen()
        value = self.try_lambda() or self._conditional_or_assignment()
        self.nesting = outer
        return value

    def _conditional_or_assignment(self) -> nodes.Expression:
        value = self.binary()
        if self.accept("?"):
            when_true = self.expression()
            self.expect(":")
            when_false = self.expression()
            return nodes.Conditional(value.start, when_false.end, value, when_true, when_false)
        operator, length = self.operator()
        if operator in _ASSIGNMENTS:
            self.rewind(self.position + length)
            assigned = self.initializer() if self.token.kind == "{" else self.expression()
            return _assignment(operator[:-1], value, assigned)
        return value

    def operator(self) -> tuple[str, int]:
        """The next operator and its number of tokens: touching `>` signs make a shift."""
        text, length = self.token.kind, 1
        while text in (">", ">>") and (following := self.peek(length)).kind in (">", ">="):
            if following.start != self.token.start + length:
                break
            text, length = text + following.kind, length + 1
        if text == NAME and self.token.text == "with" and self.peek().kind == "{":
            return "with", 1
        return text, length

    def binary(self, lowest: int = 1) -> nodes.Expression:
        outer = self.nesting
        left = self._range(None) if self.token.kind == ".." else self.unary()
        if self.token.kind == "..":
            left = self._range(left)
        while True:
            operator, length = self.operator()
            level = PRECEDENCE.get(operator, 0)
            if level < lowest:
                self.nesting = outer
                return left
            if operator == "as":
                raise self.unsupported("as")
            self.deepen()
            operator_start = self.token.start
            self.rewind(self.position + length)
            if operator == "is":
                pattern = self.pattern()
                left = nodes.Is(left.start, pattern.end, left, pattern)
            elif operator == "switch":
                self.expect("{")
                arms = self.separated(self._switch_arm, "}", trailing_comma=True)
                left = nodes.SwitchExpression(left.start, self.last_end, left, arms)
            elif operator == "with":
                changes = self.initializer()
                left = nodes.With(left.start, changes.end, left, changes)
            else:
                right = self.binary(level if operator == "??" else level + 1)
                left = nodes.Binary(left.start, right.end, operator, left, right, operator_start)

    def _range(self, low: nodes.Expression | None) -> nodes.Expression:
        dots = self.advance()
        high = None if self.token.kind in ("]", ")", ",", ";") else self.unary()
        return nodes.Range(low.start if low else dots.start, self.last_end, low, high)

    def unary(self) -> nodes.Expression:
        token = self.token
        cast = self._try_cast() if token.kind == "(" else None
        if not cast and token.kind not in _PREFIXES and token.kind not in ("++", "--"):
            return self.postfix()
        if not cast:
            self.advance()
        self.deepen()
        operand = self.unary()
        self.nesting -= 1
        if cast:
            return nodes.Cast(token.start, operand.end, cast, operand)
        if token.kind in _PREFIXES:
            return nodes.Unary(token.start, operand.end, token.kind, operand)
        return nodes.Increment(token.start, operand.end, token.kind[0], operand, is_prefix=True)

    def _try_cast(self) -> nodes.Type | None:
        """`(a)-b` is a subtraction, but `(int)-b` and `(a)b` are casts."""
        first = self.position
        self.advance()
        target = self.try_type()
        if target and self.accept(")"):
            if not _may_be_value(target):
                return target
            is_word = self.token.kind == NAME and (
                self.token.text in (*_PATTERN_WORDS, "with") or self._at_query_word()
            )
            is_suppression = self.token.kind == "!" and self.peek().kind in (".", ")", ";", ",")
            if self.token.kind in _OPERAND_STARTS and not is_word and not is_suppression:
                return target
        self.rewind(first)
        return None

    def _at_query_word(self) -> bool:
        return self.query_depth > 0 and self.token.text in _QUERY_WORDS

    def _switch_arm(self) -> nodes.SwitchArm:
        if self.token.kind in ("case", "default"):
            hint = "write an arm as 'value => result,' and the last one as '_ => result'"
            raise error(self.source, self.token.start, Code.SYNTAX, "a switch expression has no case labels", hint)
        case = self.case(self.binary)
        self.expect("=>")
        value = self.expression()
        return nodes.SwitchArm(case.start, value.end, case, value)

    def case(self, condition: Callable[[], nodes.Expression]) -> nodes.Case:
        pattern = self.pattern()
        guard = condition() if self.accept_word("when") else None
        return nodes.Case(pattern.start, self.last_end, pattern, guard)

    def pattern(self, operator: str = "or") -> nodes.Pattern:
        """pattern = conjunction {"or" conjunction}; conjunction = primary {"and" primary}"""
        outer = self.nesting
        self.deepen()
        operand = partial(self.pattern, "and") if operator == "or" else self._primary_pattern
        left = operand()
        while self.accept_word(operator):
            self.deepen()
            right = operand()
            left = nodes.BinaryPattern(left.start, right.end, operator, left, right)
        self.nesting = outer
        return left

    def _primary_pattern(self) -> nodes.Pattern:
        start = self.token.start
        if self.accept_word("not"):
            self.deepen()
            inner = self._primary_pattern()
            return nodes.NotPattern(start, inner.end, inner)
        if self.accept_word("_"):
            return nodes.ShapePattern(start, self.last_end)
        if self.accept("["):
            return self._list_pattern(start)
        operator = self.advance().kind if self.token.kind in ("<", "<=", ">", ">=") else "=="
        if operator == "==" and (shape := self._try_shape_pattern()):
            return shape
        value = self.binary(PRECEDENCE["<<"])
        return nodes.ValuePattern(start, value.end, operator, value)

    def _try_shape_pattern(self) -> nodes.Pattern | None:
        first, start = self.position, self.token.start
        if self.token.kind == "(" and self._try_cast():
            self.rewind(first)
            return None
        named = None if self.token.kind == "(" or self.at_word("nameof") else self.try_type(in_expression=True)
        if named and nodes.is_var(named) and self.token.kind == "(":
            return self._var_pattern()
        positions = self.separated(self._position_pattern, ")") if self.accept("(") else None
        properties = self.separated(self._property_pattern, "}", trailing_comma=True) if self.accept("{") else None
        is_named = self.token.kind == NAME and self.token.text not in _PATTERN_WORDS and not self._at_query_word()
        name = self.advance().text if is_named else None
        if properties is None and name is None:
            if positions is None and (named is None or _may_be_value(named) or self.token.kind == "."):
                self.rewind(first)
                return None
            if positions and len(positions) == 1 and not named:
                return positions[0]
        return nodes.ShapePattern(start, self.last_end, named, positions, properties, name)

    def _var_pattern(self) -> nodes.Pattern:
        start = self.token.start
        if self.accept("("):
            self.deepen()
            positions = self.separated(self._var_pattern, ")")
            return nodes.ShapePattern(start, self.last_end, positions=positions)
        name = self.expect_name()
        return nodes.ShapePattern(start, name.end, nodes.NamedType(start, start, "var"), name=name.text)

    def _position_pattern(self) -> nodes.Pattern:
        if self.token.kind == NAME and self.peek().kind == ":":
            self.rewind(self.position + 2)
        return self.pattern()

    def _property_pattern(self) -> nodes.PropertyPattern:
        start = self.token.start
        member: nodes.Expression = nodes.Receiver(start, start)
        while isinstance(member, nodes.Receiver) or self.accept("."):
            name = self.expect_name()
            member = nodes.Member(start, name.end, member, name.text, name.start)
        self.expect(":")
        pattern = self.pattern()
        return nodes.PropertyPattern(start, pattern.end, member, pattern)

    def _list_pattern(self, start: int) -> nodes.Pattern:
        found = nodes.ListPattern(start, start, [], None, [])

        def item() -> None:
            if found.rest is None and self.accept(".."):
                is_bare = self.token.kind in (",", "]")
                found.rest = nodes.ShapePattern(start, self.last_end) if is_bare else self.pattern()
            else:
                (found.after if found.rest else found.before).append(self.pattern())

        self.separated(item, "]", trailing_comma=True)
        found.end = self.last_end
        return found


def _assignment(operator: str, target: nodes.Expression, value: nodes.Expression) -> nodes.Expression:
    """In `a?.B = c` the whole assignment is skipped when `a` is null."""
    if isinstance(target, nodes.NullConditional):
        return nodes.NullConditional(
            target.start, value.end, target.target, _assignment(operator, target.access, value)
        )
    return nodes.Assignment(target.start, value.end, operator, target, value)


def _may_be_value(node: nodes.Type) -> bool:
    if isinstance(node, nodes.TupleType):
        return not any(node.names) and all(_may_be_value(element) for element in node.elements)
    return isinstance(node, nodes.NamedType) and node.name not in TYPE_KEYWORDS and not node.arguments
