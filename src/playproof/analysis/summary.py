"""One trial in figures and findings: an entry of `trials` in the JSON report."""

import msgspec

from playproof.analysis.effort import Effort, measure
from playproof.analysis.findings import Finding, diagnose
from playproof.analysis.privacy import without_homes, without_hosts, without_urls
from playproof.records import Outcome, Phase, Trial
from playproof.records.grades import Status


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


def summarise(trial: Trial, setup: str | None = None, task: str | None = None) -> TrialSummary:
    """`setup` and `task` are the names that tell this trial's apart from others in the same report."""
    suspect = {fault.kind: without_hosts(str(fault)) for fault in reversed(trial.faults) if fault.severity != "note"}
    return TrialSummary(
        **msgspec.structs.asdict(measure(trial)),
        id=trial.id,
        setup=setup or without_urls(trial.setup.name),
        task=task or trial.task.name,
        trial=trial.number,
        variant=trial.task.variant,
        scripted=trial.setup.scripted,
        score=trial.score,
        best_score=trial.best_score,
        flawless=trial.flawless,
        end=trial.end or "unfinished",
        message=without_hosts(trial.ended.message) if trial.ended else "",
        suspect=tuple(suspect.values()),
        results=tuple(result for phase in trial.phases for result in results_of(phase)) if trial.scored else (),
        phases=tuple(_phase(trial, phase) for phase in trial.phases),
        findings=tuple(diagnose(trial)),
    )


def results_of(phase: Phase) -> list[ResultSummary]:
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
