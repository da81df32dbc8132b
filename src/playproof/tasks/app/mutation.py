"""Runs the hidden tests on every mutant of a reference, all in one compilation."""

import os
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from playproof.arcade.app import SEEDS
from playproof.scsharp import CompileError, Source
from playproof.tasks.app.grader import REFERENCE
from playproof.tasks.app.mutants import Mutant, find_mutants, with_switch
from playproof.tasks.app.suite import Suite, scorable
from playproof.tasks.grading import GradingFault, HiddenTest, hidden_tests
from playproof.tasks.task import Phase, Task


def hunt(task: Task, phase: Phase) -> dict[Mutant, str | None]:
    """Each mutant that compiles, with the name of a test that kills it, or None."""
    source = Source(REFERENCE, phase.read(REFERENCE))
    tests = hidden_tests(task, phase.number)
    mutants = find_mutants(source)
    try:
        suite = Suite(task, with_switch(source, mutants), tests, trusted=True)
    except CompileError:
        mutants = _compiling(task, source, mutants, tests[:1])
        suite = Suite(task, with_switch(source, mutants), tests, trusted=True)
    for test in tests:
        if not (outcome := scorable(suite.judge(test, SEEDS[:1]))).passed:
            raise GradingFault(f"With every mutant off, {task.name}'s reference fails {test.name}: {outcome.message}")

    by_function = defaultdict(list)
    for mutant in mutants:
        by_function[mutant.function].append(mutant)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = list(pool.map(lambda kin: _hunt_function(suite, tests, kin), by_function.values()))
    return {mutant: killer for killers in found for mutant, killer in killers.items()}


def _hunt_function(suite: Suite, tests: list[HiddenTest], mutants: list[Mutant]) -> dict[Mutant, str | None]:
    """Neighbours tend to fall to the same test, so the latest killer goes first, and one seed comes before all."""
    killers: dict[Mutant, str | None] = {}
    kills: Counter[str] = Counter()
    latest = None
    for mutant in mutants:
        likely = sorted(tests, key=lambda test: (test.name != latest, -kills[test.name]))
        runs = ((test, seeds) for seeds in (SEEDS[:1], SEEDS[1:]) for test in likely)
        failing = (
            test.name
            for test, seeds in runs
            if not scorable(suite.judge(test, seeds, mutant=mutant.number, quick=True)).passed
        )
        killers[mutant] = killer = next(failing, None)
        if killer:
            latest = killer
            kills[killer] += 1
    return killers


def _compiling(task: Task, source: Source, mutants: list[Mutant], tests: list[HiddenTest]) -> list[Mutant]:
    """Leaves out, by halving, the mutants that the compiler refuses, such as `-` between texts."""
    try:
        Suite(task, with_switch(source, mutants), tests, trusted=True)
    except CompileError:
        if len(mutants) <= 1:
            return []
        half = len(mutants) // 2
        return _compiling(task, source, mutants[:half], tests) + _compiling(task, source, mutants[half:], tests)
    return mutants
