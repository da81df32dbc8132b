"""What `CheckApp` and `SubmitApp` found. Nothing in it comes from the hidden tests."""

from typing import Literal

import msgspec


class OwnTest(msgspec.Struct, frozen=True):
    name: str
    status: Literal["passed", "failed", "by_chance", "unfinished"]
    """`unfinished` ran out of steps; `by_chance` passed under some seeds only."""
    message: str = ""


class AppCheck(msgspec.Struct, frozen=True):
    errors: str = ""
    """The compiler's messages; empty when the app compiles."""
    unmet: tuple[str, ...] = ()
    """One message for each required global that is missing or has another type."""
    crash: str = ""
    """Why the app fails when it starts and runs with no input; empty when it doesn't."""
    tests: tuple[OwnTest, ...] = ()

    @property
    def compiles(self) -> bool:
        return not self.errors

    @property
    def submittable(self) -> bool:
        return self.compiles and all(test.status == "passed" for test in self.tests)

    @property
    def clean(self) -> bool:
        return self.submittable and not self.unmet and not self.crash
