"""The demo's run: every player goes through the real client, loop and grader."""

from pathlib import Path

from playproof import api
from playproof.demo.players import ACTS, BUDGET
from playproof.demo.recording import load_recording
from playproof.demo.script import in_order
from playproof.demo.server import ScriptedServer
from playproof.errors import PlayproofError
from playproof.runner.watcher import Watcher
from playproof.tasks import load_task


def play(out: Path, watcher: Watcher | None = None) -> None:
    """Plays the one trial of each player, unless `out` holds it."""
    tasks = {name: load_task(name) for name in dict.fromkeys(act.task for act in ACTS)}
    recording = load_recording()
    players = {act.name: in_order(*act.script(tasks[act.task])) for act in ACTS}
    players[recording.name] = in_order(*recording.replies)
    casts = [(task, [act.name for act in ACTS if act.task == task], BUDGET) for task in tasks]
    casts.append((recording.task, [recording.name], recording.budget))
    with ScriptedServer(players, recordings=[recording.name]) as server:
        for task, names, budget in casts:
            summary = api.run(
                url=server.url,
                setups=[{"name": name, "model": name} for name in names],
                tasks=task,
                trials=1,
                max_rounds=budget.rounds,
                max_tokens=budget.tokens,
                jobs=2,
                out=out,
                watcher=watcher,
            )
            if summary.problems:
                raise PlayproofError(summary.problems[0])
