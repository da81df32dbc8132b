"""An agent that runs elsewhere with its own model, and calls the app tools one at a time. Each call is a round."""

import asyncio
import time

import msgspec

from playproof.agent import loop
from playproof.agent.session import Session
from playproof.records import Briefed, End, Reply, Timing, ToolCall

_WHY_OVER = {
    "submitted": "",
    "round_limit": "You have used all the calls that are allowed. ",
    "looping": "Your last ten calls made no progress. ",
}


class Response(msgspec.Struct, frozen=True):
    text: str
    is_error: bool = False


class _Request(msgspec.Struct):
    name: str
    arguments: dict[str, object]
    response: asyncio.Future[Response]


class Visitor:
    def __init__(self, title: str) -> None:
        self._title = title
        self._requests: asyncio.Queue[_Request | None] = asyncio.Queue()
        self._left = False
        self._closing: tuple[_Request, Response] | None = None
        """The call that ended a phase. Its response waits, to say what comes next."""
        self.ready = asyncio.Event()

    def call(self, name: str, arguments: dict[str, object]) -> asyncio.Future[Response]:
        request = _Request(name, arguments, asyncio.get_running_loop().create_future())
        self._requests.put_nowait(request)
        return request.response

    def leave(self) -> None:
        """Every phase that is left ends with the work as it stands."""
        self._requests.put_nowait(None)

    def say_next(self, text: str) -> None:
        """Complete the response to the call that ended a phase, if there was one."""
        if self._closing:
            (request, response), self._closing = self._closing, None
            request.response.set_result(Response(f"{response.text}{text}", response.is_error))

    async def __call__(self, session: Session, /) -> End:
        phase = session.phase
        if phase.briefing is None:
            session.brief(Briefed(self._title, phase.started.system or "", phase.started.prompt, phase.started.tools))
        if phase.rounds and phase.rounds[-1].handled is None:
            session.finish_round(await loop.respond(session, phase.rounds[-1].reply))
        if end := session.ending():
            return end
        heading = f"Now do phase {phase.number} of {len(session.task.phases)}, with {session.budget.rounds} new calls."
        self.say_next(f"{heading}\n\n{phase.started.prompt}")
        self.ready.set()
        while not self._left:
            began = time.monotonic()
            request = await self._requests.get()
            if request is None:
                self._left = True
                break
            arguments = msgspec.json.encode(request.arguments).decode()
            call = ToolCall(f"call_{len(session.trial.rounds) + 1}", request.name, arguments)
            reply = Reply(calls=(call,), timing=Timing(round(time.monotonic() - began, 3)))
            session.begin_round(reply)
            handled = await loop.respond(session, reply)
            session.finish_round(handled)
            output, rejected = handled.calls[0].output, handled.calls[0].rejection is not None
            if end := session.ending():
                self._closing = request, Response(f"{output}\n\n{_WHY_OVER.get(end, '')}", rejected)
                return end
            request.response.set_result(Response(output, rejected))
        return "no_tool_calls"
