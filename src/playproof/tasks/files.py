"""Reading the text files of a task or of a model's work."""

from collections.abc import Mapping
from pathlib import Path

from playproof.errors import UsageError

Files = Mapping[str, str]
"""A version of the work: text by relative path, with forward slashes. Empty when nothing was written."""

APP_FILE = "app.scs"
"""The one file of an app workspace."""


def read_text(path: Path) -> str:
    """The file's text, the same whatever its line endings and with or without a byte order mark."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}. Check the path.") from None


def files_under(folder: Path) -> list[Path]:
    """Every file in a folder and below, in the same order on every system, less what tools leave behind."""
    found = [(path.relative_to(folder).parts, path) for path in folder.rglob("*") if path.is_file()]
    return [path for parts, path in sorted(found) if not any(_is_litter(part) for part in parts)]


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.endswith("~") or name == "__pycache__"
