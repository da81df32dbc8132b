"""Text to syntax tree: the lexer, the brace check and a recursive-descent parser."""

from playproof.scsharp.syntax.declarations import parse, parse_block

__all__ = ["parse", "parse_block"]
