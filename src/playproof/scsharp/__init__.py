"""The SC# compiler: source text to WebAssembly, through `syntax`, `check` and `emit`."""

from playproof.scsharp.compiler import compile_program
from playproof.scsharp.diagnostics import CompileError, CompilerFault, Diagnostic
from playproof.scsharp.program import Program, Site, TestFunction
from playproof.scsharp.source import Source

__all__ = [
    "CompileError",
    "CompilerFault",
    "Diagnostic",
    "Program",
    "Site",
    "Source",
    "TestFunction",
    "compile_program",
]
