"""Where a value is kept: in locals, globals, an object's fields or an array's item.

A function with a `ref` parameter is written once for each shape of place that it is given, and takes the place's
operands as arguments. A local variable's place is passed by value and handed back, which nobody else can notice.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Variable
from playproof.scsharp.emit.layout import I32, REFERENCE, SECOND_WORD, Record, Slots, record_of
from playproof.scsharp.emit.writer import Writer


class Place(Struct, frozen=True):
    slots: Slots
    operands: tuple[str, ...]
    """The locals that select it."""
    offsets: tuple[int, ...]
    """Where each slot lies in what holds it."""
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

    def part(self, first: int, count: int) -> "Place":
        return replace(self, slots=self.slots[first : first + count], offsets=self.offsets[first : first + count])

    def checked(self, w: Writer, at: int | None) -> "Place":
        """Fails if it doesn't exist."""
        return self

    def load(self, w: Writer, at: int | None = None) -> None:
        if self._is_short(w):
            self.checked(w, at)._load(w)
            return
        w.get(self.operands)
        w.call_helper(("load", self.shape), self.operand_slots, self.slots, lambda h, names: self.on(names).load(h), at)

    def store(self, w: Writer, at: int | None = None) -> None:
        """Takes the value from the stack."""
        if self._is_short(w):
            self.checked(w, at)._store(w)
            return

        def write(helper: Writer, names: tuple[str, ...]) -> None:
            helper.get(names[: len(self.slots)])
            self.on(names[len(self.slots) :]).store(helper)

        w.get(self.operands)
        w.call_helper(("store", self.shape), self.slots + self.operand_slots, (), write, at)

    def _is_short(self, w: Writer) -> bool:
        """Whether its check is worth having inline."""
        return self.is_checked or w.is_hot or (w.is_draft and isinstance(self, Fields))

    def _load(self, w: Writer) -> None:
        raise NotImplementedError

    def _store(self, w: Writer) -> None:
        raise NotImplementedError


class Locals(Place, frozen=True):
    @property
    def operand_slots(self) -> Slots:
        return self.slots

    def part(self, first: int, count: int) -> Place:
        return in_locals(self.slots[first : first + count], self.operands[first : first + count])

    def load(self, w: Writer, at: int | None = None) -> None:
        w.get(self.operands)

    def store(self, w: Writer, at: int | None = None) -> None:
        w.set(self.operands)


def in_locals(slots: Slots, names: tuple[str, ...]) -> Place:
    return Locals(slots, names, (), True)


class Globals(Place, frozen=True):
    name: str

    def _load(self, w: Writer) -> None:
        for index in self.offsets:
            w.add(f"global.get {self.name}.{index}")

    def _store(self, w: Writer) -> None:
        for index in reversed(self.offsets):
            w.add(f"global.set {self.name}.{index}")


class InMemory(Place, frozen=True):
    @property
    def _address(self) -> str:
        raise NotImplementedError

    def _load(self, w: Writer) -> None:
        for slot, offset in zip(self.slots, self.offsets, strict=True):
            w.add(f"{self._address} {slot.load} offset={offset}")

    def _store(self, w: Writer) -> None:
        borrowed = w.borrowed
        for value, slot, offset in zip(w.stash(self.slots), self.slots, self.offsets, strict=True):
            w.add(f"{self._address} local.get {value} {slot.store} offset={offset}")
        w.release(borrowed)


class Fields(InMemory, frozen=True):
    when_null: str = ""

    @property
    def operand_slots(self) -> Slots:
        return (REFERENCE,)

    @property
    def _address(self) -> str:
        return f"local.get {self.operands[0]}"

    def checked(self, w: Writer, at: int | None) -> Place:
        if self.is_checked:
            return self
        w.fail_if_null(self.operands[0], self.when_null, at)
        return Fields(self.slots, self.operands, self.offsets, True)


def fields_of(record: Record, operands: tuple[str, ...], index: int = 0) -> Fields:
    """All of an object that is known to exist, or of such an item of an array."""
    offsets = tuple(offset + index * record.size for offset in record.offsets) if index else record.offsets
    return Fields(record.slots, operands, offsets, True)


