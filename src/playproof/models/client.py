"""One setup's connection to one server."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from msgspec.structs import replace

from playproof.models import runtimes
from playproof.models.conversation import Conversation
from playproof.models.discovery import Listing, choose_model, is_called, list_models
from playproof.models.requests import Requester
from playproof.models.retries import Retries
from playproof.models.settings import ChatError, OnRetry, Patience, Settings, Tool, default_patience
from playproof.models.transport import Transport
from playproof.models.urls import normalise_url
from playproof.models.watch import Seen, Watch
from playproof.records.chat import ServerInfo


class Client:
    """Serves any number of conversations at once. `connect` makes one."""

    def __init__(self, subject: runtimes.Subject, server: ServerInfo, settings: Settings, patience: Patience) -> None:
        self.settings = settings
        self._subject = subject
        self._seen = Seen()
        self._requester = Requester(subject, server, settings, patience)

    @property
    def server(self) -> ServerInfo:
        return self._requester.server

    @property
    def url(self) -> str:
        return self._subject.listing.base

    @property
    def serves_another_model(self) -> bool:
        """The server takes any name, and holds a model of another name than the user's."""
        return bool(self.settings.model and not is_called(self._subject.entry, self.settings.model))

    @property
    def refused_fields(self) -> set[str]:
        return self._requester.refused_fields

    def conversation(self, system: str = "", tools: Sequence[Tool] = (), seed: int | None = None) -> Conversation:
        return Conversation(self._requester, Watch(self.settings.mode, self._seen), system, tools, seed)

    def redact(self, text: str) -> str:
        """The text without the API key."""
        return self._subject.transport.redact_answer(text)

    async def load_model(self) -> None:
        await runtimes.load(self._subject, self.server.runtime)
        await self.look_again()

    async def look_again(self) -> None:
        """Servers that load a model on demand tell its window only once it is loaded."""
        if self.server.runtime in ("ollama", "lm-studio") or (
            self.server.runtime == "llama-server" and not self.server.weights
        ):
            found = await runtimes.describe(self._subject, self.server.runtime)
            self._requester.server = replace(found, context=found.context or self.server.context)


@asynccontextmanager
async def connect(
    url: str,
    settings: Settings | None = None,
    *,
    api_key: str | None = None,
    patience: Patience | None = None,
    on_retry: OnRetry | None = None,
) -> AsyncIterator[Client]:
    """Find out what serves at `url`, waiting if it is still loading. Raises PlayproofError if it can't be used."""
    url, settings, patience = normalise_url(url), settings or Settings(), patience or default_patience()
    transport = Transport(url, api_key, patience.idle)
    async with transport.session:
        listing = await _wait_for_listing(transport, url, Retries(patience, on_retry))
        runtime = await runtimes.identify(transport, listing)
        subject = runtimes.Subject(transport, listing, choose_model(listing, settings.model, runtime))
        yield Client(subject, await runtimes.describe(subject, runtime), settings, patience)


async def _wait_for_listing(transport: Transport, url: str, retries: Retries) -> Listing:
    while True:
        try:
            return await list_models(transport, url)
        except ChatError as error:
            await retries.wait(error.failure)
