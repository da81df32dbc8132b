"""Waiting out a server's faults, within a bound."""

import asyncio

from playproof.models.settings import ChatError, OnRetry, Patience
from playproof.records.chat import Failure

_LONGEST_WAIT = 20
"""In first waits."""
_STALLS = 2


class Retries:
    """The patience left for one request."""

    def __init__(self, patience: Patience, on_retry: OnRetry | None) -> None:
        self._patience = patience
        self._on_retry = on_retry
        self._kinds: list[str] = []
        self._waited = 0.0

    async def wait(self, failure: Failure, asked: float | None = None) -> None:
        """Return when it is time to try again, or raise. `asked` is the server's Retry-After."""
        patience = self._patience
        wait = patience.first_wait * min(2 ** min(len(self._kinds), 10), _LONGEST_WAIT)
        wait = max(wait, min(asked or 0, patience.outage))
        self._kinds.append(failure.kind)
        if (
            failure.blame != "server"
            or self._waited >= patience.outage
            or self._kinds.count("outage") >= patience.attempts
            or self._kinds.count("stall") >= _STALLS
        ):
            raise ChatError(failure)
        if self._on_retry:
            self._on_retry(failure, wait)
        self._waited += wait
        await asyncio.sleep(wait)
