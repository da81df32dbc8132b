"""One phase as any agent plays it: budgets, blame and records are here, so they are the same for every agent."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from playproof.agent.rules import ending
from playproof.agent.workspace import Workspace
from playproof.models.settings import ChatError, OnProgress
from playproof.records import Answered, Briefed, End, Failure, Handled, Journal, Outage, Reply, Version
from playproof.tasks import Task

if TYPE_CHECKING:
    from playproof.models.client import Client
    from playproof.models.conversation import Conversation


class PhaseOver(Exception):
    """The phase ended by the rules, and is scored."""

    def __init__(self, end: End) -> None:
        self.end = end


class Agent(Protocol):
    async def __call__(self, session: "Session", /) -> End:
        """Plays `session.phase` from where its records stop, and returns its end or lets PhaseOver through.

        The workspace holds the last recorded version. If the last round's `handled` is None, its answer is recorded
        but its calls have not run: run them, and don't ask again.
        """


class Session:
    def __init__(
        self,
        task: Task,
        journal: Journal,
        client: "Client | None",
        workspace: Workspace,
        on_version: Callable[[int], None],
        on_progress: OnProgress | None = None,
    ) -> None:
        self.task = task
        self._client = client
        self.workspace = workspace
        self.trial = journal.trial
        self.phase = journal.trial.phases[-1]
        self.budget = journal.trial.started.budget
        self._journal = journal
        self._on_version = on_version
        self._on_progress = on_progress
        self._files = self.trial.versions[self.phase.versions[-1]]
        self._last_version = max(self.trial.versions)

    @property
    def client(self) -> "Client":
        assert self._client, "an agent that brings its own model asks no server"
        return self._client

    def ending(self) -> End | None:
        return ending(self.phase, self.budget)

    async def ask(self, chat: "Conversation") -> Reply:
        """Gets and records the model's next answer, which `finish_round` must follow.

        Raises PhaseOver when the rules allow no more answers, and ChatError when the server or the setup failed.
        """
        if end := self.ending():
            raise PhaseOver(end)
        try:
            reply = await self._ask_in_time(chat)
        except ChatError as error:
            if error.failure.kind == "context_overflow":
                self._require_fair_window(error.failure.context)
                raise PhaseOver("context_full") from None
            raise
        if reply.cut_off == "context":
            # Not the answer's own counts, which stop a little short of the window.
            self._require_fair_window(self.client.server.context)
        self.begin_round(reply)
        return reply

    def begin_round(self, reply: Reply) -> None:
        self._journal.append(Answered(reply))

    async def new_version(self) -> Version | None:
        """The workspace as a new version, to be put in a Call; None when nothing changed."""
        files = dict(await self.workspace.snapshot())
        if files == self._files:
            return None
        self._files = files
        self._last_version += 1
        return Version(self._last_version, files)

    def brief(self, briefing: Briefed) -> None:
        self._journal.append(briefing)

    def finish_round(self, handled: Handled) -> None:
        self._journal.append(handled)
        for call in handled.calls:
            if call.version:
                self._on_version(call.version.number)

    async def _ask_in_time(self, chat: "Conversation") -> Reply:
        """The time limit cuts an answer that is coming. Silence may be the server's fault, so that is waited out."""
        seconds = math.inf if self.budget.seconds is None else self.budget.seconds - self.phase.seconds
        deadline = time.monotonic() + seconds

        def on_retry(failure: Failure, wait: float) -> None:
            nonlocal deadline
            self._journal.append(Outage(failure))
            deadline = time.monotonic() + wait + seconds

        def on_progress(pieces: int, doing: str) -> None:
            if time.monotonic() > deadline:
                raise PhaseOver("time_limit")
            if self._on_progress:
                self._on_progress(pieces, doing)

        return await chat.ask(self.budget.tokens - self.phase.tokens_spent, on_progress, on_retry)

    def _require_fair_window(self, revealed: int | None) -> None:
        """A full window counts against the model only where it is known to be as large as the task asks."""
        served = ((r.reply.usage.tokens_in or 0) + r.reply.tokens_spent for r in self.trial.rounds)
        window = revealed or self.client.server.context or max(served, default=0)
        if window < self.task.min_context:
            needed = f"{self.task.name} needs {self.task.min_context:,}"
            size = f"at about {window:,} tokens" if window else "before the first answer"
            message = f"The context window was full {size}, and {needed}."
            raise ChatError(Failure("context_overflow", "setup", message, "Serve the model with a larger window."))
