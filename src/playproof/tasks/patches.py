"""Known faults are unified diffs on a reference. Hunks are found by their text, so line numbers may drift."""

import re

from playproof.errors import UsageError
from playproof.tasks.files import Files, read_text
from playproof.tasks.grading import reference
from playproof.tasks.manifest import Fault
from playproof.tasks.task import Task


def faulty(task: Task, fault: Fault) -> Files:
    """The reference with the fault in it. Patches are written on variant 0, as `task show --reference` prints it."""
    path = task.folder / fault.patch
    return apply_patch(reference(task, fault.phase), read_text(path), str(path))


def apply_patch(files: Files, patch: str, origin: str) -> Files:
    patched = dict(files)
    _, *sections = re.split(r"^--- .*\n\+\+\+ ([^\t\n]*).*\n", patch, flags=re.MULTILINE)
    for name, section in zip(sections[::2], sections[1::2], strict=True):
        path = next(iter(files)) if len(files) == 1 else name.removeprefix("b/")
        if path not in files:
            raise UsageError(
                f"{origin} changes {path}, which the reference doesn't have. Use one of: {', '.join(files)}."
            )
        _, *hunks = re.split(r"^@@(?: -\S+ \+(\d+))?.*\n", section, flags=re.MULTILINE)
        lines = patched[path].split("\n")
        for number, (near, hunk) in enumerate(zip(hunks[::2], hunks[1::2], strict=True), 1):
            _apply_hunk(lines, hunk, int(near or 1) - 1, f"{origin}: hunk {number}")
        patched[path] = "\n".join(lines)
    if patched == files:
        raise UsageError(f"{origin} changes nothing. Write it with `diff -u`, from the reference to a faulty copy.")
    return patched


def _apply_hunk(lines: list[str], hunk: str, near: int, origin: str) -> None:
    # Editors strip the space from a blank line of context.
    marked = [line or " " for line in hunk.split("\n")]
    while marked and marked[-1].isspace():
        marked.pop()
    old = [line[1:].rstrip() for line in marked if line[0] in " -"]
    new = [line[1:] for line in marked if line[0] in " +"]
    bare = [line.rstrip() for line in lines]
    places = [at for at in range(len(lines)) if bare[at : at + len(old)] == old]
    if not places:
        raise UsageError(f"{origin} doesn't fit the reference. Write the patch again with `diff -u`.")
    at = min(places, key=lambda place: abs(place - near))
    lines[at : at + len(old)] = new
