"""Writes the module: the functions that the exports reach, and the data that they share."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence

from playproof.scsharp.check.functions import check_reachable
from playproof.scsharp.check.program import CheckedProgram
from playproof.scsharp.check.symbols import Function
from playproof.scsharp.check.types import STRING
from playproof.scsharp.check.world import World
from playproof.scsharp.diagnostics import Code, CompilerFault
from playproof.scsharp.emit import heap  # noqa: F401 - registers its emitters
from playproof.scsharp.emit.data import Data, escaped
from playproof.scsharp.emit.functions import ANY_LAMBDA, Shapes, write_function
from playproof.scsharp.emit.layout import Layout, Slots, TooLarge, types_of
from playproof.scsharp.emit.roots import Body, callers_of, with_roots
from playproof.scsharp.emit.statics import Statics
from playproof.scsharp.emit.writer import Writer
from playproof.scsharp.limits import MAX_EMITTED_PIECES
from playproof.scsharp.program import (
    INITIAL_MEMORY_BYTES,
    KIND_ADDRESS,
    ROOTS_ADDRESS,
    STACK_ADDRESS,
    Program,
    Site,
    TestFunction,
)

PAGE_BYTES = 65536
# A failure leaves all of these as they were at that moment.
_RESET = f"""(func $reset i32.const {KIND_ADDRESS} i32.const 0 i32.store i32.const {STACK_ADDRESS} i32.const 0 i32.store
i32.const {ROOTS_ADDRESS} global.set $roots i32.const 0 global.set $failing)"""


def emit_program(checked: CheckedProgram, is_draft: bool) -> Program:
    world = checked.world
    module = Module(world, is_draft)
    tests = []
    module.export("init", checked.initialisers)
    for name, function in checked.exports.items():
        module.export(name, [function])
    for test, error in checked.tests.items():
        line = test.context.unit.source.line_of(test.at)
        tests.append(TestFunction(test.name, line, error, dict(test.attributes)))
        if error is None:
            module.export(f"test:{test.name}", [test])
    wat = module.finish()
    return Program(world.app.context.unit.source.name, wat, list(module.sites), tests, checked.unmet, is_draft)


class Module:
    def __init__(self, world: World, is_draft: bool) -> None:
        self.world = world
        self.is_draft = is_draft
        self.data = Data()
        self.layout = Layout(world)
        self.statics = Statics(self)
        self.sites = {Site("", 0, ""): 0}
        self._names: dict[Hashable, str] = {}
        self._hot: set[str] = set()
        self._waiting: dict[str, tuple[Function, Shapes]] = {}
        self._order: deque[str] = deque()
        self._bodies: dict[str, Body] = {}
        self._pieces = 0
        self._exports: list[str] = []
        self._lambdas: dict[Function, int] = {}
        self._literals: dict[str, int] = {}

    def site(self, site: Site) -> int:
        return self.sites.setdefault(site, len(self.sites))

    def literal(self, text: str) -> int:
        """The string's address."""
        if text not in self._literals:
            units = text.encode("utf-16-le", "surrogatepass")
            self._literals[text] = self.data.add(self.layout.item(STRING).array_shape, len(units) // 2, units)
        return self._literals[text]

    def table_index(self, function: Function) -> int:
        self.request(function, is_hot=True)
        return self._lambdas.setdefault(function, len(self._lambdas))

    def request(self, function: Function, shapes: Shapes = (), is_hot: bool = False) -> str:
        """The function's name. It is written later, and once more if it turns out to be hot."""
        is_hot &= not self.is_draft
        name = self._names.get((function, shapes), "")
        if is_new := not name:
            name = self._names[function, shapes] = f"$f{len(self._names)}"
        if (is_new or (is_hot and name not in self._hot)) and name not in self._waiting:
            self._waiting[name] = function, shapes
            self._order.append(name)
        if is_hot:
            self._hot.add(name)
        return name

    def runtime(self, name: str) -> str:
        if name not in self._names:
            self._names[name] = self.request(self._runtime_function(name), is_hot=name.startswith("Heap."))
        return self._names[name]

    def _runtime_function(self, name: str) -> Function:
        function = self.world.library_function(*name.partition(".")[::2])
        for reached in check_reachable(self.world, [function]):
            if reached.problems:
                raise CompilerFault(f"The library doesn't compile: {reached.problems[0]}")
        return function

    def helper(
        self, key: Hashable, takes: Slots, gives: Slots, write: Callable[[Writer, tuple[str, ...]], None]
    ) -> str:
        if key not in self._names:
            name = self._names[key] = f"$h{len(self._names)}"
            writer = Writer(self, None, is_hot=True)
            write(writer, writer.parameters(takes))
            self._bodies[name] = writer.finish(name, gives)
        return self._names[key]

    def export(self, name: str, functions: Sequence[Function]) -> None:
        takes = tuple(slot for parameter in functions[0].parameters for slot in self.layout.slots(parameter.type))
        signature = types_of(takes, "param") + types_of(self.layout.slots(functions[0].result), "result")
        arguments = "".join(f"local.get {index} " for index in range(len(takes)))
        calls = " ".join(f"{arguments}i32.const {STACK_ADDRESS} call {self.request(f)}" for f in functions)
        self._exports.append(f'(func (export "{escaped(name.encode())}") {signature} call $reset {calls})')

    def _write_waiting(self) -> None:
        while self._order:
            name = self._order.popleft()
            function, shapes = self._waiting.pop(name)
            writer = Writer(self, function, name in self._hot)
            try:
                self._bodies[name] = writer.finish(name, write_function(writer, function, shapes))
                self._pieces += len(writer.code)
                if self._pieces > MAX_EMITTED_PIECES:
                    raise TooLarge("the program is too large once it is compiled")
            except TooLarge as refusal:
                unit = function.context.unit if function.is_user else self.world.app.context.unit
                raise unit.error(
                    function.at * function.is_user, Code.LIMIT, str(refusal), "use classes or arrays"
                ) from None

    def _drafts(self) -> list[str]:
        self._write_waiting()
        return [body.plain() for body in self._bodies.values()]

    def _functions(self) -> list[str]:
        collector, open_large_frame = self.runtime("Collector.Run"), self.runtime("Collector.OpenLargeFrame")
        self._write_waiting()
        calls = {name: [callee for _, callee in body.calls] for name, body in self._bodies.items()}
        calls[ANY_LAMBDA] = [self._names[function, ()] for function in self._lambdas]
        collecting = callers_of(collector, calls)
        return [with_roots(body, collecting, open_large_frame) for body in self._bodies.values()]

    def finish(self) -> str:
        self._write_waiting()
        if (self.world.library_function("Runtime", "Print"), ()) in self._names:
            self.export("output", [self._runtime_function("Runtime.Output")])
        functions = self._drafts() if self.is_draft else self._functions()
        lambdas = [self._names[function, ()] for function in self._lambdas]
        return "\n".join(
            [
                "(module",
                f'(memory (export "memory") {INITIAL_MEMORY_BYTES // PAGE_BYTES})',
                f'(global $steps (export "steps") (mut i64) (i64.const {2**63 - 1}))',
                "(global $roots (mut i32) (i32.const 0)) (global $failing (mut i32) (i32.const 0))",
                f"(table funcref (elem {' '.join(lambdas)}))",
                *self.statics.declarations,
                self.statics.copier(),
                _RESET,
                *self._exports,
                *functions,
                self.data.segment(),
                ")",
            ]
        )
