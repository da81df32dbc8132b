"""`playproof mcp`, started and driven by the official SDK's client."""

import asyncio
import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from mcp import Client, StdioServerParameters
from support.runs import game, write_task

from playproof.records import load_run, open_folder
from playproof.tasks import APP_FILE, load_task, reference

PLAYPROOF = [sys.executable, "-m", "playproof"]


def arguments(task, out, *more):
    return [*PLAYPROOF[1:], "mcp", str(task), "--out", str(out), "--model", "scripted", *more]


def connect(task, out, *more):
    return Client(StdioServerParameters(command=sys.executable, args=arguments(task, out, *more)))


def visit(task, out, *calls, options=()):
    """The text of each call's result, and whether it was an error."""

    async def run():
        async with connect(task, out, *options) as client:
            await client.list_tools()
            results = [await client.call_tool(name, values) for name, values in calls]
            return [(result.content[0].text, result.is_error) for result in results]

    return asyncio.run(run())


@contextmanager
def server_after_one_call(task, out):
    """Spoken to in the protocol of 2025, by hand, so that the test holds the process."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "by-hand", "version": "1"}}
    create = {"name": "CreateFile", "arguments": {"content": game(step=2)}}
    line = [sys.executable, *arguments(task, out)]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": create},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            assert "id" not in message or "result" in json.loads(server.stdout.readline())
        yield server


def only_trial(out):
    (trial,) = load_run(out).trials
    return trial


def test_a_client_completes_a_game_and_is_reported_as_an_outside_agent(tmp_path):
    task = load_task("catch")
    create = ("CreateFile", {"content": reference(task)[APP_FILE]})
    calls = [("GetTask", {}), ("ViewFile", {"first": "x"}), create, ("CheckApp", {}), ("SubmitApp", {}), create]
    results = visit("catch", tmp_path, *calls)
    assert task.opening_prompt().strip() in results[0][0]
    assert [is_error for _, is_error in results] == [False, True, False, False, False, True]
    assert all("The task is over" in text for text, _ in results[-2:])
    assert "Hidden_" not in str(results)

    def report(kind):
        return subprocess.check_output([*PLAYPROOF, "report", tmp_path, "--format", kind], text=True)

    document = json.loads(report("json"))
    (trial,) = document["trials"]
    assert (trial["score"], trial["end"], trial["rounds"], trial["variant"]) == (1, "submitted", 4, 0)
    assert (trial["tokens_in"], trial["tokens_out"], trial["rejected"]) == (None, None, {"wrong_arguments": 1})
    assert "access to the disk" in document["warnings"][0]
    assert "playproof mcp catch --model scripted --trial 1 --variant 0" in report("md")


def test_the_end_of_a_phase_brings_the_next_prompt(tmp_path):
    mend = ("EditFile", {"old_text": "lives = 0", "new_text": "lives = 3"})
    calls = [("CreateFile", {"content": game()}), ("ViewFile", {}), ("GetTask", {}), mend, ("SubmitApp", {})]
    results = visit(write_task(tmp_path, 2), tmp_path / "run", *calls, options=["--max-rounds", "2"])
    assert "used all the calls" in results[1][0]
    assert results[1][0].rstrip().endswith("Now do phase 2 of 2, with 2 new calls.\n\n- R3: lives starts at 3.")
    assert all(part in results[2][0] for part in ("R1:", "R3:", "phase 2 of 2", "exists already"))
    assert [phase.outcome for phase in only_trial(tmp_path / "run").phases] == ["slow", "pass"]


@pytest.mark.parametrize("number", [None, signal.SIGTERM, signal.SIGINT])
def test_an_agent_that_leaves_is_graded_on_what_it_left(tmp_path, number):
    with server_after_one_call(write_task(tmp_path, 2), tmp_path / "run") as server:
        server.send_signal(number) if number else server.stdin.close()
        assert server.wait(120) == 0
    trial = only_trial(tmp_path / "run")
    assert (trial.end, [phase.grade.passed for phase in trial.phases]) == ("no_tool_calls", [2, 2])
    assert trial.phases[0].briefing.agent == "by-hand 1"


def test_a_killed_server_resumes_and_a_finished_trial_counts_once(tmp_path):
    task, out = write_task(tmp_path), tmp_path / "run"
    with server_after_one_call(task, out) as server:
        server.kill()
    assert only_trial(out).end is None
    visit(task, out, ("EditFile", {"old_text": "+= 2", "new_text": "+= 1"}), ("SubmitApp", {}))
    assert only_trial(out).flawless
    ((text, is_error),) = visit(task, out, ("GetTask", {}))
    assert is_error
    assert "another --trial" in text
    assert len(only_trial(out).rounds) == 3


def test_a_client_that_only_looks_gets_no_score(tmp_path):
    task, out = write_task(tmp_path), tmp_path / "run"
    visit(task, out)
    assert not out.exists()
    visit(task, out, ("GetTask", {}))
    assert only_trial(out).end is None


def test_a_busy_folder_is_explained_and_tried_again(tmp_path):
    async def run():
        async with connect(write_task(tmp_path), tmp_path / "run") as client:
            with open_folder(tmp_path / "run"):
                refused = await client.call_tool("GetTask", {})
            return refused, await client.call_tool("GetTask", {})

    refused, served = asyncio.run(run())
    assert (refused.is_error, served.is_error) == (True, False)
    assert "another --out" in refused.content[0].text
