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
    |(?P<interpolated>\$++"{3,}+|\$@?"|@\$")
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


def tokenize(source: Source) -> list[Token]:
    return _scan(source, 0, nesting=0)


def _scan(source: Source, position: int, nesting: int) -> list[Token]:
    """Reads to the end of the text or, inside an interpolated string, to the `}` or `:` that ends the hole."""
    tokens: list[Token] = []
    brackets = 0
    while True:
        for match in _TOKEN.finditer(source.text, position):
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
                tokens.append(_interpolated(source, start, text, nesting))
                position = tokens[-1].end
                break
            elif text and not nesting:
                raise _stray(source, start)
            else:
                return [*tokens, Token(END, text, start, position)]


def _interpolated(source: Source, start: int, opener: str, nesting: int) -> Token:
    if nesting > MAX_NESTING:
        raise error(source, start, Code.LIMIT, f"strings are nested more than {MAX_NESTING} deep")
    text, position = source.text, start + len(opener)
    if opener.endswith('"""'):
        return _raw_interpolated(source, start, opener, nesting)
    parts: list[Token | Hole] = []
    while literal := _LITERAL_TEXT["@" in opener].match(text, position):
        parts.append(Token(STRING, literal[0], position, literal.end()))
        position = literal.end() + 1
        stop = text[position - 1 : position]
        if stop == '"':
            return Token(INTERPOLATED, opener, start, position, parts)
        if stop == "}":
            raise error(source, position - 1, Code.BAD_TOKEN, "this '}' in a string has no '{'", "write }} for a brace")
        if stop != "{":
            break
        hole, position = _hole(source, position, nesting)
        parts.append(hole)
    raise _unclosed_string(source, start)


def _raw_interpolated(source: Source, start: int, opener: str, nesting: int) -> Token:
    """A hole has as many braces as the string has `$` signs. Fewer are plain text."""
    fence, braces = opener.lstrip("$"), opener.count("$")
    stops, position = re.compile(rf"{fence}|\{{{{{braces}}}(?!\{{)"), start + len(opener)
    parts: list[Token | Hole] = []
    while stop := stops.search(source.text, position):
        parts.append(Token(STRING, source.text[position : stop.start()], position, stop.start()))
        if stop[0] == fence:
            return Token(INTERPOLATED, opener, start, stop.end(), parts)
        hole, position = _hole(source, stop.end(), nesting)
        if not source.text.startswith("}" * (braces - 1), position):
            raise error(source, stop.start(), Code.BAD_TOKEN, f"this '{stop[0]}' in a string is not closed")
        parts.append(hole)
        position += braces - 1
    raise _unclosed_string(source, start)


def _hole(source: Source, start: int, nesting: int) -> tuple[Hole, int]:
    """The hole that starts behind a `{`, and the offset behind its `}`."""
    tokens = _scan(source, start, nesting + 1)
    closer = tokens[-1]
    if closer.text == "}":
        return Hole(tokens, None), closer.end
    if closer.text == ":" and (format := _FORMAT.match(source.text, closer.end)):
        return Hole(tokens, format[0][:-1]), format.end()
    hint = "close it with '}', put a ?: inside it in parentheses, or write {{ for a brace"
    raise error(source, start - 1, Code.BAD_TOKEN, "this '{' in a string is not closed", hint)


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
