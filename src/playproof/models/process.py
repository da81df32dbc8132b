"""Starting a model server, waiting until it is ready, and stopping it."""

import asyncio
import re
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import aiohttp

from playproof.errors import PlayproofError
from playproof.models.transport import Transport
from playproof.models.urls import normalise_url

_POLL_SECONDS = 0.1
_LEAVING_SECONDS = 3
_LOG_TAIL = 8192


@asynccontextmanager
async def served_by(
    argv: Sequence[str],
    url: str,
    *,
    log: Path,
    timeout: float = 900,
    cwd: Path | None = None,
    secret: str | None = None,
) -> AsyncIterator[Callable[[], str]]:
    """Run `argv` for the length of the block, which begins once it serves at `url`. `secret` stays out of the log.

    Gives a function that reads what this server has printed: the log also holds the earlier starts.
    """
    url = normalise_url(url)
    transport = Transport(url, secret, idle=timeout)
    async with transport.session:
        await _require_free(transport, url)
        with log.open("ab") as output:
            start = output.tell()
            keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", "playproof.models.keeper", *argv],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=cwd,
                start_new_session=True,
                bufsize=0,
            )
        assert keeper.stdin
        said = partial(_read_from, log, start)
        try:
            keeper.stdin.write(f"{secret or ''}\n".encode())
            await _wait_until_ready(transport, url, keeper, log, said, timeout)
            yield said
        finally:
            keeper.stdin.close()
            await asyncio.to_thread(keeper.wait)


async def _status(transport: Transport, url: str) -> int | None:
    try:
        return (await transport.fetch(f"{url}/models", seconds=5))[0]
    except (aiohttp.ClientError, TimeoutError):
        return None


async def _require_free(transport: Transport, url: str) -> None:
    """Otherwise the model of a server that is already there would be scored under this one's name."""
    deadline = time.monotonic() + _LEAVING_SECONDS
    while await _status(transport, url) is not None:
        if time.monotonic() > deadline:
            raise PlayproofError(f"A server already answers at {url}. Stop it, or start this one on another port.")
        await asyncio.sleep(_POLL_SECONDS)


async def _wait_until_ready(
    transport: Transport,
    url: str,
    keeper: "subprocess.Popen[bytes]",
    log: Path,
    said: Callable[[], str],
    timeout: float,
) -> None:
    deadline = time.monotonic() + timeout
    while (status := await _status(transport, url)) is None or status >= 500:
        if keeper.poll() is not None:
            raise PlayproofError(f"The server exited with status {keeper.returncode}{_last_words(said())}. See {log}.")
        if time.monotonic() > deadline:
            raise PlayproofError(
                f"The server was not ready at {url} after {timeout:g} s. Check its port, or allow more time. See {log}."
            )
        await asyncio.sleep(_POLL_SECONDS)


def _read_from(log: Path, start: int) -> str:
    with log.open("rb") as file:
        file.seek(start)
        return file.read().decode(errors="replace")


def _last_words(output: str) -> str:
    lines = [line.strip() for line in output[-_LOG_TAIL:].splitlines()]
    errors = [line for line in lines if re.search(r"error\b|\bfailed", line, re.I)]
    said = errors[:1] or [line for line in lines if line][-1:]
    return f": {said[0][:300].rstrip('.')}" if said else ""
