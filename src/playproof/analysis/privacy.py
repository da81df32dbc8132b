"""Reports are made to be published, so they name no host and nobody's home folder."""

import re

# A path begins a word, or follows an escaped line break in JSON, or a terminal's colour code.
_HOME = re.compile(
    r"""(?:(?<![\w.])|(?<=\\[nrt])|(?<=[\[\d]m))(?:
        (?:/var|/mnt/\w)?/(?:home|Users)/[^/\s"'<>&\\]+
      | /root(?=/)
      | [A-Za-z]:(?:\\+|/)Users(?:\\+|/)(?:[^\\/\n"'<>&]{1,64}(?=[\\/])|[^\\/\s"'<>&]+)
    )""",
    re.VERBOSE,
)
_URL = re.compile(r"""\b(?:https?|tcp|tls|wss?)://(?:[^\s"'<>]*[^\s"'<>.,;:)])""")
_HOST = re.compile(
    r"""(?<![\w.-])(?:
        \d{1,3}(?:\.\d{1,3}){3}(?::\d+)?
      | \[[0-9a-f]*:[0-9a-f:]+\](?::\d+)?
      | (?<=')[0-9a-f]*:[0-9a-f]*:[0-9a-f:]+(?=')
      | [a-z][\w.-]*:\d{2,5}
      | [a-z][\w.-]*\.(?:local|lan|internal|home|com|net|org|edu|io|ai|dev|cloud)
    )(?![\w-]|\.\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMED_HOST = re.compile(r"(?<=://)[\w-]+(?:\.[\w-]+)+|(?<![\w.-])[a-z][\w-]*(?:\.[\w-]+)+(?=:\d{2,5}\b)", re.I)


def without_homes(text: str) -> str:
    """For any text, the model's own included."""
    return _HOME.sub("~", text) if "/home/" in text or "Users" in text or "/root/" in text else text


def without_urls(text: str) -> str:
    """For names and labels, in which `qwen3:30` or `1.2.3.4` is more likely a tag than a host."""
    return without_homes(_URL.sub("[server]", text))


def without_hosts(text: str) -> str:
    """For what a server or the network said. A name that stands in an address is a host wherever else it stands."""
    public = _HOST.sub("[server]", without_urls(text))
    for host in sorted(set(_NAMED_HOST.findall(text)), key=len, reverse=True):
        public = public.replace(host, "[server]")
    return public
