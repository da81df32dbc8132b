"""A trial's file: one event a line, only ever appended to. A line counts once its newline is written."""

import re
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from playproof.errors import PlayproofError
from playproof.records.events import AnyEvent, TrialStarted
from playproof.records.trial import Trial

_decoder: msgspec.json.Decoder[AnyEvent] = msgspec.json.Decoder(AnyEvent)


def read_trial(path: Path) -> Trial | None:
    """None when not even the first event was written whole."""
    return _parse(path, _whole_lines(path.read_bytes()))


def _whole_lines(data: bytes) -> bytes:
    return data[: data.rfind(b"\n") + 1]


def _parse(path: Path, lines: bytes) -> Trial | None:
    trial = None
    for number, line in enumerate(lines.splitlines(), 1):
        try:
            event = _decoder.decode(line)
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


class Journal:
    """Writes one trial and keeps `trial` in step with it."""

    def __init__(self, trial: Trial, write: Callable[[AnyEvent], None]) -> None:
        self.trial = trial
        self._write = write

    @classmethod
    def open(cls, path: Path, started: TrialStarted) -> "Journal":
        """Begins the file, or goes on after its last whole line. The caller holds the folder's lock."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            lines = _whole_lines(file.read())
            file.truncate(len(lines))
        trial = _parse(path, lines)
        if trial is None:
            started.at = time.time()
            _append(path, started)
        return cls(trial or Trial(started, path=path), lambda event: _append(path, event))

    def append(self, event: AnyEvent) -> None:
        event.at = event.at or round(time.time(), 3)
        self._write(event)
        self.trial.apply(event)


def _append(path: Path, event: AnyEvent) -> None:
    with path.open("ab") as file:
        file.write(msgspec.json.encode(event) + b"\n")


def slug(text: str) -> str:
    """Part of a file name that is valid on every system."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:48].strip("-") or "x"
