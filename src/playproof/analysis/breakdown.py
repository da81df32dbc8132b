"""Scores taken apart: by hidden test, by category and by phase, and the findings that recur."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from playproof.analysis.findings import TITLES
from playproof.analysis.summary import TrialSummary
from playproof.records.grades import BUILD

_NOTHING_TO_TEST = ("no_valid_call", "no_file", "broken_build")


class Tally(msgspec.Struct):
    passed: int = 0
    total: int = 0
    failed_in: str = ""
    """The id of a trial that shows a failure."""

    @property
    def share(self) -> float:
        return self.passed / self.total

    def add(self, passed: bool, trial: TrialSummary) -> None:
        self.passed += passed
        self.total += 1
        if not passed and not self.failed_in:
            self.failed_in = trial.id


class ResultRow(msgspec.Struct):
    name: str
    phase: int
    description: str
    by_setup: dict[str, Tally]
    working: Tally
    """Over the trials whose work builds: a broken build fails every test, which says nothing about any one rule."""

    @property
    def is_hard(self) -> bool:
        return self.working.total > 1 and self.working.share < 0.5


def by_result(trials: Sequence[TrialSummary]) -> list[ResultRow]:
    """For the trials of one task: the builds, then the hidden tests that fail most often."""
    rows: dict[tuple[int, str], ResultRow] = {}
    for trial in trials:
        broken = {finding.phase for finding in trial.findings if finding.kind in _NOTHING_TO_TEST}
        for result in trial.results:
            if result.from_earlier_phase:
                continue
            key, passed = (result.phase, result.name), result.status == "passed"
            if key not in rows:
                rows[key] = ResultRow(result.name, result.phase, result.description, {}, Tally())
            rows[key].by_setup.setdefault(trial.setup, Tally()).add(passed, trial)
            if result.phase not in broken or result.name == BUILD:
                rows[key].working.add(passed, trial)
    return sorted(rows.values(), key=lambda r: (r.phase, r.name != BUILD, r.working.share if r.working.total else 1))


def by_tag(trials: Sequence[TrialSummary]) -> dict[str, dict[str, Tally]]:
    """By tag, then setup. A test with several tags counts under each."""
    table: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for trial in trials:
        for result in trial.results:
            for tag in () if result.from_earlier_phase else result.tags:
                table[tag][trial.setup].add(result.status == "passed", trial)
    return {tag: dict(table[tag]) for tag in sorted(table)}


def by_phase(trials: Sequence[TrialSummary]) -> dict[str, dict[int, list[tuple[str, TrialSummary]]]]:
    """For the trials of one task: the outcome of each, by setup and phase."""
    grid: dict[str, dict[int, list[tuple[str, TrialSummary]]]] = {}
    for trial in trials:
        for phase in trial.phases:
            if phase.outcome:
                grid.setdefault(trial.setup, {}).setdefault(phase.number, []).append((phase.outcome, trial))
    return grid


def by_finding(trials: Sequence[TrialSummary]) -> dict[str, list[TrialSummary]]:
    """The trials that have each kind of finding, the commonest kind first."""
    found = [(kind, trial) for trial in trials for kind in {finding.kind for finding in trial.findings}]
    counts = Counter(kind for kind, _ in found)
    kinds = sorted((kind for kind in TITLES if kind in counts), key=lambda kind: -counts[kind])
    return {kind: [trial for other, trial in found if other == kind] for kind in kinds}
