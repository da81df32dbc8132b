"""`playproof doctor`."""

from typing import TYPE_CHECKING

import click

from playproof.cli.completion import complete_mode, complete_task
from playproof.cli.run import key_values
from playproof.errors import UsageError

if TYPE_CHECKING:
    from playproof.models.doctor import Checkup

_MARKS = {"fatal": ("FAULT", "red"), "suspect": ("warning", "yellow"), "note": ("note", None), "ok": ("ok", "green")}


@click.command("doctor")
@click.option("--url", metavar="URL", help="An OpenAI-style server. [required]")
@click.option("--model", metavar="NAME", help="Needed when the server has several.")
@click.option(
    "--mode",
    metavar="MODE",
    shell_complete=complete_mode,
    help="instruct, thinking or think:LEVEL. [default: the server's]",
)
@click.option("--sampling", multiple=True, callback=key_values, metavar="KEY=VALUE", help="Such as temperature=0.7.")
@click.option(
    "--task",
    "tasks",
    multiple=True,
    metavar="NAME|PATH",
    shell_complete=complete_task,
    help="Its context must fit. [default: the games]",
)
@click.option("--protocol", type=click.Choice(["native", "text"]), default="native", help="text needs no tool parser.")
@click.option("--api-key-env", metavar="NAME", help="The environment variable that holds the API key.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    url: str | None,
    model: str | None,
    mode: str | None,
    sampling: dict[str, str],
    tasks: tuple[str, ...],
    protocol: str,
    api_key_env: str | None,
    as_json: bool,
) -> None:
    """Check that a server is set up so that a score means something.

    It reads the server's settings, then tries a streamed tool call with indented text, the thinking mode and the
    prefix cache. `run` does the same before it starts. The exit status is 1 if a fault would stop that run.

    \b
    Examples:
      playproof doctor --url localhost:8080
      playproof doctor --url localhost:11434 --model qwen3:8b --mode instruct --task catch
    """
    import asyncio

    import msgspec

    from playproof.models.client import connect
    from playproof.models.doctor import examine
    from playproof.models.settings import Settings, parse_mode, parse_sampling, read_api_key
    from playproof.tasks import DEFAULT_TASKS, load_task

    if not url:
        raise UsageError("Give the server's --url. A GGUF file is checked by `playproof run --model FILE.gguf`.")
    settings = Settings(model, parse_mode(mode) if mode else None, parse_sampling(sampling))
    needs = {task.name: task.min_context for task in map(load_task, tasks or DEFAULT_TASKS)}
    key = read_api_key(api_key_env)

    async def check() -> "Checkup":
        async with connect(url, settings, api_key=key, on_retry=lambda failure, _: _say(failure.message)) as client:
            return await examine(
                client,
                native_tools=protocol == "native",
                needed_context=max(needs.values()) if tasks else min(needs.values()),
                on_step=lambda step: _say(f"{step.capitalize()}..."),
                on_retry=lambda failure, _: _say(failure.message),
            )

    checkup = _with_unfit_tasks(asyncio.run(check()), needs)
    if as_json:
        result = {"ok": not checkup.fatal, **msgspec.structs.asdict(checkup)}
        click.echo(msgspec.json.format(msgspec.json.encode(result)))
    else:
        _print(checkup)
    if checkup.fatal:
        raise SystemExit(1)


def _with_unfit_tasks(checkup: "Checkup", needs: dict[str, int]) -> "Checkup":
    """Where no task was named, a window that is enough for some of them is no fault."""
    from msgspec.structs import replace

    from playproof.models.cures import cure_for_context
    from playproof.records.chat import ServerFault

    context = checkup.server.context
    unfit = [name for name, need in needs.items() if context and context < need]
    if not unfit or any(fault.kind == "small_context" for fault in checkup.faults):
        return checkup
    text = f"The context is too small for {', '.join(unfit)}, which need {max(needs.values())} tokens."
    fitting = " ".join(f"--task {name}" for name in needs if name not in unfit)
    cure = f"{cure_for_context(checkup.server, max(needs.values()))} Until then, run with {fitting}."
    fault = ServerFault("small_context", "suspect", text, cure)
    return replace(checkup, faults=[*checkup.faults, fault])


def _say(text: str) -> None:
    from playproof.text import printable

    click.echo(printable(text), err=True)


def _print(checkup: "Checkup") -> None:
    from playproof.text import printable

    server = checkup.server
    facts = {
        "Server": f"{server.runtime} {server.version or ''}".strip(),
        "Model": f"{server.model} ({server.script})" if server.script else server.model,
        "Weights": server.weights,
        "Quantisation": server.quantisation or "unknown: name it with --label quant=NAME when you run",
        "Context": f"{server.context} tokens" if server.context else "unknown",
        "Slots": server.slots,
        "Own sampling": " ".join(f"{key}={value}" for key, value in server.default_sampling.items()) or "unknown",
    }
    for name, value in facts.items():
        if value:
            click.echo(printable(f"{name:<14}{value}"))
    click.echo()
    lines = [("ok", text, "") for text in checkup.passed]
    for severity, text, cure in lines + [(fault.severity, fault.text, fault.cure) for fault in checkup.faults]:
        mark, colour = _MARKS[severity]
        click.echo(click.style(f"{mark:<9}", fg=colour) + printable(text))
        if cure:
            click.echo(" " * 9 + printable(cure))
    verdict = "A score from this setup would mean nothing." if checkup.fatal else "This setup is ready for a run."
    click.echo(f"\n{verdict}")
