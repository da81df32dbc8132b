"""Chooses among overloads as C# does, and builds the call."""

from collections.abc import Sequence

from msgspec import Struct

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Build, Pending
from playproof.scsharp.check.conversions import conversion, converts, describe, expect, mismatch
from playproof.scsharp.check.fields import detached_body
from playproof.scsharp.check.inference import Callable, Inference, Items, placeholders_in, substitute
from playproof.scsharp.check.resolve import reject_if_unsupported
from playproof.scsharp.check.symbols import Method, Parameter, Signature, is_view, library_type
from playproof.scsharp.check.types import UNTYPED, VOID, ArrayType, DelegateType, Type, as_number
from playproof.scsharp.diagnostics import Code, CompileError

MAX_OVERLOADS_SHOWN = 6


class Given(Struct):
    """An argument as the caller wrote it."""

    value: tree.Node
    at: int
    name: str | None = None
    mode: str = ""
    is_receiver: bool = False


class Match(Struct):
    method: Method
    type_arguments: Sequence[Type]
    signature: Signature
    positions: list[int]
    """For each argument, the index of its parameter."""
    is_expanded: bool
    """Whether a `params` array is given as its items."""
    builds: list[Build | None] = []

    def target(self, argument: int) -> Type:
        parameter = self.signature.parameters[self.positions[argument]]
        if self.is_expanded and parameter.mode == "params" and isinstance(parameter.type, ArrayType):
            return parameter.type.element
        return parameter.type


def best_match(
    body: Body, methods: Sequence[Method], given: Sequence[Given], type_arguments: Sequence[Type], at: int
) -> Match | None:
    applicable = []
    for method in methods:
        for shape in _shapes(body, method, given):
            if _specialise(body, shape, given, type_arguments) and all(shape.builds):
                applicable.append(shape)
                break
    if len(applicable) <= 1:
        return applicable[0] if applicable else None
    for match in applicable:
        if all(other is match or _is_better(body, match, other, given) for other in applicable):
            return match
    message = f"this call fits {_show(body, applicable[0].method)} as well as {_show(body, applicable[1].method)}"
    raise body.error(at, Code.ARGUMENTS, message, "cast the arguments to the types of the one that you mean")


def _shapes(body: Body, method: Method, given: Sequence[Given]) -> list[Match]:
    """The ways in which the arguments line up with the parameters, before their types are looked at."""
    syntax = method.node.parameters
    is_variadic = bool(syntax) and syntax[-1].mode == "params"
    if not is_variadic and len(given) > len(syntax):
        return []
    if not is_variadic and not any(argument.name for argument in given):
        fits = len(given) == len(syntax) or all(p.default for p in syntax[len(given) :])
        return [Match(method, (), body.world.signature(method), [*range(len(given))], False)] if fits else []
    shapes = []
    for is_expanded in (False, True)[: 1 + is_variadic]:
        rest = len(syntax) - 1 if is_expanded else None
        positions = []
        for index, argument in enumerate(given):
            if argument.name:
                positions.append(next((i for i, p in enumerate(syntax) if p.name == argument.name), len(syntax)))
            else:
                positions.append(index if rest is None else min(index, rest))
        single = [position for position in positions if position != rest]
        if max(positions, default=-1) >= len(syntax) or len(set(single)) < len(single):
            continue
        if all(p.default or index == rest or index in single for index, p in enumerate(syntax)):
            shapes.append(Match(method, (), body.world.signature(method), positions, is_expanded))
    return shapes


def _specialise(body: Body, match: Match, given: Sequence[Given], type_arguments: Sequence[Type]) -> bool:
    """Settles the type arguments, and looks for each argument's conversion up to the first that has none."""
    names = [parameter.name for parameter in match.method.node.type_parameters]
    if names and not type_arguments:
        pairs = [(argument.value, match.target(index)) for index, argument in enumerate(given)]
        type_arguments = Inference(body).solve(names, pairs) or ()
    if len(names) != len(type_arguments):
        return False
    match.type_arguments = type_arguments
    match.signature = body.world.signature(match.method, type_arguments)
    match.builds = []
    for index, argument in enumerate(given):
        parameter = match.signature.parameters[match.positions[index]]
        match.builds.append(_passing(body, argument, parameter, match.target(index)))
        if not match.builds[-1]:
            break
    return True


