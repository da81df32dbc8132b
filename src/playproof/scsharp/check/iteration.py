"""Goes through the items of a collection: arrays and strings by index, the library's types by their cursor."""

from collections.abc import Callable

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body
from playproof.scsharp.check.numbers import arithmetic
from playproof.scsharp.check.types import INT, STRING, VOID, ArrayType
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes


def each_item(
    body: Body,
    source: tree.Node,
    node: nodes.Node,
    visit: Callable[[tree.Node], tree.Node],
    end: tree.Label | None = None,
) -> tree.Node:
    world, type, at = body.world, source.type, node.start
    element = world.element_type(type)
    if element is None:
        hint = "count with a for loop instead" if type is INT else "go through an array or a List"
        raise body.error(node, Code.MISUSE, f"foreach needs a collection, not {type}", hint)
    setup: list[tree.Node] = []
    source = body.keep(source, setup)
    end = end or tree.Label()
    item: tree.Node
    if type is STRING or isinstance(type, ArrayType):
        index = body.temporary(INT)
        index.variable.is_reassigned = True
        setup.append(tree.store(index, tree.integer(0)))
        has_more = arithmetic(body, "<", index, body.keep(tree.Length(INT, source, at), setup), INT, at)
        item = tree.Element(element, source, index, at)
        advance = [tree.store(index, arithmetic(body, "+", index, tree.integer(1), INT, at))]
    else:
        begin, step = (world.function(world.methods(type, name)[0]) for name in ("Begin", "Next"))
        cursor, item = body.temporary(begin.result), body.temporary(element)
        cursor.variable.is_reassigned = item.variable.is_reassigned = True
        setup.append(tree.store(cursor, body.call(begin, [source], at)))
        outputs = tree.Reference(cursor.type, cursor, is_out=False), tree.Reference(element, item, is_out=True)
        has_more, advance = body.call(step, [source, *outputs], at), []
    one_pass = tree.Block(VOID, [tree.when(tree.negated(has_more), tree.Jump(VOID, end)), visit(item), *advance])
    return tree.Block(VOID, [*setup, tree.Loop(VOID, one_pass, at, is_counted=True)], label=end)
