"""`playproof grade`: one solution against a task's hidden tests."""

import textwrap
from pathlib import Path

import click
import msgspec

from playproof import tasks
from playproof.cli.completion import complete_task
from playproof.text import printable


@click.command("grade")
@click.argument("name", metavar="TASK", shell_complete=complete_task)
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--phase", type=int, help="Grade the work as it should be after this phase, not the last.")
@click.option("--variant", type=int, default=0, help="Grade by the rules of this variant instead of 0.")
@click.option("--json", "as_json", is_flag=True, help="Print the score and every result as JSON.")
def command(name: str, path: Path, phase: int | None, variant: int, as_json: bool) -> None:
    """Grade a solution with a task's hidden tests. Exits with 0 whatever the score.

    TASK is a built-in name or a folder. FILE is the SC# app, or for a terminal task the program's file or folder.

    \b
    Examples:
      playproof grade gems my-gems.scs
      playproof grade sokoban sokoban.py --phase 3 --json
    """
    task = tasks.load_task(name, variant)
    grade = tasks.grade(task, tasks.read_work(task, path), phase)
    if as_json:
        document = {"score": grade.score, "passed": grade.passed, "total": grade.total, "results": grade.results}
        click.echo(msgspec.json.format(msgspec.json.encode(document)))
        return
    for result in grade.results:
        mark = click.style("passed", fg="green") if result.passed else click.style("FAILED", fg="red", bold=True)
        click.echo(f"{mark}  {printable(result.name)}")
        if not result.passed:
            click.echo(textwrap.indent(printable(f"{result.description}\n{result.message}"), " " * 8))
    click.secho(f"\n{printable(task.name)}: {grade.passed} of {grade.total} ({grade.score:.1%})", bold=True)
