"""Plays a list of trials, so many at a time, each on the least busy URL of its setup."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable

import msgspec

from playproof.records import Journal, Resumed, RunFolder, Trial
from playproof.records.stored import StoredTrial
from playproof.runner.config import Bench
from playproof.runner.entrants import Entrant, Lane, still_answers, trial_header
from playproof.runner.watcher import Watcher
from playproof.tasks import Task
from playproof.version import __version__


class Job(msgspec.Struct):
    """One trial to play or to go on with."""

    entrant: Entrant
    task: Task
    number: int
    failed_on: list[Lane] = []
    trial: Trial | None = None
    """Set once it has had its turn."""


Play = Callable[[Job, Lane, Journal], Awaitable[None]]


class Scheduler:
    def __init__(self, bench: Bench, folder: RunFolder, play: Play, watcher: Watcher) -> None:
        self._bench = bench
        self._folder = folder
        self._play = play
        self._watcher = watcher
        self._waiting: deque[Job] = deque()
        self._busy: Counter[str] = Counter()

    async def run(self, jobs: list[Job], at_once: int) -> None:
        self._waiting.extend(jobs)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(at_once, len(jobs))):
                    group.create_task(self._work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _work(self) -> None:
        while self._waiting:
            job = self._waiting.popleft()
            lanes = [lane for lane in job.entrant.lanes if lane not in job.failed_on]
            if not lanes:
                continue
            lane = min(lanes, key=lambda lane: self._busy[lane.url])
            self._busy[lane.url] += 1
            job.trial = await self._take_turn(job, lane)
            self._busy[lane.url] -= 1
            if job.trial.end == "server_error":
                await self._drop_if_down(job.entrant, lane)
                job.failed_on.append(lane)
                self._waiting.appendleft(job)

    async def _take_turn(self, job: Job, lane: Lane) -> Trial:
        header = trial_header(job.entrant, lane, job.task, job.number, self._bench)
        journal = self._folder.journal(header)
        if journal.trial.started is not header:
            journal.append(Resumed(__version__, header.server, header.faults))
        journal.listener = self._watcher.on_event
        self._watcher.on_trial(journal.trial)
        await self._play(job, lane, journal)
        return StoredTrial(journal.trial)

    async def _drop_if_down(self, entrant: Entrant, lane: Lane) -> None:
        """Otherwise every later trial would wait out the same outage."""
        if not await still_answers(entrant, lane, self._bench) and lane in entrant.lanes:
            entrant.lanes.remove(lane)
            self._watcher.on_notice(f"{lane.url} has stopped answering, so no more trials are sent to it.")
