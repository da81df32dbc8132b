"""What a loop may change, including through the functions that it calls."""

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Function, Variable


class Effects:
    def __init__(self) -> None:
        self.variables: set[Variable] = set()
        self.fields: set[str] = set()
        """The keys of the static and instance fields of reference type that it may assign."""
        self.is_unknown = False
        self.writes_through_ref = False
        """A `ref` variable that was made outside the loop may stand for any variable or field."""

    def include(self, other: "Effects") -> None:
        self.fields |= other.fields
        self.is_unknown |= other.is_unknown


class EffectFinder:
    def __init__(self) -> None:
        self._known: dict[Function | tree.Loop, Effects] = {}

    def of(self, subject: Function | tree.Loop) -> Effects:
        if subject not in self._known:
            # What a recursive call sees, while this is still being worked out.
            self._known[subject] = Effects()
            self._known[subject].is_unknown = True
            self._known[subject] = (
                self._find(subject.body, isinstance(subject, Function)) if subject.body else Effects()
            )
        return self._known[subject]

    def _find(self, body: tree.Node, is_function: bool) -> Effects:
        effects = Effects()
        pending = [body]
        while pending:
            node = pending.pop()
            if isinstance(node, tree.Loop):
                effects.include(self.of(node))
                effects.variables |= self.of(node).variables
                effects.writes_through_ref |= self.of(node).writes_through_ref
                continue
            if isinstance(node, (tree.Assign, tree.Reference)):
                if not (is_function and _is_in_new_object(node.place)):
                    _note_write(effects, node.place)
            elif isinstance(node, tree.Call):
                effects.include(self.of(node.function))
            elif isinstance(node, tree.Static) and node.initialiser:
                effects.include(self.of(node.initialiser))
            elif isinstance(node, tree.Invoke):
                effects.is_unknown = True
            pending += tree.children(node)
        return effects


def _note_write(effects: Effects, place: tree.Node) -> None:
    if isinstance(place, tree.Local):
        effects.variables.add(place.variable)
        effects.writes_through_ref |= bool(place.variable.mode) and place.type.is_reference
    elif isinstance(place, (tree.Static, tree.FieldOf)) and place.type.is_reference:
        effects.fields.add(place.field.key)


def _is_in_new_object(place: tree.Node) -> bool:
    """Such a write changes nothing that the caller had."""
    target = place.target if isinstance(place, tree.FieldOf) else None
    return isinstance(target, tree.Local) and target.variable.is_being_built
