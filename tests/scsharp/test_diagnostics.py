"""Models read the compiler's errors, so their wording is pinned.

In diagnostics.txt a line ends in `// error CODE: words of the message | words of the hint`; no other line has an error.
"""

import pickle
import re
from pathlib import Path

import pytest

from playproof.errors import UsageError
from playproof.scsharp import CompileError, CompilerFault, Source, compile_program
from playproof.scsharp.check import program

_, *PARTS = re.split(r"(?m)^=== (.*)\n", (Path(__file__).parent / "diagnostics.txt").read_text())
EXPECTATION = re.compile(r" // error SC(\d+):([^|\n]*)\|?(.*)")


def error_of(text, **options):
    with pytest.raises(CompileError) as caught:
        compile_program(Source("app.scs", text), **options)
    return caught.value


@pytest.mark.parametrize("text", PARTS[1::2], ids=PARTS[::2])
def test_each_mistake_gets_one_error_that_explains_it(text):
    expected = [(n, found) for n, line in enumerate(text.split("\n"), 1) if (found := EXPECTATION.search(line))]
    error = error_of(EXPECTATION.sub("", text))
    assert [(d.line, d.code) for d in error.diagnostics] == [(n, int(found[1])) for n, found in expected], str(error)
    for diagnostic, (_, found) in zip(error.diagnostics, expected, strict=True):
        assert found[2].strip() in diagnostic.message
        assert found[3].strip() in diagnostic.hint


def test_an_error_shows_its_line_with_a_marker_and_a_hint():
    assert str(error_of("int score;\nvoid F()\n{\n\tscor++;\n}")) == (
        "app.scs:4:2: error SC0201: the name 'scor' is not declared\n   scor++;\n   ^\n  hint: did you mean 'score'?"
    )


def test_control_codes_in_the_source_stay_out_of_the_message():
    assert "\x1b" not in str(error_of('int a = "\x1b[2J";'))


def test_a_long_line_is_cut_around_the_marker():
    _, excerpt, marker = str(error_of("int a = " + "1 + " * 300 + "b;")).split("\n")[:3]
    assert len(excerpt) < 200
    assert excerpt[marker.index("^")] == "b"


def test_only_the_first_errors_are_shown():
    error = error_of("void F() {\n" + "".join(f"a{n}();\n" for n in range(30)) + "}")
    assert len(error.diagnostics) == 30
    assert str(error).endswith("... and 18 more errors")


def test_a_missing_entry_point_is_named():
    assert "no function 'Main'" in str(error_of("", calls=["Main"]))
    assert "must be declared as 'void AppFrame()'" in str(error_of("int AppFrame() => 1;", exports=["Host.Step"]))


def test_errors_cross_processes():
    error = error_of("int a = b;")
    assert pickle.loads(pickle.dumps(error)).diagnostics == error.diagnostics


def test_a_crash_in_the_compiler_is_our_fault(monkeypatch):
    monkeypatch.setattr(program, "Declarations", None)
    with pytest.raises(CompilerFault, match="Playproof's fault"):
        compile_program(Source("app.scs", "int a;"))


def test_a_file_that_is_not_text_is_refused_in_one_line(tmp_path):
    (tmp_path / "picture.scs").write_bytes(b"\x89PNG\r\n\x1a\n\xff")
    with pytest.raises(UsageError, match="not UTF-8 text"):
        Source.read(tmp_path / "picture.scs")
