"""Reads a bench.toml, options or both. An option has the name of its key, and wins over the file."""

import itertools
import math
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from playproof.agent.outside.template import AgentTemplate
from playproof.errors import UsageError
from playproof.models.settings import Settings, default_patience, parse_mode, parse_sampling
from playproof.models.urls import normalise_url
from playproof.records import Budget, Build, CallProtocol
from playproof.runner.bench import Bench, Command, Embedded, SetupSpec
from playproof.tasks import DEFAULT_TASKS, builtin_names
from playproof.tasks.tables import Table, Text, convert_table, read_toml

_SECONDS = {"h": 3600, "m": 60, "s": 1}

Positive = Annotated[int, Meta(ge=1, le=10**9)]
Trials = Annotated[int, Meta(ge=1, le=10_000)]
Duration = str | float


class SetupTable(Table, frozen=True):
    """One `[[setups]]` table, as it is written."""

    name: str = ""
    url: str | list[str] = []
    model: str | None = None
    mode: str | list[str] = []
    sampling: dict[str, Any] = {}
    labels: dict[str, str | bool | int | float] = {}
    api_key_env: str | None = None
    protocol: CallProtocol = "native"
    agent: str = "builtin"
    build: Build | list[Build] = "scaffolded"
    command: str | list[str] = []
    start_timeout: Duration = "15m"
    ctx: Positive | None = None
    gpu_layers: int | None = None
    chat_template: str | None = None


class BenchTable(Table, frozen=True):
    setups: list[SetupTable] = []
    defaults: SetupTable | None = None
    agents: dict[str, AgentTemplate] = {}
    tasks: str | Annotated[list[str], Meta(min_length=1)] = msgspec.field(default_factory=lambda: list(DEFAULT_TASKS))
    trials: Trials = 3
    until_settled: Trials | None = None
    out: Text = "playproof-run"
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None = None
    cluster: str | None = None
    max_rounds: Positive = 60
    max_tokens: Positive = 200_000
    time_limit: Duration | None = None
    vary: bool = False
    reset_failed: bool = False
    probe: bool = True


def load_bench(path: Path | None, options: Mapping[str, object]) -> Bench:
    """Paths in the file are relative to the file, and paths in the options to the current folder."""
    given = {key: _plain(value) for key, value in options.items() if value is not None}
    for_setups = {key: given.pop(key) for key in SetupTable.__struct_fields__ if key in given}
    convert_table(for_setups, SetupTable, "The options")
    data = _read_file(path) if path else {}
    if path and "model" in for_setups:
        raise UsageError(f"{path} names the models, so --model has no place beside it. Edit the file, or leave it out.")
    convert_table(given, BenchTable, "The options")
    data |= given
    entries = [_merge(data.get("defaults", {}), entry, for_setups) for entry in data.get("setups") or [{}]]
    table = convert_table(data | {"setups": entries}, BenchTable, "The options")
    setups = []
    for number, entry in enumerate(table.setups, 1):
        try:
            setups += _expand(entry, path.parent if path else Path())
        except UsageError as error:
            raise UsageError(f"{path}: setups[{number}]: {error}" if path else str(error)) from None
    _check_sweep(table, setups)
    return Bench(
        setups=setups,
        agents=table.agents,
        tasks=_listed(table.tasks),
        trials=min(table.trials, table.until_settled or table.trials),
        until_settled=table.until_settled,
        out=Path(table.out).expanduser(),
        jobs=table.jobs,
        cluster=table.cluster,
        budget=Budget(
            table.max_rounds, table.max_tokens, None if table.time_limit is None else parse_time(table.time_limit)
        ),
        vary=table.vary,
        reset_failed=table.reset_failed,
        probe=table.probe,
        patience=default_patience(),
    )


def parse_time(duration: Duration) -> float:
    """Seconds, from a number of them or from text such as `1h30m`."""
    text = str(duration).strip().lower()
    part = r"(\d+\.?\d*|\.\d+) *(?:(h)(?:ours?|rs?)?|(m)(?:in(?:ute)?s?)?|(s)(?:ec(?:ond)?s?)?) *"
    if re.fullmatch(r"\d+\.?\d*|\.\d+", text):
        text += "s"
    parts = re.findall(part, text) if re.fullmatch(f"(?:{part})+", text) else []
    seconds = sum(float(number) * _SECONDS["".join(unit)] for number, *unit in parts)
    if not 0 < seconds < math.inf:
        raise UsageError(f"{duration!r} is not a length of time. Write one above zero, such as 90s, 15m or 1h30m.")
    return seconds


