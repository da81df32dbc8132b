"""`run` and `regrade` as a user meets them."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.runs import CHECK, SUBMIT, create, free_port, write_task

from playproof.cli.main import COMMANDS, main
from playproof.demo.mishaps import at_round
from playproof.demo.script import call, in_order, refuse
from playproof.demo.server import ScriptedServer
from playproof.records import load_run

PLAYER = in_order(create(step=2), CHECK, SUBMIT)
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, terminals and limits")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLAYPROOF_OUTAGE_SECONDS", "0")
    write_task(tmp_path)


def playproof(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def one_trial(server):
    return ["run", "--url", server.url, "--task", "counter", "--trials", "1"]


def test_results_go_to_stdout_and_progress_to_stderr(tmp_path):
    with ScriptedServer(PLAYER) as server:
        first, again = playproof(*one_trial(server)), playproof(*one_trial(server))
    assert (first.exit_code, again.exit_code) == (0, 0)
    assert "counter" in first.stdout and "round 2:" not in first.stdout
    for line in (
        "mode: the server's own",
        "round 2: CheckApp (0/0 own tests)",
        "counter #1: 66.7% (submitted, 3 rounds)",
    ):
        assert line in first.stderr
    assert "Nothing was added" in again.stderr and "--label" in again.stderr
    regraded = playproof("regrade", "playproof-run")
    assert (regraded.exit_code, regraded.stderr.splitlines()) == (
        0,
        ["[1/1] scripted, counter #1: 66.7%", "Trials regraded: 1. Scores changed: 0."],
    )


def test_each_model_that_is_named_is_a_setup():
    with ScriptedServer({"small": PLAYER, "large": PLAYER}) as server:
        assert playproof(*one_trial(server), "--model", "small", "--model", "large").exit_code == 0
    assert sorted(trial.setup.model for trial in load_run(Path("playproof-run")).trials) == ["large", "small"]


def test_an_unscored_trial_is_status_1_and_no_text_drives_the_terminal():
    with ScriptedServer(in_order(call("\x1b[2J"), refuse(400, "Jinja Exception \x1b]0;title\x07"))) as server:
        result = playproof(*one_trial(server))
    assert result.exit_code == 1 and "has no score (setup error)" in result.stderr
    assert "\\x1b[2J" in result.stderr and "\x1b" not in result.output


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("run", 2, "Say where the model is"),
        ("run --url URL", 1, "127.0.0.1"),
        ("run --url URL --task gemz", 2, "Did you mean gems?"),
        ("run --url URL --label q4", 2, "--label takes KEY=VALUE"),
        ("run --url URL --mode fast", 2, "is not a mode"),
        ("run --url URL --time-limit soon", 2, "not a length of time"),
        ("run --url URL --api-key-env UNSET_KEY", 2, "UNSET_KEY is not set"),
        ("run --url URL --out counter/task.toml", 2, "is a file"),
        ("run --model no.gguf --mode instruct --mode thinking", 2, "There is no file no.gguf"),
        ("run --url URL --out=", 2, "`out` is empty"),
        ("run nothing.toml", 2, "There is no file nothing.toml"),
        ("mcp catch --out counter/task.toml", 2, "is a file"),
        ("mcp sokoban", 2, "is a terminal task"),
        ("regrade counter", 2, "is not a run"),
        ("rnu", 2, "There is no command 'rnu'"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, status, message):
    result = playproof(*arguments.replace("URL", f"127.0.0.1:{free_port()}").split())
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (status, "") and message in line
    assert [path.name for path in tmp_path.iterdir()] == ["counter"]


def test_setups_that_all_fail_for_one_reason_end_as_one_would():
    with ScriptedServer(PLAYER) as server:
        result = playproof(*one_trial(server), "--model", "other", "--mode", "instruct", "--mode", "thinking")
    assert result.exit_code == 2 and result.stderr.splitlines()[-1].startswith("Error: The server has no model 'other'")


@pytest.mark.parametrize(
    ("arguments", "module", "extra"),
    [
        ("run --model model.gguf --mode instruct --mode thinking", "xllamacpp", "local"),
        ("run --url URL --cluster URL", "distributed", "cluster"),
        ("mcp catch", "mcp", "mcp"),
    ],
)
def test_a_missing_extra_is_wrong_usage(tmp_path, monkeypatch, arguments, module, extra):
    (tmp_path / "model.gguf").write_bytes(b"GGUF")
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "playproof.runner.cluster", raising=False)
    result = playproof(*arguments.replace("URL", f"127.0.0.1:{free_port()}").split())
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 2 and line.endswith(f"pip install '.[{extra}]'")
    assert not (tmp_path / "playproof-run").exists()


def test_help_names_every_command_and_loads_none():
    code = (
        "import sys; from playproof.cli.main import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert all(f"  {name} " in shown for name in COMMANDS)
    assert not {"aiohttp", "asyncio", "msgspec", "numpy", "rich", "wasmtime"} & set(shown.split())


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_an_interrupted_run_stops_cleanly_and_goes_on(tmp_path, stop):
    hang, reached = at_round(2, "hang"), threading.Event()

    def mishaps(turn):
        if turn.round == 2:
            reached.set()
        return hang(turn)

    with ScriptedServer(PLAYER, mishaps=mishaps) as server:
        # A test runner in the background inherits an ignored SIGINT, which a user's terminal would not.
        code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import playproof.__main__"
        process = subprocess.Popen([sys.executable, "-c", code, *one_trial(server)], stderr=subprocess.PIPE, text=True)
        assert reached.wait(120)
        process.send_signal(getattr(signal, stop))
        _, said = process.communicate(timeout=120)
        assert process.returncode == 130 and "The same command goes on" in said and "Traceback" not in said
        assert playproof(*one_trial(server)).exit_code == 0
    assert [request.turn.round for request in server.requests] == [0, 1, 2, 2]


@posix
def test_a_run_that_cannot_write_stops_and_loses_no_finished_round(tmp_path):
    with ScriptedServer(PLAYER) as server:
        playproof(*one_trial(server), "--out", "measure")
        whole = load_run(tmp_path / "measure").trials[0].path.read_bytes()
        limit = whole.index(b'"event":"handled"') + 150
        code = (
            f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit})); import playproof.__main__"
        )
        full = subprocess.run([sys.executable, "-Bc", code, *one_trial(server)], capture_output=True, text=True)
        assert full.returncode == 1 and "Can't write" in full.stderr and "Traceback" not in full.stderr
        assert playproof(*one_trial(server)).exit_code == 0
    assert [request.turn.round for request in server.requests] == [0, 1, 2] * 2


@posix
def test_a_terminal_gets_live_lines():
    import pty

    screen, terminal = pty.openpty()
    shown, seen = bytearray(), threading.Event()

    def player(turn):
        if turn.round == 2:
            seen.wait(120)
        return PLAYER(turn)

    with ScriptedServer(player) as server:
        command = [sys.executable, "-m", "playproof", *one_trial(server)]
        env = os.environ | {"TERM": "xterm", "COLUMNS": "140"}
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env) as process:
            os.close(terminal)
            while b"full report" not in shown:
                shown += os.read(screen, 65536)
                if b"last check: 0/0 own tests" in shown:
                    seen.set()
    os.close(screen)
    assert process.returncode == 0 and seen.is_set()
    assert b"0 of 1 trials done, 1 running" in shown and b"round 3" in shown
