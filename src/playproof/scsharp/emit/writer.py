"""Collects one function's code: its locals and labels, and the call stack entries that its failures need."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Function, Variable
from playproof.scsharp.emit.hoisting import Hoister
from playproof.scsharp.emit.layout import I64, Slot, Slots, types_of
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
    loops_around: int = 0
    """How many loops were open where it was inlined."""


class Writer:
    def __init__(self, module: "Module", function: Function | None, is_hot: bool) -> None:
        self.module = module
        self.layout = module.layout
        self.frame = Frame(function)
        self.is_hot = is_hot
        self.hoister = Hoister(self)
        self.makes_calls = False
        self.code: list[str] = []
        self.add = self.code.append
        self._declarations: list[str] = []
        self._parameters: list[str] = []
        self._labels = 0
        self._free: dict[str, list[str]] = {}
        self._borrowed: list[tuple[str, Slot]] = []

    def value(self, node: tree.Node) -> None:
        """Leaves the node's slots on the stack."""
        _EMITTERS[type(node)](self, node)

    def label(self) -> str:
        self._labels += 1
        return f"$b{self._labels}"

    def parameters(self, slots: Slots) -> tuple[str, ...]:
        names = tuple(f"$p{len(self._parameters) + index}" for index in range(len(slots)))
        self._parameters += [f"(param {name} {slot.value})" for name, slot in zip(names, slots, strict=True)]
        return names

    @property
    def parameter_count(self) -> int:
        return len(self._parameters)

    def new_local(self, slot: Slot) -> str:
        name = f"$v{len(self._declarations)}"
        self._declarations.append(f"(local {name} {slot.value})")
        return name

    def borrow(self, slots: Slots) -> tuple[str, ...]:
        """Locals until the next `release`. Cranelift's time grows with locals times blocks, so they are reused."""
        names = []
        for slot in slots:
            free = self._free.get(slot.value)
            names.append(free.pop() if free else self.new_local(slot))
            self._borrowed.append((names[-1], slot))
        return tuple(names)

    @property
    def borrowed(self) -> int:
        return len(self._borrowed)

    def release(self, keep: int) -> None:
        while len(self._borrowed) > keep:
            name, slot = self._borrowed.pop()
            self._free.setdefault(slot.value, []).append(name)

    def get(self, names: Sequence[str]) -> None:
        for name in names:
            self.add(f"local.get {name}")

    def set(self, names: Sequence[str]) -> None:
        for name in reversed(names):
            self.add(f"local.set {name}")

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
        sites = self.sites(at)
        for index, site in enumerate(sites, 1):
            width = "i64" if index == len(sites) else "i32"
            self.add(f"local.get $depth {width}.const {site} {width}.store offset={4 * index - 4}")
        return len(sites)

    def pass_depth(self, at: int | None) -> None:
        """Pushes the last argument of a call."""
        entries = self.mark(at)
        self.add(f"local.get $depth i32.const {4 * entries} i32.add" if entries else "local.get $depth")

    def call_runtime(self, name: str, at: int | None) -> None:
        self.pass_depth(at)
        self.add(f"call {self.module.runtime(name)}")

    def fail(self, name: str, at: int | None) -> None:
        self.call_runtime(name, at)
        self.add("unreachable")

    def fail_if_null(self, name: str, message: str, at: int | None) -> None:
        self.add(f"local.get {name} ref.is_null if i32.const {self.module.literal(message)}")
        self.fail("FailWithLiteral", at)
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
        self.add(f"call {self.module.helper(key, takes, gives, write)}")

    def finish(self, name: str, results: Slots) -> str:
        head = f"(func {name} {' '.join(self._parameters)} (param $depth i32) {types_of(results, 'result')}"
        return "\n".join([head, *self._declarations, *self.code, ")"])