def _read_file(path: Path) -> dict[str, Any]:
    data = read_toml(path)
    if stray := [key for key in data if key in SetupTable.__struct_fields__]:
        raise UsageError(f"{path}: `{stray[0]}` belongs to a setup. Move it under a line [[setups]] or [defaults].")
    if isinstance(data.get("setups"), dict):
        raise UsageError(f"{path}: begin each setup with the line [[setups]], in double brackets and with no name.")
    table = convert_table(data, BenchTable, str(path))
    if not table.setups:
        raise UsageError(f"{path} has no setup. Add a [[setups]] table with a url or a model.")

    def beside(name: str) -> str:
        return _spell(path.parent / Path(name).expanduser())

    if "out" in data:
        data["out"] = beside(table.out)
    if "tasks" in data:
        data["tasks"] = [name if name in builtin_names() else beside(name) for name in _listed(table.tasks)]
    for entry in (data.get("defaults", {}), *data["setups"]):
        if "chat_template" in entry:
            entry["chat_template"] = beside(entry["chat_template"])
    return data


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return _spell(value) if isinstance(value, os.PathLike) else value


def _spell(path: os.PathLike[str]) -> str:
    """A path drops its `./`, and a user's folder `./catch` must not become the built-in task."""
    text = os.fspath(path)
    return f"./{text}" if text in builtin_names() else text


def _merge(*layers: dict[str, Any]) -> dict[str, Any]:
    merged = {key: value for layer in layers for key, value in layer.items()}
    merged["labels"] = {key: value for layer in layers for key, value in layer.get("labels", {}).items()}
    merged["sampling"] = {k: v for layer in layers for k, v in parse_sampling(layer.get("sampling", {})).items()}
    return merged


def _listed(value: str | list[Any]) -> list[Any]:
    return list(dict.fromkeys([value] if isinstance(value, str) else value))


def _expand(entry: SetupTable, folder: Path) -> list[SetupSpec]:
    """A list of modes or builds stands for a setup with each."""
    urls = tuple(dict.fromkeys(normalise_url(url) for url in _listed(entry.url)))
    launch = _launch(entry, urls, folder)
    model = None if isinstance(launch, Embedded) else entry.model
    modes: list[str | None] = [parse_mode(mode) for mode in _listed(entry.mode)] or [None]
    builds = _listed(entry.build) or ["scaffolded"]
    labels = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in entry.labels.items()}
    specs = []
    for mode, build in itertools.product(modes, builds):
        varied = [mode or ""] * (len(modes) > 1) + [build] * (len(builds) > 1)
        title = " ".join([entry.name, *varied]) if entry.name else ""
        settings = Settings(model, mode, entry.sampling)
        specs.append(
            SetupSpec(title, urls, launch, settings, labels, entry.api_key_env, entry.protocol, entry.agent, build)
        )
    return specs


def _launch(entry: SetupTable, urls: tuple[str, ...], folder: Path) -> Command | Embedded | None:
    if urls:
        for key in ("ctx", "gpu_layers", "chat_template"):
            if getattr(entry, key) is not None:
                flag = key.replace("_", "-")
                raise UsageError(f"--{flag} is for the embedded server. With a URL, set it where the server starts.")
    if entry.command:
        if len(urls) != 1:
            raise UsageError("A `command` starts one server, so give exactly one `url`: where that server listens.")
        return Command(_split_command(entry.command), urls[0], folder, parse_time(entry.start_timeout))
    if urls:
        return None
    from playproof.models.embedded import is_embedded

    if not entry.model or not is_embedded(entry.model):
        raise UsageError("Say where the model is: --url for a server, --model FILE.gguf, or a bench.toml.")
    model = entry.model if entry.model.startswith("hf:") else str(folder / Path(entry.model).expanduser())
    template = Path(entry.chat_template).expanduser() if entry.chat_template else None
    return Embedded(model, entry.ctx, entry.gpu_layers, template)


def _split_command(command: str | list[str]) -> tuple[str, ...]:
    try:
        words = shlex.split(command.replace("\\\n", " ")) if isinstance(command, str) else command
    except ValueError as error:
        raise UsageError(f"Can't split the `command` into words: {error}. Mend it, or write it as a list.") from None
    if not words or {"&&", "|", ";", "&", ">"} & set(words) or "=" in words[0]:
        raise UsageError("A `command` is one program and its arguments. For more, write sh -c '...' or use a script.")
    return tuple(str(Path.home()) + word[1:] if word.startswith("~/") else word for word in words)


def _check_sweep(table: BenchTable, setups: list[SetupSpec]) -> None:
    if Path(table.out).expanduser().is_file():
        raise UsageError(f"{table.out} is a file. Give --out a folder.")
    if table.until_settled and len(setups) < 2:
        raise UsageError("--until-settled ranks setups against each other. Give a bench.toml with two or more.")
    if table.cluster and any(isinstance(spec.launch, Embedded) for spec in setups):
        raise UsageError("A cluster's workers can't reach the embedded server. Serve the model, and give its --url.")
    if table.reset_failed and all(spec.build != "cumulative" for spec in setups):
        raise UsageError("--reset-failed is for cumulative builds. Add --build cumulative.")
