"""The built-in types. Classes, structs and enums are `symbols.DeclaredType`."""

from collections.abc import Sequence


class Type:
    name: str
    """How messages show it."""
    key: str
    """Equal for the same type, whatever its tuple elements are called."""
    full_key: str
    """The key with the names of tuple elements."""
    is_reference = False

    def __init__(self, name: str) -> None:
        self.name = self.key = self.full_key = name

    def compose(self, template: str, parts: Sequence["Type"]) -> None:
        self.name = template.format(", ".join(part.name for part in parts))
        self.key = template.format(",".join(part.key for part in parts))
        self.full_key = template.format(",".join(part.full_key for part in parts))

    @property
    def arguments(self) -> Sequence["Type"]:
        """The types that this one is built from."""
        return ()

    def with_arguments(self, arguments: Sequence["Type"]) -> "Type":
        return self

    def __str__(self) -> str:
        return self.name


class Primitive(Type):
    def __init__(self, name: str, library_name: str, wasm: str = "i32", bits: int = 0, signed: bool = False) -> None:
        super().__init__(name)
        self.library_name = library_name
        self.wasm = wasm
        self.bits = bits
        """The size of an integer or a char, and otherwise 0."""
        self.signed = signed
        self.lowest = -(1 << bits - 1) if signed else 0
        self.highest = (1 << bits - signed) - 1
        self.is_real = wasm in ("f32", "f64")
        self.is_reference = name == "string"

    def holds(self, other: "Primitive") -> bool:
        return self.lowest <= other.lowest and other.highest <= self.highest


SBYTE = Primitive("sbyte", "SByte", bits=8, signed=True)
BYTE = Primitive("byte", "Byte", bits=8)
SHORT = Primitive("short", "Int16", bits=16, signed=True)
USHORT = Primitive("ushort", "UInt16", bits=16)
INT = Primitive("int", "Int32", bits=32, signed=True)
UINT = Primitive("uint", "UInt32", bits=32)
LONG = Primitive("long", "Int64", "i64", bits=64, signed=True)
ULONG = Primitive("ulong", "UInt64", "i64", bits=64)
FLOAT = Primitive("float", "Single", "f32")
DOUBLE = Primitive("double", "Double", "f64")
CHAR = Primitive("char", "Char", bits=16)
BOOL = Primitive("bool", "Boolean")
STRING = Primitive("string", "String")
PRIMITIVES = {
    p.name: p for p in (SBYTE, BYTE, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE, CHAR, BOOL, STRING)
}
PRIMITIVES_BY_LIBRARY_NAME = {p.library_name: p for p in PRIMITIVES.values()}

VOID = Type("void")
UNTYPED = Type("<untyped>")
"""Of an expression that takes its type from where it is used, such as `null` or a lambda."""
BROKEN = Type("<broken>")
"""Of a variable whose declaration has an error; using it causes no further one."""


class Placeholder(Type):
    """A generic function's type parameter, while its argument is being inferred."""


class ArrayType(Type):
    is_reference = True

    def __init__(self, element: Type) -> None:
        self.element = element
        self.compose("{}[]", [element])

    @property
    def arguments(self) -> Sequence[Type]:
        return (self.element,)

    def with_arguments(self, arguments: Sequence[Type]) -> Type:
        return ArrayType(arguments[0])


class NullableType(Type):
    """Held as two parts: whether there is a value, and the value."""

    def __init__(self, inner: Type) -> None:
        self.inner = inner
        self.compose("{}?", [inner])

    @property
    def arguments(self) -> Sequence[Type]:
        return (self.inner,)

    def with_arguments(self, arguments: Sequence[Type]) -> Type:
        return nullable(arguments[0])


class TupleType(Type):
    def __init__(self, elements: Sequence[Type], names: Sequence[str | None] = ()) -> None:
        self.elements = elements
        self.names = names or [None] * len(elements)
        self.compose("({})", elements)
        if any(names):
            labelled = zip(elements, names, strict=True)
            self.name = "(" + ", ".join(f"{element} {name or ''}".strip() for element, name in labelled) + ")"
            self.full_key += ",".join(name or "" for name in names) + ";"

    @property
    def arguments(self) -> Sequence[Type]:
        return self.elements

    def with_arguments(self, arguments: Sequence[Type]) -> Type:
        return TupleType(arguments, self.names)

    def index_of(self, name: str) -> int | None:
        return next((i for i, own in enumerate(self.names) if name in (own, f"Item{i + 1}")), None)


class DelegateType(Type):
    is_reference = True

    def __init__(self, parameters: Sequence[Type], result: Type) -> None:
        self.parameters = parameters
        self.result = result
        if result is VOID:
            self.compose("Action<{}>" if parameters else "Action", parameters)
        else:
            self.compose("Func<{}>", self.arguments)

    @property
    def arguments(self) -> Sequence[Type]:
        return (*self.parameters, self.result)

    def with_arguments(self, arguments: Sequence[Type]) -> Type:
        return DelegateType(arguments[:-1], arguments[-1])


def may_be_null(type: Type) -> bool:
    return type.is_reference or isinstance(type, NullableType)


def nullable(type: Type) -> Type:
    return type if may_be_null(type) else NullableType(type)


def non_nullable(type: Type) -> Type:
    return type.inner if isinstance(type, NullableType) else type


def as_number(type: Type) -> Primitive | None:
    """The type itself if arithmetic works on it, which includes `char`."""
    return type if isinstance(type, Primitive) and (type.bits or type.is_real) else None


def widens(source: Primitive, target: Primitive) -> bool:
    """Whether C# converts between these two number types without a cast."""
    if target.is_real:
        return source is not DOUBLE or target is DOUBLE
    return source is target or (target is not CHAR and not source.is_real and target.holds(source))
