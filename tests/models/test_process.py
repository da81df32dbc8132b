"""Starting and stopping a server by its command."""

import asyncio
import socket
import subprocess
import sys
import time

import pytest
from support.runs import free_port
from support.servers import stand_in

from playproof.errors import PlayproofError
from playproof.models.client import connect
from playproof.models.process import served_by

SERVER = """
import sys, time
from playproof.demo.server import ScriptedServer
print("started with", sys.argv[2:], flush=True)
with ScriptedServer(lambda turn: None, port=int(sys.argv[1])):
    time.sleep(600)
"""
WRAPPER = "import subprocess, sys; subprocess.run([sys.executable, '-c', *sys.argv[1:]])"
HOLDER = """
import asyncio, pathlib, sys
from playproof.models.process import served_by
async def main():
    async with served_by([sys.executable, "-c", *sys.argv[2:]], sys.argv[3], log=pathlib.Path(sys.argv[1])):
        print("ready", flush=True)
        await asyncio.sleep(600)
asyncio.run(main())
"""


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def serve(argv, port, log, **options):
    async def main():
        async with served_by(argv, str(port), log=log, **options), connect(str(port)) as client:
            return client.server.model

    return asyncio.run(main())


def test_a_server_under_a_wrapper_is_started_and_stopped_and_its_log_holds_no_key(tmp_path):
    port, log = free_port(), tmp_path / "log"
    argv = [sys.executable, "-c", WRAPPER, SERVER, str(port), "--api-key", "sk-0123456789"]
    assert serve(argv, port, log, secret="sk-0123456789") == "scripted"
    assert not listening(port)
    assert "started with ['--api-key', '[API key]']" in log.read_text()


def test_the_server_ends_when_playproof_is_killed(tmp_path):
    port = free_port()
    argv = [sys.executable, "-c", HOLDER, tmp_path / "log", SERVER, str(port)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"ready"
        holder.kill()
    deadline = time.monotonic() + 60
    while listening(port) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not listening(port)


@pytest.mark.parametrize(
    ("argv", "timeout", "said"),
    [
        (["no-such-server"], 60, "Can't run no-such-server"),
        ([sys.executable, "-c", "print('CUDA error: out of memory\\nbye'); exit(3)"], 60, "status 3: CUDA error: out"),
        ([sys.executable, "-c", "import time; time.sleep(600)"], 0.2, "not ready"),
    ],
)
def test_a_server_that_does_not_come_up_is_explained(tmp_path, argv, timeout, said):
    (tmp_path / "log").write_text("error: of an earlier start\n")
    with pytest.raises(PlayproofError, match=said):
        serve(argv, free_port(), tmp_path / "log", timeout=timeout)


def test_a_server_that_is_already_there_is_not_taken_for_ours(tmp_path):
    with stand_in("vllm") as server, pytest.raises(PlayproofError, match="already answers"):
        serve([sys.executable, "-c", "pass"], server.port, tmp_path / "log")
