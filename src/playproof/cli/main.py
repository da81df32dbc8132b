"""The `playproof` command: finds the subcommand, and turns errors into one line and an exit status."""

import gc
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from playproof.errors import PlayproofError, UsageError
from playproof.version import __version__

# Listed here so that `--help` imports none of them.
COMMANDS = {
    "demo": "Run the whole pipeline with no model, ending in a report.",
    "run": "Benchmark a model, or a sweep of setups from a bench.toml.",
    "doctor": "Check that a server is set up so that a score means something.",
    "report": "Turn runs into an HTML report, or export them.",
    "show": "Show a run, or one trial step by step.",
    "grade": "Grade a solution with a task's hidden tests.",
    "regrade": "Grade a run's stored versions with today's tests.",
    "task": "List, show, create and validate tasks.",
    "mcp": "Serve a game task to any coding agent that speaks MCP.",
    "sc": "Run, check, screenshot, export and play SC# programs.",
}
INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:  # The Tab key, after a typing mistake.
                return None
            raise UsageError(f"There is no command {cmd_name!r}. Use one of: {', '.join(COMMANDS)}.")
        command: click.Command = importlib.import_module(f"playproof.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if os.environ.get("NO_COLOR"):
            ctx.color = False
        with _errors_in_one_line(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _errors_in_one_line(ctx):
            return super().invoke(ctx)


@contextmanager
def _errors_in_one_line(ctx: click.Context) -> Iterator[None]:
    def fail(message: str, status: int) -> None:
        from playproof.text import printable

        click.echo(f"Error: {printable(message)}", err=True)
        ctx.exit(status)

    try:
        yield
    except (BrokenPipeError, click.exceptions.NoArgsIsHelpError):
        raise
    except click.UsageError as error:
        fail(f"{' '.join(error.format_message().split())} See `{(error.ctx or ctx).command_path} --help`.", 2)
    except (PlayproofError, OSError) as error:
        fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="playproof", message="%(prog)s %(version)s")
def main() -> None:
    """Find out which local model, mode and quantisation can really work as a coding agent.

    \b
    Examples:
      playproof demo
      playproof run --url localhost:8080 --task catch
      playproof report playproof-run
    """


def start() -> None:
    """Runs the command as a process of its own."""
    # Importing and compiling make many objects that all stay alive, and the process's end frees them anyway.
    gc.set_threshold(100_000, 2, 2)
    if sys.argv[1:3] == ["sc", "run"]:
        gc.disable()
    try:
        main(prog_name="playproof")
    finally:
        gc.freeze()
