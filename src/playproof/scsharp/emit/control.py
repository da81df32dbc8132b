"""Emits blocks, branches and loops."""

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import HIDDEN
from playproof.scsharp.check.types import BOOL, VOID
from playproof.scsharp.emit.inlining import inlined, is_worth_inlining
from playproof.scsharp.emit.layout import types_of
from playproof.scsharp.emit.places import create_variable
from playproof.scsharp.emit.values import assign
from playproof.scsharp.emit.writer import Writer, emits


def run(w: Writer, node: tree.Node) -> None:
    """Evaluates a node for its effects."""
    if type(node) is tree.Assign:
        assign(w, node, is_used=False)
    elif type(node) is tree.Block and node.value:
        _open(w, node)
        run(w, node.value)
    elif type(node) is not tree.Local and type(node) is not tree.Constant:
        w.value(node)
        if node.type is not VOID:
            w.add(" drop" * len(w.layout.slots(node.type)))


def _open(w: Writer, node: tree.Block) -> None:
    for variable in node.variables:
        create_variable(w, variable)
    for statement in node.statements:
        borrowed = w.borrowed
        run(w, statement)
        if node.is_scope:
            w.release(borrowed)


@emits(tree.Block)
def _block(w: Writer, node: tree.Block) -> None:
    if node.label:
        w.frame.labels[node.label] = w.label()
        w.add(f"block {w.frame.labels[node.label]}")
    _open(w, node)
    if node.value:
        w.value(node.value)
    if node.label:
        w.add("end")


def branch(w: Writer, condition: tree.Node, label: str, when: bool) -> None:
    """Jumps if the condition has the value `when`, without making a bool of `&&` and `||` first."""
    if type(condition) is tree.Constant:
        if bool(condition.value) == when:
            w.add(f"br {label}")
    elif type(condition) is tree.Not:
        branch(w, condition.operand, label, not when)
    elif type(condition) is tree.Block and condition.value:
        _open(w, condition)
        branch(w, condition.value, label, when)
    elif type(condition) is tree.Choose and all(type(result) is tree.Constant for _, result in condition.arms):
        end = w.label()
        w.add(f"block {end}")
        for test, result in condition.arms:
            branch(w, test, label if type(result) is tree.Constant and bool(result.value) == when else end, True)
        branch(w, condition.otherwise, label, when)
        w.add("end")
    elif isinstance(condition, tree.Call) and is_worth_inlining(w, condition.function.implementation):
        with inlined(w, condition, ()) as body:
            w.frame.decides = label, when
            run(w, body)
    else:
        w.value(condition)
        w.add(f"br_if {label}" if when else f"i32.eqz br_if {label}")


def _is_free(node: tree.Node) -> bool:
    return isinstance(node, tree.Constant) or (isinstance(node, tree.Local) and not node.variable.needs_cell)


@emits(tree.Choose)
def _choose(w: Writer, node: tree.Choose) -> None:
    condition, first = node.arms[0] if node.arms else (tree.FALSE, node.otherwise)
    if len(node.arms) == 1 and node.otherwise is tree.NOTHING and isinstance(first, tree.Jump):
        branch(w, condition, w.frame.labels[first.label], True)
        return
    slots = w.layout.slots(node.type)
    is_single = len(slots) == 1 and node.type is not BOOL
    if len(node.arms) == 1 and is_single and _is_free(first) and _is_free(node.otherwise):
        w.value(condition)
        (chosen,) = w.stash(w.layout.slots(BOOL))
        w.value(first)
        w.value(node.otherwise)
        w.add(f"local.get {chosen} select")
        return
    emit = w.value if slots else lambda result: run(w, result)
    end = w.label()
    w.add(f"block {end} {types_of(slots, 'result')}")
    if len(node.arms) == 1 and node.otherwise is tree.NOTHING:
        branch(w, condition, end, False)
        emit(first)
    else:
        for condition, result in node.arms:
            skip = w.label()
            w.add(f"block {skip}")
            branch(w, condition, skip, False)
            emit(result)
            w.add(f"br {end} end")
        emit(node.otherwise)
    w.add("end")


@emits(tree.Loop)
def _loop(w: Writer, node: tree.Loop) -> None:
    frame, function = w.frame, w.frame.function
    assert function
    outer = frame.loops, w.is_hot
    unit = function.context.unit
    if unit.is_user:
        frame.loops += ((unit.source.line_of(node.at), node.is_counted),)
    w.is_hot |= not w.is_draft and unit.kind != HIDDEN and "Test" not in function.attributes
    top = w.label()
    w.open_loop(top)
    if "Unmetered" not in function.context.owner.node.attributes or unit.is_user:
        w.step(node.at)
    run(w, node.body)
    w.close_loop(top)
    frame.loops, w.is_hot = outer


@emits(tree.Jump)
def _jump(w: Writer, node: tree.Jump) -> None:
    w.add(f"br {w.frame.labels[node.label]}")


@emits(tree.Return)
def _return(w: Writer, node: tree.Return) -> None:
    if node.value and w.frame.decides:
        branch(w, node.value, *w.frame.decides)
    elif node.value:
        w.value(node.value)
    w.add(w.frame.exit)


@emits(tree.Never)
def _never(w: Writer, node: tree.Never) -> None:
    w.add("unreachable")


@emits(tree.Inspection)
def _inspection(w: Writer, node: tree.Inspection) -> None:
    was_hot, w.is_hot = w.is_hot, False
    run(w, node.body)
    w.is_hot = was_hot
