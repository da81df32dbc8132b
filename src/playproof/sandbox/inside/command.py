"""Running a command within its limits. It signals every process that it can see, so it must never run on the host."""

import contextlib
import os
import resource
import select
import signal
import time
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

TICK = 0.025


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
        self.unspared_stopped: str | None = None
        """The limit at which processes were killed while the spared ones went on."""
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
        passed["written"] = sum(map(bytes_written, started_by_agent)) > self.limits["written"]
        limit = next((name for name in passed if passed[name]), None)
        if limit and not started_by_agent and not (self.spared and limit == "files"):
            self.finish(limit)
        elif limit:
            self.sweep()
            if started_by_agent:
                self.unspared_stopped = self.unspared_stopped or limit
            self.file_limit = max(self.file_limit, self.count_files())
            self.last_look += 10 * TICK  # The killed need a moment to give back what they hold.
        else:
            for pid in started_by_agent:
                if usage[pid].age > self.limits["seconds"]:
                    send_signal(pid, signal.SIGKILL)
                    self.unspared_stopped = self.unspared_stopped or "time"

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
