"""A run-time failure gives its cause, its values, its line and the calling functions."""

import subprocess
import sys

import pytest

from playproof.arcade.console import run_console
from playproof.scsharp import Source


def fail(text, steps=5_000_000):
    return run_console(Source("app.scs", text), steps).failure


def test_the_whole_message():
    assert str(fail("int At(int[] a)\n{\n    return a[5];\n}\nvoid Main()\n{\n    At(new int[3]);\n}")) == (
        "Run-time error: index 5 is out of range: the array or string has length 3\n"
        "  at line 3 in At\n"
        "  called from line 7 in Main"
    )


def test_the_endless_loop_is_blamed_and_not_the_busy_one_inside_it():
    failure = fail("""int sum;
void Busy() { for (int i = 0; i < 1000; i++) sum++; }
void Main()
{
    foreach (int n in new[] { 1 })
        while (sum >= 0)
            Busy();
}""")
    assert (failure.kind, failure.line) == ("steps", 6)
    assert "in the loop at line 6" in str(failure)


def test_a_for_loop_that_counts_the_wrong_way_is_blamed():
    failure = fail("void Main()\n{\nwhile (true)\nfor (long i = 0; i < 5; i--)\nfor (int k = 0; k < 99; k++) { }\n}")
    assert failure.line == 4


def test_branching_recursion_runs_out_of_steps():
    assert fail("int F(int n) => n == 0 ? 1 : F(n - 1) + F(n - 1);\nvoid Main() => F(60);").kind == "steps"


@pytest.mark.parametrize(
    "text",
    [
        "void F()\n{ F(); }\nvoid Main() => F();",
        "Func<int, bool> f;\nvoid Main() { f = n => new[] { n }.Any(f); f(1); }",
        "class C\n{ public int P => P; }\nvoid Main() => Console.Write(new C().P);",
        "record R { public R Next; }\nvoid Main() { var r = new R(); r.Next = r; Console.Write(r); }",
    ],
)
def test_endless_recursion(text):
    failure = fail(text)
    assert (failure.kind, failure.line) == ("stack", 2)
    assert len(str(failure)) < 1000


def test_deep_recursion_within_the_limit_works():
    assert fail("int Sum(int n) => n == 0 ? 0 : n + Sum(n - 1);\nvoid Main() => Sum(9900);") is None


@pytest.mark.parametrize(
    "statement",
    ["while (true) all.Add(new long[100000]);", "all.Add(new long[int.MaxValue]);", 'for (var s = "a"; ; ) s += s;'],
)
def test_out_of_memory(statement):
    failure = fail(f"List<long[]> all = new();\nvoid Main()\n{{ {statement} }}", steps=10**9)
    assert (failure.kind, failure.line) == ("memory", 3)


def asserting(arguments):
    return """struct P { public int X, Y; }
class Ball { public string Name = "b"; public Ball Next; }
enum Mode { Play, Over }
int calls;
int Count() => ++calls;
void Main()
{
    int score = 0; int[] grid = { 5 }; var list = new List<P> { new P { X = 1 } }; var ball = new Ball();
    var cells = new char[2, 2]; cells[1, 1] = '#'; var ages = new Dictionary<string, float> { ["a"] = 1.5f };
    var mode = Mode.Over; int? none = null;
    Assert(ARGUMENTS);
}""".replace("ARGUMENTS", arguments)


@pytest.mark.parametrize(
    ("condition", "values"),
    [
        ("score == 30 && grid[0] == 1", ["score = 0", "grid[0] = 5"]),
        ("score == 1 && grid[score + 9] == 1 && list[3].X == 1 && ball.Next.Name == null", ["score = 0"]),
        ("score == 1 && list[0].X == list.Count", ["score = 0", "list[0].X = 1", "list.Count = 1"]),
        ('score == 1 && ages["a"] > ages["b"]', ["score = 0", 'ages["a"] = 1.5']),
        ("score == 1 && cells[1, 1] == cells[0, 2]", ["score = 0", "cells[1, 1] = '#'"]),
        ("Count() == 2 && calls == 0 && Count() + 0 == 3", ["Count() = 1", "calls = 1"]),
        ("score == 1 && grid[Count()] == 1 || calls == 9", ["score = 0", "calls = 0"]),
        ("grid[Count() - 1] == 0", ["grid[Count() - 1] = 5", "Count() = 1"]),
        ('mode == Mode.Play || ball.Name == "c" || none > 1', ["mode = Over", 'ball.Name = "b"', "none = null"]),
        ("default(P).Equals(list[0])", ["list[0] = (X: 1, Y: 0)"]),
        ("score == 1 && 5 / score == grid[1 / score]", ["score = 0"]),
    ],
)
def test_an_assertion_shows_the_values_that_are_safe_to_read(condition, values):
    failure = fail(asserting(condition))
    heading, _, *shown = str(failure).split("\n")
    assert (failure.kind, heading) == ("assertion", f"Assertion failed: {condition} (line 11)")
    assert [line.strip() for line in shown] == values


def test_an_assertion_shows_its_context():
    assert str(fail(asserting('score > 0, $"after {grid[0]} frames"'))) == (
        "Assertion failed: score > 0 (line 11)\nContext: after 5 frames\nValues:\n  score = 0"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on addresses")
def test_programs_run_under_a_limit_on_addresses(tmp_path):
    (tmp_path / "a.scs").write_text("void Main() => Console.Write(new int[20000000].Length);")
    command = 'ulimit -v 3000000 && exec "$0" -m playproof sc run "$1"'
    run = subprocess.run(["sh", "-c", command, sys.executable, tmp_path / "a.scs"], capture_output=True, text=True)
    assert run.stdout == "20000000", run.stderr
