"""From a model's answer to calls that are ready to run, or rejected before they reach a tool."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from playproof.agent import messages, text_protocol
from playproof.agent.workspace import Tool, Workspace
from playproof.records import Call, CallProtocol, Reply, ToolCall


class Attempt(msgspec.Struct):
    tool: Tool
    arguments: msgspec.Struct
    id: str = ""


def describe_tools(workspace: Workspace, protocol: CallProtocol) -> tuple[str, list[dict[str, Any]]]:
    """The system prompt, and the tools as they are recorded."""
    system = workspace.system_prompt
    if protocol == "text":
        system = f"{system.rstrip()}\n\n{text_protocol.instructions(workspace.tools)}"
    return system, [{"name": t.name, "description": t.description, "parameters": t.parameters} for t in workspace.tools]


def read_calls(reply: Reply, tools: Sequence[Tool], protocol: CallProtocol) -> list[Attempt | Call]:
    """Every attempted call, in order. A Call is one that is already rejected."""
    attempts = [_native(call, tools) for call in reply.calls]
    if attempts and reply.cut_off:
        last = reply.calls[-1]
        attempts[-1] = Call(last.name, messages.CALL_CUT_OFF, last.id, rejection="cut_off")
    if not attempts and protocol == "text":
        written = text_protocol.read(reply.content, tools, cut_off=bool(reply.cut_off))
        attempts = [call if isinstance(call, Call) else _bind(*call, tools) for call in written]
    if attempts:
        return attempts
    hint = messages.NATIVE_HINT if protocol == "native" else messages.TEXT_HINT
    if reply.cut_off and (reply.leaked or reply.unparsed is not None):
        return [Call("", messages.CALL_CUT_OFF, rejection="cut_off")]
    if reply.unparsed is not None:
        return [Call("", messages.unparsable(hint), rejection="unparsable")]
    if reply.leaked:
        return [Call("", messages.leaked(hint), rejection="leaked_call")]
    return []


def _native(call: ToolCall, tools: Sequence[Tool]) -> Attempt | Call:
    try:
        # Servers send "" or null for a call without arguments.
        arguments = msgspec.json.decode(call.arguments.strip() or "null")
    except (ValueError, RecursionError) as error:
        if tool := _find(call.name, tools):
            problem = str(error).removeprefix("JSON is malformed: ").lower()
            return Call(call.name, messages.broken_arguments(tool, problem), call.id, rejection="broken_syntax")
        arguments = None
    return _bind(call.name, {} if arguments is None else arguments, tools, call.id)


def _bind(name: str, arguments: object, tools: Sequence[Tool], call_id: str = "") -> Attempt | Call:
    tool = _find(name, tools)
    if tool is None:
        return Call(name, messages.unknown_tool(name, tools), call_id, rejection="unknown_tool")
    try:
        # Not strict, because some servers' parsers hand over every value as a string.
        return Attempt(tool, msgspec.convert(arguments, tool.arguments, strict=False), call_id)
    except msgspec.ValidationError as error:
        return Call(name, messages.wrong_arguments(tool, _reword(str(error))), call_id, rejection="wrong_arguments")


def _find(name: str, tools: Sequence[Tool]) -> Tool | None:
    return next((tool for tool in tools if tool.name == name), None)


def _reword(problem: str) -> str:
    cause, _, place = problem.replace("`", "").partition(" - at $.")
    if missing := re.fullmatch(r"Object missing required field (.*)", cause):
        return f"{place} lacks {missing[1]}" if place else f"the argument {missing[1]} is missing"
    return f"{place} is wrong ({cause.lower()})" if place else "the arguments must be an object with named values"
