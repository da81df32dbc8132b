"""Definite assignment and reachability, in one pass over a function's typed tree.

The state is a bit set of the variables that are surely assigned. Unreachable code has all bits set, so that joining
two paths is always `&`.
"""

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Function, Variable
from playproof.scsharp.check.types import VOID
from playproof.scsharp.diagnostics import Code, Diagnostic

UNREACHABLE = -1
_NEED_NOTHING = frozenset({tree.Constant, tree.Static, tree.Inspection})


def flow_problems(function: Function) -> list[Diagnostic]:
    flow = _Flow(function)
    flow.enter(function, 0)
    return flow.problems


def can_reach_end(function: Function) -> bool:
    return _Flow(function).run(function.body or tree.NOTHING, 0) != UNREACHABLE


class _Flow:
    def __init__(self, root: Function) -> None:
        self.function = root
        self.problems: list[Diagnostic] = []
        self.bits: dict[Variable, int] = {}
        self.jumps: dict[tree.Label, int] = {}
        self.at_exit = UNREACHABLE
        self.needed: set[Variable] | None = None
        """Inside a local function: the outer variables that it reads before assigning them."""
        self.local_function: Function | None = None
        self.summaries: dict[Function, tuple[set[Variable], int]] = {}

    def report(self, at: int, code: Code, message: str, hint: str) -> None:
        self.problems.append(Diagnostic.at(self.function.context.unit.source, at, code, message, hint))

    def bit(self, variable: Variable) -> int:
        return self.bits.setdefault(variable, 1 << len(self.bits))

    def enter(self, function: Function, state: int) -> int:
        """Checks a function's body, and gives what is assigned whenever it returns."""
        outer = self.function, self.at_exit
        self.function, self.at_exit = function, UNREACHABLE
        for parameter in function.parameters:
            state |= 0 if parameter.mode == "out" else self.bit(parameter)
        state = self.run(function.body or tree.NOTHING, state)
        if state != UNREACHABLE and function.result is not VOID:
            message = (
                f"{'this lambda' if function.is_lambda else repr(function.name)} can end without returning a value"
            )
            self.report(function.at, Code.MISSING_RETURN, message, "add a return at its end")
        self.leave(state, function.at)
        for callee in function.callees:
            if callee.is_nested and not callee.is_lambda:
                self.summary(callee)
        assigned = self.at_exit
        self.function, self.at_exit = outer
        return assigned

    def leave(self, state: int, at: int) -> None:
        self.at_exit &= state
        for parameter in self.function.parameters:
            if parameter.mode == "out" and not state & self.bit(parameter):
                message = f"the out parameter '{parameter.name}' is not assigned on every path"
                self.report(at, Code.UNASSIGNED, message, "give it a value at the start of the function")

    def summary(self, function: Function) -> tuple[set[Variable], int]:
        if function not in self.summaries:
            outer = self.needed, self.local_function
            needed: set[Variable] = set()
            self.needed, self.local_function = needed, function
            self.summaries[function] = set(), 0
            assigned = self.enter(function, 0)
            self.summaries[function] = needed, max(assigned, 0)
            self.needed, self.local_function = outer
        return self.summaries[function]

    def read(self, variable: Variable, state: int, at: int) -> int:
        if not variable.name or variable.is_this or state & self.bit(variable):
            return state
        if self.needed is not None and self.local_function and variable in self.local_function.captures:
            self.needed.add(variable)
        else:
            hint = "give it a value where it is declared"
            self.report(at, Code.UNASSIGNED, f"'{variable.name}' may be used before it has a value", hint)
        return state | self.bit(variable)

    def test(self, node: tree.Node, state: int) -> tuple[int, int]:
        """The states after a condition, when it is true and when it is false."""
        if type(node) is tree.Constant:
            return (state, UNREACHABLE) if node.value else (UNREACHABLE, state)
        if type(node) is tree.Not:
            when_true, when_false = self.test(node.operand, state)
            return when_false, when_true
        if type(node) is tree.Block and node.value:
            for statement in node.statements:
                state = self.run(statement, state)
            return self.test(node.value, state)
        if type(node) is tree.Choose:
            when_true = when_false = UNREACHABLE
            for condition, result in (*node.arms, (tree.TRUE, node.otherwise)):
                taken, state = self.test(condition, state)
                result_true, result_false = self.test(result, taken)
                when_true, when_false = when_true & result_true, when_false & result_false
            return when_true, when_false
        state = self.run(node, state)
        return state, state

    def run(self, node: tree.Node, state: int) -> int:
        if type(node) in _NEED_NOTHING:
            return state
        if type(node) is tree.Local:
            return self.read(node.variable, state, node.at)
        if type(node) is tree.Block:
            for statement in node.statements:
                state = self.run(statement, state)
            state = self.run(node.value, state) if node.value else state
            return state & self.jumps.pop(node.label, UNREACHABLE) if node.label else state
        if type(node) is tree.Assign:
            return self.written(node.place, self.run(node.value, self.selected(node.place, state)))
        if type(node) is tree.Choose:
            joined = UNREACHABLE
            for condition, result in (*node.arms, (tree.TRUE, node.otherwise)):
                taken, state = self.test(condition, state)
                joined &= self.run(result, taken)
            return joined
        if type(node) is tree.Operation:
            for operand in node.operands:
                state = self.run(operand, state)
            return state
        if type(node) is tree.FieldOf or type(node) is tree.Part:
            return self.run(node.target, state)
        if isinstance(node, tree.Call):
            return self.call(node, state)
        if type(node) is tree.Closure:
            if node.receiver:
                return self.run(node.receiver, state)
            self.enter(node.function, state)
            return state
        if type(node) is tree.Jump:
            self.jumps[node.label] = self.jumps.get(node.label, UNREACHABLE) & state
            return UNREACHABLE
        for child in tree.children(node):
            state = self.run(child, state)
        if type(node) is tree.Alias:
            state |= self.bit(node.variable)
        elif type(node) is tree.Return:
            self.leave(state, node.at)
        elif type(node) is tree.Never and node.at is not None and state != UNREACHABLE:
            self.report(node.at, Code.CONTROL_FLOW, "this case runs on past its end", "end it with break;")
        return UNREACHABLE if isinstance(node, (tree.Return, tree.Never, tree.Loop)) else state

    def selected(self, place: tree.Node, state: int) -> int:
        return state if type(place) is tree.Local else self.run(place, state)

    def written(self, place: tree.Node, state: int) -> int:
        return state | self.bit(place.variable) if type(place) is tree.Local and place.variable.name else state

    def call(self, node: tree.Call, state: int) -> int:
        outputs = []
        for argument in node.arguments:
            if isinstance(argument, tree.Reference) and argument.is_out:
                state = self.selected(argument.place, state)
                outputs.append(argument.place)
            else:
                state = self.run(argument, state)
        if node.function.is_nested:
            needed, assigned = self.summary(node.function)
            for variable in sorted(needed, key=lambda variable: variable.at):
                state = self.read(variable, state, node.at)
            for variable in node.function.captures:
                state |= assigned & self.bit(variable)
        for place in outputs:
            state = self.written(place, state)
        return state
