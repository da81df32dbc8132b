"""Find out which local model, mode and quantisation can really work as a coding agent."""

from playproof.errors import PlayproofError, UsageError
from playproof.version import __version__

# `typing` itself is slow to import, and every command passes through here.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from playproof.api import Watcher, grade, load_results, run

__all__ = ["PlayproofError", "UsageError", "Watcher", "__version__", "grade", "load_results", "run"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'playproof' has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module("playproof.api"), name)


def __dir__() -> list[str]:
    return __all__
