"""Binds blocks, declarations, local functions, jumps and expression statements."""

from collections.abc import Sequence
from functools import partial

from playproof.scsharp.check import tree
from playproof.scsharp.check.assignment import increment
from playproof.scsharp.check.body import Body, Scope, binds
from playproof.scsharp.check.collections import initial_value
from playproof.scsharp.check.conversions import convert, expect, typed
from playproof.scsharp.check.fields import constant_value
from playproof.scsharp.check.places import assignable
from playproof.scsharp.check.symbols import Function, Method, Variable
from playproof.scsharp.check.types import BOOL, BROKEN, UNTYPED, VOID
from playproof.scsharp.check.values import as_statement
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.syntax import nodes


class LocalMethod(Method):
    """A local function. It is checked at the end of the function around it, when all that it may use is declared."""

    def __init__(self, node: nodes.Function, outer: Body) -> None:
        super().__init__(node, outer.context)
        self.is_static, self.takes_this = True, False
        self.outer = outer
        self.scope: Scope = outer.scope

    @property
    def title(self) -> str:
        return self.name

    def instantiated(self, function: Function) -> None:
        function.is_nested = function.is_checked = True
        self.outer.local_functions.append(partial(self._check, function))

    def _check(self, function: Function) -> None:
        inner = Body(self.outer.world, function, self.outer, self.scope)
        declare_parameters(inner)
        finish_function(inner, [], self.node.body)
        if inner.has_failed:
            self.outer.report(CompileError(function.problems))


def declare_parameters(body: Body) -> None:
    for parameter in body.function.parameters:
        if parameter is not body.function.this:
            body.define(parameter.name, parameter, parameter.at)


def finish_function(body: Body, prologue: Sequence[tree.Node], node: nodes.Node | None) -> None:
    """Binds a function's block, or the expression after its `=>`."""
    function = body.function
    is_constructor = function.method is not None and function.method.is_constructor
    if isinstance(node, nodes.Expression):
        gives_value = function.result is not VOID and not is_constructor
        node = (nodes.Return if gives_value else nodes.ExpressionStatement)(node.start, node.end, node)
    statements = [*prologue, body.statement(node)] if isinstance(node, nodes.Statement) else [*prologue]
    if is_constructor and body.this:
        statements.append(tree.Return(VOID, tree.Local(body.this.type, body.this), function.at))
    function.body = tree.Block(VOID, statements, None, body.scope.variables)
    run_local_functions(body)


def run_local_functions(body: Body) -> None:
    while body.local_functions:
        body.local_functions.pop()()


def announce(body: Body, statements: Sequence[nodes.Statement]) -> list[tree.Node]:
    """A name belongs to its whole block, also above its declaration. Gives what the block starts with."""
    for statement in statements:
        if isinstance(statement, nodes.LocalDeclaration):
            for declarator in statement.declarators:
                body.scope.names.setdefault(declarator.name, None)
        elif isinstance(statement, nodes.LocalFunction):
            body.define(statement.function.name, LocalMethod(statement.function, body), statement.function.name_start)
    has_functions = any(isinstance(statement, nodes.LocalFunction) for statement in statements)
    return [tree.Block(VOID, body.scope.setup)] if has_functions else []


@binds(nodes.Block)
def _block(body: Body, node: nodes.Block) -> tree.Node:
    def statements() -> list[tree.Node]:
        return announce(body, node.statements) + [body.statement(statement) for statement in node.statements]

    if not node.overflow:
        return body.scoped(statements)
    with body.changed(overflow=node.overflow):
        return body.scoped(statements)


def embedded(body: Body, node: nodes.Statement) -> tree.Node:
    """The body of an `if` or a loop, which is a scope even without braces."""
    return body.statement(node) if isinstance(node, nodes.Block) else body.scoped(lambda: [body.statement(node)])


def condition_of(body: Body, node: nodes.Expression) -> tree.Node:
    return body.attempt(node, lambda: expect(body, node, BOOL, "a condition"))


