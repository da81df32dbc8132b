"""Runs a compiled program in wasmtime, within limits on memory, stack and time."""

import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from typing import Any, ParamSpec, TypeVar

import wasmtime

from playproof.arcade.failure import Failure
from playproof.scsharp import CompilerFault, Program
from playproof.scsharp.program import FAILURE_KINDS, KIND_ADDRESS, MESSAGE_ADDRESS, STACK_ADDRESS, STACK_END

__all__ = ["Failure", "Instance", "Module", "on_deep_stack", "wasm_bytes"]

P = ParamSpec("P")
T = TypeVar("T")

# The step budgets end every run long before this, unless a nearly full heap makes each step crawl.
WATCHDOG_SECONDS = 120
# Wasmtime allows no more, and runs on the calling thread's stack, which has to be larger.
WASM_STACK_BYTES = 1_900_000
THREAD_STACK_BYTES = 16 << 20
SMALL_RESERVATION_BYTES = 128 << 20

_thread = threading.local()
_starting = threading.Lock()


def on_deep_stack(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls the function on a thread whose stack is large enough for any SC# program."""
    if getattr(_thread, "is_deep", False):
        return function(*args, **kwargs)
    outcome: Future[T] = Future()

    def work() -> None:
        _thread.is_deep = True
        try:
            outcome.set_result(function(*args, **kwargs))
        except BaseException as problem:
            outcome.set_exception(problem)

    with _starting:
        usual = threading.stack_size(THREAD_STACK_BYTES)
        try:
            threading.Thread(target=work, daemon=True).start()
        finally:
            threading.stack_size(usual)
    return outcome.result()


def _has_address_limit() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


@cache
def _engine(has_watchdog: bool, is_draft: bool) -> wasmtime.Engine:
    config = wasmtime.Config()
    config.max_wasm_stack = WASM_STACK_BYTES
    config.epoch_interruption = has_watchdog
    if is_draft:
        config.cranelift_opt_level = "none"
        config.cranelift_flag_set("regalloc_algorithm", "single_pass")
        config.memory_init_cow = False  # it pays only from the second instance on
    if _has_address_limit():
        config.memory_reservation = config.memory_reservation_for_growth = SMALL_RESERVATION_BYTES
    engine = wasmtime.Engine(config)

    def tick() -> None:
        while True:
            time.sleep(1)
            engine.increment_epoch()

    if has_watchdog:
        threading.Thread(target=tick, name="watchdog", daemon=True).start()
    return engine


@contextmanager
def _our_fault(program: Program) -> Iterator[None]:
    try:
        yield
    except wasmtime.WasmtimeError as fault:
        message = f"The SC# compiler made an invalid module of {program.file}, which is Playproof's fault: {fault}"
        raise CompilerFault(message) from fault


def wasm_bytes(program: Program) -> bytes:
    with _our_fault(program):
        return bytes(wasmtime.wat2wasm(program.wat))


class Module:
    """Machine code for a program. Any number of threads may make instances of it."""

    def __init__(self, program: Program, has_watchdog: bool = True) -> None:
        self.program = program
        self.engine = _engine(has_watchdog, program.is_draft)
        with _our_fault(program):
            self.code = wasmtime.Module(self.engine, wasm_bytes(program))

    @contextmanager
    def instance(self) -> Iterator["Instance"]:
        # A store reserves gigabytes of addresses, and a trap's traceback would keep it alive.
        with wasmtime.Store(self.engine) as store:
            yield Instance(self, store)


class Instance:
    def __init__(self, module: Module, store: wasmtime.Store) -> None:
        self._program = module.program
        self._store = store
        store.set_epoch_deadline(WATCHDOG_SECONDS)
        self._exports: Any = wasmtime.Instance(store, module.code, []).exports(store)

    def call(self, name: str, *arguments: float) -> Any:
        """Raises `Failure` if the program fails. The instance can still be read and called afterwards."""
        self._store.set_epoch_deadline(WATCHDOG_SECONDS)
        try:
            return self._exports[name](self._store, *arguments)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as trap:
            raise self._failure(trap) from None

    def _failure(self, trap: wasmtime.Trap | wasmtime.WasmtimeError) -> Exception:
        if self._program.is_draft:
            return Failure("error", "the draft stopped", [], self._program.file)
        number, length = struct.unpack("<II", self.read(KIND_ADDRESS, 8))
        kind = FAILURE_KINDS[number] or _native_kind(trap)
        if kind is None:
            return CompilerFault(f"{self._program.file} hit a trap that is Playproof's fault: {trap}")
        cause = self._text(MESSAGE_ADDRESS, length) if number else ""
        entries = struct.iter_unpack("<I", self.read(STACK_ADDRESS, STACK_END - STACK_ADDRESS))
        stack = [self._program.sites[site] for (site,) in takewhile(any, entries)]
        return Failure(kind, cause, stack, self._program.file)

    def read(self, address: int, length: int) -> bytes:
        return bytes(self._exports["memory"].read(self._store, address, address + length))

    def write(self, address: int, data: bytes) -> None:
        self._exports["memory"].write(self._store, data, address)

    def _text(self, address: int, length: int) -> str:
        return self.read(address, 2 * length).decode("utf-16-le", "replace")

    def output(self) -> str:
        """All that `Console` has written."""
        if "output" not in self._exports:
            return ""
        return self._text(*self.call("output"))

    @property
    def steps(self) -> int:
        return int(self._exports["steps"].value(self._store))

    @steps.setter
    def steps(self, steps: int) -> None:
        self._exports["steps"].set_value(self._store, steps)


def _native_kind(trap: wasmtime.Trap | wasmtime.WasmtimeError) -> str | None:
    """For the failures that wasmtime notices before the program does."""
    code = trap.trap_code if isinstance(trap, wasmtime.Trap) else None
    if code == wasmtime.TrapCode.STACK_OVERFLOW:
        return "stack"
    return "clock" if code == wasmtime.TrapCode.INTERRUPT else None
