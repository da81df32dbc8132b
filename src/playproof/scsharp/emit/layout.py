"""How values are held. Each is a row of slots: structs, tuples and nullable values are never on the heap."""

from msgspec import Struct

from playproof.scsharp.check.symbols import DeclaredType, Field
from playproof.scsharp.check.types import (
    BOOL,
    CHAR,
    STRING,
    VOID,
    ArrayType,
    DelegateType,
    Primitive,
    Type,
)
from playproof.scsharp.check.world import World
from playproof.scsharp.limits import MAX_NESTING, MAX_VALUES_PER_STRUCT


class Slot(Struct, frozen=True):
    value: str
    """Its type in a local or on the stack."""
    storage: str
    """Its type in a field or an array."""
    unpack: str = ""
    """The suffix of the instruction that reads a packed field."""

    @property
    def is_reference(self) -> bool:
        return self.value.startswith("(")

    @property
    def zero(self) -> str:
        return "ref.null none" if self.is_reference else f"{self.value}.const 0"

    @property
    def size(self) -> int:
        return 4 if self.is_reference else int(self.storage[1:]) // 8


Slots = tuple[Slot, ...]
I32 = Slot("i32", "i32")
I64 = Slot("i64", "i64")


def reference(name: str) -> Slot:
    return Slot(f"(ref null {name})", f"(ref null {name})")


def types_of(slots: Slots, keyword: str) -> str:
    return f"({keyword} {' '.join(slot.value for slot in slots)})" if slots else ""


class ArrayLayout(Struct, frozen=True):
    """Items of several slots are kept as a struct of one array for each slot."""

    name: str
    slots: Slots
    columns: tuple[str, ...]

    def column(self, index: int) -> str:
        """The code that turns the array on the stack into one of its columns."""
        return f"struct.get {self.name} {index}" if len(self.columns) > 1 else ""


class TooLarge(Exception):
    """A value has more slots than a function can take."""


class Layout:
    def __init__(self, world: World) -> None:
        self.world = world
        self.definitions = {"$closure": "(sub (struct (field i32)))"}
        self.hashed: set[str] = set()
        """The classes whose objects are dictionary keys, and get a field for their number."""
        self._slots: dict[str, Slots] = {VOID.key: ()}
        self._names: dict[str, str] = {}
        self._deferred: list[Type] = []
        self._depth = 0

    def slots(self, type: Type) -> Slots:
        if type.key not in self._slots:
            self._slots[type.key] = self._lay_out(type)
        return self._slots[type.key]

    def _lay_out(self, type: Type) -> Slots:
        if isinstance(type, DelegateType):
            return (reference("$closure"),)
        if type.is_reference:
            return (reference(self.name(type)),)
        if isinstance(type, DeclaredType) and type.is_enum:
            return self.slots(type.underlying)
        if isinstance(type, Primitive):
            bits = 8 if type is BOOL else type.bits
            is_packed = bits in (8, 16)
            return (
                Slot("i32", f"i{bits}", "_s" if type.signed else "_u") if is_packed else Slot(type.wasm, type.wasm),
            )
        self._depth += 1
        slots = self._of_parts(type) if self._depth < MAX_NESTING else None
        self._depth -= 1
        if slots is None or len(slots) > MAX_VALUES_PER_STRUCT:
            raise TooLarge(f"{type.name[:80]} holds more than {MAX_VALUES_PER_STRUCT} values")
        return slots or (I32,)

    def _of_parts(self, type: Type) -> Slots:
        return tuple(slot for part in self.world.parts(type) for slot in self.slots(part))

    def offset(self, type: Type, part: int) -> int:
        return sum(len(self.slots(before)) for before in self.world.parts(type)[:part])

    def field_offset(self, field: Field) -> int:
        return self.offset(field.owner, self.world.instance_fields(field.owner).index(field))

    def identity_field(self, type: Type) -> int:
        self.hashed.add(type.key)
        return len(self._of_parts(type))

    def name(self, type: Type) -> str:
        """Of a class's or an array's heap type. One that may refer to itself is defined later."""
        element = CHAR if type is STRING else type.element if isinstance(type, ArrayType) else None
        if element and (element.is_reference or isinstance(element, Primitive)):
            return self._column(self.slots(element)[0])
        if type.key not in self._names:
            self._names[type.key] = f"$t{len(self._names)}"
            self._deferred.append(type)
        return self._names[type.key]

    def define(self, definition: str) -> str:
        if definition not in self._names:
            self._names[definition] = f"$t{len(self._names)}"
            self.definitions[self._names[definition]] = definition
        return self._names[definition]

    def _column(self, slot: Slot) -> str:
        return self.define(f"(array (mut {slot.storage}))")

    def array(self, type: Type) -> ArrayLayout:
        name, slots = self.name(type), self.slots(type.element if isinstance(type, ArrayType) else CHAR)
        return ArrayLayout(name, slots, (name,) if len(slots) == 1 else tuple(map(self._column, slots)))

    def cell(self, slots: Slots) -> str:
        return self.define(_struct(slots))

    def closure(self, slots: Slots, holds_receiver: bool = False) -> str:
        """Delegates made from methods share one type, so that their receivers can be compared."""
        fields = "(field eqref)" if holds_receiver else " ".join(f"(field {slot.value})" for slot in slots)
        return self.define(f"(sub final $closure (struct (field i32) {fields}))")

    def finish(self) -> str:
        for type in self._deferred:
            if isinstance(type, ArrayType):
                array = self.array(type)
                columns = " ".join(f"(field (ref {column}))" for column in array.columns)
                is_split = len(array.slots) > 1
                definition = f"(struct {columns})" if is_split else f"(array (mut {array.slots[0].storage}))"
            else:
                definition = _struct(self._of_parts(type) + (I32,) * (type.key in self.hashed))
            self.definitions[self._names[type.key]] = definition
        return "(rec\n" + "\n".join(f"(type {name} {text})" for name, text in self.definitions.items()) + ")"


def _struct(slots: Slots) -> str:
    return "(struct " + " ".join(f"(field (mut {slot.storage}))" for slot in slots) + ")"