def _passing(body: Body, argument: Given, parameter: Parameter, target: Type) -> Build | None:
    value = argument.value
    if argument.mode != (parameter.mode if parameter.mode in ("ref", "out") else ""):
        return None
    is_exact = argument.mode or (argument.is_receiver and not is_view(target))
    if is_exact and not isinstance(value, Pending):
        return (lambda: value) if value.type.key == target.key else None
    return conversion(body, value, target, argument.at)


def _is_better(body: Body, first: Match, second: Match, given: Sequence[Given]) -> bool:
    verdicts = {_compare(body, a.value, first.target(i), second.target(i)) for i, a in enumerate(given)} - {0}
    if verdicts:
        return verdicts == {1}
    return _tie_rank(body, first) < _tie_rank(body, second)


def _tie_rank(body: Body, match: Match) -> tuple[int, ...]:
    declared = body.world.signature(match.method).parameters
    uses_defaults = len(set(match.positions)) < len(declared)
    vagueness = sum(len(placeholders_in(p.type)) * (1 if p.type.arguments else 2) for p in declared)
    is_library = not match.method.context.unit.is_user
    return is_library, bool(match.type_arguments), match.is_expanded, uses_defaults, vagueness, -len(declared)


def _compare(body: Body, value: tree.Node, first: Type, second: Type) -> int:
    """1 if the value goes better to the first type, -1 if to the second, and otherwise 0."""
    if first.key == second.key:
        return 0
    if value.type.key in (first.key, second.key):
        return 1 if value.type.key == first.key else -1
    if isinstance(value, Callable) and isinstance(first, DelegateType) and isinstance(second, DelegateType):
        if VOID in (first.result, second.result):
            return (second.result is VOID) - (first.result is VOID)
        result = value.result_for(first.parameters) or UNTYPED
        return _compare(body, tree.Default(result), first.result, second.result)
    if isinstance(value, Items):
        elements = body.world.element_type(first), body.world.element_type(second)
        if elements[0] and elements[1] and elements[0].key != elements[1].key:
            verdicts = {_compare(body, item, elements[0], elements[1]) for item in value.element_values(body)} - {0}
            return verdicts.pop() if len(verdicts) == 1 else 0
    is_typed_choice = isinstance(value, tree.Choose) and value.type is not UNTYPED
    # Converting a choice's own type beats converting each of its branches.
    if is_typed_choice and (verdict := converts(body, value.type, first) - converts(body, value.type, second)):
        return verdict
    if verdict := converts(body, first, second) - converts(body, second, first):
        return verdict
    one, other = as_number(first), as_number(second)
    return one.signed - other.signed if one and other else 0


def build_call(body: Body, match: Match, given: Sequence[Given], receiver: tree.Node | None, at: int) -> tree.Node:
    method, parameters = match.method, match.signature.parameters
    if not method.context.unit.is_user:
        reject_if_unsupported(method.node, body.context, at)
    is_direct = "Direct" in method.node.attributes or "Direct" in method.owner.node.attributes
    sources: dict[int, Type] = {}
    values = []
    for index, (argument, build) in enumerate(zip(given, match.builds, strict=True)):
        assert build
        is_sequence = is_direct and library_type(match.target(index), "IEnumerable") and not match.is_expanded
        if is_sequence and not method.context.unit.is_user and body.world.element_type(argument.value.type):
            sources[match.positions[index]] = argument.value.type
            values.append(argument.value)
        else:
            values.append(build())

    setup: list[tree.Node] = []
    if match.positions != sorted(match.positions):
        receiver = receiver and body.keep(receiver, setup)
        values = [_evaluated_now(body, value, setup) for value in values]
    arguments = [receiver] if receiver and method.takes_this else []
    for index, parameter in enumerate(parameters):
        passed = [value for value, position in zip(values, match.positions, strict=True) if position == index]
        if match.is_expanded and parameter.mode == "params":
            arguments.append(tree.ArrayOf(parameter.type, passed, at))
        else:
            arguments.append(passed[0] if passed else default_argument(body, method, parameter))
    return tree.after(setup, body.call(body.world.function(method, match.type_arguments, sources), arguments, at))