class Item(InMemory, frozen=True):
    stride: int

    @property
    def operand_slots(self) -> Slots:
        return REFERENCE, I32

    @property
    def _address(self) -> str:
        return f"local.get {self.operands[0]} local.get {self.operands[1]} i32.const {self.stride} i32.mul i32.add"

    def checked(self, w: Writer, at: int | None) -> Place:
        if self.is_checked:
            return self
        array, index = self.operands
        w.add(f"local.get {index} local.get {array} {SECOND_WORD} i32.ge_u if local.get {array} local.get {index}")
        w.call_helper("outside", self.operand_slots, (), _fail_outside, at)
        w.add("unreachable end")
        return replace(self, is_checked=True)


def _fail_outside(w: Writer, names: tuple[str, ...]) -> None:
    w.fail_if_null(names[0], null_message("[ ]", "array or string"), None)
    w.add(f"local.get {names[1]} local.get {names[0]} {SECOND_WORD}")
    w.fail("FailIndex", None)


def null_message(member: str, type: object) -> str:
    return f"null reference: {member} is used on a {type} that is null; create it with new first, or check for null"


def variable_shape(w: Writer, variable: Variable) -> Place:
    slots = w.layout.slots(variable.type)
    return fields_of(record_of(slots), ()) if variable.needs_cell else in_locals(slots, ())


def create_variable(w: Writer, variable: Variable, is_lasting: bool = False) -> Place:
    shape = variable_shape(w, variable)
    slots = shape.operand_slots
    names = tuple(map(w.new_local, slots)) if is_lasting else w.borrow(slots, is_cleared=True)
    if variable.needs_cell:
        w.allocate(record_of(shape.slots), None)
        w.set(names)
    place = w.frame.places[variable] = shape.on(names)
    return place


def variable_place(w: Writer, variable: Variable) -> Place:
    """Temporaries, and a constructor's `this`, belong to no block, and come to be on first use."""
    return w.frame.places.get(variable) or create_variable(w, variable, is_lasting=bool(variable.name))


def held(w: Writer, node: tree.Node) -> tuple[str, ...]:
    """Locals that hold the node's value, and keep it whatever is evaluated next."""
    if type(node) is tree.Local and not node.variable.is_reassigned and not node.variable.mode:
        return variable_place(w, node.variable).operands
    w.value(node)
    return w.stash(w.layout.slots(node.type))


def push_all(w: Writer, nodes: Sequence[tree.Node]) -> list[Place]:
    """Leaves their values on the stack, except for `ref` arguments, whose places it gives.

    The collector can't see that stack, so a reference also stays in a local while the later nodes may allocate.
    """
    places: list[Place] = []
    waiting: list[str] = []
    last = 0 if w.is_draft else len(nodes) - 1
    while last > 0 and isinstance(nodes[last], (tree.Local, tree.Constant, tree.Default)):
        last -= 1
    for index, node in enumerate(nodes):
        if type(node) is tree.Reference:
            places.append(referenced(w, node))
        elif index < last and REFERENCE in w.layout.slots(node.type) and not isinstance(node, tree.Constant):
            names = held(w, node)
            w.get(names)
            waiting += names
        else:
            w.value(node)
    if waiting:
        w.keep_alive(waiting)
    return places


def referenced(w: Writer, argument: tree.Reference) -> Place:
    place, at = locate(w, argument.place)
    return place.checked(w, at)


def _field(w: Writer, node: tree.FieldOf, slots: Slots) -> Fields:
    owner, is_checked = node.target.type, is_this(node.target)
    when_null = "" if is_checked else null_message("[ ]" if node.field.owner.rank else f"'{node.field.name}'", owner)
    first = w.layout.field_offset(node.field)
    offsets = w.layout.object(owner).offsets[first : first + len(slots)]
    return Fields(slots, held(w, node.target), offsets, is_checked, when_null)


def is_this(node: tree.Node) -> bool:
    return type(node) is tree.Local and node.variable.is_this


def locate(w: Writer, node: tree.Node) -> tuple[Place, int | None]:
    """Evaluates what selects a place. Gives it, and the offset to blame if it doesn't exist."""
    if type(node) is tree.Local:
        return variable_place(w, node.variable), None
    slots = w.layout.slots(node.type)
    if type(node) is tree.Part:
        whole, at = locate(w, node.target)
        return whole.part(w.layout.offset(node.target.type, node.index), len(slots)), at
    if type(node) is tree.Static:
        return Globals(slots, (), tuple(range(len(slots))), True, w.module.statics.prepare(w, node)), None
    if type(node) is tree.FieldOf:
        return _field(w, node, slots), node.at
    if type(node) is tree.Element:
        item = record_of(slots)
        return Item(slots, held(w, node.array) + held(w, node.index), item.offsets, False, item.size), node.at
    return in_locals(slots, held(w, node)), None