@binds(nodes.LocalFunction)
def _local_function(body: Body, node: nodes.LocalFunction) -> tree.Node:
    method = body.scope.names.get(node.function.name)
    if isinstance(method, Method) and not method.node.type_parameters:
        body.function.callees.setdefault(body.world.function(method), node.start)
    return tree.NOTHING


@binds(nodes.LocalDeclaration)
def _declaration(body: Body, node: nodes.LocalDeclaration) -> tree.Node:
    statements = []
    for declarator in node.declarators:
        statements.append(body.attempt(declarator, partial(_declare, body, node, declarator)))
        if body.scope.names.get(declarator.name) is None:
            body.declare(declarator.name, BROKEN, declarator.start)
    return statements[0] if len(statements) == 1 else tree.Block(VOID, statements)


def _declare(body: Body, node: nodes.LocalDeclaration, declarator: nodes.Declarator) -> tree.Node:
    name, at, syntax = declarator.name, declarator.start, declarator.value
    if node.is_const:
        body.define(name, constant_value(body, name, syntax, body.type(node.type), at), at)
        return tree.NOTHING
    if nodes.is_var(node.type):
        if syntax is None:
            raise body.error(at, Code.DECLARATION, f"'var {name}' needs a value", "give it one, or write its type")
        value = typed(body, syntax)
        return tree.store(body.declare(name, value.type, at), value)
    local = body.declare(name, body.type(node.type), at)
    return tree.store(local, initial_value(body, syntax, local.type, name)) if syntax else tree.NOTHING


@binds(nodes.RefDeclaration)
def _ref_declaration(body: Body, node: nodes.RefDeclaration) -> tree.Node:
    variable = Variable(node.name, BROKEN, body.function, node.start, mode="ref")
    body.define(node.name, variable, node.start)
    place = assignable(body, node.place, by_reference=True)
    type = place.type if nodes.is_var(node.type) else body.type(node.type)
    if type.key != place.type.key:
        raise body.error(node.place, Code.CONVERSION, f"this must be a variable of type {type}, but is {place.type}")
    variable.type = type
    return tree.Alias(VOID, tree.Reference(type, place, is_out=False), variable)


@binds(nodes.ExpressionStatement)
def _expression_statement(body: Body, node: nodes.ExpressionStatement) -> tree.Node:
    syntax = node.expression
    if isinstance(syntax, nodes.Increment):
        return increment(body, syntax, is_used=False)
    return as_statement(body, body.read(body.bind(syntax), syntax), syntax)


@binds(nodes.Return)
def _return(body: Body, node: nodes.Return) -> tree.Node:
    function = body.function
    if function.result is UNTYPED:
        body.returns.append(tree.Return(VOID, body.value(node.value) if node.value else None, node.start))
        return body.returns[-1]
    is_constructor = function.method is not None and function.method.is_constructor
    if (node.value is None) != (function.result is VOID or is_constructor):
        wanted = "can't return a value" if node.value else f"must return {function.result}"
        raise body.error(node, Code.CONVERSION, f"'{function.name}' {wanted}")
    if node.value is None:
        built = tree.Local(body.this.type, body.this) if is_constructor and body.this else None
        return tree.Return(VOID, built, node.start)
    value = convert(body, body.value(node.value), function.result, node.value, f"the result of '{function.name}'")
    return tree.Return(VOID, value, node.start)


@binds(nodes.Break)
def _break(body: Body, node: nodes.Break) -> tree.Node:
    if body.break_label is None:
        raise body.error(node, Code.CONTROL_FLOW, "'break' is not inside a loop or a switch", "use return")
    return tree.Jump(VOID, body.break_label)


@binds(nodes.Continue)
def _continue(body: Body, node: nodes.Continue) -> tree.Node:
    if body.continue_label is None:
        raise body.error(node, Code.CONTROL_FLOW, "'continue' is not inside a loop", "use return")
    return tree.Jump(VOID, body.continue_label)
