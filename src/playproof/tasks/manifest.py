"""A task's task.toml."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from playproof.errors import UsageError
from playproof.tasks.files import read_text

MANIFEST = "task.toml"

WorkspaceKind = Literal["app", "shell"]
Text = Annotated[str, msgspec.Meta(min_length=1)]
Positive = Annotated[int, msgspec.Meta(ge=1)]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table in which a misspelt key is an error."""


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
    """A mutant of the reference that breaks no rule, so that no fair test can catch it."""

    line: Text
    """The reference's line, without its indentation."""
    change: Text
    """The change, as `task validate` prints it."""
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


_TABLES: dict[str, type[Table]] = {
    "": Manifest,
    "phases": PhaseEntry,
    "solutions": Solution,
    "faults": Fault,
    "equivalent": Equivalent,
}


def read_manifest(path: Path) -> Manifest:
    try:
        return msgspec.convert(tomllib.loads(read_text(path)), Manifest)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Mend that line; text needs quotes around it.") from None
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {_explain(str(error))}") from None


def _explain(problem: str) -> str:
    """Turn msgspec's "Expected `int`, got `str` - at `$.faults[0].phase`" into the key and its cure."""
    cause, _, place = problem.partition(" - at `$.")
    place = re.sub(r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", place.rstrip("`"))
    field = re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", cause, re.DOTALL)
    if field is None:
        if place == "workspace":
            return 'the key `workspace` has a wrong value. Write "app" or "shell".'
        if "length >= 1" in cause:
            return f"the key `{place}` is empty. Give it a value."
        wanted = cause.replace("`", "").replace(" | null", "").replace("object", "table").replace("str", "text")
        return f"the key `{place}` has a wrong value ({wanted[0].lower()}{wanted[1:]}). Change it to what is expected."
    key = f"{place}.{field[2]}" if place else field[2]
    if field[1] == "missing required":
        return f"the key `{key}` is missing. Add a line `{field[2]} = ...`."
    known = _TABLES[place.partition("[")[0]].__struct_fields__
    if nearest := difflib.get_close_matches(field[2], known, n=1):
        return f"the key `{key}` is unknown. Did you mean `{nearest[0]}`?"
    if place and field[2] in Manifest.__struct_fields__:
        return f"the key `{key}` is unknown. Move `{field[2]}` above the first [[table]]."
    return f"the key `{key}` is unknown. Remove it, or use one of: {', '.join(known)}."
