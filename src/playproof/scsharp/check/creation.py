"""Binds `new` for classes and structs, their initialisers, and `with`."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Build, Pending, Scope, binds
from playproof.scsharp.check.calls import arguments_of
from playproof.scsharp.check.conversions import conversion, convert, expect, tuple_parts, typed
from playproof.scsharp.check.groups import call_method
from playproof.scsharp.check.members import visible
from playproof.scsharp.check.names import operand
from playproof.scsharp.check.overloads import Given, call_best
from playproof.scsharp.check.places import assignable, write
from playproof.scsharp.check.symbols import DeclaredType, Method, library_type
from playproof.scsharp.check.types import INT, STRING, UNTYPED, DelegateType, TupleType, Type, non_nullable
from playproof.scsharp.check.values import default_of
from playproof.scsharp.diagnostics import Code, reject_repeats
from playproof.scsharp.syntax import nodes


class ImplicitNew(Pending):
    node: nodes.New
    given: Sequence[Given]
    scope: Scope

    def describe(self) -> str:
        return "'new()'"

    def conversion(self, body: Body, target: Type) -> Build | None:
        def build() -> tree.Node:
            with body.changed(scope=self.scope):
                return convert(body, _create(body, non_nullable(target), self.given, self.node), target, self.node)

        return build


@binds(nodes.New)
def _new(body: Body, node: nodes.New) -> tree.Node:
    if node.type is None:
        return ImplicitNew(UNTYPED, node, arguments_of(body, node.arguments), body.scope)
    return _create(body, body.type(node.type), arguments_of(body, node.arguments), node)


@binds(nodes.NewAnonymous)
def _new_anonymous(body: Body, node: nodes.NewAnonymous) -> tree.Node:
    names = [member.name or "" for member in node.members]
    if not names or len(set(names)) < len(names):
        raise body.error(node, Code.DUPLICATE, "an anonymous type needs members, each with a name of its own")
    given = [Given(typed(body, member.value), member.start) for member in node.members]
    return construct(
        body, body.world.anonymous_type(names, [argument.value.type for argument in given]), given, node.start
    )


def _create(body: Body, type: Type, given: Sequence[Given], node: nodes.New) -> tree.Node:
    created = construct(body, type, given, node.start)
    return _initialised(body, created, node.initializer) if node.initializer else created


def construct(body: Body, type: Type, given: Sequence[Given], at: int) -> tree.Node:
    if type is STRING:
        return call_best(body, body.world.methods(type, "New"), given, None, at)
    if isinstance(type, DelegateType) and len(given) == 1:
        return convert(body, given[0].value, type, at)
    if isinstance(type, TupleType) and given:
        return convert(body, tree.Compose(UNTYPED, [argument.value for argument in given]), type, at)
    has_one_typed = len(given) == 1 and given[0].value.type is not UNTYPED
    if library_type(type, "List") and has_one_typed and conversion(body, given[0].value, INT, at):
        hint = f"write new {type}() and Add the items; for a fixed size use an array"
        raise body.error(given[0].at, Code.LIST_START_SIZE, "a list takes no start size in SC#", hint)
    declared = [method for method in body.world.methods(type, ".new") if not method.is_static]
    if not type.is_reference and not given and all(method.node.parameters for method in declared):
        return default_of(type)
    constructors = [member for member in visible(body, declared, at) if isinstance(member, Method)]
    if constructors:
        return call_best(body, constructors, given, None, at)
    if isinstance(type, DeclaredType) and type.node.kind == "struct":
        hint = f"declare one, or write new {type} {{ Field = value }}"
        raise body.error(at, Code.ARGUMENTS, f"{type} has no constructor that takes arguments", hint)
    raise body.error(at, Code.MISUSE, f"{type} can't be created with 'new' like this")


def _initialised(body: Body, value: tree.Node, initializer: nodes.Initializer) -> tree.Node:
    subject = body.temporary(value.type)
    subject.variable.is_being_built = subject.variable.is_reassigned = True
    return tree.after([tree.store(subject, value), *_fill(body, subject, initializer)], subject)


def _fill(body: Body, subject: tree.Node, initializer: nodes.Initializer) -> list[tree.Node]:
    targets = (item.target for item in initializer.items if isinstance(item, nodes.Assignment))
    members = (t for t in targets if isinstance(t, nodes.Member) and isinstance(t.target, nodes.Receiver))
    reject_repeats(body.context.unit.source, ((member.name, member.start) for member in members))
    statements = []
    for item in initializer.items:
        if isinstance(item, nodes.Assignment) and isinstance(getattr(item.target, "target", None), nodes.Receiver):
            statements += _set_member(body, subject, item)
        else:
            parts = item.items if isinstance(item, nodes.Initializer) else [item]
            if not body.world.members(subject.type, "Add"):
                hint = "name each value, as in { X = 1, Y = 2 }, or pass them to a constructor"
                raise body.error(item, Code.MISUSE, f"{subject.type} has no 'Add', so it takes no list of items", hint)
            statements.append(call_method(body, subject, "Add", [body.value(part) for part in parts], item.start))
    return statements


def _set_member(body: Body, subject: tree.Node, item: nodes.Assignment) -> list[tree.Node]:
    with body.changed(receiver=subject):
        if isinstance(item.value, nodes.Initializer):
            current = operand(body, body.bind(item.target), item.target)
            if current.type.is_reference:
                return _fill(body, current, item.value)
            return [write(body, assignable(body, item.target), _initialised(body, current, item.value))]
        place = assignable(body, item.target)
    return [write(body, place, expect(body, item.value, place.type, f"the value for '{body.quote(item.target)}'"))]


@binds(nodes.With)
def _with(body: Body, node: nodes.With) -> tree.Node:
    original = typed(body, node.value)
    type, at = original.type, node.start
    if isinstance(type, TupleType):
        return _tuple_with(body, original, type, node.initializer)
    if not isinstance(type, DeclaredType) or type.is_enum or (type.is_reference and not type.is_record):
        raise body.error(node, Code.MISUSE, f"'with' works on structs, tuples and records, not on {type}")
    if not type.is_reference:
        return _initialised(body, original, node.initializer)
    if copier := body.world.copy_constructor(type):
        return _initialised(body, body.call(body.world.function(copier), [original], at), node.initializer)
    setup: list[tree.Node] = []
    original, copy = body.keep(original, setup), body.keep(tree.NewObject(type, at), setup)
    for field in body.world.instance_fields(type):
        own, other = (tree.FieldOf(body.world.declared_type(field), side, field, at) for side in (copy, original))
        setup.append(tree.store(own, other))
    return _initialised(body, tree.after(setup, copy), node.initializer)


def _tuple_with(body: Body, original: tree.Node, type: TupleType, changes: nodes.Initializer) -> tree.Node:
    setup: list[tree.Node] = []
    parts = [body.keep(part, setup) for part in tuple_parts(body, original, setup)]
    for item in changes.items:
        name = item.target.name if isinstance(item, nodes.Assignment) and isinstance(item.target, nodes.Member) else ""
        index = type.index_of(name)
        if index is None or not isinstance(item, nodes.Assignment) or item.operator:
            raise body.error(item, Code.UNKNOWN_MEMBER, f"this sets no element of {type}", "write Name = value")
        parts[index] = body.keep(expect(body, item.value, type.elements[index], f"the value for '{name}'"), setup)
    return tree.after(setup, tree.Compose(type, parts))
