"""Evaluates operators and casts on constants, with the results that they have at run time."""

import math
import operator
from collections.abc import Callable
from typing import Any

from playproof.scsharp.check.types import FLOAT, Primitive
from playproof.scsharp.syntax.literals import to_single

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_EXACT: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def wrap(value: int, type: Primitive) -> int:
    return (value - type.lowest) % (1 << type.bits) + type.lowest


def rounded(value: float, type: Primitive) -> float:
    if type is not FLOAT:
        return float(value)
    if isinstance(value, int) and (excess := abs(value).bit_length() - 53) > 0:
        # Rounding to a double first could land on a tie; a sticky low bit keeps the side that the integer is on.
        kept = abs(value) >> excess | bool(abs(value) % (1 << excess))
        return math.copysign(to_single(float(kept << excess)), value)
    return to_single(value)


def integer_result(symbol: str, left: int, right: int, type: Primitive) -> int:
    """The exact result, which may be outside the type. The divisor isn't 0."""
    if symbol in _EXACT:
        return int(_EXACT[symbol](left, right))
    if symbol in ("/", "%"):
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        return quotient if symbol == "/" else left - quotient * right
    count = right % type.bits
    if symbol == "<<":
        return wrap(left << count, type)
    return left >> count if symbol == ">>" else wrap(left % (1 << type.bits) >> count, type)


def real_result(symbol: str, left: float, right: float, type: Primitive) -> float:
    if symbol == "%":
        result = math.fmod(left, right) if right and math.isfinite(left) else math.nan
    elif symbol == "/":
        result = left / right if right else left * math.copysign(math.inf, right)
    else:
        result = _EXACT[symbol](left, right)
    return rounded(result, type)
