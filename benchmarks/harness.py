"""What the harness itself costs, beside Inspect AI, mini-swe-agent and pi. Linux only.

    sh benchmarks/peers/install.sh /tmp/peers
    python benchmarks/harness.py [--peers /tmp/peers] [--trials 64] [--only playproof]

Every harness plays the same scripted episode: 40 answers of 300 four-character pieces, each with a tool call that
returns about 2 KB. CPU time includes child processes and leaves out the server.
Memory is the peak of the harness and its children together, with shared pages counted once.
The peers grade nothing, so the `playproof` row edits a file that stops the compiler at once. `playproof+grading`
writes a real game, which is compiled, checked and graded in every trial.
"""

import argparse
import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from playproof.demo.script import Player, Turn, call, in_order, say
from playproof.demo.server import ScriptedServer
from playproof.records import load_run
from playproof.tasks import APP_FILE, load_task, reference

HERE = Path(__file__).resolve().parent
ROUNDS, PIECES, REPEATS = 40, 300, 5
MODEL = "scripted"
WORDS = ["the", "player", "moves", "box", "wall", "score", "frame", "test", "check", "alien", "shot", "grid", "rule"]
TALK = [" ".join(random.Random(n).choices(WORDS, k=4 * PIECES))[: 4 * PIECES] for n in range(ROUNDS)]
PADDING = "".join(f"// {number:05} {'-' * 64}\n" for number in range(ROUNDS + 26))
NO_DOWNLOADS = {
    "PI_OFFLINE": "1",
    "PI_SKIP_VERSION_CHECK": "1",
    "PI_TELEMETRY": "0",
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "MSWEA_CONFIGURED": "1",
    "MSWEA_COST_TRACKING": "ignore_errors",
}


class Cost(NamedTuple):
    cpu: float
    megabytes: float
    wall: float
    first_request: float | None


def episode(harness: str, rounds: int) -> Player:
    game = reference(load_task("catch"))[APP_FILE] if harness == "playproof+grading" else "}\n"

    def play(turn: Turn):
        number, last = turn.round, turn.round >= rounds - 1
        command = f"seq 1{number:03}001 1{number:03}256"
        if harness == "inspect":
            made = call("submit", answer="FINISHED") if last else call("probe", command=command)
        elif harness == "mini":
            made = call("bash", command="echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT; echo done" if last else command)
        elif harness == "pi":
            made = "" if last else call("bash", command=command)
        elif number == 0:
            made = call("CreateFile", content=PADDING + game)
        else:
            made = call("SubmitApp") if last else call("ViewFile", first=number, last=number + 25)
        return say(TALK[number], made)

    return play


def program(harness: str, peers: Path) -> Path:
    paths = {"inspect": "inspect/bin/inspect", "mini": "mini/bin/mini", "pi": "pi/node_modules/.bin/pi"}
    return peers / paths[harness] if harness in paths else Path(sys.executable).with_name("playproof")


def command_for(harness: str, peers: Path, trials: int, rounds: int, url: str, work: Path, env: dict) -> list:
    start, prompt = program(harness, peers), "Episode {}: build the game."
    if harness == "inspect":
        shutil.copy(HERE / "peers" / "inspect_task.py", work)
        env |= {"LOCAL_BASE_URL": url, "LOCAL_API_KEY": "none"}
        model = ["--model", f"openai-api/local/{MODEL}", "--max-connections", trials]
        return [start, "eval", "inspect_task.py", *model, "-T", f"n={trials}", "--display", "plain"]
    if harness == "mini":
        env |= {"HOSTED_VLLM_API_BASE": url, "HOSTED_VLLM_API_KEY": "none"}
        model = ["-m", f"hosted_vllm/{MODEL}", "-c", "mini.yaml"]
        if trials == 1:
            return [start, *model, "-y", "--exit-immediately", "-t", prompt.format(0), "-o", "trajectory.json"]
        rows = (json.dumps({"instance_id": f"e{n}", "problem_statement": prompt.format(n)}) for n in range(trials))
        (work / "data").mkdir()
        (work / "data" / "test.jsonl").write_text("\n".join(rows))
        data = ["--subset", work / "data", "--split", "test", "--environment-class", "local"]
        return [start.with_name("mini-extra"), "swebench", *model, *data, "-w", trials, "-o", "logs"]
    if harness == "pi":
        provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "none", "models": [{"id": MODEL}]}
        settings = work / ".pi" / "agent"
        settings.mkdir(parents=True)
        (settings / "models.json").write_text(json.dumps({"providers": {"local": provider}}))
        (settings / "settings.json").write_text(json.dumps({"defaultProvider": "local", "defaultModel": MODEL}))
        if trials == 1:
            return [start, "--session-dir", "logs", "-p", prompt.format(0)]
        return ["node", shutil.copy(HERE / "peers" / "pi_many.mjs", peers / "pi"), trials]
    return [start, "run", "--url", url, "--task", "catch", "--trials", trials, "--jobs", trials, "--max-rounds", rounds]


