"""What people expect of any command: docs/terminal.md."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.programs import require_program
from support.trials import Play

from playproof import __version__
from playproof.cli.main import main
from playproof.cli.progress import PlainProgress

PAGE = Path(__file__).parents[2] / "docs" / "terminal.md"


def test_the_version():
    assert CliRunner().invoke(main, ["--version"]).stdout == f"playproof {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--verbose", "--verbose"),
        ("run --trails 3", "--trials"),
        ("run --trials none", "'none'"),
        ("doctor --model coder.gguf", "playproof run --model"),
        ("report", "DIR"),
        ("report . --format pdf", "'html'"),
        ("sc fly", "playproof sc --help"),
    ],
)
def test_wrong_usage_gets_one_line(arguments, named):
    result = CliRunner().invoke(main, arguments.split(), prog_name="playproof")
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (2, "") and named in line


@pytest.mark.parametrize(("setting", "coloured"), [("", True), ("1", False)])
def test_no_color(tmp_path, setting, coloured):
    (tmp_path / "app.scs").write_text("}")
    arguments = ["grade", "catch", str(tmp_path / "app.scs")]
    shown = CliRunner().invoke(main, arguments, env={"NO_COLOR": setting}, color=True).stdout
    assert "FAILED" in shown and ("\x1b[" in shown) == coloured


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", "report regrade"),
        ("run --max-", "--max-rounds --max-tokens"),
        ("run --task ge", "gems"),
        ("run --mode th", "thinking"),
        ("doctor --mode in", "instruct"),
        ("doctor --task ge", "gems"),
        ("task show ca", "catch"),
        ("mcp sh", "shooter"),
        ("rnu --x", ""),
    ],
)
def test_bash_completes_with_the_line_that_the_docs_give(typed, offered):
    line = re.search(r"`(eval .*bash_source.*)`", PAGE.read_text())[1]
    press_tab = f"COMP_WORDS=(playproof {typed}); COMP_CWORD={len(typed.split())}; _playproof_completion playproof"
    script = f'{line}; {press_tab}; echo "${{COMPREPLY[@]}}"'
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([require_program("bash"), "-c", script], env=env, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (offered, "")


@pytest.mark.parametrize(
    ("batches", "expected"),
    [
        ([(1, 30), (1, 10), (1, 20), (1, 5)], ["1 h 30 min", "40 min", "20 min", ""]),
        ([(2, 10), (2, 10), (2, 10)], ["20 min", "20 min", "10 min", "10 min", "", ""]),
    ],
)
def test_the_time_left_follows_the_pace_so_far(monkeypatch, capsys, batches, expected):
    """Each batch is so many trials at once, which take so many minutes."""
    clock, numbers = [1000.0], itertools.count(1)
    monkeypatch.setattr("playproof.cli.progress.monotonic", lambda: clock[0])
    progress = PlainProgress()
    progress.on_planned(len(expected))
    assert progress.time_left() == ""
    for at_once, minutes in batches:
        trials = [Play(number=next(numbers)).write().submit() for _ in range(at_once)]
        for trial in trials:
            progress.on_trial(trial)
        clock[0] += 60 * minutes
        for trial in trials:
            progress.on_event(trial, trial.ended)
    assert re.findall(r"\[\d/\d(?:, about (.*) left)?]", capsys.readouterr().err) == expected
