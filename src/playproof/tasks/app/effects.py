"""Whether the order of two statements can matter. Swapping two that don't touch would only make equivalent mutants."""

from collections.abc import Sequence

from playproof.scsharp.syntax import nodes

_CHANGING = ("Add", "Clear", "Remove", "Insert", "Push", "Pop", "Enqueue", "Dequeue", "Sort", "Reverse")


class Effects:
    def __init__(self, declarations: Sequence[nodes.Declaration]) -> None:
        self._functions = {each.name: each for each in declarations if isinstance(each, nodes.Function)}
        self._globals = {each.name for each in declarations if isinstance(each, nodes.Field)}

    def conflict(self, first: nodes.Statement, second: nodes.Statement) -> bool:
        (used, changed), (other_used, other_changed) = self._of(first, set()), self._of(second, set())
        if (_jumps(first) and other_changed) or (_jumps(second) and changed):
            return True
        return bool(changed & other_used or other_changed & used)

    def _of(self, code: nodes.Node, followed: set[str]) -> tuple[set[str], set[str]]:
        """The variables that the code uses, and those that it changes, also through the functions that it calls."""
        used, changed = set(), set()
        for node in nodes.walk(code):
            match node:
                case nodes.Name(name=name) if name in self._functions and name not in followed:
                    inner_used, inner_changed = self._of(self._functions[name], followed | {name})
                    used |= inner_used & self._globals
                    changed |= inner_changed & self._globals
                case nodes.Name(name=name):
                    used.add(name)
                case nodes.Assignment(target=target) | nodes.Increment(operand=target):
                    changed.add(_variable(target))
                case nodes.Call(callee=nodes.Member(target=target, name=name)) if name.startswith(_CHANGING):
                    changed.add(_variable(target))
        return used, changed


def _variable(target: nodes.Expression) -> str:
    while isinstance(target, nodes.Index | nodes.Member):
        target = target.target
    return target.name if isinstance(target, nodes.Name) else ""


def _jumps(statement: nodes.Statement) -> bool:
    is_loop = isinstance(statement, nodes.For | nodes.ForEach | nodes.While | nodes.DoWhile)
    jumps = nodes.Return if is_loop else nodes.Return | nodes.Break | nodes.Continue
    return any(isinstance(node, jumps) for node in nodes.walk(statement))
