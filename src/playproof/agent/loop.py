"""The built-in agent: ask the model, run its calls, tell it the results, until the rules end the phase."""

import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import msgspec

from playproof.agent import messages
from playproof.agent.calls import Attempt, read_calls
from playproof.agent.rules import CALLS_IN_AN_ANSWER
from playproof.agent.session import Session
from playproof.models.settings import Tool
from playproof.records import Call, End, Handled, Reply, Round

if TYPE_CHECKING:
    from playproof.models.conversation import Conversation


async def respond(session: Session, reply: Reply) -> Handled:
    attempts = read_calls(reply, session.workspace.tools, session.trial.setup.protocol)
    if attempts:
        return await _run_calls(session, attempts)
    if reply.cut_off:
        return Handled(reminder="cut_off", message=messages.ANSWER_CUT_OFF)
    if reminder := session.workspace.reminder():
        return Handled(reminder=reminder[0], message=reminder[1])
    return Handled(done="finished")


async def play(session: Session, respond: Callable[[Session, Reply], Awaitable[Handled]] = respond) -> End:
    """An outside agent brings its own `respond`."""
    rounds = session.phase.rounds
    if rounds and rounds[-1].handled is None:
        session.finish_round(await respond(session, rounds[-1].reply))
    chat = _recall(session)
    while not (end := session.ending()):
        reply = await session.ask(chat)
        handled = await respond(session, reply)
        session.finish_round(handled)
        _add_round(chat, rounds[-1])
        if handled.message:
            chat.add_user(handled.message)
    return end


async def _run_calls(session: Session, attempts: list[Attempt | Call]) -> Handled:
    calls: list[Call] = []
    submitted = False
    for attempt in attempts:
        if isinstance(attempt, Call):
            calls.append(attempt)
        elif submitted:
            calls.append(Call(attempt.tool.name, messages.AFTER_SUBMIT, attempt.id, rejection="after_submit"))
        elif len(calls) >= CALLS_IN_AN_ANSWER:
            calls.append(Call(attempt.tool.name, messages.TOO_MANY_CALLS, attempt.id, rejection="too_large"))
        else:
            call, submitted = await _run_call(session, attempt)
            calls.append(call)
    message = messages.results([call for call in calls if not call.id])
    return Handled(calls, message=message, done="submitted" if submitted else None)


async def _run_call(session: Session, attempt: Attempt) -> tuple[Call, bool]:
    began = time.monotonic()
    result = await attempt.tool.run(attempt.arguments)
    call = Call(
        name=attempt.tool.name,
        output=result.output,
        id=attempt.id,
        arguments=msgspec.to_builtins(attempt.arguments),
        rejection=result.rejection,
        failed=result.failed,
        check=result.check,
        seconds=round(time.monotonic() - began if result.seconds is None else result.seconds, 3),
        version=None if attempt.tool.read_only or result.rejection else await session.new_version(),
    )
    return call, result.submitted


def _recall(session: Session) -> "Conversation":
    """The conversation so far, from the records alone: a resumed trial sends the bytes that it would have sent."""
    phases = session.trial.phases
    first = max(index for index, phase in enumerate(phases) if phase.started.system is not None)
    opening = phases[first].started
    tools = msgspec.convert(opening.tools, list[Tool]) if session.trial.setup.protocol == "native" else []
    chat = session.client.conversation(opening.system or "", tools, session.trial.started.seed)
    # Many templates refuse two user messages in a row, which a phase's end and the next one's prompt would be.
    unsaid: list[str] = []
    for phase in phases[first:]:
        unsaid.append(phase.started.prompt)
        for round_ in phase.rounds:
            if unsaid:
                chat.add_user("\n\n".join(unsaid))
            _add_round(chat, round_)
            handled = round_.handled or Handled()
            outdated = handled.reminder and phase.end and round_ is phase.rounds[-1]
            unsaid = [handled.message] if handled.message and not outdated else []
    if unsaid:
        chat.add_user("\n\n".join(unsaid))
    return chat


def _add_round(chat: "Conversation", round_: Round) -> None:
    chat.add_reply(round_.reply)
    for call in round_.calls:
        if call.id:
            chat.add_result(call.id, call.output)
