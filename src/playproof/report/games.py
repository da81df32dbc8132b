"""The versions of a trial that can be played in the page, and their compiled form."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import msgspec

from playproof.analysis.timeline import best_change, timeline
from playproof.records import Phase, Trial
from playproof.records.grades import BUILD

GAMES_WORTH_A_PROCESS = 15


class Game(msgspec.Struct, frozen=True):
    label: str
    version: int
    score: float
    file: str
    source: str

    @property
    def key(self) -> str:
        """Equal for equal code, which is compiled and stored once."""
        return hashlib.sha256(self.source.encode()).hexdigest()[:16]


def games_of(trial: Trial, phase: Phase) -> list[Game]:
    """The final version and, if an earlier one was better, the best. Only those that build."""
    if trial.task.workspace != "app":
        return []
    versions = {phase.versions[-1]: "Final"}
    if best := best_change(timeline(phase)):
        versions.setdefault(best.version, "Best")
    return [
        Game(label, version, grade.score, *next(iter(trial.versions[version].items())))
        for version, label in versions.items()
        if (grade := phase.grades.get(version)) and trial.versions[version]
        if all(result.passed for result in grade.results if result.name == BUILD)
    ]


def compile_games(games: Iterable[Game], processes: int) -> dict[str, str]:
    """The player's bundle by key. A game that today's compiler refuses is left out."""
    distinct = {game.key: game for game in games}
    processes = min(processes, len(distinct) // GAMES_WORTH_A_PROCESS)
    if processes > 1:
        with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
            bundles = list(pool.map(_bundle, distinct.values()))
    else:
        bundles = list(map(_bundle, distinct.values()))
    return {key: bundle for key, bundle in zip(distinct, bundles, strict=True) if bundle}


def _bundle(game: Game) -> str | None:
    from playproof.arcade.page import game_bundle
    from playproof.scsharp import CompileError, CompilerFault, Source

    try:
        return game_bundle(Source(game.file, game.source))
    except (CompileError, CompilerFault):
        return None
