"""C#'s implicit conversions and casts, and the errors for when there is none."""

from collections.abc import Callable, Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Build, Pending
from playproof.scsharp.check.numbers import convert_number
from playproof.scsharp.check.resolve import within_limit
from playproof.scsharp.check.symbols import DeclaredType, enum_of, library_type
from playproof.scsharp.check.types import (
    BOOL,
    CHAR,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    STRING,
    ULONG,
    UNTYPED,
    VOID,
    ArrayType,
    NullableType,
    TupleType,
    Type,
    as_number,
    non_nullable,
    widens,
)
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.syntax import nodes


def conversion(body: Body, value: tree.Node, target: Type, at: int, cast: bool = False) -> Build | None:
    """The implicit conversion of a value to a type or, for a cast, the explicit one."""
    return (
        _standard(body, value, target, at, cast)
        or _user_defined(body, value, target, at, cast)
        or by_branch(body, value, target, at)
    )


def converts(body: Body, source: Type, target: Type) -> bool:
    return conversion(body, tree.Default(source), target, 0) is not None


def convert(body: Body, value: tree.Node, target: Type, where: nodes.Node | int, role: str = "") -> tree.Node:
    if value.type is target:
        return value
    at = where if isinstance(where, int) else where.start
    if build := conversion(body, value, target, at):
        return build()
    raise mismatch(body, value, target, at, role)


def expect(body: Body, node: nodes.Expression, target: Type, role: str = "") -> tree.Node:
    return convert(body, body.value(node), target, node, role)


def typed(body: Body, node: nodes.Node) -> tree.Node:
    """The value of an expression that must have a type of its own."""
    return settled(body, body.value(node), node)


def settled(body: Body, value: tree.Node, node: nodes.Node) -> tree.Node:
    if value.type is not UNTYPED:
        within_limit(value.type, body.context, node.start)
        return value
    if isinstance(value, Pending):
        if natural := value.natural_type():
            return convert(body, value, natural, node)
        value.explain(body, VOID)
    message = f"the type of {describe(value)} is not known here"
    raise body.error(node, Code.CONVERSION, message, "declare it with its type, or add a cast")


def common_type(body: Body, values: Sequence[tree.Node]) -> Type | None:
    """The type of one of the values to which all the others convert."""
    candidates = {value.type.key: value.type for value in reversed(values) if value.type is not UNTYPED}
    if len(candidates) == 1 and all(value.type is not UNTYPED for value in values):
        return values[0].type
    fitting = [t for t in candidates.values() if all(conversion(body, value, t, 0) for value in values)]
    widest = [t for t in fitting if all(converts(body, other, t) for other in fitting)]
    return widest[0] if widest else None


def describe(value: tree.Node) -> str:
    if isinstance(value, Pending):
        return value.describe()
    if value.type is not UNTYPED:
        return value.type.name
    return "this tuple" if isinstance(value, tree.Compose) else "this choice of values"


def mismatch(body: Body, value: tree.Node, target: Type, at: int, role: str = "") -> CompileError:
    if isinstance(value, Pending):
        value.explain(body, target)
    elif value.type is UNTYPED:
        for part, part_target in _pieces(value, non_nullable(target)):
            if not conversion(body, part, part_target, at):
                return mismatch(body, part, part_target, at, role)
    message = f"{role or 'this'} must be {target}, but is {describe(value)}"
    return body.error(at, Code.CONVERSION, message, _cure(body, value, target))


def _pieces(value: tree.Node, target: Type) -> list[tuple[tree.Node, Type]]:
    if isinstance(value, tree.Compose) and isinstance(target, TupleType):
        return list(zip(value.parts, target.elements, strict=False))
    if isinstance(value, tree.Choose):
        return [(value.otherwise, target), *((result, target) for _, result in value.arms)]
    return [(value.value, target)] if isinstance(value, tree.Block) and value.value else []


def _cure(body: Body, value: tree.Node, target: Type) -> str:
    source = value.type
    if source is DOUBLE and target is FLOAT:
        return "write a float number as 1.5f, use MathF instead of Math, or cast with (float)(...)"
    if isinstance(source, NullableType) and converts(body, source.inner, target):
        return "add .Value, or give a value for null with ??"
    if conversion(body, value, target, 0, cast=True):
        return f"cast it: ({target})(...)"
    if target is STRING and source is not UNTYPED:
        return 'make text of it with .ToString() or $"{...}"'
    if target is BOOL and as_number(source):
        return "compare it with something, using == or !="
    if source is STRING and as_number(target):
        return "write a char in single quotes, or take text[0]" if target is CHAR else f"use {target}.Parse(...)"
    if body.world.element_type(source) and (isinstance(target, ArrayType) or library_type(target, "List")):
        return f"add .{'ToArray' if isinstance(target, ArrayType) else 'ToList'}()"
    return ""


def _standard(body: Body, value: tree.Node, target: Type, at: int, cast: bool) -> Build | None:
    source = value.type
    if isinstance(value, Pending):
        return value.conversion(body, target)
    if source.key == target.key:
        return lambda: tree.retyped(value, target)
    if isinstance(target, NullableType):
        if isinstance(source, NullableType):
            return _lifted(body, value, source, target, at, cast)
        inner = conversion(body, value, target.inner, at, cast)
        return inner and (lambda: tree.Compose(target, [tree.TRUE, inner()]))
    if isinstance(source, NullableType) and cast and conversion(body, tree.Default(source.inner), target, at, cast):
        return lambda: cast_to(body, body.call_library("Values", "Unwrap", [value], at, source.inner), target, at)
    if isinstance(target, TupleType):
        return _tuple(body, value, target, at, cast)
    if sequence := library_type(target, "IEnumerable"):
        element = body.world.element_type(source)
        if element and element.key == sequence.arguments[0].key:
            return lambda: tree.retyped(body.call_library("Enumerable", "From", [value], at, source, element), target)
    return _numeric(body, value, target, at, cast)


