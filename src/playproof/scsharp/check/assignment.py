"""Binds assignment in all its forms: plain, compound, `++`, and taking a tuple apart."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Build, binds
from playproof.scsharp.check.conversions import cast_to, conversion, convert, expect, settled, tuple_parts, typed
from playproof.scsharp.check.groups import OutVariable, methods_of
from playproof.scsharp.check.names import is_declared
from playproof.scsharp.check.operators import binary, user_operator
from playproof.scsharp.check.overloads import Given
from playproof.scsharp.check.places import assignable, pinned, write
from playproof.scsharp.check.symbols import enum_of
from playproof.scsharp.check.types import UNTYPED, TupleType, as_number, may_be_null, non_nullable
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes


def is_discard(body: Body, node: nodes.Node) -> bool:
    if isinstance(node, nodes.Name):
        return node.name == "_" and not is_declared(body, "_")
    return isinstance(node, nodes.Declared) and node.name == "_"


@binds(nodes.Assignment)
def _assignment(body: Body, node: nodes.Assignment) -> tree.Node:
    if node.operator:
        return _compound(body, node)
    if isinstance(node.target, nodes.Tuple):
        return deconstruct(body, node.target, lambda: body.value(node.value), node.value)
    if is_discard(body, node.target):
        return typed(body, node.value)
    place = assignable(body, node.target)
    return write(body, place, expect(body, node.value, place.type, f"the value for '{body.quote(node.target)}'"))


def _compound(body: Body, node: nodes.Assignment) -> tree.Node:
    setup: list[tree.Node] = []
    place = pinned(body, assignable(body, node.target), setup)
    current, right = body.read(place, node), body.value(node.value)
    role = f"the value for '{body.quote(node.target)}'"
    if node.operator == "??":
        if not may_be_null(place.type):
            raise body.error(node, Code.OPERATOR, f"{place.type} is never null, so '??=' doesn't apply")
        current = body.keep(current, setup)
        stored = write(body, place, convert(body, right, place.type, node.value, role))
        either = tree.Choose(place.type, [(tree.has_value(current), current)], stored)
        is_filled = not place.type.is_reference and not may_be_null(right.type) and right.type is not UNTYPED
        return tree.after(setup, tree.Part(non_nullable(place.type), either, 1) if is_filled else either)
    result = binary(body, node.operator, current, right, node.target.end)
    # As in C#, `b += 1` on a byte narrows its int result again.
    narrows = as_number(non_nullable(result.type)) and (
        node.operator in ("<<", ">>", ">>>") or conversion(body, right, place.type, node.start)
    )
    if narrows:
        return tree.after(setup, write(body, place, cast_to(body, result, place.type, node.start)))
    return tree.after(setup, write(body, place, convert(body, result, place.type, node.value, role)))


@binds(nodes.Increment)
def increment(body: Body, node: nodes.Increment, is_used: bool = True) -> tree.Node:
    setup: list[tree.Node] = []
    place = pinned(body, assignable(body, node.operand), setup)
    current = body.read(place, node)
    gives_old = is_used and not node.is_prefix
    if gives_old:
        current = body.keep(current, setup)
    changed = user_operator(body, node.operator * 2, [current], node.start)
    if changed is None:
        plain = non_nullable(place.type)
        if not (as_number(plain) or enum_of(plain)):
            raise body.error(node, Code.OPERATOR, f"'{node.operator * 2}' doesn't work on {place.type}")
        changed = binary(body, node.operator, current, tree.integer(1), node.start)
    stored = write(body, place, cast_to(body, changed, place.type, node.start))
    return tree.after([*setup, stored], current) if gives_old else tree.after(setup, stored)


def split(body: Body, value: tree.Node, count: int, setup: list[tree.Node], at: int) -> Sequence[tree.Node]:
    """The parts of a tuple, or of a value that has a `Deconstruct` method."""
    parts = tuple_parts(body, value, setup)
    if not parts:
        outputs = [OutVariable(UNTYPED, body.temporary(UNTYPED)) for _ in range(count)]
        given = [Given(output, at, mode="out") for output in outputs]
        group = methods_of(body, value, "Deconstruct", at)
        if value.type is not UNTYPED and group.accepts(body, given):
            setup.append(group.call(body, given))
            parts = [output.local for output in outputs]
    if len(parts) != count:
        shown = "this" if value.type is UNTYPED else value.type
        raise body.error(at, Code.CONVERSION, f"{shown} can't be taken apart into {count} values")
    return parts


def deconstruct(body: Body, target: nodes.Tuple, evaluate: Build, source: nodes.Node) -> tree.Node:
    """C# evaluates the targets, then all the values, and only then assigns. Gives the assigned values as a tuple."""
    setup: list[tree.Node] = []
    stores: list[tree.Node] = []
    places: dict[nodes.Node, tree.Node] = {}

    def pin(node: nodes.Expression) -> None:
        if isinstance(node, nodes.Tuple):
            for item in node.items:
                pin(item.value)
        elif not isinstance(node, nodes.Declared) and not is_discard(body, node):
            places[node] = pinned(body, assignable(body, node), setup)

    def assign(node: nodes.Expression, value: tree.Node) -> tree.Node:
        if isinstance(node, nodes.Tuple):
            pairs = zip(node.items, split(body, value, len(node.items), setup, source.start), strict=True)
            parts = [assign(item.value, part) for item, part in pairs]
            return tree.Compose(TupleType([part.type for part in parts]), parts)
        written = node.type if isinstance(node, nodes.Declared) and not nodes.is_var(node.type) else None
        type = places[node].type if node in places else body.type(written) if written else None
        kept = body.keep(convert(body, value, type, source) if type else settled(body, value, source), setup)
        if isinstance(node, nodes.Declared) and not is_discard(body, node):
            places[node] = body.declare(node.name, kept.type, node.start)
        if node in places:
            stores.append(write(body, places[node], kept))
        return kept

    pin(target)
    assigned = assign(target, evaluate())
    return tree.after(setup + stores, assigned)
