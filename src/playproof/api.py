"""The Python API, which the commands call too."""

import asyncio
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from playproof import tasks
from playproof.records import Build, CallProtocol, Grade
from playproof.runner.watcher import Watcher

if TYPE_CHECKING:
    from playproof.analysis.results import Results
    from playproof.runner.sweep import RunSummary

__all__ = ["RunOptions", "Watcher", "grade", "load_results", "run"]

StrPath = str | PathLike[str]
T = TypeVar("T")


class RunOptions(TypedDict, total=False):
    """The keys of a bench.toml, described in docs/configuration.md."""

    url: str | Sequence[str]
    model: StrPath
    name: str
    mode: str | Sequence[str]
    sampling: dict[str, Any]
    labels: dict[str, str]
    api_key_env: str
    protocol: CallProtocol
    agent: str
    build: Build | Sequence[Build]
    command: str | Sequence[str]
    start_timeout: str | float
    ctx: int
    gpu_layers: int
    chat_template: StrPath
    setups: Sequence[dict[str, Any]]
    agents: dict[str, dict[str, Any]]
    tasks: StrPath | Sequence[StrPath]
    trials: int
    until_settled: int
    out: StrPath
    jobs: int
    cluster: str
    max_rounds: int
    max_tokens: int
    time_limit: str | float
    vary: bool
    reset_failed: bool
    probe: bool


def run(bench: StrPath | None = None, *, watcher: Watcher | None = None, **options: Unpack[RunOptions]) -> "RunSummary":
    """Plays every trial that `out` lacks, of the setups in a bench.toml or in the options, and waits for the end.

    Raises UsageError for wrong input and PlayproofError when the run can't begin or be recorded. Trials that a
    server's failure left unscored are in the summary's `problems`; the same call resumes them.
    """
    from playproof.runner.config import load_bench

    plan = load_bench(None if bench is None else Path(bench).expanduser(), options)
    from playproof.runner.sweep import run_bench

    return _wait_for(run_bench(plan, watcher or Watcher()))


def grade(task: StrPath, solution: StrPath, *, phase: int | None = None, variant: int = 0) -> Grade:
    """Grades the file or folder `solution` with the hidden tests of a task, given by its name or its folder."""
    loaded = tasks.load_task(task if isinstance(task, str) else Path(task), variant)
    return tasks.grade(loaded, tasks.read_work(loaded, Path(solution).expanduser()), phase)


def load_results(*folders: StrPath) -> "Results":
    """All that a report shows of one or more runs, merged: the verdict, the standings and every trial."""
    from playproof.report import load

    return load(folders)


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _wait_on_a_thread(work)
    return asyncio.run(work)


def _wait_on_a_thread(work: Coroutine[Any, Any, T]) -> T:
    """For a caller whose own event loop is running, as in a notebook."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)
    finally:
        loop.close()
