"""One trial in figures and findings: an entry of `trials` in the JSON report."""

from collections import Counter
from collections.abc import Iterable

import msgspec
from msgspec.structs import asdict, replace

from playproof.analysis.effort import Effort, measure
from playproof.analysis.findings import Finding, diagnose
from playproof.analysis.pooling import Entry
from playproof.analysis.privacy import without_homes, without_hosts
from playproof.records import Outcome, Phase, Trial
from playproof.records.grades import Status
from playproof.records.setups import digest

_REPEATED = (
    "Repeats are identical word for word, so they tell no more than one trial would, and intervals and wins overstate "
    "the evidence. Check that the temperature is above 0 and that the server takes the seed."
)


class ResultSummary(msgspec.Struct, frozen=True):
    name: str
    status: Status
    message: str
    description: str
    tags: tuple[str, ...]
    rules: tuple[str, ...]
    phase: int
    """The phase at whose end it was graded."""
    from_earlier_phase: bool
    """Such a test is listed again only when it fails."""
    by_chance: bool


class PhaseSummary(msgspec.Struct, frozen=True):
    number: int
    title: str
    outcome: Outcome | None
    end: str | None
    score: float | None
    rounds: int
    regressions: tuple[str, ...]


class TrialSummary(Effort, frozen=True, kw_only=True):
    id: str
    setup: str
    task: str
    trial: int
    variant: int
    scripted: str
    """`scripted` or `recording` when no model played; else empty."""
    score: float | None
    """None when the trial is unscored or unfinished."""
    best_score: float | None
    flawless: bool
    end: str
    """One of the records' ends, or `unfinished`."""
    message: str
    """Why an unscored trial ended."""
    suspect: tuple[str, ...]
    """Reasons to doubt the score, such as a fault of the server."""
    results: tuple[ResultSummary, ...]
    phases: tuple[PhaseSummary, ...]
    findings: tuple[Finding, ...]

    @property
    def label(self) -> str:
        return f"{self.setup} · {self.task} · trial {self.trial}"


def summarise_all(entries: Iterable[Entry]) -> list[TrialSummary]:
    """A trial in which a model said, word for word, what it said in another of these is suspect."""
    read = [(_summarise(entry), _wording(entry)) for entry in entries]
    seen = Counter(wording for _, wording in read if wording)
    return [replace(s, suspect=(*s.suspect, _REPEATED)) if seen[wording] > 1 else s for s, wording in read]


def _wording(entry: Entry) -> str:
    """Equal for the trials of a setup and task that have the same answers. Empty where that would be no fault."""
    trial = entry.trial
    if trial.setup.scripted or not (trial.scored and trial.rounds):
        return ""
    replies = (round_.reply for round_ in trial.rounds)
    said = [(r.content, r.reasoning, [(call.name, call.arguments) for call in r.calls]) for r in replies]
    return digest([entry.setup, entry.task, said])


def _summarise(entry: Entry) -> TrialSummary:
    trial = entry.trial
    suspect = {fault.kind: without_hosts(str(fault)) for fault in reversed(trial.faults) if fault.severity != "note"}
    return TrialSummary(
        **asdict(measure(trial)),
        id=trial.id,
        setup=entry.setup,
        task=entry.task,
        trial=trial.number,
        variant=trial.task.variant,
        scripted=trial.setup.scripted,
        score=trial.score,
        best_score=trial.best_score,
        flawless=trial.flawless,
        end=trial.end or "unfinished",
        message=without_hosts(trial.ended.message) if trial.ended else "",
        suspect=tuple(suspect.values()),
        results=tuple(result for phase in trial.phases for result in _results(phase)) if trial.scored else (),
        phases=tuple(_phase(trial, phase) for phase in trial.phases),
        findings=tuple(diagnose(trial)),
    )


def _results(phase: Phase) -> list[ResultSummary]:
    return [
        ResultSummary(
            name=result.name,
            status=result.status,
            message=without_homes(result.message),
            description=result.description,
            tags=result.tags,
            rules=result.rules,
            phase=phase.number,
            from_earlier_phase=result.phase < phase.number,
            by_chance=result.by_chance,
        )
        for result in (phase.grade.results if phase.grade else ())
        if result.phase >= phase.number or not result.passed
    ]


def _phase(trial: Trial, phase: Phase) -> PhaseSummary:
    titles = trial.task.phase_titles
    outcome = phase.outcome
    return PhaseSummary(
        number=phase.number,
        title=titles[phase.number - 1] if phase.number <= len(titles) else trial.task.title,
        outcome=outcome,
        end=phase.end,
        score=phase.grade.score if phase.grade and outcome else None,
        rounds=len(phase.rounds),
        regressions=tuple(trial.regressions(phase)) if outcome else (),
    )
