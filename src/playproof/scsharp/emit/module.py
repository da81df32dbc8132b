"""Writes the module: the functions that the exports reach, and the data that they share."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from playproof.scsharp.check.functions import check_reachable
from playproof.scsharp.check.program import CheckedProgram
from playproof.scsharp.check.symbols import Function
from playproof.scsharp.check.types import STRING
from playproof.scsharp.check.world import World
from playproof.scsharp.diagnostics import Code, CompilerFault
from playproof.scsharp.emit import heap  # noqa: F401 - registers its emitters
from playproof.scsharp.emit.data import Data, escaped
from playproof.scsharp.emit.dispatch import Signature, dispatcher, signature_of
from playproof.scsharp.emit.drafts import KeptDraft, Request
from playproof.scsharp.emit.functions import Shapes, write_function
from playproof.scsharp.emit.layout import Layout, Slots, TooLarge, types_of
from playproof.scsharp.emit.roots import Body, callers_of, with_roots
from playproof.scsharp.emit.statics import GLOBAL_PREFIX, Statics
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
        self.layout = Layout(world)
        self.statics = Statics(self)
        self.sites = {Site("", 0, ""): 0}
        self._names: dict[Hashable, str] = {}
        self._requests: dict[str, Request] = {}
        self._hot: set[str] = set()
        self._waiting: dict[str, tuple[Function, Shapes]] = {}
        self._order: deque[str] = deque()
        self._bodies: dict[str, Body] = {}
        self._pieces = 0
        self._exports: list[str] = []
        self._lambdas: defaultdict[Signature, dict[str, int]] = defaultdict(dict)
        self._dispatchers: dict[Signature, str] = {}
        self._data = Data()
        self._placements = 0
        """Counts the uses of addresses and of lambdas' numbers, which hold in this module alone."""
        self._literals: dict[str, int] = {}

    def site(self, site: Site) -> int:
        return self.sites.setdefault(site, len(self.sites))

    def literal(self, text: str) -> int:
        """The string's address."""
        self._placements += 1
        if text not in self._literals:
            units = text.encode("utf-16-le", "surrogatepass")
            self._literals[text] = self._data.add(self.layout.item(STRING).array_shape, len(units) // 2, units)
        return self._literals[text]

    def constants(self, shape: int, second_word: int, items: bytes = b"") -> int:
        """The address of an object that is in memory from the start."""
        self._placements += 1
        return self._data.add(shape, second_word, items)

    def lambda_number(self, function: Function) -> int:
        """Among the lambdas of its signature."""
        self._placements += 1
        takes = tuple(slot for parameter in function.parameters for slot in self.layout.slots(parameter.type))
        lambdas = self._lambdas[signature_of(takes, self.layout.slots(function.result))]
        return lambdas.setdefault(self.request(function, is_hot=True), len(lambdas))

    def dispatcher(self, signature: Signature) -> str:
        if signature not in self._dispatchers:
            self._dispatchers[signature] = self._new_name("d", lambda module: module.dispatcher(signature))
        return self._dispatchers[signature]

    def _new_name(self, kind: str, request: Request) -> str:
        name = f"${kind}{len(self._requests)}"
        self._requests[name] = request
        return name

    def request(self, function: Function, shapes: Shapes = (), is_hot: bool = False) -> str:
        """The function's name. It is written later, and once more if it turns out to be hot."""
        is_hot &= not self.is_draft
        name = self._names.get((function, shapes), "")
        if is_new := not name:
            name = self._names[function, shapes] = self._new_name("f", lambda module: module.request(function, shapes))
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
            name = self._names[key] = self._new_name("h", lambda module: module.helper(key, takes, gives, write))
            writer = Writer(self, None, is_hot=True)
            write(writer, writer.parameters(takes))
            self._bodies[name] = writer.finish(gives)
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
            draft = function.drafts.get(shapes) if self.is_draft else None
            try:
                self._bodies[name] = draft.body_in(self) if draft else self._write(function, shapes, name in self._hot)
            except TooLarge as refusal:
                unit = function.context.unit if function.is_user else self.world.app.context.unit
                raise unit.error(
                    function.at * function.is_user, Code.LIMIT, str(refusal), "use classes or arrays"
                ) from None

    def _write(self, function: Function, shapes: Shapes, is_hot: bool) -> Body:
        writer, placements = Writer(self, function, is_hot), self._placements
        body = writer.finish(write_function(writer, function, shapes))
        self._pieces += len(writer.code)
        if self._pieces > MAX_EMITTED_PIECES:
            raise TooLarge("the program is too large once it is compiled")
        is_portable = placements == self._placements and GLOBAL_PREFIX not in body.text
        if self.is_draft and not function.is_user and is_portable:
            function.drafts[shapes] = KeptDraft(body, self._requests)
        return body

    def _functions(self) -> dict[str, str]:
        runtime = [] if self.is_draft else [self.runtime("Collector.Run"), self.runtime("Collector.OpenLargeFrame")]
        self._write_waiting()
        for signature, name in self._dispatchers.items():
            self._bodies[name] = dispatcher(signature, [*self._lambdas[signature]])
        if self.is_draft:
            return {name: body.plain() for name, body in self._bodies.items()}
        collector, open_large_frame = runtime
        collecting = callers_of(collector, self._bodies)
        return {name: with_roots(body, collecting, open_large_frame) for name, body in self._bodies.items()}

    def finish(self) -> str:
        self._write_waiting()
        if (self.world.library_function("Runtime", "Print"), ()) in self._names:
            self.export("output", [self._runtime_function("Runtime.Output")])
        functions = [f"(func {name} {text})" for name, text in self._functions().items()]
        return "\n".join(
            [
                "(module",
                f'(memory (export "memory") {INITIAL_MEMORY_BYTES // PAGE_BYTES})',
                f'(global $steps (export "steps") (mut i64) (i64.const {2**63 - 1}))',
                "(global $roots (mut i32) (i32.const 0)) (global $failing (mut i32) (i32.const 0))",
                *self.statics.declarations,
                self.statics.copier(),
                _RESET,
                *self._exports,
                *functions,
                self._data.segment(),
                ")",
            ]
        )
