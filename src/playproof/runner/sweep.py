"""A whole `run`: every setup on every task, in an order that is balanced wherever it is stopped."""

import itertools
import os
import platform
import time
from contextlib import AsyncExitStack
from functools import cached_property, partial
from pathlib import Path

import msgspec

from playproof.agent.phases import Player, play_trial
from playproof.analysis.wording import ENDS, count, duration
from playproof.errors import PlayproofError, UsageError
from playproof.records import Invocation, Journal, RecordingError, RunFolder, Trial, open_folder
from playproof.records.stored import stored_trial
from playproof.runner.bench import Bench, SetupSpec
from playproof.runner.entrants import Entrant, Lane, admit, launched, trial_header
from playproof.runner.preflight import check_setups, load_agents, load_tasks
from playproof.runner.schedule import Job, Play, Scheduler
from playproof.runner.watcher import Watcher
from playproof.version import __version__

SERVER_STARTS = 3


class RunSummary(msgspec.Struct):
    """What one `run` left."""

    path: Path
    trials: list[Trial]
    """Those that it asked for and that have begun, now or earlier. Their rounds and versions are read from `path`."""
    played: int
    """How many of them it played or went on with."""
    problems: list[str]
    """Why trials that it asked for have no score, a line each."""

    @property
    def complete(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        return f"<RunSummary in {self.path}: {len(self.trials)} trials, {len(self.problems)} problems>"


async def run_bench(bench: Bench, watcher: Watcher) -> RunSummary:
    async with AsyncExitStack() as stack:
        return await _Sweep(bench, watcher, stack).run()


class _Sweep:
    def __init__(self, bench: Bench, watcher: Watcher, stack: AsyncExitStack) -> None:
        self._bench = bench
        self._watcher = watcher
        self._stack = stack
        self._tasks = load_tasks(bench)
        check_setups(bench, self._tasks)
        self._agents = load_agents(bench)
        self._play: Play = self._play_here
        self._workers = 0
        self._planned: dict[Path, Trial | None] = {}
        self._played: set[Path] = set()
        self._errors: list[tuple[SetupSpec, PlayproofError]] = []
        self._entrants: dict[str, Entrant] = {}
        """Every setup that was admitted, by its id. Its server may have been stopped since."""

    async def run(self) -> RunSummary:
        bench = self._bench
        if bench.vary and (fixed := [task.name for task in self._tasks if not task.manifest.has_variants]):
            self._watcher.on_notice(f"There are no variants of {', '.join(fixed)}, so --vary changes nothing there.")
        if bench.out.exists():
            _ = self._folder
        if bench.cluster:
            from playproof.runner.cluster import open_cluster

            cluster = await self._stack.enter_async_context(open_cluster(bench.cluster, bench))
            self._play, self._workers = cluster.play, cluster.workers
        await self._play_trials(range(1, bench.trials + 1), bench.setups)
        if not self._planned and len({str(error) for _, error in self._errors}) == 1:
            raise self._errors[0][1]
        if bench.until_settled:
            await self._settle(bench.until_settled)
        return RunSummary(bench.out, self._trials, len(self._played), self._problems())

    @cached_property
    def _folder(self) -> RunFolder:
        """Made at first need, so that a mistyped URL leaves nothing behind."""
        folder = self._stack.enter_context(open_folder(self._bench.out))
        machine = {"system": platform.system(), "processor": platform.machine(), "cores": str(os.cpu_count())}
        folder.note(Invocation(round(time.time(), 3), __version__, machine))
        return folder

    @property
    def _trials(self) -> list[Trial]:
        return [trial for trial in self._planned.values() if trial]

    async def _settle(self, most: int) -> None:
        from playproof.analysis.results import open_ranks

        for number in range(self._bench.trials + 1, most + 1):
            trials, failed = self._trials, [spec for spec, _ in self._errors]
            unsettled = open_ranks(trials) - {trial.setup.id for trial in trials if not trial.scored}
            entrants = [each for key, each in self._entrants.items() if key in unsettled and each.spec not in failed]
            if len(entrants) < 2:
                return
            # A rank can open again, and its setup then catches up.
            reached = {trial.setup.id: trial.number for trial in trials}
            numbers = range(min(reached[entrant.setup.id] for entrant in entrants) + 1, number + 1)
            if not self._plan(numbers, entrants):
                continue  # An earlier command played them, so no server need be started or examined.
            spent = sum(trial.seconds for trial in trials if trial.setup.id in unsettled)
            longest = spent / (number - 1) * (most - number + 1) / (self._bench.jobs or 1)
            self._watcher.on_notice(
                f"The ranks of {count(len(entrants), 'setup')} are open: adding trial {number} of at most {most}. "
                f"At the pace so far, the rest takes up to {duration(longest)}."
            )
            await self._play_trials(numbers, [entrant.spec for entrant in entrants])

    async def _play_trials(self, numbers: range, specs: list[SetupSpec]) -> None:
        """Running servers take turns trial by trial. One that we start has the GPU to itself until its setups end."""
        groups: dict[object, list[SetupSpec]] = {}
        for spec in specs:
            groups.setdefault(spec.launch, []).append(spec)
        later = len(specs)
        for launch, group in groups.items():
            later -= len(group)
            for start in range(1, SERVER_STARTS + 1):
                jobs = await self._play_group(numbers, group, later * len(self._tasks) * len(numbers))
                crashed = any(job.trial and job.trial.end == "server_error" for job in jobs)
                if not (launch and crashed) or start == SERVER_STARTS:
                    break
                self._watcher.on_notice(f"The server of {group[0]} failed, so it is started again.")

    async def _play_group(self, numbers: range, group: list[SetupSpec], later_jobs: int) -> list[Job]:
        async with AsyncExitStack() as stack:
            entrants = await self._admit_all(group, stack)
            jobs = self._plan(numbers, entrants)
            if jobs:
                self._mention_namesakes(jobs)
                at_once = self._bench.jobs or self._workers or max(len(entrant.lanes) for entrant in entrants)
                self._watcher.on_planned(len(jobs) + later_jobs)
                await Scheduler(self._bench, self._folder, self._play, self._watcher).run(jobs, at_once)
                self._planned |= {job.path: job.trial for job in jobs if job.trial}
                self._played |= {job.path for job in jobs if job.trial}
            return jobs

    async def _admit_all(self, group: list[SetupSpec], stack: AsyncExitStack) -> list[Entrant]:
        """A setup that can't play is noted and passed over, so that it doesn't cost the others their night."""
        if group[0].launch:
            _ = self._folder
        try:
            urls = await stack.enter_async_context(launched(group[0], self._bench, self._watcher))
        except PlayproofError as error:
            for spec in group:
                self._pass_over(spec, error)
            return []
        entrants = []
        for spec in group:
            try:
                entrant = await admit(spec, spec.urls or urls, self._tasks, self._bench, self._watcher, stack)
                twin = self._entrants.setdefault(entrant.setup.id, entrant).spec
                if twin is not spec:
                    raise UsageError(f"Its server shows nothing that tells it from {twin}. Give each its own label.")
                entrants.append(entrant)
            except RecordingError:
                raise
            except PlayproofError as error:
                self._pass_over(spec, error)
        return entrants

    def _pass_over(self, spec: SetupSpec, error: PlayproofError) -> None:
        self._errors.append((spec, error))
        if len(self._bench.setups) > 1:
            self._watcher.on_notice(f"Passing over {spec}: {error}")

    def _plan(self, numbers: range, entrants: list[Entrant]) -> list[Job]:
        """The trials of these numbers that have no score yet, in the order of play."""
        jobs = []
        for number, task in itertools.product(numbers, self._tasks):
            varied = task.with_variant(number) if self._bench.vary and task.manifest.has_variants else task
            for entrant in entrants:
                header = trial_header(entrant.setup, varied, number, self._bench)
                path = self._folder.trial_path(header)
                trial = self._planned[path] = self._planned.get(path) or stored_trial(path)
                if not (trial and trial.scored):
                    jobs.append(Job(entrant, varied, header, path))
        return jobs

    def _mention_namesakes(self, jobs: list[Job]) -> None:
        """Someone who means to resume, and has changed a budget, should not find out from the report."""
        stored = {file for folder in {job.path.parent for job in jobs} for file in folder.glob("*.jsonl")}
        others = {_without_id(file) for file in stored.difference(self._planned)}
        names = {job.task.name for job in jobs if _without_id(job.path) in others}
        if names:
            self._watcher.on_notice(
                f"The folder holds trials of {', '.join(sorted(names))} with other budgets or variants, or of another "
                "version of the task or the rules. This command's trials are new ones, and those are not resumed."
            )

    async def _play_here(self, job: Job, lane: Lane, journal: Journal) -> None:
        on_progress = partial(self._watcher.on_stream, journal.trial)
        player = Player(lane.client, self._agents[job.entrant.spec.agent], on_progress)
        await play_trial(job.task, journal, player)

    def _problems(self) -> list[str]:
        problems = [f"{spec} did not run: {error}" for spec, error in self._errors]
        for trial in self._trials:
            if trial.ended and not trial.scored:
                name = f"{trial.setup.name}, {trial.task.name} trial {trial.number}"
                problems.append(f"{name} has no score ({ENDS[trial.ended.end]}): {trial.ended.message}")
        if waiting := sum(not (trial and trial.ended) for trial in self._planned.values()):
            problems.append(f"{waiting} more did not get their turn, because their server had stopped answering.")
        return problems


def _without_id(trial_file: Path) -> Path:
    return trial_file.with_name(trial_file.stem.rpartition("-")[0])
