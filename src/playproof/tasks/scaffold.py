"""Starts a user's own task from a small one that works."""

from pathlib import Path

from playproof.errors import UsageError
from playproof.tasks.files import files_under, read_text
from playproof.tasks.task import builtin_names

TEMPLATE = Path(__file__).parent / "template"


def create_task(folder: Path) -> list[Path]:
    """Returns the files that it wrote."""
    if folder.resolve().name in builtin_names():
        raise UsageError(f"{folder.resolve().name} is the name of a built-in task. Choose another.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} already exists. Choose another name, or remove it first.")
    written = []
    for original in files_under(TEMPLATE):
        copy = folder / original.relative_to(TEMPLATE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(read_text(original), encoding="utf-8", newline="\n")
        written.append(copy)
    return written
