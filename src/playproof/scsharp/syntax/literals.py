"""The values of number, character and string tokens."""

import math
import re
from array import array

from playproof.scsharp.diagnostics import Code, error
from playproof.scsharp.source import Source
from playproof.scsharp.syntax import nodes
from playproof.scsharp.syntax.lexer import Token
from playproof.scsharp.unsupported import unsupported

_INTEGER = re.compile(r"(0x[0-9a-f]+|0b[01]+|[0-9]+)(u|l|ul|lu|)")
_REAL = re.compile(r"([0-9]*\.?[0-9]+(?:e[+-]?[0-9]+)?)([fdm]?)")
_INTEGER_BITS = {"int": 31, "uint": 32, "long": 63, "ulong": 64}
_KINDS_BY_SUFFIX = {"": ("int", "uint", "long", "ulong"), "u": ("uint", "ulong"), "l": ("long", "ulong")}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|x[0-9a-fA-F]{1,4}|.)", re.DOTALL)
_ESCAPED = dict(zip("'\"\\0abefnrtv", "'\"\\\0\a\b\x1b\f\n\r\t\v", strict=True))
_LONGEST_NUMBER = 400


def to_single(value: float) -> float:
    """Rounds to the nearest 32-bit float."""
    return array("f", [value])[0]


def number(source: Source, token: Token) -> nodes.Literal:
    text = token.text.lower().replace("_", "")
    if len(text) <= _LONGEST_NUMBER:
        if match := _INTEGER.fullmatch(text):
            value = int(match[1], 0 if match[1].startswith(("0x", "0b")) else 10)
            for kind in _KINDS_BY_SUFFIX.get(match[2], ("ulong",)):
                if value.bit_length() <= _INTEGER_BITS[kind]:
                    return nodes.Literal(token.start, token.end, kind, value)
        elif match := _REAL.fullmatch(text):
            if match[2] == "m":
                raise unsupported(source, token.start, "decimal")
            kind, real = ("float", to_single(float(match[1]))) if match[2] == "f" else ("double", float(match[1]))
            if math.isfinite(real):
                return nodes.Literal(token.start, token.end, kind, real)
        else:
            raise error(source, token.start, Code.BAD_TOKEN, f"'{token.text}' is not a number or a name")
    raise error(source, token.start, Code.BAD_TOKEN, "this number is too large for its type")


def character(source: Source, token: Token) -> nodes.Literal:
    text = _unescape(source, token.text[1:-1], token.start + 1)
    if len(text) != 1 or ord(text) > 0xFFFF:
        raise error(source, token.start, Code.BAD_TOKEN, "a char holds exactly one character", 'write "..." for text')
    return nodes.Literal(token.start, token.end, "char", ord(text))


def string(source: Source, token: Token) -> nodes.Literal:
    text = token.text
    if text.startswith('"""'):
        fence = len(text) - len(text.lstrip('"'))
        (value,) = raw_texts([text[fence:-fence]])
    elif text.startswith("@"):
        value = text[2:-1].replace('""', '"')
    else:
        value = _unescape(source, text[1:-1], token.start + 1)
    return nodes.Literal(token.start, token.end, "string", value)


def interpolated_text(source: Source, token: Token, is_verbatim: bool) -> str:
    text = token.text.replace("{{", "{").replace("}}", "}")
    return text.replace('""', '"') if is_verbatim else _unescape(source, text, token.start)


def hole_format(source: Source, text: str, start: int, is_verbatim: bool) -> str:
    if text[-1].isspace():
        raise error(source, start, Code.BAD_TOKEN, "a format can't end with a space", "remove the space before '}'")
    return text if is_verbatim else _unescape(source, text, start)


def raw_texts(texts: list[str]) -> list[str]:
    """The texts around a raw string's holes, without the fences' lines and the indentation of the closing fence."""
    if "\n" not in texts[-1]:
        return texts
    last, _, indentation = texts[-1].rpartition("\n")
    margin = re.compile(rf"\n[ \t]{{0,{len(indentation)}}}")
    first, *others = (margin.sub("\n", text) for text in [*texts[:-1], last])
    return [first.partition("\n")[2], *others]


def _unescape(source: Source, text: str, start: int) -> str:
    def replace(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) > 1:
            return chr(int(code[1:], 16))
        if code not in _ESCAPED:
            message = f"'\\{code}' is not an escape sequence"
            raise error(source, start + match.start(), Code.BAD_TOKEN, message, r"write \\ for a backslash")
        return _ESCAPED[code]

    return _ESCAPE.sub(replace, text) if "\\" in text else text
