"""A phase's hidden.scs, and an app compiled together with it."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from playproof.arcade.app import SEEDS, App
from playproof.arcade.outcome import Outcome
from playproof.errors import UsageError
from playproof.scsharp import CompileError, CompilerFault, Source
from playproof.scsharp.syntax import nodes, parse
from playproof.tasks.grading import GradingFault, HiddenTest
from playproof.tasks.task import REQUIRED, Phase, Task

HIDDEN = "hidden.scs"
PREFIX = "Hidden_"


def required(phase: Phase) -> Source:
    return Source(REQUIRED, phase.read(REQUIRED))


def declarations(phase: Phase, name: str) -> list[nodes.Declaration]:
    """The syntax tree of one of the task's own files."""
    return _parse(str(phase.folder / name), phase.read(name))


@functools.lru_cache(maxsize=32)
def _parse(path: str, text: str) -> list[nodes.Declaration]:
    try:
        return parse(Source(path, text))
    except CompileError as error:
        raise UsageError(f"{error.diagnostics[0].headline}. Mend the task's file.") from None


def hidden_tests(phase: Phase) -> list[HiddenTest]:
    tests = []
    for function in declarations(phase, HIDDEN):
        if "Test" not in (attributes := function.attributes):
            continue
        if not function.name.startswith(PREFIX):
            raise UsageError(
                f"{phase.folder / HIDDEN}: the test {function.name} needs a name that starts with {PREFIX}."
            )
        description = " ".join(attributes.get("Description", ()))
        tags, rules = tuple(attributes.get("Tags", ())), tuple(attributes.get("Rules", ()))
        tests.append(HiddenTest(function.name, description, tags, rules, phase.number))
    if not tests:
        raise UsageError(f"{phase.folder / HIDDEN} has no test. Add a function `[Test] void {PREFIX}Name()`.")
    return tests


@contextmanager
def own_faults_unscored() -> Iterator[None]:
    try:
        yield
    except CompilerFault as fault:
        raise GradingFault(str(fault)) from fault


def scorable(outcome: Outcome) -> Outcome:
    if outcome.status == "stopped":
        raise GradingFault(
            f"The wall clock stopped {outcome.name}, which says nothing about the app. Try on a less busy machine."
        )
    return outcome


class Suite:
    """An app with the hidden tests of one or more phases. Raises CompileError for the app's mistakes only."""

    def __init__(
        self, task: Task, source: Source, tests: Sequence[HiddenTest], *, trusted: bool = False, pictures: bool = False
    ) -> None:
        self._apps: dict[int, App] = {}
        for phase in map(task.phase, sorted({test.phase for test in tests})):
            declarations(phase, REQUIRED)
            hidden = Source(HIDDEN, phase.read(HIDDEN))
            try:
                with own_faults_unscored():
                    app = App(source, hidden=hidden, required=required(phase), trusted=trusted, pictures=pictures)
            except CompileError as error:
                if any(diagnostic.file == source.name for diagnostic in error.diagnostics):
                    raise
                raise _broken(phase, error.diagnostics[0].headline) from None
            if not app.program.unmet and (errors := [test.error for test in app.program.tests if test.error]):
                raise _broken(phase, errors[0])
            self._apps[phase.number] = app

    def judge(
        self,
        test: HiddenTest,
        seeds: Sequence[int] = SEEDS,
        *,
        mutant: int = 0,
        picture: bool = False,
        quick: bool = False,
    ) -> Outcome:
        with own_faults_unscored():
            return self._apps[test.phase].judge(test.name, seeds, mutant=mutant, picture=picture, quick=quick)


def _broken(phase: Phase, problem: str) -> GradingFault:
    return GradingFault(f"The hidden tests in {phase.folder} don't compile. Mend them: {problem.splitlines()[0]}")
