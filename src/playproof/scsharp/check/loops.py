"""Lowers the four loops to an endless one that a jump leaves."""

from playproof.scsharp.check import tree
from playproof.scsharp.check.assignment import deconstruct
from playproof.scsharp.check.body import Body, binds
from playproof.scsharp.check.conversions import cast_to, typed
from playproof.scsharp.check.iteration import each_item
from playproof.scsharp.check.statements import condition_of, embedded
from playproof.scsharp.check.types import BROKEN, VOID
from playproof.scsharp.check.values import as_dropped
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.syntax import nodes


def _loop_body(body: Body, node: nodes.Statement, end: tree.Label) -> tree.Node:
    next_pass = tree.Label()
    with body.changed(break_label=end, continue_label=next_pass):
        return tree.Block(VOID, [embedded(body, node)], label=next_pass)


def _leave_unless(body: Body, condition: nodes.Expression | None, end: tree.Label) -> tree.Node:
    return tree.when(tree.negated(condition_of(body, condition)), tree.Jump(VOID, end)) if condition else tree.NOTHING


@binds(nodes.While)
def _while(body: Body, node: nodes.While) -> tree.Node:
    end = tree.Label()
    one_pass = body.scoped(lambda: [_leave_unless(body, node.condition, end), _loop_body(body, node.body, end)])
    return tree.Block(VOID, [tree.Loop(VOID, one_pass, node.start, is_counted=False)], label=end)


@binds(nodes.DoWhile)
def _do_while(body: Body, node: nodes.DoWhile) -> tree.Node:
    end = tree.Label()
    one_pass = body.scoped(lambda: [_loop_body(body, node.body, end), _leave_unless(body, node.condition, end)])
    return tree.Block(VOID, [tree.Loop(VOID, one_pass, node.start, is_counted=False)], label=end)


@binds(nodes.For)
def _for(body: Body, node: nodes.For) -> tree.Node:
    end = tree.Label()

    def one_pass() -> list[tree.Node]:
        test, main = _leave_unless(body, node.condition, end), _loop_body(body, node.body, end)
        return [test, main, *(body.statement(step) for step in node.steps)]

    def whole() -> list[tree.Node]:
        setup = [body.statement(statement) for statement in node.setup]
        return [*setup, tree.Loop(VOID, body.scoped(one_pass), node.start, _counts_towards_its_end(node))]

    return body.scoped(whole, end)


def _counts_towards_its_end(node: nodes.For) -> bool:
    step = node.steps[0] if node.steps else None
    change = step.expression if isinstance(step, nodes.ExpressionStatement) else None
    if not (isinstance(node.condition, nodes.Binary) and isinstance(change, (nodes.Increment, nodes.Assignment))):
        return False
    return (node.condition.operator[0], change.operator) in (("<", "+"), (">", "-"))


@binds(nodes.ForEach)
def _foreach(body: Body, node: nodes.ForEach) -> tree.Node:
    end = tree.Label()

    def one_pass(item: tree.Node) -> tree.Node:
        def statements() -> list[tree.Node]:
            binding = body.attempt(node.target, lambda: _bind_item(body, node.target, item))
            for variable in body.scope.variables:
                variable.is_loop_item = True
            return [binding, _loop_body(body, node.body, end)]

        return body.scoped(statements)

    loop = body.attempt(node.source, lambda: each_item(body, typed(body, node.source), node.source, one_pass, end))
    return one_pass(tree.Default(BROKEN)) if loop is tree.NOTHING else loop


def _bind_item(body: Body, target: nodes.Expression, item: tree.Node) -> tree.Node:
    if item.type is BROKEN:
        raise CompileError
    if isinstance(target, nodes.Tuple):
        return as_dropped(deconstruct(body, target, lambda: item, target))
    if not isinstance(target, nodes.Declared):
        raise body.error(target, Code.SYNTAX, "expected a type and a name", "write foreach (var item in items)")
    if target.type and not nodes.is_var(target.type):
        item = cast_to(body, item, body.type(target.type), target.start)
    return tree.store(body.declare(target.name, item.type, target.start), item)
