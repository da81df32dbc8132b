"""The lines of a trial's file, in the order in which they happen. Phases, rounds and versions count from 1."""

from typing import Any, Literal, get_args

from playproof.records.base import Record
from playproof.records.chat import Failure, Reply, ServerFault, ServerInfo
from playproof.records.checks import AppCheck
from playproof.records.grades import Grade
from playproof.records.setups import Budget, Setup, TaskInfo, digest

End = Literal[
    "submitted",
    "finished",
    "no_tool_calls",
    "looping",
    "round_limit",
    "token_limit",
    "time_limit",
    "context_full",
    "server_error",
    "setup_error",
]
DONE_ENDS: tuple[End, ...] = ("submitted", "finished")
UNSCORED_ENDS: tuple[End, ...] = ("server_error", "setup_error")

InvalidCall = Literal[
    "broken_syntax", "unknown_tool", "wrong_arguments", "cut_off", "leaked_call", "unparsable", "missing_block"
]
Rejection = Literal[
    InvalidCall,
    "no_file",
    "file_exists",
    "not_found",
    "ambiguous",
    "already_applied",
    "out_of_range",
    "whole_file",
    "too_large",
    "does_not_compile",
    "own_test_failed",
    "after_submit",
]
NO_VALID_CALL: tuple[Rejection, ...] = get_args(InvalidCall)
"""The rejections of a call that never reached a tool."""

Reminder = Literal["no_file", "go_on", "submit", "cut_off"]


class Version(Record):
    number: int
    files: dict[str, str]


class Call(Record):
    """An attempted tool call, and what the model was told."""

    name: str
    """Empty when no name could be read."""
    output: str
    id: str = ""
    """Of the reply's native call; empty for a call that stood in the answer's text."""
    arguments: dict[str, Any] | None = None
    """None when they could not be read."""
    rejection: Rejection | None = None
    failed: bool = False
    """Accepted, but it went wrong: a command's exit status, say."""
    check: AppCheck | None = None
    version: Version | None = None
    """The new version, when the call changed the workspace."""
    seconds: float = 0.0


class Event(Record, tag_field="event", kw_only=True):
    at: float = 0.0
    """Unix time, set when the event is written."""


class TrialStarted(Event, tag="trial_started"):
    setup: Setup
    task: TaskInfo
    number: int
    budget: Budget
    rules: int
    """The version of the agent's rules."""
    playproof: str
    server: ServerInfo
    faults: list[ServerFault] = []
    """What the doctor found, short of stopping the run. Each reply carries what it showed later."""
    thinks: bool | None = None
    """Whether the model reasoned in the doctor's probe."""
    seed: int | None = None
    reset_failed: bool = False
    """A cumulative build goes on from the reference after a failed phase."""

    @property
    def conditions(self) -> str:
        """Trials of one task pool only where this is equal."""
        return digest([self.task.content_hash, self.rules, self.budget, self.reset_failed])

    @property
    def id(self) -> str:
        return digest([self.setup.id, self.task.name, self.conditions, self.task.variant, self.number])


class Resumed(Event, tag="resumed"):
    playproof: str
    server: ServerInfo
    faults: list[ServerFault] = []


class PhaseStarted(Event, tag="phase_started"):
    phase: int
    prompt: str
    system: str | None = None
    """The system prompt of a new conversation; None when the conversation goes on."""
    tools: list[dict[str, Any]] = []
    version: Version | None = None
    """The files that the phase was given; None when it goes on from the model's own, or from nothing."""


class Briefed(Event, tag="briefed"):
    """How an outside agent opened the phase. It replaces the prompts and tools of `PhaseStarted`."""

    agent: str
    """Its name, and its version where known."""
    system: str
    prompt: str
    tools: list[dict[str, Any]] = []


class Answered(Event, tag="answered"):
    """Written before any tool runs, so that an answer is never asked for twice."""

    reply: Reply


class Handled(Event, tag="handled"):
    """Finishes the round of the last answer."""

    calls: list[Call] = []
    reminder: Reminder | None = None
    message: str = ""
    """The user message that follows the tool results: a reminder, or the results of calls made in text."""
    done: End | None = None
    """Set when the model ended the phase in this round."""


class Graded(Event, tag="graded"):
    phase: int
    version: int
    """0 is the empty workspace."""
    grade: Grade


class Outage(Event, tag="outage"):
    """A failed request that was not the model's fault and cost it nothing."""

    failure: Failure


class Examined(Event, tag="examined"):
    """Evidence about the last version of a phase, which reports can't work out without the task."""

    phase: int
    screenshots: dict[str, bytes] = {}
    """A PNG of the moment of failure, by the name of the hidden test."""
    unchecked_rules: dict[str, str] | None = None
    """The text of each rule that the model's own tests leave unchecked, by id. None when not measured."""


class PhaseEnded(Event, tag="phase_ended"):
    end: End


class TrialEnded(Event, tag="trial_ended"):
    """Final, unless `end` is unscored: then `Resumed` may follow."""

    end: End
    message: str = ""


class Regraded(Event, tag="regraded"):
    """Replaces every earlier grade."""

    task: TaskInfo
    playproof: str
    grades: list[Graded]
    evidence: list[Examined] = []


AnyEvent = (
    TrialStarted
    | Resumed
    | PhaseStarted
    | Briefed
    | Answered
    | Handled
    | Graded
    | Outage
    | Examined
    | PhaseEnded
    | TrialEnded
    | Regraded
)
