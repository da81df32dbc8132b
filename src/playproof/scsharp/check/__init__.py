"""Syntax tree to typed tree: names, types, overloads and flow.

A binder turns one kind of syntax node into the small typed tree of `tree.py`, and registers itself with
`body.binds`. It raises `CompileError` at the first mistake; the statement around it records that and goes on.
Generic code is checked once for each set of type arguments, and the library only as far as a program reaches it.
"""

from playproof.scsharp.check import (  # noqa: F401  (importing a module registers its binders)
    assignment,
    branches,
    calls,
    collections,
    creation,
    indexing,
    lambdas,
    loops,
    names,
    operators,
    patterns,
    statements,
    strings,
    values,
)
