"""Checks a file's declarations, whether or not they are used, and collects the functions to check."""

from collections.abc import Callable, Iterator
from functools import partial

from playproof.scsharp.check.fields import constant_of, detached_body, field_type
from playproof.scsharp.check.overloads import default_argument
from playproof.scsharp.check.symbols import DeclaredType, Field, Function, Member, Method, NestedType, Property
from playproof.scsharp.check.types import INT, STRING, VOID, ArrayType, NullableType, TupleType, Type
from playproof.scsharp.check.world import World
from playproof.scsharp.diagnostics import Code, CompileError, Diagnostic
from playproof.scsharp.limits import MAX_ERRORS

_OVERRIDABLE = {"ToString": STRING, "GetHashCode": INT}


class Declarations:
    def __init__(self, world: World, top_level: DeclaredType) -> None:
        self.world = world
        self.unit = top_level.context.unit
        self.problems: list[Diagnostic] = []
        self.functions: list[Function] = []
        self.tests: list[Function] = []
        self.signatures: set[tuple[str, ...]] = set()
        self._type(top_level)

    def _attempt(self, check: Callable[[], object]) -> None:
        try:
            if len(self.problems) < MAX_ERRORS:
                check()
        except CompileError as problem:
            self.problems += problem.diagnostics

    def _type(self, type: DeclaredType) -> None:
        for member in self.world.all_members(type):
            self._attempt(partial(self._member, member))
        if not type.is_enum:
            self.functions.append(self.world.initialiser(type))
        if type.node.kind == "struct":
            self._attempt(partial(self._struct, type))

    def _error(self, member: Member, code: Code, message: str, hint: str = "") -> CompileError:
        return self.unit.error(member.declaration.name_start, code, message, hint)

    def _member(self, member: Member) -> None:
        world, owner = self.world, member.owner
        first = world.members(owner, member.name)[0]
        may_overload = member.name == ".index" or (isinstance(member, Method) and isinstance(first, Method))
        if isinstance(member, NestedType):
            first = next(m for m in world.members(owner, member.name) if _arity(m) in (None, _arity(member)))
        if member is not first and not may_overload:
            raise self._duplicate(member, first)
        if "static" in owner.node.modifiers and not member.is_static:
            raise self._error(
                member, Code.DECLARATION, f"{owner} is static, so '{member.name}' must be", "add 'static'"
            )
        if isinstance(member, NestedType):
            if not member.definition.node.type_parameters:
                type = world.instantiate_type(member.definition, (), owner.context, member.declaration.start)
                if isinstance(type, DeclaredType):
                    self._type(type)
        elif isinstance(member, Field):
            (constant_of if member.is_const else field_type)(world, member)
        elif isinstance(member, Property):
            self.functions += [world.function(accessor) for accessor in (member.getter, member.setter) if accessor]
        elif isinstance(member, Method):
            self._method(member)

    def _duplicate(self, member: Member, first: Member) -> CompileError:
        line = self.unit.source.line_of(first.declaration.name_start)
        title = member.title if isinstance(member, Method) else member.name
        return self._error(
            member, Code.DUPLICATE, f"'{title}' is already declared on line {line}", "remove or rename one"
        )

    def _identity(self, method: Method) -> tuple[str, ...]:
        signature = self.world.signature(method)
        result = signature.result.key if method.name.endswith("plicit") else ""
        parameters = (p.type.key + "&" * (p.mode in ("ref", "out")) for p in signature.parameters)
        is_static_constructor = method.is_constructor and method.is_static
        kind = f"{len(method.node.type_parameters)}{is_static_constructor}"
        return method.owner.key, method.name, kind, result, *parameters

    def _method(self, method: Method) -> None:
        world, node = self.world, method.node
        identity = self._identity(method)
        if identity in self.signatures:
            twins = (m for m in world.methods(method.owner, method.name) if self._identity(m) == identity)
            raise self._duplicate(method, next(twins))
        self.signatures.add(identity)
        if method.name.startswith("operator ") and not (method.is_static and 1 <= len(node.parameters) <= 2):
            raise self._error(method, Code.DECLARATION, "an operator is static and takes one or two parameters")
        if method.is_constructor and method.is_static and node.parameters:
            raise self._error(method, Code.DECLARATION, "a static constructor takes no parameters")
        if "override" in node.modifiers and method.name not in _OVERRIDABLE:
            raise self._error(method, Code.UNSUPPORTED, "SC# does not have inheritance", "remove 'override'")
        if "override" in node.modifiers and world.signature(method).result is not _OVERRIDABLE[method.name]:
            raise self._error(method, Code.DECLARATION, f"'{method.name}' must return {_OVERRIDABLE[method.name]}")
        parameters = world.signature(method).parameters
        for index, parameter in enumerate(parameters):
            at = node.parameters[index].start
            if parameter.mode == "params" and (
                index < len(parameters) - 1 or not isinstance(parameter.type, ArrayType)
            ):
                hint = f"write 'params T[] {parameter.name}' at the end"
                raise self.unit.error(at, Code.DECLARATION, "'params' belongs to the last parameter, an array", hint)
            if index and parameters[index - 1].default and not parameter.default and parameter.mode != "params":
                raise self.unit.error(at, Code.DECLARATION, "parameters with a default must come last")
            if parameter.default and parameter.mode in ("ref", "out", "params"):
                raise self.unit.error(at, Code.DECLARATION, f"a '{parameter.mode}' parameter can't have a default")
            if parameter.default and not node.type_parameters:
                default_argument(detached_body(world, method.context), method, parameter)
        if not node.type_parameters:
            self.functions.append(world.function(method))
        if "Test" in node.attributes:
            is_plain = not parameters and not node.type_parameters and world.signature(method).result is VOID
            if not (is_plain and method.is_static) or method.is_constructor:
                hint = "write [Test] void Name() { ... } at the top level"
                raise self._error(method, Code.DECLARATION, "a test takes no parameters and returns nothing", hint)
            self.tests.append(world.function(method))

    def _struct(self, type: DeclaredType) -> None:
        fields = self.world.instance_fields(type)
        for field in fields:
            if any(part.key == type.key for part in self._held(self.world.declared_type(field), set())):
                hint = f"declare {type} as a class"
                raise self._error(field, Code.DECLARATION, f"the struct {type} contains itself", hint)
        initialised = next((field for field in fields if field.node.value), None)
        if initialised and not self.world.members(type, ".new"):
            message = "a struct whose fields have start values needs a constructor"
            raise self._error(initialised, Code.DECLARATION, message, f"add 'public {type}() {{ }}'")

    def _held(self, type: Type, seen: set[str]) -> Iterator[Type]:
        """The type, and those that it holds by value."""
        if type.key not in seen:
            seen.add(type.key)
            yield type
            if isinstance(type, (TupleType, NullableType)) or (
                isinstance(type, DeclaredType) and not type.is_reference
            ):
                for part in self.world.parts(type):
                    yield from self._held(part, seen)


def _arity(member: Member) -> int | None:
    return len(member.definition.node.type_parameters) if isinstance(member, NestedType) else None
