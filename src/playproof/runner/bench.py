"""What to run, with every default filled in and every path resolved."""

from pathlib import Path

import msgspec

from playproof.agent.outside.template import AgentTemplate
from playproof.models.settings import Patience, Settings
from playproof.records import Budget, Build, CallProtocol


class Command(msgspec.Struct, frozen=True):
    """A server that the user's command starts."""

    argv: tuple[str, ...]
    url: str
    folder: Path
    timeout: float


class Embedded(msgspec.Struct, frozen=True):
    model: str
    ctx: int | None
    gpu_layers: int | None
    chat_template: Path | None


class SetupSpec(msgspec.Struct, frozen=True):
    """A setup as the user asked for it. Its identity is known only once its server has answered."""

    title: str
    urls: tuple[str, ...]
    launch: Command | Embedded | None
    settings: Settings
    labels: dict[str, str]
    api_key_env: str | None
    protocol: CallProtocol
    agent: str
    build: Build

    def __str__(self) -> str:
        model = self.launch.model if isinstance(self.launch, Embedded) else self.settings.model
        labels = (f"{key}={value}" for key, value in self.labels.items())
        return self.title or " ".join(filter(None, [model or self.urls[0], self.settings.mode, *labels]))


class Bench(msgspec.Struct, frozen=True):
    setups: list[SetupSpec]
    agents: dict[str, AgentTemplate]
    tasks: list[str]
    trials: int
    until_settled: int | None
    out: Path
    jobs: int | None
    cluster: str | None
    budget: Budget
    vary: bool
    reset_failed: bool
    probe: bool
    patience: Patience
