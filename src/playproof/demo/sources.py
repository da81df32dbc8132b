"""The code that scripted players write: each task's reference game, in parts or with its known faults."""

import difflib
import re
from collections.abc import Collection

from playproof.demo.script import call
from playproof.records.chat import ToolCall
from playproof.tasks import APP_FILE, Task, reference
from playproof.tasks.files import read_text
from playproof.tasks.patches import apply_patch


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


def edits(before: str, after: str) -> list[ToolCall]:
    """A call for each place in which two versions differ, last place first, so that the line numbers hold."""
    old, new = before.splitlines(), after.splitlines()
    changes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(1)
    calls = []
    for group in reversed(list(changes)):
        (_, first, _, start, _), (_, _, last, _, end) = group[0], group[-1]
        old_text, new_text = "\n".join(old[first:last]), "\n".join(new[start:end])
        if before.count(old_text) == 1:
            calls.append(call("EditFile", old_text=old_text, new_text=new_text))
        else:
            calls.append(call("ReplaceLines", first=first + 1, last=last, text=new_text))
    return calls


def fenced(source: str) -> str:
    return f"```csharp\n{source}```"
