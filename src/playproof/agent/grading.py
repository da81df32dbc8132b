"""Grades every version of a trial on worker threads, while the model goes on."""

import asyncio
from concurrent.futures import Executor

from playproof.records import Examined, Grade, Graded, Journal, Phase, Trial
from playproof.tasks import GradingFault, Task, grade


def versions_to_grade(phase: Phase) -> list[int]:
    """All of them, but the empty workspace only where the model left it so."""
    return [version for version in phase.versions if version] or [0]


def grade_version(task: Task, trial: Trial, phase: int, version: int) -> Grade:
    """A scaffolded phase is given the earlier phases' code, so it earns nothing for their tests."""
    return grade(task, trial.versions[version], phase, regressions=trial.setup.build == "cumulative")


def examine_version(task: Task, trial: Trial, phase: Phase, final: Grade) -> Examined | None:
    files = trial.versions[phase.versions[-1]]
    if task.workspace != "app" or not files:
        return None
    from playproof.tasks.app.evidence import failure_screenshots, unchecked_rules

    try:
        screenshots = failure_screenshots(task, files, final)
    except GradingFault:
        screenshots = {}  # The grade stands without its pictures.
    return Examined(phase.number, screenshots, unchecked_rules(task, files, phase.number))


class Timeline:
    """The grades of the trial's last phase."""

    def __init__(self, task: Task, journal: Journal, pool: Executor) -> None:
        self._task = task
        self._journal = journal
        self._pool = pool
        self._phase = journal.trial.phases[-1]
        self._jobs: dict[int, asyncio.Task[None]] = {}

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
            arguments = self._task, self._journal.trial, self._phase, final
            if evidence := await asyncio.wrap_future(self._pool.submit(examine_version, *arguments)):
                self._journal.append(evidence)

    async def aclose(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        await asyncio.gather(*self._jobs.values(), return_exceptions=True)

    async def _grade(self, version: int) -> None:
        phase = self._phase.number
        work = self._pool.submit(grade_version, self._task, self._journal.trial, phase, version)
        self._journal.append(Graded(phase, version, await asyncio.wrap_future(work)))
