"""Writes the SC# bodies of the library's [Derived] functions: each type's equality, hash, order and text."""

from collections.abc import Callable

from playproof.scsharp.check.fields import constant_of
from playproof.scsharp.check.symbols import DeclaredType, Field, Property, enum_of
from playproof.scsharp.check.types import (
    BOOL,
    CHAR,
    STRING,
    VOID,
    ArrayType,
    DelegateType,
    NullableType,
    Primitive,
    TupleType,
    Type,
    as_number,
)
from playproof.scsharp.check.world import World

_INNER = "GetValueOrDefault()"


class NotDerivable(Exception):
    """The type has no such operation. Holds the message and the hint."""


def derived_body(world: World, name: str, type: Type) -> str:
    """The parameters are `a` and `b`, or `a` and `format`; their type is `T`."""
    body = _WRITERS[name](world, type)
    return body if body.startswith("{") else f"{{ return {body}; }}"


def _part_names(world: World, type: Type) -> list[str] | None:
    """For the types that are compared by their parts."""
    if isinstance(type, NullableType):
        return ["HasValue", _INNER]
    if isinstance(type, TupleType):
        return [f"Item{number}" for number in range(1, len(type.elements) + 1)]
    if isinstance(type, DeclaredType) and not type.is_enum and (type.is_record or not type.is_reference):
        return [f"@{field.name}" for field in world.instance_fields(type)]
    return None


def _declares(world: World, type: Type, name: str, parameters: int) -> bool:
    return any(m.takes_this and len(m.node.parameters) == parameters for m in world.methods(type, name))


def _has_own_equality(world: World, type: Type) -> bool:
    """A plain `Equals(T)` isn't used by C#'s collections, but a record's is."""
    return isinstance(type, DeclaredType) and type.is_record and _declares(world, type, "Equals", 1)


def _equal(world: World, type: Type) -> str:
    names = _part_names(world, type)
    if isinstance(type, Primitive) and type.is_real:
        return "a.Equals(b)"
    if names is None:
        return "a == b" if isinstance(type, (Primitive, DelegateType)) or enum_of(type) else "ReferenceEquals(a, b)"
    tests = ["a.Equals(b)"] if _has_own_equality(world, type) else [f"Equal(a.{name}, b.{name})" for name in names]
    checks = "".join(f"if (!{test}) return false; " for test in tests)
    if type.is_reference:
        checks = f"if (ReferenceEquals(a, b)) return true; if (a is null || b is null) return false; {checks}"
    return f"{{ {checks}return true; }}"


def _hash(world: World, type: Type) -> str:
    names = _part_names(world, type)
    if isinstance(type, Primitive) or _has_own_equality(world, type):
        return "a is null ? 0 : a.GetHashCode()" if _declares(world, type, "GetHashCode", 0) else "0"
    if enum_of(type):
        return "(int)a"
    if names is None:
        distinct = (
            "Identity(a)" if isinstance(type, DeclaredType) else "a.Length" if isinstance(type, ArrayType) else "1"
        )
        return f"a is null ? 0 : {distinct}"
    steps = "".join(f"hash = hash * -1521134295 + Hash(a.{name}); " for name in names)
    return f"{{ if (a is null) return 0; int hash = 0; {steps}return hash; }}"


def _compare(world: World, type: Type) -> str:
    if enum_of(type):
        return "a < b ? -1 : a > b ? 1 : 0"
    if _declares(world, type, "CompareTo", 1):
        return "a is null ? (b is null ? 0 : -1) : a.CompareTo(b)"
    if not isinstance(type, (TupleType, NullableType)):
        raise NotDerivable(
            f"values of type {type} have no order", "compare by a field, as in (a, b) => a.X.CompareTo(b.X)"
        )
    names = _part_names(world, type) or ()
    steps = "".join(f"order = Compare(a.{name}, b.{name}); if (order != 0) return order; " for name in names)
    return f"{{ int order; {steps}return 0; }}"


