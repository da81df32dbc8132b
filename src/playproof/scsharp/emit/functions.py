"""Emits functions, calls and closures."""

from collections.abc import Sequence

from playproof.scsharp.check import tree
from playproof.scsharp.check.strings import Concatenation
from playproof.scsharp.check.symbols import Function, Variable
from playproof.scsharp.check.types import VOID, DelegateType
from playproof.scsharp.emit.control import run
from playproof.scsharp.emit.dispatch import signature_of
from playproof.scsharp.emit.inlining import check_receiver, ends_heat, inlined, is_worth_inlining
from playproof.scsharp.emit.layout import HOLDS_RECEIVER, REFERENCE, Slots, TooLarge, record_of
from playproof.scsharp.emit.places import (
    Locals,
    Place,
    create_variable,
    fields_of,
    held,
    in_locals,
    null_message,
    push_all,
    referenced,
    variable_place,
    variable_shape,
)
from playproof.scsharp.emit.writer import Writer, emits
from playproof.scsharp.limits import MAX_CALL_DEPTH, MAX_VALUES_PER_CALL
from playproof.scsharp.program import STACK_ADDRESS

Shapes = tuple[Place | int, ...]
"""For each `ref` parameter, the shape of its place, or the index of an earlier one that is the same variable."""


def write_function(w: Writer, function: Function, shapes: Shapes) -> Slots:
    """The parameters are the plain ones, the operands of the `ref` ones, and then what is captured."""
    assert function.body
    places = w.frame.places
    for parameter in function.parameters:
        if not parameter.mode:
            _receive(w, parameter, w.parameters(w.layout.slots(parameter.type)))
    by_reference = [parameter for parameter in function.parameters if parameter.mode]
    handed_back: list[Place] = []
    for parameter, shape in zip(by_reference, shapes, strict=True):
        is_alias = isinstance(shape, int)
        place = places[by_reference[shape]] if isinstance(shape, int) else shape.on(w.parameters(shape.operand_slots))
        places[parameter] = place
        handed_back += [place] if isinstance(place, Locals) and not is_alias else []
    if function.captures or function.is_lambda:
        _receive_captures(w, function)
    w.frame.exit = "".join(f"local.get {name} " for place in handed_back for name in place.operands) + "return"

    if function.initialises is not None:
        flag = w.module.statics.flag(function)
        w.add(f"global.get {flag} if return end i32.const 1 global.set {flag}")
    check_receiver(w, function)
    start = len(w.code)
    w.add("")
    run(w, function.body)
    w.add(w.frame.exit if function.result is VOID else "unreachable")
    if function.is_user and w.makes_calls:
        end = len(w.code)
        _enter(w)
        w.code[start], w.code[end:] = " ".join(w.code[end:]), [""] * (len(w.code) - end)
    results = w.layout.slots(function.result) + tuple(slot for place in handed_back for slot in place.slots)
    if max(len(results), w.parameter_count) > MAX_VALUES_PER_CALL:
        raise TooLarge(f"'{function.name}' takes more than {MAX_VALUES_PER_CALL} values")
    return results


def _receive(w: Writer, parameter: Variable, names: tuple[str, ...]) -> None:
    if parameter.needs_cell:
        cell = create_variable(w, parameter)
        w.get(names)
        cell.store(w)
    else:
        w.frame.places[parameter] = in_locals(w.layout.slots(parameter.type), names)


def _receive_captures(w: Writer, function: Function) -> None:
    shapes = {variable: variable_shape(w, variable) for variable in function.captures}
    slots = tuple(slot for shape in shapes.values() for slot in shape.operand_slots)
    if not function.is_lambda:
        names = w.parameters(slots)
    else:
        fields_of(record_of(slots), w.parameters((REFERENCE,))).load(w)
        names = w.stash(slots)
    for variable, shape in shapes.items():
        count = len(shape.operand_slots)
        w.frame.places[variable], names = shape.on(names[:count]), names[count:]


def _enter(w: Writer) -> None:
    """A function that calls others counts a step and checks the depth, which stops any endless recursion."""

    def write(writer: Writer, _: tuple[str, ...] = ()) -> None:
        writer.step(None)
        writer.add(f"local.get $depth i32.const {STACK_ADDRESS + 4 * MAX_CALL_DEPTH} i32.ge_u if")
        writer.fail("FailStack", None)
        writer.add("end")

    if w.is_hot:
        write(w)
    else:
        w.call_helper("enter", (), (), write, None)


