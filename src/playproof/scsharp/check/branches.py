"""Binds what chooses between paths: `if`, `?:`, `?.` and both kinds of `switch`."""

from collections.abc import Sequence
from functools import partial

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Scope, binds
from playproof.scsharp.check.conversions import by_branch, common_type, convert, expect, typed
from playproof.scsharp.check.names import operand
from playproof.scsharp.check.patterns import matches
from playproof.scsharp.check.statements import announce, condition_of, embedded
from playproof.scsharp.check.strings import as_text, join
from playproof.scsharp.check.symbols import enum_of
from playproof.scsharp.check.types import BOOL, UNTYPED, VOID, NullableType, Primitive, may_be_null, nullable
from playproof.scsharp.check.values import Throwing, default_of
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes


@binds(nodes.If)
def _if(body: Body, node: nodes.If) -> tree.Node:
    condition, then = condition_of(body, node.condition), embedded(body, node.then)
    return tree.when(condition, then, embedded(body, node.otherwise) if node.otherwise else tree.NOTHING)


def _choice(body: Body, arms: Sequence[tuple[tree.Node, tree.Node]], otherwise: tree.Node, at: int) -> tree.Node:
    """Has the type that the results have in common. Without one, it takes its type from where it is used."""
    choice = tree.Choose(UNTYPED, arms, otherwise)
    type = common_type(body, [*(result for _, result in arms), otherwise])
    build = type and by_branch(body, choice, type, at)
    return build() if build else choice


@binds(nodes.Conditional)
def _conditional(body: Body, node: nodes.Conditional) -> tree.Node:
    condition = expect(body, node.condition, BOOL, "a condition")
    return _choice(body, [(condition, body.value(node.when_true))], body.value(node.when_false), node.start)


@binds(nodes.NullConditional)
def _null_conditional(body: Body, node: nodes.NullConditional) -> tree.Node:
    setup: list[tree.Node] = []
    target = body.keep(operand(body, body.bind(node.target), node.target), setup)
    if not may_be_null(target.type) and not body.context.type_arguments:
        raise body.error(node.target.end, Code.OPERATOR, f"{target.type} is never null", "write . instead of ?.")
    receiver = tree.Part(target.type.inner, target, 1) if isinstance(target.type, NullableType) else target
    with body.changed(receiver=receiver):
        meaning = body.bind(node.access)
        result = meaning if meaning.type is VOID else operand(body, meaning, node.access)
    if result.type is VOID:
        return tree.after(setup, tree.when(tree.has_value(target), result))
    type = nullable(result.type)
    return tree.after(
        setup, tree.Choose(type, [(tree.has_value(target), convert(body, result, type, node))], default_of(type))
    )


class _Cases:
    """The cases of one switch, none of which may repeat a constant."""

    def __init__(self, body: Body, node: nodes.Switch | nodes.SwitchExpression) -> None:
        self.body = body
        self.setup: list[tree.Node] = []
        self.subject = body.keep(typed(body, node.subject), self.setup)
        self.seen: set[object] = set()
        self.has_catch_all = False

    @property
    def cover_every_bool(self) -> bool:
        return self.subject.type is BOOL and {("==", True), ("==", False)} <= self.seen

    def condition(self, case: nodes.Case) -> tree.Node:
        body, pattern = self.body, case.pattern
        assert pattern
        condition = matches(body, pattern, self.subject)
        if self.has_catch_all:
            raise body.error(case, Code.PATTERN, "this can never match, because '_' comes before it", "put '_' last")
        self.has_catch_all = condition is tree.TRUE and not case.guard and not body.context.type_arguments
        if case.guard:
            return tree.all_of([condition, expect(body, case.guard, BOOL, "a 'when' condition")])
        if isinstance(pattern, nodes.ValuePattern) and isinstance(constant := body.bind(pattern.value), tree.Constant):
            if (pattern.operator, constant.value) in self.seen:
                raise body.error(case, Code.DUPLICATE, f"the switch has the case '{body.quote(case)}' already")
            self.seen.add((pattern.operator, constant.value))
        return condition


@binds(nodes.SwitchExpression)
def _switch_expression(body: Body, node: nodes.SwitchExpression) -> tree.Node:
    cases, at = _Cases(body, node), node.subject.end
    arms, variables = [], []
    for arm in node.arms:
        with body.changed(scope=Scope(body.scope, body.function), observe=None):
            arms.append((cases.condition(arm.case), body.value(arm.value)))
            variables += body.scope.variables
    if len(arms) > 1 and arms[-1][0] is tree.TRUE:
        otherwise = arms.pop()[1]
    else:
        type = cases.subject.type
        shown = as_text(body, cases.subject, at) if isinstance(type, Primitive) or enum_of(type) else tree.text("it")
        message = join(body, [tree.text("the switch has no arm for "), shown], at)
        otherwise = Throwing(UNTYPED, message, at)
    choice = _choice(body, arms, otherwise, at)
    return tree.Block(choice.type, cases.setup, choice, variables)


@binds(nodes.Switch)
def _switch(body: Body, node: nodes.Switch) -> tree.Node:
    """Tests the sections in order, with `default` last. Each must leave by a jump, so they need no `else`."""
    cases, end = _Cases(body, node), tree.Label()

    def sections() -> list[tree.Node]:
        setup = announce(body, [statement for section in node.sections for statement in section.statements])
        shared = body.scope
        tested, last = [], None
        for section in node.sections:
            own = Scope(shared, body.function)
            with body.changed(scope=own):
                labelled = [case for case in section.cases if case.pattern]
                conditions = [body.attempt(case, partial(cases.condition, case)) for case in labelled]
            # The pattern's variables are the section's own, but what its statements declare belongs to the switch.
            shared.names |= own.names
            statements = [body.statement(statement) for statement in section.statements]
            for name in own.names:
                del shared.names[name]
            shared.variables += own.variables
            block = tree.Block(VOID, [*statements, tree.Never(VOID, section.cases[-1].start)])
            if len(labelled) == len(section.cases):
                tested.append(tree.when(tree.any_of(conditions), block))
            elif last:
                raise body.error(section, Code.DUPLICATE, "the switch has a 'default' already")
            else:
                last = block
                tested += [tree.when(tree.any_of(conditions), tree.Jump(VOID, to_default))] if conditions else []
        tested += [tree.Never(VOID)] if cases.cover_every_bool else []
        return [*setup, tree.Block(VOID, tested, label=to_default), last or tree.NOTHING]

    to_default = tree.Label()
    with body.changed(break_label=end):
        return tree.Block(VOID, [*cases.setup, body.scoped(sections, end)])
