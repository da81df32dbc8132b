"""A run's progress on stderr: live lines on a terminal, a plain line for each round elsewhere."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from playproof.analysis.wording import ENDS, count, percent
from playproof.records import AnyEvent, AppCheck, Call, Handled, Outage, PhaseEnded, Setup, Trial, TrialEnded
from playproof.runner.watcher import Watcher
from playproof.text import printable

if TYPE_CHECKING:
    from playproof.models.doctor import Checkup


@contextmanager
def show_progress() -> Iterator[Watcher]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield PlainProgress()
        return
    from playproof.cli.live import LiveProgress

    with LiveProgress() as progress:
        yield progress


class PlainProgress(Watcher):
    def __init__(self) -> None:
        self.planned = 0
        self._ended: set[str] = set()
        """Since the last plan."""
        self._ended_before = 0
        self._running: dict[str, float] = {}
        """When each trial began, by its id."""
        self._at_once = 1
        self._seconds_spent = 0.0
        self._warned: set[tuple[str, str]] = set()

    @property
    def done(self) -> int:
        return self._ended_before + len(self._ended)

    def time_left(self) -> str:
        """At the pace of the trials that have ended. Empty before the first, and near the end."""
        left = self.planned - self.done
        if not self.done or left < 1:
            return ""
        each = self._seconds_spent / self.done
        under_way = sum(min(monotonic() - began, each) for began in list(self._running.values()))
        hours, minutes = divmod(round((each * left - under_way) / min(self._at_once, left) / 60), 60)
        return f", about {hours} h {minutes} min left" if hours else f", about {minutes} min left" if minutes else ""

    def keep(self, line: str) -> None:
        """Shows a line that stays."""
        print(printable(line), file=sys.stderr, flush=True)

    def on_status(self, text: str) -> None:
        self.keep(text)

    def on_notice(self, text: str) -> None:
        self.keep(text)

    def on_ready(self, setup: Setup, checkup: "Checkup") -> None:
        if self._is_news(setup, ""):
            self.keep(describe_setup(setup, checkup))
        for fault in checkup.faults:
            if self._is_news(setup, fault.kind):
                self.keep(f"  Warning: {fault}")

    def on_planned(self, trials: int) -> None:
        self._ended_before, self._ended = self.done, set()
        self.planned = self.done + trials

    def on_trial(self, trial: Trial) -> None:
        self._ended.discard(trial.id)
        self._running[trial.id] = monotonic()
        self._at_once = max(self._at_once, len(self._running))
        if trial.rounds:
            self.keep(f"{trial_name(trial)}: going on after {place(trial)}")

    def on_event(self, trial: Trial, event: AnyEvent) -> None:
        match event:
            case Handled():
                self.on_round(trial)
                for fault in trial.phases[-1].rounds[-1].reply.faults:
                    if self._is_news(trial.setup, fault.kind):
                        self.keep(f"{trial_name(trial)}: warning: {fault}")
            case Outage():
                self.on_outage(trial, event.failure.message)
            case PhaseEnded() if trial.task.phases > 1:
                self.keep(f"{trial_name(trial)}: phase {len(trial.phases)} ended ({ENDS[event.end]})")
            case TrialEnded():
                self._ended.add(trial.id)
                self._seconds_spent += monotonic() - self._running.pop(trial.id)
                tally = f"{self.done}/{self.planned}{self.time_left()}"
                self.keep(f"[{tally}] {trial_name(trial)}: {describe_end(trial, event)}")

    def on_round(self, trial: Trial) -> None:
        speed = trial.phases[-1].rounds[-1].reply.timing.tokens_per_second
        pace = f", {speed:.0f} tokens/s" if speed else ""
        self.keep(f"{trial_name(trial)}, {place(trial)}: {describe_round(trial)}{pace}")

    def on_outage(self, trial: Trial, message: str) -> None:
        self.keep(f"{trial_name(trial)}: trying again: {message}")

    def _is_news(self, setup: Setup, kind: str) -> bool:
        news = (setup.id, kind) not in self._warned
        self._warned.add((setup.id, kind))
        return news


def trial_name(trial: Trial) -> str:
    return f"{trial.setup.name}, {trial.task.name} #{trial.number}"


def place(trial: Trial, ahead: int = 0) -> str:
    phase = f"phase {len(trial.phases)} " if trial.task.phases > 1 else ""
    return f"{phase}round {len(trial.phases[-1].rounds) + ahead}" if trial.phases else "starting"


def describe_setup(setup: Setup, checkup: "Checkup") -> str:
    server = checkup.server
    thinks = {True: ", thinking", False: ", not thinking", None: ""}[checkup.thinks]
    chosen = "".join(f"{key}={value} " for key, value in setup.sampling.items())
    own = "".join(f" {key}={value}" for key, value in server.default_sampling.items() if key not in setup.sampling)
    return "\n".join(
        [
            f"{setup.name} on {server.runtime} {server.version or ''}".rstrip(),
            f"  context: {f'{server.context:,} tokens' if server.context else 'unknown'}",
            "  mode: " + (setup.mode or f"the server's own{thinks}"),
            f"  sampling: {chosen}{'and otherwise ' if chosen else ''}the server's own{own}",
        ]
    )


def describe_round(trial: Trial) -> str:
    last = trial.phases[-1].rounds[-1]
    return ", ".join(map(_describe_call, last.calls)) or ("cut off" if last.reply.cut_off else "no call")


def describe_check(check: AppCheck) -> str:
    if not check.compiles:
        return "doesn't compile"
    return f"{sum(test.status == 'passed' for test in check.tests)}/{len(check.tests)} own tests"


def describe_end(trial: Trial, event: TrialEnded) -> str:
    if trial.score is None:
        return f"no score ({ENDS[event.end]}): {event.message}"
    outcomes = " ".join(phase.outcome or "" for phase in trial.phases) if trial.task.phases > 1 else ENDS[event.end]
    return f"{percent(trial.score)} ({outcomes}, {count(len(trial.rounds), 'round')})"


def _describe_call(call: Call) -> str:
    name = " ".join(call.name.split())[:40] or "a call"
    if call.rejection:
        return f"{name} rejected ({call.rejection})"
    return f"{name} ({describe_check(call.check)})" if call.check else name
