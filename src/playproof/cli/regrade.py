"""`playproof regrade`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from playproof.runner.regrade import Regrade


@click.command("regrade")
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.option(
    "--task",
    "tasks",
    type=click.Path(),
    multiple=True,
    metavar="PATH",
    help="Where a task of your own is now. Repeatable.",
)
def command(folder: Path, tasks: tuple[str, ...]) -> None:
    """Grade a run's stored versions with today's tests. No model is needed, and the old grades stay in the records.

    \b
    Examples:
      playproof regrade playproof-run
      playproof regrade playproof-run --task ./my-task
    """
    import asyncio

    from playproof.api import load_results
    from playproof.cli.results_view import print_results
    from playproof.runner.regrade import regrade_run

    results = asyncio.run(regrade_run(folder, tasks, _print_result))
    print_results(load_results(folder))
    regraded = [result for result in results if not result.problem]
    changed = sum(result.before != result.trial.score for result in regraded)
    click.echo(f"Trials regraded: {len(regraded)}. Scores changed: {changed}.", err=True)
    if len(regraded) < len(results):
        raise SystemExit(1)


def _print_result(result: "Regrade", done: int, total: int) -> None:
    from playproof.cli.progress import trial_name
    from playproof.text import printable

    before, after = result.before or 0, result.trial.score or 0
    change = f"{after:.1%}" if before == after else f"{before:.1%} -> {after:.1%}"
    click.echo(printable(f"[{done}/{total}] {trial_name(result.trial)}: {result.problem or change}"), err=True)
