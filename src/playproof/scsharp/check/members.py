"""What `target.Name` means, for a value or a type on the left."""

from collections.abc import Sequence

from playproof.scsharp import library
from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Indirect
from playproof.scsharp.check.conversions import convert
from playproof.scsharp.check.fields import constant_of, field_type
from playproof.scsharp.check.groups import MethodGroup
from playproof.scsharp.check.resolve import reject_if_unsupported
from playproof.scsharp.check.symbols import DeclaredType, Field, Member, Method, NestedType, Property, library_type
from playproof.scsharp.check.types import (
    INT,
    LONG,
    STRING,
    UNTYPED,
    ArrayType,
    DelegateType,
    NullableType,
    TupleType,
    Type,
)
from playproof.scsharp.diagnostics import Code, CompileError, suggestion
from playproof.scsharp.syntax import nodes
from playproof.scsharp.unsupported import unsupported

_OF_EVERY_VALUE = ("ToString", "Equals", "GetHashCode", "CompareTo")
_COUNTERPARTS = {"Length": "Count", "Count": "Length", "Size": "Count"}


class TypeName(Indirect):
    named: Type

    def read(self, body: Body, node: nodes.Node) -> tree.Node:
        hint = "name one of its members, or create a value with new"
        raise body.error(node, Code.MISUSE, f"'{self.named}' is a type, not a value", hint)


class PropertyAccess(Indirect):
    property: Property
    arguments: Sequence[tree.Node]
    """The receiver, if there is one, and then an indexer's indices."""
    at: int

    def accessor(self, body: Body, method: Method | None, action: str) -> Method:
        if method is None or not body.world.can_see(body.context, method.owner, method.node.modifiers):
            title = (self.property.getter or self.property.setter or self.property).owner.qualify(self.property.name)
            code = Code.NOT_ASSIGNABLE if action == "set" else Code.ACCESS
            raise body.error(self.at, code, f"'{title.replace('..index', '[]')}' can't be {action} here")
        return method

    def read(self, body: Body, node: nodes.Node) -> tree.Node:
        getter = self.accessor(body, self.property.getter, "read")
        return body.call(body.world.function(getter), self.arguments, self.at)


def property_access(body: Body, property: Property, arguments: Sequence[tree.Node], at: int) -> PropertyAccess:
    assert isinstance(property.declaration, nodes.Property)
    type = body.world.type(property.declaration.type, property.owner.context)
    return PropertyAccess(type, property, arguments, at)


def field_access(body: Body, field: Field, target: tree.Node | None, at: int) -> tree.Node:
    world, owner = body.world, field.owner
    if field.is_const:
        constant = constant_of(world, field)
        return tree.retyped(constant, owner.underlying) if owner.is_enum and body.context.owner is owner else constant
    type = field_type(world, field)
    if field.is_static or target is None:
        if owner.is_top_level or not (owner.context.unit.is_user or field.node.value):
            return tree.Static(type, field, None, at)
        initialiser = world.initialiser(owner, field)
        body.function.callees.setdefault(initialiser, at)
        return tree.Static(type, field, initialiser, at)
    if owner.is_reference:
        return tree.FieldOf(type, target, field, at)
    return tree.Part(type, target, world.instance_fields(owner).index(field))


def visible(body: Body, members: Sequence[Member], at: int) -> list[Member]:
    seen = [m for m in members if body.world.can_see(body.context, m.owner, m.declaration.modifiers)]
    if members and not seen and members[0].owner.context.unit.is_user:
        first = members[0]
        title = first.title if isinstance(first, Method) else first.owner.qualify(first.name)
        raise body.error(at, Code.ACCESS, f"'{title}' is private", "put 'public' before its declaration")
    return seen


def meaning_of(
    body: Body, members: Sequence[Member], target: tree.Node | None, type_arguments: Sequence[Type], at: int
) -> tree.Node:
    """What members of one name mean. `target` is the object, if one is at hand."""
    first = members[0]
    if isinstance(first, Method):
        methods = [member for member in members if isinstance(member, Method)]
        return MethodGroup(UNTYPED, body, first.name, methods, target, at, type_arguments)
    if not first.owner.context.unit.is_user:
        reject_if_unsupported(first.declaration, body.context, at)
    if isinstance(first, NestedType):
        found = body.world.nested(first.owner, first.name, type_arguments, body.context, at)
        assert found
        return TypeName(UNTYPED, found)
    if target is None and not first.is_static:
        hint = f"use it on a {first.owner}, or make it static"
        raise body.error(at, Code.MISUSE, f"'{first.owner.qualify(first.name)}' needs an object", hint)
    if isinstance(first, Field):
        return field_access(body, first, target, at)
    assert isinstance(first, Property)
    return property_access(body, first, [target] if target and not first.is_static else [], at)


