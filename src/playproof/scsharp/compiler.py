"""The compiler's stages, end to end."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from playproof.scsharp.check.program import check_program
from playproof.scsharp.check.reuse import kept_library
from playproof.scsharp.check.symbols import APP, Unit
from playproof.scsharp.check.world import World
from playproof.scsharp.diagnostics import Code, CompileError, CompilerFault, error
from playproof.scsharp.emit.module import emit_program
from playproof.scsharp.program import Program
from playproof.scsharp.source import Source


def compile_program(
    source: Source,
    *,
    calls: Sequence[str] = (),
    exports: Sequence[str] = (),
    tests: bool = False,
    hidden: Source | None = None,
    required: Source | None = None,
    trusted: bool = False,
    draft: bool = False,
) -> Program:
    """Raises `CompileError` for the program's mistakes, and `CompilerFault` for ours.

    The module exports `init`, which runs the global initialisers, and also:

    - `calls`: functions that the program must have, such as "Main";
    - `exports`: static methods of the library, such as "Host.Step";
    - with `tests`, the program's own [Test] functions, each as "test:Name";
    - with `hidden`, that file's tests instead. Of the program they see only the globals that `required` declares.

    A `trusted` program may use the library's internal members. A `draft` is quick to compile, since it has no collector
    and can't say why it fails: it traps, as it does when it has used much memory.
    """

    def stages() -> Program:
        with kept_library() as kept:
            world = World(Unit(APP, source, trusted), kept)
            return emit_program(check_program(world, calls, exports, tests, hidden, required), draft)

    try:
        with _python_collector_paused():
            return stages()
    except (CompileError, CompilerFault):
        raise
    except RecursionError:
        raise error(source, 0, Code.LIMIT, "the program's declarations depend on each other too deeply") from None
    except Exception as fault:
        raise CompilerFault(
            f"The SC# compiler failed on {source.name}, which is Playproof's fault: {fault!r}"
        ) from fault


@contextmanager
def _python_collector_paused() -> Iterator[None]:
    """All that a compilation makes lives until it ends, so looking for garbage before then only costs time."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
