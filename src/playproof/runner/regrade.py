"""Stored versions against today's tests. No model is needed, and no earlier event is changed."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from playproof.agent.grading import examine_version, grade_version, versions_to_grade
from playproof.agent.workers import CORES, Workers
from playproof.errors import PlayproofError, UsageError
from playproof.records import Graded, Journal, Regraded, Trial, open_folder
from playproof.records.folder import read_manifest
from playproof.records.stored import StoredTrial, stored_trials
from playproof.runner.task_info import describe_task
from playproof.tasks import GradingFault, Task, load_task
from playproof.version import __version__

_workers = Workers(min(CORES, 8))
"""No model is playing, so they may have every core. Each takes about 100 MB."""


class Regrade(msgspec.Struct):
    trial: Trial
    before: float | None
    """The score that it had."""
    problem: str = ""
    """Why it keeps that score."""


async def regrade_run(
    path: Path,
    task_paths: Sequence[str | Path] = (),
    on_result: Callable[[Regrade, int, int], object] = lambda *_: None,
) -> list[Regrade]:
    """Regrades every scored trial. `task_paths` say where the user's own tasks are now.

    `on_result` is also told how many are done, and of how many.
    """

    async def regrade(trial: StoredTrial) -> Regrade:
        result = await _regrade(trial, tasks.get(trial.task.name))
        on_result(result, next(done), len(scored))
        return result

    read_manifest(path)
    tasks = {task.name: task for task in map(load_task, task_paths)}
    with open_folder(path):
        trials = sorted(stored_trials(path), key=lambda trial: trial.started.at)
        if unused := tasks.keys() - {trial.task.name for trial in trials}:
            raise UsageError(f"{path} has no trial of {min(unused)}. A task's folder must keep the name that it had.")
        scored, done = [trial for trial in trials if trial.scored], itertools.count(1)
        return await asyncio.gather(*map(regrade, scored))


async def _regrade(trial: StoredTrial, task: Task | None) -> Regrade:
    try:
        event, _ = await _workers.run(_grade_again, trial, task)
    except PlayproofError as error:
        return Regrade(trial, trial.score, str(error))
    if event is None:
        return Regrade(trial, trial.score)
    assert trial.path
    journal = Journal.open(trial.path, trial.started)
    before = journal.trial.score
    journal.append(event)
    return Regrade(StoredTrial.of(journal.trial), before)


def _task_of(trial: Trial) -> Task:
    if trial.task.path and not Path(trial.task.path).is_dir():
        raise UsageError(f"The task {trial.task.name} is no longer in {trial.task.path}. Name its folder with --task.")
    return load_task(trial.task.path or trial.task.name)


def _grade_again(trial: Trial, task: Task | None) -> Regraded | None:
    """None when nothing changed."""
    task = (task or _task_of(trial)).with_variant(trial.task.variant)
    if (task.workspace, len(task.phases)) != (trial.task.workspace, trial.task.phases):
        raise UsageError(f"{task.name} no longer has the same phases, so its trials have to be run again.")
    grades = {}
    for phase in trial.phases:
        for version in versions_to_grade(phase):
            files = trial.versions[version]
            try:
                grades[phase.number, version] = grade_version(task, files, phase.number, trial.setup.build)
            except GradingFault:
                if version == phase.versions[-1]:
                    raise
    stored = {(phase.number, version): grade for phase in trial.phases for version, grade in phase.grades.items()}
    if (describe_task(task), grades) == (trial.task, stored):
        return None
    event = Regraded(describe_task(task), __version__, [Graded(*place, grade) for place, grade in grades.items()])
    for phase in trial.phases:
        last = phase.versions[-1]
        if evidence := examine_version(task, trial.versions[last], phase.number, grades[phase.number, last]):
            event.evidence.append(evidence)
    return event
