"""Static fields, as WebAssembly globals."""

from typing import TYPE_CHECKING

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Function
from playproof.scsharp.emit.writer import Writer

if TYPE_CHECKING:
    from playproof.scsharp.emit.module import Module

GLOBAL_PREFIX = "$g"


def constant_code(module: "Module", node: tree.Node) -> list[str] | None:
    """One instruction for each slot, if the value needs nothing else."""
    if type(node) is tree.Constant and node.value is not None:
        number = module.literal(node.value) if type(node.value) is str else node.value
        written = number.hex() if type(number) is float else int(number)
        return [f"{module.layout.slots(node.type)[0].value}.const {written}"]
    if isinstance(node, (tree.Constant, tree.Default)):
        return [slot.zero for slot in module.layout.slots(node.type)]
    return None


class Statics:
    def __init__(self, module: "Module") -> None:
        self.module = module
        self.declarations: list[str] = []
        self._names: dict[str, str] = {}
        self._references: list[str] = []
        self._flags: dict[Function, str] = {}
        self._start_values: dict[Function, dict[str, list[str]] | None] = {}

    def prepare(self, w: Writer, node: tree.Static) -> str:
        """Runs the field's initialiser if that is still to be done, and gives the name of its globals."""
        field, initialiser = node.field, node.initialiser
        if field.key not in self._names:
            self._declare(node)
        is_running = initialiser is w.frame.function
        if initialiser and not is_running and self._constants(initialiser) is None:
            w.add(f"global.get {self.flag(initialiser)} i32.eqz if")
            w.pass_depth(node.at)
            w.call(self.module.request(initialiser))
            w.add("end")
        return self._names[field.key]

    def flag(self, initialiser: Function) -> str:
        """A global that says whether it has been started."""
        if initialiser not in self._flags:
            self._flags[initialiser] = f"{GLOBAL_PREFIX}started{len(self._flags)}"
            self.declarations.append(f"(global {self._flags[initialiser]} (mut i32) (i32.const 0))")
        return self._flags[initialiser]

    def _declare(self, node: tree.Static) -> None:
        name = self._names[node.field.key] = f"{GLOBAL_PREFIX}{len(self._names)}"
        slots = self.module.layout.slots(node.type)
        constants = self._constants(node.initialiser) if node.initialiser else None
        starts = (constants or {}).get(node.field.key) or [slot.zero for slot in slots]
        for index, (slot, start) in enumerate(zip(slots, starts, strict=True)):
            self.declarations.append(f"(global {name}.{index} (mut {slot.value}) ({start}))")
            if slot.is_reference:
                self._references.append(f"{name}.{index}")

    def copier(self) -> str:
        """The function with which the collector copies them to an address, to follow them. It gives the end."""
        copies = "".join(
            f" local.get 0 global.get {name} i32.store offset={4 * index}"
            for index, name in enumerate(self._references)
        )
        end = f"local.get 0 i32.const {4 * len(self._references)} i32.add"
        return f"(func $copy_statics (param i32) (result i32){copies} {end})"

    def _constants(self, initialiser: Function) -> dict[str, list[str]] | None:
        """The start values, if they are all constant: then the initialiser never needs to run."""
        if initialiser not in self._start_values:
            assert isinstance(initialiser.body, tree.Block)
            values = {}
            for statement in initialiser.body.statements:
                match statement:
                    case tree.Assign(place=tree.Static(field=field), value=value):
                        if code := constant_code(self.module, value):
                            values[field.key] = code
            self._start_values[initialiser] = values if len(values) == len(initialiser.body.statements) else None
        return self._start_values[initialiser]
