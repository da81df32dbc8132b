"""Grading a version of the work, whatever kind of workspace it came from."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

import msgspec

from playproof.errors import PlayproofError
from playproof.records.grades import Grade, Result
from playproof.tasks.files import Files
from playproof.tasks.task import Phase, Task


class GradingFault(PlayproofError):
    """The fault is ours, the task's or the machine's, so there is no score."""


class HiddenTest(msgspec.Struct, frozen=True):
    name: str
    description: str
    tags: tuple[str, ...]
    rules: tuple[str, ...]
    phase: int

    def result(self, failure: str | None = None) -> Result:
        """This test's result: passed, unless there is a failure message."""
        return Result(
            name=self.name,
            status="passed" if failure is None else "failed",
            message=failure or "",
            description=self.description,
            tags=self.tags,
            rules=self.rules,
            phase=self.phase,
        )


class Grader(Protocol):
    """The functions of a module that grades one kind of workspace."""

    def hidden_tests(self, phase: Phase) -> list[HiddenTest]:
        """The tests that this phase brings."""

    def reference(self, phase: Phase) -> Files:
        """The reference solution as it stands after this phase."""

    def idle_work(self, phase: Phase, start: Files) -> Files:
        """`start`, which may be empty, with only what the phase's tests need in order to run."""

    def read_work(self, task: Task, path: Path) -> Files:
        """A solution on disk."""

    def run_tests(self, task: Task, phase: Phase, files: Files, tests: list[HiddenTest]) -> list[Result]:
        """Grade the work of `phase` by `tests`, which may come from earlier phases too."""


_GRADERS = {"app": "playproof.tasks.app.grader", "shell": "playproof.tasks.terminal.grader"}


def grader(task: Task) -> Grader:
    return cast(Grader, import_module(_GRADERS[task.workspace]))


def hidden_tests(task: Task, phase: int | None = None, *, regressions: bool = True) -> list[HiddenTest]:
    """The tests that count in a phase (by default the last): its own, after those of earlier phases that still hold."""
    last = task.phase(phase)
    tests: list[HiddenTest] = []
    for step in task.phases[: last.number] if regressions else [last]:
        tests = [test for test in tests if test.name not in step.retires] + grader(task).hidden_tests(step)
    return tests


def rules_in_force(task: Task, phase: int | None = None) -> dict[str, str]:
    """The text of every rule up to a phase, by id. A later phase changes a rule by stating its id again."""
    return {rule: text for step in task.phases[: task.phase(phase).number] for rule, text in step.rules.items()}


def reference(task: Task, phase: int | None = None) -> Files:
    return grader(task).reference(task.phase(phase))


def read_work(task: Task, path: Path) -> Files:
    return grader(task).read_work(task, path)


def grade(task: Task, files: Files, phase: int | None = None, *, regressions: bool = True) -> Grade:
    """Grade one version. Blocks, may be called from several threads, and raises GradingFault rather than guess."""
    tests = hidden_tests(task, phase, regressions=regressions)
    return Grade(tuple(grader(task).run_tests(task, task.phase(phase), files, tests)))
