"""A mode and sampling values in each server's own spelling."""

import re
from typing import Any

from playproof.models.settings import EXTRA_PREFIX, TEMPLATE_PREFIX, Settings
from playproof.models.transport import parse_json
from playproof.records.chat import ServerInfo

_TEMPLATE = "chat_template_kwargs"
_IGNORED = {
    "ollama": ("top_k", "min_p", "repetition_penalty", TEMPLATE_PREFIX),
    "lm-studio": ("min_p",),
}
_REPETITION_FIELDS = {
    "llama-server": ("repeat_penalty",),
    "lm-studio": ("repeat_penalty",),
    "unknown": ("repetition_penalty", "repeat_penalty"),
}


def request_fields(settings: Settings, server: ServerInfo) -> dict[str, Any]:
    """The fields that are the same in every request of a setup."""
    fields = _mode_fields(settings.mode, server) if settings.mode else {}
    if server.runtime == "sglang":
        fields["return_spec_tokens_details"] = True
    for key, value in settings.sampling.items():
        if key.startswith(TEMPLATE_PREFIX):
            key = f"{EXTRA_PREFIX}{_TEMPLATE}.{key.removeprefix(TEMPLATE_PREFIX)}"
        if key.startswith(EXTRA_PREFIX):
            structured = parse_json(value) if isinstance(value, str) and value.startswith(("{", "[")) else None
            *parents, name = key.removeprefix(EXTRA_PREFIX).split(".")
            holder = fields
            for parent in parents:
                if not isinstance(holder.get(parent), dict):
                    holder[parent] = {}
                holder = holder[parent]
            holder[name] = value if structured is None else structured
        elif key == "repetition_penalty":
            fields |= dict.fromkeys(_REPETITION_FIELDS.get(server.runtime, (key,)), value)
        else:
            fields[key] = value
    return fields


def optional_fields(settings: Settings, server: ServerInfo) -> set[str]:
    """The fields that we add on our own or as a guess, and can leave out for a server that refuses them."""
    optional = {"stream_options", "return_spec_tokens_details"}
    if "seed" not in settings.sampling:
        optional.add("seed")
    if server.runtime == "unknown":
        optional.add("repeat_penalty")
    if not any(key.startswith(TEMPLATE_PREFIX) for key in settings.sampling):
        optional.add(_TEMPLATE)
    if settings.mode == "instruct":
        # A model that can't think has no switch. Whether it thinks all the same is watched.
        optional.add("reasoning_effort")
    return optional


def ignored_sampling(settings: Settings, server: ServerInfo) -> list[str]:
    return [key for key in settings.sampling if key.startswith(_IGNORED.get(server.runtime, ()))]


def _mode_fields(mode: str, server: ServerInfo) -> dict[str, Any]:
    thinks, level = mode != "instruct", mode.partition(":")[2]
    switch: dict[str, Any] = {"enable_thinking": thinks}
    if re.search("deepseek|kimi", f"{server.model} {server.weights}", re.I):
        switch["thinking"] = thinks
    template_level = {"reasoning_effort": level} if level else {}
    effort = template_level if thinks else {"reasoning_effort": "none"}
    match server.runtime:
        case "llama-server":
            return {_TEMPLATE: switch | template_level}
        case "vllm" | "sglang":
            return {_TEMPLATE: switch, **template_level}
        case "ollama":
            return dict(effort)
        case "openai":
            return effort or {"reasoning_effort": "medium"}
        case "openrouter":
            return {"reasoning": {"effort": level} if level else {"enabled": thinks}}
        case _:
            return {_TEMPLATE: switch | template_level, **effort}