def static_member(body: Body, owner: Type, name: str, type_arguments: Sequence[Type], at: int) -> tree.Node:
    members = body.world.members(owner, name)
    if library_type(owner, "Enumerable"):
        # LINQ's methods are spread over several files, so that a program reads only those that it uses.
        holders = (body.world.library_type(holder) for holder in library.extension_classes(name))
        members = [member for holder in holders for member in body.world.members(holder, name)] or members
    members = visible(body, members, at)
    if not members and _built_in(body, tree.Default(owner), name, at):
        raise body.error(at, Code.MISUSE, f"'{owner}.{name}' needs an object", f"use it on a {owner}")
    if not members:
        raise _unknown(body, owner, name, at)
    return meaning_of(body, [m for m in members if m.is_static] or members, None, type_arguments, at)


def member_of(
    body: Body, target: tree.Node, name: str, at: int, type_arguments: Sequence[Type] = (), is_called: bool = False
) -> tree.Node:
    type = target.type
    if (built_in := _built_in(body, target, name, at)) and (not is_called or isinstance(built_in.type, DelegateType)):
        return built_in
    members = visible(body, body.world.members(type, name), at)
    own = [member for member in members if not member.is_static]
    plain = built_in or (meaning_of(body, own, target, (), at) if own and not isinstance(own[0], Method) else None)
    if plain and (not is_called or isinstance(plain.type, DelegateType)):
        return plain
    methods = [member for member in own if isinstance(member, Method)]
    group = MethodGroup(UNTYPED, body, name, methods, target, at, type_arguments, may_extend=True)
    if methods or any(_may_extend(body, method, type) for method in group.extensions()):
        if not is_called and not methods and name == "Count" and _built_in(body, target, "Length", at):
            raise _unknown(body, type, name, at)
        return group
    if plain:
        raise body.error(at, Code.MISUSE, f"'{name}' is not a function", "remove the ()")
    if members:
        raise body.error(at, Code.MISUSE, f"'{name}' is static", f"write {type}.{name}")
    raise _unknown(body, type, name, at)


def _may_extend(body: Body, method: Method, type: Type) -> bool:
    receiver = body.world.signature(method).parameters[0].type
    if body.world.element_type(receiver):
        return body.world.element_type(type) is not None
    return not isinstance(receiver, NullableType) or isinstance(type, NullableType)


def _built_in(body: Body, target: tree.Node, name: str, at: int) -> tree.Node | None:
    type = target.type
    if name == "Length" and (type is STRING or isinstance(type, ArrayType)):
        return tree.Length(INT, target, at)
    if name == "LongLength" and isinstance(type, ArrayType):
        return convert(body, tree.Length(INT, target, at), LONG, at)
    if name == "Rank" and isinstance(type, ArrayType):
        return tree.after([tree.Length(INT, target, at)], tree.integer(1))
    if isinstance(type, TupleType) and (index := type.index_of(name)) is not None:
        return tree.Part(type.elements[index], target, index)
    if isinstance(type, NullableType):
        if name == "HasValue":
            return tree.has_value(target)
        if name == "Value":
            return body.call_library("Values", "Unwrap", [target], at, type.inner)
    return target if isinstance(type, DelegateType) and name == "Invoke" else None


def _unknown(body: Body, type: Type, name: str, at: int) -> CompileError:
    if name == "GetType":
        return unsupported(body.context.unit.source, at, name)
    holder = body.world.holder(type)
    known = list(_OF_EVERY_VALUE)
    if holder:
        offered = (m for m in holder.node.members if m.name.isidentifier() and "Unsupported" not in m.attributes)
        known += dict.fromkeys(m.name for m in offered if body.world.can_see(body.context, holder, m.modifiers))
    if type is STRING or isinstance(type, ArrayType):
        known.append("Length")
    if isinstance(type, TupleType):
        known += [own or f"Item{index + 1}" for index, own in enumerate(type.names)]
    hint = suggestion(name, known)
    if _COUNTERPARTS.get(name) in known:
        hint = f"did you mean '{_COUNTERPARTS[name]}'?"
    elif isinstance(type, NullableType):
        hint = "it may be null: write ?. or .Value before the member"
    elif not hint and (listed := known[len(_OF_EVERY_VALUE) :]) and not isinstance(type, ArrayType):
        is_own = not isinstance(type, DeclaredType) or type.context.unit.is_user
        hint = f"it has {', '.join(listed[: 20 if is_own else 70])}"
    return body.error(at, Code.UNKNOWN_MEMBER, f"{type} has no member '{name}'", hint)
