"""Plays a list of trials, so many at a time, each on the least busy URL of its setup."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from pathlib import Path

import msgspec

from playproof.records import Journal, Resumed, RunFolder, Trial, TrialStarted
from playproof.records.stored import StoredTrial
from playproof.runner.bench import Bench
from playproof.runner.entrants import Entrant, Lane, still_answers
from playproof.runner.watcher import Watcher
from playproof.tasks import Task
from playproof.version import __version__


class Job(msgspec.Struct):
    """One trial to play or to go on with."""

    entrant: Entrant
    task: Task
    header: TrialStarted
    path: Path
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
        self._room: dict[str, asyncio.Semaphore] = {}

    async def run(self, jobs: list[Job], at_once: int) -> None:
        self._waiting.extend(jobs)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(at_once, len(jobs))):
                    group.create_task(self._work(at_once))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from errors.exceptions[0].__cause__

    async def _work(self, at_once: int) -> None:
        while self._waiting:
            job = self._waiting.popleft()
            lanes = [lane for lane in job.entrant.lanes if lane not in job.failed_on]
            if not lanes:
                continue
            lane = min(lanes, key=lambda lane: self._busy[lane.url])
            self._busy[lane.url] += 1
            async with self._room.setdefault(lane.url, asyncio.Semaphore(self._capacity(lane) or at_once)):
                if lane in job.entrant.lanes:
                    job.trial = await self._take_turn(job, lane)
                    if job.trial.end == "server_error":
                        await self._drop_if_down(job.entrant, lane)
                        job.failed_on.append(lane)
            self._busy[lane.url] -= 1
            if job.trial is None or job.trial.end == "server_error":
                self._waiting.appendleft(job)

    def _capacity(self, lane: Lane) -> int | None:
        """A trial that waits in a server's queue has that time counted as its own."""
        if not (self._bench.jobs or self._bench.cluster):
            return 1
        return lane.checkup.server.slots if self._bench.budget.seconds else None

    async def _take_turn(self, job: Job, lane: Lane) -> Trial:
        found = lane.checkup
        header = msgspec.structs.replace(job.header, server=found.server, faults=[*found.faults], thinks=found.thinks)
        journal = self._folder.journal(header)
        if journal.trial.started is not header:
            journal.append(Resumed(__version__, header.server, header.faults))
        journal.listener = self._watcher.on_event
        self._watcher.on_trial(journal.trial)
        await self._play(job, lane, journal)
        return StoredTrial.of(journal.trial)

    async def _drop_if_down(self, entrant: Entrant, lane: Lane) -> None:
        """Otherwise every later trial would wait out the same outage."""
        if not await still_answers(entrant, lane, self._bench) and lane in entrant.lanes:
            entrant.lanes.remove(lane)
            self._watcher.on_notice(f"{lane.url} has stopped answering, so no more trials are sent to it.")
