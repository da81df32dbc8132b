"""Binds calls and their arguments, including the few that the compiler handles itself."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.assertions import assertion
from playproof.scsharp.check.assignment import is_discard
from playproof.scsharp.check.body import Body, binds
from playproof.scsharp.check.conversions import convert, converts, settled
from playproof.scsharp.check.groups import MethodGroup, OutVariable
from playproof.scsharp.check.names import bind_member, is_declared
from playproof.scsharp.check.overloads import Given
from playproof.scsharp.check.places import assignable
from playproof.scsharp.check.strings import as_text, formatted, shown
from playproof.scsharp.check.symbols import DeclaredType, enum_of
from playproof.scsharp.check.types import (
    BOOL,
    CHAR,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    STRING,
    UNTYPED,
    DelegateType,
    Type,
    non_nullable,
)
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.syntax import nodes

_TAKE_FORMATS = {
    ("String", "Format"),
    ("Console", "Write"),
    ("Console", "WriteLine"),
    ("StringBuilder", "AppendFormat"),
}
_PRINT_ONE_VALUE = {("Console", "Write"), ("Console", "WriteLine"), ("StringBuilder", "Append")}
_PRINTED_TYPES = (STRING, BOOL, CHAR, INT, LONG, FLOAT, DOUBLE)
_MOST_ARGUMENTS = {("String", "Concat"): 3, ("String", "Join"): 5}
"""How many the library's overloads take, when they are of mixed types."""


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
        return _call_group(body, target, node.arguments)
    delegate = settled(body, body.read(target, callee), callee)
    type = delegate.type
    if not isinstance(type, DelegateType):
        raise body.error(callee, Code.MISUSE, f"'{body.quote(callee)}' is {type}, not a function")
    if len(node.arguments) != len(type.parameters) or any(argument.mode for argument in node.arguments):
        raise body.error(node, Code.ARGUMENTS, f"'{body.quote(callee)}' is {type}, and doesn't take these arguments")
    if named := next((argument for argument in node.arguments if argument.name), None):
        raise body.unsupported(named, "named-delegate-argument")
    pairs = zip(node.arguments, type.parameters, strict=True)
    values = [convert(body, body.value(argument.value), parameter, argument) for argument, parameter in pairs]
    return tree.Invoke(type.result, delegate, values, node.start)


def _call_group(body: Body, group: MethodGroup, arguments: Sequence[nodes.Argument]) -> tree.Node:
    """Also stands in for the library's overloads whose C# signatures need `object` or `Type`."""
    method = group.methods[0].owner.library_name if group.methods else "", group.name
    if method[0] == "Enum" and arguments and isinstance(first := arguments[0].value, nodes.TypeOf):
        group.type_arguments, arguments = [body.type(first.type)], arguments[1:]
    if method == ("", "Cast") and group.receiver and len(group.type_arguments) == 1:
        element = body.world.element_type(group.receiver.type)
        if element and _unboxes(element, group.type_arguments[0]):
            group.type_arguments = [element, *group.type_arguments]
    if method in _TAKE_FORMATS and len(arguments) > 1 and getattr(arguments[0].value, "name", "") == "InvariantCulture":
        arguments = arguments[1:]
    given = arguments_of(body, arguments)
    if any(argument.name or argument.mode for argument in given):
        return group.call(body, given)
    if method in _PRINT_ONE_VALUE and len(given) == 1:
        given[0].value = _as_printed(body, given[0])
    elif method in _TAKE_FORMATS and (format := _constant_format(given)) is not None:
        values = [shown(body, argument.value, node) for argument, node in zip(given[1:], arguments[1:], strict=True)]
        text = formatted(body, format, values, given[0].at)
        if method[0] == "String":
            return text
        if method[0] == "StringBuilder":
            group.methods = body.world.methods(group.methods[0].owner, "Append")
        given = [Given(text, given[0].at)]
    elif len(given) > _MOST_ARGUMENTS.get(method, len(given)):
        for argument, node in zip(given, arguments, strict=True):
            argument.value = as_text(body, shown(body, argument.value, node), argument.at)
    return group.call(body, given)


def _unboxes(source: Type, target: Type) -> bool:
    """Whether .NET's `Cast` turns the one into the other, which it doesn't for two kinds of number."""
    first, second = (enum.underlying if (enum := enum_of(type)) else type for type in (source, target))
    return source.key != target.key and (first is second or non_nullable(source).key == non_nullable(target).key)


def _as_printed(body: Body, argument: Given) -> tree.Node:
    """C# prefers a type's own conversion to its `ToString`, since that only fits the overload for `object`."""
    value = argument.value
    if isinstance(value.type, DeclaredType) and value.type.context.unit.is_user:
        for type in _PRINTED_TYPES:
            if converts(body, value.type, type):
                return convert(body, value, type, argument.at)
    return value


def _constant_format(given: Sequence[Given]) -> str | None:
    format = given[0].value if given else None
    return format.value if isinstance(format, tree.Constant) and isinstance(format.value, str) else None


def _name_of(body: Body, node: nodes.Call) -> tree.Node:
    named = node.arguments[0].value if len(node.arguments) == 1 else None
    if not isinstance(named, (nodes.Name, nodes.Member)):
        raise body.error(node, Code.ARGUMENTS, "nameof takes one name")
    _look_up(body, named)
    return tree.text(named.name)


def _look_up(body: Body, node: nodes.Name | nodes.Member) -> None:
    """Raises if the name means nothing. It is never evaluated, so a member needs no object."""
    first: nodes.Expression = node
    while isinstance(first, nodes.Member):
        first = first.target
    try:
        with body.changed(observe=None):
            body.bind(node)
    except CompileError as problem:
        is_known = isinstance(first, nodes.Name) and is_declared(body, first.name)
        unknown = (Code.UNKNOWN_MEMBER,) if is_known else (Code.UNKNOWN_MEMBER, Code.UNKNOWN_NAME)
        if any(diagnostic.code in unknown for diagnostic in problem.diagnostics):
            raise


def _same_object(body: Body, node: nodes.Call) -> tree.Node:
    values = [body.value(argument.value) for argument in node.arguments]
    type = next((value.type for value in values if value.type is not UNTYPED), UNTYPED)
    if len(values) == 2 and type.is_reference:
        pairs = zip(values, node.arguments, strict=True)
        return tree.Operation(BOOL, "i32.eq", [convert(body, value, type, argument) for value, argument in pairs])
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
