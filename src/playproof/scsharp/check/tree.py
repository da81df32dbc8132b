"""The typed tree that the checker builds and the emitter reads. A statement is a node of type `void`.

Everything else in the language is lowered to these few nodes. `at` is the offset that an error is reported at.
Code that sees every node asks `type(node) is ...`, since `isinstance` takes four times as long on these classes.
"""

from collections.abc import Sequence

from msgspec import Struct, structs

from playproof.scsharp.check.symbols import Field, Function, Variable
from playproof.scsharp.check.types import BOOL, INT, STRING, VOID, NullableType, Type


class Node(Struct, eq=False):
    type: Type


class Constant(Node):
    value: int | float | str | None


class Default(Node):
    """All zeros and nulls."""


class Local(Node):
    variable: Variable
    at: int = 0


class Static(Node):
    field: Field
    initialiser: Function | None
    """Runs before the first access, unless the field is a top-level one."""
    at: int


class FieldOf(Node):
    """A field of a class."""

    target: Node
    field: Field
    at: int


class Part(Node):
    """A part of a struct, a tuple or a nullable value."""

    target: Node
    index: int


class Element(Node):
    array: Node
    index: Node
    at: int


class Length(Node):
    array: Node
    at: int


class Operation(Node):
    """WebAssembly instructions that are applied to the operands. With none, it only changes the type."""

    code: str
    operands: Sequence[Node]


class Not(Node):
    operand: Node


class Reference(Node):
    """A `ref` or `out` argument."""

    place: Node
    is_out: bool


class Alias(Node):
    """Makes a `ref` local stand for a place."""

    reference: Reference
    variable: Variable


class Call(Node):
    function: Function
    arguments: Sequence[Node]
    at: int


class Invoke(Node):
    delegate: Node
    arguments: Sequence[Node]
    at: int


class Closure(Node):
    function: Function
    at: int
    receiver: Node | None = None
    """For a method used as a delegate: the value of the function's one captured variable."""


class NewObject(Node):
    at: int


class NewArray(Node):
    length: Node
    at: int


class ArrayOf(Node):
    items: Sequence[Node]
    at: int


class Compose(Node):
    """A struct, a tuple or a nullable value made of its parts."""

    parts: Sequence[Node]


class Assign(Node):
    place: Node
    value: Node


class Choose(Node):
    """The value of the first arm whose condition holds. This is also `if`, `&&` and `||`."""

    arms: Sequence[tuple[Node, Node]]
    otherwise: Node


class Label:
    """The end of a block, where a jump lands."""


class Block(Node):
    statements: Sequence[Node]
    value: Node | None = None
    variables: Sequence[Variable] = ()
    label: Label | None = None
    is_scope: bool = False
    """Whether no temporary lives on from one of its statements to the next."""


class Loop(Node):
    """Repeats until a jump leaves it."""

    body: Node
    at: int
    is_counted: bool
    """Whether it looks sure to end, like `foreach`; the blame for running out of steps goes to the others first."""


class Jump(Node):
    label: Label


class Return(Node):
    value: Node | None
    at: int


class Never(Node):
    """Follows a call that fails. With an offset it marks the end of a `case`, which must be out of reach."""

    at: int | None = None


class Inspection(Node):
    """Code that reads variables for a failure message, whether or not they are assigned."""

    body: Node


def children(node: Node) -> list[Node]:
    """In the order in which they are evaluated. A closure's body is not one."""
    if isinstance(node, Choose):
        return [*(part for arm in node.arms for part in arm), node.otherwise]
    if isinstance(node, Block):
        return [*node.statements, node.value] if node.value else [*node.statements]
    found: list[Node] = []
    for item in structs.astuple(node):
        if isinstance(item, Node):
            found.append(item)
        elif isinstance(item, (list, tuple)):
            found += item
    return found


TRUE = Constant(BOOL, True)
FALSE = Constant(BOOL, False)
NOTHING = Block(VOID, ())


def integer(value: int) -> Constant:
    return Constant(INT, value)


def text(value: str) -> Constant:
    return Constant(STRING, value)


def retyped(value: Node, type: Type) -> Node:
    if isinstance(value, Constant):
        return Constant(type, value.value)
    return value if value.type.full_key == type.full_key else Operation(type, "", [value])


def after(statements: Sequence[Node], value: Node) -> Node:
    return Block(value.type, statements, value) if statements else value


def store(place: Node, value: Node) -> Node:
    return Assign(place.type, place, value)


def when(condition: Node, then: Node, otherwise: Node = NOTHING) -> Node:
    return Choose(VOID, [(condition, then)], otherwise)


def negated(condition: Node) -> Node:
    return Constant(BOOL, not condition.value) if isinstance(condition, Constant) else Not(BOOL, condition)


def all_of(conditions: Sequence[Node]) -> Node:
    open_ones = [condition for condition in conditions if condition is not TRUE] or [TRUE]
    arms = [(negated(condition), FALSE) for condition in open_ones[:-1]]
    return Choose(BOOL, arms, open_ones[-1]) if arms else open_ones[-1]


def any_of(conditions: Sequence[Node]) -> Node:
    arms = [(condition, TRUE) for condition in conditions[:-1]]
    return Choose(BOOL, arms, conditions[-1]) if arms else conditions[-1]


def has_value(value: Node) -> Node:
    """Whether a value isn't null. One that can't be null is left unevaluated."""
    if value.type.is_reference:
        return Not(BOOL, Operation(BOOL, "i32.eqz", [value]))
    return Part(BOOL, value, 0) if isinstance(value.type, NullableType) else TRUE
