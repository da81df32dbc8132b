"""What running an app gives."""

from typing import Literal

import msgspec


class Outcome(msgspec.Struct, frozen=True):
    """How a test went, under one seed or several. The details are those of the first run that failed."""

    name: str
    seed: int
    kind: str | None = None
    """None for a pass; else assertion, error, steps, stack, memory, clock, or unmet for a test that can't run."""
    message: str = ""
    line: int | None = None
    output: str = ""
    drew_random: bool = False
    seeds_passed: int = 0
    seeds_run: int = 1
    png: bytes | None = None

    @property
    def passed(self) -> bool:
        return self.kind is None

    @property
    def status(self) -> Literal["passed", "failed", "stopped"]:
        """`stopped` means by the wall clock, which says nothing about the app."""
        return "passed" if self.passed else "stopped" if self.kind == "clock" else "failed"

    @property
    def by_chance(self) -> bool:
        return self.status == "failed" and self.seeds_passed > 0


class Shot(msgspec.Struct, frozen=True):
    png: bytes
    error: str | None = None
    """The run-time error that ended the game early. The picture is then of its last whole frame."""
    output: str = ""
