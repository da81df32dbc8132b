"""The hidden cases of a phase: its cases.toml."""

import functools
from pathlib import Path, PurePosixPath
from typing import Annotated

import msgspec

from playproof.errors import UsageError
from playproof.tasks.tables import Table, Text, convert_table, read_toml
from playproof.tasks.task import Phase

CASES = "cases.toml"

Seconds = Annotated[float, msgspec.Meta(gt=0, le=600)]


class Case(Table, frozen=True):
    name: Text
    description: Text
    tags: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    files: dict[str, str] = {}
    """Written into the workspace before the program runs."""
    stdout: str | None = None
    judge: str | None = None
    """Where many outputs are right: a Python file in the phase's folder, in place of `stdout`.

    It runs in the sandbox with the case's files, is given the path of the program's output and then `args`, and
    prints what is wrong, or nothing.
    """
    status: int = 0


class Scale(Table, frozen=True):
    """A cap on CPU time that follows the machine: `times` what the reference takes for one case."""

    case: Text
    times: Annotated[float, msgspec.Meta(ge=1, le=1000)]


class Cases(Table, frozen=True):
    command: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    cases: Annotated[tuple[Case, ...], msgspec.Meta(min_length=1)]
    cpu_seconds: Seconds | Scale = 2

    def named(self, name: str) -> Case:
        return next(case for case in self.cases if case.name == name)


def load_cases(phase: Phase) -> Cases:
    path = phase.folder / CASES
    return _read(path, path.stat().st_mtime_ns if path.exists() else 0)


@functools.lru_cache(maxsize=64)
def _read(path: Path, _modified: int) -> Cases:
    cases = convert_table(read_toml(path), Cases, str(path))
    names = [case.name for case in cases.cases]
    for case in cases.cases:
        if names.count(case.name) > 1:
            raise UsageError(f"{path}: two cases are called {case.name}. Rename one.")
        if (case.stdout is None) == (case.judge is None):
            raise UsageError(f"{path}: {case.name} needs either `stdout` or `judge`. Give exactly one.")
        for name in [*case.files, *filter(None, [case.judge])]:
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise UsageError(f"{path}: {case.name} names '{name}', outside its folder. Give a relative path.")
    if isinstance(cases.cpu_seconds, Scale) and cases.cpu_seconds.case not in names:
        raise UsageError(f"{path}: `cpu_seconds.case` is '{cases.cpu_seconds.case}'. Give the name of a case.")
    return cases
