"""Trials that stay on the disk, so that a long run's memory doesn't grow with them."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from playproof.records.folder import trial_files
from playproof.records.journal import parse_trial, read_trial
from playproof.records.trial import Trial


class StoredTrial(Trial):
    """Holds how a trial began and ended, and reads the rest from its file on demand. Later events don't change it."""

    def __init__(self, trial: Trial) -> None:
        assert trial.path
        self.started, self.task, self.ended, self.path = trial.started, trial.task, trial.ended, trial.path
        self._score, self._seconds = trial.score, trial.seconds
        self._file, self._size = trial.path.resolve(), trial.path.stat().st_size

    @property
    def score(self) -> float | None:
        return self._score

    @property
    def seconds(self) -> float:
        return self._seconds

    def __getattr__(self, name: str) -> Any:
        if name not in ("phases", "versions", "outages", "resumes"):
            raise AttributeError(name)
        return getattr(_whole(self), name)


@lru_cache(maxsize=1)
def _whole(trial: StoredTrial) -> Trial | None:
    return parse_trial(trial._file.read_bytes()[: trial._size], trial.path)


def stored_trial(path: Path) -> StoredTrial | None:
    trial = read_trial(path) if path.exists() else None
    return StoredTrial(trial) if trial else None


def stored_trials(folder: Path) -> Iterator[StoredTrial]:
    return filter(None, map(stored_trial, trial_files(folder)))
