"""Writes the module: the functions that the exports reach, and the data that they share."""

import struct
from collections import deque
from collections.abc import Callable, Hashable, Sequence

from playproof.scsharp.check.functions import check_reachable
from playproof.scsharp.check.program import CheckedProgram
from playproof.scsharp.check.symbols import Function
from playproof.scsharp.check.types import INT, STRING, ArrayType
from playproof.scsharp.check.world import World
from playproof.scsharp.diagnostics import Code, CompilerFault
from playproof.scsharp.emit.effects import EffectFinder
from playproof.scsharp.emit.functions import Shapes, write_function
from playproof.scsharp.emit.layout import Layout, Slots, TooLarge, types_of
from playproof.scsharp.emit.statics import Statics
from playproof.scsharp.emit.writer import Writer
from playproof.scsharp.limits import MAX_EMITTED_PIECES
from playproof.scsharp.program import STACK_ADDRESS, Program, Site, TestFunction


def emit_program(checked: CheckedProgram, is_optimised: bool) -> Program:
    world = checked.world
    module = Module(world, is_optimised)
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
    return Program(world.app.context.unit.source.name, wat, list(module.sites), tests, checked.unmet, is_optimised)


class Module:
    def __init__(self, world: World, is_optimised: bool) -> None:
        self.world = world
        self.is_optimised = is_optimised
        self.effects = EffectFinder()
        self.layout = Layout(world)
        self.statics = Statics(self)
        self.sites = {Site("", 0, ""): 0}
        self._names: dict[Hashable, str] = {}
        self._hot: set[str] = set()
        self._waiting: dict[str, tuple[Function, Shapes]] = {}
        self._order: deque[str] = deque()
        self._code: dict[str, str] = {}
        self._pieces = 0
        self._exports: list[str] = []
        self._lambdas: dict[Function, int] = {}
        self._literals: dict[str, int] = {}
        self._data = bytearray()

    def site(self, site: Site) -> int:
        return self.sites.setdefault(site, len(self.sites))

    def literal(self, text: str) -> int:
        return self._literals.setdefault(text, len(self._literals))

    def add_data(self, data: bytes) -> int:
        self._data += data
        return len(self._data) - len(data)

    def table_index(self, function: Function) -> int:
        self.request(function, is_hot=True)
        return self._lambdas.setdefault(function, len(self._lambdas))

    def request(self, function: Function, shapes: Shapes = (), is_hot: bool = False) -> str:
        """The function's name. It is written later, and once more if it turns out to be hot."""
        is_hot &= self.is_optimised
        is_new = (function, shapes) not in self._names
        name = self._names.setdefault((function, shapes), f"$f{len(self._names)}")
        if (is_new or (is_hot and name not in self._hot)) and name not in self._waiting:
            self._waiting[name] = function, shapes
            self._order.append(name)
        if is_hot:
            self._hot.add(name)
        return name

    def runtime(self, name: str) -> str:
        if name not in self._names:
            self._names[name] = self.request(self._runtime_function(name))
        return self._names[name]

    def _runtime_function(self, name: str) -> Function:
        function = self.world.library_function("Runtime", name)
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
            self._code[name] = writer.finish(name, gives)
        return self._names[key]

    def export(self, name: str, functions: Sequence[Function]) -> None:
        takes = tuple(slot for parameter in functions[0].parameters for slot in self.layout.slots(parameter.type))
        signature = types_of(takes, "param") + types_of(self.layout.slots(functions[0].result), "result")
        arguments = "".join(f"local.get {index} " for index in range(len(takes)))
        calls = " ".join(f"{arguments}i32.const {STACK_ADDRESS} call {self.request(f)}" for f in functions)
        reset = f"i32.const 0 i32.const 0 i32.store i32.const {STACK_ADDRESS} i32.const 0 i32.store"
        self._exports.append(f'(func (export "{_escaped(name.encode())}") {signature} {reset} {calls})')

    def _write_waiting(self) -> None:
        while self._order:
            name = self._order.popleft()
            function, shapes = self._waiting.pop(name)
            writer = Writer(self, function, name in self._hot)
            try:
                self._code[name] = writer.finish(name, write_function(writer, function, shapes))
                self._pieces += len(writer.code)
                if self._pieces > MAX_EMITTED_PIECES:
                    raise TooLarge("the program is too large once it is compiled")
            except TooLarge as refusal:
                unit = function.context.unit if function.is_user else self.world.app.context.unit
                raise unit.error(
                    function.at * function.is_user, Code.LIMIT, str(refusal), "use classes or arrays"
                ) from None

    def finish(self) -> str:
        self._write_waiting()
        if (self.world.library_function("Runtime", "Print"), ()) in self._names:
            self.export("output", [self._runtime_function("Output")])
            self._write_waiting()
        literals = self._literal_function()
        lambdas = " ".join(self._names[function, ()] for function in self._lambdas)
        shared = [
            f"(global $lambda{index} (ref $closure) (struct.new $closure (i32.const {index})))"
            for function, index in self._lambdas.items()
            if not function.captures
        ]
        return "\n".join(
            [
                "(module",
                self.layout.finish(),
                '(memory (export "memory") 1)',
                f'(global $steps (export "steps") (mut i64) (i64.const {2**63 - 1}))',
                "(global $objects (mut i32) (i32.const 0))",
                f"(table funcref (elem {lambdas}))",
                *self.statics.declarations,
                *shared,
                *self._exports,
                *self._code.values(),
                literals,
                f'(data $data "{_escaped(self._data)}"))',
            ]
        )

    def _literal_function(self) -> str:
        """A string is made when it is first used, so that a fresh instance costs next to nothing."""
        string, pool, table = (self.layout.name(type) for type in (STRING, ArrayType(STRING), ArrayType(INT)))
        bounds = []
        for text in self._literals:
            units = text.encode("utf-16-le", "surrogatepass")
            bounds += [self.add_data(units), len(units) // 2]
        start = self.add_data(struct.pack(f"<{len(bounds)}I", *bounds))
        return f"""(global $literals (ref {pool}) (array.new_default {pool} (i32.const {len(self._literals)})))
(func $literal (param $number i32) (result (ref null {string})) (local $text (ref null {string}))
(local $bounds (ref null {table}))
global.get $literals local.get $number array.get {pool} br_on_non_null 0
local.get $number i32.const 8 i32.mul i32.const {start} i32.add i32.const 2 array.new_data {table} $data
local.tee $bounds i32.const 0 array.get {table} local.get $bounds i32.const 1 array.get {table}
array.new_data {string} $data local.set $text
global.get $literals local.get $number local.get $text array.set {pool} local.get $text)"""


def _escaped(data: bytes | bytearray) -> str:
    return "\\" + data.hex("\\") if data else ""