def _evaluated_now(body: Body, value: tree.Node, setup: list[tree.Node]) -> tree.Node:
    """Named arguments run in the order in which they are written, and that includes choosing a `ref` one's place."""
    if not isinstance(value, tree.Reference):
        return body.keep(value, setup)
    if isinstance(value.place, tree.Local):
        return value
    alias = body.temporary(value.type)
    alias.variable.mode = "ref"
    setup.append(tree.Alias(VOID, value, alias.variable))
    return tree.Reference(value.type, alias, value.is_out)


def default_argument(body: Body, method: Method, parameter: Parameter) -> tree.Node:
    assert parameter.default
    declaring = detached_body(body.world, method.context)
    value = expect(declaring, parameter.default, parameter.type)
    inner = value.parts[-1] if isinstance(value, tree.Compose) and value.parts[0] is tree.TRUE else value
    if not isinstance(inner, (tree.Constant, tree.Default)):
        hint = "use null as the default, and choose the value inside the function"
        raise declaring.error(parameter.default, Code.CONSTANT, "a parameter's default must be a constant", hint)
    return value


def call_best(
    body: Body, methods: Sequence[Method], given: Sequence[Given], receiver: tree.Node | None, at: int
) -> tree.Node:
    if match := best_match(body, methods, given, (), at):
        return build_call(body, match, given, receiver, at)
    raise no_match(body, methods, given, (), at)


def no_match(
    body: Body, methods: Sequence[Method], given: Sequence[Given], type_arguments: Sequence[Type], at: int
) -> CompileError:
    """Explains the overload that came nearest."""
    for method in methods if all("Unsupported" in method.node.attributes for method in methods) else ():
        reject_if_unsupported(method.node, body.context, at)
    shapes = [shape for method in methods for shape in _shapes(body, method, given)[-1:]]
    specialised = [shape for shape in shapes if _specialise(body, shape, given, type_arguments)]
    title = methods[0].name if given and given[0].is_receiver else methods[0].title
    listing = "; ".join(_show(body, method) for method in methods[:MAX_OVERLOADS_SHOWN])
    if specialised:
        nearest = max(specialised, key=lambda shape: len(shape.builds))
        index = len(nearest.builds) - 1
        argument, parameter = given[index], nearest.signature.parameters[nearest.positions[index]]
        role = f"the argument '{parameter.name}' of {title}"
        if (mode := parameter.mode if parameter.mode in ("ref", "out") else "") != argument.mode:
            wanted = f"with '{mode}'" if mode else f"without '{argument.mode}'"
            return body.error(argument.at, Code.ARGUMENTS, f"{role} must be passed {wanted}")
        problem = mismatch(body, argument.value, nearest.target(index), argument.at, role)
        if len(methods) == 1 or problem.diagnostics[0].hint:
            return problem
        return body.error(argument.at, Code.ARGUMENTS, problem.diagnostics[0].message, f"there is {listing}")
    for shape in shapes:
        _explain_lambdas(body, shape, given)
    shown = ", ".join((f"{a.name}: " if a.name else "") + describe(a.value) for a in given if not a.is_receiver)
    return body.error(at, Code.ARGUMENTS, f"{title} can't be called with ({shown})", f"there is {listing}")


def _explain_lambdas(body: Body, shape: Match, given: Sequence[Given]) -> None:
    """A mistake inside a lambda stops inference, and is the error to show."""
    inference = Inference(body)
    inference.solve((), [(argument.value, shape.target(index)) for index, argument in enumerate(given)])
    for index, argument in enumerate(given):
        target = substitute(shape.target(index), inference.fixed)
        if not (isinstance(argument.value, Callable) and isinstance(target, DelegateType)):
            continue
        if not any(placeholders_in(parameter) for parameter in target.parameters):
            argument.value.raise_mistakes(target.parameters)


def _show(body: Body, method: Method) -> str:
    shown = [
        f"{p.mode} {p.type} {p.name}{' = ...' if p.default else ''}".strip()
        for p in body.world.signature(method).parameters
        if p.mode != "this"
    ]
    return f"{method.title if method.is_constructor else method.name.lstrip('.')}({', '.join(shown)})"
