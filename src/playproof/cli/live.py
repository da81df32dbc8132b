"""A line for each running trial, redrawn in place."""

import time
from typing import Self

import msgspec
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from playproof.cli.progress import PlainProgress, describe_check, describe_round, place, trial_name
from playproof.records import Answered, AnyEvent, PhaseEnded, PhaseStarted, Trial, TrialEnded
from playproof.text import printable

SHOWN_TRIALS = 12


class _Row(msgspec.Struct):
    name: str
    place: str
    doing: str = "waiting for the model"
    speed: str = ""
    check: str = ""
    first_piece: tuple[float, int] | None = None
    """When the answer began to come, and with how many pieces."""


class LiveProgress(PlainProgress):
    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[int, _Row] = {}
        self._status = "Connecting"
        self._spinner = Spinner("dots")
        console = Console(stderr=True)
        self._live = Live(console=console, get_renderable=self._render, transient=True, redirect_stdout=False)

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def keep(self, line: str) -> None:
        self._live.console.print(Text(printable(line)), soft_wrap=True)

    def on_status(self, text: str) -> None:
        self._status = text

    def on_trial(self, trial: Trial) -> None:
        super().on_trial(trial)
        self._rows[id(trial)] = _Row(trial_name(trial), place(trial, ahead=1))

    def on_stream(self, trial: Trial, pieces: int, doing: str) -> None:
        row, now = self._rows[id(trial)], time.monotonic()
        began, first = row.first_piece = row.first_piece or (now, pieces)
        row.doing = f"{doing}, {pieces:,} tokens"
        if now - began > 0.5:
            row.speed = f"{(pieces - first) / (now - began):.0f} tokens/s"

    def on_event(self, trial: Trial, event: AnyEvent) -> None:
        row = self._rows[id(trial)]
        match event:
            case PhaseStarted():
                row.place, row.doing, row.check = place(trial, ahead=1), "waiting for the model", ""
            case Answered():
                row.doing, row.first_piece = " ".join(["running", *(call.name for call in event.reply.calls)]), None
                if speed := event.reply.timing.tokens_per_second:
                    row.speed = f"{speed:.0f} tokens/s"
            case PhaseEnded():
                row.place, row.doing = place(trial), "grading"
            case TrialEnded():
                del self._rows[id(trial)]
        super().on_event(trial, event)

    def on_round(self, trial: Trial) -> None:
        row = self._rows[id(trial)]
        row.place, row.doing = place(trial, ahead=1), f"after {describe_round(trial)}"
        for call in trial.phases[-1].rounds[-1].calls:
            if call.check:
                row.check = f"last check: {describe_check(call.check)}"

    def on_outage(self, trial: Trial, message: str) -> None:
        row = self._rows[id(trial)]
        row.doing, row.first_piece = f"trying again: {message}", None

    def _render(self) -> RenderableType:
        rows = list(self._rows.values())
        count = f"{self.done} of {self.planned} trials done, {len(rows)} running{self.time_left()}"
        headline = count if rows else self._status
        self._spinner.text = _one_line(headline)
        table = Table.grid(padding=(0, 2))
        for row in rows[:SHOWN_TRIALS]:
            cells = row.name[-40:], row.place, row.doing[:40], row.speed, row.check
            table.add_row(*map(_one_line, cells))
        return Group(self._spinner, table)


def _one_line(text: str) -> Text:
    return Text(printable(" ".join(text.split())), no_wrap=True, overflow="ellipsis")
