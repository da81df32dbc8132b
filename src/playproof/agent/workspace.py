"""What the loop needs of a place to work in. A workspace brings its tools and its snapshots."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol

import msgspec

from playproof.records import AppCheck, Rejection, Reminder, Trial
from playproof.tasks import Files


class ToolResult(msgspec.Struct):
    output: str
    """What the model reads."""
    rejection: Rejection | None = None
    failed: bool = False
    check: AppCheck | None = None
    submitted: bool = False
    """The phase is over."""
    seconds: float | None = None
    """Its own time, where it may also have waited for other trials."""


class Tool(msgspec.Struct):
    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON schema that the model is shown."""
    arguments: type[msgspec.Struct]
    """What the arguments are converted to. A call that doesn't fit is rejected and never reaches `run`."""
    run: Callable[[Any], Awaitable[ToolResult]]
    read_only: bool = False
    """No snapshot is taken after it."""


class Workspace(Protocol):
    """A fault of ours or of the machine is raised as PlayproofError, and leaves the trial unscored."""

    @property
    def system_prompt(self) -> str: ...

    @property
    def tools(self) -> Sequence[Tool]: ...

    async def enter(self, trial: Trial, files: Files) -> None:
        """Makes the workspace hold exactly `files`, as the trial's last phase starts or resumes."""

    async def snapshot(self) -> Files: ...

    def reminder(self) -> tuple[Reminder, str] | None:
        """The response to a complete answer with no call; None where such an answer finishes the phase."""

    async def close(self) -> None: ...
