"""Times several ways of doing one job."""

import statistics
import time
from collections.abc import Callable, Sequence


def in_turns(
    sides: Sequence[Callable[[], object]], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """The median seconds of each. They take turns, so that a slow spell of the machine falls on all of them."""
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(repeats):
        for work, own in zip(sides, times, strict=True):
            start = clock()
            work()
            own.append(clock() - start)
    return [statistics.median(own) for own in times]
