"""The host's handle on one sandbox."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Self, TypeVar

import msgspec

from playproof.sandbox.layout import ENVIRONMENT, command_line
from playproof.sandbox.refusal import SandboxError, explain_failure, find_bubblewrap

SNAPSHOT_FILES = 200
SNAPSHOT_BYTES = 2**20
READ_BYTES = 8 * 2**20
_LONGEST_REPLY = 128 * 2**20
_KILLED = (-9, 128 + 9)
"""The statuses after SIGKILL: a process's own, and that of the shell that ran it."""
_PATIENCE = 120
"""Seconds for the supervisor to answer, beyond the time that a command may take."""

T = TypeVar("T")
Limit = Literal["time", "cpu", "idle", "memory", "processes", "files", "output", "written"]


class Limits(msgspec.Struct, frozen=True):
    """What a command may use, together with everything that it starts."""

    seconds: float = 120
    cpu_seconds: float | None = None
    idle_seconds: float | None = None
    """Time spent asleep. Unlike `seconds`, it doesn't grow when the machine is busy."""
    memory: int = 2**30
    processes: int = 128
    """Threads count as processes."""
    files: int = 10_000
    output: int = 4 * 2**20
    written: int = 16 * 2**20
    """For the commands of an agent, whose output can't be told from what they write to files."""

    def passing(self, limit: Limit) -> str:
        """What a command did to pass a limit, to follow its name in a sentence."""
        return {
            "time": f"ran for more than {self.seconds:g} seconds",
            "cpu": f"used more than {self.cpu_seconds or 0:.1f} seconds of CPU time",
            "idle": f"slept or waited for more than {self.idle_seconds or 0:g} seconds",
            "memory": f"used more than {self.memory // 2**20} MB of memory",
            "processes": f"started more than {self.processes} processes and threads",
            "files": f"made more than {self.files:,} files",
            "output": f"printed more than {self.output // 2**10:,} KB",
            "written": f"printed or wrote more than {self.written // 2**20} MB",
        }[limit]


class Outcome(msgspec.Struct, frozen=True):
    status: int
    """The exit status, or minus the number of the signal that ended it."""
    stdout: str
    stderr: str
    stopped: Limit | None
    """The limit that it passed."""
    cpu_seconds: float
    left_processes: bool
    """It left processes in the background, which were ended."""

    def why_stopped(self, limits: Limits) -> str:
        """What the command did, to follow its name in a sentence."""
        return limits.passing(self.stopped) if self.stopped else f"ended with status {self.status}"


class _Reply(msgspec.Struct):
    value: msgspec.Raw = msgspec.Raw(b"null")
    error: str | None = None


