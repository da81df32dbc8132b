"""The checked library is kept between compilations, and nothing of one program may reach the next through it."""

import gc
from concurrent.futures import ThreadPoolExecutor
from random import Random
from unittest.mock import patch

import pytest
from conformance.casefile import CASE_FILES, read_cases

from playproof.arcade.app import PICTURE_EXPORTS
from playproof.scsharp import CompileError, Source, compile_program
from playproof.scsharp.check import reuse
from playproof.scsharp.check.symbols import Unit
from playproof.tasks import APP_FILE, load_task, reference

NAMESAKES = [
    "class A { public int X; } void Main() { var all = new List<A> { new A() }; Console.Write(all[0].X); }",
    "struct A { public string X; } void Main() { var all = new List<A> { new A() }; Console.Write(all[0].X); }",
    "enum A { X } void Main() { var all = new List<A> { A.X }; all.Sort(); Console.Write(all[0]); }",
    "void Main() { var all = new[] { new { X = 1 } }.ToList(); Console.Write(all[0]); }",
    "void Main() { var all = new[] { new { X = 'c' } }.ToList(); Console.Write(all[0]); }",
    "void Main() { var all = new List<int[]>(); all.Sort(); }",
    "void Main() { Func<char, bool> test = char.IsDigit; Console.Write(test == char.IsDigit); }",
    "void F<T>(T a) => F(new List<T> { a }); void Main() => F(1);",
    "void AppInit() { }",
    "void AppInit() { } void AppFrame() { Draw.Clear(Color.Red); }",
]


def compiled(text):
    entries = {"exports": PICTURE_EXPORTS} if "AppInit" in text else {"calls": ["Main"]}
    try:
        return [compile_program(Source("app.scs", text), **entries, draft=draft) for draft in (True, False)]
    except CompileError as error:
        return str(error)


def compiled_afresh(text):
    with patch.object(reuse, "_idle", []):
        return compiled(text)


@pytest.fixture(scope="module")
def texts():
    cases = [case.source for path in CASE_FILES for case in read_cases(path)]
    games = [reference(load_task(name))[APP_FILE] for name in ("catch", "gems")]
    return [*NAMESAKES, *games, *Random(1).sample(cases, 30)]


def test_what_was_compiled_before_or_beside_a_program_changes_nothing(texts):
    expected = {text: compiled_afresh(text) for text in texts}
    assert all(compiled(text) == expected[text] for text in texts)
    shuffled = Random(2).sample(texts, len(texts))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(compiled, shuffled)) == [expected[text] for text in shuffled]


def test_the_library_is_kept_and_the_program_is_not(texts):
    with patch.object(reuse, "_idle", []) as idle:
        for text in texts:
            compiled(text + "\n// watched")
    assert "Runtime" in idle[0].definitions
    gc.collect()
    assert not [unit for unit in gc.get_objects() if isinstance(unit, Unit) and unit.source.text.endswith("// watched")]
