"""Checks a whole program, with its hidden tests, and decides whose fault each error is."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from playproof.scsharp.check import tree
from playproof.scsharp.check.declarations import Declarations
from playproof.scsharp.check.fields import field_type
from playproof.scsharp.check.functions import check_reachable, entry_point
from playproof.scsharp.check.symbols import HIDDEN, Field, Function, Method, NestedType, Unit, reachable
from playproof.scsharp.check.types import STRING, VOID, ArrayType
from playproof.scsharp.check.world import World, top_level_of
from playproof.scsharp.diagnostics import Code, CompileError, CompilerFault, Diagnostic, suggestion
from playproof.scsharp.source import Source


class CheckedProgram(Struct):
    world: World
    initialisers: list[Function]
    exports: dict[str, Function]
    tests: dict[Function, str | None]
    """Each with the reason why it can't run, if there is one."""
    unmet: list[Diagnostic]


def check_program(
    world: World,
    calls: Sequence[str],
    exports: Sequence[str],
    tests: bool,
    hidden: Source | None,
    required: Source | None,
) -> CheckedProgram:
    app = Declarations(world, world.app)
    exported = {name: world.library_function(*name.partition(".")[::2]) for name in exports}
    problems = list(app.problems)
    for name in calls:
        try:
            exported[name] = _main(world) if name == "Main" else entry_point(world, name)
        except CompileError as problem:
            problems += problem.diagnostics
    initialiser = world.initialiser(world.app)
    reached = check_reachable(world, [*app.functions, *exported.values()])
    problems += [problem for found in _problems(reached).values() for problem in found]
    if exports and not calls:
        problems += _test_calls_in_game([initialiser, *(f for f in reached if "Hook" in f.attributes)])
    if problems:
        raise CompileError(problems)

    if required:
        world.required = _match_required(world, required)
    unmet = [found for found in world.required.values() if isinstance(found, Diagnostic)]
    program = CheckedProgram(world, [initialiser], exported, dict.fromkeys(app.tests if tests else ()), unmet)
    if hidden:
        _add_hidden_tests(program, hidden)
    return program


def _main(world: World) -> Function:
    """As in C#, `Main` may stand in a class, return a number and take the command line."""
    classes = [m.definition for m in world.all_members(world.app) if isinstance(m, NestedType)]
    owners = [world.app, *(definition.instance() for definition in classes if not definition.node.type_parameters)]
    for method in (method for owner in owners for method in world.methods(owner, "Main")):
        types = [parameter.type for parameter in world.signature(method).parameters]
        if method.is_static and not method.node.type_parameters and [t.key for t in types] in ([], ["string[]"]):
            return _calling(world, method, [tree.ArrayOf(ArrayType(STRING), [], 0) for _ in types])
    return entry_point(world, "Main")


def _calling(world: World, method: Method, arguments: Sequence[tree.Node]) -> Function:
    target = world.function(method)
    wrapper = Function("", world.library_type("Runtime").context, VOID)
    wrapper.is_checked = True
    wrapper.callees[target] = 0
    wrapper.body = tree.Call(target.result, target, arguments, 0)
    return wrapper


def _problems(functions: Sequence[Function]) -> dict[Function, list[Diagnostic]]:
    """An error in the library's generic code belongs to the user's call that led there."""
    found = {function: list(function.problems) for function in functions if function.problems}
    broken = [f for f in found if not f.is_user and "Hook" not in f.attributes]
    if not broken:
        return found
    callers: dict[Function, list[Function]] = {}
    for function in functions:
        for callee in function.callees:
            callers.setdefault(callee, []).append(function)
    causes = {function: found.pop(function)[0] for function in broken}
    needs = {function: function.attributes.get("Needs") for function in broken}
    for function in broken:
        cause = causes[function]
        if not function.context.type_arguments and function.problems:
            raise CompilerFault(f"The library doesn't compile: {cause}")
        for caller in callers.get(function, ()):
            if caller.is_user:
                found.setdefault(caller, []).append(_at_call(caller, function, cause, needs[function]))
            elif caller not in causes:
                causes[caller], needs[caller] = cause, caller.attributes.get("Needs") or needs[function]
                broken.append(caller)
    return found


def _at_call(caller: Function, callee: Function, cause: Diagnostic, needs: list[str] | None) -> Diagnostic:
    source = caller.context.unit.source
    if cause.file == source.name:
        return cause
    message, hint = cause.message, needs[0] if needs else cause.hint
    if callee.method and callee.method.owner.library_name != "Values":
        message = (
            f"{callee.method.name if callee.method.name.isidentifier() else callee.name} can't be used here: {message}"
        )
    return Diagnostic.at(source, caller.callees[callee], cause.code, message, hint)


def _test_calls_in_game(roots: Sequence[Function]) -> list[Diagnostic]:
    """If the game could call the test API, it could tell that it is being tested."""
    problems = []
    for caller in reachable(roots):
        for callee, at in caller.callees.items() if caller.is_user else ():
            owner = callee.context.owner
            if not callee.is_user and "TestOnly" in owner.node.attributes:
                is_assertion = owner.library_name == "Assertion"
                if not is_assertion or callee.name.endswith("Fail"):
                    message = f"{'Assert' if is_assertion else owner} is for tests, but the game itself runs this code"
                    hint = "use it only in [Test] functions and in helpers that only tests call"
                    problems.append(Diagnostic.at(caller.context.unit.source, at, Code.TEST_ONLY, message, hint))
    return problems


def _match_required(world: World, required: Source) -> dict[str, Field | Diagnostic]:
    wanted = top_level_of(Unit(HIDDEN, required))
    return {field.name: _match_global(world, field) for field in world.fields(wanted, static=True)}


def _match_global(world: World, wanted: Field) -> Field | Diagnostic:
    name, type, source = wanted.name, world.declared_type(wanted), world.app.context.unit.source
    declare = f"declare '{type} {name}' at the top level"
    members = world.members(world.app, name)
    if not members:
        hint = "; ".join(filter(None, [declare, suggestion(name, world.app.definition.declarations)]))
        return Diagnostic.at(source, 0, Code.REQUIRED_GLOBAL, f"the app has no global '{type} {name}'", hint)
    found = members[0]
    if not isinstance(found, Field) or found.is_const:
        message = f"'{name}' must be a variable"
    elif (actual := field_type(world, found)).key != type.key:
        message = f"the global '{name}' must be {type}, but is {actual}"
    else:
        # The tests get the task's own names for tuple elements.
        alias = Field(found.node, found.owner)
        alias.type = type
        return alias
    return Diagnostic.at(source, found.declaration.name_start, Code.REQUIRED_GLOBAL, message, declare)


def _add_hidden_tests(program: CheckedProgram, source: Source) -> None:
    world = program.world
    top_level = top_level_of(Unit(HIDDEN, source))
    hidden = Declarations(world, top_level)
    initialiser = world.initialiser(top_level)
    problems = _problems(check_reachable(world, hidden.functions))
    if shared := hidden.problems + _reached_problems(initialiser, problems):
        raise CompileError(shared)
    program.initialisers.append(initialiser)
    program.tests = {}
    for test in hidden.tests:
        found = _reached_problems(test, problems) if problems else []
        unmet = [problem for problem in found if problem.code == Code.REQUIRED_GLOBAL]
        reasons = dict.fromkeys([p.message for p in unmet] or [p.headline for p in found])
        program.tests[test] = "; ".join(reasons) or None


def _reached_problems(root: Function, problems: Mapping[Function, list[Diagnostic]]) -> list[Diagnostic]:
    return [problem for function in reachable([root]) for problem in problems.get(function, ())]
