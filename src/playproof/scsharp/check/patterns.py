"""Lowers a pattern to a condition on a value that has been evaluated already."""

from playproof.scsharp.check import tree
from playproof.scsharp.check.assignment import split
from playproof.scsharp.check.body import Body, binds
from playproof.scsharp.check.conversions import convert, typed
from playproof.scsharp.check.indexing import element, length_of, slice_of
from playproof.scsharp.check.members import TypeName
from playproof.scsharp.check.operators import binary
from playproof.scsharp.check.overloads import Given
from playproof.scsharp.check.types import BOOL, NullableType, Type, may_be_null, non_nullable
from playproof.scsharp.check.values import Null
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes


@binds(nodes.Is)
def _is(body: Body, node: nodes.Is) -> tree.Node:
    setup: list[tree.Node] = []
    value, pattern = typed(body, node.value), node.pattern
    if non_nullable(value.type) is BOOL and body.quote(pattern) in ("true", "false"):
        return binary(body, "==", value, tree.Constant(BOOL, body.quote(pattern) == "true"), node.start)
    subject = body.keep(value, setup)
    with body.changed(observe=None):
        return tree.after(setup, matches(body, node.pattern, subject))


def matches(body: Body, node: nodes.Pattern, subject: tree.Node) -> tree.Node:
    if isinstance(node, nodes.ValuePattern):
        return _value(body, node, subject)
    if isinstance(node, nodes.NotPattern):
        return tree.negated(matches(body, node.inner, subject))
    if isinstance(node, nodes.BinaryPattern):
        sides = [matches(body, node.left, subject), matches(body, node.right, subject)]
        return tree.all_of(sides) if node.operator == "and" else tree.any_of(sides)
    if isinstance(node, nodes.ListPattern):
        return _list(body, node, subject)
    assert isinstance(node, nodes.ShapePattern)
    return _shape(body, node, subject)


def _unwrapped(subject: tree.Node) -> tree.Node:
    return tree.Part(subject.type.inner, subject, 1) if isinstance(subject.type, NullableType) else subject


def _is_type(body: Body, type: Type, subject: tree.Node, node: nodes.Node) -> tree.Node:
    if type.key == _unwrapped(subject).type.key:
        return tree.has_value(subject)
    if body.context.type_arguments:
        return tree.FALSE
    hint = "SC# has no inheritance, so a value always has its declared type"
    raise body.error(node, Code.PATTERN, f"a value of type {subject.type} is never {type}", hint)


def _value(body: Body, node: nodes.ValuePattern, subject: tree.Node) -> tree.Node:
    meaning = body.bind(node.value)
    if isinstance(meaning, TypeName):
        return _is_type(body, meaning.named, subject, node)
    if isinstance(meaning, Null) and node.operator == "==":
        if not may_be_null(subject.type) and not body.context.type_arguments:
            raise body.error(node, Code.PATTERN, f"{subject.type} is never null")
        return tree.negated(tree.has_value(subject))
    inner = _unwrapped(subject)
    constant = convert(body, body.read(meaning, node), inner.type, node, "this pattern")
    if not isinstance(constant, tree.Constant):
        hint = "declare it as const, or compare with == in an if or a 'when'"
        raise body.error(node, Code.PATTERN, f"a pattern needs a constant, and '{body.quote(node.value)}' isn't", hint)
    if constant.value != constant.value:
        comparison = binary(body, "!=", inner, inner, node.start)
    else:
        comparison = binary(body, node.operator, inner, constant, node.start)
    return comparison if inner is subject else tree.all_of([tree.has_value(subject), comparison])


def _on(body: Body, node: nodes.Pattern, value: tree.Node) -> tree.Node:
    setup: list[tree.Node] = []
    condition = matches(body, node, body.keep(value, setup))
    return tree.after(setup, condition)


def _shape(body: Body, node: nodes.ShapePattern, subject: tree.Node) -> tree.Node:
    conditions = []
    if node.type and not nodes.is_var(node.type):
        type = body.type(node.type)
        conditions.append(_is_type(body, type, subject, node))
        if conditions[0] is tree.FALSE:
            subject = tree.Default(type)
    elif node.positions is not None or node.properties is not None:
        conditions.append(tree.has_value(subject))
    if conditions:
        subject = _unwrapped(subject)
    if node.positions is not None:
        setup: list[tree.Node] = []
        parts = split(body, subject, len(node.positions), setup, node.start)
        tests = [_on(body, pattern, part) for pattern, part in zip(node.positions, parts, strict=True)]
        conditions.append(tree.after(setup, tree.all_of(tests)))
    for property in node.properties or ():
        conditions.append(_property(body, property.member, property.pattern, subject))
    if node.name and node.name != "_":
        conditions.append(
            tree.after([tree.store(body.declare(node.name, subject.type, node.start), subject)], tree.TRUE)
        )
    return tree.all_of(conditions)


def _property(body: Body, member: nodes.Expression, pattern: nodes.Pattern, subject: tree.Node) -> tree.Node:
    assert isinstance(member, nodes.Member)
    span = member.start, member.end
    last = nodes.Member(*span, nodes.Receiver(*span), member.name, member.name_start)
    if isinstance(member.target, nodes.Member):
        # `{ A.B: p }` is `{ A: { B: p } }`, which is false when A is null.
        nested = nodes.ShapePattern(*span, properties=[nodes.PropertyPattern(*span, last, pattern)])
        return _property(body, member.target, nested, subject)
    with body.changed(receiver=subject):
        return _on(body, pattern, typed(body, last))


def _list(body: Body, node: nodes.ListPattern, subject: tree.Node) -> tree.Node:
    at, length = node.start, length_of(body, subject, node)
    least = tree.integer(len(node.before) + len(node.after))
    conditions = [tree.has_value(subject), binary(body, ">=" if node.rest else "==", length, least, at)]
    indices: list[tree.Node] = [tree.integer(index) for index in range(len(node.before))]
    indices += [binary(body, "-", length, tree.integer(back), at) for back in range(len(node.after), 0, -1)]
    for pattern, index in zip([*node.before, *node.after], indices, strict=True):
        conditions.append(_on(body, pattern, body.read(element(body, subject, [Given(index, at)], at), node)))
    if node.rest and not _is_anything(node.rest):
        count = binary(body, "-", length, least, at)
        conditions.append(_on(body, node.rest, slice_of(body, subject, tree.integer(len(node.before)), count, at)))
    return tree.all_of(conditions)


def _is_anything(node: nodes.Pattern) -> bool:
    return isinstance(node, nodes.ShapePattern) and not (node.name or node.positions or node.properties)
