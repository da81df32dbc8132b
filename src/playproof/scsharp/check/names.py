"""Binds names and member access: locals first, then the enclosing types, the top level and the library."""

from playproof.scsharp import library
from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Indirect, binds
from playproof.scsharp.check.conversions import settled
from playproof.scsharp.check.groups import MethodGroup
from playproof.scsharp.check.members import TypeName, field_access, meaning_of, member_of, static_member
from playproof.scsharp.check.resolve import NAMESPACES, enclosing
from playproof.scsharp.check.symbols import HIDDEN, Field, Method, NestedType, Variable
from playproof.scsharp.check.types import UNTYPED, VOID
from playproof.scsharp.diagnostics import Code, CompileError, suggestion
from playproof.scsharp.syntax import nodes

_CLASSES_OF_BARE_NAMES = ("Math", "Console", "Draw", "Input", "Color", "Sim", "Frame")


class Namespace(Indirect):
    def read(self, body: Body, node: nodes.Node) -> tree.Node:
        raise body.error(node, Code.MISUSE, f"'{body.quote(node)}' is not a value")


def is_declared(body: Body, name: str) -> bool:
    """Whether the program gives the name a meaning, which then replaces a built-in one such as `_` or `Assert`."""
    return any(name in scope.names for scope in body.scope.outwards()) or any(
        name in owner.definition.declarations for owner in enclosing(body.context.owner)
    )


@binds(nodes.Name)
def _name(body: Body, node: nodes.Name) -> tree.Node:
    name, at, world = node.name, node.start, body.world
    type_arguments = [body.type(argument) for argument in node.type_arguments]
    scope = body.scope
    while name not in scope.names and scope.parent:
        scope = scope.parent
    if name in scope.names:
        local = scope.names[name]
        if isinstance(local, Method):
            return MethodGroup(UNTYPED, body, name, [local], None, at, type_arguments)
        if local is None or (isinstance(local, Variable) and local.at > at):
            hint = "move its declaration up or, if you mean a global of that name, rename the local variable"
            raise body.error(node, Code.UNKNOWN_NAME, f"'{name}' is used before it is declared", hint)
        return body.use(local, at) if isinstance(local, Variable) else local
    for owner in enclosing(body.context.owner):
        if members := world.members(owner, name):
            if isinstance(members[0], NestedType):
                break
            this = body.this if owner is body.context.owner and not all(m.is_static for m in members) else None
            return meaning_of(body, members, body.use(this, at) if this else None, type_arguments, at)
    if found := world.find_type(name, type_arguments, body.context, at):
        return TypeName(UNTYPED, found)
    if body.context.unit.kind == HIDDEN and name in world.required:
        required = world.required[name]
        if isinstance(required, Field):
            return field_access(body, required, None, at)
        raise CompileError([required])
    if name == "System":
        return Namespace(UNTYPED)
    if name in ("ToString", "GetHashCode", "GetType") and body.this:
        return member_of(body, body.use(body.this, at), name, at, is_called=True)
    raise _unknown(body, node)


def _unknown(body: Body, node: nodes.Name) -> CompileError:
    name = node.name
    if name == "field":
        return body.unsupported(node, name)
    known = [known for scope in body.scope.outwards() for known in scope.names]
    known += [known for owner in enclosing(body.context.owner) for known in owner.definition.declarations]
    hint = suggestion(name, [*known, *library.public_names(), "Assert"])
    for owner in _CLASSES_OF_BARE_NAMES:
        members = body.world.members(body.world.library_type(owner), name)
        if any(member.is_static and "public" in member.declaration.modifiers for member in members):
            hint = f"did you mean '{owner}.{name}'?"
    return body.error(node, Code.UNKNOWN_NAME, f"the name '{name}' is not declared", hint)


@binds(nodes.This)
def _this(body: Body, node: nodes.This) -> tree.Node:
    if body.this is None:
        raise body.error(node, Code.MISUSE, "there is no 'this' here", "it exists in methods that aren't static")
    return body.use(body.this, node.start)


@binds(nodes.Member)
def bind_member(body: Body, node: nodes.Member, is_called: bool = False) -> tree.Node:
    name, at = node.name, node.name_start
    type_arguments = [body.type(argument) for argument in node.type_arguments]
    target = _same_named_type(body, node) or body.bind(node.target)
    if isinstance(target, TypeName):
        return static_member(body, target.named, name, type_arguments, at)
    if isinstance(target, Namespace):
        if name in NAMESPACES:
            return target
        if found := body.world.find_library_type(name, type_arguments, body.context, at):
            return TypeName(UNTYPED, found)
        raise body.error(at, Code.UNKNOWN_TYPE, f"SC# does not have '{body.quote(node)}'")
    return member_of(body, operand(body, target, node.target), name, at, type_arguments, is_called)


def operand(body: Body, meaning: tree.Node, node: nodes.Node) -> tree.Node:
    """The value before a dot or a bracket."""
    value = body.read(meaning, node)
    if value.type is VOID:
        raise body.error(node, Code.MISUSE, f"'{body.quote(node)}' gives no value")
    if isinstance(value, MethodGroup):
        value.explain(body, VOID)
    return settled(body, value, node)


def _same_named_type(body: Body, node: nodes.Member) -> tree.Node | None:
    """With a member declared as `Color Color`, `Color.Red` still means the type."""
    target = node.target
    if not (isinstance(target, nodes.Name) and target.name[0].isupper() and is_declared(body, target.name)):
        return None
    declared = [d for o in enclosing(body.context.owner) for d in o.definition.declarations.get(target.name, ())]
    local = next((scope.names[target.name] for scope in body.scope.outwards() if target.name in scope.names), None)
    if isinstance(local, Variable):
        type_name = local.type.name
    elif declared and isinstance(declared[0], (nodes.Field, nodes.Property)):
        type_name = getattr(declared[0].type, "name", "")
    else:
        return None
    found = body.world.find_type(target.name, (), body.context, node.start) if type_name == target.name else None
    members = body.world.members(found, node.name) if found else []
    return TypeName(UNTYPED, found) if found and members and all(member.is_static for member in members) else None
