"""Chooses what a unary or binary operator does for the types of its operands."""

from collections.abc import Callable, Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Pending, binds
from playproof.scsharp.check.constants import COMPARISONS
from playproof.scsharp.check.conversions import cast_to, conversion, convert, describe, expect, tuple_parts
from playproof.scsharp.check.numbers import arithmetic, number_in, unary_arithmetic
from playproof.scsharp.check.overloads import Given, best_match, build_call
from playproof.scsharp.check.strings import concatenate
from playproof.scsharp.check.symbols import DeclaredType, enum_of
from playproof.scsharp.check.types import (
    BOOL,
    CHAR,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    STRING,
    UINT,
    ULONG,
    UNTYPED,
    DelegateType,
    NullableType,
    Primitive,
    TupleType,
    as_number,
    non_nullable,
    nullable,
)
from playproof.scsharp.check.values import AnyDefault, Null
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.syntax import nodes

_INTEGERS = (INT, UINT, LONG, ULONG)
_NUMBERS = (*_INTEGERS, FLOAT, DOUBLE)
_SHIFTS = ("<<", ">>", ">>>")
_BITWISE = ("&", "|", "^")
_EQUALITY = ("==", "!=")
_ON_DELEGATES = {"+": "Add", "-": "Remove", "==": "Equal", "!=": "Equal"}


@binds(nodes.Binary)
def _binary(body: Body, node: nodes.Binary) -> tree.Node:
    symbol, at = node.operator, node.operator_start
    if symbol in ("&&", "||"):
        sides = [expect(body, side, BOOL, f"an operand of {symbol}") for side in (node.left, node.right)]
        if all(isinstance(side, tree.Constant) for side in sides):
            return arithmetic(body, symbol[0], sides[0], sides[1], BOOL, at)
        return tree.all_of(sides) if symbol == "&&" else tree.any_of(sides)
    left, right = body.value(node.left), body.value(node.right)
    return _coalesce(body, left, right, node) if symbol == "??" else binary(body, symbol, left, right, at)


def binary(body: Body, symbol: str, left: tree.Node, right: tree.Node, at: int) -> tree.Node:
    if result := _numeric(body, symbol, left, right, at) if as_number(left.type) and as_number(right.type) else None:
        return result
    if isinstance(left, AnyDefault) or isinstance(right, AnyDefault):
        if symbol not in _EQUALITY:
            raise body.error(at, Code.OPERATOR, f"'{symbol}' doesn't work on 'default'", "write the value itself")
        other = right.type if isinstance(left, AnyDefault) else left.type
        if other is not UNTYPED:
            left, right = convert(body, left, other, at), convert(body, right, other, at)
    result = user_operator(body, symbol, [left, right], at) or _built_in(body, symbol, left, right, at)
    if result is None:
        raise _no_operator(body, symbol, left, right, at)
    return result


def user_operator(body: Body, symbol: str, operands: Sequence[tree.Node], at: int) -> tree.Node | None:
    holders = {o.type.key: o.type for o in operands if isinstance(o.type, DeclaredType)}
    methods = [method for holder in holders.values() for method in body.world.methods(holder, f"operator {symbol}")]
    given = [Given(operand, at) for operand in operands]
    match = best_match(body, methods, given, (), at)
    return build_call(body, match, given, None, at) if match else None


def _built_in(body: Body, symbol: str, left: tree.Node, right: tree.Node, at: int) -> tree.Node | None:
    if symbol == "+" and STRING in (left.type, right.type):
        return concatenate(body, left, right, at)
    if symbol in _EQUALITY and (isinstance(left, Null) or isinstance(right, Null)):
        other = right if isinstance(left, Null) else left
        if other.type is UNTYPED:
            return tree.Constant(BOOL, symbol == "==") if isinstance(other, Null) else None
        present = tree.has_value(other)
        return _as_asked(symbol, tree.after([other], tree.FALSE) if present is tree.TRUE else tree.negated(present))
    if isinstance(left.type, DelegateType) and symbol in _ON_DELEGATES:
        operands = [left, convert(body, right, left.type, at)]
        result = body.call_library("Delegates", _ON_DELEGATES[symbol], operands, at, left.type)
        return tree.negated(result) if symbol == "!=" else result
    if symbol in _EQUALITY and (test := _compared_with_truth(left, right)):
        return _as_asked(symbol, test)
    if isinstance(left.type, NullableType) or isinstance(right.type, NullableType):
        return _lifted(body, symbol, left, right, at)
    if enum_of(left.type) or enum_of(right.type):
        return _enum(body, symbol, left, right, at)
    if left.type is BOOL and right.type is BOOL:
        return arithmetic(body, symbol, left, right, BOOL, at) if symbol in (*_BITWISE, *_EQUALITY) else None
    if symbol in _EQUALITY and (equal := _equality(body, left, right, at)):
        return _as_asked(symbol, equal)
    return None if UNTYPED in (left.type, right.type) else _numeric(body, symbol, left, right, at)


