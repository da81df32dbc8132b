"""Putting tool calls together from streamed fragments, however a server numbers, names and repeats them."""

import hashlib
from collections.abc import Collection
from typing import Any

import msgspec
from msgspec import Struct

from playproof.records.chat import ToolCall

_OBJECT = msgspec.json.Decoder(dict[str, Any])


class FunctionDelta(Struct, gc=False):
    name: str | None = None
    arguments: Any = None


class CallDelta(Struct, gc=False):
    index: int | None = None
    id: str | int | None = None
    function: FunctionDelta | None = None


class _Partial(Struct):
    id: str
    name: str
    parts: list[str]

    def is_whole(self) -> bool:
        return bool(self.parts) and self.parts[-1].rstrip().endswith("}") and is_object("".join(self.parts))


def parse_object(text: str) -> dict[str, Any] | None:
    try:
        return _OBJECT.decode(text)
    except (ValueError, RecursionError):
        return None


def is_object(text: str) -> bool:
    return parse_object(text) is not None


class CallCollector:
    def __init__(self, tool_names: Collection[str] = ()) -> None:
        self._tool_names = tool_names
        self._calls: list[_Partial] = []
        self._at_index: dict[int | None, _Partial] = {}
        self._with_id: dict[str, _Partial] = {}

    @property
    def latest_name(self) -> str:
        return self._calls[-1].name if self._calls else ""

    def add(self, delta: CallDelta) -> None:
        function = delta.function or FunctionDelta()
        fragment = function.arguments
        if not isinstance(fragment, str):
            fragment = "" if fragment is None else msgspec.json.encode(fragment).decode()
        call = self._at_index.get(delta.index)
        if call is None or delta.id or function.name:
            call = self._place(delta, function.name or "", fragment)
        if fragment:
            call.parts.append(fragment)

    def calls(self, salt: str, *, cut_off: bool) -> tuple[ToolCall, ...]:
        """The calls, each with an id of its own. `salt` makes invented ids differ from round to round."""
        calls: dict[str, ToolCall] = {}
        for number, partial in enumerate(self._calls):
            arguments = _joined(partial.parts)
            if not (partial.name or arguments):
                continue
            if not arguments.strip() and not (cut_off and partial is self._calls[-1]):
                arguments = "{}"
            call = ToolCall(partial.id, partial.name, arguments)
            if calls.get(call.id) == call:
                continue
            if not call.id or call.id in calls:
                # Mistral's templates insist on nine letters or digits.
                call = ToolCall(hashlib.sha256(f"{salt} {number}".encode()).hexdigest()[:9], call.name, arguments)
            calls[call.id] = call
        return tuple(calls.values())

    def _place(self, delta: CallDelta, name: str, fragment: str) -> _Partial:
        """The call that a fragment with an id, a name or a new index belongs to."""
        call_id = "" if delta.id is None else str(delta.id)
        call = self._at_index.get(delta.index)
        if call_id in self._with_id and (call is None or call.id != call_id) and (delta.index is None or not name):
            call = self._with_id[call_id]
        elif call is None and delta.index is None and not (name or call_id) and self._calls:
            call = self._calls[-1]
        if call is None or self._starts_another(call, delta, call_id, name, fragment):
            call = _Partial(call_id, name, [])
            self._calls.append(call)
        elif name and name != call.name:
            call.name = name if name.startswith(call.name) else call.name + name
        call.id = call.id or call_id
        if call.id:
            self._with_id[call.id] = call
        self._at_index[delta.index] = call
        return call

    def _starts_another(self, call: _Partial, delta: CallDelta, call_id: str, name: str, fragment: str) -> bool:
        if not call.name:
            return False
        new_id = bool(call_id and call.id and call_id != call.id)
        if not name:
            return new_id and call.is_whole()
        if name != call.name:
            # A name can itself come in pieces.
            return new_id or bool(call.parts) or call.name in self._tool_names
        opens = not fragment or fragment.lstrip().startswith("{")
        if new_id:
            return opens and (not call.parts or not fragment or call.is_whole() or is_object(fragment))
        if not (opens and call.is_whole()):
            return False
        if not fragment:
            return not call_id and delta.index is None
        return not call_id or parse_object(fragment) not in (None, parse_object("".join(call.parts)))


def _joined(parts: list[str]) -> str:
    """The arguments, allowing for servers that send them again whole at the end, or grown in every fragment."""
    whole = "".join(parts)
    if len(parts) < 2 or is_object(whole):
        return whole
    if parts[0] == "{}" and is_object(whole[2:]):
        return whole[2:]
    last, before = parse_object(parts[-1]), whole[: -len(parts[-1])]
    if last is not None and (last == parse_object(before) or all(map(str.startswith, parts[1:], parts))):
        return parts[-1]
    return before if last == {} and is_object(before) else whole
