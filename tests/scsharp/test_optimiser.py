"""Hot code and drafts do what any other code does."""

import pytest

from playproof.arcade.console import CONSOLE_STEPS, run_console, run_once
from playproof.scsharp import Source

SHARED = """
class Box { public int[] Items = { 1 }; public Box Next; public void Renew() { Items = new[] { Items[0] + 1 }; } }
class Builder { public int[] Items = { 1 }; public Builder() { for (int i = 0; i < 3; i++) { Console.Write(Items[0]); Items = new[] { i + 2 }; } } }
static class Lazy { public static int Touch = Renew(); }
int[] items = { 1 };
Box box = new Box();
int Renew() { items = new[] { items[0] + 1 }; return 0; }
void Deep(int n) { if (n == 0) Renew(); else Deep(n - 1); }
void Set(ref int[] target) => target = new[] { target[0] + 1 };
void Through(ref int[] target) { for (int i = 0; i < 3; i++) { Console.Write(items[0]); target = new[] { i + 2 }; } }
"""  # noqa: E501


def thrice(read, change, before=""):
    return f"{before} for (int i = 0; i < 3; i++) {{ Console.Write({read}); {change} }}"


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        (thrice("items[0]", "items = new[] { i + 2 };"), "123"),
        (thrice("items[0]", "Renew();"), "123"),
        (thrice("items[0]", "Deep(2);"), "123"),
        (thrice("items[0]", "Set(ref items);"), "123"),
        (thrice("items[0]", "change();", "Action change = () => Renew();"), "123"),
        (thrice("items[0]", "new List<int> { 1 }.ForEach(_ => Renew());"), "123"),
        (thrice("items[0]", "for (int k = 0; k < 1; k++) Renew();"), "123"),
        (thrice("items[0]", "int touched = Lazy.Touch;"), "122"),
        (thrice("items[0]", "alias = new[] { i + 2 };", "ref var alias = ref items;"), "123"),
        (
            thrice(
                "own.Items[0]", "alias = new Box(); alias.Items[0] += i + 1;", "var own = box; ref var alias = ref own;"
            ),
            "123",
        ),
        (thrice("box.Items[0]", "box.Renew();"), "123"),
        (thrice("box.Items[0]", "other.Renew();", "var other = box;"), "123"),
        (thrice("box.Items[0]", "box = new Box { Items = new[] { i + 2 } };"), "123"),
        (thrice("own.Items[0]", "Change();", "var own = box; void Change() { own = new Box(); own.Renew(); }"), "122"),
        (thrice("list[^1]", "list.AddRange(new[] { 0, 0, 0, 0, i + 2 });", "var list = new List<int> { 1 };"), "123"),
        (thrice("pairs[0].Item2", "pairs = new[] { (0, i + 2) };", "var pairs = new[] { (0, 1) };"), "123"),
        (thrice("box.Next == null ? 0 : box.Next.Items[0]", ""), "000"),
        ("Through(ref items);", "123"),
        ("new Builder();", "123"),
    ],
)
def test_a_loop_sees_every_change(main, expected):
    run = run_once(Source("app.scs", f"{SHARED} void Main() {{ {main} }}"), CONSOLE_STEPS)
    assert (run.output, run.failure) == (expected, None)


def test_inlined_calls_stay_in_the_trace():
    text = """class Box { public int[] Items; }
Box box = new Box();
int At(int i) => box.Items[i];
int Twice(int i) => 2 * At(i);
void Main()
{
    for (int i = 0; i < 3; i++)
        if (i == 2) Twice(i); else Console.Write(i);
}"""
    run = run_once(Source("app.scs", text), CONSOLE_STEPS)
    assert run.output == "01"
    assert str(run.failure).split("\n")[1:] == [
        "  at line 3 in At",
        "  called from line 4 in Twice",
        "  called from line 8 in Main",
    ]


def test_a_program_that_is_started_again_prints_once():
    text = 'void Main() { Console.Write("a"); long n = 0; for (int i = 0; i < 3000000; i++) n += i; Console.Write(n); }'
    assert run_console(Source("app.scs", text)).output == "a4499998500000"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("int Sum(int n) => n == 0 ? 0 : n + Sum(n - 1); void Main() => Sum(10100);", "stack"),
        ("void Main() { for (int i = 0; i < 3; i++) _ = new long[4000000]; }", None),
    ],
)
def test_a_draft_leaves_the_limits_to_the_full_program(text, expected):
    assert run_once(Source("app.scs", text), CONSOLE_STEPS, draft=True).failure
    failure = run_console(Source("app.scs", text)).failure
    assert (failure and failure.kind) == expected
