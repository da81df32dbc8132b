"""Is A better than B? A betting test, which stays valid when trials are added after a look at the result.

A gambler stakes a fixed part of their wealth on each difference between paired scores. If A is no better, no stake
gains on average over a whole round, so by Ville's inequality the wealth ever reaches 1/p with a chance of at most p.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from playproof.analysis.intervals import last_true

FALSE_CLAIMS = 0.05
"""The chance of any false "A beats B" among all the setups that are ranked together."""

FORECAST_LIMIT = 1000
"""Past this many more trials, a gap counts as too small to settle."""

_STAKES = np.linspace(0.1, 0.9, 9)[:, np.newaxis]


def evidence_needed(setups: int) -> float:
    """The wealth at which a win is claimed. The risk is shared among all ordered pairs of setups."""
    return max(setups * (setups - 1), 2) / FALSE_CLAIMS


def is_proven(differences: Sequence[float], needed: float, margin: float = 0.0) -> bool:
    """Whether these differences, of whole rounds, show that the gap exceeds `margin`."""
    return _log_mean(_log_wealth(differences, margin)) >= math.log(needed)


def least_gap(differences: Sequence[float], needed: float) -> float:
    """The largest margin that the gap is shown to exceed: the lower end of its interval."""
    return last_true(lambda margin: is_proven(differences, needed, margin), -1.0, 1.0, steps=10)


def rounds_to_prove(differences: Sequence[float], typical: Sequence[float], tasks: int, needed: float) -> int | None:
    """The further rounds that a win would take if they went like `typical`. None if it would take too many."""
    if not typical:
        return None
    wealth = _log_wealth(differences)
    growth = _log_wealth(typical) / len(typical) * tasks
    rounds = np.arange(1, FORECAST_LIMIT // tasks + 1)[:, np.newaxis]
    futures = np.logaddexp.reduce(wealth + rounds * growth, axis=1) - math.log(len(_STAKES))
    enough = np.flatnonzero(futures >= math.log(needed))
    return int(enough[0]) + 1 if enough.size else None


def _log_wealth(differences: Sequence[float], margin: float = 0.0) -> NDArray[np.float64]:
    """For each stake. Logarithms, because a thousand trials overflow a float."""
    shifted = (np.asarray(differences, dtype=np.float64) - margin) / (1 + margin)
    wealth: NDArray[np.float64] = np.log1p(_STAKES * shifted).sum(axis=1)
    return wealth


def _log_mean(logs: NDArray[np.float64]) -> float:
    return float(np.logaddexp.reduce(logs)) - math.log(len(logs))
