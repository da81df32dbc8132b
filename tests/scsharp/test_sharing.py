"""Generic code is shared among a program's types only where it can't tell them apart."""

import pytest

from playproof.arcade.console import run_console
from playproof.scsharp import CompileError, Source, compile_program

TYPES = """
class A { public int N; } class B { public string S; } record R(int N);
enum E { X, Y } enum F { P, Q } enum Wide : long { Low = 1, High = 1L << 32 | 1 }
struct Mixed { public byte Small; public A Ref; public double Real; } struct Outer { public Mixed In; public int N; }
"""


def program(main):
    return Source("app.scs", f"{TYPES} void Main() {{ {main} }}")


def test_a_second_class_adds_no_code_for_its_list():
    one = "var a = new List<A>(); a.Add(null); a.RemoveAt(0); a.Where(x => true).ToList();"
    functions = [
        compile_program(program(f"{{ {one} }} {{ {two} }}"), calls=["Main"]).wat.count("(func ")
        for two in (one, one.replace("<A>", "<B>"))
    ]
    assert functions[0] == functions[1]


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        ('Console.Write(string.Join("", new List<E> { E.Y }) + string.Join("", new List<F> { F.Q }));', "YQ"),
        ("Console.Write(new List<R> { new(1) }.Contains(new(1)));", "True"),
        ("Console.Write(new List<A> { new() }.Contains(new()));", "False"),
        ("Console.Write(new HashSet<Wide> { Wide.Low, Wide.High }.Count);", "2"),
        ("var all = new List<F> { F.Q, F.P }; all.Sort(); Console.Write(all[0]);", "P"),
        (
            "var all = new List<Mixed>(); for (int i = 0; i < 9; i++)"
            "all.Add(new() { Small = 200, Ref = new() { N = i }, Real = 0.5 });"
            "var last = all.ToArray()[8]; Console.Write(last.Small + last.Ref.N + last.Real);",
            "208.5",
        ),
        ("var all = new List<Outer> { new() { N = 3 } }; Console.Write(all.Select(o => o.N).Sum());", "3"),
    ],
)
def test_each_type_keeps_its_own_ways(main, expected):
    run = run_console(program(main))
    assert (run.output, run.failure) == (expected, None)


def test_a_missing_key_is_named_by_its_own_enum():
    assert "Q is not in" in str(run_console(program("_ = new Dictionary<F, A>()[F.Q];")).failure)


def test_an_error_names_the_real_type():
    with pytest.raises(CompileError, match=r"\bA\b"):
        run_console(program("new List<A>().Sort();"))
