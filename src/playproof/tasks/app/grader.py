"""Grades an SC# app: one result for the build, and one for each hidden test under the fixed seeds."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from playproof.arcade.app import SEEDS
from playproof.errors import UsageError
from playproof.records.grades import BUILD, Result
from playproof.scsharp import CompileError, Source
from playproof.scsharp.syntax import nodes, parse
from playproof.tasks.app.suite import Suite, declarations, hidden_tests, scorable
from playproof.tasks.files import APP_FILE, Files
from playproof.tasks.grading import HiddenTest
from playproof.tasks.task import REQUIRED, Phase, Task

__all__ = ["hidden_tests", "idle_work", "read_work", "reference", "run_tests"]

REFERENCE = "reference.scs"


def reference(phase: Phase) -> Files:
    return {APP_FILE: phase.read(REFERENCE)}


def idle_work(phase: Phase, start: Files) -> Files:
    required = phase.read(REQUIRED)
    if not start:
        return {APP_FILE: f"{required}\nvoid AppInit() {{ }}\nvoid AppFrame() {{ }}\n"}
    declared = {declaration.name for declaration in parse(Source(APP_FILE, start[APP_FILE]))}
    missing = [_alone(each, required) for each in declarations(phase, REQUIRED) if each.name not in declared]
    return {APP_FILE: "\n".join([start[APP_FILE], *missing])}


def _alone(declaration: nodes.Declaration, text: str) -> str:
    """Its source, without the other variables of `int a, b;`."""
    if not isinstance(declaration, nodes.Field):
        return text[declaration.start : declaration.end]
    end = declaration.value.end if declaration.value else declaration.name_start + len(declaration.name)
    return f"{text[declaration.type.start : declaration.type.end]} {text[declaration.name_start : end]};"


def read_work(task: Task, path: Path) -> Files:
    text = Source.read(path).text
    if path.suffix.lower() not in (".scs", ".cs") and "void AppFrame" not in text:
        raise UsageError(f"{path} is not an SC# app. Give the game's .scs file, which has `void AppFrame()`.")
    return {APP_FILE: text}


def run_tests(
    task: Task, phase: Phase, files: Files, tests: list[HiddenTest], seeds: Sequence[int] = SEEDS
) -> list[Result]:
    build = HiddenTest(BUILD, "The app compiles and can be exported.", ("build",), (), phase.number)
    if APP_FILE not in files:
        return [test.result("There is no app.") for test in (build, *tests)]
    try:
        suite = Suite(task, Source(APP_FILE, files[APP_FILE]), tests)
    except CompileError as error:
        return [build.result(str(error)), *(test.result("The app does not compile.") for test in tests)]
    return [build.result(), *(_result(suite, test, seeds) for test in tests)]


def _result(suite: Suite, test: HiddenTest, seeds: Sequence[int]) -> Result:
    outcome = scorable(suite.judge(test, seeds))
    return replace(
        test.result(None if outcome.passed else outcome.message),
        seed=None if outcome.passed or not outcome.seeds_run else outcome.seed,
        seeds_passed=outcome.seeds_passed,
        seeds_tried=outcome.seeds_run,
    )
