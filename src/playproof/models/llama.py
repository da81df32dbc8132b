"""llama.cpp's server as a program of its own: `python -m playproof.models.llama OPTIONS_AS_JSON`.

It has its own process so that a crash in native code ends no run, and so that all its memory comes back.
"""

import importlib
import sys
import threading
from pathlib import Path

import msgspec
from msgspec import Struct

CPU_ONLY = "Playproof: no GPU found"


class Options(Struct, frozen=True):
    model: str
    name: str
    port: int
    ctx: int
    slots: int
    gpu_layers: int | None
    chat_template: str | None
    """A file."""


def serve(options: Options) -> None:
    xllamacpp = importlib.import_module("xllamacpp")

    if not any("GPU" in device["type"].name for device in xllamacpp.get_device_info()):
        print(CPU_ONLY, flush=True)
    params = xllamacpp.CommonParams()
    params.model.path = options.model
    params.model_alias = {options.name}
    params.hostnames = ["127.0.0.1"]
    params.port = options.port
    # Each slot gets a window of its own: in a shared cache one long trial would fail the others.
    params.n_parallel = options.slots
    params.n_ctx = options.ctx * options.slots
    params.kv_unified = False
    params.ui = False
    params.endpoint_slots = False
    params.cors_origins = "localhost"
    if options.gpu_layers is not None:
        params.n_gpu_layers = options.gpu_layers
    if options.chat_template:
        params.chat_template = Path(options.chat_template).read_text(encoding="utf-8-sig")
    _server = xllamacpp.Server(params)
    threading.Event().wait()


if __name__ == "__main__":
    serve(msgspec.json.decode(sys.argv[1], type=Options))
