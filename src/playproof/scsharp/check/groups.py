"""The name of a function, or of several overloads: it is called, or becomes a delegate."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Build, Pending, Scope
from playproof.scsharp.check.inference import Callable
from playproof.scsharp.check.overloads import Given, Match, best_match, build_call, no_match
from playproof.scsharp.check.resolve import enclosing
from playproof.scsharp.check.symbols import Function, Method, Variable
from playproof.scsharp.check.types import UNTYPED, VOID, DelegateType, Type
from playproof.scsharp.diagnostics import Code


class OutVariable(Pending):
    """`out var x` or `out _`, which takes the parameter's type."""

    local: tree.Local

    def describe(self) -> str:
        return "out var"

    def conversion(self, body: Body, target: Type) -> Build | None:
        def build() -> tree.Node:
            self.local.type = self.local.variable.type = target
            return tree.Reference(target, self.local, is_out=True)

        return build


class MethodGroup(Callable):
    body: Body
    name: str
    methods: Sequence[Method]
    receiver: tree.Node | None
    at: int
    type_arguments: Sequence[Type] = ()
    may_extend: bool = False
    """Whether extension methods count, as they do after `value.`"""

    def describe(self) -> str:
        return f"the function '{self.name}'"

    def extensions(self) -> list[Method]:
        if not self.may_extend:
            return []
        body = self.body
        *_, top_level = enclosing(body.context.owner)
        found = body.world.extension_methods(self.name, top_level)
        return [method for method in found if body.world.can_see(body.context, method.owner, method.node.modifiers)]

    def _with_receiver(self, given: Sequence[Given], receiver: tree.Node | None) -> list[Given]:
        return [Given(receiver, self.at, is_receiver=True), *given] if receiver else list(given)

    def _resolve(
        self, body: Body, given: Sequence[Given], receiver: tree.Node | None
    ) -> tuple[Match, Sequence[Given]] | None:
        if match := best_match(body, self.methods, given, self.type_arguments, self.at):
            return match, given
        extended = self._with_receiver(given, receiver)
        match = best_match(body, self.extensions(), extended, self.type_arguments, self.at)
        return (match, extended) if match else None

    def accepts(self, body: Body, given: Sequence[Given]) -> bool:
        return self._resolve(body, given, self.receiver) is not None

    def call(self, body: Body, given: Sequence[Given], receiver: tree.Node | None = None) -> tree.Node:
        receiver = receiver or self.receiver
        resolved = self._resolve(body, given, receiver)
        if resolved is None:
            if self.methods:
                raise no_match(body, self.methods, given, self.type_arguments, self.at)
            raise no_match(body, self.extensions(), self._with_receiver(given, receiver), self.type_arguments, self.at)
        match, arguments = resolved
        if match.method.takes_this and receiver is None:
            hint = f"call it on a {match.method.owner}, or make it static"
            raise body.error(self.at, Code.MISUSE, f"'{match.method.title}' needs an object", hint)
        return build_call(body, match, arguments, receiver, self.at)

    def declared_parameters(self) -> Sequence[Type] | None:
        return None

    def _match_for(self, parameters: Sequence[Type]) -> Match | None:
        resolved = self._resolve(self.body, [Given(tree.Default(type), self.at) for type in parameters], self.receiver)
        return resolved[0] if resolved else None

    def result_for(self, parameters: Sequence[Type]) -> Type | None:
        match = self._match_for(parameters)
        return match.signature.result if match else None

    def natural_type(self) -> Type | None:
        if len(self.methods) != 1 or self.methods[0].node.type_parameters:
            return None
        signature = self.body.world.signature(self.methods[0])
        return DelegateType([parameter.type for parameter in signature.parameters], signature.result)

    def conversion(self, body: Body, target: Type) -> Build | None:
        if not isinstance(target, DelegateType):
            return None
        result = self.result_for(target.parameters)
        return (lambda: self._closure(body, target)) if result and result.key == target.result.key else None

    def explain(self, body: Body, target: Type) -> None:
        if not isinstance(target, DelegateType):
            raise body.error(self.at, Code.MISUSE, f"'{self.name}' is a function", f"call it: {self.name}(...)")

    def _closure(self, body: Body, target: DelegateType) -> tree.Node:
        """A lambda that passes its arguments on. Like C#'s delegate, it holds the receiver as it is now."""
        match = self._match_for(target.parameters)
        assert match
        # The library's functions outlive this program, so they share no lambda with it.
        maker = None if body.context.unit.is_user else body.function
        key = body.world.function(match.method, match.type_arguments), target.key, maker
        receiver = self.receiver if match.method.takes_this or self.may_extend else None
        if key not in body.world.forwarders:
            body.world.forwarders[key] = self._forwarder(body, target, receiver)
        function = body.world.forwarders[key]
        body.function.callees.setdefault(function, self.at)
        closure = tree.Closure(target, function, self.at, receiver)
        home = next((scope for scope in body.scope.outwards() if scope.names.get(self.name) is match.method), None)
        return _made_once(body, closure, home) if home else closure

    def _forwarder(self, body: Body, target: DelegateType, receiver: tree.Node | None) -> Function:
        function = Function(f"a call of {self.name}", body.context, target.result)
        function.is_nested = function.is_lambda = function.is_checked = function.forwards = True
        function.parameters = [Variable("", type, function) for type in target.parameters]
        if receiver:
            function.holds_receiver = receiver.type.is_reference
            held = Variable("", receiver.type, function)
            function.captures[held] = None
            receiver = tree.Local(held.type, held)
        inner = Body(body.world, function, body, body.scope)
        call = self.call(inner, [Given(tree.Local(p.type, p), self.at) for p in function.parameters], receiver)
        function.body = call if call.type is VOID else tree.Return(VOID, call, self.at)
        return function


def _made_once(body: Body, closure: tree.Closure, home: Scope) -> tree.Node:
    """Each use of a local function's name gives the same delegate, so that `-=` finds what `+=` added."""
    type, function = closure.type, closure.function
    if function not in home.delegates:
        variable = home.delegates[function] = Variable(f"<{function.name}>", type, home.function)
        variable.is_reassigned = True
        home.variables.append(variable)
        home.setup.append(tree.store(tree.Local(type, variable), tree.Constant(type, None)))
    kept = body.use(home.delegates[function], closure.at)
    return tree.retyped(tree.Choose(kept.type, [(tree.has_value(kept), kept)], tree.store(kept, closure)), type)


def methods_of(body: Body, receiver: tree.Node, name: str, at: int) -> MethodGroup:
    methods = [method for method in body.world.methods(receiver.type, name) if method.takes_this]
    return MethodGroup(UNTYPED, body, name, methods, receiver, at, may_extend=True)


def call_method(body: Body, receiver: tree.Node, name: str, arguments: Sequence[tree.Node], at: int) -> tree.Node:
    """A call that the language makes on its own, such as `Add` for an initialiser."""
    group = methods_of(body, receiver, name, at)
    if not group.methods and not group.extensions():
        raise body.error(at, Code.UNKNOWN_MEMBER, f"this needs a method '{name}', which {receiver.type} doesn't have")
    return group.call(body, [Given(argument, at) for argument in arguments])