def _text(world: World, type: Type) -> str:
    if _declares(world, type, "ToString", 0):
        return 'a is null ? "" : a.ToString()'
    if enum := enum_of(type):
        return _enum_text(world, enum)
    if isinstance(type, NullableType):
        return f'a.HasValue ? Text(a.{_INNER}) : ""'
    if isinstance(type, TupleType):
        return '$"(' + ", ".join(f"{{a.{name}}}" for name in _part_names(world, type) or ()) + ')"'
    if isinstance(type, DeclaredType) and type.is_record:
        members = (m for m in world.all_members(type) if isinstance(m, (Field, Property)) and m.name.isidentifier())
        names = [m.name for m in members if not m.is_static and "public" in m.declaration.modifiers]
        listed = ",".join(f" {name} = {{a.@{name}}}" for name in names)
        title = "" if type.is_anonymous else f"{type.node.name} "
        return f'a is null ? "" : $"{title}{{{{{listed} }}}}"'
    if world.element_type(type):
        raise NotDerivable(f"{type} can't be shown as text", 'join its items: string.Join(", ", items)')
    raise NotDerivable(
        f"{type} can't be shown as text", "show its fields, or give it 'public override string ToString()'"
    )


def _enum_members(world: World, type: Type) -> list[tuple[int, str]]:
    """By rising unsigned value, as .NET lists them."""
    enum = enum_of(type)
    if enum is None:
        raise NotDerivable(f"{type} is not an enum", "")
    fields = [member for member in world.all_members(enum) if isinstance(member, Field)]
    pairs = [(int(constant_of(world, field).value or 0), field.name) for field in fields]
    return sorted(pairs, key=lambda pair: pair[0] % (1 << 64))


def _enum_text(world: World, enum: DeclaredType) -> str:
    members = _enum_members(world, enum)
    code = "".join(f'if (a == T.@{name}) return "{name}"; ' for _, name in members)
    if "Flags" in enum.node.attributes:
        code += "T rest = a; string names = null; "
        for value, name in reversed(members):
            joined = f'names is null ? "{name}" : "{name}, " + names'
            code += f"if ((rest & T.@{name}) == T.@{name}) {{ rest ^= T.@{name}; names = {joined}; }} " * bool(value)
        code += "if (rest == 0 && names is not null) return names; "
    return f"{{ {code}return (({enum.underlying})a).ToString(); }}"


def _format(world: World, type: Type) -> str:
    if as_number(type) and type is not CHAR:
        return "a.ToString(format)"
    if enum := enum_of(type):
        number, digits = f"(({enum.underlying})a)", enum.underlying.bits // 4
        in_hex = f'format is "X" or "x" ? {number}.ToString("X{digits}")'
        return f'format is "D" or "d" ? {number}.ToString() : {in_hex} : Text(a)'
    return f'a.HasValue ? Format(a.{_INNER}, format) : ""' if isinstance(type, NullableType) else "Text(a)"


def _show(world: World, type: Type) -> str:
    """How a failure's message prints a value. It works on any type, and runs none of the program's own code."""
    if type is STRING:
        return r'a is null ? "null" : "\"" + a + "\""'
    if type is CHAR:
        return '''"'" + a + "'"'''
    if type is BOOL:
        return 'a ? "true" : "false"'
    if isinstance(type, NullableType):
        return f'a.HasValue ? Show(a.{_INNER}) : "null"'
    if type.is_reference:
        return f'a is null ? "null" : "this {type}"'
    names = _part_names(world, type)
    is_library = isinstance(type, DeclaredType) and not type.context.unit.is_user
    if names is None or (is_library and _declares(world, type, "ToString", 0)):
        return "Text(a)"
    labels = [f"{name[1:]}: " if name.startswith("@") else "" for name in names]
    return '$"(' + ", ".join(f"{label}{{Show(a.{name})}}" for label, name in zip(labels, names, strict=True)) + ')"'


def _pair(world: World, type: Type) -> str:
    assert isinstance(type, DelegateType)
    arguments = "(" + ", ".join(f"p{index}" for index in range(len(type.parameters))) + ")"
    return f"{arguments} => {{ a{arguments}; {'' if type.result is VOID else 'return'} b{arguments}; }}"


def _enum_names(world: World, type: Type) -> str:
    return "[" + ", ".join(f'"{name}"' for _, name in _enum_members(world, type)) + "]"


def _enum_values(world: World, type: Type) -> str:
    return "[" + ", ".join(f"T.@{name}" for _, name in _enum_members(world, type)) + "]"


_WRITERS: dict[str, Callable[[World, Type], str]] = {
    "Equal": _equal,
    "Hash": _hash,
    "Compare": _compare,
    "Text": _text,
    "Format": _format,
    "Show": _show,
    "Pair": _pair,
    "EnumNames": _enum_names,
    "EnumValues": _enum_values,
}
