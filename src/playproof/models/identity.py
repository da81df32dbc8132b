"""Noticing that a server came back with other weights, whose answers would be scored under the old name."""

from playproof.errors import PlayproofError
from playproof.models.blame import failure
from playproof.models.discovery import TAKE_ANY_NAME, list_models
from playproof.models.runtimes import Subject, describe
from playproof.models.settings import ChatError
from playproof.records.chat import ServerInfo


class Identity:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._answered_as = ""
        self._in_doubt = False

    def doubt(self) -> None:
        """The server failed, so it may have been restarted."""
        self._in_doubt = True

    async def confirm(self, known: ServerInfo, answered_as: str) -> None:
        """Call with each answer's model name. Asks the server only after a fault or a change of name."""
        if answered_as:
            self._in_doubt |= self._answered_as not in ("", answered_as)
            self._answered_as = answered_as
        if not self._in_doubt or (now := await self._describe(known.runtime)) is None:
            return
        for field in ("model", "weights", "quantisation"):
            before, after = getattr(known, field), getattr(now, field)
            if before and after and before != after:
                message = f"The server's {field} changed during the run, from {before} to {after}."
                raise ChatError(failure("model_changed", message, known.runtime))
        self._in_doubt = False

    async def _describe(self, runtime: str) -> ServerInfo | None:
        transport, wanted = self._subject.transport, self._subject.entry
        try:
            listing = await list_models(transport, self._subject.listing.base)
        except PlayproofError:
            return None
        models = listing.models or []
        entry = next((model for model in models if model["id"] == wanted["id"]), wanted)
        if runtime in TAKE_ANY_NAME and len(models) == 1:
            entry = models[0]
        return await describe(Subject(transport, listing, entry), runtime)
