"""Runs a server for as long as its own standard input stays open: `python -m playproof.models.keeper COMMAND...`.

The pipe closes however Playproof ends, kill -9 included, so no server is left holding the GPU and the port. The first
line of input is a secret to keep out of the log, as some servers print their key.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from typing import IO

_GRACE_SECONDS = 30
CANNOT_START = 127


def main(argv: list[str]) -> int:
    secret = sys.stdin.buffer.readline().strip()
    try:
        server = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
        )
    except OSError as error:
        print(f"Can't run {argv[0]}: {error.strerror}")
        return CANNOT_START
    copier = threading.Thread(target=_copy, args=(server.stdout, secret), daemon=True)
    copier.start()
    threading.Thread(target=_stop_when_abandoned, args=(server,), daemon=True).start()
    status = server.wait()
    # Under a wrapper script the server itself may still be shutting down, and it holds the output open until then.
    _signal(server, force=False)
    copier.join(_GRACE_SECONDS)
    _signal(server, force=True)
    return status if status >= 0 else 128 - status


def _copy(output: IO[bytes], secret: bytes) -> None:
    for line in output:
        # Reading goes on when the disk is full, or the server would block.
        with contextlib.suppress(OSError):
            os.write(sys.stdout.fileno(), line.replace(secret, b"[API key]") if secret else line)


def _stop_when_abandoned(server: "subprocess.Popen[bytes]") -> None:
    os.read(sys.stdin.fileno(), 1)
    _signal(server, force=False)
    try:
        server.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        _signal(server, force=True)


def _signal(server: "subprocess.Popen[bytes]", *, force: bool) -> None:
    """Tell the server, and everything that it started, to stop."""
    if sys.platform == "win32":
        if server.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(server.pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(server.pid, signal.SIGKILL if force else signal.SIGTERM)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
