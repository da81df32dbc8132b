"""Splits text into tokens. The kind of a keyword or a symbol is its own text."""

import re

from msgspec import Struct

from playproof.scsharp.diagnostics import Code, CompileError, error
from playproof.scsharp.limits import MAX_NESTING
from playproof.scsharp.source import Source
from playproof.scsharp.unsupported import unsupported

NAME, NUMBER, STRING, CHARACTER, INTERPOLATED, END = "<name>", "<number>", "<string>", "<char>", "<$string>", "<end>"

TYPE_KEYWORDS = frozenset(
    "bool byte char decimal double float int long object sbyte short string uint ulong ushort void".split()  # noqa: SIM905
)
KEYWORDS = TYPE_KEYWORDS | frozenset(
    """abstract as base break case catch checked class const continue default delegate do else enum event explicit
    extern false finally fixed for foreach goto if implicit in interface internal is lock namespace new null operator
    out override params private protected public readonly ref return sealed sizeof stackalloc static struct switch
    this throw true try typeof unchecked unsafe using virtual volatile while""".split()  # noqa: SIM905
)

# `>` is always a token of its own or part of `>=`, so that `List<List<int>>` closes; the parser joins shifts.
_TOKEN = re.compile(
    r"""(?:\s+|//[^\n]*|/\*.*?\*/|\#[ \t]*(?:region|endregion|pragma|nullable)\b[^\n]*|global::)*+
    (?:(?P<word>[^\W\d]\w*)
    |(?P<number>0[xXbB]\w*|(?:[0-9][0-9_]*(?:\.[0-9][0-9_]*)?|\.[0-9][0-9_]*)(?:[eE][+-][0-9])?\w*)
    |(?P<symbol>[;,(){}\[\]~]|\?\?=?|\?\.(?![0-9])|<<=?|=>|&&|\|\||\+\+|--|\.\.|/(?!\*)=?|[-+*%&|^!=<>]=?|[.?:])
    |(?P<string>(?P<fence>"{3,}+).*?(?P=fence)|"(?!"")(?:[^"\\\n]|\\.)*+"|@"(?:[^"]|"")*+")
    |(?P<character>'(?:[^'\\\n]|\\.)*+')
    |(?P<interpolated>\$@?"|@\$")
    |@(?P<escaped>[^\W\d]\w*)
    |(?P<other>.|\Z))""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN_KINDS = {"number": NUMBER, "string": STRING, "character": CHARACTER, "escaped": NAME}
_LITERAL_TEXT = {
    False: re.compile(r'(?:[^"{}\\\n]|\\[^\n]|\{\{|\}\})*+'),
    True: re.compile(r'(?:[^"{}]|""|\{\{|\}\})*+'),
}
_FORMAT = re.compile(r'[^{}"\n]*+\}')


class Token(Struct, gc=False):
    kind: str
    text: str
    start: int
    end: int
    parts: "list[Token | Hole] | None" = None
    """For an interpolated string: its literal texts, still escaped, and its holes."""


class Hole(Struct, gc=False):
    tokens: list[Token]
    format: str | None


def tokenize(source: Source, start: int = 0, end: int | None = None) -> list[Token]:
    return _scan(source, start, len(source.text) if end is None else end, nesting=0)


def _scan(source: Source, position: int, end: int, nesting: int) -> list[Token]:
    """Reads to the end of the text or, inside an interpolated string, to the `}` or `:` that ends the hole."""
    tokens: list[Token] = []
    brackets = 0
    while True:
        for match in _TOKEN.finditer(source.text, position, end):
            group = match.lastgroup or ""
            text = match[group]
            start, position = match.span(group)
            if group == "word":
                tokens.append(Token(text if text in KEYWORDS else NAME, text, start, position))
            elif group == "symbol":
                if nesting:
                    if brackets == 0 and text in ("}", ":"):
                        return [*tokens, Token(END, text, start, position)]
                    brackets += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
                tokens.append(Token(text, text, start, position))
            elif group in _PLAIN_KINDS:
                tokens.append(Token(_PLAIN_KINDS[group], text, start - (group == "escaped"), position))
            elif group == "interpolated":
                tokens.append(_interpolated(source, start, text, end, nesting))
                position = tokens[-1].end
                break
            elif text and not nesting:
                raise _stray(source, start)
            else:
                return [*tokens, Token(END, text, start, position)]


def _interpolated(source: Source, start: int, opener: str, end: int, nesting: int) -> Token:
    if nesting > MAX_NESTING:
        raise error(source, start, Code.LIMIT, f"strings are nested more than {MAX_NESTING} deep")
    text, position = source.text, start + len(opener)
    if opener == '$"' and text.startswith('""', position):
        hint = 'use $@"..." for text of several lines'
        raise error(source, start, Code.UNSUPPORTED, "SC# does not have interpolated raw strings", hint)
    parts: list[Token | Hole] = []
    while literal := _LITERAL_TEXT["@" in opener].match(text, position, end):
        parts.append(Token(STRING, literal[0], position, literal.end()))
        position = literal.end() + 1
        stop = text[position - 1 : position]
        if stop == '"':
            return Token(INTERPOLATED, opener, start, position, parts)
        if stop == "}":
            raise error(source, position - 1, Code.BAD_TOKEN, "this '}' in a string has no '{'", "write }} for a brace")
        if stop != "{":
            break
        tokens = _scan(source, position, end, nesting + 1)
        closer = tokens[-1]
        format_match = _FORMAT.match(text, closer.end, end) if closer.text == ":" else None
        if closer.text != "}" and not format_match:
            hint = "close it with '}', put a ?: inside it in parentheses, or write {{ for a brace"
            raise error(source, position - 1, Code.BAD_TOKEN, "this '{' in a string is not closed", hint)
        parts.append(Hole(tokens, format_match[0][:-1] if format_match else None))
        position = format_match.end() if format_match else closer.end
    raise _unclosed_string(source, start)


def _unclosed_string(source: Source, start: int) -> CompileError:
    return error(source, start, Code.BAD_TOKEN, "this string is not closed", r'end it with "; write \n for a new line')


def _stray(source: Source, offset: int) -> CompileError:
    character = source.text[offset]
    if source.text.startswith(('"', '@"'), offset):
        return _unclosed_string(source, offset)
    if character == "#" and re.compile(r"#\s*(if|else|elif|endif|define|undef)\b").match(source.text, offset):
        return unsupported(source, offset, "preprocessor")
    message, hint = {
        "/": ("this comment is not closed", "end it with */"),
        "'": ("this character is not closed", "write 'a' for one character and \"text\" for a string"),
        "`": ("unexpected character '`'", "the file holds SC# only, without Markdown fences"),
        "#": ("unexpected character '#'", "a comment starts with //"),
        "\\": ("unexpected character '\\'", r"outside a string, write a real line break for \n and no \ before quotes"),
    }.get(character, (f"unexpected character {character!r} (U+{ord(character):04X})", "remove it"))
    return error(source, offset, Code.BAD_TOKEN, message, hint)
