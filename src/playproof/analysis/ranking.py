"""Comparisons of every pair of setups, and the ranks and tiers that follow from them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

import msgspec

from playproof.analysis import betting
from playproof.analysis.intervals import Estimate

SetupScores = Mapping[str, Mapping[int, float | None]]
"""One setup's scores by task and trial number. None is an unscored trial; one that never ran is absent."""

Scores = Mapping[str, SetupScores]


class Comparison(msgspec.Struct, frozen=True):
    """Two setups on the tasks that they share. `first` is the winner, or else has the higher mean."""

    first: str
    second: str
    tasks: tuple[str, ...]
    means: tuple[float, float]
    rounds: int
    """Trial numbers that both setups have for every one of the tasks."""
    gap: Estimate
    settled: bool
    blocked_by_unscored: bool
    """The scored trials alone would settle it, but the unscored ones could overturn that."""
    more_trials: int | None
    """About how many more trials of each setup would settle it. None if it is settled, or the gap is too small."""


class Rank(msgspec.Struct, frozen=True):
    """The places that a setup may still hold among those that ran the same tasks."""

    tier: int
    """1 if none of them beats it; otherwise one below the lowest tier that does."""
    best: int
    worst: int


def compare_all(scores: Scores) -> list[Comparison]:
    """Every pair of setups that has a scored task in common."""
    needed = betting.evidence_needed(len(scores))
    pairs = (_compare(scores, first, second, needed) for first, second in combinations(scores, 2))
    return [pair for pair in pairs if pair]


def open_setups(scores: Scores) -> set[str]:
    """The setups whose rank is open: those in a pair that has a task in common and isn't settled."""
    settled = {frozenset((pair.first, pair.second)) for pair in compare_all(scores) if pair.settled}
    return {
        setup
        for pair in combinations(scores, 2)
        if scores[pair[0]].keys() & scores[pair[1]].keys() and frozenset(pair) not in settled
        for setup in pair
    }


def task_means(scores: SetupScores) -> dict[str, float]:
    """The mean of each task that has a scored trial."""
    scored = {task: [score for score in trials.values() if score is not None] for task, trials in scores.items()}
    return {task: fmean(values) for task, values in scored.items() if values}


def rank(scores: Scores, comparisons: Sequence[Comparison]) -> dict[str, Rank]:
    """Ranks among setups that were scored on the same tasks. A setup that stands alone, or ran once, has none."""
    peers: dict[frozenset[str], set[str]] = defaultdict(set)
    for setup, tasks in scores.items():
        if any(sum(score is not None for score in trials.values()) > 1 for trials in tasks.values()):
            peers[frozenset(task_means(tasks))].add(setup)
    beaten_by: dict[str, set[str]] = defaultdict(set)
    for pair in comparisons:
        if pair.settled:
            beaten_by[pair.second].add(pair.first)
    ranks = {}
    for group in peers.values():
        if len(group) == 1:
            continue
        remaining, tier = set(group), 1
        while remaining:
            # Pairs may share different rounds, so wins can form a circle, whose members then share a tier.
            unbeaten = {setup for setup in remaining if not beaten_by[setup] & remaining} or set(remaining)
            for setup in unbeaten:
                wins = sum(setup in beaten_by[other] for other in group)
                ranks[setup] = Rank(tier, best=1 + len(beaten_by[setup] & group), worst=len(group) - wins)
            remaining -= unbeaten
            tier += 1
    return ranks


def _compare(scores: Scores, first: str, second: str, needed: float) -> Comparison | None:
    means = {setup: task_means(scores[setup]) for setup in (first, second)}
    if not means[first].keys() & means[second].keys():
        return None
    # A task that only has unscored trials stays in the test, where it counts against a win.
    shared = sorted(scores[first].keys() & scores[second].keys())
    scored = tuple(task for task in shared if task in means[first] and task in means[second])
    mean = {setup: fmean(means[setup][task] for task in scored) for setup in means}
    rounds = set.intersection(*(set(scores[setup][task]) for setup in means for task in shared))

    def paired(a: str, b: str) -> list[tuple[float | None, float | None]]:
        return [(scores[a][task][number], scores[b][task][number]) for number in sorted(rounds) for task in shared]

    def worst_case(a: str, b: str) -> list[float]:
        return [(0.0 if x is None else x) - (1.0 if y is None else y) for x, y in paired(a, b)]

    def wins(a: str, b: str) -> bool:
        return len(rounds) > 1 and betting.is_proven(worst_case(a, b), needed)

    if mean[second] > mean[first]:
        first, second = second, first
    if wins(second, first):
        first, second = second, first
    settled, ahead = wins(first, second), worst_case(first, second)
    seen = [x - y for x, y in paired(first, second) if x is not None and y is not None]
    more_rounds = None if settled else betting.rounds_to_prove(ahead, seen, len(shared), needed)
    low, high = betting.least_gap(ahead, needed), -betting.least_gap(worst_case(second, first), needed)
    return Comparison(
        first=first,
        second=second,
        tasks=scored,
        means=(mean[first], mean[second]),
        rounds=len(rounds),
        gap=Estimate(mean[first] - mean[second], low, high),
        settled=settled,
        blocked_by_unscored=not settled and len(seen) < len(ahead) and betting.is_proven(seen, needed),
        more_trials=more_rounds and more_rounds * len(shared),
    )
