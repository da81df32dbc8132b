"""A trial's file: one event a line, only ever appended to. A line counts once its newline is written."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from playproof.errors import PlayproofError
from playproof.records.events import AnyEvent, TrialStarted
from playproof.records.trial import Trial

decode_event: Callable[[bytes], AnyEvent] = msgspec.json.Decoder(AnyEvent).decode


class RecordingError(PlayproofError):
    """An event could not be stored or passed on, so nothing more may happen in its trial."""


class Journal:
    """Stores a trial's events and keeps `trial` in step with them."""

    def __init__(self, trial: Trial, store: Callable[[bytes], object]) -> None:
        self.trial = trial
        self.listener: Callable[[Trial, AnyEvent], None] | None = None
        self._store = store
        self._broken: RecordingError | None = None

    @classmethod
    def open(cls, path: Path, started: TrialStarted) -> "Journal":
        """Begins the file, or goes on after its last whole line. The caller holds the folder's lock."""
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a+b") as file:
                file.seek(0)
                lines = whole_lines(file.read())
                file.truncate(len(lines))
        trial = parse_trial(lines, path)
        if trial is None:
            _append(path, _line(started))
        return cls(trial or Trial(started, path=path), lambda line: _append(path, line))

    def append(self, event: AnyEvent) -> None:
        # A failed write may have left half a line, and another line after it would damage the file.
        if self._broken:
            raise self._broken
        try:
            self._store(_line(event))
        except RecordingError as error:
            self._broken = error
            raise
        self.trial.apply(event)
        if self.listener:
            try:
                self.listener(self.trial, event)
            except Exception as error:
                raise RecordingError(f"The run's watcher failed: {error!r}") from error


def read_trial(path: Path) -> Trial | None:
    """None when not even the first event was written whole."""
    return parse_trial(path.read_bytes(), path)


def parse_trial(data: bytes, path: Path | None = None) -> Trial | None:
    trial = None
    for number, line in enumerate(whole_lines(data).splitlines(), 1):
        try:
            event = decode_event(line)
            if trial:
                trial.apply(event)
            elif isinstance(event, TrialStarted):
                trial = Trial(event, path=path)
            else:
                raise ValueError("a trial begins with trial_started")
        except (ValueError, IndexError) as error:
            raise PlayproofError(
                f"{path} is damaged at line {number} ({error}). Restore it from a copy, or move it out of the folder."
            ) from None
    return trial


def whole_lines(data: bytes) -> bytes:
    return data[: data.rfind(b"\n") + 1]


def _line(event: AnyEvent) -> bytes:
    event.at = event.at or round(time.time(), 3)
    return msgspec.json.encode(event) + b"\n"


def _append(path: Path, line: bytes) -> None:
    with writing(path), path.open("ab") as file:
        file.write(line)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = "Mend that and run the same command again; no finished round is lost."
        raise RecordingError(f"Can't write {path}: {error.strerror}. {cure}") from None
