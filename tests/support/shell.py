"""A small shell task, and runs of shell tasks by scripted players."""

import os
from pathlib import Path

from support.programs import require_program

import playproof
from playproof.demo.server import ScriptedServer

INSTALLED_PI = Path(__file__).parents[2] / ".tools" / "pi" / "bin"

GREETER = 'print("hello")\n'
ECHOER = 'import sys\nprint(*sys.argv[1:] or ["hello"])\n'


def require_agent(name, monkeypatch):
    require_program("bwrap")
    if name == "pi":
        monkeypatch.setenv("PATH", f"{INSTALLED_PI}{os.pathsep}{os.environ['PATH']}")
        require_program("pi")
    return name


def write_task(folder, phases=1, cases=None):
    """Phase 1 wants GREETER in main.py, and phase 2 ECHOER."""
    steps = [("Greet", GREETER, "[]", "hello"), ("Echo", ECHOER, '["a", "b"]', "a b")][:phases]
    manifest = 'title = "Echo"\nsummary = "Prints."\nworkspace = "shell"\nmin_context = 1000\n'
    for name, program, args, stdout in steps:
        manifest += f'[[phases]]\ntitle = "{name}"\nfolder = "{name}"\n'
        (folder / name / "reference").mkdir(parents=True)
        (folder / name / "reference" / "main.py").write_text(program)
        (folder / name / "prompt.md").write_text(f"{name} in main.py.\n")
        case = f'[[cases]]\nname = "Hidden_{name}"\ndescription = "Prints."\nargs = {args}\nstdout = "{stdout}\\n"\n'
        (folder / name / "cases.toml").write_text(f'command = ["python3", "main.py"]\n{cases or case}')
    (folder / "task.toml").write_text(manifest)
    return folder


def play(player, task, out, server=None, **options):
    """One trial of a scripted player. Returns the trial, and the chat requests that the server took."""
    with ScriptedServer(player, **(server or {})) as scripted:
        summary = playproof.run(url=scripted.url, tasks=task, out=out, trials=1, probe=False, **options)
    return summary.trials[0], [served.turn for served in scripted.requests]
