"""Binds new arrays, `{ a, b }` and `[a, b, ..c]`."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Build, binds
from playproof.scsharp.check.conversions import common_type, conversion, convert, expect, mismatch, typed
from playproof.scsharp.check.creation import construct
from playproof.scsharp.check.groups import call_method
from playproof.scsharp.check.indexing import array_index, items_of
from playproof.scsharp.check.inference import Items
from playproof.scsharp.check.iteration import each_item
from playproof.scsharp.check.numbers import number_in
from playproof.scsharp.check.symbols import DeclaredType, library_type
from playproof.scsharp.check.types import UNTYPED, ArrayType, Type
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes


def initial_value(body: Body, node: nodes.Expression, type: Type, name: str) -> tree.Node:
    """What follows the `=` of a declaration."""
    rank = 1 if isinstance(type, ArrayType) else type.rank if isinstance(type, DeclaredType) else 0
    if not (rank and isinstance(node, nodes.Initializer)):
        return expect(body, node, type, f"the value for '{name}'")
    lengths, items = _flatten(body, node, rank)
    return _filled(
        body, type, lengths, [expect(body, item, type.arguments[0], "an item") for item in items], node.start
    )


def _flatten(body: Body, node: nodes.Initializer, rank: int) -> tuple[list[int], list[nodes.Expression]]:
    lengths, items = [len(node.items)], node.items
    for _ in range(rank - 1):
        rows = []
        for row in items:
            if not isinstance(row, nodes.Initializer):
                raise body.error(row, Code.MISUSE, "expected a row of items in '{ }'")
            rows.append(row)
            if len(row.items) != len(rows[0].items):
                message = f"this row has {len(row.items)} items, but the first has {len(rows[0].items)}"
                raise body.error(row, Code.MISUSE, message)
        lengths.append(len(rows[0].items) if rows else 0)
        items = [item for row in rows for item in row.items]
    return lengths, items


def _empty(body: Body, type: Type, lengths: Sequence[tree.Node], at: int) -> tree.Node:
    if isinstance(type, ArrayType):
        return tree.NewArray(type, lengths[0], at)
    return body.call(body.world.function(body.world.methods(type, ".new")[0]), lengths, at)


def _filled(body: Body, type: Type, lengths: Sequence[int], items: Sequence[tree.Node], at: int) -> tree.Node:
    if isinstance(type, ArrayType):
        return tree.ArrayOf(type, items, at)
    setup: list[tree.Node] = []
    grid = body.keep(_empty(body, type, [tree.integer(length) for length in lengths], at), setup)
    storage = items_of(body, grid, at)
    return tree.after([*setup, tree.store(storage, tree.ArrayOf(storage.type, items, at))], grid)


@binds(nodes.NewArray)
def _new_array(body: Body, node: nodes.NewArray) -> tree.Node:
    element = body.type(node.element) if node.element else None
    sizes = [array_index(body, body.value(size), size.start, "an array's size") for size in node.sizes]
    if any((number_in(size) or 0) < 0 for size in sizes):
        raise body.error(node, Code.CONSTANT, "an array's size can't be negative")
    lengths, items = _flatten(body, node.initializer, node.rank) if node.initializer else ([], [])
    values = [body.value(item) for item in items]
    element = element or common_type(body, values)
    if element is None:
        raise body.error(node, Code.CONVERSION, "these items have no type in common", "write new T[] { ... }")
    type = body.world.array_of(element, node.rank, body.context, node.start)
    if not node.initializer:
        return _empty(body, type, sizes, node.start)
    if sizes and [number_in(size) for size in sizes] != lengths:
        raise body.error(node, Code.CONSTANT, "the size isn't the number of items", "leave the brackets empty")
    converted = [convert(body, value, element, item, "an item") for value, item in zip(values, items, strict=True)]
    return _filled(body, type, lengths, converted, node.start)


class CollectionLiteral(Items):
    node: nodes.Collection
    values: Sequence[tree.Node]

    def describe(self) -> str:
        return "a collection in [ ]"

    def element_values(self, body: Body) -> Sequence[tree.Node]:
        return [
            tree.Default(body.world.element_type(value.type) or UNTYPED) if isinstance(item, nodes.Spread) else value
            for item, value in zip(self.node.items, self.values, strict=True)
        ]

    def _element(self, body: Body, target: Type) -> Type | None:
        is_built_by_adding = any(library_type(target, name) for name in ("List", "HashSet", "SortedSet", "IEnumerable"))
        is_empty_one = not self.values and isinstance(target, DeclaredType) and not target.rank
        fits = isinstance(target, ArrayType) or is_built_by_adding or is_empty_one
        return body.world.element_type(target) if fits else None

    def conversion(self, body: Body, target: Type) -> Build | None:
        element = self._element(body, target)
        if element and all(conversion(body, value, element, 0) for value in self.element_values(body)):
            return lambda: self._build(body, target, element)
        return None

    def explain(self, body: Body, target: Type) -> None:
        element = self._element(body, target)
        for item, value in zip(self.node.items, self.element_values(body), strict=True):
            if element and not conversion(body, value, element, 0):
                raise mismatch(body, value, element, item.start, "an item")

    def _build(self, body: Body, target: Type, element: Type) -> tree.Node:
        at, pairs = self.node.start, list(zip(self.node.items, self.values, strict=True))
        is_array = isinstance(target, ArrayType)
        if is_array and not any(isinstance(item, nodes.Spread) for item, _ in pairs):
            return tree.ArrayOf(target, [convert(body, value, element, item) for item, value in pairs], at)
        needs_list = is_array or library_type(target, "IEnumerable")
        setup: list[tree.Node] = []
        built = body.keep(
            construct(body, body.world.library_type("List", element) if needs_list else target, [], at), setup
        )

        def add(value: tree.Node) -> tree.Node:
            return call_method(body, built, "Add", [convert(body, value, element, at)], at)

        setup += [each_item(body, v, item, add) if isinstance(item, nodes.Spread) else add(v) for item, v in pairs]
        result = call_method(body, built, "ToArray", [], at) if is_array else convert(body, built, target, at)
        return tree.after(setup, result)


@binds(nodes.Collection)
def _collection(body: Body, node: nodes.Collection) -> tree.Node:
    values = []
    for item in node.items:
        values.append(typed(body, item.source) if isinstance(item, nodes.Spread) else body.value(item))
        if isinstance(item, nodes.Spread) and not body.world.element_type(values[-1].type):
            raise body.error(item, Code.MISUSE, f"'..' needs a collection, not {values[-1].type}")
    return CollectionLiteral(UNTYPED, node, values)
