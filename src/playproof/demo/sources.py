"""The code that scripted players write: each task's reference game, in parts or with its known faults."""

import re
from collections.abc import Collection
from itertools import takewhile

from playproof.demo.script import call
from playproof.records.chat import ToolCall
from playproof.tasks import APP_FILE, Task, reference
from playproof.tasks.files import read_text
from playproof.tasks.patches import apply_patch

_QUOTED_LINES = 12


def game(task: Task, *faults: str) -> str:
    """The reference game, with the known faults of these names in it."""
    files = reference(task)
    for name in faults:
        files = apply_patch(files, read_text(task.folder / "faults" / f"{name}.patch"), name)
    return files[APP_FILE]


def without(source: str, functions: Collection[str]) -> str:
    """The game before these functions were written: they are gone, and so is each line that calls one."""
    for name in functions:
        source = re.sub(rf"^void {name}\(.*\n\{{\n(?:(?!\}}).*\n)*\}}\n\n", "", source, flags=re.MULTILINE)
        source = re.sub(rf"^.*\b{name}\(.*\n", "", source, flags=re.MULTILINE)
    return source


def create(source: str) -> ToolCall:
    return call("CreateFile", content=source)


def edit(before: str, after: str) -> ToolCall:
    """One call that changes all that differs between two versions, with a line of context on each side."""
    old, new = before.split("\n"), after.split("\n")
    start = max(0, _shared(old, new) - 1)
    kept = max(0, _shared(old[:start:-1], new[:start:-1]) - 1)
    old, new = old[start : len(old) - kept], new[start : len(new) - kept]
    if len(old) <= _QUOTED_LINES and any(old) and before.count("\n".join(old)) == 1:
        return call("EditFile", old_text="\n".join(old), new_text="\n".join(new))
    return call("ReplaceLines", first=start + 1, last=start + len(old), text="\n".join(new))


def _shared(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))


def fenced(source: str) -> str:
    return f"```csharp\n{source}```"
