"""The versions of a trial that can be played in the page, and their compiled form."""

import hashlib
import re
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import msgspec

from playproof.analysis.timeline import best_version
from playproof.records import Phase, Trial
from playproof.records.grades import BUILD

GAMES_WORTH_A_PROCESS = 15

_GAME_IN_A_PAGE = re.compile(rb'id="game-([0-9a-f]{16})">([ -;=-~]+)</script>')
"""A bundle is printable ASCII without a `<`."""


class Game(msgspec.Struct, frozen=True):
    label: str
    version: int
    score: float
    key: str
    """Equal for equal code and an equal compiler, so such a game is compiled and stored once."""


def games_of(trial: Trial, phase: Phase) -> list[Game]:
    """The final version and, if an earlier one was better, the best. Only those that build."""
    if trial.task.workspace != "app":
        return []
    labels = {phase.versions[-1]: "Final"}
    labels.setdefault(best_version(phase), "Best")
    return [
        Game(label, version, grade.score, _key(trial.versions[version]))
        for version, label in labels.items()
        if (grade := phase.grades.get(version)) and trial.versions[version]
        if all(result.passed for result in grade.results if result.name == BUILD)
    ]


class Shelf:
    """The player's bundles by key, in a scratch folder so that memory doesn't grow with them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __contains__(self, key: str) -> bool:
        return (self._folder / key).exists()

    def bundles(self, games: Iterable[Game]) -> dict[str, str]:
        return {game.key: (self._folder / game.key).read_text(encoding="utf-8") for game in games}

    def take_from(self, pages: Iterable[Path]) -> None:
        """The report that is being replaced holds most of the games already, so there is no cache to keep."""
        for page in filter(Path.is_file, pages):
            for key, bundle in _GAME_IN_A_PAGE.findall(page.read_bytes()):
                (self._folder / key.decode()).write_bytes(bundle)

    def compile_missing(self, trials: Iterable[Trial], processes: int) -> None:
        """A game that today's compiler refuses is left out."""
        missing = {
            self._folder / game.key: trial.versions[game.version]
            for trial in trials
            for phase in trial.phases
            for game in games_of(trial, phase)
            if game.key not in self
        }
        processes = min(processes, len(missing) // GAMES_WORTH_A_PROCESS)
        if processes > 1:
            with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
                list(pool.map(_compile, missing, missing.values()))
        else:
            for target, files in missing.items():
                _compile(target, files)


def _compile(target: Path, files: dict[str, str]) -> None:
    from playproof.arcade.page import game_bundle
    from playproof.scsharp import CompileError, CompilerFault, Source

    [(name, text)] = files.items()
    with suppress(CompileError, CompilerFault):
        target.write_text(game_bundle(Source(name, text)), encoding="utf-8")


def _key(files: dict[str, str]) -> str:
    return hashlib.sha256(_compiler_digest() + msgspec.json.encode(files)).hexdigest()[:16]


@cache
def _compiler_digest() -> bytes:
    """Of the source, as a checkout's compiler changes while its release number stays."""
    packages = (Path(__file__).parents[1] / name for name in ("scsharp", "arcade"))
    files = sorted(file for package in packages for file in package.rglob("*.*") if file.suffix != ".pyc")
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
