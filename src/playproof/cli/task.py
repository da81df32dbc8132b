"""`playproof task`: list, show, create and validate tasks."""

import shlex
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from playproof import tasks
from playproof.cli.completion import complete_task
from playproof.errors import PlayproofError
from playproof.text import printable

if TYPE_CHECKING:
    from playproof.tasks.validation import Check, Validation


@click.group("task")
def command() -> None:
    """List, show, create and validate tasks.

    \b
    Examples:
      playproof task list
      playproof task show gems
      playproof task new lamp
      playproof task validate lamp
    """


@command.command("list")
def list_tasks() -> None:
    """List the built-in tasks.

    \b
    Example:
      playproof task list
    """
    click.echo(f"{'Task':<9} {'Phases':>6} {'Tests':>6} {'Context':>8}  Summary")
    for task in map(tasks.load_task, tasks.builtin_names()):
        tests = sum(len(tasks.hidden_tests(task, phase.number, regressions=False)) for phase in task.phases)
        click.echo(f"{task.name:<9} {len(task.phases):>6} {tests:>6} {task.min_context:>8,}  {task.manifest.summary}")


@command.command()
@click.argument("name", metavar="TASK", shell_complete=complete_task)
@click.option("--reference", is_flag=True, help="Print the reference solution instead.")
@click.option("--phase", type=int, help="Stop at this phase instead of the last.")
@click.option("--variant", type=int, default=0, help="Show this variant instead of 0.")
def show(name: str, reference: bool, phase: int | None, variant: int) -> None:
    """Print a task's prompt, as the model gets it. TASK is a built-in name or a folder.

    \b
    Examples:
      playproof task show catch --variant 3
      playproof task show gems --reference > gems.scs
    """
    task = tasks.load_task(name, variant)
    if not reference:
        click.echo(printable(task.opening_prompt(task.phase(phase).number)), nl=False)
        return
    files = tasks.reference(task, phase)
    for path, text in files.items():
        click.echo(printable(text if len(files) == 1 else f"==> {path} <==\n{text}\n"), nl=False)


@command.command()
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
def new(folder: Path) -> None:
    """Write a small working task into the new folder NAME, to be changed into your own.

    \b
    Example:
      playproof task new lamp && playproof task validate lamp
    """
    from playproof.tasks.scaffold import create_task

    for path in create_task(folder):
        click.echo(printable(str(path)))
    name = printable(shlex.quote(str(folder)))
    click.echo(
        f"\nCheck it:  playproof task validate {name}\nRun it:    playproof run --url URL --task {name}", err=True
    )


@command.command()
@click.argument("names", metavar="[TASK]...", nargs=-1, shell_complete=complete_task)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option(
    "--variants", type=click.IntRange(0), default=3, show_default=True, help="Check this many variants after 0."
)
def validate(names: tuple[str, ...], as_json: bool, variants: int) -> None:
    """Prove that hidden tests are fair; by default, those of every built-in task. Exits with 1 if a check fails.

    \b
    Examples:
      playproof task validate
      playproof task validate ./lamp --json
    """
    from playproof.tasks import validation

    found = []
    for task in [tasks.load_task(name) for name in names or tasks.builtin_names()]:
        click.secho(printable(task.name), bold=True, err=as_json)
        try:
            found.append(validation.validate(task, lambda check: _print_check(check, err=as_json), variants=variants))
        except tasks.GradingFault as fault:
            check = validation.Check("grading", False, str(fault))
            _print_check(check, err=as_json)
            found.append(validation.Validation(task.name, ok=False, checks=[check]))
        if not as_json:
            _print_rules(found[-1])
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode({"tasks": found})))
    if failed := [each.name for each in found if not each.ok]:
        raise PlayproofError(f"Not proved fair: {', '.join(failed)}. Mend what is marked FAILED.")


def _print_check(check: "Check", err: bool) -> None:
    mark = click.style("ok    ", fg="green") if check.ok else click.style("FAILED", fg="red", bold=True)
    click.echo(f"  {mark} {check.kind:<10} {printable(check.summary)}", err=err)
    for detail in check.details:
        click.echo(textwrap.indent(printable(detail), " " * 20), err=err)


def _print_rules(found: "Validation") -> None:
    if found.rules:
        click.echo("\n  Rule   Tests")
    for rule, names in found.rules.items():
        line = f"{rule:<6} {', '.join(names) or 'none'}"
        click.echo(printable(textwrap.fill(line, 110, initial_indent="  ", subsequent_indent=" " * 9)))
    click.echo()
