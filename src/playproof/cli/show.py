"""`playproof show`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from playproof.errors import UsageError

if TYPE_CHECKING:
    from playproof.analysis.summary import TrialSummary


@click.command("show")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("trial", required=False)
@click.option("--transcript", is_flag=True, help="Print the trial's whole conversation, with a diff for each edit.")
def command(folder: Path, trial: str | None, transcript: bool) -> None:
    """Show a run, or one trial step by step.

    TRIAL is a number from the run's list, a trial's id, or parts of its setup, task and trial number joined by /.

    \b
    Examples:
      playproof show playproof-run
      playproof show playproof-run 3
      playproof show playproof-run thinking/gems/2 --transcript
    """
    from playproof import report

    results = report.load([folder])
    if trial is None and not transcript:
        from playproof.cli.results_view import print_results

        print_results(results, every_trial=True)
        if results.trials:
            click.echo("Add a trial's # to this command to see it step by step.", err=True)
    else:
        from playproof.cli.trial_view import print_trial

        summary = _find(results.trials, trial or "")
        print_trial(summary, results.records[summary.id], transcript)


def _find(trials: list["TrialSummary"], wanted: str) -> "TrialSummary":
    wanted = wanted.strip().removeprefix("#").lower()
    numbered = {str(number): trial for number, trial in enumerate(trials, 1)}
    if wanted in numbered:
        return numbered[wanted]
    matches = {number: trial for number, trial in numbered.items() if _matches(trial, wanted)}
    if len(matches) == 1:
        return next(iter(matches.values()))
    if matches:
        raise UsageError(f"{len(matches)} trials could be meant. Name one by its #: {', '.join(list(matches)[:12])}.")
    cure = f"Give a # from 1 to {len(trials)}; `playproof show DIR` lists them." if trials else "It has none yet."
    raise UsageError(f"The run has no trial {wanted!r}. {cure}")


def _matches(trial: "TrialSummary", wanted: str) -> bool:
    if len(wanted) >= 6 and (trial.id.startswith(wanted) or trial.id in wanted):
        return True
    if wanted.isdecimal():
        return False
    names = f"{trial.setup}\n{trial.task}".lower()
    return all(part == str(trial.trial) if part.isdecimal() else part in names for part in wanted.split("/"))
