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
        w.add(f"block {inside} block {outside} local.get {array} ref.is_null br_if {outside} {self._column(w, 0)}")
        w.add(f"array.len local.get {index} i32.gt_u br_if {inside} end local.get {array} local.get {index}")

        def write(helper: Writer, names: tuple[str, ...]) -> None:
            helper.fail_if_null(names[0], null_message("[ ]", "array or string"), None)
            helper.add(f"local.get {names[1]} local.get {names[0]} {layout.column(0)} array.len")
            helper.fail("FailIndex", None)

        w.call_helper(("outside", layout.name), self.operand_slots, (), write, at)
        w.add("unreachable end")

    def _column(self, w: Writer, index: int) -> str:
        array, select = self.operands[0], self.array.column(index)
        if select and array in w.hoister.levels:
            return f"local.get {w.hoister.load(select, reference(self.array.columns[index]), 0, array)}"
        return f"local.get {array} {select}"

    def _select(self, w: Writer, column: int) -> str:
        return f"{self._column(w, column)} local.get {self.operands[1]}"

    def _load(self, w: Writer) -> None:
        for index, slot in enumerate(self.slots, self.first):
            w.add(f"{self._select(w, index)} array.get{slot.unpack} {self.array.columns[index]}")

    def _store(self, w: Writer) -> None:
        for index, value in enumerate(w.stash(self.slots), self.first):
            w.add(f"{self._select(w, index)} local.get {value} array.set {self.array.columns[index]}")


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
        names = variable_place(w, node.variable).operands
        if w.hoister.loops and node.type.is_reference:
            fixed_reference(w, node)
        return names
    if name := fixed_reference(w, node):
        return (name,)
    w.value(node)
    return w.stash(w.layout.slots(node.type))


def fixed_reference(w: Writer, node: tree.Node) -> str | None:
    """A local that holds the node's value throughout the loop that is being written, if there can be one."""
    hoister = w.hoister
    if not (hoister.loops and w.is_hot and node.type.is_reference):
        return None
    if isinstance(node, tree.Local):
        variable = node.variable
        place = None if variable.mode or variable.needs_cell else variable_place(w, variable)
        return place.operands[0] if place and hoister.is_fixed(variable, place.operands[0]) else None
    if not isinstance(node, (tree.Static, tree.FieldOf)) or (level := hoister.level_of_field(node.field.key)) is None:
        return None
    (slot,) = w.layout.slots(node.type)
    if isinstance(node, tree.Static):
        return (
            None if node.initialiser else hoister.load(f"global.get {w.module.statics.prepare(w, node)}.0", slot, level)
        )
    holder = fixed_reference(w, node.target)
    if holder is None:
        return None
    place = _field(w, node, (holder,))
    place.checked(w, node.at)
    return hoister.load(f"struct.get {place.type_name} {place.first}", slot, level, holder)


def _field(w: Writer, node: tree.FieldOf, operands: tuple[str, ...]) -> Fields:
    owner, is_checked = node.target.type, is_this(node.target)
    when_null = "" if is_checked else null_message("[ ]" if node.field.owner.rank else f"'{node.field.name}'", owner)
    slots, first = w.layout.slots(node.type), w.layout.field_offset(node.field)
    return Fields(slots, operands, first, is_checked, w.layout.name(owner), when_null)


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
        return _field(w, node, held(w, node.target)), node.at
    if isinstance(node, tree.Element):
        return Item(
            slots, held(w, node.array) + held(w, node.index), 0, False, w.layout.array(node.array.type)
        ), node.at
    return in_locals(slots, held(w, node)), None
