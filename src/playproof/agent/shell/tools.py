"""The shell tools as a model sees them: their parameters and output limits are pi's. Any change changes the rules."""

from typing import Annotated, Any

from msgspec import Meta, Struct

MOST_LINES = 2000
MOST_BYTES = 50 * 1024

SYSTEM_PROMPT = """\
You are a programmer at work in the folder /workspace, on a Linux machine with no network. Use the tools to write \
the program, run it, and mend what is wrong. Nobody will answer questions.

When the work that was asked for is done, answer with a short summary and no tool call. That hands it in."""


class Read(Struct):
    path: str
    offset: Annotated[int, Meta(ge=0, lt=10**9)] | None = None
    limit: Annotated[int, Meta(ge=0, lt=10**9)] | None = None


class Write(Struct):
    path: str
    content: str


class Replacement(Struct, rename="camel"):
    old_text: str
    new_text: str


class Edit(Struct):
    path: str
    edits: list[Replacement] | Replacement | str
    """Some servers' parsers hand over a nested value as JSON text."""


class Bash(Struct):
    command: str
    timeout: Annotated[float, Meta(gt=0)] | None = None


def _object(required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


def _value(kind: str, description: str) -> dict[str, Any]:
    return {"type": kind, "description": description}


_PATH = _value("string", "The file's path, absolute or from /workspace.")
_CUT = f"{MOST_LINES} lines or {MOST_BYTES // 1024} KB"
_REPLACEMENT = _object(
    ["oldText", "newText"],
    oldText=_value("string", "Text that occurs exactly once in the file."),
    newText=_value("string", "What takes its place."),
)

DESCRIPTIONS: dict[type[Struct], tuple[str, dict[str, Any]]] = {
    Read: (
        f"Show a text file, up to {_CUT} at a time.",
        _object(
            ["path"],
            path=_PATH,
            offset=_value("integer", "The first line to show, counted from 1."),
            limit=_value("integer", "How many lines to show."),
        ),
    ),
    Write: (
        "Create a file, with its folders, or overwrite it.",
        _object(["path", "content"], path=_PATH, content=_value("string", "The file's whole text.")),
    ),
    Edit: (
        "Replace exact pieces of text in a file. All are looked up in the file as it was, and must not overlap.",
        _object(["path", "edits"], path=_PATH, edits={**_value("array", "The replacements."), "items": _REPLACEMENT}),
    ),
    Bash: (
        f"Run a bash command in /workspace with no input, and show the last {_CUT} of its output and errors. "
        "Background processes end with it.",
        _object(
            ["command"],
            command=_value("string", "The command."),
            timeout=_value("number", "Seconds after which to stop it; at most 120, which is the default."),
        ),
    ),
}
