"""Answers each of the host's JSON lines with another, on a socket.

It exits when that closes, which makes the kernel end every process in the sandbox. Nothing in the sandbox can signal
process 1, and `main` shuts out debuggers.
"""

import ctypes
import json
import os
import select
import signal
import socket
import sys
from pathlib import Path
from typing import Any

from playproof.sandbox.inside.command import TICK, Command, usage_by_process
from playproof.sandbox.inside.files import read, restore, snapshot, write

PR_SET_DUMPABLE = 4


class Supervisor:
    """Each method that `serve` doesn't call itself is a request of the host."""

    command: Command
    read, write, snapshot = staticmethod(read), staticmethod(write), staticmethod(snapshot)

    def __init__(self, control: socket.socket, scratch: list[str]):
        self.control, self.scratch = control, scratch
        self.running = False
        self.child_ended, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def serve(self) -> None:
        requests = self.control.makefile("rb")
        self.control.sendall(b"{}\n")
        while line := requests.readline():
            name, arguments = json.loads(line)
            try:
                reply = {"value": getattr(self, name)(*arguments)}
            except (OSError, ValueError, RecursionError) as error:
                reply = {"error": getattr(error, "strerror", None) or str(error)}
            self.control.sendall(json.dumps(reply).encode() + b"\n")
            self.watch()

    def watch(self) -> None:
        """Hold the command to its limits until it ends or the host speaks (or hangs up)."""
        while self.running:
            readable = select.select([self.control.fileno(), self.child_ended, *self.command.pipes], [], [], TICK)[0]
            if self.child_ended in readable:
                os.read(self.child_ended, 4096)
            self.command.advance(readable)
            self.running = self.command.outcome is None
            if self.control.fileno() in readable:
                return

    def start(self, argv: list[str], env: dict[str, str], limits: dict[str, Any], merge: bool) -> None:
        self.command = Command(argv, env, limits, merge, self.scratch)
        self.running = True

    def outcome(self, wait: bool) -> dict[str, Any] | None:
        if wait:
            self.watch()
        return self.command.outcome

    def spare(self, seconds: float) -> None:
        self.command.limits["seconds"] = seconds
        self.command.spared = set(usage_by_process())

    def sweep(self) -> str | None:
        self.command.sweep()
        stopped, self.command.unspared_stopped = self.command.unspared_stopped, None
        return stopped

    def stop(self) -> None:
        if self.running:
            self.command.finish(None)
            self.running = False

    def listen(self, port: int) -> None:
        with socket.create_server(("127.0.0.1", port)) as server:
            socket.send_fds(self.control, [b" "], [server.fileno()])

    def restore(self, files: dict[str, str]) -> None:
        self.stop()
        restore(self.scratch, files)


def main() -> None:
    Path("/proc/self/oom_score_adj").write_text("1000")  # If the host runs short, the model server is not the victim.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.closerange(3, control.fileno())
    os.closerange(control.fileno() + 1, 1 << 20)
    Supervisor(control, sys.argv[1:]).serve()
