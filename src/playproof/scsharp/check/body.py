"""The checker's state inside one function, and the dispatch from syntax to binders."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Function, Method, Variable
from playproof.scsharp.check.types import BROKEN, UNTYPED, VOID, Type
from playproof.scsharp.check.world import World
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.syntax import nodes
from playproof.scsharp.unsupported import unsupported

Binder = TypeVar("Binder", bound=Callable[..., tree.Node])
Build = Callable[[], tree.Node]
"""A conversion that is known to exist. Finding one has no side effects; building it may."""

_BINDERS: dict[type[nodes.Node], Callable[["Body", Any], tree.Node]] = {}


def binds(kind: type[nodes.Node]) -> Callable[[Binder], Binder]:
    def register(binder: Binder) -> Binder:
        _BINDERS[kind] = binder
        return binder

    return register


class Indirect(tree.Node):
    """What a name can mean besides a plain value: a type, or a property that is yet to be read or written."""

    def read(self, body: "Body", node: nodes.Node) -> tree.Node:
        raise NotImplementedError


class Pending(tree.Node):
    """An expression that takes its type from where it is used."""

    def describe(self) -> str:
        raise NotImplementedError

    def conversion(self, body: "Body", target: Type) -> Build | None:
        raise NotImplementedError

    def natural_type(self) -> Type | None:
        return None

    def explain(self, body: "Body", target: Type) -> None:
        """Raises a better error than the general one for why there is no conversion, if it knows one."""


class Scope:
    def __init__(self, parent: "Scope | None", function: Function) -> None:
        self.parent = parent
        self.function = function
        self.names: dict[str, Variable | tree.Constant | Method | None] = {}
        """None stands for a variable that is declared further down in the block."""
        self.variables: list[Variable] = []
        self.delegates: dict[Function, Variable] = {}
        """Where each local function's delegate is kept once it is made."""
        self.setup: list[tree.Node] = []
        """Runs first in a block that has local functions. It may grow until the whole function is checked."""

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Body:
    def __init__(
        self, world: World, function: Function, parent: "Body | None" = None, scope: Scope | None = None
    ) -> None:
        self.world = world
        self.function = function
        self.context = function.context
        self.parent = parent
        self.scope = Scope(scope, function)
        self.this: Variable | None = parent.this if parent else function.this
        self.overflow: str = parent.overflow if parent else ""
        """The innermost `checked` or `unchecked` around the code, or empty."""
        self.has_failed = False
        self.break_label: tree.Label | None = None
        self.continue_label: tree.Label | None = None
        self.receiver: tree.Node | None = None
        self.returns: list[tree.Return] = []
        self.local_functions: list[Callable[[], None]] = []
        """Checks that wait for the end of this function."""
        self.observe: Callable[[nodes.Node, tree.Node], tree.Node] | None = None

    def bind(self, node: nodes.Node) -> tree.Node:
        return _BINDERS[type(node)](self, node)

    def read(self, meaning: tree.Node, node: nodes.Node) -> tree.Node:
        return meaning.read(self, node) if isinstance(meaning, Indirect) else meaning

    def value(self, node: nodes.Node) -> tree.Node:
        """The value of an expression, which may still be untyped."""
        value = self.read(self.bind(node), node)
        if value.type is VOID:
            raise self.error(node, Code.MISUSE, f"'{self.quote(node)}' gives no value")
        return self.observe(node, value) if self.observe else value

    def statement(self, node: nodes.Statement) -> tree.Node:
        return self.attempt(node, lambda: self.bind(node))

    def attempt(self, node: nodes.Node | None, build: Build) -> tree.Node:
        """Records an error in `node` and carries on, with the variables that it declares marked as broken."""
        scope = self.scope
        try:
            return build()
        except CompileError as problem:
            self.scope = scope
            self.report(problem)
            for part in nodes.walk(node) if node else ():
                if isinstance(part, (nodes.Declared, nodes.ShapePattern)) and part.name:
                    scope.names[part.name] = scope.names.get(part.name) or Variable(part.name, BROKEN, self.function)
            return tree.NOTHING

    def report(self, problem: CompileError) -> None:
        self.function.problems += problem.diagnostics
        self.has_failed = True

    def error(self, where: nodes.Node | int, code: Code, message: str, hint: str = "") -> CompileError:
        return self.context.unit.error(where if isinstance(where, int) else where.start, code, message, hint)

    def unsupported(self, node: nodes.Node, construct: str) -> CompileError:
        return unsupported(self.context.unit.source, node.start, construct)

    def quote(self, node: nodes.Node, longest: int = 60) -> str:
        text = self.context.unit.source.text[node.start : min(node.end, node.start + 10 * longest)]
        text = " ".join(line.strip() for line in text.split("\n"))
        return text if len(text) <= longest else text[: longest - 3] + "..."

    def type(self, node: nodes.Type) -> Type:
        return self.world.type(node, self.context)

    @contextmanager
    def changed(self, **state: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        try:
            yield
        finally:
            vars(self).update(before)

    def scoped(self, build: Callable[[], Sequence[tree.Node]], label: tree.Label | None = None) -> tree.Block:
        outer = self.scope
        scope = self.scope = Scope(outer, self.function)
        try:
            return tree.Block(VOID, build(), None, scope.variables, label, is_scope=True)
        finally:
            self.scope = outer

    def define(self, name: str, meaning: Variable | tree.Constant | Method, at: int) -> None:
        is_taken = self.scope.names.get(name) is not None
        outer = self.scope.parent
        while outer and outer.function is self.function and not is_taken:
            is_taken, outer = name in outer.names, outer.parent
        self.scope.names[name] = meaning
        if is_taken:
            message = f"'{name}' is already declared in this block or in one around it"
            self.report(self.error(at, Code.DUPLICATE, message, "choose another name"))

    def declare(self, name: str, type: Type, at: int) -> tree.Local:
        variable = Variable(name, type, self.function, at)
        self.define(name, variable, at)
        self.scope.variables.append(variable)
        return tree.Local(type, variable, at)

    def use(self, variable: Variable, at: int) -> tree.Local:
        if variable.type is BROKEN or variable.type is UNTYPED:
            raise CompileError
        body = self
        while body.function is not variable.owner and body.parent:
            if variable.mode or (variable.is_being_built and not variable.type.is_reference):
                message = f"a lambda or a local function can't use '{variable.name}' here"
                raise self.error(at, Code.MISUSE, message, "copy it to a local variable first")
            variable.is_captured = True
            body.function.captures[variable] = None
            body = body.parent
        return tree.Local(variable.type, variable, at)

    def temporary(self, type: Type) -> tree.Local:
        return tree.Local(type, Variable("", type, self.function))

    def keep(self, value: tree.Node, setup: list[tree.Node]) -> tree.Node:
        """A node that gives the value any number of times, once `setup` has run."""
        is_fixed = isinstance(value, tree.Local) and not value.variable.name and not value.variable.is_reassigned
        if is_fixed or isinstance(value, tree.Constant):
            return value
        kept = self.temporary(value.type)
        setup.append(tree.store(kept, value))
        return kept

    def call(self, function: Function, arguments: Sequence[tree.Node], at: int) -> tree.Call:
        self.function.callees.setdefault(function, at)
        return tree.Call(function.result, function, arguments, at)

    def call_library(self, owner: str, name: str, arguments: Sequence[tree.Node], at: int, *types: Type) -> tree.Call:
        parameters = [argument.type for argument in arguments]
        return self.call(self.world.library_function(owner, name, *types, parameters=parameters), arguments, at)

    def failure(self, message: tree.Node, type: Type, at: int) -> tree.Node:
        return tree.after([self.call_library("Runtime", "Fail", [message], at)], tree.Never(type))
