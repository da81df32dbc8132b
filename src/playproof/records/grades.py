"""What grading found. Stored in run records as it is, so a new field needs a default."""

from typing import Literal

import msgspec

Status = Literal["passed", "failed"]

BUILD = "Build"
"""The name of a game's first result: it compiles and can be exported."""


class Result(msgspec.Struct, frozen=True):
    """The verdict of one hidden test, or of the build."""

    name: str
    status: Status
    message: str = ""
    """Why it failed; may have several lines."""
    description: str = ""
    tags: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    """The ids of the prompt's rules that the test checks."""
    phase: int = 1
    """The phase that brought the test. Failing in a later phase's grade, it is a regression."""
    seed: int | None = None
    """The first seed under which a game's test failed."""
    seeds_passed: int = 0
    seeds_tried: int = 0
    """0 for a test that didn't run or has no seeds, 1 for one that drew no random number."""

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def by_chance(self) -> bool:
        """It passed under some seeds only, which is a failure."""
        return 0 < self.seeds_passed < self.seeds_tried


class Grade(msgspec.Struct, frozen=True):
    """All results of one version of the work."""

    results: tuple[Result, ...]

    @property
    def passed(self) -> int:
        return sum(result.passed for result in self.results)

    @property
    def total(self) -> int:
        return len(self.results)

    @property
    def score(self) -> float:
        return self.passed / self.total

    @property
    def failures(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results if not result.passed)
