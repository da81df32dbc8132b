"""Do server faults and kill -9 change any score?

Plays the same scripted trials twice through `playproof run`: undisturbed, then with a fault in a tenth of the requests
and the process killed at random moments. Fails unless every trial is the same in both, and no round that was recorded
at a kill is asked for again.

    python scripts/faults_and_kills.py [--trials 200] [--kills 20] [--task catch|sokoban]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playproof.demo.mishaps import at_random
from playproof.demo.script import Player, Turn, call, in_order
from playproof.demo.server import ScriptedServer
from playproof.records import ToolCall, Trial, load_run
from playproof.tasks import Task, load_task, reference

RoundKey = tuple[int, str, int]


def scripted_player(task: Task) -> Player:
    """Its seed decides how a phase goes, so that the trials differ in their scores and their ends."""

    def play(turn: Turn):
        phase = max(phase.number for phase in task.phases if phase.prompt.strip() in turn.prompt)
        name, code = next(iter(reference(task, phase).items()))
        stories = app_stories(code) if task.workspace == "app" else shell_stories(name, code)
        return in_order(*stories[(turn.seed + phase) % len(stories)])(turn)

    return play


def app_stories(code: str) -> list[list]:
    def edit(old: str, new: str) -> ToolCall:
        return call("EditFile", old_text=old, new_text=new)

    create, check, submit = call("CreateFile", content=f"{code}\n// end\n"), call("CheckApp"), call("SubmitApp")
    idle = edit("void AppFrame()", "void AppFrame() { }\nvoid Unused()")
    return [
        [create, edit("// end", "}"), submit, edit("\n}\n\n}\n", "\n}\n"), call("ViewFile"), check, submit],
        [create, check, edit("// end", "int;"), check],
        ["Thinking it over.", create, idle, idle, ToolCall("", "CheckApp", "{"), "Done."],
        [call("Write", text="x"), call("ViewFile"), "I can't."],
    ]


def shell_stories(name: str, code: str) -> list[list]:
    def bash(command: str) -> ToolCall:
        return call("bash", command=command)

    # The pieces make a right program only if every command takes effect exactly once.
    half = len(code) // 2
    pieces = [call("write", path="a", content=code[:half]), call("write", path="b", content=code[half:])]
    build = [*pieces, bash(f": > {name}"), bash(f"cat a >> {name}"), bash(f"cat b >> {name} && rm a b")]
    return [[*build, "Done."], [*build[:-1], "Done."], [*build, bash("ls")]]


def start(server: ScriptedServer, out: Path, options: argparse.Namespace) -> subprocess.Popen:
    flags = {"url": server.url, "task": options.task, "trials": options.trials, "jobs": options.jobs, "out": out}
    command = [sys.executable, "-m", "playproof", "run", *(f"--{key}={value}" for key, value in flags.items())]
    with out.with_suffix(".log").open("ab") as log:
        return subprocess.Popen(command, stdout=log, stderr=log)


def finish(process: subprocess.Popen, out: Path) -> dict[int, tuple]:
    if process.wait():
        sys.exit(f"The run failed:\n{out.with_suffix('.log').read_text()[-2000:]}")
    return {trial.number: fingerprint(trial) for trial in load_run(out).trials}


def fingerprint(trial: Trial) -> tuple:
    calls = [[(made.name, made.rejection, made.output) for made in round_.calls] for round_ in trial.rounds]
    return trial.score, trial.best_score, trial.end, calls, trial.versions, [phase.grades for phase in trial.phases]


def recorded_rounds(out: Path) -> set[RoundKey]:
    phases = ((trial.started.seed, phase) for trial in load_run(out).trials for phase in trial.phases)
    return {(seed, phase.started.prompt, round_.number) for seed, phase in phases for round_ in phase.rounds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"trials": 200, "kills": 20, "jobs": 8, "seed": 1, "task": "catch"}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    player, chance = scripted_player(load_task(options.task)), random.Random(options.seed)

    with tempfile.TemporaryDirectory() as scratch:
        calm, stormy = Path(scratch, "calm"), Path(scratch, "stormy")
        with ScriptedServer(player) as server:
            expected = finish(start(server, calm, options), calm)
        moments = sorted(chance.sample(range(1, len(server.requests) * 9 // 10), options.kills))

        kills = []
        with ScriptedServer(player, mishaps=at_random(0.1, options.seed)) as server:
            for moment in moments:
                process, earlier = start(server, stormy, options), len(server.requests)
                while len(server.requests) < max(moment, earlier + 1) and process.poll() is None:
                    time.sleep(0.002)
                time.sleep(chance.uniform(0, 0.03))
                if process.poll() is None:
                    process.kill()
                    process.wait()
                    time.sleep(0.2)  # A request of the dead process may still be on its way.
                    kills.append((len(server.requests), recorded_rounds(stormy)))
            found = finish(start(server, stormy, options), stormy)

    asked = [(request.turn.seed, request.turn.prompt, request.turn.round + 1) for request in server.requests]
    repeated = sum(len(recorded.intersection(asked[seen:])) for seen, recorded in kills)
    different = [number for number in expected if found.get(number) != expected[number]]
    faults = sum(request.mishap is not None for request in server.requests)
    scores = sorted({round(trial[0], 3) for trial in expected.values()})
    print(f"{len(expected)} scripted trials of {options.task}, with the scores {scores}")
    print(f"{len(asked)} requests, {faults} faults, {len(kills)} kills")
    print(f"{len(different)} trials differ, {repeated} finished rounds were asked for again")
    if different or repeated or len(expected) != options.trials:
        sys.exit(1)


if __name__ == "__main__":
    main()
