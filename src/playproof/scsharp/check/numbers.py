"""Arithmetic and conversions on numbers whose types are settled."""

import math

from playproof.scsharp.check import constants, tree
from playproof.scsharp.check.body import Body
from playproof.scsharp.check.types import BOOL, DOUBLE, INT, LONG, Primitive, widens
from playproof.scsharp.diagnostics import Code

_INSTRUCTIONS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "div",
    "%": "rem",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "shl",
    ">>": "shr",
    ">>>": "shr_u",
    "==": "eq",
    "!=": "ne",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
}
_DEPENDS_ON_SIGN = frozenset({"/", "%", ">>", "<", "<=", ">", ">="})
_CHECKED = {"+": "Add", "-": "Subtract", "*": "Multiply"}
_NARROWING = {(8, True): "i32.extend8_s", (16, True): "i32.extend16_s"}


def number_in(value: tree.Node) -> int | float | None:
    return value.value if isinstance(value, tree.Constant) and isinstance(value.value, (int, float)) else None


def integer_constant(body: Body, exact: int, type: Primitive, at: int) -> tree.Constant:
    wrapped = constants.wrap(exact, type)
    if wrapped != exact and body.overflow != "unchecked":
        hint = "use a larger type, or wrap it in unchecked(...) to let it wrap around"
        raise body.error(at, Code.CONSTANT, f"the constant {exact} doesn't fit in {type}", hint)
    return tree.Constant(type, wrapped)


def convert_number(body: Body, value: tree.Node, source: Primitive, target: Primitive, at: int) -> tree.Node:
    number = number_in(value)
    if source is target:
        return tree.retyped(value, target)
    if number is not None:
        if target.is_real:
            return tree.Constant(target, constants.rounded(number, target))
        if not source.is_real or (math.isfinite(number) and target.lowest <= int(number) <= target.highest):
            return integer_constant(body, int(number), target, at)
        if body.overflow != "unchecked":
            raise body.error(at, Code.CONSTANT, f"the constant {number} doesn't fit in {target}")
    if body.overflow == "checked" and not widens(source, target) and not target.is_real:
        name = "Truncate" if source.is_real else "Narrow"
        return body.call_library("Checked", name, [tree.retyped(value, source)], at, source, target)
    return tree.Operation(target, " ".join(_conversion_code(source, target)), [value])


def _conversion_code(source: Primitive, target: Primitive) -> list[str]:
    sign = "s" if source.signed else "u"
    if target.is_real:
        if source.is_real:
            return ["f64.promote_f32" if target is DOUBLE else "f32.demote_f64"]
        return [f"{target.wasm}.convert_{source.wasm}_{sign}"]
    code = []
    if source.is_real:
        code.append(f"{target.wasm}.trunc_sat_{source.wasm}_{'s' if target.signed or target.bits < 32 else 'u'}")
    elif source.wasm != target.wasm:
        code.append(f"i64.extend_i32_{sign}" if target.bits == 64 else "i32.wrap_i64")
    if target.bits < 32 and (source.is_real or not target.holds(source)):
        code.append(_NARROWING.get((target.bits, target.signed), f"i32.const {target.highest} i32.and"))
    return code


def arithmetic(body: Body, symbol: str, left: tree.Node, right: tree.Node, type: Primitive, at: int) -> tree.Node:
    """Both operands have the type already, except that a shift's count is an int."""
    first, second = number_in(left), number_in(right)
    is_division = symbol in ("/", "%")
    if is_division and first is not None and second == 0 and not type.is_real:
        raise body.error(at, Code.CONSTANT, "this divides by zero")
    if first is not None and second is not None:
        if symbol in constants.COMPARISONS:
            return tree.Constant(BOOL, constants.COMPARISONS[symbol](first, second))
        if type.is_real:
            return tree.Constant(type, constants.real_result(symbol, first, second, type))
        exact = constants.integer_result(symbol, int(first), int(second), type)
        return tree.Constant(BOOL, bool(exact)) if type is BOOL else integer_constant(body, exact, type, at)
    if body.overflow == "checked" and symbol in _CHECKED and not type.is_real:
        return body.call_library("Checked", _CHECKED[symbol], [left, right], at, type)
    if symbol == "%" and type.is_real:
        return body.call_library("Arithmetic", "Remainder", [left, right], at)
    if is_division and not type.is_real and second in (None, 0, -1):
        return body.call_library("Arithmetic", "Divide" if symbol == "/" else "Remainder", [left, right], at)
    if symbol in ("<<", ">>", ">>>") and type.bits == 64:
        right = convert_number(body, right, INT, LONG, at)
    code = f"{type.wasm}.{_INSTRUCTIONS[symbol]}"
    if symbol in _DEPENDS_ON_SIGN and not type.is_real:
        code += "_s" if type.signed else "_u"
    return tree.Operation(BOOL if symbol in constants.COMPARISONS else type, code, [left, right])


def unary_arithmetic(body: Body, symbol: str, operand: tree.Node, type: Primitive, at: int) -> tree.Node:
    if symbol == "+":
        return operand if isinstance(operand, tree.Constant) else tree.Operation(type, "", [operand])
    if symbol == "~":
        return arithmetic(body, "^", operand, tree.Constant(type, constants.wrap(-1, type)), type, at)
    if not type.is_real:
        return arithmetic(body, "-", tree.Constant(type, 0), operand, type, at)
    number = number_in(operand)
    return tree.Operation(type, f"{type.wasm}.neg", [operand]) if number is None else tree.Constant(type, -number)
