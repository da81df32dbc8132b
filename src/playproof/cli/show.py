"""`playproof show`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from playproof.errors import UsageError

if TYPE_CHECKING:
    from playproof.analysis.pooling import Entry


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
    if trial is None and not transcript:
        _show_run(folder)
    else:
        _show_trial(folder, trial or "", transcript)


def _show_run(folder: Path) -> None:
    from playproof import report
    from playproof.cli.results_view import print_results

    results = report.load([folder])
    print_results(results, every_trial=True)
    if results.trials:
        click.echo("Add a trial's # to this command to see it step by step.", err=True)


def _show_trial(folder: Path, wanted: str, transcript: bool) -> None:
    from playproof.analysis.pooling import pool
    from playproof.analysis.summary import summarise_all
    from playproof.cli.trial_view import print_trial
    from playproof.records.stored import stored_trials

    entries = pool(stored_trials(folder.expanduser())).entries
    entry = _find(entries, wanted)
    # Only its repeats are read with it, as an identical one makes it suspect.
    repeats = [other for other in entries if (other.setup, other.task) == (entry.setup, entry.task)]
    print_trial(summarise_all(repeats)[repeats.index(entry)], entry.trial, transcript)


def _find(trials: list["Entry"], wanted: str) -> "Entry":
    from playproof.analysis.wording import listing

    wanted = wanted.strip().removeprefix("#").lower()
    numbered = {str(number): trial for number, trial in enumerate(trials, 1)}
    if wanted in numbered:
        return numbered[wanted]
    matches = {number: trial for number, trial in numbered.items() if _matches(trial, wanted)}
    if len(matches) == 1:
        return next(iter(matches.values()))
    if matches:
        raise UsageError(f"{len(matches)} trials could be meant: {listing(matches, 12)}. Name one by its #.")
    cure = f"Give a # from 1 to {len(trials)}; `playproof show DIR` lists them." if trials else "It has none yet."
    raise UsageError(f"The run has no trial {wanted!r}. {cure}")


def _matches(entry: "Entry", wanted: str) -> bool:
    trial = entry.trial
    if len(wanted) >= 6 and (trial.id.startswith(wanted) or trial.id in wanted):
        return True
    if wanted.isdecimal():
        return False
    names = f"{entry.setup}\n{entry.task}".lower()
    return all(part == str(trial.number) if part.isdecimal() else part in names for part in wanted.split("/"))