def _numeric(body: Body, value: tree.Node, target: Type, at: int, cast: bool) -> Build | None:
    source_enum, target_enum = enum_of(value.type), enum_of(target)
    source = source_enum.underlying if source_enum else as_number(value.type)
    number = target_enum.underlying if target_enum else as_number(target)
    if not source or not number:
        return None
    constant = value.value if isinstance(value, tree.Constant) and isinstance(value.value, int) else None
    if source_enum or target_enum:
        is_implicit = not source_enum and constant == 0 and source is not CHAR
    else:
        may_narrow = number is not CHAR and (source is INT or (source is LONG and number is ULONG))
        fits = may_narrow and constant is not None and number.lowest <= constant <= number.highest
        is_implicit = fits or widens(source, number)
    if is_implicit or cast:
        return lambda: tree.retyped(convert_number(body, value, source, number, at), target)
    return None


def _lifted(
    body: Body, value: tree.Node, source: NullableType, target: NullableType, at: int, cast: bool
) -> Build | None:
    setup: list[tree.Node] = []
    kept = body.keep(value, setup)
    inner = _standard(body, tree.Part(source.inner, kept, 1), target, at, cast)
    return inner and (
        lambda: tree.after(setup, tree.Choose(target, [(tree.has_value(kept), inner())], tree.Default(target)))
    )


def _tuple(body: Body, value: tree.Node, target: TupleType, at: int, cast: bool) -> Build | None:
    setup: list[tree.Node] = []
    parts = tuple_parts(body, value, setup)
    if len(parts) != len(target.elements):
        return None
    builds = [conversion(body, part, element, at, cast) for part, element in zip(parts, target.elements, strict=True)]
    if not all(builds):
        return None
    return lambda: tree.after(setup, tree.Compose(target, [build() for build in builds if build]))


def tuple_parts(body: Body, value: tree.Node, setup: list[tree.Node]) -> Sequence[tree.Node]:
    """The elements of a tuple, each to be evaluated once and in order. Empty for any other value."""
    if isinstance(value, tree.Compose) and (value.type is UNTYPED or isinstance(value.type, TupleType)):
        return value.parts
    if not isinstance(value.type, TupleType):
        return []
    kept = body.keep(value, setup)
    return [tree.Part(element, kept, index) for index, element in enumerate(value.type.elements)]


def _user_defined(body: Body, value: tree.Node, target: Type, at: int, cast: bool) -> Build | None:
    found = []
    for holder in (value.type, target):
        if isinstance(holder, DeclaredType):
            for kind in ("implicit", "explicit")[: 1 + cast]:
                for method in body.world.methods(holder, f"operator {kind}"):
                    signature = body.world.signature(method)
                    if len(signature.parameters) != 1:
                        continue
                    parameter, result = signature.parameters[0].type, signature.result
                    takes = _standard(body, value, parameter, at, cast)
                    if takes and _standard(body, tree.Default(result), target, at, cast):
                        found.append((parameter, result, method, takes))
    if not found:
        return None
    parameters, results, _, _ = zip(*found, strict=True)

    def fits(source: Type, other: Type) -> bool:
        return _standard(body, tree.Default(source), other, at, cast=False) is not None

    *_, best, argument = min(
        found,
        key=lambda candidate: (
            _distance(value.type, candidate[0], parameters, fits),
            _distance(target, candidate[1], results, lambda one, other: fits(other, one)),
        ),
    )
    return lambda: cast_to(body, body.call(body.world.function(best), [argument()], at), target, at)


def _distance(
    wanted: Type, offered: Type, rivals: Sequence[Type], fits: Callable[[Type, Type], bool]
) -> tuple[bool, int]:
    """C# takes the narrowest type that holds the wanted one or, if there is none, the widest."""
    narrower = sum(fits(rival, offered) for rival in rivals)
    return (False, narrower) if fits(wanted, offered) else (True, -narrower)


def by_branch(body: Body, value: tree.Node, target: Type, at: int) -> Build | None:
    """A `?:` or a `switch` converts if each of its results does."""
    if isinstance(value, tree.Block) and value.value:
        last = by_branch(body, value.value, target, at)
        return last and (lambda: tree.Block(target, value.statements, last(), value.variables))
    if not isinstance(value, tree.Choose):
        return None
    conditions = [condition for condition, _ in value.arms]
    results = [*(result for _, result in value.arms), value.otherwise]
    builds = [conversion(body, result, target, at) for result in results]
    if not all(builds):
        return None

    def build() -> tree.Node:
        *built, otherwise = (each() for each in builds if each)
        first = conditions[0] if len(conditions) == 1 else None
        if isinstance(first, tree.Constant) and all(isinstance(part, tree.Constant) for part in (*built, otherwise)):
            return built[0] if first.value else otherwise
        return tree.Choose(target, list(zip(conditions, built, strict=True)), otherwise)

    return build


def cast_to(body: Body, value: tree.Node, target: Type, at: int) -> tree.Node:
    if build := conversion(body, value, target, at, cast=True):
        return build()
    if isinstance(value, Pending):
        value.explain(body, target)
    raise body.error(at, Code.CONVERSION, f"{describe(value)} can't be cast to {target}", _cure(body, value, target))
