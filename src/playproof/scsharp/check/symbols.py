"""What names refer to: files, declared types, their members, functions and variables."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from playproof.scsharp.check.types import INT, PRIMITIVES_BY_LIBRARY_NAME, Primitive, Type
from playproof.scsharp.diagnostics import Code, CompileError, Diagnostic, error
from playproof.scsharp.source import Source
from playproof.scsharp.syntax import nodes

if TYPE_CHECKING:
    from playproof.scsharp.check.tree import Constant, Node

APP, HIDDEN, LIBRARY, DERIVED = "app", "hidden", "library", "derived"
GRID_NAMES = {2: "Array2", 3: "Array3"}
_GRID_RANKS = {name: rank for rank, name in GRID_NAMES.items()}
_TYPE_OF_A_PROGRAM = re.compile(rf"\b(?:{APP}|{HIDDEN}|{DERIVED})\.")


def involves_program(key: str) -> bool:
    """Whether a key, or several, names any type that isn't built in or the library's."""
    return _TYPE_OF_A_PROGRAM.search(key) is not None


class Unit:
    """One file. Its top level acts as a static class."""

    def __init__(self, kind: str, source: Source, trusted: bool = True) -> None:
        self.kind = kind
        self.source = source
        self.is_user = kind in (APP, HIDDEN)
        self.sees_internals = trusted

    def error(self, offset: int, code: Code, message: str, hint: str = "") -> CompileError:
        return error(self.source, offset, code, message, hint)


class Context(Struct):
    """Where a piece of syntax stands, which decides what the names of types in it mean."""

    unit: Unit
    owner: "DeclaredType"
    type_arguments: Mapping[str, Type]
    unconstrained: frozenset[str] = frozenset()
    """Type parameters for which `T?` is just `T`."""

    def extended(self, parameters: Sequence[nodes.TypeParameter], arguments: Sequence[Type]) -> "Context":
        if not parameters:
            return self
        named = {parameter.name: argument for parameter, argument in zip(parameters, arguments, strict=True)}
        unconstrained = self.unconstrained | {p.name for p in parameters if not p.is_struct}
        return Context(self.unit, self.owner, {**self.type_arguments, **named}, unconstrained)


class Definition:
    """A class, struct or enum before it has type arguments."""

    def __init__(self, node: nodes.TypeDeclaration, unit: Unit, outer: "DeclaredType | None") -> None:
        self.node = node
        self.unit = unit
        self.outer = outer
        self.instances: dict[tuple[str, ...], DeclaredType] = {}
        self.declarations: dict[str, list[nodes.Declaration]] = {}
        for member in node.members:
            self.declarations.setdefault(member.name, []).append(member)

    def instance(self, arguments: Sequence[Type] = ()) -> "DeclaredType":
        keys = tuple([argument.full_key for argument in arguments]) if arguments else ()
        if keys not in self.instances:
            self.instances[keys] = DeclaredType(self, arguments)
        return self.instances[keys]


class DeclaredType(Type):
    def __init__(self, definition: Definition, arguments: Sequence[Type]) -> None:
        node, outer, unit = definition.node, definition.outer, definition.unit
        self.definition = definition
        self.node = node
        self.type_arguments = arguments
        self.is_reference = node.kind == "class"
        self.is_enum = node.kind == "enum"
        self.is_record = "record" in node.modifiers
        self.is_anonymous = unit.kind == DERIVED
        self.is_top_level = not node.name
        self.library_name = node.name if outer is None and not unit.is_user else ""
        self.rank = _GRID_RANKS.get(self.library_name, 0)
        self.underlying: Primitive = INT
        self.members: dict[str, list[Member]] = {}
        self.parts: list[Field] | None = None
        self.this_type: Type = PRIMITIVES_BY_LIBRARY_NAME.get(self.library_name, self)

        self.compose(node.name + ("<{}>" if arguments else ""), arguments)
        self.key = f"{outer.key if outer else unit.kind}.{self.key}"
        self.full_key = f"{outer.full_key if outer else unit.kind}.{self.full_key}"
        if self.rank:
            self.name = f"{arguments[0]}[{',' * (self.rank - 1)}]"
        around = outer.context if outer else Context(unit, self, {})
        own = Context(unit, self, around.type_arguments, around.unconstrained)
        self.context: Context = own.extended(node.type_parameters, arguments)

    @property
    def arguments(self) -> Sequence[Type]:
        return self.type_arguments

    def with_arguments(self, arguments: Sequence[Type]) -> Type:
        return self.definition.instance(arguments)

    def qualify(self, name: str) -> str:
        return name if self.is_top_level else f"{self.this_type}.{name}"


def enum_of(type: Type) -> DeclaredType | None:
    return type if isinstance(type, DeclaredType) and type.is_enum else None


def library_type(type: Type, name: str) -> DeclaredType | None:
    return type if isinstance(type, DeclaredType) and type.library_name == name else None


def is_view(type: Type) -> bool:
    """Whether it is one of the library's types to which collections convert, such as IList<T>."""
    if not (isinstance(type, DeclaredType) and type.library_name and type.arguments):
        return False
    return type.library_name == "IEnumerable" or "operator implicit" in type.definition.declarations


