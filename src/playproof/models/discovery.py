"""Finding a server's routes and the model that the user means."""

import difflib
from pathlib import PureWindowsPath
from typing import Any, Literal

import aiohttp
from msgspec import Struct

from playproof.errors import PlayproofError, UsageError
from playproof.models.blame import classify, error_text
from playproof.models.lookup import dig, objects
from playproof.models.settings import ChatError
from playproof.models.transport import Transport, describe_network_error, parse_json
from playproof.models.urls import possible_bases

SCRIPT_OWNERS: dict[str, Literal["scripted", "recording"]] = {
    "playproof-scripted": "scripted",
    "playproof-recording": "recording",
}
# These answer with the one model that they hold, whatever name is asked for.
TAKE_ANY_NAME = ("llama-server", "sglang")
_MOST_NAMES_SHOWN = 8


class Listing(Struct, frozen=True):
    base: str
    models: list[dict[str, Any]] | None
    """None where the server has no such route."""

    @property
    def root(self) -> str:
        """Where its native routes are."""
        return self.base.removesuffix("/v1")


async def list_models(transport: Transport, url: str) -> Listing:
    """Raises ChatError for a server that is there but refuses or isn't ready."""
    for base in possible_bases(url):
        try:
            status, text = await transport.fetch(f"{base}/models")
        except (aiohttp.ClientError, TimeoutError) as error:
            cure = "Start it, or check --url and whether it begins with http:// or https://."
            raise PlayproofError(f"No server answers at {url}: {describe_network_error(error)}. {cure}") from None
        page = parse_json(text)
        if status == 200 and isinstance(page, list):
            page = {"data": page}
        # With no model pulled, Ollama lists null.
        if status == 200 and isinstance(page, dict) and "data" in page:
            return Listing(base, [model for model in objects(page, "data") if dig(model, "id", str)])
        if status in (401, 429, 502, 503, 504):
            raise ChatError(classify(transport.redact(error_text(text)), status, "unknown"))
    return Listing(url, None)


def choose_model(listing: Listing, wanted: str | None, runtime: str) -> dict[str, Any]:
    """The entry of the model to use. A server of unknown make is given the benefit of the doubt."""
    if listing.models is None and not wanted:
        raise PlayproofError(
            f"{listing.base} lists no models, so it may not be an OpenAI-style server. Check --url, or give --model."
        )
    models = listing.models or []
    usable = [model for model in models if "embed" not in model["id"].lower()] or models
    if not wanted:
        if len(usable) == 1:
            return usable[0]
        if not usable:
            raise PlayproofError(f"The server at {listing.base} has no model. Load or pull one.")
        raise UsageError(f"The server has {len(usable)} models. Choose one with --model: {_some(usable)}.")
    for matches in (_is_named, _is_nicknamed):
        if len(found := [model for model in models if matches(model, wanted)]) == 1:
            return found[0]
    if runtime in TAKE_ANY_NAME and len(models) == 1:
        return models[0]
    if runtime in ("unknown", "openrouter") or listing.models is None:
        return {"id": wanted}
    near = difflib.get_close_matches(wanted, [model["id"] for model in usable], n=1)
    hint = f"Did you mean {near[0]}?" if near else f"It has: {_some(usable) or 'none'}."
    raise UsageError(f"The server has no model {wanted!r}. {hint}")


def without_folders(name: str) -> str:
    """A model's name, which may be a path on the server, without the folders. `owner/name` stays."""
    path = PureWindowsPath(name)
    if "snapshots" in path.parts[1:] and path.suffix != ".gguf":
        # The Hugging Face cache: models--OWNER--NAME/snapshots/REVISION
        return path.parts[path.parts.index("snapshots") - 1].removeprefix("models--").replace("--", "/")
    return path.name if path.anchor or name.startswith((".", "~")) or path.suffix == ".gguf" else name


def is_called(entry: dict[str, Any], name: str) -> bool:
    return _is_named(entry, name) or _is_nicknamed(entry, name)


def _is_named(entry: dict[str, Any], name: str) -> bool:
    return name == entry["id"] or name in (dig(entry, "aliases", list) or [])


def _is_nicknamed(entry: dict[str, Any], name: str) -> bool:
    short = without_folders(entry["id"]).lower()
    return name.lower() in (short, short.removesuffix(":latest"), short.removesuffix(".gguf"))


def _some(models: list[dict[str, Any]]) -> str:
    names = [model["id"] for model in models[:_MOST_NAMES_SHOWN]]
    return ", ".join([*names, "..."] if len(models) > len(names) else names)
