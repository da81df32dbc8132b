"""Writes out the members that C# leaves implicit: default constructors, and those of primary constructors."""

from msgspec.structs import replace

from playproof.scsharp.syntax import nodes

PUBLIC = frozenset({"public"})
PRIMARY = "<primary>"
"""Marks a primary constructor, whose parameters the field initialisers can see."""


def with_implicit_members(node: nodes.TypeDeclaration) -> nodes.TypeDeclaration:
    if node.primary_parameters is not None and node.kind != "delegate":
        return replace(node, members=[*_primary_members(node, node.primary_parameters), *node.members])
    has_constructor = any(member.name == ".new" and "static" not in member.modifiers for member in node.members)
    if node.kind == "class" and "static" not in node.modifiers and not has_constructor:
        return replace(node, members=[_function(node, ".new", [], []), *node.members])
    return node


def _function(
    owner: nodes.TypeDeclaration, name: str, parameters: list[nodes.Parameter], statements: list[nodes.Statement]
) -> nodes.Function:
    at = owner.name_start
    return nodes.Function(at, at, name, at, PUBLIC, {}, None, parameters, nodes.Block(at, at, statements))


def _primary_members(node: nodes.TypeDeclaration, parameters: list[nodes.Parameter]) -> list[nodes.Declaration]:
    is_record = "record" in node.modifiers
    declared = {member.name for member in node.members}
    methods = [member for member in node.members if isinstance(member, (nodes.Function, nodes.Property))]
    used = {part.name for method in methods for part in nodes.walk(method) if isinstance(part, nodes.Name)}
    members: list[nodes.Declaration] = []
    for p in parameters:
        if p.type and p.name not in declared and (is_record or p.name in used):
            modifiers, setter = (PUBLIC, PUBLIC | {"init"}) if is_record else (frozenset[str](), None)
            value = nodes.Name(p.start, p.end, p.name)
            members.append(nodes.Field(p.start, p.end, p.name, p.start, modifiers, {}, p.type, value, setter))
    constructor = _function(node, ".new", parameters, [])
    constructor.attributes = {PRIMARY: []}
    members.append(constructor)
    deconstructors = (m for m in node.members if isinstance(m, nodes.Function) and m.name == "Deconstruct")
    if is_record and parameters and all(len(method.parameters) != len(parameters) for method in deconstructors):
        outputs = [nodes.Parameter(p.start, p.end, p.type, p.name, "out") for p in parameters]
        members.append(_function(node, "Deconstruct", outputs, [_copy_out(p) for p in parameters]))
    return members


def _copy_out(parameter: nodes.Parameter) -> nodes.Statement:
    span = parameter.start, parameter.end
    member = nodes.Member(*span, nodes.This(*span), parameter.name, parameter.start)
    return nodes.ExpressionStatement(*span, nodes.Assignment(*span, "", nodes.Name(*span, parameter.name), member))
