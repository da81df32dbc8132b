"""A tiny task, and whole runs of scripted players on it over real HTTP."""

import asyncio
import socket

import msgspec

from playproof.demo.script import call
from playproof.demo.server import ScriptedServer
from playproof.models.settings import Patience
from playproof.runner.config import load_bench
from playproof.runner.sweep import run_bench
from playproof.runner.watcher import Watcher

QUICK = Patience(outage=0.05, first_wait=0.001)
SUBMIT, CHECK, VIEW = call("SubmitApp"), call("CheckApp"), call("ViewFile")


def game(start=5, step=1, lives=0, tests=""):
    """Right for phase 1 as it is, and for phase 2 with three lives."""
    return (
        f"int count;\nint lives;\n\nvoid AppInit()\n{{\n    count = {start};\n    lives = {lives};\n}}\n\n"
        f"void AppFrame()\n{{\n    count += {step};\n}}\n{tests}"
    )


def create(**how):
    return call("CreateFile", content=game(**how))


def edit(old, new):
    return call("EditFile", old_text=old, new_text=new)


def hidden(name, rule, body):
    return (
        f'[Test, Rules("{rule}"), Tags("state")]\n[Description("Secret {name}.")]\nvoid Hidden_{name}() {{ {body} }}\n'
    )


def write_task(parent, phases=1):
    """Phase 1 has three results: the build, the start and the step. Phase 2 adds the lives."""
    folder = parent / "counter"
    contents = {
        "one": (
            "- R1: count starts at 5.\n- R2: count grows by 1 a frame.\n",
            hidden("Start", "R1", "Assert(count == 5);")
            + hidden("Step", "R2", "count = 0; Sim.Step(); Assert(count == 1);"),
            "int count;\n",
            game(),
        ),
        "two": (
            "- R3: lives starts at 3.\n",
            hidden("Lives", "R3", "Assert(lives == 3);"),
            "int count;\nint lives;\n",
            game(lives=3),
        ),
    }
    manifest = 'title = "Counter"\nsummary = "Counts frames."\nmin_context = 8000\n'
    for name, texts in list(contents.items())[:phases]:
        manifest += f'[[phases]]\ntitle = "{name}"\nfolder = "{name}"\n'
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file, text in zip(("prompt.md", "hidden.scs", "required.scs", "reference.scs"), texts, strict=True):
            (folder / name / file).write_text(text)
    (folder / "task.toml").write_text(manifest)
    return folder


def run(tmp_path, bench=None, *, phases=1, watcher=None, patience=QUICK, **options):
    task = tmp_path / "counter"
    defaults = {"tasks": task if task.exists() else write_task(tmp_path, phases), "trials": 1, "out": tmp_path / "run"}
    plan = msgspec.structs.replace(load_bench(bench, defaults | options), patience=patience)
    return asyncio.run(run_bench(plan, watcher or Watcher()))


def play(tmp_path, player, server=None, **options):
    """One trial, and the bodies of its requests."""
    with ScriptedServer(player, **(server or {})) as served:
        (trial,) = run(tmp_path, url=served.url, **options).trials
    return trial, [request.turn.body for request in served.requests]


def calls(trial):
    return [made for round_ in trial.rounds for made in round_.calls]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Notices(Watcher):
    def __init__(self):
        self.notices = []

    def on_notice(self, text):
        self.notices.append(text)
