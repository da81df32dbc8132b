"""One trial by a visiting agent. It begins at the agent's first call, so a client that only lists tools leaves none."""

import asyncio
import time
from pathlib import Path
from typing import Any

import msgspec

from playproof.agent.phases import Player, open_workspace, play_trial
from playproof.agent.rules import RULES_VERSION
from playproof.agent.visitor import Response, Visitor
from playproof.errors import PlayproofError, UsageError
from playproof.records import (
    Budget,
    Invocation,
    Resumed,
    ServerFault,
    ServerInfo,
    Setup,
    Trial,
    TrialStarted,
    open_folder,
)
from playproof.records.setups import MCP_AGENT
from playproof.runner.task_info import describe_task
from playproof.tasks import Task
from playproof.version import __version__

GET_TASK = "GetTask"
OVER = "The task is over, and the last version of the app has been graded. Make no more calls."
_UNSEEN = ServerFault(
    "outside_agent",
    "suspect",
    "An outside agent played over MCP. Its tokens are unknown, and so is its access to the disk, where the hidden "
    "tests and the reference are.",
)


class Plan(msgspec.Struct, frozen=True):
    task: Task
    out: Path
    model: str | None
    labels: dict[str, str]
    number: int
    budget: Budget


class Visit:
    def __init__(self, plan: Plan) -> None:
        if plan.task.workspace != "app":
            raise UsageError(f"{plan.task.name} is a terminal task. Serve a game, or see --agent in `playproof run`.")
        if plan.out.is_file():
            raise UsageError(f"{plan.out} is a file. Give --out a folder.")
        self.plan = plan
        self.workspace = open_workspace(plan.task)
        """Only for describing the tools."""
        self.trial: Trial | None = None
        self._playing: tuple[Visitor, asyncio.Task[None]] | None = None
        self._turn = asyncio.Lock()

    async def call(self, client: str, version: str, name: str, arguments: dict[str, object]) -> Response:
        """Calls take turns, and one that its client gives up on still runs to its end."""
        return await asyncio.shield(self._call(client, version, name, arguments))

    async def leave(self) -> None:
        """The agent has gone. If it did anything, its work is graded as it stands."""
        async with self._turn:
            if self._playing:
                visitor, playing = self._playing
                if self.trial and self.trial.rounds:
                    visitor.leave()
                else:
                    playing.cancel()
                await asyncio.wait([playing])

    async def _call(self, client: str, version: str, name: str, arguments: dict[str, object]) -> Response:
        async with self._turn:
            if self._playing is None:
                visitor = Visitor(f"{client} {version}".strip())
                self._playing = visitor, asyncio.create_task(self._play(client, visitor))
            visitor, playing = self._playing
            ready = asyncio.create_task(visitor.ready.wait())
            await asyncio.wait([ready, playing], return_when=asyncio.FIRST_COMPLETED)
            ready.cancel()
            if not playing.done():
                if name == GET_TASK:
                    return Response(self._describe())
                response = visitor.call(name, arguments)
                either: list[asyncio.Future[Any]] = [response, playing]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if response.done():
                    return response.result()
            try:
                playing.result()
            except (PlayproofError, OSError) as error:
                self._playing = None  # The next call tries again.
                return Response(f"Playproof can't go on, which is not your fault. Tell the user: {error}", True)
            return Response(f"{OVER} For another attempt, the user must start this server with another --trial.", True)

    async def _play(self, client: str, visitor: Visitor) -> None:
        plan = self.plan
        # Nobody can make a visitor forget a phase, so its build is cumulative.
        setup = Setup(plan.model or client, labels=plan.labels, agent=MCP_AGENT, build="cumulative")
        server = ServerInfo(model=setup.model)
        started = TrialStarted(
            setup, describe_task(plan.task), plan.number, plan.budget, RULES_VERSION, __version__, server, [_UNSEEN]
        )
        with open_folder(plan.out) as folder:
            journal = folder.journal(started)
            self.trial = trial = journal.trial
            if trial.scored:
                return
            folder.note(Invocation(round(time.time(), 3), __version__))
            if trial.phases:
                journal.append(Resumed(__version__, server))
            await play_trial(plan.task, journal, Player(None, visitor))
        if trial.ended and not trial.scored:
            raise PlayproofError(trial.ended.message)
        visitor.say_next(OVER)

    def _describe(self) -> str:
        assert self.trial
        task, phase = self.plan.task, self.trial.phases[-1]
        notes = [f"You are in phase {phase.number} of {len(task.phases)}."] if len(task.phases) > 1 else []
        if phase.versions[-1]:
            notes.append("The app exists already: call ViewFile to see it.")
        notes.append(f"You have {self.plan.budget.rounds - len(phase.rounds)} calls left, not counting {GET_TASK}.")
        return "\n\n".join([self.workspace.system_prompt, task.opening_prompt(phase.number).rstrip(), " ".join(notes)])
