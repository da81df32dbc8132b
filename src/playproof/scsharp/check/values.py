"""Binds literals, tuples, casts and the other expressions that only name or wrap a value."""

import re

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Build, Pending, binds
from playproof.scsharp.check.conversions import cast_to, convert
from playproof.scsharp.check.resolve import within_limit
from playproof.scsharp.check.symbols import enum_of
from playproof.scsharp.check.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    PRIMITIVES,
    STRING,
    UNTYPED,
    VOID,
    Primitive,
    TupleType,
    Type,
    may_be_null,
)
from playproof.scsharp.diagnostics import Code, reject_repeats
from playproof.scsharp.syntax import nodes


class Null(Pending):
    def describe(self) -> str:
        return "null"

    def conversion(self, body: Body, target: Type) -> Build | None:
        return (lambda: default_of(target)) if may_be_null(target) else None


class AnyDefault(Pending):
    def describe(self) -> str:
        return "'default'"

    def conversion(self, body: Body, target: Type) -> Build | None:
        return lambda: default_of(target)


class Throwing(Pending):
    message: tree.Node
    at: int

    def describe(self) -> str:
        return "'throw'"

    def conversion(self, body: Body, target: Type) -> Build | None:
        return lambda: body.failure(self.message, target, self.at)


def default_of(type: Type) -> tree.Node:
    if type.is_reference:
        return tree.Constant(type, None)
    if isinstance(type, Primitive):
        return tree.Constant(type, 0.0 if type.is_real else 0)
    return tree.Constant(type, 0) if enum_of(type) else tree.Default(type)


@binds(nodes.Literal)
def _literal(body: Body, node: nodes.Literal) -> tree.Node:
    return Null(UNTYPED) if node.kind == "null" else tree.Constant(PRIMITIVES[node.kind], node.value)


@binds(nodes.Default)
def _default(body: Body, node: nodes.Default) -> tree.Node:
    return default_of(body.type(node.type)) if node.type else AnyDefault(UNTYPED)


@binds(nodes.Parenthesized)
def _parenthesized(body: Body, node: nodes.Parenthesized) -> tree.Node:
    return body.value(node.inner) if body.observe else body.bind(node.inner)


@binds(nodes.Overflow)
def _overflow(body: Body, node: nodes.Overflow) -> tree.Node:
    with body.changed(overflow=node.keyword):
        return body.value(node.inner)


@binds(nodes.Receiver)
def _receiver(body: Body, node: nodes.Receiver) -> tree.Node:
    if body.receiver is None:
        raise body.error(node, Code.MISUSE, "'Name = value' belongs in the initialiser of a class or a struct")
    return body.receiver


@binds(nodes.Cast)
def _cast(body: Body, node: nodes.Cast) -> tree.Node:
    target = body.type(node.type)
    value = cast_to(body, body.value(node.operand), target, node.start)
    return value if isinstance(value, (tree.Constant, tree.Operation)) else tree.Operation(target, "", [value])


@binds(nodes.Tuple)
def _tuple(body: Body, node: nodes.Tuple) -> tree.Node:
    reject_repeats(body.context.unit.source, ((item.name, item.start) for item in node.items))
    parts = [body.value(item.value) for item in node.items]
    if any(part.type is UNTYPED for part in parts):
        return tree.Compose(UNTYPED, parts)
    names = [item.name or _inferred_name(item.value) for item in node.items]
    unique = [name if names.count(name) == 1 else None for name in names]
    return tree.Compose(within_limit(TupleType([part.type for part in parts], unique), body.context, node.start), parts)


def _inferred_name(node: nodes.Expression) -> str | None:
    name = node.name if isinstance(node, (nodes.Name, nodes.Member)) else None
    return None if name and re.fullmatch(r"Item\d+", name) else name


@binds(nodes.Throw)
def _throw(body: Body, node: nodes.Throw) -> tree.Node:
    """An exception is never caught, so all that matters of it is its text."""
    created = node.exception
    named = created.type if isinstance(created, nodes.New) else None
    if not (isinstance(created, nodes.New) and isinstance(named, nodes.NamedType) and named.name.endswith("Exception")):
        raise body.error(created, Code.MISUSE, "only a new exception can be thrown", 'throw new Exception("why")')
    values = [(body.value(argument.value), argument) for argument in created.arguments]
    texts = [convert(body, value, STRING, at) for value, at in values if value.type is STRING or len(values) == 1]
    if named.name != "Exception" or not texts:
        texts.insert(0, tree.text(named.name))
    message = texts[0]
    for more in texts[1:]:
        for part in (tree.text(": "), more):
            message = body.call_library("String", "Concat", [message, part], node.start)
    return Throwing(UNTYPED, message, node.start)


def as_statement(body: Body, value: tree.Node, node: nodes.Expression) -> tree.Node:
    """An expression whose value is dropped."""
    if isinstance(value, Throwing):
        return body.failure(value.message, VOID, value.at)
    if not has_effect(node) or value.type is UNTYPED:
        hint = "use = to assign; == only compares" if isinstance(node, nodes.Binary) and node.operator == "==" else ""
        if isinstance(value, Pending) and isinstance(node, (nodes.Name, nodes.Member)):
            hint = "add () to call it"
        raise body.error(node, Code.MISUSE, f"'{body.quote(node)}' does nothing as a statement", hint)
    return as_dropped(value) if isinstance(node, nodes.Assignment) and isinstance(node.target, nodes.Tuple) else value


def as_dropped(deconstruction: tree.Node) -> tree.Node:
    """Only the stores, without the tuple that they give."""
    return tree.Block(VOID, deconstruction.statements if isinstance(deconstruction, tree.Block) else [])


def has_effect(node: nodes.Node) -> bool:
    if isinstance(node, nodes.NullConditional):
        return has_effect(node.access)
    return isinstance(node, (nodes.Call, nodes.Assignment, nodes.Increment, nodes.New, nodes.Throw))


@binds(nodes.Declared)
def _misplaced_declaration(body: Body, node: nodes.Declared) -> tree.Node:
    raise body.error(node, Code.MISUSE, "a variable can't be declared here")


@binds(nodes.Initializer)
def _misplaced_initializer(body: Body, node: nodes.Initializer) -> tree.Node:
    hint = "write 'new' and the type before it, or use [ ] for an array or a list"
    raise body.error(node, Code.MISUSE, "items in '{ }' can only start an array that is declared with its type", hint)


@binds(nodes.Range)
def _misplaced_range(body: Body, node: nodes.Range) -> tree.Node:
    raise body.unsupported(node, "range")


@binds(nodes.SizeOf)
def _size_of(body: Body, node: nodes.SizeOf) -> tree.Node:
    named = body.type(node.type)
    type = enum.underlying if (enum := enum_of(named)) else named
    if not isinstance(type, Primitive) or type is STRING:
        raise body.unsupported(node, "unsafe")
    return tree.integer({BOOL: 1, FLOAT: 4, DOUBLE: 8}.get(type, type.bits // 8))


@binds(nodes.TypeOf)
def _type_of(body: Body, node: nodes.TypeOf) -> tree.Node:
    raise body.unsupported(node, "typeof")
