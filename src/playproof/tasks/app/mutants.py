"""Small mistakes made on purpose in a reference's rule code, and one source that holds them all behind a switch.

Rule code is what stands above the line `// Part B`. Calls of `Draw` and of functions below that line are left alone.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import msgspec

from playproof.scsharp import Source
from playproof.scsharp.syntax import nodes, parse
from playproof.tasks.app.effects import Effects

_PART_B = re.compile(r"^// Part B\b", re.MULTILINE)
_OPERATORS = {
    "<": ("<=", ">"),
    "<=": ("<", ">="),
    ">": (">=", "<"),
    ">=": (">", "<=", "=="),
    "==": ("!=",),
    "!=": ("==",),
    "+": ("-",),
    "-": ("+",),
    "*": ("+",),
    "/": ("%",),
    "%": ("/",),
    "&&": ("||",),
    "||": ("&&",),
}
_METHODS = {"Min": "Max", "Max": "Min", "WasPressed": "IsDown", "IsDown": "WasPressed"}
_CONTEXTS = (
    *(nodes.Binary, nodes.Call, nodes.Assignment, nodes.Declarator, nodes.Return),
    *(nodes.Conditional, nodes.Index, nodes.NewArray, nodes.Tuple),
)


class Wrap(msgspec.Struct, frozen=True):
    """Text to put around a piece of the source."""

    start: int
    end: int
    before: str
    after: str


class Mutant(msgspec.Struct, frozen=True):
    number: int
    function: str
    line: int
    change: str
    wraps: tuple[Wrap, ...]


def find_mutants(source: Source) -> list[Mutant]:
    return _Finder(source).mutants


def with_switch(source: Source, mutants: Iterable[Mutant]) -> Source:
    """The source in which `Mutant.Active` picks one of the mutants, or none."""
    insertions = []
    for order, wrap in enumerate(wrap for mutant in mutants for wrap in mutant.wraps):
        # At one offset, inner wraps close first and outer wraps open first.
        insertions.append(((wrap.start, 1, -wrap.end, order), wrap.before))
        insertions.append(((wrap.end, 0, -wrap.start, -order), wrap.after))
    pieces, done = [], 0
    for (offset, *_), text in sorted(insertions):
        pieces += [source.text[done:offset], text]
        done = offset
    return Source(source.name, "".join(pieces) + source.text[done:])


def _children(node: nodes.Node) -> Iterator[nodes.Node]:
    for value in msgspec.structs.astuple(node):
        yield from (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, nodes.Node))


class _Finder:
    def __init__(self, source: Source) -> None:
        self.mutants: list[Mutant] = []
        self._source = source
        self._seen: Counter[tuple[str, str]] = Counter()
        declared = [each for top in parse(source) for each in nodes.walk(top) if isinstance(each, nodes.Declaration)]
        marker = _PART_B.search(source.text)
        rule_code = [each for each in declared if not marker or each.start < marker.start()]
        self._polish = {each.name for each in declared} - {each.name for each in rule_code}
        self._numbers = {
            each.name
            for each in rule_code
            if isinstance(each, nodes.Field) and "const" in each.modifiers and self._text(each.type) == "int"
        }
        self._effects = Effects(rule_code)
        for function in rule_code:
            if isinstance(function, nodes.Function) and function.body and "Test" not in function.attributes:
                self._function = function.name
                self._visit(function.body, function.body)

    def _visit(self, node: nodes.Node, context: nodes.Node) -> None:
        """`context` is what a change of a single word is shown in."""
        if self._is_exempt(node):
            return
        if isinstance(node, nodes.Expression):
            self._mutate_expression(node, context)
        elif isinstance(node, nodes.Block):
            self._swap_neighbours(node)
        if isinstance(node, _CONTEXTS):
            context = node
        for child in _children(node):
            # A loop's header and a switch's `break` can't be put in braces.
            if isinstance(node, nodes.For) and child is not node.body:
                self._visit(child, child)
                continue
            if isinstance(child, nodes.Statement) and not self._is_exempt(child):
                self._mutate_statement(child, ends_section=isinstance(node, nodes.SwitchSection))
            self._visit(child, child if isinstance(node, nodes.If | nodes.While | nodes.DoWhile) else context)

    def _is_exempt(self, node: nodes.Node) -> bool:
        match node:
            case nodes.Pattern() | nodes.Type() | nodes.LocalDeclaration(is_const=True) | nodes.LocalFunction():
                return True
            case nodes.ExpressionStatement(expression=nodes.Call(callee=callee)):
                first = self._text(callee).partition(".")[0]
                return first == "Draw" or (first in self._polish and isinstance(callee, nodes.Name))
        return False

    def _mutate_expression(self, node: nodes.Expression, context: nodes.Node) -> None:
        if any(isinstance(inner, nodes.Declared | nodes.ShapePattern) for inner in nodes.walk(node)):
            return  # A second copy would declare its variable twice.
        shown = context if isinstance(node, nodes.Literal | nodes.Name) else node
        before, after = self._source.text[shown.start : node.start], self._source.text[node.end : shown.end]
        for other in self._alternatives(node):
            wrap = Wrap(node.start, node.end, f"({self._switch} ? ({other}) : (", "))")
            self._add(node, f"{self._text(shown)} -> {before}{other}{after}", wrap)

    def _alternatives(self, node: nodes.Expression) -> list[str]:
        text = self._text(node)
        match node:
            case nodes.Literal(kind="int", value=int(value)):
                return [str(value + 1), str(value - 1)]
            case nodes.Literal(kind="bool"):
                return ["false" if text == "true" else "true"]
            case nodes.Name(name=name) if name in self._numbers:
                return [f"({name} + 1)", f"({name} - 1)"]
            case nodes.Unary(operator="!" | "-", operand=operand):
                return [self._text(operand)]
            case nodes.Binary(operator=operator, left=left, right=right) if operator in _OPERATORS:
                sides = [self._text(left), self._text(right)]
                # Brackets keep the grouping where the new operator binds tighter than the old.
                if operator == "||":
                    swapped = [" && ".join(f"({side})" if "||" in side else side for side in sides)]
                else:
                    swapped = [f" {other} ".join(sides) for other in _OPERATORS[operator]]
                return swapped + (sides if operator in ("&&", "||") else [])
            case nodes.Call(callee=nodes.Member(name=name)) if name in _METHODS:
                return [text.replace(name, _METHODS[name], 1)]
        return []

    def _mutate_statement(self, node: nodes.Statement, ends_section: bool) -> None:
        text = self._text(node)
        others = []
        match node:
            case nodes.ExpressionStatement(expression=nodes.Increment(operator=operator)):
                others = [text.replace(operator[0] * 2, "--" if "+" in operator else "++"), ""]
            case nodes.ExpressionStatement(expression=nodes.Assignment(operator="+" | "-" as operator)):
                others = [text.replace(f"{operator}=", other, 1) for other in ("-=" if operator == "+" else "+=", "=")]
                others.append("")
            case nodes.ExpressionStatement() | nodes.Continue():
                others = [""]
            case nodes.Break() | nodes.Return(value=None) if not ends_section:
                others = [""]
            case nodes.If(condition=nodes.Name() | nodes.Call() as condition):
                for value in ("true", "false"):
                    wrap = Wrap(condition.start, condition.end, f"({self._switch} ? {value} : (", "))")
                    self._add(node, f"if ({self._text(condition)}) -> if ({value})", wrap)
        for other in others:
            wrap = Wrap(node.start, node.end, f"{{ if ({self._switch}) {{ {other} }} else ", " }")
            self._add(node, f"{text} -> {other}" if other else f"drop {text}", wrap)

    def _swap_neighbours(self, block: nodes.Block) -> None:
        statements = [statement for statement in block.statements if not self._is_exempt(statement)]
        for first, second in pairwise(statements):
            if isinstance(first, nodes.LocalDeclaration) or isinstance(second, nodes.LocalDeclaration | nodes.Return):
                continue
            if self._effects.conflict(first, second):
                skip = Wrap(first.start, first.end, f"{{ if ({self._switch}) {{ }} else ", " }")
                later = Wrap(second.start, second.end, "{ ", f" if ({self._switch}) {{ {self._text(first)} }} }}")
                self._add(first, f"swap {self._head(first)} and {self._head(second)}", skip, later)

    @property
    def _switch(self) -> str:
        """The condition under which the next mutant is active."""
        return f"Mutant.Active == {len(self.mutants) + 1}"

    def _add(self, node: nodes.Node, change: str, *wraps: Wrap) -> None:
        change = " ".join(change.split())
        self._seen[self._function, change] += 1
        if (count := self._seen[self._function, change]) > 1:
            change += f" (#{count})"
        line = self._source.line_of(node.start)
        self.mutants.append(Mutant(len(self.mutants) + 1, self._function, line, change, wraps))

    def _text(self, node: nodes.Node) -> str:
        return self._source.text[node.start : node.end]

    def _head(self, node: nodes.Node) -> str:
        return self._text(node).partition("\n")[0]