class Member:
    def __init__(self, node: nodes.Declaration, owner: DeclaredType) -> None:
        self.declaration = node
        self.name = node.name
        self.owner = owner
        self.is_static = owner.is_top_level or owner.is_enum or not node.modifiers.isdisjoint(("static", "const"))


class NestedType(Member):
    def __init__(self, definition: Definition, owner: DeclaredType) -> None:
        super().__init__(definition.node, owner)
        self.definition = definition
        self.is_static = True


class Field(Member):
    """A field, a constant, an enum's member or an automatic property."""

    def __init__(self, node: nodes.Field | nodes.EnumMember, owner: DeclaredType) -> None:
        super().__init__(node, owner)
        self.node = node
        self.key = f"{owner.key}.{node.name}"
        self.is_const = owner.is_enum or "const" in node.modifiers
        self.type: Type | None = None
        self.constant: Constant | None = None
        self.is_resolving = False


class Parameter(Struct):
    name: str
    type: Type
    mode: str
    default: nodes.Expression | None


class Signature(Struct):
    parameters: list[Parameter]
    result: Type


class Method(Member):
    """A function, constructor, operator or accessor before it has type arguments."""

    def __init__(self, node: nodes.Function, context: Context) -> None:
        super().__init__(node, context.owner)
        self.node = node
        self.context = context
        self.is_constructor = node.name == ".new"
        self.takes_this = not self.is_static and not self.is_constructor
        self.signatures: dict[tuple[str, ...], Signature] = {}
        self.instances: dict[tuple[str, ...], Function] = {}

    @property
    def title(self) -> str:
        if self.is_constructor:
            return f"new {self.owner}"
        return f"{self.owner}[]" if self.name == ".index" else self.owner.qualify(self.name)

    def instantiated(self, function: "Function") -> None:
        """Told of each new instance."""


class Property(Member):
    def __init__(self, node: nodes.Property, owner: DeclaredType) -> None:
        super().__init__(node, owner)
        self.getter = Method(node.getter, owner.context) if node.getter else None
        self.setter = Method(node.setter, owner.context) if node.setter else None


def methods_of(member: Member) -> list[Method]:
    if isinstance(member, Property):
        return [accessor for accessor in (member.getter, member.setter) if accessor]
    return [member] if isinstance(member, Method) else []


class Variable:
    def __init__(self, name: str, type: Type, owner: "Function", at: int = 0, mode: str = "") -> None:
        self.name = name
        """Empty for a temporary."""
        self.type = type
        self.owner = owner
        self.at = at
        self.mode = mode
        self.is_loop_item = False
        self.is_being_built = False
        """Whether it holds an object inside its constructor or initialiser."""
        self.is_reassigned = False
        self.is_captured = False

    @property
    def is_this(self) -> bool:
        """A program may also call a variable of its own `@this`."""
        return self is self.owner.this or (self.is_being_built and self.name == "this")

    @property
    def needs_cell(self) -> bool:
        """A closure copies the variables that never change, and shares the others through a cell on the heap."""
        return self.is_captured and self.is_reassigned


class Function:
    """Code with all its types known: an instance of a method, a lambda or an initialiser."""

    def __init__(self, name: str, context: Context, result: Type, method: Method | None = None) -> None:
        self.name = name
        self.context = context
        self.result = result
        self.method = method
        self.attributes: Mapping[str, list[str]] = method.node.attributes if method else {}
        self.at = method.node.name_start if method else 0
        self.parameters: list[Variable] = []
        self.this: Variable | None = None
        self.body: Node | None = None
        self.is_checked = False
        self.is_nested = False
        self.is_lambda = False
        self.holds_receiver = False
        """Whether it only calls a method on the one object that it captures."""
        self.captures: dict[Variable, None] = {}
        self.callees: dict[Function, int] = {}
        """Each with the offset of its first use."""
        self.problems: list[Diagnostic] = []
        self.initialises: Sequence[Field] | None = None
        self.is_user = context.unit.is_user
        self.sources: Mapping[int, Type] = {}
        """The types that the parameters of a [Direct] method were replaced with."""
        self.shared: Function | None = None
        """An instance with the same code, which runs in place of this one."""
        self.is_sound: bool | None = None
        """For such an instance: whether it and all that it calls are free of errors."""
        self.drafts: dict[Hashable, Any] = {}
        """What `emit/drafts.py` has kept of it, by the shapes of its `ref` parameters."""
        self.forwards = False
        """Whether it is a lambda that only passes its arguments on to a method."""

    @property
    def implementation(self) -> "Function":
        return self.shared or self


def reachable(roots: Iterable[Function], through: Callable[[Function], bool] = lambda _: True) -> Iterator[Function]:
    """The roots and all that they call, nearest first. Each is given out before its callees are read."""
    queue = list(dict.fromkeys(roots))
    known = set(queue)
    for function in queue:
        yield function
        added = [callee for callee in function.callees if callee not in known and through(callee)]
        known.update(added)
        queue += added
