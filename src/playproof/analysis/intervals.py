"""How sure one setup's figures are: intervals that hold with very few trials, and pass^k."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

import msgspec
import numpy as np

TAIL = 0.025
"""The chance that the truth lies past one end of an interval."""

_DRAWS = 20_000


class Estimate(msgspec.Struct, frozen=True):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


def mean_score(scores_by_task: Sequence[Sequence[float]]) -> Estimate:
    """The mean of the task means, with Gaffke's interval (Learned-Miller and Thomas, arXiv 1905.06208).

    The interval asks what one more trial, scoring 0 or 1, could do to a randomly weighted mean. Where tasks have
    unequal numbers of trials, each trial is weighted by its share of the mean, and the extra one as the heaviest.
    """
    groups = Counter((1 / len(scores), score) for scores in scores_by_task for score in scores)
    low, high = _gaffke(tuple(sorted(groups.items())))
    return Estimate(fmean(fmean(scores) for scores in scores_by_task), low, high)


@lru_cache(maxsize=4096)
def _gaffke(groups: tuple[tuple[tuple[float, float], int], ...]) -> tuple[float, float]:
    # Dirichlet weights are normalised exponentials, and those of equal trials add up to one gamma draw.
    shares, scores, counts = np.array([(share, score, count) for (share, score), count in groups]).T
    random = np.random.default_rng(0)
    weights = random.standard_gamma(counts, size=(_DRAWS, len(counts))) * shares
    extra = random.standard_exponential(_DRAWS) * shares.max()
    scored, total = (weights * scores).sum(axis=1), weights.sum(axis=1) + extra
    return float(np.quantile(scored / total, TAIL)), float(np.quantile((scored + extra) / total, 1 - TAIL))


def rate(successes: int, trials: int) -> Estimate:
    """A share of trials, with the exact binomial (Clopper-Pearson) interval."""
    return Estimate(successes / trials, _least_rate(successes, trials), 1 - _least_rate(trials - successes, trials))


@lru_cache(maxsize=4096)
def _least_rate(successes: int, trials: int) -> float:
    if successes == 0:
        return 0.0
    counts = np.arange(successes, trials + 1)
    log_ways = np.array([math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1) for k in counts])

    low, high = 0.0, 1.0
    for _ in range(20):
        chance = (low + high) / 2
        as_many = np.exp(log_ways + counts * math.log(chance) + (trials - counts) * math.log1p(-chance)).sum()
        low, high = (chance, high) if as_many < TAIL else (low, chance)
    return low


def pass_hat(flawless_by_task: Sequence[Sequence[bool]]) -> list[float]:
    """pass^k for k = 1, 2, ...: the chance that k trials of a task are all flawless, averaged over the tasks."""
    counts = [(sum(trials), len(trials)) for trials in flawless_by_task]
    return [
        fmean(math.comb(flawless, k) / math.comb(trials, k) for flawless, trials in counts)
        for k in range(1, min(trials for _, trials in counts) + 1)
    ]
