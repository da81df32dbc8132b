"""A trial as its events leave it. The agent and the reports read the same view."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from playproof.records import events
from playproof.records.chat import Reply, ServerFault
from playproof.records.events import DONE_ENDS, UNSCORED_ENDS, Call, End, Handled, TrialStarted
from playproof.records.grades import Grade
from playproof.records.setups import Setup

Outcome = Literal["pass", "slow", "wrong", "stuck"]


class Round(msgspec.Struct):
    number: int
    """Within its phase."""
    reply: Reply
    handled: Handled | None = None
    """None while the answer's calls have not run."""

    @property
    def calls(self) -> list[Call]:
        return self.handled.calls if self.handled else []

    @property
    def without_call(self) -> bool:
        """A complete answer with no attempted call, where that doesn't finish the phase."""
        return self.handled is not None and self.handled.reminder not in (None, "cut_off")

    @property
    def seconds(self) -> float:
        return self.reply.timing.seconds + sum(call.seconds for call in self.calls)


class Phase(msgspec.Struct):
    started: events.PhaseStarted
    versions: list[int]
    """The version that the phase began with (0 for none), then each one that the model made."""
    rounds: list[Round] = []
    grades: dict[int, Grade] = {}
    """By version, against this phase's tests."""
    briefing: events.Briefed | None = None
    evidence: events.Examined | None = None
    end: End | None = None

    @property
    def number(self) -> int:
        return self.started.phase

    @property
    def tokens_spent(self) -> int:
        return sum(round_.reply.tokens_spent for round_ in self.rounds)

    @property
    def seconds(self) -> float:
        """The model's clock: its answers and its tools, without outages and interruptions."""
        return sum(round_.seconds for round_ in self.rounds)

    @property
    def grade(self) -> Grade | None:
        """Of the last version."""
        return self.grades.get(self.versions[-1])

    @property
    def outcome(self) -> Outcome | None:
        if self.end is None or self.grade is None:
            return None
        if self.grade.passed == self.grade.total:
            return "pass" if self.end in DONE_ENDS else "slow"
        return "wrong" if self.end in DONE_ENDS else "stuck"


class Trial:
    def __init__(self, started: TrialStarted, later: Iterable[events.AnyEvent] = (), path: Path | None = None) -> None:
        self.started = started
        self.path = path
        self.task = started.task
        """The task whose tests gave the grades: after a regrade, not the one that was played."""
        self.phases: list[Phase] = []
        self.versions: dict[int, dict[str, str]] = {0: {}}
        self.outages: list[events.Outage] = []
        self.resumes: list[events.Resumed] = []
        self.ended: events.TrialEnded | None = None
        for event in later:
            self.apply(event)

    def apply(self, event: events.AnyEvent) -> None:
        match event:
            case events.Answered():
                rounds = self.phases[-1].rounds
                rounds.append(Round(len(rounds) + 1, event.reply))
            case events.Handled():
                self.phases[-1].rounds[-1].handled = event
                self.phases[-1].versions += [self._keep(call.version) for call in event.calls if call.version]
            case events.Graded():
                self.phases[event.phase - 1].grades[event.version] = event.grade
            case events.PhaseStarted():
                inherited = self.phases[-1].versions[-1] if self.phases else 0
                self.phases.append(Phase(event, [self._keep(event.version) if event.version else inherited]))
            case events.Briefed():
                phase = self.phases[-1]
                phase.briefing = event
                opening = {} if phase.started.system is None else {"system": event.system, "tools": event.tools}
                phase.started = msgspec.structs.replace(phase.started, prompt=event.prompt, **opening)
            case events.PhaseEnded():
                self.phases[-1].end = event.end
            case events.TrialEnded():
                self.ended = event
            case events.Resumed():
                self.resumes.append(event)
                self.ended = None
            case events.Outage():
                self.outages.append(event)
            case events.Examined():
                self.phases[event.phase - 1].evidence = event
            case events.Regraded():
                self.task = event.task
                for phase in self.phases:
                    phase.grades.clear()
                    phase.evidence = None
                for graded in event.grades:
                    self.apply(graded)
                for examined in event.evidence:
                    self.apply(examined)

    def _keep(self, version: events.Version) -> int:
        self.versions[version.number] = version.files
        return version.number

    @property
    def id(self) -> str:
        return self.started.id

    @property
    def setup(self) -> Setup:
        return self.started.setup

    @property
    def number(self) -> int:
        return self.started.number

    @property
    def end(self) -> End | None:
        """How the last phase ended; None while the trial is unfinished."""
        return self.ended.end if self.ended else None

    @property
    def scored(self) -> bool:
        return self.end is not None and self.end not in UNSCORED_ENDS

    @property
    def rounds(self) -> list[Round]:
        return [round_ for phase in self.phases for round_ in phase.rounds]

    @property
    def seconds(self) -> float:
        return sum(phase.seconds for phase in self.phases)

    @property
    def faults(self) -> list[ServerFault]:
        """Everything that was found wrong with the server, in order."""
        checkups = [self.started.faults, *(resumed.faults for resumed in self.resumes)]
        return [fault for faults in (*checkups, *(r.reply.faults for r in self.rounds)) for fault in faults]

    @property
    def score(self) -> float | None:
        """The mean over the phases of the last version's score."""
        if not self.scored:
            return None
        return sum(phase.grade.score for phase in self.phases if phase.grade) / self.task.phases

    @property
    def best_score(self) -> float | None:
        """The same, of each phase's best version."""
        if not self.scored:
            return None
        best = (max((grade.score for grade in phase.grades.values()), default=0.0) for phase in self.phases)
        return sum(best) / self.task.phases

    @property
    def flawless(self) -> bool:
        return self.scored and all(phase.outcome == "pass" for phase in self.phases)

    def regressions(self, phase: Phase) -> list[str]:
        """The tests that passed at the end of an earlier phase and fail at the end of this one."""
        earlier = (before.grade for before in self.phases[: phase.number - 1])
        passed = {r.name for grade in earlier if grade for r in grade.results if r.passed}
        results = phase.grade.results if phase.grade else []
        return [result.name for result in results if not result.passed and result.name in passed]
