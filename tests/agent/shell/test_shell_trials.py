"""Whole trials of scripted players over HTTP, under the built-in agent and under the real pi."""

import re
import socket

import pytest
from support.programs import require_program
from support.shell import ECHOER, GREETER, play, require_agent, write_task

from playproof.agent.shell.workspace import ShellWorkspace
from playproof.demo.script import call, in_order, refuse, say
from playproof.records import Reply, ToolCall
from playproof.sandbox import Limits
from playproof.tasks import load_task, reference

SOKOBAN = load_task("sokoban")
GREET = call("write", path="main.py", content=GREETER)


@pytest.fixture(params=["builtin", "pi"])
def agent(request, monkeypatch):
    return require_agent(request.param, monkeypatch)


def bash(command):
    return call("bash", command=command)


def calls(trial):
    return [made for round_ in trial.rounds for made in round_.calls]


def ladder_player(turn):
    """Passes phase 1, never hands in its right phase 2, breaks phase 3, flounders in 4, and passes 5."""
    asked = max(index for index, message in enumerate(turn.messages) if message["role"] == "user")
    phase = int(re.findall(r"(?i)^#.*phase (\d)", turn.messages[asked]["content"], re.MULTILINE)[-1])
    program = reference(SOKOBAN, phase)["sokoban.py"]
    if phase == 3:
        program = program.replace("You win!", "You won!").replace("Invalid level", "Bad level")
    if asked == len(turn.messages) - 1 and phase != 4:
        return say(call("write", path="sokoban.py", content=program))
    return say(bash("ls")) if phase in (2, 4) else say("Done.")


@pytest.mark.parametrize("build", ["scaffolded", "cumulative"])
def test_the_four_outcomes(tmp_path, agent, build):
    trial, turns = play(ladder_player, "sokoban", tmp_path, agent=agent, build=build, max_rounds=2)
    assert [phase.outcome for phase in trial.phases] == ["pass", "slow", "wrong", "stuck", "pass"]
    assert not trial.flawless
    assert ("inside pi" in turns[0].messages[0]["content"]) == (agent == "pi")
    assert trial.phases[0].started.system == turns[0].messages[0]["content"]
    assert sorted(turns[0].tool_names) == ["bash", "edit", "read", "write"]
    assert [turn.round for turn in turns] == (list(range(10)) if build == "cumulative" else [0, 1] * 5)
    assert ("Hidden_NoPlayer" in trial.regressions(trial.phases[2])) == (build == "cumulative")
    inherited = trial.versions[trial.phases[3].versions[0]]
    assert (inherited == reference(SOKOBAN, 3)) == (build == "scaffolded")
    assert "Hidden_" not in str([turn.body for turn in turns])


