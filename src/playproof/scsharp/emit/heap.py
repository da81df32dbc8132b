"""Emits the creation of objects and arrays, and the length of an array."""

import struct

from playproof.scsharp.check import tree
from playproof.scsharp.emit.layout import I32, REFERENCE, SECOND_WORD, Record, Slot
from playproof.scsharp.emit.places import fields_of, held, null_message, push_all
from playproof.scsharp.emit.writer import Writer, emits

# An array of up to this many slots is made by a helper that takes its items as arguments.
FEW_ITEMS = 12
_PACKING = {"i1": "B", "i2": "H", "i4": "I", "i8": "Q", "f4": "f", "f8": "d"}


@emits(tree.NewObject)
def _new_object(w: Writer, node: tree.NewObject) -> None:
    w.allocate(w.layout.object(node.type), node.at)


@emits(tree.NewArray)
def _new_array(w: Writer, node: tree.NewArray) -> None:
    w.value(node.length)
    w.add(f"i32.const {w.layout.item(node.type).array_shape}")
    w.call_runtime("Heap.NewArray", node.at)


def _allocate_array(w: Writer, item: Record, count: int, at: int | None) -> tuple[str, ...]:
    w.add(f"i32.const {count} i32.const {item.array_shape}")
    w.call_runtime("Heap.NewArray", at)
    return w.stash((REFERENCE,))


@emits(tree.ArrayOf)
def _array_of(w: Writer, node: tree.ArrayOf) -> None:
    item, count = w.layout.item(node.type), len(node.items)
    numbers = [i.value for i in node.items if isinstance(i, tree.Constant) and isinstance(i.value, (int, float))]
    if count and len(numbers) == count and len(item.slots) == 1:
        (array,) = _allocate_array(w, item, count, node.at)
        constants = w.module.constants(item.array_shape, count, _packed(item.slots[0], numbers))
        w.add(f"i32.const {constants} i32.const 0 local.get {array} i32.const 0 i32.const {count}")
        w.call_runtime("Bulk.Copy", node.at)
        w.get((array,))
    elif count * len(item.slots) <= FEW_ITEMS:

        def write(helper: Writer, names: tuple[str, ...]) -> None:
            array, width = _allocate_array(helper, item, count, None), len(item.slots)
            for index in range(count):
                helper.get(names[index * width : (index + 1) * width])
                fields_of(item, array, index).store(helper)
            helper.get(array)

        push_all(w, node.items)
        w.call_helper(("array of", item, count), item.slots * count, (REFERENCE,), write, node.at)
    else:
        large = _allocate_array(w, item, count, node.at)
        for index, value in enumerate(node.items):
            w.value(value)
            fields_of(item, large, index).store(w)
        w.get(large)


def _packed(slot: Slot, numbers: list[int | float]) -> bytes:
    if slot.value.startswith("i"):
        numbers = [int(number) % (1 << 8 * slot.size) for number in numbers]
    return struct.pack(f"<{len(numbers)}{_PACKING[f'{slot.value[0]}{slot.size}']}", *numbers)


@emits(tree.Length)
def _length(w: Writer, node: tree.Length) -> None:
    def write(writer: Writer, names: tuple[str, ...], at: int | None = None) -> None:
        writer.fail_if_null(names[0], null_message("'Length' or foreach", "array or string"), at)
        writer.add(f"local.get {names[0]} {SECOND_WORD}")

    if w.is_hot or w.is_draft:
        write(w, held(w, node.array), node.at)
    else:
        w.value(node.array)
        w.call_helper("length", (REFERENCE,), (I32,), write, node.at)
