"""The types and values of fields and constants. They are worked out on first use, so their order doesn't matter."""

from collections.abc import Iterator
from contextlib import contextmanager

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body
from playproof.scsharp.check.conversions import convert, expect, typed
from playproof.scsharp.check.numbers import integer_constant
from playproof.scsharp.check.symbols import Context, Field, Function, enum_of
from playproof.scsharp.check.types import VOID, Type
from playproof.scsharp.check.world import World
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes


def detached_body(world: World, context: Context) -> Body:
    """For an expression that stands outside any function."""
    return Body(world, Function("", context, VOID))


@contextmanager
def _resolving(world: World, field: Field) -> Iterator[Body]:
    body = detached_body(world, field.owner.context)
    if field.is_resolving:
        raise body.error(field.node.name_start, Code.CONSTANT, f"'{field.name}' is defined in terms of itself")
    field.is_resolving = True
    try:
        yield body
    finally:
        field.is_resolving = False


def field_type(world: World, field: Field) -> Type:
    node = field.node
    is_inferred = isinstance(node, nodes.Field) and nodes.is_var(node.type) and field.owner.is_top_level
    if field.type is None and is_inferred and node.value:
        with _resolving(world, field) as body:
            field.type = typed(body, node.value).type
    return world.declared_type(field)


def constant_of(world: World, field: Field) -> tree.Constant:
    if field.constant is None:
        type = field_type(world, field)
        with _resolving(world, field) as body:
            if field.owner.is_enum:
                field.constant = tree.Constant(type, _enum_number(body, field))
            else:
                field.constant = constant_value(body, field.name, field.node.value, type, field.node.name_start)
    return field.constant


def constant_value(body: Body, name: str, node: nodes.Expression | None, type: Type, at: int) -> tree.Constant:
    value = expect(body, node, type) if node and not isinstance(node, nodes.Initializer) else None
    if not isinstance(value, tree.Constant):
        hint = "only numbers, text, bools and enums can be const; write 'readonly' instead, or a plain variable"
        raise body.error(node or at, Code.CONSTANT, f"the value of the constant '{name}' must be constant", hint)
    return value


def _enum_number(body: Body, field: Field) -> int:
    """Inside an enum its own members count as plain numbers. One without a value follows the one before it."""
    owner, node = field.owner, field.node
    if node.value is None:
        members = owner.node.members
        position = start = members.index(node)
        while start and isinstance(before := members[start], nodes.EnumMember) and before.value is None:
            start -= 1
        first = body.world.members(owner, members[start].name)[0]
        assert isinstance(first, Field)
        base = constant_of(body.world, first).value if first.node.value else 0
        assert isinstance(base, int)
        return int(integer_constant(body, base + position - start, owner.underlying, node.start).value or 0)
    value = body.value(node.value)
    if other := enum_of(value.type):
        value = tree.retyped(value, other.underlying)
    value = convert(body, value, owner.underlying, node.value)
    if not (isinstance(value, tree.Constant) and isinstance(value.value, int)):
        raise body.error(node.value, Code.CONSTANT, f"the value of '{field.name}' must be a constant number")
    return value.value
