"""The HTTP session with one server, and keeping its key out of everything that comes back."""

import json
import os
import re
from typing import Any
from urllib.parse import quote, urlsplit

import aiohttp

from playproof.models.urls import is_local
from playproof.version import __version__

HIDDEN = "[API key]"
# Shorter keys are placeholders such as "none" or "ollama": hiding those in a model's code would break the code.
_SHORTEST_SECRET = 10
_PAGE_SECONDS = 30
_LARGEST_PAGE = 2**25


class Transport:
    def __init__(self, url: str, api_key: str | None, idle: float) -> None:
        self._key = api_key or ""
        self._echo = _echo_pattern(self._key)
        headers = {"User-Agent": f"playproof/{__version__}", "Content-Type": "application/json"}
        if api_key:
            headers["Authorization"] = f"Bearer {api_key}"
        self.session = aiohttp.ClientSession(
            # Servers close an idle connection after 5 s, and a request that races with that would look like an outage.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=15, sock_read=idle),
            headers=headers,
            proxy=_proxy_for(url),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def redact(self, text: str) -> str:
        """A server's message without the key, be it whole, cut short or escaped."""
        return self._echo.sub(HIDDEN, text) if self._echo else text

    def redact_answer(self, text: str) -> str:
        return text.replace(self._key, HIDDEN) if len(self._key) >= _SHORTEST_SECRET else text

    async def fetch(self, url: str, body: object = None, seconds: float = _PAGE_SECONDS) -> tuple[int, str]:
        """The status and text of a GET, or of a POST if there is a body. For a redirect, the text is its target."""
        method, timeout = "GET" if body is None else "POST", aiohttp.ClientTimeout(total=seconds, sock_connect=15)
        async with self.session.request(method, url, json=body, timeout=timeout, allow_redirects=False) as response:
            return response.status, self.redact_answer(await read_text(response))

    async def page(self, url: str, body: object = None, seconds: float = _PAGE_SECONDS) -> Any:
        """The JSON of a route that this server may not have, or None."""
        try:
            status, text = await self.fetch(url, body, seconds)
        except (aiohttp.ClientError, TimeoutError):
            return None
        return parse_json(text) if status == 200 else None


async def read_text(response: aiohttp.ClientResponse) -> str:
    if 300 <= response.status < 400:
        return f"It redirects to {response.headers.get('Location', 'another address')}"
    body = bytearray()
    while len(body) < _LARGEST_PAGE and (data := await response.content.readany()):
        body += data
    return body.decode(errors="replace")


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def describe_network_error(error: BaseException) -> str:
    """The cause without the address, as it may end up in a published report."""
    if isinstance(error, aiohttp.ClientSSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its host name is unknown"
    if isinstance(error, aiohttp.ClientConnectorError):
        return os.strerror(error.errno).lower() if error.errno else "the connection was refused"
    if isinstance(error, TimeoutError):
        return "it timed out"
    if isinstance(error, aiohttp.ClientResponseError):
        return "what came back was not HTTP"
    return "the connection broke"


def _echo_pattern(key: str) -> re.Pattern[str] | None:
    if not key:
        return None
    if len(key) < _SHORTEST_SECRET:
        return re.compile(rf"(?<![A-Za-z0-9]){re.escape(key)}(?![A-Za-z0-9])")
    spellings = {key, quote(key, safe=""), json.dumps(key)[1:-1], key.replace("/", "\\/")}
    whole = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    start, end = re.escape(key[:_SHORTEST_SECRET]), re.escape(key[-_SHORTEST_SECRET:])
    return re.compile(rf"{whole}|{start}[\w*+/=-]*|[\w-]{{0,200}}{end}")


def _proxy_for(url: str) -> str | None:
    """The environment's proxy, looked up once and not for every request. A local server is reached directly."""
    parts = urlsplit(url)
    if is_local(parts.hostname or ""):
        return None
    from urllib.request import getproxies, proxy_bypass

    return None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