def _as_asked(symbol: str, equal: tree.Node) -> tree.Node:
    return equal if symbol == "==" else tree.negated(equal)


def _compared_with_truth(left: tree.Node, right: tree.Node) -> tree.Node | None:
    """`left == true` as a plain condition, through which flow analysis sees what an `out` argument assigns."""
    if not (isinstance(right, tree.Constant) and right.type is BOOL):
        return None
    test = left if left.type is BOOL else _condition_or(left, tree.negated(right))
    return test and (test if right.value else tree.negated(test))


def _condition_or(value: tree.Node, when_null: tree.Node) -> tree.Node | None:
    """For `a?.Test()`, the condition that gives `when_null` where that gives null."""
    if isinstance(value, tree.Block) and value.value and not value.variables:
        inner = _condition_or(value.value, when_null)
        return inner and tree.after(value.statements, inner)
    if isinstance(value, tree.Choose) and len(value.arms) == 1 and isinstance(value.otherwise, tree.Default):
        present, result = value.arms[0]
        if isinstance(result, tree.Compose) and result.type.key == "bool?" and result.parts[0] is tree.TRUE:
            return tree.Choose(BOOL, [(present, result.parts[1])], when_null)
    return None


def _promoted(body: Body, operands: Sequence[tree.Node], choices: Sequence[Primitive]) -> Primitive | None:
    first = operands[0].type
    if isinstance(first, Primitive) and first is operands[-1].type and first in choices:
        return first
    found = next((t for t in choices if all(conversion(body, operand, t, 0) for operand in operands)), None)
    are_integers = all(isinstance(operand.type, Primitive) and operand.type.bits for operand in operands)
    return None if found and found.is_real and are_integers else found


def _numeric(body: Body, symbol: str, left: tree.Node, right: tree.Node, at: int) -> tree.Node | None:
    if symbol in _SHIFTS:
        type = _promoted(body, [left], _INTEGERS) if conversion(body, right, INT, at) else None
    else:
        type = _promoted(body, [left, right], _INTEGERS if symbol in _BITWISE else _NUMBERS)
    if type is None:
        return None
    left, right = convert(body, left, type, at), convert(body, right, INT if symbol in _SHIFTS else type, at)
    return arithmetic(body, symbol, left, right, type, at)


def _enum(body: Body, symbol: str, left: tree.Node, right: tree.Node, at: int) -> tree.Node | None:
    enum = enum_of(left.type) or enum_of(right.type)
    assert enum
    number = enum.underlying
    are_enums = all(conversion(body, side, enum, at) for side in (left, right))
    offset = right if left.type is enum else left
    is_offset = conversion(body, offset, number, at) and symbol in ("+", "-")
    if not is_offset and not (are_enums and (symbol in COMPARISONS or symbol in (*_BITWISE, "-"))):
        return None
    result = binary(body, symbol, cast_to(body, left, number, at), cast_to(body, right, number, at), at)
    if symbol in COMPARISONS:
        return result
    return cast_to(body, result, number if symbol == "-" and not is_offset else enum, at)


def _equality(body: Body, left: tree.Node, right: tree.Node, at: int) -> tree.Node | None:
    type = left.type
    if type is STRING and right.type is STRING:
        if isinstance(left, tree.Constant) and isinstance(right, tree.Constant):
            return tree.Constant(BOOL, left.value == right.value)
        return body.call_library("String", "Equals", [left, right], at)
    for record in (type, right.type):
        has_operator = isinstance(record, DeclaredType) and record.is_record and not record.is_anonymous
        if has_operator and all(conversion(body, side, record, at) for side in (left, right)):
            sides = [convert(body, side, record, at) for side in (left, right)]
            return body.call_library("Values", "Equal", sides, at, record)
    if isinstance(type, TupleType) or isinstance(right.type, TupleType):
        setup: list[tree.Node] = []
        lefts, rights = (_kept_parts(body, side, setup) for side in (left, right))
        if len(lefts) != len(rights):
            return None
        pairs = zip(lefts, rights, strict=True)
        return tree.after(setup, tree.all_of([convert(body, binary(body, "==", a, b, at), BOOL, at) for a, b in pairs]))
    is_same_class = type.is_reference and type.key == right.type.key
    return tree.Operation(BOOL, "i32.eq", [left, right]) if is_same_class else None


def _kept_parts(body: Body, value: tree.Node, setup: list[tree.Node]) -> list[tree.Node]:
    return [part if part.type is UNTYPED else body.keep(part, setup) for part in tuple_parts(body, value, setup)]


