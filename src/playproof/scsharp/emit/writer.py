"""Collects one function's code: its locals and labels, and the call stack entries that its failures need."""

from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Function, Variable
from playproof.scsharp.emit.layout import HEADER_BYTES, I64, Record, Slot, Slots, aligned, types_of
from playproof.scsharp.emit.roots import Body, Life
from playproof.scsharp.program import Site

if TYPE_CHECKING:
    from playproof.scsharp.emit.module import Module
    from playproof.scsharp.emit.places import Place

Emitter = TypeVar("Emitter", bound=Callable[..., None])
_EMITTERS: dict[type[tree.Node], Callable[["Writer", Any], None]] = {}


def emits(*kinds: type[tree.Node]) -> Callable[[Emitter], Emitter]:
    def register(emitter: Emitter) -> Emitter:
        _EMITTERS.update(dict.fromkeys(kinds, emitter))
        return emitter

    return register


class Frame(Struct):
    """The function that is being written, or one that is being inlined into it."""

    function: Function | None
    callers: tuple[int, ...] = ()
    """The sites of the inlined calls that led here."""
    parent: "Frame | None" = None
    places: "dict[Variable, Place]" = {}
    labels: dict[tree.Label, str] = {}
    loops: tuple[tuple[int, bool], ...] = ()
    exit: str = "return"
    decides: tuple[str, bool] | None = None
    """For a function that is inlined as a condition: where to jump, and on which result."""


