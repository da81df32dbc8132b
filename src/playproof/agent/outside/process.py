"""A running outside agent, seen as a series of requests."""

import asyncio
import time

import msgspec

from playproof.agent.outside.proxy import Question, Questions, Request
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
    def __init__(self, name: str, template: AgentTemplate, workspace: ShellWorkspace, questions: Questions) -> None:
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
    def waiting(self) -> bool:
        """For an answer. It may have ended instead, or given up on a slow model."""
        return self._open is not None and not self._open.answer.done()

    async def start(self, prompt: str) -> Request:
        """Start the agent afresh, and return its first request."""
        await self._workspace.use(Sandbox.stop)
        while not self._questions.empty():
            self._questions.get_nowait()
        await self._workspace.use(lambda sandbox: self._template.start(sandbox, prompt, self._limits))
        first = await self._next(_OWN_SECONDS)
        if isinstance(first, Outcome):
            raise self.broke(first, "before it asked the model")
        await self._workspace.use(lambda sandbox: sandbox.spare_running_processes(self._workspace.limits.seconds))
        return first

    async def answer(self, reply: Reply) -> Request | Outcome:
        """Give the agent the model's answer, and wait until it has acted on it and asks again, or has ended."""
        if self._open is None or not self.waiting:
            raise self.fault("hung up before the model had answered. Check its installation and its template")
        asked = self._open.request
        self._open.answer.set_result(reply)
        following = await self._next(self._workspace.limits.seconds * max(len(reply.calls), 1) + _OWN_SECONDS)
        if isinstance(following, Request) and following.answers != asked.answers + 1:
            raise self.fault(
                "made a request that doesn't continue its conversation. "
                "Turn off its compaction, titles, sub-agents and retries"
            )
        return following

    async def end_commands(self) -> str:
        """End what the round left running. Returns what to add to a result if a command was stopped at a limit."""
        limit = await self._workspace.use(Sandbox.end_unspared_processes)
        return f"\n\nA command {self._workspace.limits.passing(limit)}, and was stopped." if limit else ""

    def fault(self, what: str) -> PlayproofError:
        return PlayproofError(f"The agent {self._name} {what}.")

    def broke(self, outcome: Outcome, when: str) -> PlayproofError:
        said = " ".join(outcome.stdout.split())[-300:] or "nothing"
        return self.fault(
            f"{outcome.why_stopped(self._limits)} {when}. It said: {said}. Check its installation and its template"
        )

    async def _next(self, seconds: float) -> Request | Outcome:
        self._open = None
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                async with asyncio.timeout(_POLL_SECONDS):
                    question = await self._questions.get()
            except TimeoutError:
                if (outcome := await self._workspace.use(Sandbox.poll)) and self._questions.empty():
                    return outcome
                continue
            if isinstance(question, str):
                raise self.fault(f"sent what is no usable chat request ({question}). It must speak OpenAI's format")
            self._open = question
            return question.request
        raise self.fault(f"was silent for {seconds:g} seconds. Check that it needs no input")
