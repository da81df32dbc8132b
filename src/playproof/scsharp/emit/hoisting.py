"""Moves loads of references out of loops. Each has a barrier that may call the collector, so Cranelift can't."""

from typing import TYPE_CHECKING

from msgspec import Struct

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Variable
from playproof.scsharp.emit.layout import Slot

if TYPE_CHECKING:
    from playproof.scsharp.emit.writer import Writer


class OpenLoop(Struct):
    node: tree.Loop
    position: int
    """Of the piece of code that runs just before it."""
    loads: dict[str, str] = {}
    """The locals that were loaded there, by the code that loaded them."""
    fixed: list[str] = []
    """The locals for which this is the outermost loop that leaves them unchanged."""


class Hoister:
    """A level is an index into the open loops: a value of that level is the same throughout that loop."""

    def __init__(self, w: "Writer") -> None:
        self.w = w
        self.loops: list[OpenLoop] = []
        self.levels: dict[str, int] = {}

    def open(self, node: tree.Loop) -> None:
        self.loops.append(OpenLoop(node, len(self.w.code)))
        self.w.add("")

    def close(self) -> None:
        for name in self.loops.pop().fixed:
            del self.levels[name]

    def _fix(self, name: str, level: int) -> None:
        if name not in self.levels:
            self.levels[name] = level
            self.loops[level].fixed.append(name)

    def is_fixed(self, variable: Variable, name: str) -> bool:
        """Whether the variable, which is kept in this local, stays the same in the innermost loop."""
        if name not in self.levels:
            for level in range(self.w.frame.loops_around, len(self.loops)):
                effects = self.w.module.effects.of(self.loops[level].node)
                if variable not in effects.variables and not effects.writes_through_ref:
                    self._fix(name, level)
                    break
        return name in self.levels

    def level_of_field(self, key: str) -> int | None:
        for level, loop in enumerate(self.loops):
            effects = self.w.module.effects.of(loop.node)
            if not (effects.is_unknown or key in effects.fields or effects.writes_through_ref):
                return level
        return None

    def load(self, code: str, slot: Slot, level: int, holder: str | None = None) -> str:
        """A local that `code` fills before a loop. With a holder, it reads from that, unless it is null."""
        if holder:
            level = max(level, self.levels[holder])
            code = f"block (result {slot.value}) ref.null none local.get {holder} br_on_null 0 {code} br 0 end"
        loop = self.loops[level]
        if code not in loop.loads:
            name = loop.loads[code] = self.w.new_local(slot)
            self.w.code[loop.position] += f" {code} local.set {name}"
            self._fix(name, level)
        return loop.loads[code]
