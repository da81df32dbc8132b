"""A game as a web page: the same WebAssembly that the tests run, and a small player."""

import base64
import gzip
import html
import json
from importlib import resources
from pathlib import PurePath
from string import Template

from playproof.arcade.app import HEIGHT, PICTURE_EXPORTS, WIDTH
from playproof.arcade.machine import wasm_bytes
from playproof.arcade.script import KEYS
from playproof.scsharp import Source, compile_program
from playproof.scsharp.program import FAILURE_KINDS, KIND_ADDRESS, MESSAGE_ADDRESS, STACK_ADDRESS, Site

_SHARED_CONSTANTS = {
    "WIDTH": WIDTH,
    "HEIGHT": HEIGHT,
    "KEYS": KEYS,
    "FAILURE_KINDS": FAILURE_KINDS,
    "KIND_ADDRESS": KIND_ADDRESS,
    "MESSAGE_ADDRESS": MESSAGE_ADDRESS,
    "STACK_ADDRESS": STACK_ADDRESS,
}


def player_script() -> str:
    """JavaScript that defines `Playproof.play(element, bundle, options)`. A page needs one copy for all its games."""
    parts = "\n".join(_asset(name) for name in ("machine.js", "controls.js", "player.js"))
    constants = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in _SHARED_CONSTANTS.items())
    return f'var Playproof = (() => {{\n"use strict";\n{constants}{parts}return {{ play }};\n}})();\n'


def game_bundle(source: Source) -> str:
    """The compiled game as JSON that is safe inside a script element. Raises CompileError."""
    program = compile_program(source, exports=(*PICTURE_EXPORTS, "Host.AskedKeys"))
    bundle = {
        "wasm": base64.b64encode(gzip.compress(wasm_bytes(program), mtime=0)).decode(),
        "sites": [(site.line, site.function, _open_ended_loop(site)) for site in program.sites],
    }
    return json.dumps(bundle, separators=(",", ":")).replace("<", "\\u003c")


def export_page(source: Source, title: str | None = None, seed: int | None = None) -> str:
    """One HTML file that plays offline. Without a seed, each game gets a new one."""
    return Template(_asset("page.html")).substitute(
        title=html.escape(title or PurePath(source.name).stem),
        player=player_script(),
        bundle=game_bundle(source),
        seed=json.dumps(seed),
    )


def _open_ended_loop(site: Site) -> int:
    """The line of the innermost loop around the site that isn't sure to end, or 0."""
    return next((line for line, is_counted in reversed(site.loops) if not is_counted), 0)


def _asset(name: str) -> str:
    return (resources.files(__package__) / "web" / name).read_text(encoding="utf-8")
