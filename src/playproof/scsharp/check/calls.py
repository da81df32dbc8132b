"""Binds calls and their arguments, including the few that the compiler handles itself."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.assertions import assertion
from playproof.scsharp.check.assignment import is_discard
from playproof.scsharp.check.body import Body, Build, Pending, binds
from playproof.scsharp.check.conversions import convert, settled, typed
from playproof.scsharp.check.groups import MethodGroup
from playproof.scsharp.check.names import bind_member, is_declared
from playproof.scsharp.check.overloads import Given
from playproof.scsharp.check.places import assignable
from playproof.scsharp.check.strings import formatted
from playproof.scsharp.check.types import BOOL, UNTYPED, DelegateType, Type
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import nodes

_TAKE_FORMATS = {
    ("String", "Format"),
    ("Console", "Write"),
    ("Console", "WriteLine"),
    ("StringBuilder", "AppendFormat"),
}


class OutVariable(Pending):
    """`out var x` or `out _`, which takes the parameter's type."""

    local: tree.Local

    def describe(self) -> str:
        return "out var"

    def conversion(self, body: Body, target: Type) -> Build | None:
        def build() -> tree.Node:
            self.local.type = self.local.variable.type = target
            return tree.Reference(target, self.local, is_out=True)

        return build


def arguments_of(body: Body, arguments: Sequence[nodes.Argument]) -> list[Given]:
    return [Given(_argument(body, argument), argument.start, argument.name, argument.mode) for argument in arguments]


def _argument(body: Body, argument: nodes.Argument) -> tree.Node:
    node = argument.value
    if not argument.mode:
        return body.value(node)
    if argument.mode == "out" and (isinstance(node, nodes.Declared) or is_discard(body, node)):
        written = node.type if isinstance(node, nodes.Declared) and not nodes.is_var(node.type) else None
        type = body.type(written) if written else UNTYPED
        is_named = isinstance(node, nodes.Declared) and node.name != "_"
        local = (
            body.declare(node.name, type, node.start)
            if isinstance(node, nodes.Declared) and is_named
            else body.temporary(type)
        )
        return tree.Reference(type, local, is_out=True) if written else OutVariable(UNTYPED, local)
    place = assignable(body, node, by_reference=True)
    return tree.Reference(place.type, place, argument.mode == "out")


@binds(nodes.Call)
def _call(body: Body, node: nodes.Call) -> tree.Node:
    callee = node.callee
    if isinstance(callee, nodes.Name) and callee.name in _SPECIAL and not is_declared(body, callee.name):
        return _SPECIAL[callee.name](body, node)
    if isinstance(callee, nodes.Member) and isinstance(callee.target, nodes.Name) and callee.target.name == "object":
        return _OF_OBJECT.get(callee.name, _no_object)(body, node)
    target = bind_member(body, callee, is_called=True) if isinstance(callee, nodes.Member) else body.bind(callee)
    if isinstance(target, MethodGroup):
        return _rewritten(body, target, node.arguments) or target.call(body, arguments_of(body, node.arguments))
    delegate = settled(body, body.read(target, callee), callee)
    type = delegate.type
    if not isinstance(type, DelegateType):
        raise body.error(callee, Code.MISUSE, f"'{body.quote(callee)}' is {type}, not a function")
    if len(node.arguments) != len(type.parameters) or any(argument.mode for argument in node.arguments):
        raise body.error(node, Code.ARGUMENTS, f"'{body.quote(callee)}' is {type}, and doesn't take these arguments")
    pairs = zip(node.arguments, type.parameters, strict=True)
    values = [convert(body, body.value(argument.value), parameter, argument) for argument, parameter in pairs]
    return tree.Invoke(type.result, delegate, values, node.start)


def _rewritten(body: Body, group: MethodGroup, arguments: Sequence[nodes.Argument]) -> tree.Node | None:
    """Library calls whose C# signatures need `object` or `Type`."""
    if not group.methods or not arguments:
        return None
    owner, first = group.methods[0].owner.library_name, arguments[0].value
    if owner == "Enum" and isinstance(first, nodes.TypeOf):
        group.type_arguments = [body.type(first.type)]
        return group.call(body, arguments_of(body, arguments[1:]))
    if (owner, group.name) not in _TAKE_FORMATS:
        return None
    if isinstance(first, nodes.Member) and first.name == "InvariantCulture" and len(arguments) > 1:
        arguments = arguments[1:]
        first = arguments[0].value
    if not isinstance(first, (nodes.Literal, nodes.Name)) or (owner == "Console" and len(arguments) == 1):
        return None
    format = body.bind(first)
    if not (isinstance(format, tree.Constant) and isinstance(format.value, str)):
        return None
    text = formatted(body, format.value, arguments[1:], first.start)
    if owner == "StringBuilder":
        group.methods = body.world.methods(group.methods[0].owner, "Append")
    return text if owner == "String" else group.call(body, [Given(text, first.start)])


def _name_of(body: Body, node: nodes.Call) -> tree.Node:
    named = node.arguments[0].value if len(node.arguments) == 1 else None
    if not isinstance(named, (nodes.Name, nodes.Member)):
        raise body.error(node, Code.ARGUMENTS, "nameof takes one name")
    return tree.text(named.name)


def _same_object(body: Body, node: nodes.Call) -> tree.Node:
    if len(node.arguments) == 2:
        first = typed(body, node.arguments[0].value)
        if first.type.is_reference:
            second = convert(body, body.value(node.arguments[1].value), first.type, node.arguments[1])
            return tree.Operation(BOOL, "ref.eq", [first, second])
    raise body.error(node, Code.ARGUMENTS, "ReferenceEquals takes two objects of one class")


def _equal(body: Body, node: nodes.Call) -> tree.Node:
    values = [body.value(argument.value) for argument in node.arguments]
    if len(values) == 1 and body.this:
        values.insert(0, body.use(body.this, node.start))
    types = {value.type.key: value.type for value in values if value.type is not UNTYPED}
    if len(values) != 2 or len(types) != 1:
        raise body.error(node, Code.ARGUMENTS, "Equals takes two values of one type")
    (type,) = types.values()
    return body.call_library("Values", "Equal", [convert(body, v, type, node) for v in values], node.start, type)


def _no_object(body: Body, node: nodes.Call) -> tree.Node:
    raise body.unsupported(node, "object")


_OF_OBJECT = {"ReferenceEquals": _same_object, "Equals": _equal}
_SPECIAL = {"Assert": assertion, "nameof": _name_of, **_OF_OBJECT}
