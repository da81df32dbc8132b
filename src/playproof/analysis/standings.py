"""How each setup stands on a set of tasks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import msgspec

from playproof.analysis.intervals import Estimate, mean_score, pass_hat, rate
from playproof.analysis.ranking import Comparison, Rank, compare_all, rank, task_means
from playproof.analysis.summary import TrialSummary

MEASURES = (
    "rounds",
    "tool_calls",
    "answers_without_call",
    "checks",
    "edits",
    "own_tests",
    "tokens_in",
    "tokens_out",
    "seconds",
    "tokens_per_second",
    "seconds_to_first_token",
    "draft_acceptance",
)


class Standing(msgspec.Struct, frozen=True):
    setup: str
    score: Estimate | None
    """The mean of the task means. None when no trial is scored."""
    task_means: dict[str, float]
    scored: int
    unscored: int
    """Unfinished trials included. They are in no mean."""
    suspect: int
    flawless: int
    flawless_rate: Estimate | None
    pass_hat: list[float]
    """pass^1, pass^2, and so on."""
    rank: Rank | None
    effort: dict[str, float | None]
    """The mean of each of MEASURES over the scored trials that have it."""
    rejected: dict[str, float]
    """Rejected calls in a scored trial, by kind."""


def stand(trials: Sequence[TrialSummary]) -> tuple[list[Standing], list[Comparison]]:
    """Setups that ran the same tasks stand together, the largest such group first; within it, the best first."""
    by_setup: dict[str, list[TrialSummary]] = defaultdict(list)
    scores: dict[str, dict[str, dict[int, float | None]]] = defaultdict(dict)
    for trial in trials:
        by_setup[trial.setup].append(trial)
        scores[trial.setup].setdefault(trial.task, {})[trial.trial] = trial.score
    comparisons = compare_all(scores)
    ranks = rank(scores, comparisons)
    standings = [_standing(own, task_means(scores[setup]), ranks.get(setup)) for setup, own in by_setup.items()]
    sizes = Counter(frozenset(standing.task_means) for standing in standings)

    def place(standing: Standing) -> tuple[bool, int, list[str], int, float, int]:
        tasks = standing.task_means
        tier = standing.rank.tier if standing.rank else len(standings)
        mean = standing.score.value if standing.score else 0
        return not tasks, -sizes[frozenset(tasks)], sorted(tasks), tier, -mean, -standing.flawless

    return sorted(standings, key=place), comparisons


def _standing(trials: list[TrialSummary], means: dict[str, float], place: Rank | None) -> Standing:
    scored = [trial for trial in trials if trial.score is not None]
    by_task = [[trial for trial in scored if trial.task == task] for task in means]
    flawless = sum(trial.flawless for trial in scored)
    rejected = sum((Counter(trial.rejected) for trial in scored), Counter[str]())
    known = {name: [value for trial in scored if (value := getattr(trial, name)) is not None] for name in MEASURES}
    return Standing(
        setup=trials[0].setup,
        score=mean_score([[trial.score or 0.0 for trial in own] for own in by_task]) if scored else None,
        task_means=means,
        scored=len(scored),
        unscored=len(trials) - len(scored),
        suspect=sum(bool(trial.suspect) for trial in scored),
        flawless=flawless,
        flawless_rate=rate(flawless, len(scored)) if scored else None,
        pass_hat=pass_hat([[trial.flawless for trial in own] for own in by_task]) if scored else [],
        rank=place,
        effort={name: fmean(values) if values else None for name, values in known.items()},
        rejected={kind: calls / len(scored) for kind, calls in rejected.items()},
    )
