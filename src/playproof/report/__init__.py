"""The HTML report, Markdown and the exports. Each is a view of `analysis.results.Results`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from playproof.analysis.results import Results, analyse
from playproof.records.stored import stored_trials

__all__ = ["Results", "load", "write_html"]


def load(folders: Iterable[str | PathLike[str]]) -> Results:
    """The results of one or more runs, merged."""
    return analyse(trial for folder in folders for trial in stored_trials(Path(folder).expanduser()))


def write_html(results: Results, path: Path, processes: int = 1) -> Path:
    """Write the report as one file or, past a size, as a folder beside it. Returns the page to open.

    `processes` share the compiling of many games. They import the main module again, so a script must guard its work.
    """
    from playproof.report.site import write_site

    return write_site(results, path, processes)
