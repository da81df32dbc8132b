"""Process 1 of a sandbox: it runs commands within their limits, and reads and writes files for the tools.

Its text is handed to the sandbox's Python, so it imports only the standard library. It answers one JSON line with
another on a socket, and exits when that closes, which makes the kernel end every process in the sandbox.
Nothing in the sandbox can signal process 1, and `main` shuts out debuggers.
"""

import contextlib
import ctypes
import json
import os
import resource
import select
import signal
import socket
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

TICK = 0.025
PR_SET_DUMPABLE = 4


class Usage(NamedTuple):
    threads: int
    memory: int
    cpu_seconds: float
    age: float
    busy: bool


def usage_by_process() -> dict[int, Usage]:
    found = {}
    ticks = os.sysconf("SC_CLK_TCK")
    now = time.clock_gettime(time.CLOCK_BOOTTIME)
    for entry in Path("/proc").iterdir():
        if entry.name.isdigit() and entry.name != "1":
            with contextlib.suppress(OSError):  # It ended meanwhile.
                fields = (entry / "stat").read_bytes().rpartition(b")")[2].split()
                lines = (entry / "status").read_bytes().split(b"\n")
                held = sum(int(line.split()[1]) for line in lines if line.startswith((b"RssAnon", b"RssSh", b"VmSwap")))
                cpu = sum(map(int, fields[11:15])) / ticks
                age = now - int(fields[19]) / ticks
                found[int(entry.name)] = Usage(int(fields[17]), held * 1024, cpu, age, fields[0] in b"RD")
    return found


def bytes_written(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/io").read_bytes().split()[3])
    except OSError:
        return 0


def reaped_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def send_signal(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


class Command:
    """A running command, with all that it starts."""

    def __init__(self, argv: list[str], env: dict[str, str], limits: dict[str, Any], merge: bool, scratch: list[str]):
        self.limits, self.scratch = limits, scratch
        self.file_limit = max(limits["files"], self.count_files())  # A command may always clear up.
        self.spared: set[int] = set()
        self.outcome: dict[str, Any] | None = None
        self.started = self.last_look = time.monotonic()
        self.cpu_before = reaped_cpu_seconds()
        self.cpu_seen = self.idle = 0.0
        self.status: int | None = None
        out, err = os.pipe(), os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            self.become(argv, env, out[1], out[1] if merge else err[1])
        os.close(out[1])
        os.close(err[1])
        self.output = {out[0]: bytearray(), err[0]: bytearray()}
        self.pipes = list(self.output)

    def become(self, argv: list[str], env: dict[str, str], stdout: int, stderr: int) -> NoReturn:
        try:
            os.dup2(stdout, 1)
            os.dup2(stderr, 2)
            os.setsid()
            os.nice(5)  # The watch must get its turn.
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            # The kernel holds these between two looks. The spare processes let a look see that the limit was passed.
            for kind, most in (
                (resource.RLIMIT_DATA, self.limits["memory"]),
                (resource.RLIMIT_NPROC, self.limits["processes"] + 16),
                (resource.RLIMIT_NOFILE, 1024),
                (resource.RLIMIT_CORE, 0),
            ):
                hard = resource.getrlimit(kind)[1]
                resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard),) * 2)
            os.execvpe(argv[0], argv, env)
        except (OSError, ValueError) as error:
            os.write(2, f"{argv[0]}: {getattr(error, 'strerror', error)}\n".encode())
        finally:
            os._exit(127)

    def count_files(self) -> int:
        return sum(usage.f_files - usage.f_ffree for usage in map(os.statvfs, self.scratch))

    def collect(self, pipe: int) -> None:
        if chunk := os.read(pipe, 1 << 16):
            self.output[pipe] += chunk
        else:
            self.pipes.remove(pipe)
            os.close(pipe)

    def reap(self, flags: int) -> bool:
        """Collect the processes that have ended, and say whether any is left."""
        try:
            while (child := os.waitpid(-1, flags))[0]:
                if child[0] == self.pid:
                    self.status = os.waitstatus_to_exitcode(child[1])
        except ChildProcessError:
            return False
        return True

    def advance(self, readable: list[int]) -> None:
        for pipe in set(readable).intersection(self.pipes):
            self.collect(pipe)
        others_left = self.reap(os.WNOHANG)
        if self.status is not None:
            self.finish(None, others_left)
        elif self.printed_too_much():
            self.finish("output")
        elif time.monotonic() - self.last_look >= TICK:
            self.last_look = time.monotonic()
            self.look()

    def printed_too_much(self) -> bool:
        return bool(sum(map(len, self.output.values())) > self.limits["output"])

    def used_too_much_cpu(self, running: float = 0) -> bool:
        most = self.limits["cpu_seconds"]
        return most is not None and bool(reaped_cpu_seconds() - self.cpu_before + running > most)

    def look(self) -> None:
        usage = usage_by_process()
        cpu = sum(each.cpu_seconds for each in usage.values())
        if cpu == self.cpu_seen and not any(each.busy for each in usage.values()):
            self.idle += TICK
        self.cpu_seen = cpu
        passed = {
            "processes": sum(each.threads for each in usage.values()) > self.limits["processes"],
            "memory": sum(each.memory for each in usage.values()) > self.limits["memory"],
            "files": self.count_files() > self.file_limit,
            "cpu": self.used_too_much_cpu(cpu),
            "idle": self.limits["idle_seconds"] is not None and self.idle > self.limits["idle_seconds"],
            "time": not self.spared and time.monotonic() - self.started > self.limits["seconds"],
        }
        started_by_agent = usage.keys() - self.spared if self.spared else set()
        # Their output goes to the agent, so only all that they write can be counted, files included.
        passed["output"] = sum(map(bytes_written, started_by_agent)) > 4 * self.limits["output"]
        limit = next((name for name in passed if passed[name]), None)
        if limit and not started_by_agent and not (self.spared and limit == "files"):
            self.finish(limit)
        elif limit:
            self.sweep()
            self.file_limit = max(self.file_limit, self.count_files())
            self.last_look += 10 * TICK  # The killed need a moment to give back what they hold.
        else:
            for pid in started_by_agent:
                if usage[pid].age > self.limits["seconds"]:
                    send_signal(pid, signal.SIGKILL)

    def sweep(self) -> None:
        send_signal(-1, signal.SIGSTOP)  # Nothing can fork between the count and the kill.
        for pid in usage_by_process().keys() - self.spared:
            send_signal(pid, signal.SIGKILL)
        send_signal(-1, signal.SIGCONT)

    def finish(self, stopped: str | None, left_processes: bool = False) -> None:
        send_signal(-1, signal.SIGKILL)
        self.reap(0)
        while self.pipes and (ready := select.select(self.pipes, [], [], 0)[0]):
            self.collect(ready[0])
        for pipe in self.pipes:
            os.close(pipe)
        if stopped is None:
            stopped = "output" if self.printed_too_much() else "cpu" if self.used_too_much_cpu() else None
        stdout, stderr = (data[: self.limits["output"]].decode(errors="replace") for data in self.output.values())
        self.outcome = {
            "status": self.status,
            "stdout": stdout,
            "stderr": stderr,
            "stopped": stopped,
            "cpu_seconds": reaped_cpu_seconds() - self.cpu_before,
            "left_processes": left_processes,
        }


