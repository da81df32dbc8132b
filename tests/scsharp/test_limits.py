"""Sources past a limit are refused, and those just below it compile."""

import subprocess
import sys

import pytest

from playproof.arcade.console import run_console
from playproof.scsharp import CompileError, Source
from playproof.scsharp.diagnostics import Code
from playproof.scsharp.limits import MAX_NESTING, MAX_SOURCE_CHARACTERS


def printing(expression, declarations=""):
    return f"int one = 1; int Id(int n) => n; {declarations} void Main() {{ Console.Write({expression}); }}"


NESTINGS = {
    "parentheses": lambda n: printing("(" * n + "one" + ")" * n),
    "calls": lambda n: printing("Id(" * n + "one" + ")" * n),
    "sum": lambda n: printing("one" + " * one" * n),
    "negation": lambda n: printing("- - " * (n // 2) + "one"),
    "casts": lambda n: printing("(int)" * n + "one"),
    "conditionals": lambda n: printing("one == 0 ? 0 : " * n + "1"),
    "members": lambda n: printing('"1"' + ".Trim()" * (n // 2)),
    "strings": lambda n: printing('$"{' * n + "one" + '}"' * n),
    "patterns": lambda n: printing("one is " + "not not " * (n // 2) + "1 ? 1 : 0"),
    "blocks": lambda n: "void Main() " + "{" * n + "Console.Write(1);" + "}" * n,
    "else if": lambda n: "void Main() { int a = 1; " + "if (a == 0) a++; else " * n + "Console.Write(a); }",
}


def output_of(text):
    run = run_console(Source("app.scs", text))
    assert run.failure is None
    return run.output


def assert_refused(text):
    with pytest.raises(CompileError) as caught:
        run_console(Source("app.scs", text))
    assert Code.LIMIT in [diagnostic.code for diagnostic in caught.value.diagnostics], str(caught.value)


@pytest.mark.parametrize("kind", NESTINGS)
def test_nesting_works_up_to_the_limit_and_is_refused_beyond(kind):
    assert output_of(NESTINGS[kind](MAX_NESTING - 20)) == "1"
    assert_refused(NESTINGS[kind](20_000))


def test_the_parser_alone_takes_deep_nesting_in_a_fresh_process():
    code = "import sys, playproof.scsharp as s; print(len(s.syntax.parse(s.Source('a', sys.argv[1]))))"
    command = [sys.executable, "-c", code, NESTINGS["parentheses"](MAX_NESTING - 20)]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "3\n"


def test_an_array_may_have_more_items_than_a_function_has_locals():
    assert output_of(f"void Main() => Console.Write(new[] {{ {'(1, 2), ' * 26_000} }}.Length);") == "26000"


def test_a_huge_file_is_refused():
    assert_refused("// " + "x" * MAX_SOURCE_CHARACTERS)


@pytest.mark.parametrize(
    "text",
    [
        "void F<T>(T a) => F((a, a)); void Main() => F(1);",
        "void F<T>(T a) => F(new[] { a }); void Main() => F(1);",
        "void F<T>(T a) { F((a, 1)); F((a, 2L)); F(('c', a)); } void Main() => F(1);",
        "record C<T>(C<C<T>> Next); void Main() { Console.Write(new C<int>(null)); }",
        "struct S<T> { public S<S<T>> Next; } void Main() { var s = default(S<int>); }",
        "delegate D D(D d); void Main() { }",
        "struct S0 { public int A, B; } "
        + "".join(f"struct S{n + 1} {{ public S{n} A, B; }} " for n in range(40))
        + "void Main() { var s = new S40(); }",
        "void Main() { var a0 = 1; " + "".join(f"var a{n + 1} = (a{n}, a{n}); " for n in range(60)) + "}",
    ],
)
def test_types_that_grow_without_end_are_refused(text):
    assert_refused(text)


def test_a_class_that_could_grow_without_end_runs_as_in_csharp():
    text = "class C<T> { public C<C<T>> Next; } void Main() { Console.Write(new C<int>().Next is null); }"
    assert run_console(Source("app.scs", text)).output == "True"


def test_nested_lambdas_with_many_overloads_take_no_exponential_time():
    expression = "one"
    for depth in range(14):
        expression = f"all.Sum(a{depth} => {expression})"
    assert output_of(printing(expression, "int[] all = { 1 };")) == "1"


def test_long_flat_programs_are_no_nesting():
    cases = "".join(f"case {n}: return {n + 1}; " for n in range(1500))
    members = ", ".join(f"M{n}" for n in range(1500))
    items = ", ".join(f'"s{n}"' for n in range(1500))
    declarations = (
        f"int F(int n) {{ switch (n) {{ {cases} }} return 0; }} enum E {{ {members} }} string[] s = [{items}];"
    )
    assert output_of(printing('$"{F(1499)} {E.M1499} {s[^1]}"', declarations)) == "1500 M1499 s1499"


def test_files_as_people_save_them():
    clean = 'void Main()\n{\n    var größe = @"é\n😀"; // ü\n    Console.Write($"{größe} {größe.Length}");\n}\n'
    saved = "\ufeff" + clean.replace("\n", "\r\n").replace("    ", "\t")
    assert output_of(saved) == output_of(clean) == "é\n😀 4"