@emits(tree.Call, Concatenation)
def _call(w: Writer, node: tree.Call) -> None:
    function = node.function.implementation
    if not function.is_user:
        if "Wasm" in function.attributes:
            w.value(tree.Operation(node.type, function.attributes["Wasm"][0], node.arguments))
            return
        if instead := (w.is_draft and function.attributes.get("InDraft")) or function.attributes.get("Calls"):
            push_all(w, node.arguments)
            w.call_runtime(instead[0], node.at)
            return
        if "Fails" in function.attributes:
            _call_to_fail(w, node)
            return
    if is_worth_inlining(w, function):
        with inlined(w, node, w.layout.slots(function.result)) as body:
            run(w, body)
    else:
        _call_out_of_line(w, node)


def _call_out_of_line(w: Writer, node: tree.Call) -> None:
    function = node.function.implementation
    places = push_all(w, node.arguments)
    is_hot = (w.is_hot or function is w.frame.function) and not ends_heat(function)
    shapes, handed_back = _pass_places(w, places) if places else ((), ())
    for variable in function.captures:
        w.get(variable_place(w, variable).operands)
    w.pass_depth(node.at)
    w.call(w.module.request(function, shapes, is_hot))
    w.set(handed_back)
    w.makes_calls = True


def _pass_places(w: Writer, places: Sequence[Place]) -> tuple[Shapes, Sequence[str]]:
    """Gives their shapes, and the locals that get their values back after the call."""
    passed = [place for index, place in enumerate(places) if not _is_alias(places, index)]
    for place in passed:
        w.get(place.operands)
    shapes = tuple(places.index(place) if _is_alias(places, i) else place.shape for i, place in enumerate(places))
    return shapes, [name for place in passed if isinstance(place, Locals) for name in place.operands]


def _call_to_fail(w: Writer, node: tree.Call) -> None:
    """Nothing is collected while the library words a failure, so its code that only allocates there needs no roots."""
    if w.is_draft:
        w.add("unreachable")
        return
    is_plain = all(isinstance(argument, (tree.Constant, tree.Local)) for argument in node.arguments)
    pauses = not (is_plain or (w.frame.function and w.frame.function.is_user))
    if pauses:
        w.add("i32.const 1 global.set $failing")
    before = w.is_hot, w.is_failing
    w.is_hot, w.is_failing = False, pauses or w.is_failing
    _call_out_of_line(w, node)
    w.is_hot, w.is_failing = before


def _is_alias(places: Sequence[Place], index: int) -> bool:
    return isinstance(places[index], Locals) and places.index(places[index]) < index


@emits(tree.Alias)
def _alias(w: Writer, node: tree.Alias) -> None:
    place = referenced(w, node.reference)
    if not isinstance(place, Locals):
        w.get(place.operands)
        place = place.on(tuple(map(w.new_local, place.operand_slots)))
        w.set(place.operands)
    w.frame.places[node.variable] = place


@emits(tree.Closure)
def _closure(w: Writer, node: tree.Closure) -> None:
    if node.receiver:
        places = [in_locals(w.layout.slots(node.receiver.type), held(w, node.receiver))]
    else:
        places = [variable_place(w, variable) for variable in node.function.captures]
    index = w.module.lambda_number(node.function)
    record = record_of(tuple(slot for place in places for slot in place.operand_slots))
    if not places:
        w.add(f"i32.const {w.module.constants(record.shape, index)}")
        return
    w.allocate(record, node.at, index << 32 | HOLDS_RECEIVER * node.function.holds_receiver)
    closure = w.stash((REFERENCE,))
    for place in places:
        w.get(place.operands)
    fields_of(record, closure).store(w)
    w.get(closure)


@emits(tree.Invoke)
def _invoke(w: Writer, node: tree.Invoke) -> None:
    type = node.delegate.type
    assert isinstance(type, DelegateType)
    (delegate,) = held(w, node.delegate)
    push_all(w, node.arguments)
    w.fail_if_null(delegate, null_message("( )", type), node.at)
    w.add(f"local.get {delegate}")
    w.pass_depth(node.at)
    takes = tuple(slot for parameter in type.parameters for slot in w.layout.slots(parameter))
    w.call(w.module.dispatcher(signature_of(takes, w.layout.slots(type.result))))
    w.makes_calls = True
