"""A running outside agent, seen as a series of requests."""

import asyncio
import time

import msgspec

from playproof.agent.outside.proxy import Question, Request
from playproof.agent.outside.template import AgentTemplate
from playproof.agent.shell.workspace import ShellWorkspace
from playproof.errors import PlayproofError
from playproof.records import Reply
from playproof.sandbox import Outcome, Sandbox

# What the agent itself may use, on top of its commands.
_OWN_SECONDS = 120
_OWN_MEMORY = 2**30
_OWN_THREADS = 64
_POLL_SECONDS = 0.05


class AgentProcess:
    def __init__(
        self, name: str, template: AgentTemplate, workspace: ShellWorkspace, questions: asyncio.Queue[Question]
    ) -> None:
        self._name = name
        self._template = template
        self._workspace = workspace
        self._questions = questions
        self._open: Question | None = None
        commands = workspace.limits
        self._limits = msgspec.structs.replace(
            commands,
            seconds=_OWN_SECONDS,
            memory=commands.memory + _OWN_MEMORY,
            processes=commands.processes + _OWN_THREADS,
        )

    @property
    def running(self) -> bool:
        return self._open is not None

    async def start(self, prompt: str) -> Request:
        """Start the agent, and return its first request."""
        await self._workspace.use(lambda sandbox: self._template.start(sandbox, prompt, self._limits))
        first = await self._next(_OWN_SECONDS)
        if isinstance(first, Outcome):
            raise self.broke(first, "before it asked the model")
        await self._workspace.use(lambda sandbox: sandbox.spare_running_processes(self._workspace.limits.seconds))
        return first

    async def answer(self, reply: Reply) -> Request | Outcome:
        """Give the agent the model's answer, and wait until it has acted on it and asks again, or has ended."""
        assert self._open is not None
        asked = self._open.request
        self._open.answer.set_result(reply)
        following = await self._next(self._workspace.limits.seconds * max(len(reply.calls), 1) + _OWN_SECONDS)
        if isinstance(following, Request):
            if following.answers != asked.answers + 1:
                raise PlayproofError(
                    f"The agent {self._name} made a request that doesn't continue its conversation. "
                    "Turn off its compaction, titles, sub-agents and retries."
                )
            await self._workspace.use(Sandbox.end_unspared_processes)
        return following

    def broke(self, outcome: Outcome, when: str) -> PlayproofError:
        said = " ".join(outcome.stdout.split())[-300:] or "nothing"
        return PlayproofError(
            f"The agent {self._name} {outcome.why_stopped(self._limits)} {when}. It said: {said}. "
            "Check its installation and its template."
        )

    async def _next(self, seconds: float) -> Request | Outcome:
        self._open = None
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                async with asyncio.timeout(_POLL_SECONDS):
                    self._open = await self._questions.get()
                return self._open.request
            except TimeoutError:
                if outcome := await self._workspace.use(Sandbox.poll):
                    return outcome
        raise PlayproofError(
            f"The agent {self._name} was silent for {seconds:g} seconds. Check that it needs no input."
        )
