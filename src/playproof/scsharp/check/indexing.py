"""Binds `target[...]`: arrays, strings, indexers, `^1` and ranges."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, binds
from playproof.scsharp.check.conversions import conversion, convert, expect
from playproof.scsharp.check.groups import call_method
from playproof.scsharp.check.members import member_of, property_access, visible
from playproof.scsharp.check.names import operand
from playproof.scsharp.check.numbers import arithmetic
from playproof.scsharp.check.overloads import Given, best_match, no_match
from playproof.scsharp.check.symbols import DeclaredType, Property, library_type
from playproof.scsharp.check.types import CHAR, INT, LONG, STRING, ULONG, ArrayType
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes


@binds(nodes.Index)
def _index(body: Body, node: nodes.Index) -> tree.Node:
    target, at = operand(body, body.bind(node.target), node.target), node.target.end
    only = node.arguments[0].value if len(node.arguments) == 1 else None
    if not (isinstance(only, nodes.Range) or _is_from_end(only)):
        return element(body, target, [Given(body.value(a.value), a.start, a.name) for a in node.arguments], at)
    setup: list[tree.Node] = []
    kept = body.keep(target, setup)
    length = length_of(body, kept, node)

    def position(bound: nodes.Expression) -> tree.Node:
        """As in C#, the length is read only after all that stands in the brackets has run."""
        syntax = bound.operand if isinstance(bound, nodes.Unary) and _is_from_end(bound) else bound
        number = body.keep(expect(body, syntax, INT, "an index"), setup)
        return number if syntax is bound else arithmetic(body, "-", length, number, INT, bound.start)

    if not isinstance(only, nodes.Range):
        assert only
        index = position(only)
        return element(body, tree.after(setup, kept), [Given(index, at)], at)
    start = position(only.low) if only.low else tree.integer(0)
    count = arithmetic(body, "-", position(only.high) if only.high else length, start, INT, at)
    return slice_of(body, tree.after(setup, kept), start, count, at)


def slice_of(body: Body, target: tree.Node, start: tree.Node, count: tree.Node, at: int) -> tree.Node:
    if isinstance(target.type, ArrayType):
        return body.call_library("Array", "Slice", [target, start, count], at, target.type.element)
    return call_method(body, target, "Substring" if target.type is STRING else "Slice", [start, count], at)


def _twice(body: Body, value: tree.Node) -> tuple[tree.Node, tree.Node]:
    """Two nodes for one evaluation. The first has to run first."""
    setup: list[tree.Node] = []
    kept = body.keep(value, setup)
    return tree.after(setup, kept), kept


def _is_from_end(node: nodes.Node | None) -> bool:
    return isinstance(node, nodes.Unary) and node.operator == "^"


def length_of(body: Body, target: tree.Node, node: nodes.Node) -> tree.Node:
    name = "Count" if body.world.members(target.type, "Count") else "Length"
    return convert(body, body.read(member_of(body, target, name, node.start), node), INT, node)


def array_index(body: Body, value: tree.Node, at: int, role: str = "an index") -> tree.Node:
    """C# takes any integer as an array's index or size."""
    if not conversion(body, value, INT, at):
        for wide in (LONG, ULONG):
            if conversion(body, value, wide, at):
                return body.call_library("Arithmetic", "Index", [convert(body, value, wide, at)], at)
    return convert(body, value, INT, at, role)


def element(body: Body, target: tree.Node, given: Sequence[Given], at: int) -> tree.Node:
    type = target.type
    grid = type if isinstance(type, DeclaredType) and type.rank else None
    if not (grid or type is STRING or isinstance(type, ArrayType)):
        return _indexer(body, target, given, at)
    rank = grid.rank if grid else 1
    if len(given) != rank:
        hint = "write a[i, j] for T[,] and a[i][j] for T[][]"
        raise body.error(at, Code.ARGUMENTS, f"{type} takes {rank} in one [ ], not {len(given)} indices", hint)
    indices = [array_index(body, argument.value, argument.at) for argument in given]
    if not grid:
        return tree.Element(type.element if isinstance(type, ArrayType) else CHAR, target, indices[0], at)
    is_plain = isinstance(target, (tree.Local, tree.Static)) and all(_is_pure(index) for index in indices)
    first, again = (target, target) if is_plain else _twice(body, target)
    return tree.Element(
        grid.arguments[0], items_of(body, first, at), call_method(body, again, "Offset", indices, at), at
    )


def items_of(body: Body, grid: tree.Node, at: int) -> tree.Node:
    assert isinstance(grid.type, DeclaredType)
    items = next(field for field in body.world.instance_fields(grid.type) if field.name == "Items")
    return tree.FieldOf(body.world.declared_type(items), grid, items, at)


def _is_pure(value: tree.Node) -> bool:
    if isinstance(value, tree.Operation):
        return all(_is_pure(part) for part in value.operands)
    if isinstance(value, (tree.Part, tree.FieldOf)):
        return _is_pure(value.target)
    return isinstance(value, (tree.Constant, tree.Local, tree.Static))


def _indexer(body: Body, target: tree.Node, given: Sequence[Given], at: int) -> tree.Node:
    members = visible(body, body.world.members(target.type, ".index"), at)
    by_getter = {member.getter: member for member in members if isinstance(member, Property) and member.getter}
    if not by_getter:
        hint = ""
        if body.world.element_type(target.type):
            hint = "add .ToList() first" if library_type(target.type, "IEnumerable") else "use foreach or .ToList()"
        raise body.error(at, Code.MISUSE, f"{target.type} can't be indexed with [ ]", hint)
    match = best_match(body, list(by_getter), given, (), at)
    if match is None or match.positions != list(range(len(match.signature.parameters))) or match.is_expanded:
        if match:
            raise body.error(at, Code.ARGUMENTS, "give all of an indexer's arguments, in their order")
        raise no_match(body, list(by_getter), given, (), at)
    return property_access(body, by_getter[match.method], [target, *(build() for build in match.builds if build)], at)
