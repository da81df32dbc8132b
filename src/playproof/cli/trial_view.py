"""One trial in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from playproof.analysis.diffs import diff
from playproof.analysis.story import tell
from playproof.analysis.summary import TrialSummary
from playproof.analysis.wording import ENDS, REJECTIONS, amount, count, duration, percent
from playproof.cli.results_view import new_table, plain, print_all, score_text
from playproof.records import Phase, Trial
from playproof.records.grades import BUILD
from playproof.report.transcript import arguments_of, exchanges

_TONES = {"plain": "", "good": "green", "bad": "red"}
_MARKS = {"+": "green", "-": "red", " ": "dim", "…": "dim"}


def print_trial(summary: TrialSummary, trial: Trial, transcript: bool) -> None:
    print_all(_parts(summary, trial, transcript))


def _parts(summary: TrialSummary, trial: Trial, transcript: bool) -> Iterator[RenderableType]:
    yield plain(summary.label, "bold")
    best = f" (best version {percent(summary.best_score)})" if summary.best_score != summary.score else ""
    facts = [
        ENDS[summary.end],
        count(summary.rounds, "round"),
        count(summary.tool_calls, "call"),
        f"{amount(summary.tokens_in)} tokens in, {amount(summary.tokens_out)} out",
        duration(summary.seconds),
    ]
    yield Text.assemble(score_text(summary.score), best, " · ", " · ".join(facts))
    for warning in filter(None, (summary.message, *summary.suspect)):
        yield plain(warning, "yellow")
    for phase, about in zip(trial.phases, summary.phases, strict=True):
        if trial.task.phases > 1:
            yield plain(f"\nPhase {about.number}, {about.title}: {about.outcome or 'not finished'}", "bold underline")
        yield from _transcript(trial, phase) if transcript else _steps(trial, phase)
        yield from _verdicts(summary, phase.number)


def _steps(trial: Trial, phase: Phase) -> Iterator[RenderableType]:
    table = new_table()
    table.add_column("Round", justify="right", style="dim", no_wrap=True)
    table.add_column("Step", overflow="fold")
    for step in tell(trial, phase):
        table.add_row(step.rounds, Text.assemble(plain(step.text, _TONES[step.tone]), " ", plain(step.hidden, "dim")))
    yield ""
    yield table


def _verdicts(summary: TrialSummary, phase: int) -> Iterator[RenderableType]:
    if results := [result for result in summary.results if result.phase == phase]:
        yield Text("\nResults", "bold")
    unbuilt = any(result.name == BUILD and result.status != "passed" for result in results)
    for result in results:
        passed = result.status == "passed"
        mark = ("passed ", "green") if passed else ("FAILED ", "bold red")
        yield Text.assemble(mark, plain(result.name), "  ", plain("" if passed else result.description, "dim"))
        if not passed and (result.name == BUILD or not unbuilt):
            yield _indented(result.message, 7)
    if findings := [finding for finding in summary.findings if finding.phase == phase]:
        yield Text("\nFindings", "bold")
    for finding in findings:
        yield Text.assemble((f"{finding.title}. ", "yellow"), plain(finding.text))


def _transcript(trial: Trial, phase: Phase) -> Iterator[RenderableType]:
    for title, text in (("System prompt", phase.started.system), ("Prompt", phase.started.prompt)):
        if text:
            yield Text(f"\n{title}", "bold")
            yield _indented(text, 2, "dim")
    for exchange in exchanges(phase):
        reply = exchange.round.reply
        yield Text(f"\nRound {exchange.round.number}", "bold")
        for text, style in ((reply.reasoning, "dim italic"), (reply.content, "")):
            if text.strip():
                yield _indented(text, 2, style)
        for call, change in exchange.calls:
            rejected = f" rejected: {REJECTIONS[call.rejection]}" if call.rejection else ""
            yield Text.assemble("  ", plain(call.name or "A call", "bold cyan"), (rejected, "red"))
            if change and not arguments_of(exchange.round, call).get("command"):
                for file in diff(trial.versions[change.before], trial.versions[change.version]):
                    lines = (plain(f"{line.mark} {line.text}", _MARKS[line.mark]) for line in file.lines)
                    yield Padding.indent(Text("\n").join([plain(file.path, "cyan"), *lines]), 4)
            else:
                for name, value in arguments_of(exchange.round, call).items():
                    yield _indented(f"{name}: {value}", 4, "cyan")
            yield _indented(call.output, 4, "dim")
        if exchange.reminder:
            yield _indented(exchange.reminder, 2, "yellow")


def _indented(text: str, spaces: int, style: str = "") -> Padding:
    return Padding.indent(plain(text.strip("\n"), style), spaces)
