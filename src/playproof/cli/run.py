"""`playproof run`."""

import shlex
import signal
from functools import partial
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

import click

from playproof.cli.completion import complete_mode, complete_path, complete_task
from playproof.errors import UsageError

if TYPE_CHECKING:
    from playproof.runner.sweep import RunSummary

COUNT = click.IntRange(min=1)


def key_values(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for text in given:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value):
            example = "quant=Q4_K_M" if option.name == "labels" else "temperature=0.7"
            raise UsageError(f"{option.opts[0]} takes KEY=VALUE, not {text!r}. Write, say, {option.opts[0]} {example}.")
        pairs[key] = value
    return pairs


@click.command("run")
@click.argument("bench", required=False, metavar="[BENCH.toml]", shell_complete=complete_path)
@click.option("--url", multiple=True, metavar="URL", help="An OpenAI-style server. Repeat it for copies of one setup.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    shell_complete=complete_path,
    help="The served model; or, with no URL, FILE.gguf or hf:REPO/FILE. Repeat it to compare models.",
)
@click.option(
    "--task",
    "tasks",
    multiple=True,
    metavar="NAME|PATH",
    shell_complete=complete_task,
    help="Repeatable. [default: the four games]",
)
@click.option("--trials", type=COUNT, metavar="N", help="For each task. [default: 3]")
@click.option(
    "--mode",
    multiple=True,
    metavar="MODE",
    shell_complete=complete_mode,
    help="instruct, thinking or think:LEVEL. [default: the server's]",
)
@click.option("--out", metavar="DIR", shell_complete=complete_path, help="The run's folder. [default: playproof-run]")
@click.option("--label", "labels", multiple=True, callback=key_values, metavar="KEY=VALUE", help="Tells setups apart.")
@click.option("--sampling", multiple=True, callback=key_values, metavar="KEY=VALUE", help="Such as temperature=0.7.")
@click.option("--api-key-env", metavar="NAME", help="The environment variable that holds the API key.")
@click.option("--jobs", type=COUNT, metavar="N", help="Trials at once. [default: one for each URL]")
@click.option("--cluster", metavar="ADDRESS", help="Play the trials on the workers of this Dask scheduler.")
@click.option("--max-rounds", type=COUNT, metavar="N", help="Answers in a phase. [default: 60]")
@click.option("--max-tokens", type=COUNT, metavar="N", help="Output tokens in a phase. [default: 200000]")
@click.option("--time-limit", metavar="TIME", help="For a phase, such as 20m. [default: none]")
@click.option("--no-probe", is_flag=True, help="Skip the doctor's test requests.")
@click.option("--vary", is_flag=True, default=None, help="Trial k plays variant k, whose rules can't be recalled.")
@click.option("--until-settled", type=COUNT, metavar="MAX", help="Add trials, up to MAX, while a rank is open.")
@click.option("--protocol", type=click.Choice(["native", "text"]), help="text: for a server with no tool parser.")
@click.option("--build", type=click.Choice(["scaffolded", "cumulative"]), multiple=True, help="For tasks in phases.")
@click.option(
    "--reset-failed", is_flag=True, default=None, help="Cumulative: go on from the reference after a failure."
)
@click.option("--agent", metavar="NAME", help="builtin, pi, or one from bench.toml. [default: builtin]")
@click.option("--ctx", type=COUNT, metavar="N", help="Embedded server: the context window.")
@click.option("--gpu-layers", type=int, metavar="N", help="Embedded server: the layers to put on the GPU.")
@click.option(
    "--chat-template",
    type=click.Path(),
    metavar="FILE",
    help="Embedded server: a Jinja template in place of the model's.",
)
def command(bench: str | None, models: tuple[str, ...], no_probe: bool, **options: Any) -> None:
    """Benchmark a model, or a sweep of setups from a bench.toml.

    Running again with the same --out resumes what is unfinished and adds what is new. The exit status is 0 when every
    trial has a score, whatever the score is.

    \b
    Examples:
      playproof run --url localhost:8080 --task catch --trials 1
      playproof run --url localhost:11434 --model qwen3:8b --mode instruct --mode thinking
      playproof run --model coder-Q8_0.gguf --model coder-Q4_K_M.gguf --ctx 65536
      playproof run bench.toml --until-settled 20
    """
    from playproof.api import run
    from playproof.cli.progress import show_progress

    if bench and not Path(bench).expanduser().is_file():
        raise UsageError(f"There is no file {bench}. Name a bench.toml, or give a server with --url.")
    if bench and bench.endswith(".gguf"):
        raise UsageError(f"{bench} is a model, not a bench.toml. Write --model {bench}.")
    given: Any = {key: value for key, value in options.items() if value not in (None, (), {})}
    if len(models) > 1 and not bench:
        given["setups"] = [{"model": model} for model in dict.fromkeys(models)]
    elif models:
        given["model"] = models[0]
    if no_probe:
        given["probe"] = False
    _stop_like_ctrl_c()
    try:
        with show_progress() as watcher:
            summary = run(bench, watcher=watcher, **given)
    except KeyboardInterrupt:
        click.echo("The same command goes on from the last finished round.", err=True)
        raise
    _print_summary(summary)
    if not summary.complete:
        raise SystemExit(1)


def _stop_like_ctrl_c() -> None:
    """So that `kill`, or closing the terminal, also stops the servers that the run started."""
    context = click.get_current_context()
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _interrupt)
            context.call_on_close(partial(signal.signal, number, signal.SIG_DFL))


def _interrupt(number: int, frame: FrameType | None) -> None:
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(number, frame)


def _print_summary(summary: "RunSummary") -> None:
    from playproof.analysis.results import analyse
    from playproof.cli.results_view import print_results
    from playproof.records.stored import stored_trials
    from playproof.text import printable

    if summary.trials:
        print_results(analyse(stored_trials(summary.path)))
    for problem in summary.problems:
        click.echo(printable(problem), err=True)
    if summary.problems:
        click.echo("Once the cause is mended, the same command goes on where this one stopped.", err=True)
    elif not summary.played:
        click.echo(
            f"Nothing was added: {summary.path} already holds these trials of this setup. For more, raise --trials. "
            "If the server now has other weights or settings under the same name, add a --label such as quant=Q4_K_M.",
            err=True,
        )
    if summary.trials:
        click.echo(f"For the full report: playproof report {shlex.quote(str(summary.path))}", err=True)
