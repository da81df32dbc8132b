"""Binds the ways of building text: `+`, interpolation and constant format strings."""

import re
from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, binds
from playproof.scsharp.check.conversions import convert, converts, expect, settled
from playproof.scsharp.check.types import CHAR, INT, STRING, UNTYPED, ArrayType, as_number, non_nullable
from playproof.scsharp.check.values import Null
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes

_FORMAT_PIECE = re.compile(r"\{\{|\}\}|\{(\d{1,3}) *(?:, *(-?\d{1,6}) *)?(?::([^{}]*))?\}|[^{}]+|.")


class Concatenation(tree.Call):
    """Can be extended, so that `a + b + c` makes one string and not two."""

    @property
    def pieces(self) -> Sequence[tree.Node]:
        return self.arguments[0].items if isinstance(self.arguments[0], tree.ArrayOf) else self.arguments


def join(body: Body, pieces: Sequence[tree.Node], at: int) -> tree.Node:
    merged: list[tree.Node] = []
    for piece in (p for whole in pieces for p in (whole.pieces if isinstance(whole, Concatenation) else [whole])):
        if isinstance(piece, tree.Constant) and merged and isinstance(merged[-1], tree.Constant):
            merged[-1] = tree.text(f"{merged[-1].value or ''}{piece.value or ''}")
        else:
            merged.append(piece)
    if len(merged) == 1 and isinstance(merged[0], tree.Constant):
        return tree.text(str(merged[0].value or ""))
    if len(merged) == 1:
        merged.append(tree.Constant(STRING, None))
    arguments = merged if len(merged) == 2 else [tree.ArrayOf(ArrayType(STRING), merged, at)]
    call = body.call_library("String", "Concat", arguments, at)
    return Concatenation(STRING, call.function, arguments, at)


def as_text(body: Body, value: tree.Node, at: int, format: str | None = None, width: int = 0) -> tree.Node:
    if format:
        value = body.call_library("Values", "Format", [value, tree.text(format)], at, value.type)
    elif value.type is not STRING:
        value = body.call_library("Values", "Text", [value], at, value.type)
    return body.call_library("String", "Align", [value, tree.integer(width)], at) if width else value


def concatenate(body: Body, left: tree.Node, right: tree.Node, at: int) -> tree.Node:
    pieces = []
    for side in (left, right):
        number = as_number(non_nullable(side.type))
        if number and number is not CHAR:
            message = f"'+' can't join text and a number ({side.type}) in SC#"
            hint = 'make text of the number first: $"Score {score}" or "Score " + score.ToString()'
            raise body.error(at, Code.TEXT_PLUS_VALUE, message, hint)
        is_text = side.type is STRING or side.type is UNTYPED or converts(body, side.type, STRING)
        pieces.append(convert(body, side, STRING, at) if is_text else as_text(body, side, at))
    return join(body, pieces, at)


def printable(body: Body, node: nodes.Expression) -> tree.Node:
    return shown(body, body.value(node), node)


def shown(body: Body, value: tree.Node, node: nodes.Node) -> tree.Node:
    return tree.text("") if isinstance(value, Null) else settled(body, value, node)


@binds(nodes.Interpolated)
def _interpolated(body: Body, node: nodes.Interpolated) -> tree.Node:
    pieces: list[tree.Node] = []
    for part in node.parts:
        if isinstance(part, nodes.Hole):
            value = printable(body, part.value)
            width = expect(body, part.width, INT) if part.width else tree.integer(0)
            if not (isinstance(width, tree.Constant) and isinstance(width.value, int)):
                raise body.error(part, Code.CONSTANT, "the width must be a constant", "use PadLeft or PadRight")
            pieces.append(as_text(body, value, part.start, part.format, width.value))
        elif part:
            pieces.append(tree.text(part))
    return join(body, pieces or [tree.text("")], node.start)


def formatted(body: Body, format: str, arguments: Sequence[tree.Node], at: int) -> tree.Node:
    """`string.Format` with a constant format, which takes any number of values of any types."""
    setup: list[tree.Node] = []
    values = [body.keep(argument, setup) for argument in arguments]
    matches = list(_FORMAT_PIECE.finditer(format))
    if len(values) == 1 and values[0].type.key == ArrayType(STRING).key:
        # C# takes a lone array of strings as the list of values.
        count = max((int(match[1]) + 1 for match in matches if match[1]), default=0)
        values = [tree.Element(STRING, values[0], tree.integer(index), at) for index in range(count)]
    pieces: list[tree.Node] = [tree.text("")]
    for match in matches:
        if match[0] in ("{", "}") or (match[1] and int(match[1]) >= len(values)):
            message = f"'{match[0]}' in the format matches no argument"
            raise body.error(at, Code.ARGUMENTS, message, "the first is {0}; write {{ and }} for braces")
        if match[1]:
            pieces.append(as_text(body, values[int(match[1])], at, match[3], int(match[2] or 0)))
        else:
            pieces.append(tree.text(match[0][0] if match[0] in ("{{", "}}") else match[0]))
    return tree.after(setup, join(body, pieces, at))
