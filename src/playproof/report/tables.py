"""The tables that Markdown and the terminal share, as plain text."""

from collections import Counter

import msgspec

from playproof.analysis.breakdown import by_phase
from playproof.analysis.results import Results
from playproof.analysis.standings import Standing
from playproof.analysis.wording import UNKNOWN, amount, duration, interval, percent, tally


class Table(msgspec.Struct, frozen=True):
    title: str
    columns: list[str]
    rows: list[list[str]]
    figures: bool = True
    """Whether the cells after the first are figures."""

    def without_empty_columns(self) -> "Table":
        kept = [i for i in range(len(self.columns)) if any(row[i] not in ("", UNKNOWN) for row in self.rows)]
        return Table(
            self.title, [self.columns[i] for i in kept], [[row[i] for i in kept] for row in self.rows], self.figures
        )


def places(standing: Standing) -> str:
    rank = standing.rank
    if rank is None:
        return UNKNOWN
    return str(rank.best) if rank.best == rank.worst else f"{rank.best}\N{EN DASH}{rank.worst}"


def score_interval(standing: Standing) -> str:
    return interval(standing.score) if standing.score and standing.scored > 1 else UNKNOWN


def scores(results: Results) -> Table:
    task_sets = {frozenset(standing.task_means) for standing in results.standings if standing.score}
    rows = [
        [
            standing.setup,
            ", ".join(standing.task_means) if len(task_sets) > 1 else "",
            percent(standing.score.value) if standing.score else "unscored",
            score_interval(standing),
            places(standing),
            f"{standing.flawless} of {standing.scored}" if standing.scored else UNKNOWN,
            str(standing.unscored or ""),
        ]
        for standing in results.standings
    ]
    columns = ["Setup", "Tasks", "Score", "95% interval", "Rank", "Flawless", "Unscored"]
    return Table("Scores", columns, rows).without_empty_columns()


def task_scores(results: Results) -> Table:
    """Empty when no setup ran more than one task."""
    tasks, several = results.tasks, any(len(standing.task_means) > 1 for standing in results.standings)
    rows = [[s.setup, *(percent(s.task_means.get(task)) for task in tasks)] for s in results.standings]
    return Table("Scores by task", ["Setup", *tasks], rows if several else [])


def effort(results: Results) -> Table:
    rows = [
        [
            standing.setup,
            *(amount(standing.effort[name]) for name in ("rounds", "tool_calls")),
            amount(sum(standing.rejected.values())),
            *(amount(standing.effort[name]) for name in ("own_tests", "tokens_in", "tokens_out", "tokens_per_second")),
            duration(standing.effort["seconds"]),
        ]
        for standing in results.standings
        if standing.scored
    ]
    columns = ["Setup", "Rounds", "Calls", "Rejected", "Own tests", "Tokens in", "Tokens out", "Tokens/s", "Time"]
    return Table("Effort in a trial", columns, rows).without_empty_columns()


def phase_grids(results: Results) -> list[Table]:
    """One for each task with several phases. Sorted by name, so a model's two builds stand together."""
    tables = []
    for task, trials in results.by_task.items():
        numbers = range(1, results.records[trials[0].id].task.phases + 1)
        rows = [
            [setup, *(tally(Counter(outcome for outcome, _ in cells.get(n, ()))) or UNKNOWN for n in numbers)]
            for setup, cells in sorted(by_phase(trials).items())
        ]
        if rows and len(numbers) > 1:
            tables.append(Table(f"Phases of {task}", ["Setup", *(f"Phase {n}" for n in numbers)], rows, figures=False))
    return tables
