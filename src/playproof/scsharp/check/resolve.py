"""Finds types and their members, and turns the syntax of a type into a type."""

import re
from collections.abc import Iterator, Sequence

from playproof.scsharp import library
from playproof.scsharp.check.desugar import with_implicit_members
from playproof.scsharp.check.symbols import (
    APP,
    DERIVED,
    GRID_NAMES,
    LIBRARY,
    Context,
    DeclaredType,
    Definition,
    Field,
    Member,
    Method,
    NestedType,
    Property,
    Unit,
)
from playproof.scsharp.check.types import (
    INT,
    PRIMITIVES,
    VOID,
    ArrayType,
    DelegateType,
    Primitive,
    TupleType,
    Type,
    nullable,
)
from playproof.scsharp.diagnostics import Code, reject_repeats, suggestion
from playproof.scsharp.limits import MAX_TYPE_NAME
from playproof.scsharp.source import Source
from playproof.scsharp.syntax import nodes, parse
from playproof.scsharp.unsupported import unsupported

NAMESPACES = frozenset(
    {"System", "Collections", "Generic", "Linq", "Text", "Globalization", "Numerics", "IO", "Diagnostics", "Threading"}
)
_UNSUPPORTED_TYPES = frozenset({"object", "Object", "dynamic", "decimal", "nint", "nuint"})


