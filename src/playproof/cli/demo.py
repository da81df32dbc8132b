"""`playproof demo`."""

from pathlib import Path

import click


@click.command("demo")
@click.option("--out", type=Path, default="playproof-demo", metavar="DIR", help="[default: playproof-demo]")
@click.option("--open", "launch", is_flag=True, help="Open the report in the browser.")
def command(out: Path, launch: bool) -> None:
    """Run the whole pipeline with no model, ending in a report.

    Scripted players, each showing one way in which models fail, and a recording of a real model go through the real
    HTTP client, agent loop and grader. It needs no network.

    \b
    Examples:
      playproof demo --open
    """
    from playproof import report
    from playproof.cli.progress import PlainProgress, describe_end
    from playproof.cli.results_view import print_results
    from playproof.demo.show import play
    from playproof.records import AnyEvent, Trial, TrialEnded
    from playproof.runner.watcher import Watcher

    progress = PlainProgress()

    class Endings(Watcher):
        def on_event(self, trial: Trial, event: AnyEvent) -> None:
            if isinstance(event, TrialEnded):
                progress.keep(f"{trial.setup.name}, {trial.task.name}: {describe_end(trial, event)}")

    out = out.expanduser()
    progress.keep("No model is running: these players are scripts and a recording.")
    play(out, Endings())
    results = report.load([out])
    print_results(results)
    page = report.write_html(results, out / "report.html")
    click.echo(f"Open the report, and play the games in it: {page}")
    if launch:
        click.launch(str(page))
