"""Tool calls that stand in an answer as text, in any model family's own syntax."""

import json
import re
from collections.abc import Callable, Collection

from msgspec import Struct

_NAME = r"(?P<name>[\w.-]+)"
_MOST_CANDIDATES = 20


class Leak(Struct, frozen=True):
    syntax: str
    well_formed: bool
    """It is whole and names a declared tool, so the right parser would have taken it."""


def _json_call(rest: str, _name: str | None) -> str | None:
    """The name in a JSON call, or in the first of a list of them."""
    value = _leading_json(rest)
    call = value[0] if isinstance(value, list) and value else value
    if not isinstance(call, dict) or not isinstance(call.get("name"), str):
        return None
    arguments = call.get("arguments", call.get("parameters"))
    return str(call["name"]) if isinstance(arguments, dict) else None


def _json_arguments(rest: str, name: str | None) -> str | None:
    return name if isinstance(_leading_json(rest), dict) else None


def _closed_by(pattern: str) -> Callable[[str, str | None], str | None]:
    return lambda rest, name: name if re.search(pattern, rest) else None


def _never(_rest: str, _name: str | None) -> None:
    return None


def _leading_json(text: str) -> object:
    try:
        return json.JSONDecoder().raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return None


# Each syntax: how a call opens, and a function from the text after that to the tool's name, if the call is whole.
# TOOL stands for any declared name, where the opening alone could be ordinary prose or code.
_SYNTAXES: list[tuple[str, str, Callable[[str, str | None], str | None]]] = [
    ("qwen-xml", rf"<function={_NAME}>(?=\s*(?:<parameter=|</function>))", _closed_by("</function>")),
    ("llama", rf"<function={_NAME}>", _json_arguments),
    ("glm", rf"<tool_call>\s*{_NAME}\s*(?=<arg_key>|</tool_call>)", _closed_by("</tool_call>")),
    ("hermes", r"<tool_calls?>|<\|tool_call\|>|<TOOLCALL>|<\|action_start\|><\|plugin\|>", _json_call),
    ("mistral", rf"\[TOOL_CALLS\]\s*{_NAME}(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?", _json_arguments),
    ("mistral", r"\[TOOL_CALLS\]", _json_call),
    ("mistral", r"\b(?P<name>TOOL)\[ARGS\]", _json_arguments),
    ("lm-studio", r"\[TOOL_REQUEST\]", _json_call),
    ("gemma", rf"<\|tool_call>\s*call:{_NAME}\{{", _closed_by(r"\}\s*<tool_call\|>")),
    ("gemma", r"\bcall:(?P<name>TOOL)\{", _closed_by(r"\}\s*$")),
    ("harmony", r"to=functions\.(?P<name>\w+?)(?:json)?\b[^{\n]{0,80}(?=\{|$)", _json_arguments),
    (
        "kimi",
        r"<\|tool_call_begin\|>\s*(?:functions\.)?(?P<name>\w+):\d+\s*<\|tool_call_argument_begin\|>",
        _json_arguments,
    ),
    (
        "deepseek",
        r"<\uff5ctool\u2581call\u2581begin\uff5c>(?:function<[^>]+>)?(?P<name>\w+)[^{]{0,30}",
        _json_arguments,
    ),
    ("invoke", rf"<(?:\uff5cDSML\uff5c)?invoke name=\"{_NAME}\">", _closed_by("invoke>")),
    ("pythonic", r"(?:\A\s*|<\|python_start\|>|<\|tool_call_start\|>)\[(?P<name>TOOL)\(", _closed_by(r"\)\s*\]")),
    ("llama", r"<\|python_tag\|>", _json_call),
    # Llama 3 may leave out its tag. With `arguments`, bare JSON is no family's syntax: the model forgot the tags.
    ("llama", r'\A\s*(?=\{\s*(?:"type":\s*"function",\s*)?"name":\s*"TOOL",\s*"parameters")', _json_call),
    ("json", r"\"(?:name|tool|function)\":\s*\"TOOL\"\s*,\s*\"(?:arguments|parameters|args|input)\"", _never),
    ("other", r"<\|?tool_call\b|</tool_call>|<function_calls?>|\[END_TOOL_REQUEST\]", _never),
]


def find_leak(text: str, tool_names: Collection[str]) -> Leak | None:
    """The best-formed call in the text, if it holds an attempt at one."""
    if not text or not tool_names:
        return None
    any_tool = f"(?:{'|'.join(map(re.escape, tool_names))})"
    attempt = None
    for syntax, opening, read in _SYNTAXES:
        matches = re.finditer(re.sub(r"(?<![<\[_])TOOL(?![_A-Z])", lambda _: any_tool, opening), text)
        for _, match in zip(range(_MOST_CANDIDATES), matches, strict=False):
            if read(text[match.end() :], match.groupdict().get("name")) in tool_names:
                return Leak(syntax, well_formed=True)
            attempt = attempt or Leak(syntax, well_formed=False)
    return attempt
