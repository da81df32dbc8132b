"""Infers a generic function's type arguments from the arguments of a call."""

from collections.abc import Mapping, Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body, Pending
from playproof.scsharp.check.conversions import common_type
from playproof.scsharp.check.symbols import DeclaredType, is_view
from playproof.scsharp.check.types import (
    UNTYPED,
    VOID,
    DelegateType,
    NullableType,
    Placeholder,
    TupleType,
    Type,
)


class Callable(Pending):
    """A lambda or the name of a function."""

    def declared_parameters(self) -> Sequence[Type] | None:
        raise NotImplementedError

    def result_for(self, parameters: Sequence[Type]) -> Type | None:
        raise NotImplementedError

    def raise_mistakes(self, parameters: Sequence[Type]) -> None:
        """Raises the errors that its body has when the parameters have these types."""


class Items(Pending):
    """A collection written as `[a, b]`."""

    def element_values(self, body: Body) -> Sequence[tree.Node]:
        raise NotImplementedError


def substitute(type: Type, known: Mapping[str, Type]) -> Type:
    if isinstance(type, Placeholder):
        return known.get(type.name, type)
    return type.with_arguments([substitute(part, known) for part in type.arguments]) if type.arguments else type


def placeholders_in(type: Type) -> list[str]:
    if isinstance(type, Placeholder):
        return [type.name]
    return [name for part in type.arguments for name in placeholders_in(part)]


class Inference:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.fixed: dict[str, Type] = {}
        self.bounds: dict[str, list[tree.Node]] = {}
        self.waiting: list[tuple[Callable, DelegateType]] = []

    def solve(self, names: Sequence[str], pairs: Sequence[tuple[tree.Node, Type]]) -> list[Type] | None:
        for value, parameter in pairs:
            self._from_value(value, parameter)
        while ready := next((pair for pair in self.waiting if self._fix_inputs(pair[1])), None):
            self.waiting.remove(ready)
            function, delegate = ready
            result = function.result_for([substitute(parameter, self.fixed) for parameter in delegate.parameters])
            if result and result is not VOID:
                self._from_type(result, delegate.result, exact=False)
        return [self.fixed[name] for name in names] if all(self._fix(name) for name in names) else None

    def _fix_inputs(self, delegate: DelegateType) -> bool:
        inputs = [name for parameter in delegate.parameters for name in placeholders_in(parameter)]
        return all(name in self.fixed or name in self.bounds for name in inputs) and all(map(self._fix, inputs))

    def _fix(self, name: str) -> bool:
        if name not in self.fixed and (common := common_type(self.body, self.bounds.get(name, ()))):
            self.fixed[name] = common
        return name in self.fixed

    def _from_value(self, value: tree.Node, parameter: Type) -> None:
        if value.type is not UNTYPED:
            self._from_type(value.type, parameter, exact=isinstance(value, tree.Reference))
        elif isinstance(value, Callable):
            if isinstance(parameter, DelegateType):
                for declared, expected in zip(value.declared_parameters() or (), parameter.parameters, strict=False):
                    self._from_type(declared, expected, exact=False)
                self.waiting.append((value, parameter))
        elif isinstance(value, Items):
            if element := self.body.world.element_type(parameter):
                for item in value.element_values(self.body):
                    self._from_value(item, element)
        elif isinstance(value, tree.Compose) and isinstance(parameter, TupleType):
            for part, element in zip(value.parts, parameter.elements, strict=False):
                self._from_value(part, element)

    def _from_type(self, type: Type, parameter: Type, exact: bool) -> None:
        if isinstance(parameter, Placeholder):
            if exact:
                self.fixed.setdefault(parameter.name, type)
            else:
                self.bounds.setdefault(parameter.name, []).append(tree.Default(type))
        elif _same_shape(type, parameter):
            is_exact = exact or not isinstance(type, (TupleType, NullableType))
            for part, expected in zip(type.arguments, parameter.arguments, strict=True):
                if part is not VOID:
                    self._from_type(part, expected, is_exact)
        elif is_view(parameter):
            element, expected_element = map(self.body.world.element_type, (type, parameter))
            if element and expected_element:
                self._from_type(element, expected_element, exact=True)


def _same_shape(first: Type, second: Type) -> bool:
    if isinstance(first, DeclaredType) and isinstance(second, DeclaredType):
        return first.definition is second.definition
    return type(first) is type(second) and len(first.arguments) == len(second.arguments)
