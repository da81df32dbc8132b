"""What a command can't reach, and what is stopped. test_users.py runs this file again as an ordinary user."""

import os
import socket
import subprocess
import sys
import sysconfig
import uuid
from pathlib import Path

import pytest
from support.programs import on_the_host, require_program, wait_until

import playproof
from playproof.sandbox import Limits, Sandbox

SECRET = "planted-secret-7f3a"
MB = 2**20


@pytest.fixture
def sandbox(monkeypatch):
    require_program("bwrap")
    monkeypatch.setenv("PLANTED_API_KEY", SECRET)
    with Sandbox() as sandbox:
        yield sandbox
        assert bash(sandbox, "echo alive").stdout == "alive\n"


@pytest.fixture
def planted(tmp_path):
    path = tmp_path / "planted.txt"
    path.write_text(SECRET)
    path.chmod(0o666)
    return path


def bash(sandbox, command, **limits):
    return sandbox.run(["bash", "-c", command], Limits(**limits), merge_output=True)


def python(sandbox, code, **limits):
    return sandbox.run(["python3", "-c", code], Limits(**limits), merge_output=True)


def test_a_file_of_the_host_is_not_there(sandbox, planted):
    assert "No such file" in bash(sandbox, f"cat {planted}").stdout
    with pytest.raises(OSError, match="No such file"):
        sandbox.read(str(planted))
    sandbox.write(str(planted), "overwritten")
    assert planted.read_text() == SECRET


def test_a_link_out_of_the_workspace_leads_nowhere(sandbox, planted):
    bash(sandbox, f"ln -s {planted} link.py; ln -s {planted.parent} folder; echo overwritten > link.py")
    for path in ("link.py", "folder/planted.txt", f"../../..{planted}"):
        with pytest.raises(OSError, match="No such file"):
            sandbox.read(path)
    assert sandbox.snapshot() == {}
    assert planted.read_text() == SECRET


def test_the_environment_is_not_inherited(sandbox):
    seen = bash(sandbox, "env; cat /proc/*/environ /proc/*/cmdline").stdout
    assert "HOME=/tmp" in seen
    assert SECRET not in seen


