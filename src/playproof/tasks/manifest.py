"""A task's task.toml."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from playproof.errors import UsageError
from playproof.tasks.tables import Positive, Table, Text, convert_table, read_toml

MANIFEST = "task.toml"

WorkspaceKind = Literal["app", "shell"]
Value = bool | int | str
Choices = dict[str, tuple[Value, ...]]


class PhaseEntry(Table, frozen=True):
    title: Text
    folder: Text
    """Holds the phase's prompt, tests and reference."""
    retires: tuple[str, ...] = ()
    """Earlier phases' tests that stop counting here, because this phase changes their rule."""


class Solution(Table, frozen=True):
    """A solution that was written from the prompt alone."""

    path: Text
    author: Text
    phase: Positive | None = None
    """The last phase that it solves; by default, the task's last."""
    variant: Annotated[int, msgspec.Meta(ge=0)] = 0


class Fault(Table, frozen=True):
    """A known mistake, as a unified diff against a phase's reference."""

    patch: Text
    description: Text
    fails: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    by_chance: tuple[str, ...] = ()
    """Those of `fails` that pass under some seeds."""
    phase: Positive = 1


class Equivalent(Table, frozen=True):
    """Mutants of the reference that break no rule, so that no fair test can catch them."""

    function: Text
    changes: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """As `task validate` prints them."""
    reason: Text


class Manifest(Table, frozen=True):
    title: Text
    summary: Text
    min_context: Positive
    """The smallest context window, in tokens, in which the task is fair."""
    workspace: WorkspaceKind = "app"
    phases: tuple[PhaseEntry, ...] = ()
    """Without any, the task has one phase, whose files stand beside the manifest."""
    parameters: Choices = {}
    """Numbers and keys that variants change. The first of each list is variant 0's."""
    switches: Choices = {}
    """The same for choices between rules."""
    solutions: tuple[Solution, ...] = ()
    faults: tuple[Fault, ...] = ()
    equivalent: tuple[Equivalent, ...] = ()

    @property
    def has_variants(self) -> bool:
        return bool(self.parameters or self.switches)


def read_manifest(path: Path) -> Manifest:
    data = read_toml(path)
    # msgspec doesn't name the key of a wrong value in a table of free keys, so these are checked first.
    for table in ("parameters", "switches"):
        for name, values in data[table].items() if isinstance(data.get(table), dict) else ():
            is_plain = isinstance(values, list) and all(isinstance(value, Value) for value in values)
            if not is_plain or len(set(values)) < max(2, len(values)):
                raise UsageError(
                    f"{path}: the key `{table}.{name}` has a wrong value. "
                    "Write a list of two or more different whole numbers, texts or truth values."
                )
    manifest = convert_table(data, Manifest, str(path))
    if both := sorted(manifest.parameters.keys() & manifest.switches.keys()):
        raise UsageError(f"{path}: the key `switches.{both[0]}` is also a parameter. Rename one.")
    if manifest.has_variants and manifest.workspace != "app":
        table = "parameters" if manifest.parameters else "switches"
        raise UsageError(f"{path}: the key `{table}` is for games in SC#; a terminal task has no variants. Remove it.")
    return manifest
