"""Grades every version of a trial in the background, while the model goes on."""

import asyncio
import contextlib

from playproof.agent.workers import in_worker
from playproof.records import Build, Examined, Grade, Graded, Journal, Phase
from playproof.tasks import Files, GradingFault, Task, grade, load_task


def versions_to_grade(phase: Phase) -> list[int]:
    """All of them, but the empty workspace only where the model left it so."""
    return [version for version in phase.versions if version] or [0]


def grade_version(task: Task, files: Files, phase: int, build: Build) -> Grade:
    # A scaffolded phase is given the earlier phases' code, so it earns nothing for their tests.
    result = grade(task, files, phase, regressions=build == "cumulative")
    # The tests were just read from the task's folder, and the grade is recorded under the hash from the start.
    if load_task(task.folder).content_hash != task.content_hash:
        raise GradingFault(f"{task.name} was edited during the run. Undo that to resume, or run the new version.")
    return result


def examine_version(task: Task, files: Files, phase: int, final: Grade) -> Examined | None:
    if task.workspace != "app" or not files:
        return None
    from playproof.tasks.app.evidence import failure_screenshots, unchecked_rules

    evidence = Examined(phase)
    # The grade stands without them, and a fault here would come again at every resume.
    with contextlib.suppress(Exception):
        evidence.screenshots = failure_screenshots(task, files, final)
    with contextlib.suppress(Exception):
        evidence.unchecked_rules = unchecked_rules(task, files, phase)
    return evidence


class Timeline:
    """The grades of the trial's last phase."""

    def __init__(self, task: Task, journal: Journal) -> None:
        self._task = task
        self._journal = journal
        self._phase = journal.trial.phases[-1]
        self._jobs: dict[int, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()

    def add(self, version: int) -> None:
        if version not in self._phase.grades and version not in self._jobs:
            self._jobs[version] = asyncio.create_task(self._grade(version))

    async def complete(self) -> None:
        """Waits for every grade. A fault of ours leaves a gap in the timeline, but in the last version it raises."""
        phase, last = self._phase, self._phase.versions[-1]
        for version in versions_to_grade(phase):
            self.add(version)
        for version, job in self._jobs.items():
            try:
                await job
            except GradingFault:
                if version == last:
                    raise
        if phase.evidence is None:
            files = self._journal.trial.versions[last]
            evidence, _ = await in_worker(examine_version, self._task, files, phase.number, phase.grades[last])
            if evidence:
                self._journal.append(evidence)

    async def aclose(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        await asyncio.gather(*self._jobs.values(), return_exceptions=True)

    async def _grade(self, version: int) -> None:
        trial, phase = self._journal.trial, self._phase.number
        # One at a time, so that a burst of edits doesn't stand before every check that a model waits for.
        async with self._turn:
            result, _ = await in_worker(grade_version, self._task, trial.versions[version], phase, trial.setup.build)
        self._journal.append(Graded(phase, version, result))
