"""Checks whole functions, and all that they reach."""

from collections.abc import Iterable, Sequence
from functools import partial

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Scope
from playproof.scsharp.check.calls import arguments_of
from playproof.scsharp.check.collections import initial_value
from playproof.scsharp.check.creation import construct
from playproof.scsharp.check.derived import NotDerivable, derived_body
from playproof.scsharp.check.desugar import PRIMARY
from playproof.scsharp.check.fields import field_type
from playproof.scsharp.check.flow import flow_problems
from playproof.scsharp.check.members import field_access
from playproof.scsharp.check.sharing import hides, stand_in_for
from playproof.scsharp.check.statements import declare_parameters, finish_function
from playproof.scsharp.check.symbols import DERIVED, Context, Field, Function, Method, Unit, Variable, reachable
from playproof.scsharp.check.types import VOID
from playproof.scsharp.check.world import World
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.limits import MAX_ERRORS
from playproof.scsharp.source import Source
from playproof.scsharp.syntax import nodes, parse_block


def check_reachable(world: World, roots: Iterable[Function]) -> list[Function]:
    """Checks the roots and all that they call, and gives these functions."""
    reached, errors = [], 0
    for function in reachable(roots):
        reached.append(function)
        if not function.is_checked:
            _check(world, function)
            errors += len(function.problems) * (function.context.unit is world.app.context.unit)
            if errors >= MAX_ERRORS:
                break
    return reached


def _check(world: World, function: Function) -> None:
    function.is_checked = True
    method = function.method
    syntax: nodes.Node | None = method.node.body if method else None
    try:
        shared = stand_in_for(world, function)
        if shared and _is_sound(world, shared):
            function.shared, function.callees[shared] = shared, function.at
            return
        if isinstance(syntax, nodes.Skipped):
            syntax = syntax.parse()
        if method and syntax is None:
            syntax = _body_of_extern(world, function, method)
            if syntax is None:
                return
    except CompileError as problem:
        function.problems += problem.diagnostics
        return
    body = Body(world, function)
    declare_parameters(body)
    finish_function(body, _prologue(body, method), syntax)
    if not body.has_failed:
        _share_captures(function)
        if function.is_user:
            function.problems += flow_problems(function)


def _is_sound(world: World, function: Function) -> bool:
    """The answer is kept, since the walk is long and the function lasts."""
    if function.is_sound is None:
        function.is_sound = not any(reached.problems for reached in check_reachable(world, [function]))
    return function.is_sound


def _body_of_extern(world: World, function: Function, method: Method) -> nodes.Node | None:
    unit = function.context.unit
    if unit.is_user:
        raise unit.error(function.at, Code.SYNTAX, "this function has no body")
    if "Hook" in function.attributes:
        target = entry_point(world, method.name)
        function.callees[target] = function.at
        function.body = tree.Call(VOID, target, [], function.at)
    if "Derived" not in function.attributes:
        return None
    type = function.context.type_arguments["T"]
    if hides(type, method.name):
        raise unit.error(function.at, Code.MISUSE, "this needs the real type")
    try:
        source = Source(unit.source.name, derived_body(world, method.name, type))
    except NotDerivable as refusal:
        raise unit.error(function.at, Code.MISUSE, *refusal.args) from None
    context = function.context
    function.context = Context(Unit(DERIVED, source), context.owner, context.type_arguments)
    for parameter in function.parameters:
        parameter.at = 0
    return parse_block(source)


def entry_point(world: World, name: str) -> Function:
    """The app's top-level `void name()`."""
    unit, methods = world.app.context.unit, world.methods(world.app, name)
    for method in methods:
        if not method.node.parameters and not method.node.type_parameters and world.signature(method).result is VOID:
            return world.function(method)
    if methods:
        raise unit.error(
            methods[0].node.name_start, Code.MISSING_ENTRY, f"'{name}' must be declared as 'void {name}()'"
        )
    hint = f"add 'void {name}() {{ ... }}' at the top level, outside any class"
    raise unit.error(0, Code.MISSING_ENTRY, f"the program has no function '{name}'", hint)


def _prologue(body: Body, method: Method | None) -> list[tree.Node]:
    """What runs before a function's own statements: the initialisers of fields."""
    world, function, owner = body.world, body.function, body.context.owner
    static_constructor = world.static_constructor(owner) if function.is_user else None
    if method is None:
        statements = _initialise(body, function.initialises or (), None)
        if static_constructor:
            statements.append(body.call(world.function(static_constructor), [], static_constructor.node.name_start))
        return statements
    statements = []
    if static_constructor and static_constructor is not method:
        statements.append(body.call(world.initialiser(owner), [], function.at))
    if not method.is_constructor or method.is_static:
        return statements
    variable = Variable("this", owner, function)
    variable.is_being_built = True
    variable.is_reassigned = not owner.is_reference
    this, chained = tree.Local(owner, variable), method.node.chained
    if chained is not None:
        built = body.attempt(None, lambda: construct(body, owner, arguments_of(body, chained), function.at))
        if isinstance(built, tree.Call) and built.function is function:
            body.report(body.error(function.at, Code.DECLARATION, "this constructor calls itself"))
        statements.append(tree.store(this, built))
    else:
        statements.append(
            tree.store(this, tree.NewObject(owner, function.at) if owner.is_reference else tree.Default(owner))
        )
        scope = body.scope if PRIMARY in function.attributes else Scope(None, function)
        with body.changed(scope=scope):
            is_copy = method is world.copy_constructor(owner)
            statements += _initialise(body, () if is_copy else world.instance_fields(owner), this)
    body.this = variable
    return statements


def _initialise(body: Body, fields: Sequence[Field], target: tree.Node | None) -> list[tree.Node]:
    def assignment(field: Field, syntax: nodes.Expression) -> tree.Node:
        type, at = field_type(body.world, field), field.node.name_start
        place = field_access(body, field, target, at) if target else tree.Static(type, field, None, at)
        value = body.scoped(lambda: [tree.store(place, initial_value(body, syntax, type, field.name))])
        return value if value.variables else value.statements[0]

    return [body.attempt(None, partial(assignment, field, field.node.value)) for field in fields if field.node.value]


def _share_captures(root: Function) -> None:
    """A function must also capture what the local functions that it calls capture."""
    family = list(reachable([root], through=lambda callee: callee.is_nested))
    is_growing = len(family) > 1
    while is_growing:
        is_growing = False
        for function in reversed(family[1:]):
            before = len(function.captures)
            for callee in function.callees:
                if callee is not function:
                    function.captures.update((v, None) for v in callee.captures if v.owner not in (function, callee))
            is_growing |= len(function.captures) > before