class Writer:
    def __init__(self, module: "Module", function: Function | None, is_hot: bool) -> None:
        self.module = module
        self.layout = module.layout
        self.frame = Frame(function)
        self.is_hot = is_hot
        self.is_draft = module.is_draft
        self.is_failing = False
        self.makes_calls = False
        self.code: list[str] = []
        self.add = self.code.append
        self._declarations: list[str] = []
        self._parameters: list[str] = []
        self._labels = 0
        self._free: dict[Slot, list[str]] = {}
        self._borrowed: list[tuple[str, Slot]] = []
        self._lives: list[Life] = []
        self._calls: list[tuple[int, str]] = []
        self._loops: list[list[int]] = []
        self._open_loops = 0

    def value(self, node: tree.Node) -> None:
        """Leaves the node's slots on the stack."""
        _EMITTERS[type(node)](self, node)

    def label(self) -> str:
        self._labels += 1
        return f"$b{self._labels}"

    def parameters(self, slots: Slots) -> tuple[str, ...]:
        names = []
        for slot in slots:
            local = self._new_name(slot)
            self._parameters.append(f"(param {local} {slot.value})")
            names.append(self._begin_life(local, 0, is_parameter=True) if slot.is_reference else local)
        return tuple(names)

    @property
    def parameter_count(self) -> int:
        return len(self._parameters)

    def _new_name(self, slot: Slot) -> str:
        return f"${'r' if slot.is_reference else 'v'}{len(self._parameters) + len(self._declarations)}"

    def _declare(self, slot: Slot) -> str:
        local = self._new_name(slot)
        self._declarations.append(f"(local {local} {slot.value})")
        return local

    def _begin_life(self, local: str, loops_around: int, is_parameter: bool = False) -> str:
        if self.is_draft:
            return local
        self._lives.append(Life(local, loops_around, is_parameter))
        return f"{local}(;{len(self._lives) - 1};)"

    def new_local(self, slot: Slot) -> str:
        """One that lasts until the function ends."""
        local = self._declare(slot)
        return self._begin_life(local, 0) if slot.is_reference else local

    def borrow(self, slots: Slots, is_cleared: bool = False) -> tuple[str, ...]:
        """Locals until the next `release`. Cranelift's time grows with locals times blocks, so they are reused.

        What may be read before it is assigned has to be cleared: a reference that was left there may have been freed.
        """
        names = []
        for slot in slots:
            free = self._free.get(slot)
            local = free.pop() if free else self._declare(slot)
            self._borrowed.append((local, slot))
            if slot.is_reference and is_cleared and not self.is_draft:
                self.add(f"i32.const 0 local.set {local}")
            names.append(self._begin_life(local, self._open_loops) if slot.is_reference else local)
        return tuple(names)

    @property
    def borrowed(self) -> int:
        return len(self._borrowed)

    def release(self, keep: int) -> None:
        while len(self._borrowed) > keep:
            name, slot = self._borrowed.pop()
            self._free.setdefault(slot, []).append(name)

    def get(self, names: Sequence[str]) -> None:
        for name in names:
            self.add(f"local.get {name}")

    def set(self, names: Sequence[str]) -> None:
        for name in reversed(names):
            self.add(f"local.set {name}")

    def keep_alive(self, names: Sequence[str]) -> None:
        """Counts as a use of the references among them."""
        self.code += [name[name.index("(") :] for name in names if name.endswith(")")]

    def open_loop(self, label: str) -> None:
        if self._open_loops == len(self._loops):
            self._loops.append([])
        self._loops[self._open_loops].append(len(self.code))
        self._open_loops += 1
        self.add(f"loop {label}")

    def close_loop(self, label: str) -> None:
        self._open_loops -= 1
        self._loops[self._open_loops].append(len(self.code))
        self.add(f"br {label} end")

    def stash(self, slots: Slots) -> tuple[str, ...]:
        """Moves values from the stack to locals."""
        names = self.borrow(slots)
        self.set(names)
        return names

    def sites(self, at: int | None) -> tuple[int, ...]:
        """Without an offset, the fault is the caller's."""
        frame, function = self.frame, self.frame.function
        if at is None or function is None or not function.is_user:
            return frame.callers
        source = function.context.unit.source
        return (*frame.callers, self.module.site(Site(source.name, source.line_of(at), function.name, frame.loops)))

    def mark(self, at: int | None) -> int:
        """Records where the code is. The last store is twice as wide, which also ends the stack with a 0."""
        if self.is_draft:
            return bool(at is not None and self.frame.function and self.frame.function.is_user)
        sites = self.sites(at)
        for index, site in enumerate(sites, 1):
            width = "i64" if index == len(sites) else "i32"
            self.add(f"local.get $depth {width}.const {site} {width}.store offset={4 * index - 4}")
        return len(sites)

    def pass_depth(self, at: int | None) -> None:
        """Pushes the last argument of a call."""
        entries = self.mark(at)
        self.add(f"local.get $depth i32.const {4 * entries} i32.add" if entries else "local.get $depth")

    def call(self, name: str) -> None:
        if not self.is_failing:
            self._calls.append((len(self.code), name))
        self.add(f"call {name}")

    def call_runtime(self, name: str, at: int | None) -> None:
        self.pass_depth(at)
        self.call(self.module.runtime(name))

    def allocate(self, record: Record, at: int | None, more_header: int = 0) -> None:
        self.add(f"i32.const {aligned(HEADER_BYTES + record.size)} i64.const {record.shape | more_header}")
        self.call_runtime("Heap.New", at)

    def fail(self, name: str, at: int | None) -> None:
        if not self.is_draft:
            self.call_runtime(f"Runtime.{name}", at)
        self.add("unreachable")

    def fail_if_null(self, name: str, message: str, at: int | None) -> None:
        if self.is_draft:
            # The byte before null is outside the memory.
            self.add(f"local.get {name} i32.const 1 i32.sub i32.load8_u drop")
            return
        self.add(f"local.get {name} i32.eqz if i32.const {self.module.literal(message)}")
        self.fail("Fail", at)
        self.add("end")

    def step(self, at: int | None) -> None:
        (left,) = self.borrow((I64,))
        self.add(f"global.get $steps i64.const 1 i64.sub local.tee {left} global.set $steps")
        self.add(f"local.get {left} i64.const 0 i64.lt_s if")
        self.fail("FailSteps", at)
        self.add("end")

    def call_helper(
        self,
        key: Hashable,
        takes: Slots,
        gives: Slots,
        write: "Callable[[Writer, tuple[str, ...]], None]",
        at: int | None,
    ) -> None:
        """Calls a shared function, which `write` fills in on first use. Its arguments are on the stack."""
        self.pass_depth(at)
        self.call(self.module.helper(key, takes, gives, write))

    def finish(self, results: Slots) -> Body:
        head = f"{' '.join(self._parameters)} (param $depth i32) {types_of(results, 'result')}"
        head, text = " ".join([head, *self._declarations]), "\n".join(self.code)
        starts = [0, *accumulate([len(piece) + 1 for piece in self.code])]
        calls = [(starts[position], callee) for position, callee in self._calls]
        return Body(head, text, self._lives, calls, [[starts[position] for position in row] for row in self._loops])
