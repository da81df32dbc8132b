"""The demo's run: every player goes through the real client, loop and grader."""

from pathlib import Path

from playproof import api
from playproof.demo.players import ACTS, ROUNDS
from playproof.demo.script import Player, in_order
from playproof.demo.server import ScriptedServer
from playproof.errors import PlayproofError
from playproof.runner.watcher import Watcher
from playproof.tasks import load_task


def play(out: Path, watcher: Watcher | None = None) -> None:
    """Plays one trial of each player that `out` lacks."""
    tasks = {name: load_task(name) for name in dict.fromkeys(act.task for act in ACTS)}
    players: dict[str, Player] = {act.name: in_order(*act.script(tasks[act.task])) for act in ACTS}
    casts = [(task, [act.name for act in ACTS if act.task == task], ROUNDS) for task in tasks]
    with ScriptedServer(players) as server:
        for task, names, rounds in casts:
            setups = [{"name": name, "model": name} for name in names]
            summary = api.run(
                url=server.url, setups=setups, tasks=task, trials=1, max_rounds=rounds, out=out, watcher=watcher
            )
            if summary.problems:
                raise PlayproofError(summary.problems[0])
