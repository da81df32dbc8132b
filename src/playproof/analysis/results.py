"""Everything that is known about a set of trials. Every report is a view of this."""

from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec

from playproof.analysis.pooling import pool
from playproof.analysis.ranking import Comparison, open_setups
from playproof.analysis.standings import Standing, stand
from playproof.analysis.summary import TrialSummary, summarise_all
from playproof.analysis.verdict import Verdict, judge
from playproof.analysis.wording import ENDS, count
from playproof.records import Trial


class Results(msgspec.Struct, frozen=True):
    verdict: Verdict
    standings: list[Standing]
    comparisons: list[Comparison]
    trials: list[TrialSummary]
    warnings: list[str]
    records: dict[str, Trial]
    """The full record of each trial, by its id. A stored one is read from its folder when it is used."""

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(trial.task for trial in self.trials))

    @property
    def by_task(self) -> dict[str, list[TrialSummary]]:
        return {task: [trial for trial in self.trials if trial.task == task] for task in self.tasks}

    def __repr__(self) -> str:
        return f"<Results of {count(len(self.trials), 'trial')}: {self.verdict.headline}>"


def analyse(trials: Iterable[Trial]) -> Results:
    pooled = pool(trials)
    summaries = summarise_all(pooled.entries)
    standings, comparisons = stand(summaries)
    return Results(
        verdict=judge(standings, comparisons),
        standings=standings,
        comparisons=comparisons,
        trials=summaries,
        warnings=pooled.warnings + _warnings(summaries),
        records={entry.trial.id: entry.trial for entry in pooled.entries},
    )


def open_ranks(trials: Iterable[Trial]) -> set[str]:
    """The ids of the setups whose rank more trials could still settle."""
    pooled = pool(trials)
    names = open_setups(pooled.scores)
    return {entry.trial.setup.id for entry in pooled.entries if entry.setup in names}


def _warnings(trials: Sequence[TrialSummary]) -> list[str]:
    unscored = Counter((trial.setup, trial.end) for trial in trials if trial.score is None)
    causes = {(trial.setup, trial.end): trial.message for trial in trials}
    suspect = Counter((trial.setup, fault) for trial in trials for fault in trial.suspect)
    return [
        f"{setup} has {count(number, 'unscored trial')} ({ENDS[end]}), left out of its mean. "
        f"{causes[setup, end] or 'The same command goes on where it stopped.'}"
        for (setup, end), number in unscored.items()
    ] + [f"{setup} has {count(number, 'suspect trial')}. {fault}" for (setup, fault), number in suspect.items()]
