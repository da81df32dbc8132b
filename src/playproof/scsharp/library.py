"""Finds and parses the library's files. Each holds the one type that it is named after, and is read on first use."""

import re
from functools import cache
from pathlib import Path

from playproof.scsharp.diagnostics import CompileError, CompilerFault
from playproof.scsharp.source import Source
from playproof.scsharp.syntax import nodes, parse
from playproof.scsharp.syntax.skimming import skim

_LEFT_OUT = "Unsupported"


@cache
def _paths() -> dict[str, Path]:
    return {path.stem: path for path in (Path(__file__).parent / "lib").glob("*/*.scs")}


def has_type(name: str) -> bool:
    return name in _paths() and name != _LEFT_OUT


@cache
def left_out_types() -> dict[str, nodes.Declaration]:
    """Types of .NET that SC# lacks, each with an [Unsupported] attribute that says what to write instead."""
    return {declaration.name: declaration for declaration in parse(source_of(_LEFT_OUT))}


@cache
def source_of(name: str) -> Source:
    return Source(f"{name}.scs", _paths()[name].read_text(encoding="utf-8"))


@cache
def declaration_of(name: str) -> nodes.TypeDeclaration:
    try:
        (declaration,) = skim(source_of(name))
    except CompileError as problem:
        raise CompilerFault(f"The library doesn't parse: {problem}") from None
    assert isinstance(declaration, nodes.TypeDeclaration)
    return declaration


@cache
def public_names() -> list[str]:
    offered = re.compile(r"^public ", re.MULTILINE)
    texts = {name: source_of(name).text for name in _paths() if has_type(name)}
    return [name for name, text in texts.items() if offered.search(text)]


@cache
def extension_classes(method: str) -> list[str]:
    """The classes that may hold an extension method of this name."""
    names = ["Values", "Enumerable", *declaration_of("Enumerable").attributes.get("Extensions", ())]
    declares = re.compile(rf" {re.escape(method)}(<[^>(]*>)?\(\s*this ")
    return [name for name in names if declares.search(source_of(name).text)]
