"""`playproof regrade`."""

from pathlib import Path

import click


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
    from playproof.api import load_results
    from playproof.cli.progress import trial_name
    from playproof.cli.results_view import print_results
    from playproof.runner.regrade import regrade_run
    from playproof.text import printable

    regraded = changed = failed = 0
    for result in regrade_run(folder, tasks):
        before, after = result.before or 0, result.trial.score or 0
        change = f"{after:.1%}" if before == after else f"{before:.1%} -> {after:.1%}"
        click.echo(printable(f"{trial_name(result.trial)}: {result.problem or change}"), err=True)
        regraded += not result.problem
        changed += before != after
        failed += bool(result.problem)
    print_results(load_results(folder))
    click.echo(f"Trials regraded: {regraded}. Scores changed: {changed}.", err=True)
    if failed:
        raise SystemExit(1)
