"""The parts of C# that SC# leaves out, each with what to write instead."""

from playproof.scsharp.diagnostics import Code, CompileError, error
from playproof.scsharp.source import Source

_ONE_CLASS = "use one class with an enum field for its kind, and switch on that"
_FRAMES = "keep a counter in a global and act on it in a later frame"
_CHECK_FIRST = "check for the bad case first, with if, TryParse or TryGetValue"
_CONCRETE = "use the exact type, or a generic function"

CONSTRUCTS = {
    "inheritance": ("inheritance", _ONE_CLASS),
    "base": ("inheritance ('base')", _ONE_CLASS),
    "abstract": ("inheritance ('abstract')", _ONE_CLASS),
    "virtual": ("inheritance ('virtual')", _ONE_CLASS),
    "interface": ("interfaces", _ONE_CLASS),
    "implements": (
        "interfaces",
        "remove the interface; structs, tuples and records already compare by value, and Sort takes a lambda",
    ),
    "namespace": ("namespaces", "remove the namespace, and declare everything at the top level"),
    "try": ("'try' and 'catch'", _CHECK_FIRST),
    "rethrow": ("'throw' without an exception", 'write throw new Exception("what went wrong")'),
    "async": ("'async' and 'await'", _FRAMES),
    "await": ("'async' and 'await'", _FRAMES),
    "yield": ("'yield'", "add the items to a List and return that"),
    "goto": ("'goto' and labels", "use break, continue, return or a bool flag"),
    "object": ("the type 'object'", _CONCRETE),
    "Object": ("the type 'object'", _CONCRETE),
    "object-equals": (
        "the type 'object', so Equals(object) can't be overridden",
        "remove this method; structs, tuples and records already compare by value",
    ),
    "dynamic": ("the type 'dynamic'", _CONCRETE),
    "decimal": ("the type 'decimal'", "use double, or count whole cents in a long"),
    "nint": ("the type 'nint'", "use long"),
    "nuint": ("the type 'nuint'", "use ulong"),
    "typeof": ("reflection ('typeof')", "keep the kind of a thing in an enum field"),
    "GetType": ("reflection ('GetType')", "keep the kind of a thing in an enum field"),
    "caller": ("reflection (the Caller attributes)", "pass the value as an argument"),
    "unsafe": ("'unsafe' code and pointers", "use arrays"),
    "fixed": ("'unsafe' code and pointers", "use arrays"),
    "extern": ("'extern' functions", "give the function a body"),
    "partial": ("'partial' types", "put all the members in one declaration"),
    "lock": ("threads ('lock')", "remove the lock; a program has one thread"),
    "using": ("the 'using' statement", "declare the variable without 'using'"),
    "alias": ("'using' aliases", "write the type's own name"),
    "as": ("'as'", "every value has its exact type already; use a cast for numbers and enums"),
    "join": ("'join' in a query", "write a second 'from', and a 'where' that compares the keys"),
    "ref": ("'ref' here, only on arguments and where a local is declared", "read the value, and store it back later"),
    "ref-lambda": ("'ref' and 'out' parameters on lambdas and delegates", "use a function"),
    "named-delegate-argument": ("named arguments in a call of a delegate", "leave the names out, and keep the order"),
    "operator-true": ("'operator true' and 'operator false'", "declare 'implicit operator bool'"),
    "event-accessors": ("'add' and 'remove' on an event", "declare the event as a field: event Action Name;"),
    "ref-readonly": ("'ref readonly' parameters", "write 'in', or pass the value"),
    "ref-this": ("'ref' on the receiver of an extension method", "return the new value"),
    "typed-query": ("a type before the variable of a query", "leave the type out"),
    "lambda-result": ("a result type before a lambda", "leave it out, or declare the variable as a Func<...>"),
    "destructor": ("finalisers", "remove it"),
    "preprocessor": ("preprocessor directives", "use a const bool and an if"),
    "rank": ("arrays of more than three dimensions", "use an array of arrays"),
    "range": ("ranges and '^' outside an index", "write them inside [ ], as in items[^1] or text[1..3]"),
    "field": ("the 'field' keyword", "declare a private field for the property"),
}


def unsupported(source: Source, offset: int, construct: str) -> CompileError:
    what, cure = CONSTRUCTS[construct]
    return error(source, offset, Code.UNSUPPORTED, f"SC# does not have {what}", cure)
