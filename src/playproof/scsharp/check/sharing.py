"""Lets one instance of the library's generic code serve all the types that it can't tell apart.

`List<Ball>.Add` and `List<Brick>.Add` compile to the same code, so both become `List<StandIn.T>.Add`, which is checked
once and kept. A stand-in is held like the type that it replaces, and can do next to nothing. Code that needs more, such
as a type's text, has an error with it, and is then checked for the real type.
"""

from playproof.scsharp.check.symbols import (
    LIBRARY,
    DeclaredType,
    Function,
    Method,
    NestedType,
    involves_program,
    methods_of,
)
from playproof.scsharp.check.types import INT, STRING, Primitive, TupleType, Type
from playproof.scsharp.check.world import World

_FOR_ANY_ENUM = ("Equal", "Hash", "Compare")


def stand_in_for(world: World, function: Function) -> Function | None:
    """The same function with stand-ins for the program's types, if it has such types and all can be replaced."""
    method = function.method
    if method is None or method.context.unit.kind != LIBRARY or function.is_nested:
        return None
    replacer = _Replacer(world)
    replace = replacer.replace
    owner = replace(method.owner)
    arguments = [replace(function.context.type_arguments[parameter.name]) for parameter in method.node.type_parameters]
    sources = {index: replace(type) for index, type in function.sources.items()}
    if not replacer.chosen or involves_program(" ".join(type.key for type in (owner, *arguments, *sources.values()))):
        return None
    return world.function(_same_method(world, owner, method), arguments, sources)


def hides(type: Type, operation: str) -> bool:
    """Whether the type is a stand-in, and the types that it replaces would differ in this [Derived] operation."""
    outer = type.definition.outer if isinstance(type, DeclaredType) else None
    if not (outer and isinstance(type, DeclaredType) and outer.library_name == "StandIn"):
        return False
    return not (type.is_enum and operation in _FOR_ANY_ENUM)


def _same_method(world: World, owner: Type, method: Method) -> Method:
    members = world.members(owner, method.name)
    return next(found for member in members for found in methods_of(member) if found.node is method.node)


class _Replacer:
    """Different types get different stand-ins, so code that is right for those is right for the real ones."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.chosen: dict[str, Type] = {}
        self.unused = {"class": [*"WVUT"], "enum": [*"GFE"], "struct": [*"RS"]}

    def replace(self, type: Type) -> Type:
        if isinstance(type, TupleType):
            return TupleType([self.replace(element) for element in type.elements])
        if not (isinstance(type, DeclaredType) and (type.context.unit.is_user or type.is_anonymous)):
            return type.with_arguments([self.replace(part) for part in type.arguments]) if type.arguments else type
        if type.key not in self.chosen:
            self.chosen[type.key] = self._stand_in(type) or type
        return self.chosen[type.key]

    def _stand_in(self, type: DeclaredType) -> Type | None:
        names, arguments = self.unused[type.node.kind], []
        if not names or type.underlying is not INT:
            return None
        if type.node.kind == "struct":
            parts = [held for part in self.world.parts(type) if (held := _held_as(part))]
            if not parts or len(parts) < len(self.world.parts(type)):
                return None
            arguments = [TupleType(parts)]
        (member,) = self.world.members(self.world.library_type("StandIn"), names.pop())
        assert isinstance(member, NestedType)
        return member.definition.instance(arguments)


def _held_as(type: Type) -> Type | None:
    """A built-in type with the same one slot."""
    if type.is_reference:
        return STRING
    if isinstance(type, DeclaredType) and type.is_enum:
        return type.underlying
    return type if isinstance(type, Primitive) else None
