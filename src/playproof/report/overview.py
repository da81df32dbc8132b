"""What the report's first page shows, for all tasks together and for each one."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec

from playproof.analysis.breakdown import ResultRow, Tally, by_finding, by_phase, by_result, by_tag
from playproof.analysis.ranking import Comparison
from playproof.analysis.results import Results
from playproof.analysis.standings import Standing, stand
from playproof.analysis.summary import TrialSummary
from playproof.analysis.verdict import Verdict, describe, judge
from playproof.analysis.wording import UNKNOWN, amount, duration, percent
from playproof.report import charts
from playproof.report.games import Game
from playproof.report.tables import score_interval

GALLERY = 8
COMPARABLE = 60
"""The setups, from the top, that can be put side by side. The page holds every pair of them."""


class Scope(msgspec.Struct, frozen=True):
    """The report as it stands on all tasks, or on one."""

    name: str
    trials: list[TrialSummary]
    """In the order of their setups' letters."""
    verdict: Verdict
    standings: list[Standing]
    groups: list[list[Standing]]
    """Setups that were scored on the same tasks."""
    score_charts: list[charts.Chart]
    effort_charts: list[charts.Chart]
    findings: dict[str, list[TrialSummary]]
    tags: dict[str, dict[str, Tally]]
    gallery: list[tuple[TrialSummary, Game]]
    side_by_side: dict[str, Any]


class TaskView(msgspec.Struct, frozen=True):
    name: str
    title: str
    setups: list[str]
    results: list[ResultRow]
    phase_titles: list[str]
    phases: dict[str, dict[int, list[tuple[str, TrialSummary]]]]
    """Empty for a task with one phase."""


def scopes(results: Results, colours: Mapping[str, int], games: Mapping[str, Game], link: charts.Link) -> list[Scope]:
    """All tasks first. `games` holds the final game of each trial that has one, by its id."""

    def scope(name: str, trials: list[TrialSummary], standings: list[Standing], pairs: list[Comparison]) -> Scope:
        groups = [list(group) for _, group in groupby(standings, lambda standing: set(standing.task_means))]
        trials = sorted(trials, key=lambda trial: colours[trial.setup])
        return Scope(
            name=name,
            trials=trials,
            verdict=judge(standings, pairs),
            standings=standings,
            groups=groups,
            score_charts=[charts.scores(group, trials, colours, link) for group in groups if group[0].score],
            effort_charts=charts.costs(standings, trials, colours, link) + charts.effort(standings, colours),
            findings=by_finding(trials),
            tags=by_tag(trials),
            gallery=_gallery(trials, games),
            side_by_side=_side_by_side(standings, pairs),
        )

    found = [scope("All tasks", results.trials, results.standings, results.comparisons)]
    if len(results.tasks) > 1:
        found += [scope(task, trials, *stand(trials)) for task, trials in results.by_task.items()]
    return found


def task_views(results: Results) -> list[TaskView]:
    views = []
    for name, trials in results.by_task.items():
        task = results.records[trials[0].id].task
        scored = {trial.setup for trial in trials if trial.results}
        setups = [standing.setup for standing in results.standings if standing.setup in scored]
        phases = dict(sorted(by_phase(trials).items())) if task.phases > 1 else {}
        views.append(TaskView(name, task.title, setups, by_result(trials), task.phase_titles, phases))
    return views


def pass_counts(tasks: Sequence[TaskView], colours: Mapping[str, int]) -> list[tuple[str, str, dict[int, list[int]]]]:
    """For assets/compare.js: how often each setup, by its number, passed each test."""
    return [
        (task.name, row.name, {colours[setup]: [own.passed, own.total] for setup, own in row.by_setup.items()})
        for task in tasks
        for row in task.results
    ]


def _gallery(trials: Sequence[TrialSummary], games: Mapping[str, Game]) -> list[tuple[TrialSummary, Game]]:
    """Each setup's best game of each task, taking the tasks in turn."""
    by_task: dict[str, dict[str, TrialSummary]] = {trial.task: {} for trial in trials}
    for trial in sorted(trials, key=lambda trial: -(trial.score or 0)):
        if trial.id in games and trial.score is not None:
            by_task[trial.task].setdefault(trial.setup, trial)
    turns = [(turn, trial) for best in by_task.values() for turn, trial in enumerate(best.values())]
    return [(trial, games[trial.id]) for _, trial in sorted(turns, key=lambda item: item[0])[:GALLERY]]


def _side_by_side(standings: Sequence[Standing], pairs: Sequence[Comparison]) -> dict[str, Any]:
    """The data of assets/compare.js."""
    offered = {standing.setup: standing for standing in standings[:COMPARABLE]}
    pairs = [pair for pair in pairs if pair.first in offered and pair.second in offered]
    return {
        "setups": [
            {"name": s.setup, "figures": _figures(s), "tasks": [(t, percent(m)) for t, m in s.task_means.items()]}
            for s in offered.values()
            if s.score
        ],
        "pairs": [
            {"first": p.first, "second": p.second, "settled": p.settled, "text": describe(p), "gap": p.gap}
            for p in pairs
        ],
    }


def _figures(standing: Standing) -> list[tuple[str, str]]:
    effort = standing.effort
    return [
        ("Tasks", ", ".join(standing.task_means)),
        ("Score", percent(standing.score.value) if standing.score else UNKNOWN),
        ("95% interval", score_interval(standing)),
        ("Flawless trials", f"{standing.flawless} of {standing.scored}"),
        ("Unscored trials", str(standing.unscored)),
        ("Rounds", amount(effort["rounds"])),
        ("Checks", amount(effort["checks"])),
        ("Edits", amount(effort["edits"])),
        ("Own tests", amount(effort["own_tests"])),
        ("Rejected calls", amount(sum(standing.rejected.values()))),
        ("Answers without a call", amount(effort["answers_without_call"])),
        ("Tokens in", amount(effort["tokens_in"])),
        ("Tokens out", amount(effort["tokens_out"])),
        ("Tokens a second", amount(effort["tokens_per_second"])),
        ("Time", duration(effort["seconds"])),
    ]