class Resolver:
    def __init__(self, library_definitions: dict[str, Definition]) -> None:
        self._library = library_definitions

    def library_definition(self, name: str) -> Definition:
        if name not in self._library:
            declaration = with_implicit_members(library.declaration_of(name))
            self._library[name] = Definition(declaration, Unit(LIBRARY, library.source_of(name)), None)
        return self._library[name]

    def library_type(self, name: str, *arguments: Type) -> DeclaredType:
        return self.library_definition(name).instance(arguments)

    def anonymous_type(self, names: Sequence[str], types: Sequence[Type]) -> DeclaredType:
        """A record with these members, but with no name."""
        key = "{" + " ".join(names) + "}"
        if key not in self._library:
            parameters = ", ".join(f"T{index}" for index in range(len(names)))
            members = ", ".join(f"T{index} @{name}" for index, name in enumerate(names))
            source = Source("an anonymous type", f"public record Anonymous<{parameters}>({members});")
            (declaration,) = parse(source)
            assert isinstance(declaration, nodes.TypeDeclaration)
            declaration.name = f"anonymous({' '.join(names)})"
            self._library[key] = Definition(with_implicit_members(declaration), Unit(DERIVED, source), None)
        return self._library[key].instance(types)

    def holder(self, type: Type) -> DeclaredType | None:
        """The declaration that holds a type's members."""
        if isinstance(type, DeclaredType):
            return type
        return self.library_type(type.library_name) if isinstance(type, Primitive) else None

    def members(self, type: Type, name: str) -> list[Member]:
        holder = self.holder(type)
        if holder is None or name not in holder.definition.declarations:
            return []
        if name not in holder.members:
            holder.members[name] = [_member(node, holder) for node in holder.definition.declarations[name]]
        return holder.members[name]

    def methods(self, type: Type, name: str) -> list[Method]:
        return [member for member in self.members(type, name) if isinstance(member, Method)]

    def all_members(self, type: DeclaredType) -> list[Member]:
        """In source order."""
        members = [member for name in type.definition.declarations for member in self.members(type, name)]
        return sorted(members, key=lambda member: member.declaration.name_start)

    def fields(self, type: DeclaredType, static: bool) -> list[Field]:
        names = dict.fromkeys(node.name for node in type.node.members if isinstance(node, nodes.Field))
        found = (member for name in names for member in self.members(type, name))
        return [f for f in found if isinstance(f, Field) and f.is_static == static and not f.is_const]

    def instance_fields(self, type: DeclaredType) -> list[Field]:
        if type.parts is None:
            type.parts = self.fields(type, static=False)
        return type.parts

    def declared_type(self, field: Field) -> Type:
        if field.type is None:
            node = field.node
            field.type = self.type(node.type, field.owner.context) if isinstance(node, nodes.Field) else field.owner
        return field.type

    def can_see(self, context: Context, owner: DeclaredType, modifiers: frozenset[str]) -> bool:
        if "public" in modifiers or owner.is_top_level or context.unit.kind == DERIVED:
            return True
        if "internal" in modifiers:
            return context.unit.sees_internals or owner.context.unit is context.unit
        return any(around.definition is owner.definition for around in enclosing(context.owner))

    def type(self, node: nodes.Type, context: Context, allow_void: bool = False) -> Type:
        found: Type
        if isinstance(node, nodes.NamedType):
            found = self._named(node, context)
            if found is VOID and not allow_void:
                raise context.unit.error(node.start, Code.DECLARATION, "only a function's result can be 'void'")
        elif isinstance(node, nodes.ArrayType):
            found = self.array_of(self.type(node.element, context), node.rank, context, node.start)
        elif isinstance(node, nodes.NullableType):
            found = self.type(node.inner, context)
            if not (isinstance(node.inner, nodes.NamedType) and node.inner.name in context.unconstrained):
                found = nullable(found)
        else:
            assert isinstance(node, nodes.TupleType)
            reject_repeats(context.unit.source, ((name, node.start) for name in node.names))
            found = TupleType([self.type(element, context) for element in node.elements], node.names)
        return within_limit(found, context, node.start)

    def array_of(self, element: Type, rank: int, context: Context, at: int) -> Type:
        if rank == 1:
            return ArrayType(element)
        if rank not in GRID_NAMES:
            raise unsupported(context.unit.source, at, "rank")
        return self.library_type(GRID_NAMES[rank], element)

    def _named(self, node: nodes.NamedType, context: Context) -> Type:
        if node.name in PRIMITIVES:
            return PRIMITIVES[node.name]
        if node.name == "void":
            return VOID
        arguments = [self.type(argument, context) for argument in node.arguments]
        if node.qualifier is None:
            found = self.find_type(node.name, arguments, context, node.start)
        elif node.qualifier.name in NAMESPACES and not self._own_types(node.qualifier.name, context):
            found = self.find_library_type(node.name, arguments, context, node.start)
        else:
            found = self.nested(self._named(node.qualifier, context), node.name, arguments, context, node.start)
        if found:
            return found
        if node.name == "var":
            raise context.unit.error(node.start, Code.UNKNOWN_TYPE, "'var' can't be used here", "write the type")
        if node.qualifier and node.qualifier.arguments:
            message = f"{node.qualifier.name} has no type '{node.name}' in SC#"
            raise context.unit.error(node.start, Code.UNKNOWN_TYPE, message, "write var, or IEnumerable<T>")
        if re.match("I[A-Z][a-z]", node.name) and arguments:
            hint = "use the type itself, such as List<T>, Dictionary<K, V> or a Func"
            raise context.unit.error(node.start, Code.UNSUPPORTED, "SC# does not have interfaces", hint)
        own = (m.name for t in enclosing(context.owner) for m in t.node.members if isinstance(m, nodes.TypeDeclaration))
        hint = suggestion(node.name, [*own, *PRIMITIVES, *library.public_names()])
        message = f"there is no type '{node.name}'"
        raise context.unit.error(node.start, Code.UNKNOWN_TYPE, message, hint or "declare it as a class or a struct")

    def find_type(self, name: str, arguments: Sequence[Type], context: Context, at: int) -> Type | None:
        if name in context.type_arguments:
            return context.type_arguments[name]
        own = self._own_types(name, context)
        if own and (_taking(own, arguments) or not library.has_type(name)):
            return self.instantiate_type((_taking(own, arguments) or own)[0].definition, arguments, context, at)
        return PRIMITIVES.get(name) or self.find_library_type(name, arguments, context, at)

    def nested(self, owner: Type, name: str, arguments: Sequence[Type], context: Context, at: int) -> Type | None:
        own = self._nested_types(owner, name)
        if not own:
            return None
        return self.instantiate_type((_taking(own, arguments) or own)[0].definition, arguments, context, at)

    def _own_types(self, name: str, context: Context) -> list[NestedType]:
        return [member for owner in enclosing(context.owner) for member in self._nested_types(owner, name)]

    def _nested_types(self, owner: Type, name: str) -> list[NestedType]:
        return [member for member in self.members(owner, name) if isinstance(member, NestedType)]

    def find_library_type(self, name: str, arguments: Sequence[Type], context: Context, at: int) -> Type | None:
        if name in _UNSUPPORTED_TYPES:
            raise unsupported(context.unit.source, at, name)
        if not library.has_type(name):
            found = _built_in(name, arguments)
            name = "Exception" if name.endswith("Exception") else name
            if not found and context.unit.kind == APP and name in library.left_out_types():
                reject_if_unsupported(library.left_out_types()[name], context, at)
            return found
        definition = self.library_definition(name)
        if "public" not in definition.node.modifiers and not context.unit.sees_internals:
            return None
        return self.instantiate_type(definition, arguments, context, at)

    def instantiate_type(self, definition: Definition, arguments: Sequence[Type], context: Context, at: int) -> Type:
        node = definition.node
        if len(arguments) != len(node.type_parameters):
            parameters = ", ".join(parameter.name for parameter in node.type_parameters)
            message = f"'{node.name}' takes {len(node.type_parameters)} type arguments, not {len(arguments)}"
            raise context.unit.error(at, Code.UNKNOWN_TYPE, message, parameters and f"write {node.name}<{parameters}>")
        found = definition.instance(arguments)
        if node.kind == "delegate" and node.underlying:
            takes = [self.type(p.type, found.context) for p in node.primary_parameters or () if p.type]
            return DelegateType(takes, self.type(node.underlying, found.context, allow_void=True))
        if node.underlying:
            underlying = PRIMITIVES.get(node.underlying.name) if isinstance(node.underlying, nodes.NamedType) else None
            if not underlying or not underlying.bits or underlying.name == "char":
                message = f"an enum is based on an integer type such as {INT}"
                raise definition.unit.error(node.underlying.start, Code.DECLARATION, message)
            found.underlying = underlying
        return found.this_type


