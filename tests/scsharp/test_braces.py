"""A brace that is lost or added anywhere in a real game is reported at the line of that edit."""

import random
import re

import pytest

from playproof.scsharp import CompileError, Source
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.syntax import parse
from playproof.tasks import APP_FILE, load_task, reference

EDITS_TRIED = 25


def long_game(style):
    text = "".join(reference(load_task(name))[APP_FILE] for name in ("gems", "mahjong"))
    if style == "same line":
        text = re.sub(r"(?m)^(?!.*//)(.*\S)\n *\{$", r"\1 {", text)
    return text.replace("    ", "\t").split("\n") if style == "tabs" else text.split("\n")


def reported_line(lines):
    with pytest.raises(CompileError) as caught:
        parse(Source("game.scs", "\n".join(lines)))
    (diagnostic,) = caught.value.diagnostics
    assert diagnostic.code == Code.BRACES
    return diagnostic.line


def lose_closer(lines, index):
    return lines[index].strip() == "}" and [*lines[:index], *lines[index + 1 :]]


def double_closer(lines, index):
    return lines[index].strip() == "}" and [*lines[:index], lines[index], *lines[index:]]


def lose_opener(lines, index):
    return lines[index].endswith("{") and [*lines[:index], lines[index][:-1], *lines[index + 1 :]]


def double_opener(lines, index):
    return lines[index].strip() == "{" and [*lines[:index], lines[index], *lines[index:]]


def stray_closer(lines, index):
    # After the body of an `if` without braces it would be the very text that a lost `{` leaves.
    indent, above = (re.match(r"\s*", line)[0] for line in (lines[index], lines[index - 1]))
    return (
        indent and indent == above and lines[index - 1].endswith(";") and [*lines[:index], indent + "}", *lines[index:]]
    )


def lose_inline_closer(lines, index):
    return lines[index].endswith("; }") and [*lines[:index], lines[index][:-1], *lines[index + 1 :]]


@pytest.mark.parametrize("style", ["own line", "same line", "tabs"])
@pytest.mark.parametrize("edit", [lose_closer, double_closer, lose_opener, stray_closer])
def test_the_error_is_within_a_line_of_the_edit(edit, style):
    check_edits(edit, long_game(style))


@pytest.mark.parametrize("edit", [double_opener, lose_inline_closer])
def test_edits_that_only_one_style_has(edit):
    check_edits(edit, [*long_game("own line"), "void Last()", "{", "    if (a) { a = false; }", "    b++;", "}"])


def check_edits(edit, lines):
    assert len(lines) > 500
    places = [index for index in range(1, len(lines)) if edit(lines, index)]
    assert places
    chosen = random.Random(1).sample(places, min(EDITS_TRIED, len(places)))
    reported = {index + 1: reported_line(edit(lines, index)) for index in chosen}
    assert {line: found for line, found in reported.items() if abs(found - line) > 1} == {}


def test_a_file_that_is_cut_off_names_the_open_block():
    with pytest.raises(CompileError, match=r"game\.scs:5:.*the '\{' on line 4 is never closed"):
        parse(Source("game.scs", "void F()\n{\n    if (a)\n    {\n        b++;\n"))


@pytest.mark.parametrize("text", ["}", "{", "}{{", "void F() {\nint a;\nif (a) {\na++;\n}\n", "}}}} {"])
def test_without_indentation_there_is_still_one_error(text):
    assert reported_line(text.split("\n")) >= 1
