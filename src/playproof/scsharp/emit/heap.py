"""Emits the creation of objects and arrays, and the operations on whole arrays."""

import struct
from collections.abc import Callable
from functools import partial

from playproof.scsharp.check import tree
from playproof.scsharp.check.types import ArrayType, Type
from playproof.scsharp.emit.layout import I32, Slot, reference
from playproof.scsharp.emit.places import Item, held, null_message
from playproof.scsharp.emit.writer import Writer, emits

# An array of up to this many slots is made by a helper that takes its items as arguments.
FEW_ITEMS = 12
_PACKING = {"i8": "B", "i16": "H", "i32": "I", "i64": "Q", "f32": "f", "f64": "d"}


@emits(tree.NewObject)
def _new_object(w: Writer, node: tree.NewObject) -> None:
    w.mark(node.at)
    w.add(f"struct.new_default {w.layout.name(node.type)}")


@emits(tree.NewArray)
def _new_array(w: Writer, node: tree.NewArray) -> None:
    array = w.layout.array(node.type)

    def write(helper: Writer, names: tuple[str, ...]) -> None:
        helper.add(f"local.get {names[0]} i32.const {sum(slot.size for slot in array.slots)}")
        helper.call_runtime("BeforeNewArray", None)
        for column in array.columns:
            helper.add(f"local.get {names[0]} array.new_default {column}")
        if len(array.columns) > 1:
            helper.add(f"struct.new {array.name}")

    w.value(node.length)
    w.call_helper(("new", array.name), (I32,), (reference(array.name),), write, node.at)


@emits(tree.ArrayOf)
def _array_of(w: Writer, node: tree.ArrayOf) -> None:
    array, count = w.layout.array(node.type), len(node.items)
    width = len(array.slots)
    numbers = [i.value for i in node.items if isinstance(i, tree.Constant) and isinstance(i.value, (int, float))]
    if count and len(numbers) == count and width == 1:
        w.mark(node.at)
        w.add(f"i32.const {w.module.add_data(_packed(array.slots[0], numbers))} i32.const {count}")
        w.add(f"array.new_data {array.name} $data")
    elif count * width <= FEW_ITEMS:

        def write(helper: Writer, names: tuple[str, ...]) -> None:
            for index, column in enumerate(array.columns):
                helper.get(names[index::width])
                helper.add(f"array.new_fixed {column} {count}")
            if width > 1:
                helper.add(f"struct.new {array.name}")

        for item in node.items:
            w.value(item)
        w.call_helper(("of", array.name, count), array.slots * count, (reference(array.name),), write, node.at)
    else:
        _item_by_item(w, node)


def _packed(slot: Slot, numbers: list[int | float]) -> bytes:
    if slot.storage.startswith("i"):
        numbers = [int(number) % (1 << 8 * slot.size) for number in numbers]
    return struct.pack(f"<{len(numbers)}{_PACKING[slot.storage]}", *numbers)


def _item_by_item(w: Writer, node: tree.ArrayOf) -> None:
    array = w.layout.array(node.type)
    operands = held(w, tree.NewArray(node.type, tree.integer(len(node.items)), node.at)) + w.borrow((I32,))
    was_hot, w.is_hot = w.is_hot, False
    for index, item in enumerate(node.items):
        w.value(item)
        w.add(f"i32.const {index} local.set {operands[1]}")
        Item(array.slots, operands, 0, False, array).store(w, node.at)
    w.is_hot = was_hot
    w.get(operands[:1])


@emits(tree.Length)
def _length(w: Writer, node: tree.Length) -> None:
    array = w.layout.array(node.array.type)

    def write(writer: Writer, names: tuple[str, ...], at: int | None = None) -> None:
        writer.fail_if_null(names[0], null_message("'Length' or foreach", "array or string"), at)
        writer.add(f"local.get {names[0]} {array.column(0)} array.len")

    if w.is_hot:
        write(w, held(w, node.array), node.at)
    else:
        w.value(node.array)
        w.call_helper(("length", array.name), (reference(array.name),), (I32,), write, node.at)


def _copy_items(w: Writer, element: Type, arguments: list[tuple[str, ...]]) -> None:
    array = w.layout.array(ArrayType(element))
    (source,), (at,), (target,), (target_at,), (count,) = arguments
    for index, column in enumerate(array.columns):
        w.add(f"local.get {target} {array.column(index)} local.get {target_at}")
        w.add(f"local.get {source} {array.column(index)} local.get {at} local.get {count} array.copy {column} {column}")


def _fill_items(w: Writer, element: Type, arguments: list[tuple[str, ...]]) -> None:
    array = w.layout.array(ArrayType(element))
    (target,), values, (at,), (count,) = arguments
    for index, (column, value) in enumerate(zip(array.columns, values, strict=True)):
        w.add(f"local.get {target} {array.column(index)} local.get {at} local.get {value} local.get {count}")
        w.add(f"array.fill {column}")


def _identity(w: Writer, type: Type, arguments: list[tuple[str, ...]]) -> None:
    """Objects are numbered as they are first hashed."""
    get, field = f"local.get {arguments[0][0]}", f"{w.layout.name(type)} {w.layout.identity_field(type)}"
    w.add(f"{get} struct.get {field} i32.eqz if global.get $objects i32.const 1 i32.add global.set $objects")
    w.add(f"{get} global.get $objects struct.set {field} end {get} struct.get {field}")


def _part_of_pair(field: int, w: Writer, type: Type, arguments: list[tuple[str, ...]]) -> None:
    pair = w.layout.closure(w.layout.slots(type) * 2)
    w.add(f"local.get {arguments[0][0]} ref.cast (ref {pair}) struct.get {pair} {field}")


def _same_receiver(w: Writer, type: Type, arguments: list[tuple[str, ...]]) -> None:
    bound = w.layout.closure((), holds_receiver=True)
    w.add(f"local.get {arguments[0][0]} ref.test (ref {bound}) if (result i32)")
    for (name,) in arguments:
        w.add(f"local.get {name} ref.cast (ref {bound}) struct.get {bound} 1")
    w.add("ref.eq else i32.const 0 end")


INTRINSICS: dict[str, Callable[[Writer, Type, list[tuple[str, ...]]], None]] = {
    "CopyItems": _copy_items,
    "FillItems": _fill_items,
    "Identity": _identity,
    "Earlier": partial(_part_of_pair, 1),
    "Last": partial(_part_of_pair, 2),
    "SameReceiver": _same_receiver,
}
