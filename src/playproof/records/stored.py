"""Trials that stay on the disk, so that memory doesn't grow with what their models wrote."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from playproof.records.events import Regraded, TrialEnded, TrialStarted
from playproof.records.folder import read_manifest, trial_files
from playproof.records.journal import decode_event, parse_trial, whole_lines
from playproof.records.trial import Trial


class StoredTrial(Trial):
    """Holds how a trial began and ended, and reads the rest from its file on demand. Later events don't change it."""

    def __init__(self, path: Path, started: TrialStarted, size: int) -> None:
        self.path, self.started, self.task, self.ended = path, started, started.task, None
        self._file, self._size = path.absolute(), size

    @classmethod
    def of(cls, trial: Trial) -> "StoredTrial":
        """For a trial that was just written."""
        assert trial.path
        stored = cls(trial.path, trial.started, trial.path.stat().st_size)
        stored.task, stored.ended, stored.score, stored.seconds = trial.task, trial.ended, trial.score, trial.seconds
        return stored

    @cached_property
    def score(self) -> float | None:
        return super().score

    @cached_property
    def seconds(self) -> float:
        return super().seconds

    def __getattr__(self, name: str) -> Any:
        if name not in ("phases", "versions", "outages", "resumes"):
            raise AttributeError(name)
        return getattr(_whole(self), name)


@lru_cache(maxsize=1)
def _whole(trial: StoredTrial) -> Trial | None:
    return parse_trial(trial._file.read_bytes()[: trial._size], trial.path)


def stored_trial(path: Path) -> StoredTrial | None:
    """None when there is no file, or not even its first event was written whole."""
    data = whole_lines(path.read_bytes()) if path.exists() else b""
    if not data:
        return None
    try:
        return _from_both_ends(path, data)
    except ValueError:
        parse_trial(data, path)  # Raises, and names the damaged line.
        raise


def stored_trials(folder: Path) -> Iterator[StoredTrial]:
    read_manifest(folder)
    return filter(None, map(stored_trial, trial_files(folder)))


def _from_both_ends(path: Path, data: bytes) -> StoredTrial:
    """Only regrades can follow the end of a trial, unless it was resumed."""
    started = decode_event(data[: data.index(b"\n")])
    if not isinstance(started, TrialStarted):
        raise ValueError("a trial begins with trial_started")
    trial, end, tasks = StoredTrial(path, started, len(data)), len(data), []
    while True:
        start = data.rfind(b"\n", 0, end - 1) + 1
        event, end = decode_event(data[start:end]), start
        if not isinstance(event, Regraded):
            break
        tasks.append(event.task)
    trial.task = tasks[0] if tasks else started.task
    trial.ended = event if isinstance(event, TrialEnded) else None
    return trial