def open_regular(path: str, flags: int) -> int:
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o644)  # A named pipe must not hold up the supervisor.
    mode = os.fstat(descriptor).st_mode
    if not stat.S_ISREG(mode):
        os.close(descriptor)
        raise OSError(0, "Is a directory" if stat.S_ISDIR(mode) else "Not a regular file")
    return descriptor


def read_bytes(path: str, most: int) -> bytes:
    with open(path, "rb", opener=open_regular) as file:
        data = file.read(most + 1)
    if len(data) > most:
        raise OSError(0, f"Larger than {most:,} bytes")
    return data


def files_under(folder: str, depth: int) -> Iterator[tuple[str, int]]:
    with contextlib.suppress(OSError):
        for entry in list(os.scandir(folder)):
            if entry.is_file():
                yield entry.path.removeprefix("./"), entry.stat().st_size
            elif depth and entry.is_dir(follow_symlinks=False) and entry.name not in (".git", "__pycache__"):
                yield from files_under(entry.path, depth - 1)


def empty(folder: Path, device: int) -> bool:
    """Remove what `folder` holds, but for read-only mounts and the way to them. Says whether that was all."""
    emptied = True
    for entry in list(folder.iterdir()):
        if (status := entry.lstat()).st_dev != device:
            emptied = False
        elif not stat.S_ISDIR(status.st_mode):
            entry.unlink()
        else:
            entry.chmod(0o755)
            if empty(entry, device):
                entry.rmdir()
            else:
                emptied = False
    return emptied


class Supervisor:
    """Each method that `serve` doesn't call itself is a request of the host."""

    command: Command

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

    def sweep(self) -> None:
        self.command.sweep()

    def stop(self) -> None:
        if self.running:
            self.command.finish(None)
            self.running = False

    def listen(self, port: int) -> None:
        with socket.create_server(("127.0.0.1", port)) as server:
            socket.send_fds(self.control, [b" "], [server.fileno()])

    def read(self, path: str, most: int, errors: str) -> str:
        return read_bytes(path, most).decode(errors=errors)

    def write(self, path: str, text: str) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with open(path, "wb", opener=open_regular) as file:
            file.write(text.encode())

    def snapshot(self, most_files: int, most_bytes: int) -> dict[str, str]:
        files: dict[str, str] = {}
        # Source comes first, then the smallest files, so that no log or dump can crowd out the program.
        found = sorted(
            files_under(".", 16), key=lambda file: (not file[0].endswith(".py"), file[0].count("/"), file[1])
        )
        for path, size in found:
            if size <= most_bytes and len(files) < most_files:
                with contextlib.suppress(OSError, UnicodeError):
                    files[path.encode().decode()] = read_bytes(path, most_bytes).decode()
                    most_bytes -= size
        return dict(sorted(files.items()))

    def restore(self, files: dict[str, str]) -> None:
        self.stop()
        for folder in self.scratch:
            Path(folder).chmod(0o755)
            empty(Path(folder), Path(folder).stat().st_dev)
        for path, text in files.items():
            self.write(path, text)
            if text.startswith("#!"):
                Path(path).chmod(0o755)


def main() -> None:
    Path("/proc/self/oom_score_adj").write_text("1000")  # If the host runs short, the model server is not the victim.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.closerange(3, control.fileno())
    os.closerange(control.fileno() + 1, 1 << 20)
    Supervisor(control, sys.argv[1:]).serve()


if __name__ == "__main__":
    main()
