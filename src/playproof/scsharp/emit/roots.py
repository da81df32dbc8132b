"""Shows the collector the references in locals, which it can't see: a copy of each is kept on a stack of roots.

Only a reference that is still needed after a call that may collect gets a copy. Which calls those are is known once
the whole module is written, so this works on finished text. There, each use of a local for one value (a life) has
that life's number after it, as a comment.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Container, Mapping

from msgspec import Struct

# A small frame isn't checked for room: the machine's own stack runs out before such frames could fill that of roots.
SMALL_FRAME_BYTES = 32
_USE = re.compile(r"\(;(\d+);\)")
_SET = re.compile(r"local\.set (\$r\d+)(?:\(;(\d+);\))?")
_CLOSE_FRAME = "local.get $frame global.set $roots"


class Life(Struct):
    local: str
    loops_around: int
    """How many loops were open where it began. It may have to last through each further one that uses it."""
    is_parameter: bool


class Body(Struct):
    """A function's text. A position is an offset in `text`."""

    head: str
    text: str
    lives: list[Life]
    calls: list[tuple[int, str]]
    loops: list[list[int]]
    """For each depth of nesting, the positions at which its loops start and end, in turn."""

    def plain(self) -> str:
        return f"{self.head}\n{self.text}"


def callers_of(target: str, bodies: Mapping[str, Body]) -> set[str]:
    """Direct or not, and with the target itself."""
    callers = defaultdict(list)
    for name, body in bodies.items():
        for _, callee in body.calls:
            callers[callee].append(name)
    found, waiting = {target}, [target]
    while waiting:
        for caller in callers[waiting.pop()]:
            if caller not in found:
                found.add(caller)
                waiting.append(caller)
    return found


def with_roots(body: Body, collecting: Container[str], open_large_frame: str) -> str:
    rooted = _lives_across(body, [position for position, callee in body.calls if callee in collecting])
    if not rooted:
        return body.plain()
    locals = dict.fromkeys(life.local for life in rooted.values())
    copies = {local: f" local.get $frame local.get {local} i32.store offset={4 * n}" for n, local in enumerate(locals)}
    size = 8 * ((len(locals) + 1) // 2)
    if size > SMALL_FRAME_BYTES:
        opening = f"i32.const {size} local.get $depth call {open_large_frame} local.set $frame"
    else:
        opening = f"global.get $roots local.tee $frame i32.const {size} i32.add global.set $roots"
        opening += "".join(f" local.get $frame i64.const 0 i64.store offset={at}" for at in range(0, size, 8))
    opening += "".join(copies[life.local] for life in rooted.values() if life.is_parameter)

    def with_copy(found: re.Match[str]) -> str:
        """A local is cleared outside any life. That also lets go of what it held before."""
        return found[0] + copies.get(found[1], "") if found[2] is None or found[2] in rooted else found[0]

    text = _SET.sub(with_copy, body.text)
    text = text.replace("return", f"{_CLOSE_FRAME} return")
    return f"{body.head} (local $frame i32)\n{opening}\n{text}\n{_CLOSE_FRAME}"


def _lives_across(body: Body, calls: list[int]) -> dict[str, Life]:
    """By their numbers. Jumps only go forward, except to the top of a loop, so a life is one stretch of the text."""
    if not (calls and body.lives):
        return {}
    uses = [(found[1], found.start()) for found in _USE.finditer(body.text)]
    firsts = dict(reversed(uses))
    across = {}
    for number, last in dict(uses).items():
        life = body.lives[int(number)]
        first = -1 if life.is_parameter else firsts[number]
        if life.loops_around < len(body.loops):
            bounds = body.loops[life.loops_around]
            if (index := bisect(bounds, first)) % 2:
                first = bounds[index - 1]
            if (index := bisect(bounds, last)) % 2:
                last = bounds[index]
        if bisect(calls, first) < bisect(calls, last):
            across[number] = life
    return across
