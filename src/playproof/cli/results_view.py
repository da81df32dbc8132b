"""A run's results in the terminal, as `run`, `demo` and `show` print them."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import click
from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from playproof.analysis.results import Results
from playproof.analysis.summary import TrialSummary
from playproof.analysis.wording import ENDS, percent
from playproof.report import tables
from playproof.text import printable

LISTED_TRIALS = 40
"""Past this many, `run` leaves the list of trials to `show`."""

_OUTCOME_STYLES = {"pass": "green", "slow": "yellow", "wrong": "red", "stuck": "magenta"}


def print_results(results: Results, every_trial: bool = False) -> None:
    """To stdout. The verdict comes last, where the eye is."""
    parts = _parts(results, every_trial or len(results.trials) <= LISTED_TRIALS)
    print_all(line for part in parts for line in (part, ""))


def print_all(parts: Iterable[RenderableType]) -> None:
    """In a pipe or a file, nothing is squeezed into 80 columns or padded with spaces."""
    console = Console(highlight=False, markup=False, emoji=False)
    if console.is_terminal:
        console.print(Group(*parts))
        return
    console.width = max(console.width, 200)
    for line in console.render_lines(Group(*parts), pad=False):
        text = "".join(segment.text for segment in line).rstrip()
        click.echo(text.encode(console.encoding, "replace").decode(console.encoding))


def plain(text: str, style: str = "") -> Text:
    """Text that is neither markup nor able to drive the terminal."""
    return Text(printable(text), style)


def score_text(score: float | None) -> Text:
    if score is None:
        return Text("unscored", "dim")
    return Text(percent(score), "green" if score == 1 else "yellow" if score >= 0.5 else "red")


def new_table(title: str = "") -> Table:
    heading = plain(title, "bold") if title else None
    return Table(
        title=heading, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )


def _parts(results: Results, list_trials: bool) -> Iterator[RenderableType]:
    if results.trials and list_trials:
        yield from _trial_lists(results.trials)
    shown = [*tables.phase_grids(results), tables.task_scores(results)]
    if not list_trials or len(results.standings) < len(results.trials):
        shown.append(tables.scores(results))
    for table in shown:
        if table.rows:
            yield _render(table)
    for warning in results.warnings:
        yield Text.assemble(("Warning: ", "bold yellow"), plain(warning))
    verdict = results.verdict
    yield Text("\n").join([plain(verdict.headline, "bold"), *map(plain, verdict.details)])


def _trial_lists(trials: list[TrialSummary]) -> Iterator[RenderableType]:
    """A long name folds badly in a column, so it heads its own list, unless every setup ran only once."""
    numbered = list(enumerate(trials, 1))
    if len({trial.setup for trial in trials}) == len(trials):
        yield _trials(numbered, with_setups=True)
        return
    for setup, own in groupby(numbered, lambda item: item[1].setup):
        yield Group(plain(setup, "bold"), _trials(own, with_setups=False))


def _trials(numbered: Iterable[tuple[int, TrialSummary]], with_setups: bool) -> Table:
    table = new_table("Trials" if with_setups else "")
    table.add_column("#", justify="right", style="dim", no_wrap=True)
    if with_setups:
        table.add_column("Setup", overflow="fold")
    table.add_column("Task", overflow="fold")
    table.add_column("Trial", justify="right", no_wrap=True)
    table.add_column("Score", justify="right", no_wrap=True)
    table.add_column("End", overflow="fold")
    table.add_column("Findings", overflow="fold")
    for number, trial in numbered:
        findings = ", ".join(dict.fromkeys(finding.kind.replace("_", " ") for finding in trial.findings))
        names = map(plain, [trial.setup, trial.task] if with_setups else [trial.task])
        table.add_row(str(number), *names, str(trial.trial), score_text(trial.score), ENDS[trial.end], findings)
    return table


def _render(source: tables.Table) -> Table:
    table = new_table(source.title)
    for index, name in enumerate(source.columns):
        table.add_column(plain(name), justify="right" if index and source.figures else "left", overflow="fold")
    for first, *rest in source.rows:
        cells = [plain(cell) for cell in rest]
        for cell in cells:
            for outcome, style in _OUTCOME_STYLES.items():
                cell.highlight_words([outcome], style)
        table.add_row(plain(first), *cells)
    return table
