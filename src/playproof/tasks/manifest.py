"""A task's task.toml."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from playproof.tasks.tables import Positive, Table, Text, convert_table, read_toml

MANIFEST = "task.toml"

WorkspaceKind = Literal["app", "shell"]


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
    solutions: tuple[Solution, ...] = ()
    faults: tuple[Fault, ...] = ()
    equivalent: tuple[Equivalent, ...] = ()


def read_manifest(path: Path) -> Manifest:
    return convert_table(read_toml(path), Manifest, str(path))
