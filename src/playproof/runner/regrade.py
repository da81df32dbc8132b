"""Stored versions against today's tests. No model is needed, and no earlier event is changed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from playproof.agent.grading import examine_version, grading_of, versions_to_grade
from playproof.errors import PlayproofError, UsageError
from playproof.records import Graded, Journal, Regraded, Trial, open_folder
from playproof.records.folder import read_manifest
from playproof.records.stored import stored_trials
from playproof.runner.entrants import describe_task
from playproof.tasks import GradingFault, Task, load_task
from playproof.version import __version__


class Regrade(msgspec.Struct):
    trial: Trial
    before: float | None
    """The score that it had."""
    problem: str = ""
    """Why it keeps that score."""


def regrade_run(path: Path, task_paths: Sequence[str | Path] = ()) -> Iterator[Regrade]:
    """Regrades each scored trial in turn. `task_paths` say where the user's own tasks are now."""
    read_manifest(path)
    tasks = {task.name: task for task in map(load_task, task_paths)}
    with open_folder(path):
        trials = sorted(stored_trials(path), key=lambda trial: trial.started.at)
        if unused := tasks.keys() - {trial.task.name for trial in trials}:
            raise UsageError(f"{path} has no trial of {min(unused)}. A task's folder must keep the name that it had.")
        for trial in trials:
            if not trial.scored or trial.path is None:
                continue
            try:
                task = tasks.get(trial.task.name) or _task_of(trial)
                event = _grade_again(task.with_variant(trial.task.variant), trial)
            except PlayproofError as error:
                yield Regrade(trial, trial.score, str(error))
                continue
            journal = Journal.open(trial.path, trial.started)
            stored = {(phase.number, v): grade for phase in trial.phases for v, grade in phase.grades.items()}
            if event.task != trial.task or stored != {(g.phase, g.version): g.grade for g in event.grades}:
                journal.append(event)
            yield Regrade(journal.trial, trial.score)


def _task_of(trial: Trial) -> Task:
    if trial.task.path and not Path(trial.task.path).is_dir():
        raise UsageError(f"The task {trial.task.name} is no longer in {trial.task.path}. Name its folder with --task.")
    return load_task(trial.task.path or trial.task.name)


def _grade_again(task: Task, trial: Trial) -> Regraded:
    if (task.workspace, len(task.phases)) != (trial.task.workspace, trial.task.phases):
        raise UsageError(f"{task.name} no longer has the same phases, so its trials have to be run again.")
    event = Regraded(describe_task(task), __version__, [])
    for phase in trial.phases:
        for version in versions_to_grade(phase):
            try:
                event.grades.append(Graded(phase.number, version, grading_of(task, trial, phase.number, version)()))
            except GradingFault:
                if version == phase.versions[-1]:
                    raise
        if evidence := examine_version(task, trial.versions[phase.versions[-1]], phase.number, event.grades[-1].grade):
            event.evidence.append(evidence)
    return event
