"""What one compilation knows: its files, and the functions that exist so far."""

from collections.abc import Mapping, Sequence

from playproof.scsharp import library
from playproof.scsharp.check.desugar import PRIMARY
from playproof.scsharp.check.resolve import Resolver, within_limit
from playproof.scsharp.check.reuse import KeptLibrary
from playproof.scsharp.check.symbols import (
    DeclaredType,
    Definition,
    Field,
    Function,
    Method,
    NestedType,
    Parameter,
    Signature,
    Unit,
    Variable,
    involves_program,
    library_type,
)
from playproof.scsharp.check.types import (
    BOOL,
    CHAR,
    STRING,
    VOID,
    ArrayType,
    NullableType,
    Placeholder,
    TupleType,
    Type,
)
from playproof.scsharp.diagnostics import Code, Diagnostic
from playproof.scsharp.limits import MAX_GENERIC_INSTANCES
from playproof.scsharp.syntax import nodes, parse


class World(Resolver):
    def __init__(self, app: Unit, kept: KeptLibrary) -> None:
        super().__init__(kept.definitions)
        self.app = top_level_of(app)
        self.required: dict[str, Field | Diagnostic] = {}
        """The app's globals that the hidden tests may use, or why they can't."""
        self.lambda_checks: dict[nodes.Lambda, int] = {}
        self.forwarders: dict[tuple[Function, str, Function | None], Function] = {}
        """The one lambda for each method that is used as a delegate, which makes two such delegates equal."""
        self._initialisers = kept.initialisers
        self._generic_instances = 0

    def signature(self, method: Method, type_arguments: Sequence[Type] | None = None) -> Signature:
        """Without type arguments, a generic method's signature holds placeholders."""
        node = method.node
        if not node.type_parameters and (plain := method.signatures.get(())):
            return plain
        if type_arguments is None:
            type_arguments = [Placeholder(parameter.name) for parameter in node.type_parameters]
        keys = tuple(argument.full_key for argument in type_arguments)
        if keys not in method.signatures:
            context = method.context.extended(node.type_parameters, type_arguments)
            parameters = [
                Parameter(p.name, self.type(p.type, context), p.mode, p.default) for p in node.parameters if p.type
            ]
            result = self.type(node.result, context, allow_void=True) if node.result else VOID
            is_instance_constructor = method.is_constructor and not method.is_static
            method.signatures[keys] = Signature(parameters, method.owner if is_instance_constructor else result)
        return method.signatures[keys]

    def function(
        self, method: Method, type_arguments: Sequence[Type] = (), sources: Mapping[int, Type] | None = None
    ) -> Function:
        """`sources` replaces the types of parameters, for a [Direct] method that takes any sequence as it is."""
        keys = tuple(argument.full_key for argument in type_arguments)
        if sources:
            keys += tuple(f"{index}:{source.full_key}" for index, source in sources.items())
        if keys not in method.instances:
            node = method.node
            context = method.context.extended(node.type_parameters, type_arguments)
            # The library's own instances may have been kept, so counting them would depend on earlier programs.
            if context.type_arguments and involves_program(f"{method.owner.key} {' '.join(keys)}"):
                self._count_instance(method, type_arguments)
            signature = self.signature(method, type_arguments)
            function = Function(method.title, context, signature.result, method)
            function.sources = sources or {}
            for index, (parameter, syntax) in enumerate(zip(signature.parameters, node.parameters, strict=True)):
                type = sources.get(index, parameter.type) if sources else parameter.type
                mode = parameter.mode if parameter.mode in ("ref", "out") else ""
                function.parameters.append(Variable(parameter.name, type, function, syntax.start, mode))
            if method.takes_this:
                function.this = Variable("this", method.owner.this_type, function)
                function.parameters.insert(0, function.this)
            method.instances[keys] = function
            method.instantiated(function)
        return method.instances[keys]

    def _count_instance(self, method: Method, type_arguments: Sequence[Type]) -> None:
        at = method.node.name_start
        for argument in type_arguments:
            within_limit(argument, method.context, at)
        self._generic_instances += 1
        if self._generic_instances > MAX_GENERIC_INSTANCES:
            message = f"the program uses generic code with more than {MAX_GENERIC_INSTANCES:,} combinations of types"
            raise method.context.unit.error(at, Code.LIMIT, message)

    def library_function(
        self, owner: str, name: str, *type_arguments: Type, parameters: Sequence[Type] | None = None
    ) -> Function:
        """A method that the compiler itself calls. `parameters` chooses among overloads."""
        for method in self.methods(self.library_type(owner), name):
            if parameters is None or (
                len(method.node.parameters) == len(parameters)
                and len(method.node.type_parameters) == len(type_arguments)
                and [p.type.key for p in self.signature(method, type_arguments).parameters]
                == [p.key for p in parameters]
            ):
                return self.function(method, type_arguments)
        raise LookupError(f"the library lacks {owner}.{name}")

    def initialiser(self, owner: DeclaredType, field: Field | None = None) -> Function:
        """Gives static fields their first values: a user's class all at once, as C# does; the library one by one."""
        single = field if field and not owner.context.unit.is_user else None
        key = single.key if single else owner.key
        if key not in self._initialisers:
            name = "the global initialisers" if owner.is_top_level else f"the initialisers of {owner}"
            function = self._initialisers[key] = Function(name, owner.context, VOID)
            function.initialises = [single] if single else self.fields(owner, static=True)
        return self._initialisers[key]

    def static_constructor(self, owner: DeclaredType) -> Method | None:
        return next((method for method in self.methods(owner, ".new") if method.is_static), None)

    def copy_constructor(self, owner: DeclaredType) -> Method | None:
        """A record's own way to copy itself, which `with` calls and before which no field initialiser runs."""
        for method in self.methods(owner, ".new") if owner.is_record and owner.is_reference else ():
            is_primary = PRIMARY in method.node.attributes
            if not is_primary and [p.type.key for p in self.signature(method).parameters] == [owner.key]:
                return method
        return None

    def parts(self, type: Type) -> Sequence[Type]:
        """The types of a class's fields, or of the parts of a struct, a tuple or a nullable value."""
        if isinstance(type, NullableType):
            return BOOL, type.inner
        if isinstance(type, TupleType):
            return type.elements
        assert isinstance(type, DeclaredType)
        return [self.declared_type(field) for field in self.instance_fields(type)]

    def element_type(self, type: Type) -> Type | None:
        """What `foreach` over a value of this type gives."""
        if isinstance(type, ArrayType):
            return type.element
        if type is STRING:
            return CHAR
        if sequence := library_type(type, "IEnumerable"):
            return sequence.arguments[0]
        if isinstance(type, DeclaredType) and not type.context.unit.is_user and self.members(type, "Begin"):
            return self.signature(self.methods(type, "Next")[0]).parameters[1].type
        return None

    def extension_methods(self, name: str, top_level: DeclaredType) -> list[Method]:
        holders = [self.library_type(holder) for holder in library.extension_classes(name)]
        if top_level.is_top_level:
            holders.append(top_level)
            for node in top_level.node.members:
                if isinstance(node, nodes.TypeDeclaration) and "static" in node.modifiers and not node.type_parameters:
                    found = self.members(top_level, node.name)
                    holders += [member.definition.instance() for member in found if isinstance(member, NestedType)]
        methods = (method for holder in holders for method in self.methods(holder, name))
        return [method for method in methods if method.node.parameters and method.node.parameters[0].mode == "this"]


def top_level_of(unit: Unit) -> DeclaredType:
    node = nodes.TypeDeclaration(0, 0, "", 0, frozenset({"static"}), {}, "class", parse(unit.source))
    return Definition(node, unit, None).instance()
