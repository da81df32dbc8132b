"""`playproof mcp`: any MCP client is the agent."""

import asyncio
import importlib.util
from pathlib import Path

import click

from playproof.cli.completion import complete_task
from playproof.cli.run import COUNT, key_values
from playproof.errors import UsageError


@click.command("mcp")
@click.argument("name", metavar="TASK", shell_complete=complete_task)
@click.option("--model", metavar="NAME", help="What to call the agent's model. [default: the client's name]")
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="The run's folder. [default: playproof-run]"
)
@click.option("--trial", type=COUNT, default=1, metavar="N", help="The number of this attempt. [default: 1]")
@click.option("--variant", type=int, default=0, metavar="N", help="Serve this variant's rules instead of 0.")
@click.option("--label", "labels", multiple=True, callback=key_values, metavar="KEY=VALUE", help="Tells setups apart.")
@click.option("--max-rounds", type=COUNT, metavar="N", help="Tool calls in a phase. [default: 60]")
def command(
    name: str,
    model: str | None,
    out: Path | None,
    trial: int,
    variant: int,
    labels: dict[str, str],
    max_rounds: int | None,
) -> None:
    """Serve one trial of a game task over MCP, on standard input and output. Your agent starts this command.

    The trial is recorded and graded like any other. See it with `playproof show DIR`. A task in phases is always
    built cumulatively.

    \b
    Examples:
      playproof mcp gems --model my-model --out ~/runs/mcp
      playproof mcp gems --model my-model --out ~/runs/mcp --trial 2 --variant 2
    """
    if importlib.util.find_spec("mcp") is None:
        raise UsageError("playproof mcp needs the MCP SDK. In Playproof's folder, run: pip install '.[mcp]'")
    from playproof.records import Budget
    from playproof.runner.config import BenchTable
    from playproof.runner.visit import Plan, Visit
    from playproof.tasks import load_task

    usual = BenchTable()
    budget = Budget(max_rounds or usual.max_rounds, usual.max_tokens)
    folder = (out or Path(usual.out)).expanduser().resolve()
    task = load_task(name, variant)
    visit = Visit(Plan(task, folder, model, labels, trial, budget))
    # The SDK takes most of a second to load, so wrong usage is told first.
    from playproof.runner.mcp_server import serve

    click.echo(f"Serving {task.name} over MCP on standard input and output. The trial goes to {folder}.", err=True)
    asyncio.run(serve(visit))
