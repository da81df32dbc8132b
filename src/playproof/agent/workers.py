"""Compiling and grading in child processes. A thread would hold the interpreter's lock, and so delay every stream.

The standard library's process pool is not used: its workers run the caller's script again, and outlive a killed parent.
"""

import asyncio
import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from playproof.tasks import GradingFault

P = ParamSpec("P")
T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_idle: deque["_Worker"] = deque()


class Workers:
    def __init__(self, most: int) -> None:
        self._turns = ThreadPoolExecutor(most, "worker")

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> tuple[T, float]:
        """The function's result, and the seconds that it took without the wait for a free worker."""
        job = _Job(partial(function, *args, **kwargs))
        try:
            result, error, seconds = await asyncio.wrap_future(self._turns.submit(job.run))
        except asyncio.CancelledError:
            job.cancel()
            raise
        if error:
            raise error
        return result, seconds


# Half the cores are left to the streams, and to a model that runs on this machine.
in_worker = Workers(max(1, min(4, CORES // 2))).run


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-BPm" if sys.dont_write_bytecode else "-Pm", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,  # Ctrl-C is the parent's to handle.
        )

    def ask(self, work: Callable[[], object]) -> Any:
        assert self.process.stdin and self.process.stdout
        pickle.dump((Path.cwd(), work), self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def stop(self) -> None:
        with contextlib.suppress(BrokenPipeError), self.process:
            self.process.kill()


class _Job:
    def __init__(self, work: Callable[[], object]) -> None:
        self._work = work
        self._worker: _Worker | None = None
        self._lock = threading.Lock()

    def run(self) -> Any:
        self._worker = worker = _free_worker()
        try:
            return worker.ask(self._work)
        except (EOFError, OSError, pickle.UnpicklingError):
            worker.stop()
            raise GradingFault("The process that compiles and grades was ended. Check the machine's memory.") from None
        finally:
            with self._lock:
                if self._worker:
                    _idle.append(worker)
                else:
                    worker.stop()
                self._worker = None

    def cancel(self) -> None:
        with self._lock:
            if self._worker:
                self._worker.process.kill()
                self._worker = None


def _free_worker() -> _Worker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.stop()
        return worker
    return _Worker()


@atexit.register
def _stop_workers() -> None:
    while _idle:
        _idle.pop().stop()


def _serve() -> None:
    """Ends with its parent, whose end closes the pipes."""
    with contextlib.suppress(EOFError, BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        while True:
            folder, work = pickle.load(sys.stdin.buffer)
            began, result, error = time.monotonic(), None, None
            try:
                os.chdir(folder)
                result = work()
            except Exception as raised:
                error = raised
            pickle.dump((result, error, time.monotonic() - began), answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
