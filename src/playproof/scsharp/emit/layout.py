"""How values are held. Each is a row of slots: structs, tuples and nullable values are never on the heap.

A reference is an address in linear memory, or 0 for null. What it points to starts with two words. The first is its
shape, which the collector reads: the size of an item, whether there are many, and how many references an item starts
with. The second is an array's length, or a closure's function. The items follow.
"""

from functools import lru_cache

from msgspec import Struct

from playproof.scsharp.check.symbols import DeclaredType, Field
from playproof.scsharp.check.types import BOOL, CHAR, VOID, ArrayType, Primitive, Type
from playproof.scsharp.check.world import World
from playproof.scsharp.limits import MAX_NESTING, MAX_VALUES_PER_OBJECT, MAX_VALUES_PER_STRUCT

HEADER_BYTES = 8
SECOND_WORD = "i32.load offset=4"
_IS_ARRAY = 0x8000
HOLDS_RECEIVER = 0x4000
"""In the shape of a delegate that was made from an object's method, and so equals another such."""


class Slot(Struct, frozen=True):
    value: str
    """Its type in a local or on the stack."""
    size: int
    load: str
    store: str
    is_reference: bool = False

    @property
    def zero(self) -> str:
        return f"{self.value}.const 0"


def _number(value: str, bits: int, is_signed: bool = True) -> Slot:
    if bits >= 32:
        return Slot(value, bits // 8, f"{value}.load", f"{value}.store")
    return Slot(value, bits // 8, f"i32.load{bits}_{'s' if is_signed else 'u'}", f"i32.store{bits}")


Slots = tuple[Slot, ...]
I32 = _number("i32", 32)
I64 = _number("i64", 64)
REFERENCE = Slot("i32", 4, "i32.load", "i32.store", is_reference=True)


def types_of(slots: Slots, keyword: str) -> str:
    return f"({keyword} {' '.join([slot.value for slot in slots])})" if slots else ""


class TooLarge(Exception):
    """A value has more slots than a function can take or an object can hold."""


class Record(Struct, frozen=True):
    """The slots of an object, or of one item of an array, as they lie in memory."""

    slots: Slots
    offsets: tuple[int, ...]
    """From the start of the header."""
    size: int
    shape: int

    @property
    def array_shape(self) -> int:
        return self.shape | _IS_ARRAY


@lru_cache(4096)
def record_of(slots: Slots) -> Record:
    if len(slots) > MAX_VALUES_PER_OBJECT:
        raise TooLarge(f"an object holds more than {MAX_VALUES_PER_OBJECT:,} values")
    offsets, size = [0] * len(slots), 0
    for index, slot in sorted(enumerate(slots), key=lambda entry: (not entry[1].is_reference, -entry[1].size)):
        size = aligned(size, slot.size)
        offsets[index] = HEADER_BYTES + size
        size += slot.size
    size = aligned(size, max((slot.size for slot in slots), default=1))
    return Record(slots, tuple(offsets), size, size << 16 | slots.count(REFERENCE))


def aligned(size: int, unit: int = HEADER_BYTES) -> int:
    return size + -size % unit


class Layout:
    def __init__(self, world: World) -> None:
        self.world = world
        self._slots: dict[str, Slots] = {VOID.key: ()}
        self._objects: dict[str, Record] = {}
        self._field_offsets: dict[Field, int] = {}
        self._depth = 0

    def slots(self, type: Type) -> Slots:
        if type.key not in self._slots:
            self._slots[type.key] = self._lay_out(type)
        return self._slots[type.key]

    def _lay_out(self, type: Type) -> Slots:
        if type.is_reference:
            return (REFERENCE,)
        if isinstance(type, DeclaredType) and type.is_enum:
            return self.slots(type.underlying)
        if isinstance(type, Primitive):
            return (_number(type.wasm, 8 if type is BOOL else type.bits or int(type.wasm[1:]), type.signed),)
        self._depth += 1
        slots = self._of_parts(type) if self._depth < MAX_NESTING else None
        self._depth -= 1
        if slots is None or len(slots) > MAX_VALUES_PER_STRUCT:
            raise TooLarge(f"{type.name[:80]} holds more than {MAX_VALUES_PER_STRUCT} values")
        return slots or (I32,)

    def _of_parts(self, type: Type) -> Slots:
        return tuple(slot for part in self.world.parts(type) for slot in self.slots(part))

    def offset(self, type: Type, part: int) -> int:
        """The index of the part's first slot."""
        return sum(len(self.slots(before)) for before in self.world.parts(type)[:part])

    def field_offset(self, field: Field) -> int:
        if field not in self._field_offsets:
            self._field_offsets[field] = self.offset(field.owner, self.world.instance_fields(field.owner).index(field))
        return self._field_offsets[field]

    def object(self, type: Type) -> Record:
        if type.key not in self._objects:
            self._objects[type.key] = record_of(self._of_parts(type))
        return self._objects[type.key]

    def item(self, type: Type) -> Record:
        """Of an array or a string."""
        return record_of(self.slots(type.element if isinstance(type, ArrayType) else CHAR))