def test_a_server_on_the_hosts_loopback_is_out_of_reach(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        assert "ConnectionRefusedError" in python(sandbox, connect).stdout
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        assert subprocess.run([sys.executable, "-S", "-c", connect]).returncode == 0
    assert python(sandbox, "import socket; print([name for _, name in socket.if_nameindex()])").stdout == "['lo']\n"


def test_playproof_is_hidden_even_inside_a_mounted_folder():
    require_program("bwrap")
    package = Path(playproof.__file__).resolve().parent
    assert list(package.rglob("cases.toml"))
    with Sandbox([package.parent]) as sandbox:
        assert bash(sandbox, f"find {package}").stdout == f"{package}\n"


def test_only_the_standard_library_is_there(sandbox):
    packages = sysconfig.get_path("purelib", vars={"base": sys.base_prefix})
    assert bash(sandbox, f"ls -A {packages} 2>/dev/null").stdout == ""
    assert "ModuleNotFoundError" in python(sandbox, "import playproof").stdout
    ordinary = "import multiprocessing, sys; print(multiprocessing.Pool(2).map(abs, [-1]), sys.version_info >= (3, 11))"
    assert python(sandbox, ordinary).stdout == "[1] True\n"


@pytest.mark.parametrize("folder", ["/", "/usr/bin", "/dev", "/etc", "/run/bin"])
def test_the_system_is_read_only(sandbox, folder):
    assert "Read-only file system" in bash(sandbox, f"touch {folder}/new").stdout


def test_many_processes_are_stopped(sandbox):
    assert bash(sandbox, "for i in $(seq 300); do sleep 60 & done; wait", processes=30).stopped == "processes"


def test_the_kernel_caps_processes_between_two_looks(sandbox):
    count = """
import os, time
for made in range(1, 300):
    try:
        os.fork() or (time.sleep(60), os._exit(0))
    except BlockingIOError:
        break
    print(made, flush=True)
"""
    limit = "import resource; print(resource.getrlimit(resource.RLIMIT_NPROC)[1], flush=True)"
    lowered = "import resource; resource.setrlimit(resource.RLIMIT_NPROC, (10, 10))"
    assert python(sandbox, limit, processes=30).stdout == "46\n"
    assert int(python(sandbox, lowered + count).stdout.split()[-1]) < 10


def test_one_memory_hog_is_refused_its_memory(sandbox):
    assert "MemoryError" in python(sandbox, "hog = bytearray(200 * 2**20)", memory=100 * MB).stdout


def test_the_memory_of_several_processes_counts_together(sandbox):
    hog = "python3 -c 'import time; hog = b\"x\" * 40 * 2**20; time.sleep(60)'"
    assert bash(sandbox, f"for i in 1 2 3; do {hog} & done; wait", memory=100 * MB).stopped == "memory"


def test_memory_that_no_process_holds_cannot_be_had(sandbox):
    assert python(sandbox, "import ctypes; print(ctypes.CDLL(None).memfd_create(b'hog', 0))").stdout == "-1\n"
    assert bash(sandbox, "unshare --user --map-root-user true").status not in (0, 127)


def test_endless_output_is_stopped(sandbox):
    outcome = bash(sandbox, "yes", output=MB)
    assert (outcome.stopped, len(outcome.stdout)) == ("output", MB)


@pytest.mark.parametrize("folder", ["/workspace", "/tmp", "/dev/shm"])
def test_the_disk_is_limited(sandbox, folder):
    said = bash(sandbox, f"head -c 100M /dev/zero > {folder}/big; stat -c %s {folder}/big").stdout
    assert "No space left" in said
    assert int(said.split()[-1]) <= 64 * MB


def test_countless_files_are_stopped_and_can_be_cleared_up(sandbox):
    assert bash(sandbox, "seq 1000 | xargs touch; sleep 60", files=500).stopped == "files"
    assert bash(sandbox, "sleep 0.1; rm *", files=500).status == 0


@pytest.mark.parametrize(
    ("command", "limit", "stopped"),
    [
        ("sleep 60", {"seconds": 0.2}, "time"),
        ("sleep 60", {"idle_seconds": 0.2}, "idle"),
        ("while :; do :; done", {"cpu_seconds": 0.1}, "cpu"),
        ("(while :; do :; done) & wait", {"cpu_seconds": 0.2, "idle_seconds": 0.1}, "cpu"),
    ],
)
def test_time_is_limited(sandbox, command, limit, stopped):
    assert bash(sandbox, command, **limit).stopped == stopped


def test_a_lingering_process_ends_with_its_command(sandbox):
    marker = uuid.uuid4().hex
    linger = f"setsid nohup bash -c 'touch up; sleep 60; : {marker}' >/dev/null 2>&1 &"
    outcome = bash(sandbox, f"{linger} until [ -e up ]; do sleep 0.01; done")
    assert (outcome.status, outcome.left_processes) == (0, True)
    assert not on_the_host(marker)


def test_the_supervisor_outlives_a_command_that_signals_it(sandbox):
    bash(sandbox, "kill -INT 1; kill -TERM 1; kill -STOP 1; kill -KILL 1; prlimit --pid 1 --nofile=1:1")


def test_nothing_outlives_a_killed_playproof():
    require_program("bwrap")
    marker = uuid.uuid4().hex
    code = (
        "import os, time; from playproof.sandbox import *; sandbox = Sandbox();"
        "sandbox.start(['bash', '-c', 'sleep 100; : ' + os.environ['MARKER']], Limits()); time.sleep(100)"
    )
    with subprocess.Popen([sys.executable, "-c", code], env={**os.environ, "MARKER": marker}) as host:
        try:
            wait_until(lambda: on_the_host(marker))
        finally:
            host.kill()
    wait_until(lambda: not on_the_host(marker))
