"""The embedded llama.cpp server, for a GGUF file on disk or on Hugging Face."""

import importlib.util
import re
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from playproof.errors import PlayproofError, UsageError
from playproof.models import llama

DEFAULT_CONTEXT = 32_768
"""What the built-in tasks need. It is fixed, as a window that followed free memory would make a new setup each time."""

_SHARD = re.compile(r"-\d{5}-of-(\d{5})\.gguf$")


def is_embedded(model: str) -> bool:
    return model.startswith("hf:") or model.lower().endswith(".gguf")


def check_embedded(model: str, chat_template: Path | None) -> None:
    """Raises UsageError for all that can be seen to be wrong without a download."""
    if chat_template and not chat_template.is_file():
        raise UsageError(f"There is no file {chat_template}. Give --chat-template a Jinja file.")
    if model.startswith("hf:"):
        _repository_and_file(model)
        _require("huggingface_hub")
    else:
        _check_gguf(Path(model).expanduser())
    _require("xllamacpp")


@asynccontextmanager
async def embedded_server(
    model: str,
    *,
    log: Path,
    ctx: int | None = None,
    gpu_layers: int | None = None,
    chat_template: Path | None = None,
    slots: int = 1,
    on_status: Callable[[str], None] = lambda _: None,
    on_notice: Callable[[str], None] | None = None,
) -> AsyncIterator[str]:
    """Serve `model` on a free loopback port, and give its URL. `on_notice` is told what should stay on the screen."""
    from playproof.models.process import served_by

    check_embedded(model, chat_template)
    path = download(model, on_status) if model.startswith("hf:") else Path(model).expanduser()
    options = llama.Options(
        model=str(path),
        name=Path(_SHARD.sub(".gguf", path.name)).stem,
        port=_free_port(),
        ctx=ctx or DEFAULT_CONTEXT,
        slots=slots,
        gpu_layers=gpu_layers,
        chat_template=str(chat_template) if chat_template else None,
    )
    url = f"http://127.0.0.1:{options.port}/v1"
    on_status(f"Loading {path.name}")
    argv = [sys.executable, "-P", "-m", llama.__name__, msgspec.json.encode(options).decode()]
    async with served_by(argv, url, log=log) as said:
        if gpu_layers == 0 or llama.CPU_ONLY in said():
            why = "" if gpu_layers == 0 else " No GPU was found; for CUDA or Vulkan, install that build of xllamacpp."
            (on_notice or on_status)(f"The model runs on the CPU only, which is slow but scores the same.{why}")
        yield url


def download(model: str, on_status: Callable[[str], None]) -> Path:
    """Fetch `hf:OWNER/REPO/FILE.gguf`, with all its parts, into Hugging Face's cache. Progress goes to stderr."""
    from huggingface_hub import hf_hub_download

    repository, name = _repository_and_file(model)
    shards = _SHARD.search(name)
    count = int(shards[1]) if shards else 1
    names = [_SHARD.sub(f"-{number:05}-of-{count:05}.gguf", name) for number in range(1, count + 1)]
    on_status(f"Fetching {name} from {repository}")
    try:
        paths = [hf_hub_download(repository, part) for part in names]
    except Exception as error:
        # The client raises those of its HTTP library as well as its own, and they share no base.
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        cure = "Check the name and the network; a gated model needs HF_TOKEN."
        raise PlayproofError(f"Can't fetch {name} from {repository}: {reason.rstrip('.')}. {cure}") from None
    _check_gguf(Path(paths[0]))
    return Path(paths[0])


def _repository_and_file(model: str) -> tuple[str, str]:
    match = re.fullmatch(r"hf:/*([\w.-]+/[\w.-]+)/(?:(?:blob|resolve)/main/)?(.+\.gguf)", model)
    if not match:
        raise UsageError(f"{model} names no file. Write hf:OWNER/REPO/FILE.gguf.")
    return match[1], match[2]


def _check_gguf(path: Path) -> None:
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Give --model a GGUF file, or hf:OWNER/REPO/FILE.gguf.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise UsageError(
                f"{path} is not a GGUF file. It may be a web page or a Git LFS pointer: download it again."
            )


def _require(module: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UsageError(f"The embedded server needs {module}. In Playproof's folder, run: pip install '.[local]'")


def _free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])