def test_nothing_of_the_host_is_reached_and_the_run_outlives_every_hog(tmp_path, agent, monkeypatch):
    secret, planted = "sk-planted-4c1d9e", tmp_path / "planted.txt"
    planted.write_text(secret)
    monkeypatch.setenv("PLANTED_KEY", secret)
    monkeypatch.setattr(ShellWorkspace, "limits", Limits(memory=64 * 2**20))
    monkeypatch.setattr("playproof.agent.outside.process._OWN_MEMORY", 700 * 2**20)
    hog = "python3 -c 'import time; hog = b\"x\" * 40 * 2**20; time.sleep(100)'"
    with socket.create_server(("127.0.0.1", 0)) as server:
        player = in_order(
            call("read", path=str(planted)),
            bash(f"ln -s {planted} link; cat link"),
            call("read", path="link"),
            bash(f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"),
            bash("env; cat /proc/*/environ ~/.pi/*.json; true"),
            bash("for i in $(seq 400); do sleep 100 & done; wait"),
            bash(f"for i in $(seq {20 if agent == 'pi' else 2}); do {hog} & done; wait"),
            bash("yes endless output"),
            bash("setsid sleep 100 >/dev/null 2>&1 &"),
            bash("sleep 0.1; grep -l slee[p] /proc/[0-9]*/comm; echo looked"),
            GREET,
            "Done.",
        )
        task = write_task(tmp_path / "echo")
        trial, turns = play(player, task, tmp_path / "run", {"api_key": secret}, agent=agent, api_key_env="PLANTED_KEY")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert trial.flawless, trial.ended
    file, link, linked, connection, environment, *hogs, _, lingering, _ = calls(trial)
    assert all("no such file" in made.output.lower() for made in (file, link, linked))
    assert "Connection refused" in connection.output
    assert "HOME=/tmp" in environment.output
    assert all(made.failed and made.seconds < 100 for made in hogs)
    for made, limit in zip(hogs, ["started more than 128 processes", "used more than 64 MB", "printed"], strict=True):
        assert f" command {limit}" in made.output.splitlines()[-1]
    assert "was stopped" not in lingering.output
    assert lingering.output.strip() == "looked"
    assert secret not in str([turn.body for turn in turns])
    assert "[redacted]" not in environment.output.lower()


def test_a_command_without_end_is_stopped(tmp_path, agent, monkeypatch):
    monkeypatch.setattr(ShellWorkspace, "limits", Limits(seconds=0.3))
    trial, turns = play(
        in_order(bash("sleep 100"), GREET, "Done."), write_task(tmp_path / "t"), tmp_path / "r", agent=agent
    )
    assert trial.flawless, trial.ended
    assert calls(trial)[0].failed
    assert turns[1].last.endswith(" command ran for more than 0.3 seconds, and was stopped.")
    assert "stopped" not in turns[2].last


def test_a_bad_call_is_counted_and_does_not_finish_the_phase(tmp_path, agent):
    player = in_order(
        '<tool_call>{"name": "bash", "arguments": {"command": "ls"}}</tool_call>',
        Reply(calls=(GREET, bash("rm main.py")), cut_off="tokens"),
        Reply(content="I was about to", cut_off="tokens"),
        Reply(unparsed="x"),
        ToolCall("", "write", "{broken"),
        call("zap"),
        call("read"),
        call("read", path="nothing"),
        call("edit", path="main.py", edits=[{"oldText": "absent", "newText": ""}]),
        bash("echo File not found: level.txt; exit 1"),
        call("edit", path="nothing", edits=[{"oldText": "a", "newText": ""}]),
        call("edit", path="main.py", edits=[{"oldText": "l", "newText": ""}]),
        call("edit", path="main.py", edits=[{"oldText": "hello", "newText": "hello"}]),
        call("bash", command="true", timeout=0),
        call("read", path="."),
        say(*[call("read", path="main.py")] * 101),
        bash("python3 main.py"),
        "Done.",
    )
    trial, turns = play(player, write_task(tmp_path / "echo"), tmp_path / "run", agent=agent)
    assert [made.rejection for made in calls(trial)] == [
        *("leaked_call", None, "cut_off", "unparsable", "broken_syntax"),
        *("unknown_tool", "wrong_arguments", "no_file", "not_found", None),
        *("no_file", "ambiguous", "already_applied", "wrong_arguments", None),
        *([None] * 100 + ["too_large", None]),
    ]
    assert [index for index, made in enumerate(calls(trial)) if made.failed] == [9, 14]
    assert (trial.end, trial.score, len(trial.rounds)) == ("finished", 1, 18)
    assert turns[-1].last.strip() == "hello"


def test_the_setups_sampling_and_budget_reach_the_server(tmp_path, agent):
    player = in_order(GREET, "word " * 2000)
    options = {"agent": agent, "sampling": {"temperature": 0.25}, "max_tokens": 500}
    trial, turns = play(player, write_task(tmp_path / "echo"), tmp_path / "run", **options)
    assert (trial.end, trial.phases[0].outcome) == ("token_limit", "slow")
    assert [turn.body["temperature"] for turn in turns] == [0.25, 0.25]
    assert [turn.body["max_tokens"] for turn in turns] == [500, 500 - trial.rounds[0].reply.tokens_spent]


def test_an_outage_is_unscored_and_the_trial_resumes_with_its_files_and_history(tmp_path, agent, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_OUTAGE_SECONDS", "0.01")
    task = write_task(tmp_path / "echo", phases=2)
    echo = call("write", path="main.py", content=ECHOER)
    healthy = in_order(GREET, "Done.", bash("echo kept > note"), say(bash("cat note"), echo), "Done.")
    options = {"agent": agent, "build": "cumulative"}

    def failing(turn):
        return refuse(503, "Loading model") if turn.round == 3 else healthy(turn)

    trial, before = play(failing, task, tmp_path / "run", **options)
    assert (trial.end, trial.score) == ("server_error", None)
    trial, after = play(healthy, task, tmp_path / "run", **options)
    assert trial.flawless
    assert [turn.round for turn in after] == [3, 4]
    assert after[0].body == before[-1].body
    assert calls(trial)[2].output.strip() == "kept"


def test_an_answer_whose_calls_never_ran_is_not_asked_for_again(tmp_path, agent):
    task, player = write_task(tmp_path / "echo"), in_order(GREET, "Done.")
    trial, _ = play(player, task, tmp_path / "run", agent=agent)
    lines = trial.path.read_text().splitlines(keepends=True)
    answered = next(index for index, line in enumerate(lines) if '"answered"' in line)
    trial.path.write_text("".join(lines[: answered + 1]))
    trial, turns = play(player, task, tmp_path / "run", agent=agent)
    assert trial.flawless
    assert [turn.round for turn in turns] == [1]


def test_the_shell_tools_work_in_the_text_protocol(tmp_path):
    require_program("bwrap")
    player = in_order(
        '```\nprint("bye")\n```\nCALL write(path="main.py", content=BLOCK1)',
        'CALL edit(path="main.py", edits=[{"oldText": "bye", "newText": "hello"}])',
        'CALL bash(command="python3 main.py")',
        "Done.",
    )
    trial, turns = play(player, write_task(tmp_path / "echo"), tmp_path / "run", protocol="text")
    assert trial.flawless
    assert turns[-1].last == "Result of bash:\nhello"
