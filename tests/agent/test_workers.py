"""Compiling happens outside the process that reads the streams."""

import asyncio
import os
import subprocess
import sys

import pytest
from support.runs import write_task

from playproof.agent.workers import in_worker
from playproof.errors import UsageError
from playproof.tasks import GradingFault, load_task

SCRIPT = """
import sys
import playproof
from playproof.demo.script import call, in_order
from playproof.demo.server import ScriptedServer

player = in_order(call("CreateFile", content=open("counter/one/reference.scs").read()), call("SubmitApp"))
with ScriptedServer(player) as server:
    print(playproof.run(url=server.url, tasks="counter", trials=1).trials[0].score)
print(*{"wasmtime", "playproof.scsharp.compiler"} & sys.modules.keys())
"""


def test_a_script_with_no_main_guard_runs_once_and_never_loads_the_compiler(tmp_path):
    write_task(tmp_path)
    (tmp_path / "pickle.py").write_text("raise SystemExit('a file of the user was imported')")
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "mine.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "scripts/mine.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1.0\n\n", "")


def test_an_error_comes_back_as_it_was_raised():
    with pytest.raises(UsageError, match="Did you mean gems"):
        asyncio.run(in_worker(load_task, "gemz"))


def test_a_worker_that_dies_is_no_score_and_is_replaced():
    with pytest.raises(GradingFault, match="was ended"):
        asyncio.run(in_worker(os._exit, 1))
    assert asyncio.run(in_worker(abs, -3))[0] == 3


def test_cancelling_ends_the_work(tmp_path):
    began = tmp_path / "began"

    async def cancel_then_go_on():
        endless = asyncio.create_task(in_worker(exec, f"open({str(began)!r}, 'w'); import time; time.sleep(3600)"))
        while not began.exists():
            await asyncio.sleep(0.01)
        endless.cancel()
        return await asyncio.wait_for(in_worker(abs, -3), 120)

    assert asyncio.run(cancel_then_go_on())[0] == 3
