"""From a server's address as people paste it to the base of its OpenAI-style routes."""

import ipaddress
import re
from urllib.parse import urlsplit

from playproof.errors import UsageError

_EXAMPLE = "Give one like http://localhost:8080."
_ROUTE = re.compile(
    r"/((chat/)?completions|responses|models|health|props|docs|index\.html|chat|api/(chat|generate|tags|v0.*))$", re.I
)
_LOCAL_SUFFIXES = (".localhost", ".local", ".lan", ".home", ".home.arpa", ".internal", ".localdomain")


def normalise_url(text: str) -> str:
    """The address with a scheme and a version, and without a route: `localhost:8080/` is `http://localhost:8080/v1`."""
    address = text.strip(" \t\r\n\ufeff\u200b\u00a0\"'<>")
    if re.fullmatch(r":?\d+(/.*)?", address):
        address = f"127.0.0.1:{address.lstrip(':')}"
    if "@" in address.split("?")[0]:
        raise UsageError(
            "The URL holds a user name or password, which would be recorded. Pass a key with --api-key-env."
        )
    shown = repr(address.split("?")[0])
    try:
        parts = urlsplit(address if "://" in address else f"//{address.lstrip('/')}")
        host, port = parts.hostname, parts.port
        (host or "").encode("idna")
    except ValueError:
        raise UsageError(f"{shown} is not a server's address. {_EXAMPLE}") from None
    if not host or parts.scheme not in ("", "http", "https") or host in ("http", "https") or re.search(r"\s", address):
        raise UsageError(f"{shown} is not a server's address. {_EXAMPLE}")
    # Servers print the address that they listen on, and these two can't be connected to everywhere.
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    scheme = parts.scheme or ("https" if port == 443 or (port is None and not is_local(host)) else "http")
    path = _ROUTE.sub("", re.sub("/+", "/", parts.path).rstrip("/"))
    path = re.sub(r"(/v1)+$", "/v1", path, flags=re.I)
    if not re.search(r"/v\d", path):
        path += "/api/v1" if host == "openrouter.ai" and not path else "/v1"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{f':{port}' if port else ''}{path}"


def possible_bases(url: str) -> list[str]:
    """Where the routes may be, best guess first: `/api` is also a native API's prefix, and some have no version."""
    bases = [url, re.sub(r"/api/v1$", "/v1", url), url.removesuffix("/v1")]
    return list(dict.fromkeys(bases))


def is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_SUFFIXES)
