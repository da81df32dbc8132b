"""Plays a phase with an outside agent, and turns what the agent does into the records of a round."""

import contextlib
import difflib
import time
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from playproof.agent import loop, messages
from playproof.agent.outside.pi import find_pi
from playproof.agent.outside.process import AgentProcess
from playproof.agent.outside.proxy import Request, serve
from playproof.agent.outside.template import PORT, AgentTemplate
from playproof.agent.rules import CALLS_IN_AN_ANSWER
from playproof.agent.session import Agent, Session
from playproof.agent.shell.workspace import ShellWorkspace
from playproof.errors import UsageError
from playproof.models.calls import parse_object
from playproof.records import Briefed, Call, End, Handled, Reply, ToolCall
from playproof.sandbox import Outcome, Sandbox, SandboxError

KILLED = "The agent that runs your tools was killed during this call, and has been started again."
_SENT_SIGNALS = (1, 2, 3, 9, 15)
"""HUP, INT, QUIT, KILL and TERM. With any other, the agent crashed by itself."""


def load_agent(name: str, templates: Mapping[str, AgentTemplate]) -> Agent:
    """pi, or an agent of bench.toml's [agents]. Blocks while it checks that the agent is installed."""
    if name in templates:
        templates[name].check(f"[agents.{name}]")
        return OutsideAgent(name, templates[name], name)
    if name == "pi":
        template, version = find_pi()
        return OutsideAgent(name, template, f"pi {version}")
    known = ["builtin", "pi", *templates]
    guess = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name.lower(), known, n=1))
    raise UsageError(
        f"There is no agent '{name}'.{guess} Use {' or '.join(known)}, or add [agents.NAME] to bench.toml."
    )


class OutsideAgent(msgspec.Struct, frozen=True):
    name: str
    template: AgentTemplate
    title: str

    async def __call__(self, session: Session, /) -> End:
        workspace = session.workspace
        assert isinstance(workspace, ShellWorkspace)
        await workspace.show(self.template.folders)
        async with serve(await workspace.use(lambda sandbox: sandbox.listen(PORT))) as questions:
            process = AgentProcess(self.name, self.template, workspace, questions)
            try:
                opening = await process.start(session.phase.started.prompt)
                tools = [msgspec.structs.asdict(tool.function) for tool in opening.tools or []]
                if session.phase.briefing is None:
                    system, prompt = opening.said_by("system", "developer"), opening.said_by("user")
                    session.brief(Briefed(self.title, system, prompt, tools))
                relay = _Relay(self.template, process, {tool["name"] for tool in tools})
                return await loop.play(session, relay.respond)
            finally:
                with contextlib.suppress(SandboxError):
                    await workspace.use(Sandbox.stop)


class _Relay(msgspec.Struct):
    template: AgentTemplate
    process: AgentProcess
    tool_names: set[str]

    async def respond(self, session: Session, reply: Reply) -> Handled:
        whole = reply.calls[:-1] if reply.cut_off else reply.calls
        calls = whole[:CALLS_IN_AN_ANSWER]
        if not calls and (reply.cut_off or reply.unparsed is not None or (reply.leaked and self.tool_names)):
            # The agent would take such an answer for the last one, so it never sees it.
            return await loop.respond(session, reply)
        if not self.process.waiting:
            await self.process.start(session.phase.started.prompt)

        # Agents rewrite ids that they dislike, and servers repeat them.
        renamed = tuple(replace(call, id=f"call{len(session.phase.rounds)}x{n}") for n, call in enumerate(calls))
        began = time.monotonic()
        following = await self.process.answer(replace(reply, calls=renamed, cut_off=None, finish=""))
        if isinstance(following, Outcome):
            handled = self._after_exit(calls, following)
        else:
            limit_note = await self.process.end_commands()
            handled = self._after_request(reply, calls, renamed, following.since_last_answer(), limit_note)

        version = await session.new_version()
        if version and not handled.calls:
            handled.calls.append(Call("answer", "", arguments={"text": reply.content}))
        if handled.calls:
            handled.calls[-1] = replace(handled.calls[-1], version=version, seconds=round(time.monotonic() - began, 3))
        for call in whole[len(calls) :]:
            handled.calls.append(Call(call.name, messages.TOO_MANY_CALLS, call.id, rejection="too_large"))
        for call in reply.calls[len(whole) :]:
            handled.calls.append(Call(call.name, messages.CALL_CUT_OFF, call.id, rejection="cut_off"))
        return handled

    def _after_request(
        self, reply: Reply, calls: tuple[ToolCall, ...], renamed: tuple[ToolCall, ...], news: Request, limit_note: str
    ) -> Handled:
        said = news.said_by("user", "system", "developer")
        if not calls:
            # An agent without tool calls reads its commands from the answer's text.
            said += limit_note
            return Handled([Call("answer", said, arguments={"text": reply.content})], message=said or "Go on.")
        outputs = {message.tool_call_id: message.text for message in news.messages}
        if not said and any(sent.id not in outputs for sent in renamed):
            raise self.process.fault("gave no result for a call. It must answer each call under the call's id")
        results = [self._result(call, outputs.get(sent.id, "")) for call, sent in zip(calls, renamed, strict=True)]
        if limit_note:
            # Only the agent knows which call the command belonged to.
            index = max((index for index, result in enumerate(results) if result.failed), default=-1)
            results[index] = replace(results[index], output=results[index].output + limit_note)
        return Handled(results, message=said)

    def _after_exit(self, calls: tuple[ToolCall, ...], outcome: Outcome) -> Handled:
        if outcome.status == 0:
            return Handled([self._result(call, "") for call in calls], done="finished")
        killed = -outcome.status in _SENT_SIGNALS or outcome.status - 128 in _SENT_SIGNALS
        if calls and killed and not outcome.stopped:
            return Handled([replace(self._result(call, KILLED), failed=True) for call in calls])
        raise self.process.broke(outcome, "in the middle of its work")

    def _result(self, call: ToolCall, output: str) -> Call:
        rejection = self.template.rejection(output) if call.name in self.tool_names else "unknown_tool"
        return Call(
            call.name, output, call.id, parse_object(call.arguments), rejection, failed=self.template.failed(output)
        )
