"""What a trial is a trial of: its setup, its task and its budget."""

import hashlib
from pathlib import PurePosixPath
from typing import Any, Literal

import msgspec

from playproof.records.base import Record

Build = Literal["scaffolded", "cumulative"]
CallProtocol = Literal["native", "text"]

MCP_AGENT = "mcp"
"""The agent of a setup whose model, sampling and tokens are out of our sight."""


class Setup(Record):
    """A model as it was served and driven. Every field but `title` is part of its identity; no URL is."""

    model: str
    weights: str | None = None
    """The base name or digest of the model's file, where the server tells."""
    quantisation: str | None = None
    runtime: str | None = None
    """The kind of server."""
    context: int | None = None
    mode: str | None = None
    """`instruct`, `thinking` or `think:LEVEL`; None is the server's own."""
    sampling: dict[str, Any] = {}
    labels: dict[str, str] = {}
    protocol: CallProtocol = "native"
    agent: str = "builtin"
    build: Build = "scaffolded"
    scripted: str = ""
    """`scripted` or `recording` when no model played."""
    title: str = ""
    """The name that bench.toml gives the setup."""

    @property
    def id(self) -> str:
        # Without the defaults, so that a later release's new field leaves every id as it is.
        values, defaults = msgspec.structs.asdict(self), msgspec.structs.asdict(Setup(""))
        return digest({key: value for key, value in values.items() if key != "title" and value != defaults[key]})

    @property
    def name(self) -> str:
        """For people. Two setups can share it; `name_setups` tells them apart."""
        name = self.title or " ".join(self._described())
        return name if self.scripted in name else f"{name} ({self.scripted})"

    def _described(self) -> list[str]:
        model = PurePosixPath(self.model.replace("\\", "/")).name.removesuffix(".gguf") or self.model
        quantisation = self.quantisation or ""
        parts = [
            model,
            "" if quantisation.lower() in model.lower() else quantisation,
            self.mode or "",
            *(f"{key}={value}" for key, value in (*self.labels.items(), *self.sampling.items())),
            "" if self.protocol == "native" else f"protocol={self.protocol}",
            "" if self.agent == "builtin" else self.agent,
            "" if self.build == "scaffolded" else self.build,
        ]
        return [part for part in parts if part]


class TaskInfo(Record):
    name: str
    content_hash: str
    """Of the task's folder, so the same for every variant."""
    variant: int = 0
    workspace: Literal["app", "shell"] = "app"
    title: str = ""
    phase_titles: list[str] = []
    path: str | None = None
    """Where a user's own task was; None for a built-in one."""

    @property
    def phases(self) -> int:
        return len(self.phase_titles) or 1


class Budget(Record):
    """The limits of each phase."""

    rounds: int
    tokens: int
    seconds: float | None = None


def name_setups(setups: list[Setup]) -> dict[str, str]:
    """A different name for each setup, by id: equal names gain whatever differs between their setups."""
    namesakes: dict[str, dict[str, Setup]] = {}
    for setup in setups:
        namesakes.setdefault(setup.name, {})[setup.id] = setup
    names = {}
    for name, group in namesakes.items():
        fields = [f for f in Setup.__struct_fields__ if len({repr(getattr(s, f)) for s in group.values()}) > 1]
        for key, setup in group.items():
            names[key] = " ".join([name, *(f"{field}={getattr(setup, field)}" for field in fields)])
    return names


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]
