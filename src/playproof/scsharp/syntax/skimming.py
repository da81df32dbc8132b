"""Reads the library's declarations and skips their bodies, since a program calls few of the functions in a file."""

from functools import cache

from playproof.scsharp.diagnostics import CompileError
from playproof.scsharp.source import Source
from playproof.scsharp.syntax import nodes
from playproof.scsharp.syntax.declarations import Parser
from playproof.scsharp.syntax.lexer import END, tokenize


def skim(source: Source) -> list[nodes.Declaration]:
    """For text whose braces are known to match."""
    parser = _Skimmer(source, tokenize(source))
    declarations = parser.members(None, (END,))
    if parser.diagnostics:
        raise CompileError(parser.diagnostics)
    return declarations


class _Skimmer(Parser):
    def _body(self) -> nodes.Expression | nodes.Block | None:
        if self.accept(";"):
            return None
        source, tokens, first = self.source, self.tokens, self.position
        closer, depth = "}" if self.token.kind == "{" else ";", 0
        for last in range(first, len(tokens)):
            kind = tokens[last].kind
            depth += (kind == "{") - (kind == "}")
            if kind == closer and not depth:
                break
        self.rewind(last + 1)
        own = [*tokens[first : last + 1], tokens[-1]]

        @cache
        def parse() -> nodes.Expression | nodes.Block | None:
            parser = Parser(source, own)
            body = parser._body()
            if parser.diagnostics:
                raise CompileError(parser.diagnostics)
            return body

        return nodes.Skipped(own[1].start, own[-2].start, parse)
