"""Telling the servers apart, and asking each in its own way about the model that it serves."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from playproof.models.discovery import SCRIPT_OWNERS, Listing, without_folders
from playproof.models.lookup import dig, first, objects
from playproof.models.settings import SAMPLING_KEYS
from playproof.models.transport import Transport
from playproof.records.chat import SamplingValue, ServerInfo

_BY_HOST = {"api.openai.com": "openai", "openrouter.ai": "openrouter"}
_BY_OWNER = {"llamacpp": "llama-server", "llama-swap": "llama-server", "vllm": "vllm", "sglang": "sglang"}
_BY_OWNER |= dict.fromkeys(SCRIPT_OWNERS, "scripted")
# A native route, and a field that only that server has there. Others imitate Ollama's, so it comes late.
_FINGERPRINTS = (
    ("llama-server", "/props", "default_generation_settings"),
    ("sglang", "/model_info", "model_path"),
    ("lm-studio", "/api/v1/models", "models"),
    ("lm-studio", "/api/v0/models", "data"),
    ("ollama", "/api/version", "version"),
)
_QUANTISATION = (
    r"(?<![a-z0-9])((?:UD-)?(?:I|T)?Q\d(?:_(?:\d|K|XXS|XS|XL|NL|S|M|L))+|(?:NV|MX)?FP[48]|B?F16|FP16|F32"
    r"|AWQ|GPTQ(?:-Int\d)?|W\dA\d+|INT[48]|\d-?bit)(?![a-z0-9])"
)
_LOADING_SECONDS = 900


class Subject(Struct, frozen=True):
    """One model on one server."""

    transport: Transport
    listing: Listing
    entry: dict[str, Any]

    async def page(self, route: str, body: object = None) -> Any:
        return await self.transport.page(self.listing.root + route, body)


async def identify(transport: Transport, listing: Listing) -> str:
    if runtime := _BY_HOST.get(urlsplit(listing.base).hostname or ""):
        return runtime
    for model in listing.models or []:
        if runtime := _BY_OWNER.get(dig(model, "owned_by", str) or ""):
            return runtime
    pages = await asyncio.gather(*(transport.page(listing.root + route, seconds=5) for _, route, _ in _FINGERPRINTS))
    for (runtime, _, field), page in zip(_FINGERPRINTS, pages, strict=True):
        # Some servers answer every route that ends in /models with the same list.
        if isinstance(page, dict) and field in page and page[field] != listing.models:
            return runtime
    return "unknown"


async def describe(subject: Subject, runtime: str) -> ServerInfo:
    entry = subject.entry
    weights = dig(entry, "root", str)
    info = ServerInfo(
        runtime=runtime,
        model=without_folders(entry["id"]),
        weights=weights and without_folders(weights),
        context=first(entry, int, "max_model_len", "meta.n_ctx", "context_length", "context_window") or None,
        script=SCRIPT_OWNERS.get(dig(entry, "owned_by", str) or ""),
    )
    if runtime in _DESCRIBERS:
        info = await _DESCRIBERS[runtime](subject, info)
    return replace(info, quantisation=info.quantisation or _quantisation_in(info.weights, info.model))


async def load(subject: Subject, runtime: str) -> None:
    """Have Ollama load the model as a chat request would: it tells the served window only then."""
    if runtime == "ollama":
        body = {"model": subject.entry["id"], "stream": False}
        await subject.transport.page(f"{subject.listing.root}/api/generate", body, _LOADING_SECONDS)


async def _llama_server(subject: Subject, info: ServerInfo) -> ServerInfo:
    name = quote(subject.entry["id"], safe="")
    if subject.entry.get("owned_by") == "llama-swap":
        props = await subject.page(f"/upstream/{name}/props")
    else:
        # In router mode, which gives each model a status, the plain route describes the router.
        props = await subject.page(f"/props?model={name}" if "status" in subject.entry else "/props")
    path = dig(props, "model_path", str)
    weights = without_folders(path) if path else None
    abilities = [dig(props, f"chat_template_caps.supports_{what}", bool) for what in ("tools", "tool_calls")]
    return replace(
        info,
        version=dig(props, "build_info", str),
        weights=weights,
        quantisation=_quantisation_in(weights) or dig(props, "model_ftype", str),
        context=dig(props, "default_generation_settings.n_ctx", int) or info.context,
        trained_context=dig(subject.entry, "meta.n_ctx_train", int) or None,
        slots=dig(props, "total_slots", int),
        supports_tools=False if False in abilities else abilities[0],
        supports_levels=dig(props, "chat_template_caps.supports_reasoning_effort", bool),
        default_sampling=_sampling(dig(props, "default_generation_settings.params", dict) or {}),
    )


async def _vllm(subject: Subject, info: ServerInfo) -> ServerInfo:
    return replace(info, version=dig(await subject.page("/version"), "version", str))


async def _sglang(subject: Subject, info: ServerInfo) -> ServerInfo:
    # These pages also hold the server's keys and folders, so only chosen fields are kept.
    model, launch = await asyncio.gather(subject.page("/model_info"), subject.page("/server_info"))
    launch = launch or await subject.page("/get_server_info")
    known = {key: value for page in (launch, model) if isinstance(page, dict) for key, value in page.items()}
    path = dig(known, "model_path", str)
    return replace(
        info,
        version=dig(known, "version", str),
        weights=without_folders(path) if path else info.weights,
        quantisation=dig(known, "quantization", str),
        slots=dig(known, "max_running_requests", int),
        supports_tools=bool(known["tool_call_parser"]) if "tool_call_parser" in known else None,
    )


async def _ollama(subject: Subject, info: ServerInfo) -> ServerInfo:
    name = subject.entry["id"]
    version, shown, loaded, tags = await asyncio.gather(
        subject.page("/api/version"),
        subject.page("/api/show", {"model": name}),
        subject.page("/api/ps"),
        subject.page("/api/tags"),
    )
    running, tag = (_find(objects(page, "models"), name, "name", "model") for page in (loaded, tags))
    parameters = {
        key: float(value)
        for key, value in re.findall(r"^(\w+)[ \t]+(-?\d+(?:\.\d+)?)[ \t]*$", dig(shown, "parameters", str) or "", re.M)
    }
    abilities, digest = dig(shown, "capabilities", list), dig(tag, "digest", str)
    return replace(
        info,
        version=dig(version, "version", str),
        weights=digest and f"sha256:{digest[:12]}",
        quantisation=dig(shown, "details.quantization_level", str) or dig(tag, "details.quantization_level", str),
        context=dig(running, "context_length", int) or int(parameters.get("num_ctx", 0)) or None,
        supports_tools=None if abilities is None else "tools" in abilities,
        supports_thinking=None if abilities is None else "thinking" in abilities,
        # On this route Ollama puts these two over the Modelfile's.
        default_sampling=_sampling(parameters) | {"temperature": 1.0, "top_p": 1.0},
    )


async def _lm_studio(subject: Subject, info: ServerInfo) -> ServerInfo:
    name = subject.entry["id"]
    for model in objects(await subject.page("/api/v1/models"), "models"):
        instances = objects(model, "loaded_instances")
        instance = _find(instances, name, "id")
        if instance or model.get("key") == name:
            instance = instance or next(iter(instances), None)
            return replace(
                info,
                quantisation=dig(model, "quantization.name", str),
                context=dig(instance, "config.context_length", int),
                slots=dig(instance, "config.parallel", int),
            )
    older = _find(objects(await subject.page("/api/v0/models"), "data"), name, "id")
    return replace(info, quantisation=dig(older, "quantization", str), context=dig(older, "loaded_context_length", int))


async def _openrouter(subject: Subject, info: ServerInfo) -> ServerInfo:
    accepted = dig(subject.entry, "supported_parameters", list)
    if accepted is None:
        return info
    return replace(info, supports_tools="tools" in accepted, supports_thinking="reasoning" in accepted)


_DESCRIBERS: dict[str, Callable[[Subject, ServerInfo], Awaitable[ServerInfo]]] = {
    "llama-server": _llama_server,
    "vllm": _vllm,
    "sglang": _sglang,
    "ollama": _ollama,
    "lm-studio": _lm_studio,
    "openrouter": _openrouter,
}


def _find(entries: list[dict[str, Any]], name: str, *keys: str) -> dict[str, Any] | None:
    return next((entry for entry in entries if any(entry.get(key) == name for key in keys)), None)


def _quantisation_in(*names: str | None) -> str | None:
    found = (re.findall(_QUANTISATION, name, re.I) for name in names if name)
    return next((matches[-1].upper() for matches in found if matches), None)


def _sampling(values: dict[str, Any]) -> dict[str, SamplingValue]:
    values = {**values, "repetition_penalty": values.get("repeat_penalty"), "seed": None}
    return {
        key: kind(round(number, 4))
        for key, (kind, _, _) in SAMPLING_KEYS.items()
        if (number := dig(values, key, float)) is not None
    }
