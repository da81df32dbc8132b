"""A run's folder: `manifest.json` and a file for each trial under `trials/`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from playproof.errors import PlayproofError, UsageError
from playproof.records.base import Record
from playproof.records.events import TrialStarted
from playproof.records.journal import Journal, read_trial, writing
from playproof.records.trial import Trial

FORMAT = 1
MANIFEST = "manifest.json"


class Invocation(Record):
    """One command that worked on the folder."""

    at: float
    playproof: str
    machine: dict[str, str] = {}
    """Of the machine that ran the harness, which need not be the one that ran the model."""


class Manifest(Record):
    format: int
    invocations: list[Invocation] = []


class Run(msgspec.Struct):
    path: Path
    manifest: Manifest
    trials: list[Trial]
    """In the order in which they began; unfinished ones included."""


def load_run(path: Path) -> Run:
    manifest = read_manifest(path)
    trials = [trial for file in trial_files(path) if (trial := read_trial(file))]
    return Run(path, manifest, sorted(trials, key=lambda trial: trial.started.at))


def trial_files(folder: Path) -> list[Path]:
    """Not the `._` files that macOS leaves beside them in an archive or on a stick."""
    return sorted(folder.glob("trials/*/[!.]*.jsonl"))


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        inside = min((trials.parent for trials in folder.glob("*/trials")), default=None)
        cure = f"Did you mean {inside}?" if inside else "Name the folder that `run --out` wrote."
        raise UsageError(f"{folder} is not a run: it has no {MANIFEST}. {cure}")
    try:
        manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
    except ValueError as error:
        raise UsageError(f"{path} is not the manifest of a run ({error}). Name another folder.") from None
    if manifest.format > FORMAT:
        raise UsageError(f"{folder} has format {manifest.format}, and this release reads {FORMAT}. Upgrade Playproof.")
    return manifest


class RunFolder:
    """A folder that this process alone may write, from `open_folder`."""

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest

    def trial_path(self, started: TrialStarted) -> Path:
        setup = f"{slug(started.setup.model)}-{started.setup.id}"
        return self.path / "trials" / setup / f"{slug(started.task.name)}-{started.number}-{started.id}.jsonl"

    def journal(self, started: TrialStarted) -> Journal:
        return Journal.open(self.trial_path(started), started)

    def note(self, invocation: Invocation) -> None:
        self.manifest.invocations.append(invocation)
        self.save_manifest()

    def save_manifest(self) -> None:
        draft = self.path / f"{MANIFEST}.tmp"
        with writing(self.path):
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.manifest)) + b"\n")
            draft.replace(self.path / MANIFEST)


@contextmanager
def open_folder(path: Path) -> Iterator[RunFolder]:
    """Creates the folder if need be, and locks it. The system frees the lock of a killed process."""
    import filelock

    lock = filelock.FileLock(path / ".lock", blocking=False, thread_local=False)
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except filelock.Timeout:
            cure = "Wait for it, or use another --out."
            raise PlayproofError(f"Another playproof is writing to {path}. {cure}") from None
    try:
        known = (path / MANIFEST).exists()
        folder = RunFolder(path, read_manifest(path) if known else Manifest(FORMAT))
        if not known:
            folder.save_manifest()
        yield folder
    finally:
        lock.release()


def slug(text: str) -> str:
    """Part of a file name that is valid on every system."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:48].strip("-") or "x"
