"""The syntax tree. Every node has the offsets of its first character and of the one after its last."""

from collections.abc import Callable, Iterator

from msgspec import Struct, structs


class Node(Struct, eq=False, gc=False):
    start: int
    end: int


def walk(node: Node) -> Iterator[Node]:
    """The node and all its descendants, in source order."""
    pending: list[object] = [node]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending.extend(reversed(structs.astuple(item)))
        elif isinstance(item, list):
            pending.extend(reversed(item))


class Type(Node): ...


class Expression(Node): ...


class Pattern(Node): ...


class Statement(Node): ...


# Types


class NamedType(Type):
    name: str
    arguments: list[Type] = []
    qualifier: "NamedType | None" = None


class ArrayType(Type):
    element: Type
    rank: int


class NullableType(Type):
    inner: Type


class TupleType(Type):
    elements: list[Type]
    names: list[str | None]


def is_var(node: Type | None) -> bool:
    return node is None or (isinstance(node, NamedType) and node.name == "var")


# Expressions


class Literal(Expression):
    kind: str
    """The name of its type, or "null"."""
    value: int | float | str | None


class Hole(Node):
    value: Expression
    width: Expression | None
    format: str | None


class Interpolated(Expression):
    parts: list[str | Hole]


class Name(Expression):
    name: str
    type_arguments: list[Type] = []


class This(Expression): ...


class Parenthesized(Expression):
    inner: Expression


class Overflow(Expression):
    """`checked(inner)` or `unchecked(inner)`."""

    keyword: str
    inner: Expression


class Member(Expression):
    target: Expression
    name: str
    name_start: int
    type_arguments: list[Type] = []


class Receiver(Expression):
    """Stands for the tested value inside a `NullConditional`."""


class NullConditional(Expression):
    target: Expression
    access: Expression


class Argument(Node):
    value: Expression
    name: str | None = None
    mode: str = ""
    """Empty, "ref" or "out"."""


class Index(Expression):
    target: Expression
    arguments: list[Argument]


class Call(Expression):
    callee: Expression
    arguments: list[Argument]


class Unary(Expression):
    operator: str
    operand: Expression


class Increment(Expression):
    operator: str
    operand: Expression
    is_prefix: bool


class Binary(Expression):
    operator: str
    left: Expression
    right: Expression
    operator_start: int


class Assignment(Expression):
    operator: str
    """Empty for `=`, "+" for `+=`, and so on."""
    target: Expression
    value: Expression


class Conditional(Expression):
    condition: Expression
    when_true: Expression
    when_false: Expression


class Range(Expression):
    low: Expression | None
    high: Expression | None


class Cast(Expression):
    type: Type
    operand: Expression


class Is(Expression):
    value: Expression
    pattern: Pattern


class Case(Node):
    pattern: Pattern | None
    """None for `default`."""
    guard: Expression | None


class SwitchArm(Node):
    case: Case
    value: Expression


class SwitchExpression(Expression):
    subject: Expression
    arms: list[SwitchArm]


class Parameter(Node):
    type: Type | None
    name: str
    mode: str = ""
    """Empty, "ref", "out", "params" or "this"."""
    default: Expression | None = None


class Lambda(Expression):
    parameters: list[Parameter]
    body: "Expression | Block"
    ignores_parameters: bool = False
    """`delegate { ... }` fits any list of parameters."""


class Initializer(Expression):
    """Items in braces. `Name = value` and `[key] = value` are assignments to a member or index of a `Receiver`."""

    items: list[Expression]


class New(Expression):
    type: Type | None
    arguments: list[Argument]
    initializer: Initializer | None


class NewAnonymous(Expression):
    members: list[Argument]


class NewArray(Expression):
    element: Type | None
    rank: int
    sizes: list[Expression]
    initializer: Initializer | None


class Spread(Expression):
    source: Expression


class Collection(Expression):
    items: list[Expression]


class Tuple(Expression):
    items: list[Argument]


class Declared(Expression):
    """A variable that is declared inside an expression, as in `out var x` or `(int a, int b) = pair`."""

    type: Type | None
    name: str


class Default(Expression):
    type: Type | None


class TypeOf(Expression):
    type: Type


class SizeOf(Expression):
    type: Type


class Throw(Expression):
    exception: Expression


class With(Expression):
    value: Expression
    initializer: Initializer


# Patterns


class ValuePattern(Pattern):
    operator: str
    value: Expression


class NotPattern(Pattern):
    inner: Pattern


class BinaryPattern(Pattern):
    operator: str
    left: Pattern
    right: Pattern


class PropertyPattern(Node):
    member: Expression
    """A member access on a `Receiver`."""
    pattern: Pattern


class ShapePattern(Pattern):
    """`_`, `var x`, `int x`, `(a, b)`, `{ X: 1 }` and their combinations."""

    type: Type | None = None
    positions: list[Pattern] | None = None
    properties: list[PropertyPattern] | None = None
    name: str | None = None


class ListPattern(Pattern):
    before: list[Pattern]
    rest: Pattern | None
    """For what `..` covers."""
    after: list[Pattern]


# Statements


class Block(Statement):
    statements: list[Statement]
    overflow: str = ""
    """Empty, "checked" or "unchecked"."""


class ExpressionStatement(Statement):
    expression: Expression


class Declarator(Node):
    name: str
    value: Expression | None


class LocalDeclaration(Statement):
    type: Type
    declarators: list[Declarator]
    is_const: bool = False


class RefDeclaration(Statement):
    type: Type
    name: str
    place: Expression


class LocalFunction(Statement):
    function: "Function"


class If(Statement):
    condition: Expression
    then: Statement
    otherwise: Statement | None


class While(Statement):
    condition: Expression
    body: Statement


class DoWhile(Statement):
    body: Statement
    condition: Expression


class For(Statement):
    setup: list[Statement]
    condition: Expression | None
    steps: list[Statement]
    body: Statement


class ForEach(Statement):
    target: Expression
    source: Expression
    body: Statement


class SwitchSection(Node):
    cases: list[Case]
    statements: list[Statement]


class Switch(Statement):
    subject: Expression
    sections: list[SwitchSection]


class Break(Statement): ...


class Continue(Statement): ...


class Return(Statement):
    value: Expression | None


# Declarations


class Declaration(Node):
    name: str
    name_start: int
    modifiers: frozenset[str]
    attributes: dict[str, list[str]]


class TypeParameter(Node):
    name: str
    is_struct: bool = False


class Field(Declaration):
    type: Type
    value: Expression | None
    setter: frozenset[str] | None = None
    """For an automatic property, the modifiers of its setter, with "set" or "init" if it has one."""


class Skipped(Expression):
    """A body in the library, which is parsed when it is first needed."""

    parse: "Callable[[], Expression | Block | None]"


class Function(Declaration):
    """Constructors are named ".new", indexers ".index", and operators "operator +" or "operator implicit"."""

    result: Type | None
    parameters: list[Parameter]
    body: Expression | Block | None
    type_parameters: list[TypeParameter] = []
    chained: list[Argument] | None = None


class Property(Declaration):
    type: Type
    getter: Function | None
    setter: Function | None


class EnumMember(Declaration):
    value: Expression | None


class TypeDeclaration(Declaration):
    kind: str
    """One of "class", "struct", "enum" and "delegate". A record has the modifier "record"."""
    members: list[Declaration]
    type_parameters: list[TypeParameter] = []
    primary_parameters: list[Parameter] | None = None
    underlying: Type | None = None
    """An enum's number type, or a delegate's result."""