class Sandbox:
    """A confined machine with an empty workspace, which lives until `close` or the end of the thread that made it.

    Calls block, and must come one at a time; only `kill` may come from another thread. A file operation that fails
    raises `OSError`, and a sandbox that fails raises `SandboxError`.
    """

    def __init__(self, mounts: Sequence[Path] = ()) -> None:
        """`mounts` are further folders of the host to show, read-only."""
        find_bubblewrap()
        self._mounts = mounts
        self._oom_kills = 0
        self._launch()

    def _launch(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._replies = self._socket.makefile("rb")
        with theirs, contextlib.ExitStack() as files:
            shared: list[int] = []

            def share(data: bytes) -> int:
                file = files.enter_context(tempfile.TemporaryFile())
                file.write(data)
                file.seek(0)
                shared.append(file.fileno())
                return file.fileno()

            line = command_line(self._mounts, share)
            log = files.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
            self._process = subprocess.Popen(
                line,
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                env={},
                cwd="/",
                pass_fds=shared,
                start_new_session=True,
            )
            theirs.close()
            try:
                self._receive(type(None), _PATIENCE)
            except SandboxError:
                log.seek(0)
                raise explain_failure(log.read()) from None

    def run(
        self, argv: Sequence[str], limits: Limits, *, env: Mapping[str, str] | None = None, merge_output: bool = False
    ) -> Outcome:
        """Run a command in the workspace with no input. Nothing that it starts outlives it."""
        self.start(argv, limits, env=env, merge_output=merge_output)
        return self._unless_starved(self._call(Outcome, "outcome", True, seconds=limits.seconds))

    def start(
        self, argv: Sequence[str], limits: Limits, *, env: Mapping[str, str] | None = None, merge_output: bool = False
    ) -> None:
        self._oom_kills = _count_oom_kills()
        self._call(type(None), "start", argv, {**ENVIRONMENT, **(env or {})}, limits, merge_output)

    def poll(self) -> Outcome | None:
        """The outcome of the command that was started, once it has ended."""
        outcome: Outcome | None = self._call(Outcome | None, "outcome", False)  # type: ignore[arg-type]
        return outcome and self._unless_starved(outcome)

    def spare_running_processes(self, seconds: float) -> None:
        """Take the running processes for an agent. A limit then ends only what they start, which may run `seconds`."""
        self._call(type(None), "spare", seconds)

    def end_unspared_processes(self) -> Limit | None:
        """Returns the first limit at which any were stopped since the last time."""
        return self._call(Limit | None, "sweep")  # type: ignore[arg-type]

    def stop(self) -> None:
        self._call(type(None), "stop")

    def listen(self, port: int) -> socket.socket:
        """A listening socket on the sandbox's own loopback, for the host to serve. It is the only way out."""
        self._send("listen", port)
        descriptors = socket.recv_fds(self._socket, 1, 1)[1]
        if not descriptors:
            raise SandboxError(f"The sandbox can't listen on its port {port}.")
        server = socket.socket(fileno=descriptors[0])
        server.set_inheritable(False)
        self._receive(type(None), _PATIENCE)
        return server

    def read(self, path: str, *, errors: Literal["strict", "replace"] = "replace") -> str:
        return self._call(str, "read", path, READ_BYTES, errors)

    def write(self, path: str, text: str) -> None:
        self._call(type(None), "write", path, text)

    def snapshot(self) -> dict[str, str]:
        """The workspace's text files by relative path, up to `SNAPSHOT_FILES` and `SNAPSHOT_BYTES`."""
        return self._call(dict[str, str], "snapshot", SNAPSHOT_FILES, SNAPSHOT_BYTES)

    def restore(self, files: Mapping[str, str]) -> None:
        """Leave `files` in the workspace, and nothing else of what happened before."""
        try:
            self._call(type(None), "restore", dict(files))
        except (OSError, SandboxError):
            self.close()
            self._launch()
            self._call(type(None), "restore", dict(files))

    def kill(self) -> None:
        """End every process in the sandbox. A call that is waiting for it fails at once."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.kill()
        self._replies.close()
        self._socket.close()
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _unless_starved(self, outcome: Outcome) -> Outcome:
        """A machine that runs short of memory kills the sandbox's processes first, which is no fault of theirs."""
        if outcome.status in _KILLED and not outcome.stopped and _count_oom_kills() > self._oom_kills:
            raise SandboxError("This machine ran out of memory and killed a command. Free some, then run this again.")
        return outcome

    def _call(self, kind: type[T], name: str, *arguments: object, seconds: float = 0) -> T:
        self._send(name, *arguments)
        return self._receive(kind, seconds + _PATIENCE)

    def _send(self, name: str, *arguments: object) -> None:
        try:
            self._socket.sendall(msgspec.json.encode([name, arguments]) + b"\n")
        except OSError as error:
            raise self._lost() from error

    def _receive(self, kind: type[T], seconds: float) -> T:
        try:
            self._socket.settimeout(seconds)
            reply = msgspec.json.decode(self._replies.readline(_LONGEST_REPLY), type=_Reply)
            if reply.error is None:
                return msgspec.json.decode(reply.value, type=kind)
        except (OSError, msgspec.DecodeError) as error:
            raise self._lost() from error
        raise OSError(reply.error)

    def _lost(self) -> SandboxError:
        self.close()
        return SandboxError("The sandbox stopped answering. Is this machine out of memory? Run the command again.")


def _count_oom_kills() -> int:
    try:
        return int(Path("/proc/vmstat").read_text().partition("\noom_kill ")[2].split()[0])
    except (OSError, IndexError):
        return 0


def check_sandbox() -> None:
    """Raise a `SandboxError` that names the cure, unless commands can run in a sandbox here."""
    with Sandbox() as sandbox:
        outcome = sandbox.run(["bash", "-c", "python3 -S -c pass; exit"], Limits())
    if outcome.status:
        raise explain_failure(outcome.stderr)
