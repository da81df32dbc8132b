"""Calls that stand in an answer's text and refer to its fenced code blocks, for servers with no tool parser."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence

import msgspec

from playproof.agent import messages
from playproof.agent.workspace import Tool
from playproof.records import Call

_INSTRUCTIONS = """\
To call a tool, write a line that starts with CALL, such as:

CALL Name(count=3, word="short text", code=BLOCK1)

Put code, and any text with line breaks or quotes, in a fenced code block, exactly as it should be, and refer to it: \
BLOCK1 is the first fenced block of the same answer, BLOCK2 the second, and so on. An answer may hold several calls. \
They run in order once your answer is complete, and the next message brings their results, so never write a result \
yourself.

The tools:
"""
_FENCE = re.compile(r"( *)(`{3,}(?=[^`]*$)|~{3,})")
_CALL = re.compile(r"[\s>*`-]*(?:\d+[.)][\s*`]*)?CALL\b[\s:*`]*(.*)")
_BLOCK = re.compile(r"BLOCK_?(\d{1,6})", re.IGNORECASE)
_CONSTANTS = {"true": True, "false": False, "null": None}
_MAX_CALL_LINES = 40

Written = tuple[str, dict[str, object]]


class _Block(msgspec.Struct):
    lines: list[str]
    closed: bool = False


class _MissingBlock(Exception):
    def __init__(self, number: int) -> None:
        self.number = number


def instructions(tools: Sequence[Tool]) -> str:
    lines = []
    for tool in tools:
        lines.append(f"- {messages.signature(tool)}: {tool.description}")
        for name, schema in tool.parameters["properties"].items():
            shape = f" Each item: {msgspec.json.encode(schema['items']).decode()}" if "items" in schema else ""
            lines.append(f"    {name} ({schema.get('type', 'any')}): {schema.get('description', '')}{shape}")
    return _INSTRUCTIONS + "\n".join(lines) + "\n"


def read(answer: str, tools: Sequence[Tool], *, cut_off: bool = False) -> list[Written | Call]:
    """The name and arguments of each call, or its rejection."""
    prose, blocks = _split(_without_reasoning(answer))
    texts = ["\n".join(block.lines) for block in blocks if block.closed or not cut_off]
    calls = [_read_call(lines, texts, tools, cut_off) for lines in _call_lines(prose)]
    if calls or cut_off:
        return calls
    # An attempt in the wrong form must not pass for an answer without a call.
    bare = re.compile(rf"\s*({'|'.join(tool.name for tool in tools)})\(.*\)\s*")
    swallowed = any(_CALL.match(line) for block in blocks for line in block.lines)
    if swallowed or any(bare.fullmatch(line) for line in prose):
        return [Call("", messages.unparsable(messages.TEXT_HINT), rejection="broken_syntax")]
    return []


def _without_reasoning(answer: str) -> str:
    """A server with no tool parser often has no reasoning parser either, and a call that is mused on is no call."""
    _, closed, rest = answer.partition("</think>")
    if closed:
        return rest
    return "" if answer.lstrip().startswith("<think>") else answer


def _split(answer: str) -> tuple[list[str], list[_Block]]:
    """The lines outside fences, and the blocks. A fence around calls is decoration, and is not counted."""
    prose: list[str] = []
    blocks: list[_Block] = []
    lines = iter(answer.replace("\r\n", "\n").split("\n"))
    for line in lines:
        fence = _FENCE.match(line)
        if fence is None:
            prose.append(line)
            continue
        block = _read_block(lines, len(fence[1]), fence[2])
        if "\n".join(block.lines).lstrip().startswith("CALL "):
            prose += block.lines
        else:
            blocks.append(block)
    return prose, blocks


def _read_block(lines: Iterator[str], indent: int, fence: str) -> _Block:
    block = _Block([])
    for line in lines:
        if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            block.closed = True
            break
        block.lines.append(line[:indent].lstrip(" ") + line[indent:])
    return block


def _call_lines(prose: list[str]) -> list[list[str]]:
    """For each call, its line and those that it may run on to."""
    calls: list[list[str]] = []
    for line in prose:
        if start := _CALL.match(line):
            calls.append([start[1]])
        elif calls and len(calls[-1]) < _MAX_CALL_LINES:
            calls[-1].append(line)
    return calls


def _read_call(lines: list[str], blocks: list[str], tools: Sequence[Tool], cut_off: bool) -> Written | Call:
    named = re.match(r"\w+", lines[0])
    name = named[0] if named else ""
    parameters = next((list(tool.parameters["properties"]) for tool in tools if tool.name == name), None)
    if name and parameters is None:
        return name, {}
    try:
        call = _parse(lines)
        values = [_value(node, blocks) for node in call.args]
        arguments = dict(zip((parameters or [])[: len(values)], values, strict=True))
        return name, arguments | {str(keyword.arg): _value(keyword.value, blocks) for keyword in call.keywords}
    except _MissingBlock as missing:
        rejected = Call(name, messages.missing_block(missing.number, len(blocks)), rejection="missing_block")
    except ValueError:
        rejected = Call(name, messages.unparsable(messages.TEXT_HINT), rejection="broken_syntax")
    return Call(name, messages.CALL_CUT_OFF, rejection="cut_off") if cut_off else rejected


def _parse(lines: list[str]) -> ast.Call:
    """The call has Python's syntax. It is only parsed, never evaluated."""
    for count in range(1, len(lines) + 1):
        text = "\n".join(lines[:count]).rstrip(" \t*`.;")
        if not text.endswith(")"):
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                call = ast.parse(text, mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            continue
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
            return call
    raise ValueError("not a call")


def _value(node: ast.expr | None, blocks: list[str]) -> object:
    match node:
        case ast.Name(id=word) | ast.Constant(value=str(word)) if block := _BLOCK.fullmatch(word):
            if not 1 <= int(block[1]) <= len(blocks):
                raise _MissingBlock(int(block[1]))
            return blocks[int(block[1]) - 1]
        case ast.Constant(value=str(text)):
            text.encode()  # Refuses half of a surrogate pair, which no file can hold.
            return text
        case ast.Constant(value=int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
            return -number
        case ast.Name(id=word) if word in _CONSTANTS:
            return _CONSTANTS[word]
        case ast.List(elts=items):
            return [_value(item, blocks) for item in items]
        case ast.Dict(keys=keys, values=values):
            names = [key.id if isinstance(key, ast.Name) else str(_value(key, blocks)) for key in keys]
            return {name: _value(value, blocks) for name, value in zip(names, values, strict=True)}
    raise ValueError("not a value")
