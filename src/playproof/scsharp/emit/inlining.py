"""Writes a small function's body in place of a call to it, in hot code."""

from collections.abc import Iterator
from contextlib import contextmanager

from playproof.scsharp.check import tree
from playproof.scsharp.check.symbols import Function
from playproof.scsharp.emit.layout import Slots, types_of
from playproof.scsharp.emit.places import held, in_locals, is_this, null_message, referenced
from playproof.scsharp.emit.writer import Frame, Writer

# A function is inlined if its body has at most this many characters.
SMALL_FUNCTION = 160
SMALL_LIBRARY_FUNCTION = 90
# A delegate that is made from a method does nothing but call it.
BEHIND_A_DELEGATE = 600
DEEPEST_INLINING = 4


def ends_heat(function: Function) -> bool:
    """A game's frame is called from a loop, but most of its code runs once a frame."""
    return "Hook" in function.attributes or function.context.owner.library_name in ("Errors", "Assertion", "Dimensions")


def is_worth_inlining(w: Writer, function: Function) -> bool:
    method = function.method
    if not w.is_hot or method is None or function.body is None:
        return False
    if function.is_nested or any(callee.is_nested for callee in function.callees):
        return False
    frame: Frame | None = w.frame
    for _ in range(DEEPEST_INLINING):
        if frame is None or frame.function is function:
            break
        frame = frame.parent
    if frame:
        return False
    if not function.is_user and (function.attributes.keys() & {"Inline", "Fails"} or ends_heat(function)):
        return "Inline" in function.attributes
    is_forwarded = w.frame.function is not None and w.frame.function.forwards
    longest = BEHIND_A_DELEGATE if is_forwarded else SMALL_FUNCTION if function.is_user else SMALL_LIBRARY_FUNCTION
    syntax = method.node.body
    return syntax is not None and syntax.end - syntax.start <= longest and function not in function.callees


def check_receiver(w: Writer, function: Function) -> None:
    this, method = function.this, function.method
    if this and method and this.type.is_reference:
        member = {".index": "[ ]", "Offset": "[ ]", "Begin": "foreach"}.get(method.name, f"'{method.name}'")
        w.fail_if_null(w.frame.places[this].operands[0], null_message(member, this.type), None)


@contextmanager
def inlined(w: Writer, node: tree.Call, results: Slots) -> Iterator[tree.Node]:
    """Gives the body, for the caller to write inside a block that a `return` leaves with these results."""
    function, outer = node.function.implementation, w.frame
    assert function.body
    places = {}
    for parameter, argument in zip(function.parameters, node.arguments, strict=True):
        slots = w.layout.slots(parameter.type)
        if isinstance(argument, tree.Reference):
            places[parameter] = referenced(w, argument)
        elif parameter.is_reassigned:
            w.value(argument)
            places[parameter] = in_locals(slots, w.stash(slots))
        else:
            places[parameter] = in_locals(slots, held(w, argument))
    end = w.label()
    w.frame = Frame(function, w.sites(node.at), outer, places, exit=f"br {end}")
    if function.this and not is_this(node.arguments[0]):
        check_receiver(w, function)
    w.add(f"block {end} {types_of(results, 'result')}")
    yield function.body
    w.add("unreachable end" if results else "end")
    w.frame = outer
