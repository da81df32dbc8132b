"""Binds `Assert`, whose failure shows the values in its condition.

What can be read again without side effects is read after the failure, behind checks for null and for bounds; that
covers operands which `&&` skipped. Everything else, such as a call's result, is saved while the condition runs.
"""

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body
from playproof.scsharp.check.conversions import expect
from playproof.scsharp.check.groups import call_method
from playproof.scsharp.check.members import member_of
from playproof.scsharp.check.strings import as_text, printable
from playproof.scsharp.check.symbols import DeclaredType, enum_of
from playproof.scsharp.check.types import BOOL, INT, VOID, NullableType, Primitive, TupleType, Type
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes

LONGEST_CONDITION = 400
LONGEST_LABEL = 80
DEEPEST_SHOWN_STRUCT = 3


def assertion(body: Body, node: nodes.Call) -> tree.Node:
    if len(node.arguments) not in (1, 2) or any(argument.mode for argument in node.arguments):
        hint = 'write Assert(condition) or Assert(condition, "context")'
        raise body.error(node, Code.ARGUMENTS, "Assert takes a condition and, optionally, a context", hint)
    syntax, at = node.arguments[0].value, node.start
    watcher = _Watcher(body, syntax)
    with body.changed(observe=watcher.observe):
        condition = expect(body, syntax, BOOL, "Assert's condition")
    context: tree.Node = tree.text("")
    if len(node.arguments) == 2:
        context = as_text(body, printable(body, node.arguments[1].value), at)
    heading = f"Assertion failed: {body.quote(syntax, LONGEST_CONDITION)} (line {body.context.unit.source.line_of(at)})"
    lines = [line for _, line in sorted(watcher.lines.values(), key=lambda pair: pair[0])]
    report = [
        tree.Inspection(VOID, tree.Block(VOID, lines)),
        body.call_library("Assertion", "Fail", [tree.text(heading), context], at),
    ]
    return tree.Block(VOID, [*watcher.setup, tree.when(tree.negated(condition), tree.Block(VOID, report))])


class _Watcher:
    def __init__(self, body: Body, condition: nodes.Expression) -> None:
        self.body = body
        self.condition = condition
        self.setup: list[tree.Node] = []
        self.lines: dict[str, tuple[int, tree.Node]] = {}

    def observe(self, node: nodes.Node, value: tree.Node) -> tree.Node:
        body, label = self.body, self.body.quote(node, LONGEST_LABEL)
        is_named = isinstance(node, (nodes.Name, nodes.Member, nodes.Index, nodes.NullConditional))
        is_shown = is_named or (isinstance(node, nodes.Call) and node is not self.condition)
        if not is_shown or isinstance(value, tree.Constant) or label in self.lines or not self._can_show(value.type):
            return value
        shown, guards = value, self._guards(value, node.start)
        if guards is None:
            shown, was_reached = body.temporary(value.type), body.temporary(BOOL)
            self.setup.append(tree.store(was_reached, tree.FALSE))
            guards = [was_reached]
            value = tree.Block(value.type, [tree.store(shown, value), tree.store(was_reached, tree.TRUE)], shown)
        note = body.call_library("Assertion", "Note", [tree.text(label), shown], node.start, shown.type)
        self.lines[label] = node.start, tree.when(tree.all_of(guards), note) if guards else note
        return value

    def _can_show(self, type: Type, depth: int = 0) -> bool:
        if isinstance(type, Primitive) or enum_of(type):
            return True
        is_compound = isinstance(type, (TupleType, NullableType, DeclaredType)) and not type.is_reference
        if not is_compound or depth >= DEEPEST_SHOWN_STRUCT:
            return False
        return all(self._can_show(part, depth + 1) for part in self.body.world.parts(type))

    def _guards(self, value: tree.Node, at: int) -> list[tree.Node] | None:
        """The conditions under which reading the value again is safe, or None if it never is."""
        operands: list[tree.Node] = []
        own: list[tree.Node] = []
        if isinstance(value, tree.Local):
            is_declared_inside = (
                value.variable.at >= self.condition.start and value.variable.owner is self.body.function
            )
            return None if is_declared_inside or not value.variable.name else []
        if isinstance(value, (tree.Operation, tree.Compose)):
            operands = list(value.operands if isinstance(value, tree.Operation) else value.parts)
        elif isinstance(value, tree.Part):
            operands = [value.target]
        elif isinstance(value, tree.FieldOf):
            operands, own = [value.target], [tree.has_value(value.target)]
        elif isinstance(value, tree.Length):
            operands, own = [value.array], [tree.has_value(value.array)]
        elif isinstance(value, tree.Element):
            operands = [value.array, value.index]
            own = [tree.has_value(value.array), _below(value.index, tree.Length(INT, value.array, at))]
        elif isinstance(value, tree.Call) and (checks := self._collection_checks(value, at)) is not None:
            operands, own = list(value.arguments), [tree.has_value(value.arguments[0]), *checks]
        elif not isinstance(value, (tree.Constant, tree.Static)):
            return None
        inner = [self._guards(operand, at) for operand in operands]
        return None if None in inner else [guard for guards in inner for guard in guards or ()] + own

    def _collection_checks(self, call: tree.Call, at: int) -> list[tree.Node] | None:
        body, method = self.body, call.function.method
        if not method or not method.takes_this or call.function.is_user:
            return None
        collection, *indices = call.arguments
        if method.name in ("Count", "Length") and not indices:
            return []
        if method.name == "Offset" and method.owner.rank:
            lengths = (call_method(body, collection, "GetLength", [tree.integer(n)], at) for n in range(len(indices)))
            return [_below(index, length) for index, length in zip(indices, lengths, strict=True)]
        if method.name == ".index" and method.owner.library_name == "List":
            return [_below(indices[0], body.read(member_of(body, collection, "Count", at), self.condition))]
        if method.name == ".index" and method.owner.library_name == "Dictionary":
            return [tree.has_value(indices[0]), call_method(body, collection, "ContainsKey", indices, at)]
        return None


def _below(index: tree.Node, length: tree.Node) -> tree.Node:
    return tree.Operation(BOOL, "i32.lt_u", [index, length])
