"""Is A better than B? A betting test, which stays valid when trials are added after a look at the result.

A gambler stakes a fixed part of their wealth on each difference between paired scores. If A is no better, no stake
gains on average over a whole round, so by Ville's inequality the wealth ever reaches 1/p with a chance of at most p.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FALSE_CLAIMS = 0.05
"""The chance of any false "A beats B" among all the setups that are ranked together."""

FORECAST_LIMIT = 1000
"""Past this many more trials, a gap counts as too small to settle."""

_STAKES = np.linspace(0.1, 0.9, 9)[:, np.newaxis]
_MARGINS = np.arange(-99, 100) / 100
_NO_MARGIN = np.zeros(1)


def evidence_needed(setups: int) -> float:
    """The wealth at which a win is claimed. The risk is shared among all ordered pairs of setups."""
    return max(setups * (setups - 1), 2) / FALSE_CLAIMS


def is_proven(differences: Sequence[float], needed: float) -> bool:
    """Whether these differences, of whole rounds, show that A is better."""
    return bool(_is_enough(_log_wealth(differences, _NO_MARGIN), needed)[0])


def least_gap(differences: Sequence[float], needed: float) -> float:
    """The largest margin, in whole points, that the gap is shown to exceed: the lower end of its interval."""
    return float(_MARGINS[_is_enough(_log_wealth(differences, _MARGINS), needed)].max(initial=-1.0))


def rounds_to_prove(differences: Sequence[float], typical: Sequence[float], tasks: int, needed: float) -> int | None:
    """The further rounds that a win would take if they went like `typical`. None if it would take too many."""
    if sum(typical) <= 0:
        return None
    wealth = _log_wealth(differences, _NO_MARGIN)[0]
    growth = _log_wealth(typical, _NO_MARGIN)[0] / len(typical) * tasks
    rounds = np.arange(1, FORECAST_LIMIT // tasks + 1)[:, np.newaxis]
    enough = np.flatnonzero(_is_enough(wealth + rounds * growth, needed))
    return int(enough[0]) + 1 if enough.size else None


def _log_wealth(differences: Sequence[float], margins: Floats) -> Floats:
    """By margin and stake. Logarithms, because a thousand trials overflow a float."""
    counts = Counter(differences)
    shifted = (np.array(list(counts)) - margins[:, np.newaxis]) / (1 + margins[:, np.newaxis])
    wealth: Floats = (np.log1p(_STAKES * shifted[:, np.newaxis, :]) * list(counts.values())).sum(axis=2)
    return wealth


def _is_enough(log_wealth: Floats, needed: float) -> NDArray[np.bool_]:
    """For each row, whether the mean wealth over the stakes is what is needed."""
    enough: NDArray[np.bool_] = np.exp(np.minimum(log_wealth, 100)).mean(axis=1) >= needed
    return enough
