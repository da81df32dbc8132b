"""Runs a console program: one with `void Main()`."""

from msgspec import Struct

from playproof.arcade.machine import Failure, Module, on_deep_stack
from playproof.scsharp import Source, compile_program

# Some tens of seconds of work.
CONSOLE_STEPS = 10_000_000_000
# Some hundredths of a second.
QUICK_STEPS = 1_000_000


class ConsoleRun(Struct, frozen=True):
    output: str
    failure: Failure | None


def run_console(source: Source, steps: int = CONSOLE_STEPS) -> ConsoleRun:
    """Raises `CompileError` if it doesn't compile.

    Most programs end sooner than compiling them in full would take, so a draft runs first. If that fails or takes long,
    the program starts again, which nobody can tell: a run is repeatable and touches nothing outside.
    """
    quick = run_once(source, min(steps, QUICK_STEPS), draft=True)
    return run_once(source, steps) if quick.failure else quick


def run_once(source: Source, steps: int, draft: bool = False) -> ConsoleRun:
    program = compile_program(source, calls=["Main"], draft=draft)
    return run_module(Module(program, has_watchdog=False), steps)


def run_module(module: Module, steps: int) -> ConsoleRun:
    return on_deep_stack(_run, module, steps)


def _run(module: Module, steps: int) -> ConsoleRun:
    with module.instance() as instance:
        instance.steps = steps
        try:
            instance.call("init")
            instance.call("Main")
        except Failure as failure:
            return ConsoleRun(instance.output(), failure)
        return ConsoleRun(instance.output(), None)
