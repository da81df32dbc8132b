"""Keeps the checked library from one compilation to the next, since checking it costs as much as checking a game.

Only what no program has a part in is kept. A key names all the types that an instance was made for, so it tells.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from playproof.scsharp.check.symbols import LIBRARY, Definition, Function, NestedType, involves_program, methods_of
from playproof.scsharp.diagnostics import Code, CompileError, Diagnostic

MOST_KEPT_FUNCTIONS = 4000


class KeptLibrary(Struct):
    definitions: dict[str, Definition] = {}
    initialisers: dict[str, Function] = {}


_idle: list[KeptLibrary] = []


@contextmanager
def kept_library() -> Iterator[KeptLibrary]:
    """For the caller alone. It is kept for the next one unless the checker may have stopped halfway through a part."""
    try:
        library = _idle.pop()
    except IndexError:
        library = KeptLibrary()
    try:
        yield library
    except CompileError as error:
        if not _is_limit(error.diagnostics):
            _keep(library)
        raise
    _keep(library)


def _is_limit(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.code == Code.LIMIT for diagnostic in diagnostics)


def _keep(library: KeptLibrary) -> None:
    definitions = {name: found for name, found in library.definitions.items() if found.unit.kind == LIBRARY}
    initialisers = {key: found for key, found in library.initialisers.items() if not involves_program(key)}
    functions = [function for definition in definitions.values() for function in _without_programs(definition)]
    for function in functions:
        if "Hook" in function.attributes:
            function.is_checked, function.body, function.callees, function.problems = False, None, {}, []
            function.drafts.clear()
    if len(functions) <= MOST_KEPT_FUNCTIONS and not any(_is_limit(function.problems) for function in functions):
        _idle.append(KeptLibrary(definitions, initialisers))


def _without_programs(definition: Definition) -> Iterator[Function]:
    """Drops all that was made for a program's types, and gives the functions that are left."""
    _drop_programs(definition.instances)
    for type in definition.instances.values():
        for member in (member for members in type.members.values() for member in members):
            if isinstance(member, NestedType):
                yield from _without_programs(member.definition)
            for method in methods_of(member):
                _drop_programs(method.signatures)
                _drop_programs(method.instances)
                yield from method.instances.values()


def _drop_programs(made: dict[tuple[str, ...], Any]) -> None:
    for keys in [keys for keys in made if keys and involves_program(" ".join(keys))]:
        del made[keys]