def _taking(types: Sequence[NestedType], arguments: Sequence[Type]) -> list[NestedType]:
    """`Stack` and `Stack<T>` are different types."""
    return [type for type in types if len(type.definition.node.type_parameters) == len(arguments)]


def enclosing(type: DeclaredType | None) -> Iterator[DeclaredType]:
    """The type and those around it, from the inside out."""
    while type:
        yield type
        type = type.definition.outer


def within_limit(type: Type, context: Context, at: int) -> Type:
    if len(type.key) > MAX_TYPE_NAME:
        hint = "does generic code use itself with ever larger types?"
        raise context.unit.error(at, Code.LIMIT, "this type is too large or too deeply nested", hint)
    return type


def reject_if_unsupported(node: nodes.Declaration, context: Context, at: int) -> None:
    if (texts := node.attributes.get("Unsupported")) and context.unit.is_user:
        raise context.unit.error(at, Code.UNSUPPORTED, *texts[:2])


def _member(node: nodes.Declaration, owner: DeclaredType) -> Member:
    if isinstance(node, nodes.Function):
        return Method(node, owner.context)
    if isinstance(node, nodes.Property):
        return Property(node, owner)
    if isinstance(node, nodes.TypeDeclaration):
        return NestedType(Definition(with_implicit_members(node), owner.context.unit, owner), owner)
    assert isinstance(node, (nodes.Field, nodes.EnumMember))
    return Field(node, owner)


def _built_in(name: str, arguments: Sequence[Type]) -> Type | None:
    if name == "Action":
        return DelegateType(arguments, VOID)
    if name == "Func" and arguments:
        return DelegateType(arguments[:-1], arguments[-1])
    if name == "Converter" and len(arguments) == 2:
        return DelegateType(arguments[:1], arguments[1])
    if name == "Predicate" and len(arguments) == 1:
        return DelegateType(arguments, PRIMITIVES["bool"])
    if name == "Comparison" and len(arguments) == 1:
        return DelegateType([arguments[0], arguments[0]], INT)
    if name == "Nullable" and len(arguments) == 1:
        return nullable(arguments[0])
    if name == "ValueTuple" and len(arguments) > 1:
        return TupleType(arguments)
    return None
