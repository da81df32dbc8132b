"""Where a value is kept: in locals, globals, an object's fields or an array's item.

A function with a `ref` parameter is written once for each shape of place that it is given, and takes the place's
operands as arguments. A local variable's place is passed by value and handed back, which nobody else can notice.
"""

from msgspec import Struct
from msgspec.structs import replace

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Variable
from playproof.scsharp.emit.layout import I32, ArrayLayout, Slots, reference
from playproof.scsharp.emit.writer import Writer


class Place(Struct, frozen=True):
    slots: Slots
    operands: tuple[str, ...]
    """The locals that select it."""
    first: int
    """The index of its first slot in what holds it."""
    is_checked: bool
    """Whether it is known to exist."""

    @property
    def operand_slots(self) -> Slots:
        return ()

    @property
    def shape(self) -> "Place":
        return self.on(())

    def on(self, operands: tuple[str, ...]) -> "Place":
        return replace(self, operands=operands)

    def part(self, offset: int, count: int) -> "Place":
        return replace(self, slots=self.slots[offset : offset + count], first=self.first + offset)

    def checked(self, w: Writer, at: int | None) -> "Place":
        if self.is_checked:
            return self
        self._check(w, at)
        return replace(self, is_checked=True)

    def load(self, w: Writer, at: int | None = None) -> None:
        if w.is_hot or not self._is_bulky:
            self.checked(w, at)._load(w)
            return
        w.get(self.operands)
        at = None if self.is_checked else at
        w.call_helper(("load", self.shape), self.operand_slots, self.slots, lambda h, names: self.on(names).load(h), at)

    def store(self, w: Writer, at: int | None = None) -> None:
        """Takes the value from the stack."""
        if w.is_hot or not self._is_bulky:
            self.checked(w, at)._store(w)
            return

        def write(helper: Writer, names: tuple[str, ...]) -> None:
            helper.get(names[: len(self.slots)])
            self.on(names[len(self.slots) :]).store(helper)

        w.get(self.operands)
        w.call_helper(
            ("store", self.shape), self.slots + self.operand_slots, (), write, None if self.is_checked else at
        )

    @property
    def _is_bulky(self) -> bool:
        return not self.is_checked or any(slot.is_reference for slot in self.slots)

    def _check(self, w: Writer, at: int | None) -> None:
        raise NotImplementedError

    def _load(self, w: Writer) -> None:
        raise NotImplementedError

    def _store(self, w: Writer) -> None:
        raise NotImplementedError


class Locals(Place, frozen=True):
    @property
    def operand_slots(self) -> Slots:
        return self.slots

    def part(self, offset: int, count: int) -> Place:
        return in_locals(self.slots[offset : offset + count], self.operands[offset : offset + count])

    def load(self, w: Writer, at: int | None = None) -> None:
        w.get(self.operands)

    def store(self, w: Writer, at: int | None = None) -> None:
        w.set(self.operands)


def in_locals(slots: Slots, names: tuple[str, ...]) -> Place:
    return Locals(slots, names, 0, True)


class Globals(Place, frozen=True):
    name: str

    def _load(self, w: Writer) -> None:
        for index in range(self.first, self.first + len(self.slots)):
            w.add(f"global.get {self.name}.{index}")

    def _store(self, w: Writer) -> None:
        for index in reversed(range(self.first, self.first + len(self.slots))):
            w.add(f"global.set {self.name}.{index}")


class Fields(Place, frozen=True):
    type_name: str
    when_null: str = ""

    @property
    def operand_slots(self) -> Slots:
        return (reference(self.type_name),)

    def _check(self, w: Writer, at: int | None) -> None:
        w.fail_if_null(self.operands[0], self.when_null, at)

    def _load(self, w: Writer) -> None:
        for index, slot in enumerate(self.slots, self.first):
            w.add(f"local.get {self.operands[0]} struct.get{slot.unpack} {self.type_name} {index}")

    def _store(self, w: Writer) -> None:
        for index, value in enumerate(w.stash(self.slots), self.first):
            w.add(f"local.get {self.operands[0]} local.get {value} struct.set {self.type_name} {index}")


