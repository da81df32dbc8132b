"""Things that can be assigned: which ones may be, and how to read and write one while evaluating it once."""

from playproof.scsharp.check import tree
from playproof.scsharp.check.body import Body
from playproof.scsharp.check.members import PropertyAccess
from playproof.scsharp.check.symbols import HIDDEN, DeclaredType, Field
from playproof.scsharp.check.types import STRING, NullableType, TupleType
from playproof.scsharp.diagnostics import Code, CompileError
from playproof.scsharp.syntax import nodes


def assignable(body: Body, node: nodes.Expression, by_reference: bool = False) -> tree.Node:
    with body.changed(observe=None):
        place = body.bind(node)
    if isinstance(place, tree.Local):
        _check_variable(body, place, node)
    elif isinstance(place, tree.Static):
        _check_field(body, place.field, None, node, by_reference)
    elif isinstance(place, tree.FieldOf):
        _check_field(body, place.field, place.target, node, by_reference)
    elif isinstance(place, tree.Part) and not isinstance(place.target.type, NullableType):
        owner = place.target.type
        if not (isinstance(owner, DeclaredType) and _is_being_built(body, place.target)):
            raise _immutable(body, place, node)
        _check_field(body, body.world.instance_fields(owner)[place.index], place.target, node, by_reference)
    elif isinstance(place, tree.Element):
        if place.array.type is STRING:
            hint = "change a char[] from ToCharArray(), then make new string(chars)"
            raise body.error(node, Code.NOT_ASSIGNABLE, "a string's characters can't be changed", hint)
    elif isinstance(place, PropertyAccess):
        if by_reference:
            raise _not_a_variable(body, node)
        place.accessor(body, place.property.setter, "set")
    else:
        body.read(place, node)
        is_constant = isinstance(place, tree.Constant) and isinstance(node, (nodes.Name, nodes.Member))
        reason = "it is a constant" if is_constant else "it is not a variable"
        raise body.error(node, Code.NOT_ASSIGNABLE, f"'{body.quote(node)}' can't be changed: {reason}")
    return place


def _not_a_variable(body: Body, node: nodes.Node) -> CompileError:
    message = f"'{body.quote(node)}' is a property or an indexer, so it can't be passed with ref or out"
    return body.error(node, Code.NOT_ASSIGNABLE, message, "pass a local variable, and store it afterwards")


def _is_being_built(body: Body, target: tree.Node | None) -> bool:
    return isinstance(target, tree.Local) and target.variable.is_being_built and target.variable.owner is body.function


def _check_variable(body: Body, place: tree.Local, node: nodes.Node) -> None:
    variable = place.variable
    if variable.is_loop_item:
        hint = "copy it to another variable, or use a for loop and assign to the collection"
        raise body.error(node, Code.NOT_ASSIGNABLE, f"'{variable.name}' belongs to foreach and can't be changed", hint)
    if variable is body.this and (variable.type.is_reference or not variable.is_being_built):
        code = Code.NOT_ASSIGNABLE if variable.type.is_reference else Code.IMMUTABLE_STRUCT
        raise body.error(node, code, "'this' can't be changed", "return a new value instead")
    variable.is_reassigned = True


def _check_field(body: Body, field: Field, target: tree.Node | None, node: nodes.Node, by_reference: bool) -> None:
    assert isinstance(field.node, nodes.Field)
    setter, function = field.node.setter, body.function
    if field.is_static:
        is_constructing = function.name == f"new {field.owner}" and body.this is None and not function.is_nested
    else:
        is_constructing = (
            _is_being_built(body, target) and isinstance(target, tree.Local) and target.variable is body.this
        )
    if setter is None:
        # A hidden test sets up its state whichever way the app declared its globals.
        is_fixed = "readonly" in field.node.modifiers and body.context.unit.kind != HIDDEN
        if is_fixed and not is_constructing:
            raise body.error(node, Code.NOT_ASSIGNABLE, f"'{field.name}' is readonly", "remove 'readonly' from it")
    elif by_reference:
        raise _not_a_variable(body, node)
    elif not is_constructing:
        is_open = "set" in setter or ("init" in setter and _is_being_built(body, target))
        if not (is_open and body.world.can_see(body.context, field.owner, setter)):
            hint = "declare it with { get; set; }" + (", or copy the record using 'with'" * field.owner.is_record)
            raise body.error(node, Code.NOT_ASSIGNABLE, f"'{field.owner.qualify(field.name)}' can't be set here", hint)


def _immutable(body: Body, place: tree.Part, node: nodes.Expression) -> CompileError:
    owner = place.target.type
    whole = body.quote(node.target) if isinstance(node, nodes.Member) else "this"
    if isinstance(owner, TupleType):
        return body.error(
            node,
            Code.IMMUTABLE_STRUCT,
            "a tuple's elements are immutable in SC#",
            f"assign a whole new tuple: {whole} = (..., ...)",
        )
    hint = f"assign a whole new value, {whole} = new {owner}(...), or declare {owner} as a class"
    if whole == "this":
        hint = f"return a new {owner} from this method, or declare {owner} as a class"
    message = f"'{body.quote(node)}' can't be changed: structs are immutable in SC#"
    return body.error(node, Code.IMMUTABLE_STRUCT, message, hint)


def pinned(body: Body, place: tree.Node, setup: list[tree.Node]) -> tree.Node:
    """The same place, with what selects it evaluated once by `setup`."""
    if isinstance(place, tree.FieldOf):
        is_this = isinstance(place.target, tree.Local) and place.target.variable is body.this
        return place if is_this else tree.FieldOf(place.type, body.keep(place.target, setup), place.field, place.at)
    if isinstance(place, tree.Element):
        return tree.Element(place.type, body.keep(place.array, setup), body.keep(place.index, setup), place.at)
    if isinstance(place, PropertyAccess):
        arguments = [body.keep(argument, setup) for argument in place.arguments]
        return PropertyAccess(place.type, place.property, arguments, place.at)
    return place


def write(body: Body, place: tree.Node, value: tree.Node) -> tree.Node:
    """Stores the value, and gives it as well."""
    if not isinstance(place, PropertyAccess):
        return tree.store(place, value)
    kept = body.temporary(place.type)
    setter = body.world.function(place.accessor(body, place.property.setter, "set"))
    return tree.after([body.call(setter, [*place.arguments, tree.store(kept, value)], place.at)], kept)
