"""Emits constants, reads, writes and operators."""

from playproof.scsharp.check import tree
from playproof.scsharp.emit.places import locate, push_all, variable_place
from playproof.scsharp.emit.statics import constant_code
from playproof.scsharp.emit.writer import Writer, emits


@emits(tree.Constant, tree.Default)
def _constant(w: Writer, node: tree.Constant | tree.Default) -> None:
    w.code += constant_code(w.module, node) or ()


@emits(tree.Static, tree.FieldOf, tree.Part, tree.Element)
def _read(w: Writer, node: tree.Node) -> None:
    place, at = locate(w, node)
    place.load(w, at)


@emits(tree.Local)
def _local(w: Writer, node: tree.Local) -> None:
    variable_place(w, node.variable).load(w)


@emits(tree.Assign)
def assign(w: Writer, node: tree.Assign, is_used: bool = True) -> None:
    place, at = locate(w, node.place)
    w.value(node.value)
    copy = w.stash(place.slots) if is_used else ()
    w.get(copy)
    place.store(w, at)
    w.get(copy)


@emits(tree.Operation)
def _operation(w: Writer, node: tree.Operation) -> None:
    push_all(w, node.operands)
    if node.code:
        w.add(node.code)


@emits(tree.Not)
def _not(w: Writer, node: tree.Not) -> None:
    w.value(node.operand)
    w.add("i32.eqz")


@emits(tree.Compose)
def _compose(w: Writer, node: tree.Compose) -> None:
    push_all(w, node.parts)
