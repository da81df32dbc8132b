"""Binds lambdas. A body is checked once for each list of parameter types that overload resolution tries."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Build, Scope, binds
from playproof.scsharp.check.conversions import common_type, conversion, convert, mismatch
from playproof.scsharp.check.flow import can_reach_end
from playproof.scsharp.check.inference import Callable
from playproof.scsharp.check.statements import run_local_functions
from playproof.scsharp.check.symbols import Function, Variable
from playproof.scsharp.check.types import UNTYPED, VOID, DelegateType, Type
from playproof.scsharp.check.values import as_statement, has_effect
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.limits import MAX_CHECKS_PER_LAMBDA
from playproof.scsharp.syntax import nodes

_ROLE = "the lambda's result"


class LambdaLiteral(Callable):
    node: nodes.Lambda
    outer: Body
    scope: Scope
    checked: dict[tuple[str, ...], Body] = {}

    def describe(self) -> str:
        return f"a lambda with {len(self.node.parameters)} parameter{'s' * (len(self.node.parameters) != 1)}"

    def declared_parameters(self) -> Sequence[Type] | None:
        written = [self.outer.type(parameter.type) for parameter in self.node.parameters if parameter.type]
        return written if len(written) == len(self.node.parameters) else None

    def _check(self, types: Sequence[Type]) -> Body | None:
        """The body with its `return` values not yet converted, or None if the parameters don't fit."""
        declared = self.declared_parameters()
        has_other_count = len(types) != len(self.node.parameters) and not self.node.ignores_parameters
        if has_other_count or (declared and [t.key for t in declared] != [t.key for t in types]):
            return None
        keys = tuple(type.full_key for type in declared or types)
        if keys not in self.checked:
            self.checked[keys] = self._bind(declared or types)
        return self.checked[keys]

    def _bind(self, types: Sequence[Type]) -> Body:
        outer, node = self.outer, self.node
        if outer.parent:
            checks = outer.world.lambda_checks[node] = outer.world.lambda_checks.get(node, 0) + 1
            if checks > MAX_CHECKS_PER_LAMBDA and outer.context.unit.is_user:
                hint = "give the lambdas' parameters their types, or move the inner ones into functions"
                raise outer.error(node, Code.LIMIT, "these lambdas are nested too deeply to work out", hint)
        name = outer.function.name
        function = Function(name if outer.function.is_lambda else f"a lambda in {name}", outer.context, UNTYPED)
        function.is_nested = function.is_lambda = function.is_checked = True
        function.at = node.start
        body = Body(outer.world, function, outer, self.scope)
        function.parameters = [Variable("", type, function) for type in types]
        names = [parameter.name for parameter in node.parameters]
        for syntax, parameter in zip(node.parameters, function.parameters, strict=False):
            parameter.name, parameter.at = syntax.name, syntax.start
            if syntax.name != "_" or names.count("_") == 1:
                body.define(syntax.name, parameter, syntax.start)

        def expression() -> tree.Node:
            body.returns.append(tree.Return(VOID, body.read(body.bind(node.body), node.body), node.body.start))
            return body.returns[0]

        statement = body.statement(node.body) if isinstance(node.body, nodes.Block) else body.attempt(None, expression)
        function.body = tree.Block(VOID, [statement], None, body.scope.variables)
        run_local_functions(body)
        return body

    def result_for(self, parameters: Sequence[Type]) -> Type | None:
        body = self._check(parameters)
        if body is None or body.has_failed:
            return None
        values = [statement.value for statement in body.returns if statement.value]
        return common_type(body, values) if values else VOID

    def raise_mistakes(self, parameters: Sequence[Type]) -> None:
        body = self._check(parameters)
        if body and body.has_failed:
            raise CompileError(body.function.problems)

    def natural_type(self) -> Type | None:
        parameters = self.declared_parameters()
        result = None if parameters is None else self.result_for(parameters)
        return DelegateType(parameters or (), result) if result else None

    def conversion(self, body: Body, target: Type) -> Build | None:
        inner = self._check(target.parameters) if isinstance(target, DelegateType) else None
        if inner is None or inner.has_failed or not isinstance(target, DelegateType):
            return None
        if any(not self._fits(inner, statement, target.result) for statement in inner.returns):
            return None
        if target.result is not VOID and not inner.returns and can_reach_end(inner.function):
            return None
        return lambda: self._closure(body, inner, target)

    def _fits(self, inner: Body, statement: tree.Return, result: Type) -> bool:
        if result is VOID:
            return statement.value is None or has_effect(self.node.body)
        return bool(statement.value and conversion(inner, statement.value, result, statement.at))

    def explain(self, body: Body, target: Type) -> None:
        parameters = target.parameters if isinstance(target, DelegateType) else self.declared_parameters()
        inner = None if parameters is None else self._check(parameters)
        if inner and inner.has_failed:
            raise CompileError(inner.function.problems)
        if not inner or not isinstance(target, DelegateType):
            return
        for statement in inner.returns:
            if not self._fits(inner, statement, target.result):
                if statement.value and target.result is not VOID:
                    raise mismatch(inner, statement.value, target.result, statement.at, _ROLE)
                wanted = "no value" if target.result is VOID else target.result
                raise body.error(statement.at, Code.CONVERSION, f"this lambda must return {wanted}")
        if not inner.returns:
            raise body.error(self.node, Code.MISSING_RETURN, f"this lambda must return {target.result}")

    def _closure(self, body: Body, inner: Body, target: DelegateType) -> tree.Node:
        function = inner.function
        if function.result is UNTYPED:
            function.result = target.result
            for statement in inner.returns:
                if statement.value and target.result is not VOID:
                    statement.value = convert(inner, statement.value, target.result, statement.at, _ROLE)
                elif statement.value and isinstance(self.node.body, nodes.Expression):
                    statement.value = tree.Block(VOID, [as_statement(inner, statement.value, self.node.body)])
        body.function.callees.setdefault(function, self.node.start)
        return tree.Closure(target, function, self.node.start)


@binds(nodes.Lambda)
def _lambda(body: Body, node: nodes.Lambda) -> tree.Node:
    return LambdaLiteral(UNTYPED, node, body, body.scope)
