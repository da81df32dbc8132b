"""Grades every version of a trial in the background, while the model goes on."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

from playproof.agent.workers import in_worker
from playproof.records import Examined, Grade, Graded, Journal, Phase, Trial
from playproof.tasks import Files, GradingFault, Task, grade, load_task

T = TypeVar("T")


def versions_to_grade(phase: Phase) -> list[int]:
    """All of them, but the empty workspace only where the model left it so."""
    return [version for version in phase.versions if version] or [0]


def grading_of(task: Task, trial: Trial, phase: int, version: int) -> Callable[[], Grade]:
    """A scaffolded phase is given the earlier phases' code, so it earns nothing for their tests."""
    return partial(_grade_as_loaded, task, trial.versions[version], phase, trial.setup.build == "cumulative")


def _grade_as_loaded(task: Task, files: Files, phase: int, regressions: bool) -> Grade:
    """The tests are read from the task's folder, and a grade is recorded under the hash that it had at the start."""
    result = grade(task, files, phase, regressions=regressions)
    if load_task(task.folder).content_hash != task.content_hash:
        raise GradingFault(f"{task.name} was edited during the run. Undo that to resume, or run the new version.")
    return result


def examine_version(task: Task, files: Files, phase: int, final: Grade) -> Examined | None:
    if task.workspace != "app" or not files:
        return None
    from playproof.tasks.app.evidence import failure_screenshots, unchecked_rules

    try:
        screenshots = failure_screenshots(task, files, final)
    except GradingFault:
        screenshots = {}  # The grade stands without its pictures.
    return Examined(phase, screenshots, unchecked_rules(task, files, phase))


class Timeline:
    """The grades of the trial's last phase."""

    def __init__(self, task: Task, journal: Journal, pool: Executor) -> None:
        self._task = task
        self._journal = journal
        self._pool = pool
        self._phase = journal.trial.phases[-1]
        self._jobs: dict[int, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()

    def add(self, version: int) -> None:
        if version not in self._phase.grades and version not in self._jobs:
            self._jobs[version] = asyncio.create_task(self._grade(version))

    async def complete(self) -> None:
        """Waits for every grade. A fault of ours leaves a gap in the timeline, but in the last version it raises."""
        for version in versions_to_grade(self._phase):
            self.add(version)
        for version, job in self._jobs.items():
            try:
                await job
            except GradingFault:
                if version == self._phase.versions[-1]:
                    raise
        final = self._phase.grades[self._phase.versions[-1]]
        if self._phase.evidence is None:
            files = self._journal.trial.versions[self._phase.versions[-1]]
            if evidence := await self._run(partial(examine_version, self._task, files, self._phase.number, final)):
                self._journal.append(evidence)

    async def aclose(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        await asyncio.gather(*self._jobs.values(), return_exceptions=True)

    async def _grade(self, version: int) -> None:
        phase = self._phase.number
        work = grading_of(self._task, self._journal.trial, phase, version)
        self._journal.append(Graded(phase, version, await self._run(work)))

    async def _run(self, work: Callable[[], T]) -> T:
        """One at a time, so that a burst of edits doesn't stand before every check that a model waits for."""
        async with self._turn:
            if self._task.workspace == "shell":  # Its tests run in a sandbox, so the thread only waits.
                return await asyncio.wrap_future(self._pool.submit(work))
            result, _ = await in_worker(work)
            return result