def _lift(
    body: Body, operands: Sequence[tree.Node], apply: Callable[..., tree.Node], at: int, symbol: str
) -> tree.Node:
    """Applies an operator to the values inside nullable operands."""
    setup: list[tree.Node] = []
    kept = [body.keep(operand, setup) for operand in operands]
    present = [tree.has_value(k) if isinstance(k.type, NullableType) else tree.TRUE for k in kept]
    inner = [tree.Part(k.type.inner, k, 1) if isinstance(k.type, NullableType) else k for k in kept]
    result = apply(*inner)
    absent: tree.Node = tree.FALSE
    if symbol in _EQUALITY:
        absent = arithmetic(body, symbol, present[0], present[1], BOOL, at)
    elif symbol not in COMPARISONS:
        if result.type is BOOL and symbol in ("&", "|"):
            name = "And" if symbol == "&" else "Or"
            both = [convert(body, k, nullable(BOOL), at) for k in kept]
            return tree.after(setup, body.call_library("Arithmetic", name, both, at))
        result = convert(body, result, nullable(result.type), at)
        absent = tree.Default(result.type)
    return tree.after(setup, tree.Choose(result.type, [(tree.all_of(present), result)], absent))


def _lifted(body: Body, symbol: str, left: tree.Node, right: tree.Node, at: int) -> tree.Node | None:
    if UNTYPED in (left.type, right.type):
        type = right.type if left.type is UNTYPED else left.type
        left, right = convert(body, left, type, at), convert(body, right, type, at)
    return _lift(body, [left, right], lambda a, b: binary(body, symbol, a, b, at), at, symbol)


def _no_operator(body: Body, symbol: str, left: tree.Node, right: tree.Node, at: int) -> CompileError:
    types, hint = (left.type, right.type), ""
    for side in (left, right):
        if isinstance(side, Pending):
            side.explain(body, BOOL)
    if STRING in types and CHAR in types:
        hint = "a char is written 'a' and a string \"a\"; use one kind on both sides"
    elif types == (STRING, STRING) and symbol in COMPARISONS:
        hint = f"write string.Compare(a, b) {symbol} 0"
    elif any(enum_of(type) for type in types):
        hint = "cast the enum to int, or the number to the enum"
    elif all(as_number(type) for type in types):
        hint = "cast both sides to the same integer type"
    elif symbol in _EQUALITY and left.type.key == right.type.key:
        hint = "compare structs with a.Equals(b), or declare a 'record struct'"
    return body.error(at, Code.OPERATOR, f"'{symbol}' doesn't work on {describe(left)} and {describe(right)}", hint)


def _coalesce(body: Body, left: tree.Node, right: tree.Node, node: nodes.Binary) -> tree.Node:
    if isinstance(left, Null):
        return right
    if right.type is BOOL and (test := _condition_or(left, right)):
        return test
    if not (left.type.is_reference or isinstance(left.type, NullableType)):
        if body.context.type_arguments and left.type is not UNTYPED:
            return left
        raise body.error(node.operator_start, Code.OPERATOR, f"{describe(left)} is never null, so '??' doesn't apply")
    setup: list[tree.Node] = []
    kept = body.keep(left, setup)
    inner = non_nullable(left.type)
    present = kept if left.type.is_reference else tree.Part(inner, kept, 1)
    type = next((t for t in (inner, left.type) if conversion(body, right, t, node.start)), right.type)
    if type is UNTYPED or not conversion(body, present, type, node.start):
        type = inner
    arm = tree.has_value(kept), convert(body, present, type, node.left)
    return tree.after(setup, tree.Choose(type, [arm], convert(body, right, type, node.right)))


@binds(nodes.Unary)
def _unary(body: Body, node: nodes.Unary) -> tree.Node:
    if node.operator == "^":
        raise body.unsupported(node, "range")
    operand = body.value(node.operand)
    if node.operator == "-" and isinstance(node.operand, nodes.Literal) and body.quote(node.operand).isdigit():
        # The lowest int and long are written as the negation of a number that is one too large.
        for type in (INT, LONG):
            if number_in(operand) == -type.lowest:
                return tree.Constant(type, type.lowest)
    return unary(body, node.operator, operand, node.start)


def unary(body: Body, symbol: str, operand: tree.Node, at: int) -> tree.Node:
    if result := user_operator(body, symbol, [operand], at):
        return result
    if isinstance(operand.type, NullableType):
        return _lift(body, [operand], lambda inner: unary(body, symbol, inner, at), at, symbol)
    if symbol == "!":
        return tree.negated(convert(body, operand, BOOL, at, "the operand of !"))
    if symbol == "~" and (enum := enum_of(operand.type)):
        with body.changed(overflow="unchecked"):
            return cast_to(body, unary(body, symbol, cast_to(body, operand, enum.underlying, at), at), enum, at)
    choices = {"~": _INTEGERS, "-": (INT, LONG, FLOAT, DOUBLE)}.get(symbol, _NUMBERS)
    type = None if operand.type is UNTYPED else _promoted(body, [operand], choices)
    if type is None:
        raise body.error(at, Code.OPERATOR, f"'{symbol}' doesn't work on {describe(operand)}")
    return unary_arithmetic(body, symbol, convert(body, operand, type, at), type, at)
