"""Keeps the draft of a library function from one compilation to the next, as text with holes for its callees."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from playproof.scsharp.emit.roots import Body

if TYPE_CHECKING:
    from playproof.scsharp.emit.module import Module

Request = Callable[["Module"], str]
"""Asks any module for a function, and gives its name there."""
_CALLEE = re.compile(r"(?<=call )(\$[fhd]\d+)")


class KeptDraft:
    def __init__(self, body: Body, requests: Mapping[str, Request]) -> None:
        self._head = body.head
        self._parts = _CALLEE.split(body.text)
        self._callees = [requests[name] for name in self._parts[1::2]]

    def body_in(self, module: "Module") -> Body:
        parts = self._parts.copy()
        parts[1::2] = [request(module) for request in self._callees]
        return Body(self._head, "".join(parts), [], [], [])