class Item(Place, frozen=True):
    array: ArrayLayout

    @property
    def operand_slots(self) -> Slots:
        return reference(self.array.name), I32

    def _check(self, w: Writer, at: int | None) -> None:
        (array, index), layout = self.operands, self.array
        inside, outside = w.label(), w.label()
        w.add(f"block {inside} block {outside} local.get {array} br_on_null {outside} {layout.column(0)} array.len")
        w.add(f"local.get {index} i32.gt_u br_if {inside} end local.get {array} local.get {index}")

        def write(helper: Writer, names: tuple[str, ...]) -> None:
            helper.fail_if_null(names[0], null_message("[ ]", "array or string"), None)
            helper.add(f"local.get {names[1]} local.get {names[0]} {layout.column(0)} array.len")
            helper.fail("FailIndex", None)

        w.call_helper(("outside", layout.name), self.operand_slots, (), write, at)
        w.add("unreachable end")

    def _select(self, column: int) -> str:
        return f"local.get {self.operands[0]} {self.array.column(column)} local.get {self.operands[1]}"

    def _load(self, w: Writer) -> None:
        for index, slot in enumerate(self.slots, self.first):
            w.add(f"{self._select(index)} array.get{slot.unpack} {self.array.columns[index]}")

    def _store(self, w: Writer) -> None:
        for index, value in enumerate(w.stash(self.slots), self.first):
            w.add(f"{self._select(index)} local.get {value} array.set {self.array.columns[index]}")


def null_message(member: str, type: object) -> str:
    return f"null reference: {member} is used on a {type} that is null; create it with new first, or check for null"


def variable_shape(w: Writer, variable: Variable) -> Place:
    slots = w.layout.slots(variable.type)
    return Fields(slots, (), 0, True, w.layout.cell(slots)) if variable.needs_cell else in_locals(slots, ())


def create_variable(w: Writer, variable: Variable, is_lasting: bool = False) -> Place:
    shape = variable_shape(w, variable)
    names = tuple(map(w.new_local, shape.operand_slots)) if is_lasting else w.borrow(shape.operand_slots)
    if isinstance(shape, Fields):
        w.add(f"struct.new_default {shape.type_name} local.set {names[0]}")
    place = w.frame.places[variable] = shape.on(names)
    return place


def variable_place(w: Writer, variable: Variable) -> Place:
    """Temporaries, and a constructor's `this`, belong to no block, and come to be on first use."""
    return w.frame.places.get(variable) or create_variable(w, variable, is_lasting=bool(variable.name))


def held(w: Writer, node: tree.Node) -> tuple[str, ...]:
    """Locals that hold the node's value, and keep it whatever is evaluated next."""
    if isinstance(node, tree.Local) and not node.variable.is_reassigned and not node.variable.mode:
        return variable_place(w, node.variable).operands
    w.value(node)
    return w.stash(w.layout.slots(node.type))


def is_this(node: tree.Node) -> bool:
    return isinstance(node, tree.Local) and node.variable.name == "this"


def locate(w: Writer, node: tree.Node) -> tuple[Place, int | None]:
    """Evaluates what selects a place. Gives it, and the offset to blame if it doesn't exist."""
    if isinstance(node, tree.Local):
        return variable_place(w, node.variable), None
    slots = w.layout.slots(node.type)
    if isinstance(node, tree.Part):
        whole, at = locate(w, node.target)
        return whole.part(w.layout.offset(node.target.type, node.index), len(slots)), at
    if isinstance(node, tree.Static):
        return Globals(slots, (), 0, True, w.module.statics.prepare(w, node)), None
    if isinstance(node, tree.FieldOf):
        owner, is_checked = node.target.type, is_this(node.target)
        when_null = (
            "" if is_checked else null_message("[ ]" if node.field.owner.rank else f"'{node.field.name}'", owner)
        )
        first = w.layout.field_offset(node.field)
        return Fields(slots, held(w, node.target), first, is_checked, w.layout.name(owner), when_null), node.at
    if isinstance(node, tree.Element):
        return Item(
            slots, held(w, node.array) + held(w, node.index), 0, False, w.layout.array(node.array.type)
        ), node.at
    return in_locals(slots, held(w, node)), None
