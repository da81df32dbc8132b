"""How to start a terminal agent: an [agents.NAME] table of bench.toml."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from playproof.errors import UsageError
from playproof.records import Rejection
from playproof.tasks.tables import Table

if TYPE_CHECKING:
    from playproof.sandbox import Limits, Sandbox

PORT = 8471
"""On the sandbox's own loopback."""
MODEL = "local"
"""The same for every model, because agents put it in their prompts."""

_FIELD = re.compile(r"\{(prompt|url|model)\}")


class AgentTemplate(Table, frozen=True):
    """In `command`, `env` and the texts of `files`, {prompt}, {url} and {model} are filled in."""

    command: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    env: dict[str, str] = {}
    files: dict[str, str] = {}
    """Written before each start, by their paths from the agent's home folder."""
    mounts: tuple[str, ...] = ()
    """The host's folders that the agent is installed in. It sees them read-only, and so does the model."""
    rejections: dict[Rejection, str] = {}
    """For each kind of rejection, a regular expression that matches the start of the agent's message for it."""
    failure: str | None = None
    """A regular expression that is found in the result of a call that ran and went wrong."""

    @property
    def folders(self) -> tuple[Path, ...]:
        return tuple(Path(mount).expanduser() for mount in self.mounts)

    def check(self, origin: str) -> None:
        for folder in self.folders:
            if not folder.is_absolute() or not folder.exists():
                raise UsageError(f"{origin}: `mounts` names {folder}. Give the absolute path of a folder that exists.")
            if Path.home().resolve().is_relative_to(folder.resolve()):
                raise UsageError(
                    f"{origin}: mounting {folder} would show the model your files. Give the agent's own folder."
                )
        if not any("{prompt}" in text for text in [*self.command, *self.env.values(), *self.files.values()]):
            raise UsageError(
                f"{origin} never gives the agent its task. Put {{prompt}} in `command` or in one of `files`."
            )
        for pattern in [*self.rejections.values(), self.failure or ""]:
            try:
                re.compile(pattern)
            except re.error as error:
                raise UsageError(f"{origin}: '{pattern}' is no regular expression ({error}). Mend it.") from None

    def start(self, sandbox: "Sandbox", prompt: str, limits: "Limits") -> None:
        values = {"prompt": prompt, "url": f"http://127.0.0.1:{PORT}/v1", "model": MODEL}

        def fill(text: str) -> str:
            return _FIELD.sub(lambda field: values[field[1]], text)

        for path, text in self.files.items():
            sandbox.write(f"/tmp/{path}", fill(text))
        env = {name: fill(value) for name, value in self.env.items()}
        sandbox.start([fill(part) for part in self.command], limits, env=env, merge_output=True)

    def rejection(self, output: str) -> Rejection | None:
        return next((kind for kind, pattern in self.rejections.items() if re.match(pattern, output)), None)

    def failed(self, output: str) -> bool:
        return self.failure is not None and re.search(self.failure, output) is not None