def measure(command: list, work: Path, env: dict) -> Cost:
    """GNU time knows the peak of the largest process alone, so the sum over all of them is sampled too."""
    timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", work / "cost", *command]
    sums, over = [0], threading.Event()

    def sample() -> None:
        while not over.wait(0.25):
            with contextlib.suppress(psutil.Error):
                sums.append(sum(child.memory_full_info().pss for child in psutil.Process().children(recursive=True)))

    threading.Thread(target=sample, daemon=True).start()
    began = time.perf_counter()
    done = subprocess.run(list(map(str, timed)), cwd=work, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    wall = time.perf_counter() - began
    over.set()
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{(done.stdout + done.stderr).decode()[-2000:]}")
    user, system, kilobytes = map(float, (work / "cost").read_text().split())
    return Cost(user + system, max(kilobytes / 2**10, max(sums) / 2**20), wall, None)


def environment(work: Path) -> dict:
    return {"PATH": os.environ["PATH"], "HOME": str(work), "LANG": "C.UTF-8", **NO_DOWNLOADS}


def play(harness: str, peers: Path, trials: int, rounds: int) -> Cost:
    player, arrivals = episode(harness, rounds), []

    def note_arrival(turn: Turn) -> None:
        arrivals.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as folder, ScriptedServer(player, piece=4, mishaps=note_arrival) as server:
        work = Path(folder)
        env = environment(work)
        command = command_for(harness, peers, trials, rounds, server.url, work, env)
        began = time.perf_counter()
        cost = measure(command, work, env)
    if len(arrivals) != trials * rounds:
        sys.exit(f"{harness} made {len(arrivals)} requests, not {trials * rounds}.")
    return cost._replace(first_request=arrivals[0] - began)


def help_seconds(harness: str, peers: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return measure([program(harness, peers), "--help"], Path(folder), environment(Path(folder))).wall


def looping_share() -> float:
    """The prompt tokens of a trial that checks a broken file for ever, over those of one that isn't seen to loop."""
    broken = call("CreateFile", content=reference(load_task("gems"))[APP_FILE] + "}\n")
    check, glance = call("CheckApp"), call("ViewFile", first=1, last=1)
    players = {"looping": in_order(broken, check), "round_limit": in_order(broken, *[check, check, check, glance] * 15)}
    tokens = {}
    for end, player in players.items():
        with tempfile.TemporaryDirectory() as folder, ScriptedServer(player) as server:
            options = ["--url", server.url, "--task", "gems", "--trials", 1, "--out", folder]
            measure([program("playproof", HERE), "run", *options], Path(folder), environment(Path(folder)))
            (trial,) = load_run(Path(folder)).trials
        assert trial.end == end
        tokens[end] = sum(round_.reply.usage.tokens_in for round_ in trial.rounds)
    return tokens["looping"] / tokens["round_limit"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", type=Path, help="where peers/install.sh put them")
    parser.add_argument("--trials", type=int, default=64)
    parser.add_argument("--only", action="append", metavar="HARNESS")
    options = parser.parse_args()
    peers, peer_names = (options.peers or HERE).resolve(), ["inspect", "mini", "pi"] if options.peers else []

    rows = {}
    print(f"{'':20}{'CPU s':>10}{'peak MB':>10}{'--help s':>10}{'first request s':>17}")
    for harness in options.only or ["playproof", "playproof+grading", *peer_names]:
        cost = play(harness, peers, options.trials, ROUNDS)
        helped = statistics.median(help_seconds(harness, peers) for _ in range(REPEATS))
        launch = statistics.median(play(harness, peers, 1, 2).first_request for _ in range(REPEATS))
        rows[harness] = cost.cpu, cost.megabytes, helped, launch
        print(f"{harness:20}{cost.cpu:10.1f}{cost.megabytes:10.0f}{helped:10.2f}{launch:17.2f}", flush=True)
    if "playproof" in rows and (measured := [rows[name] for name in peer_names if name in rows]):
        ratios = [own / min(others) for own, *others in zip(rows["playproof"], *measured, strict=True)]
        print("{:20}{:10.2f}{:10.2f}{:10.2f}{:17.2f}".format("over the best peer", *ratios))
        print(f"{'goal':20}{0.2:10.2f}{0.5:10.2f}{0.5:10.2f}{1:17.2f}")
    print(f"Prompt tokens of a looping trial over one run to the round limit: {looping_share():.2f} (goal 0.50)")


if __name__ == "__main__":
    main()
