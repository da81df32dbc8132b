"""Runs a terminal program on its hidden cases, in the sandbox. What a case expects stays outside."""

import shlex
import threading
from pathlib import Path

from playproof.errors import UsageError
from playproof.records.grades import Result
from playproof.sandbox import Limits, Outcome, Sandbox, SandboxError
from playproof.tasks.files import Files, files_under, read_text
from playproof.tasks.grading import GradingFault, HiddenTest
from playproof.tasks.task import Phase, Task
from playproof.tasks.terminal.cases import Case, Cases, Scale, load_cases
from playproof.tasks.terminal.difference import show_difference

REFERENCE = "reference"
_WORK_BYTES = 16 * 2**20
_OUTPUT_BYTES = 256 * 2**10

_reference_seconds: dict[tuple[str, int], float] = {}
_timing = threading.Lock()


def hidden_tests(phase: Phase) -> list[HiddenTest]:
    cases = load_cases(phase).cases
    return [HiddenTest(case.name, case.description, case.tags, case.rules, phase.number) for case in cases]


def reference(phase: Phase) -> Files:
    return _read_folder(phase.folder / REFERENCE)


def idle_work(phase: Phase, start: Files) -> Files:
    return dict.fromkeys(reference(phase), "") | dict(start)


def read_work(task: Task, path: Path) -> Files:
    """The text files of a folder, or one file, which is taken for the program whatever its name."""
    paths = files_under(path) if path.is_dir() else [path]
    if path.exists() and sum(each.stat().st_size for each in paths) > _WORK_BYTES:
        raise UsageError(f"{path} holds more than 16 MB. Give the program's file, or a folder with only the program.")
    if path.is_dir():
        return _read_folder(path)
    return {next(iter(_programs(task.phase())), path.name): read_text(path)}


def _read_folder(folder: Path) -> Files:
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. Put the phase's reference solution there.")
    files = {}
    for path in files_under(folder):
        try:
            files[path.relative_to(folder).as_posix()] = read_text(path)
        except UsageError:
            if path.suffix == ".py":
                raise
    return files


def _programs(phase: Phase) -> list[str]:
    """The files that the phase's command names."""
    return sorted(reference(phase).keys() & load_cases(phase).command)


def run_tests(task: Task, phase: Phase, files: Files, tests: list[HiddenTest]) -> list[Result]:
    try:
        with Sandbox() as sandbox:
            return [test.result(_failure(sandbox, task, task.phase(test.phase), test.name, files)) for test in tests]
    except SandboxError as error:
        raise GradingFault(str(error)) from error


def _failure(sandbox: Sandbox, task: Task, phase: Phase, name: str, files: Files) -> str | None:
    cases = load_cases(phase)
    case = cases.named(name)
    if missing := [program for program in _programs(phase) if program not in files]:
        return f"There is no file {missing[0]}."
    limits = _limits(_cpu_cap(sandbox, task, phase))
    outcome = _run(sandbox, cases, case, files, limits)
    if outcome.stopped == "time":
        raise GradingFault(f"This machine is too busy to run {case.name}. Grade again when it has CPU time to spare.")
    problems = []
    if outcome.stopped:
        problems.append(f"The program {outcome.why_stopped(limits)}, and was stopped.")
    else:
        if outcome.status != case.status:
            problems.append(f"The exit status was {outcome.status}, not {case.status}.")
        if case.judge:
            problems += filter(None, [_judge(sandbox, phase, case.judge, case, outcome.stdout)])
        elif outcome.stdout != case.stdout:
            problems.append(show_difference(case.stdout or "", outcome.stdout))
    if not problems:
        return None
    if errors := outcome.stderr.strip():
        problems += ["Standard error ended with:", *(line[:200] for line in errors.splitlines()[-6:])]
    return "\n".join([*problems, f"Command: {shlex.join([*cases.command, *case.args])}"])


def _limits(cpu_seconds: float) -> Limits:
    return Limits(seconds=600 + 100 * cpu_seconds, cpu_seconds=cpu_seconds, idle_seconds=3, output=_OUTPUT_BYTES)


def _run(sandbox: Sandbox, cases: Cases, case: Case, files: Files, limits: Limits) -> Outcome:
    def in_the_way(path: str) -> bool:
        return any(path.startswith(f"{name}/") or name.startswith(f"{path}/") for name in case.files)

    sandbox.restore({path: text for path, text in files.items() if not in_the_way(path)} | case.files)
    return sandbox.run([*cases.command, *case.args], limits)


def _judge(sandbox: Sandbox, phase: Phase, judge: str, case: Case, output: str) -> str:
    sandbox.restore({**case.files, "/tmp/judge.py": phase.read(judge), "/tmp/output": output})
    verdict = sandbox.run(["python3", "-S", "/tmp/judge.py", "/tmp/output", *case.args], _limits(60))
    if verdict.status or verdict.stopped:
        cause = (verdict.stderr.strip().splitlines() or [verdict.why_stopped(_limits(60))])[-1]
        raise GradingFault(f"{phase.folder / judge} broke on {case.name} ({cause}). Mend it; it must exit with 0.")
    return verdict.stdout.strip()


def _cpu_cap(sandbox: Sandbox, task: Task, phase: Phase) -> float:
    cases = load_cases(phase)
    if not isinstance(scale := cases.cpu_seconds, Scale):
        return scale
    key = (task.content_hash, phase.number)
    with _timing:
        if key not in _reference_seconds:
            case = cases.named(scale.case)
            outcome = _run(sandbox, cases, case, reference(phase), _limits(600))
            if outcome.stopped or outcome.status != case.status:
                raise GradingFault(f"The reference of {task.name} fails {case.name}, which sets the time cap. Mend it.")
            _reference_seconds[key] = outcome.cpu_seconds
    return scale.times * _reference_seconds[key]
