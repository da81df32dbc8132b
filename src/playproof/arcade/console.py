"""Runs a console program: one with `void Main()`."""

from msgspec import Struct

from playproof.arcade.machine import Failure, Module, on_deep_stack
from playproof.scsharp import Source, compile_program

# Some tens of seconds of work.
CONSOLE_STEPS = 10_000_000_000


class ConsoleRun(Struct, frozen=True):
    output: str
    failure: Failure | None


def run_console(source: Source, steps: int = CONSOLE_STEPS) -> ConsoleRun:
    """Raises `CompileError` if it doesn't compile."""
    return on_deep_stack(_run, Module(compile_program(source, calls=["Main"]), has_watchdog=False), steps)


def _run(module: Module, steps: int) -> ConsoleRun:
    with module.instance() as instance:
        instance.steps = steps
        try:
            instance.call("init")
            instance.call("Main")
        except Failure as failure:
            return ConsoleRun(instance.output(), failure)
        return ConsoleRun(instance.output(), None)
