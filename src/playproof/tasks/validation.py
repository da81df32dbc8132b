"""The proof that a task's hidden tests are fair: they pass right solutions, fail wrong ones, and match the rules."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import msgspec

from playproof.records.grades import BUILD, Grade, Result
from playproof.tasks.files import Files
from playproof.tasks.grading import grade, grader, hidden_tests, read_work, reference, rules_in_force
from playproof.tasks.manifest import Fault, Solution
from playproof.tasks.patches import faulty
from playproof.tasks.task import Phase, Task

REFERENCE_SEEDS = 200
LEAST_SOLUTIONS = 2
LEAST_KILLED = 0.95
VARIANT_SAMPLE = 3
VARIANT_SEEDS = 16
LEAST_CHANGED = 0.25


class Check(msgspec.Struct, frozen=True):
    kind: str
    """One of rules, reference, empty, scaffold, solution, fault, variant and mutants; or grading, if that broke."""
    ok: bool
    summary: str
    details: tuple[str, ...] = ()


class Survivor(msgspec.Struct, frozen=True):
    """A mutant that no hidden test caught."""

    phase: int
    line: int
    function: str
    change: str
    equivalent: str | None
    """The recorded reason why it breaks no rule, if there is one."""


class Validation(msgspec.Struct):
    name: str
    ok: bool = True
    mutants: int = 0
    """Without the equivalent ones."""
    killed: int = 0
    checks: list[Check] = []
    rules: dict[str, list[str]] = {}
    """The tests of each rule."""
    survivors: list[Survivor] = []


def validate(
    task: Task,
    on_check: Callable[[Check], None] | None = None,
    seeds: int = REFERENCE_SEEDS,
    variants: int = VARIANT_SAMPLE,
) -> Validation:
    """Checks variant 0 in full, and the next `variants` for what can differ in them."""
    validation = Validation(task.name)
    for check in _checks(task, validation, seeds, variants if task.manifest.has_variants else 0):
        validation.checks.append(check)
        validation.ok &= check.ok
        if on_check:
            on_check(check)
    return validation


def _checks(task: Task, validation: Validation, seeds: int, variants: int) -> Iterator[Check]:
    yield check_rules(task, validation)
    manifest = task.manifest
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        references = [pool.submit(check_reference, task, phase, seeds) for phase in task.phases]
        others = [pool.submit(check_empty, task, phase) for phase in task.phases]
        others += [pool.submit(check_scaffold, task, phase) for phase in task.phases[1:]]
        others += [pool.submit(check_solution, task, solution) for solution in manifest.solutions]
        others += [pool.submit(check_fault, task, fault) for fault in manifest.faults]
        others += [pool.submit(check_variant, task, variant) for variant in range(1, variants + 1)]
        try:
            yield from (job.result() for job in references + others)
        finally:
            pool.shutdown(cancel_futures=True)
    if (solutions := sum(solution.variant == 0 for solution in manifest.solutions)) < LEAST_SOLUTIONS:
        cure = "Have a model write each from the prompt alone, and list it under [[solutions]]."
        yield Check("solution", False, f"{solutions} of the {LEAST_SOLUTIONS} needed", (cure,))
    if task.workspace == "app":
        if all(job.result().ok for job in references):
            yield check_mutants(task, validation)
        else:
            yield Check("mutants", False, "not run, because the reference fails")


def check_rules(task: Task, validation: Validation) -> Check:
    problems = []
    for phase in task.phases:
        rules = rules_in_force(task, phase.number)
        tests = hidden_tests(task, phase.number, regressions=False)
        earlier = {test.name for test in hidden_tests(task, phase.number - 1)} if phase.number > 1 else set()
        problems += [f"{name} is retired, but is no earlier test" for name in phase.retires if name not in earlier]
        problems += [f"{rule} is stated twice in one prompt" for rule in phase.repeated_rules]
        for rule in phase.rules:
            validation.rules.setdefault(rule, [])
            if not any(rule in test.rules for test in tests):
                problems.append(f"{rule} has no test")
        for test in tests:
            if not test.rules:
                problems.append(f"{test.name} names no rule")
            if not test.description or not test.tags:
                problems.append(f"{test.name} needs a description and at least one tag")
            if test.name in earlier and test.name not in phase.retires:
                problems.append(f"{test.name} has the name of an earlier test")
            for rule in test.rules:
                if rule in rules:
                    validation.rules[rule].append(test.name)
                else:
                    problems.append(f"{test.name} names {rule}, but the prompt has no line `- {rule}: ...`")
    summary = f"{len(validation.rules)} rules" + ("" if problems else ": each has a test, and each test has a rule")
    return Check("rules", not problems, summary, tuple(problems))


def check_reference(task: Task, phase: Phase, seeds: int = REFERENCE_SEEDS) -> Check:
    files = reference(task, phase.number)
    if task.workspace == "app":
        from playproof.tasks.app.grader import run_tests

        found = Grade(tuple(run_tests(task, phase, files, hidden_tests(task, phase.number), range(1, seeds + 1))))
        summary = f"{_tally(found)} under {seeds} seeds"
    else:
        found = grade(task, files, phase.number)
        summary = _tally(found)
    return Check("reference", not found.failures, _in_phase(task, phase) + summary, _why(found.failures))


def check_empty(task: Task, phase: Phase) -> Check:
    return _check_idle(task, phase, {}, "empty", "a solution that does nothing")


def check_scaffold(task: Task, phase: Phase) -> Check:
    """A scaffolded phase starts from the reference of the one before, which must earn nothing."""
    return _check_idle(task, phase, reference(task, phase.number - 1), "scaffold", "the previous reference")


def _check_idle(task: Task, phase: Phase, start: Files, kind: str, subject: str) -> Check:
    found = grade(task, grader(task).idle_work(phase, start), phase.number, regressions=False)
    problems = _why(tuple(result for result in found.failures if result.name == BUILD))
    passing = [result.name for result in found.results if result.passed and result.name != BUILD]
    problems += tuple(f"{name} passes: make it assert something that only a working solution does" for name in passing)
    summary = f"{subject} passes {len(passing) or 'no'} hidden test{'s' * (len(passing) > 1)}"
    return Check(kind, not problems, _in_phase(task, phase) + summary, problems)


def check_solution(task: Task, solution: Solution) -> Check:
    task = task.with_variant(solution.variant)
    files = read_work(task, task.folder / solution.path)
    found = grade(task, files, solution.phase)
    problems = _why(found.failures)
    if files == reference(task, solution.phase):
        problems += ("It is a copy of the reference, so it proves nothing.",)
    variant = f", variant {solution.variant}" if solution.variant else ""
    return Check("solution", not problems, f"{solution.path} ({solution.author}{variant}): {_tally(found)}", problems)


def check_fault(task: Task, fault: Fault) -> Check:
    found = grade(task, faulty(task, fault), fault.phase)
    failed = {result.name: result for result in found.failures}
    problems = _why(tuple(result for name, result in failed.items() if name not in fault.fails), "is not listed, but ")
    problems += tuple(f"{name} is listed, but does not fail" for name in fault.fails if name not in failed)
    lucky = [name for name, result in failed.items() if result.by_chance]
    problems += tuple(f"{name} does not fail by chance" for name in fault.by_chance if name not in lucky)
    chance = "".join(
        f", {name} by chance ({failed[name].seeds_passed} of {failed[name].seeds_tried} seeds)" for name in lucky
    )
    return Check("fault", not problems, f"{fault.description.rstrip('.')}: {_tally(found)}{chance}", problems)


def check_variant(original: Task, variant: int) -> Check:
    """A variant must be fair too, and so different that a solution of variant 0, learnt by heart, fails it."""
    task = original.with_variant(variant)
    checks = [check_rules(task, Validation(task.name))]
    checks += [check_reference(task, phase, VARIANT_SEEDS) for phase in task.phases]
    checks += [check_empty(task, phase) for phase in task.phases]
    problems = [f"{check.kind}: {detail}" for check in checks for detail in check.details]
    values, first = task.phase().values, original.phase().values
    changed = [
        f"{name} = {str(values[name]).lower()}" for name in task.manifest.switches if values[name] != first[name]
    ]
    if not changed:
        problems.append("It changes no rule: add a choice between rules to [switches].")
    recalled = [result.passed for result in grade(task, reference(original)).results if result.name != BUILD]
    failed = recalled.count(False)
    if failed < LEAST_CHANGED * len(recalled):
        problems.append(f"Variant 0's reference must fail {LEAST_CHANGED:.0%} of its tests: vary more of the rules.")
    summary = f"{variant} ({', '.join(changed)}): variant 0's reference fails {failed} of {len(recalled)}"
    return Check("variant", not problems, summary, tuple(problems))


def check_mutants(task: Task, validation: Validation) -> Check:
    from playproof.tasks.app.mutation import hunt

    reasons = {(entry.function, change): entry.reason for entry in task.manifest.equivalent for change in entry.changes}
    for phase in task.phases:
        for mutant, killer in hunt(task, phase).items():
            if killer:
                validation.killed += 1
            else:
                reason = reasons.get((mutant.function, mutant.change))
                validation.survivors.append(Survivor(phase.number, mutant.line, mutant.function, mutant.change, reason))
    uncaught = [survivor for survivor in validation.survivors if survivor.equivalent is None]
    validation.mutants = validation.killed + len(uncaught)
    stale = sorted(reasons.keys() - {(survivor.function, survivor.change) for survivor in validation.survivors})
    details = [
        f"survived: {_in_phase(task, task.phase(each.phase))}line {each.line}, {each.function}: {each.change}"
        for each in uncaught
    ]
    details += [f"recorded as equivalent, but is no survivor: {function}: {change}" for function, change in stale]
    if not validation.mutants:
        return Check("mutants", False, "none: put the reference's rule code in functions above `// Part B`")
    share = validation.killed / validation.mutants
    summary = f"{validation.killed} of {validation.mutants} killed ({share:.1%}; {LEAST_KILLED:.0%} needed)"
    summary += f", {len(validation.survivors) - len(uncaught)} more recorded as equivalent"
    return Check("mutants", share >= LEAST_KILLED and not stale, summary, tuple(details))


def _tally(found: Grade) -> str:
    return f"{found.passed} of {found.total}"


def _why(failures: tuple[Result, ...], note: str = "") -> tuple[str, ...]:
    # When the build fails, the other results only repeat that.
    shown = [result for result in failures if result.name == BUILD] or failures
    return tuple(f"{result.name} {note}fails: {result.message}" for result in shown)


def _in_phase(task: Task, phase: Phase) -> str:
    return f"phase {phase.number}: " if len(task.phases) > 1 else ""
