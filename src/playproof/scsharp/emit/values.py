"""Emits constants, reads, writes and operators."""

from playproof.scsharp.check import tree
from playproof.scsharp.emit.places import fixed_reference, in_locals, locate, variable_place
from playproof.scsharp.emit.statics import constant_code
from playproof.scsharp.emit.writer import Writer, emits


@emits(tree.Constant, tree.Default)
def _constant(w: Writer, node: tree.Constant | tree.Default) -> None:
    if isinstance(node, tree.Constant) and isinstance(node.value, str):
        w.add(f"i32.const {w.module.literal(node.value)} call $literal")
    else:
        w.code += constant_code(w.layout, node) or ()


@emits(tree.Static, tree.FieldOf, tree.Part, tree.Element)
def _read(w: Writer, node: tree.Node) -> None:
    if name := fixed_reference(w, node):
        w.add(f"local.get {name}")
    else:
        place, at = locate(w, node)
        place.load(w, at)


@emits(tree.Local)
def _local(w: Writer, node: tree.Local) -> None:
    variable_place(w, node.variable).load(w)


@emits(tree.Assign)
def assign(w: Writer, node: tree.Assign, is_used: bool = True) -> None:
    variable = node.place.variable if isinstance(node.place, tree.Local) else None
    is_second_name = variable and not (variable.name or variable.is_reassigned)
    if variable and is_second_name and not is_used and (name := fixed_reference(w, node.value)):
        # No copy is made, so that what is loaded through it can leave the loop as well.
        w.frame.places[variable] = in_locals(w.layout.slots(node.type), (name,))
        return
    place, at = locate(w, node.place)
    w.value(node.value)
    copy = w.stash(place.slots) if is_used else ()
    w.get(copy)
    place.store(w, at)
    w.get(copy)


@emits(tree.Operation)
def _operation(w: Writer, node: tree.Operation) -> None:
    for operand in node.operands:
        w.value(operand)
    if node.code:
        w.add(node.code)


@emits(tree.Not)
def _not(w: Writer, node: tree.Not) -> None:
    w.value(node.operand)
    w.add("i32.eqz")


@emits(tree.Compose)
def _compose(w: Writer, node: tree.Compose) -> None:
    for part in node.parts:
        w.value(part)
