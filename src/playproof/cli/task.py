"""`playproof task`: list, show, create and validate tasks."""

import click

from playproof import tasks
from playproof.cli.terminal import printable


@click.group("task")
def command() -> None:
    """List, show, create and validate tasks.

    \b
    Examples:
      playproof task list
      playproof task show gems
    """


@command.command("list")
def list_tasks() -> None:
    """List the built-in tasks."""
    click.echo(f"{'Task':<9} {'Phases':>6} {'Tests':>6} {'Context':>8}  Summary")
    for task in map(tasks.load_task, tasks.builtin_names()):
        tests = sum(len(tasks.hidden_tests(task, phase.number, regressions=False)) for phase in task.phases)
        click.echo(f"{task.name:<9} {len(task.phases):>6} {tests:>6} {task.min_context:>8,}  {task.manifest.summary}")


@command.command()
@click.argument("name", metavar="TASK")
@click.option("--reference", is_flag=True, help="Print the reference solution instead.")
@click.option("--phase", type=int, help="Stop at this phase instead of the last.")
def show(name: str, reference: bool, phase: int | None) -> None:
    """Print a task's prompt, as the model gets it. TASK is a built-in name or a folder.

    \b
    Examples:
      playproof task show catch
      playproof task show gems --reference > gems.scs
    """
    task = tasks.load_task(name)
    if not reference:
        click.echo(printable(task.opening_prompt(task.phase(phase).number)), nl=False)
        return
    files = tasks.reference(task, phase)
    for path, text in files.items():
        click.echo(printable(text if len(files) == 1 else f"==> {path} <==\n{text}\n"), nl=False)
