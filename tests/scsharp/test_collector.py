"""The collector frees all that can't be reached, and nothing else."""

from unittest.mock import patch

import pytest
from conformance.collecting import collecting_always

from playproof.arcade.console import CONSOLE_STEPS, run_once
from playproof.arcade.machine import Failure, Module, on_deep_stack
from playproof.scsharp import Source, compile_program

SHARED = """
class Box { public int N; public Box Next; public Box(int n) { N = n; } public int With(Box b) => 10 * N + b.N; }
struct Mixed { public byte Small; public Box Box; public double Wide; public string Text; }
static class Lazy { public static Box Made = new Box(2); }
Box shared;
Box New(int n) => new Box(n);
int Churn() { for (int i = 0; i < 3; i++) New(9); return 0; }
Box Drop() { shared = null; Churn(); return New(2); }
int Both(Box a, Box b) => 10 * a.N + b.N;
int Late(Box a, ref int other) => 10 * a.N + other;
void Make(out Box made) { Churn(); made = New(1); }
void Raise(ref int n) { shared = null; Churn(); n++; Console.Write(n); }
Func<int> Counter(Box box) { box = box; return () => box.N; }
int Deep(int n) { var own = New(n); return n == 0 ? 0 : Deep(n - 1) + own.N; }
"""
MANY = [f"b{n}" for n in range(12)]


def run(main):
    return run_once(Source("app.scs", f"{SHARED} void Main() {{ {main} }}"), CONSOLE_STEPS)


REACHABLE = [
    ("Console.Write(Both(New(1), New(2)));", "12"),
    ("Console.Write(New(1).With(New(2)));", "12"),
    ("shared = New(1); Console.Write(Both(shared, Drop()));", "12"),
    ("Console.Write(Both(New(1), Lazy.Made));", "12"),
    ("Console.Write(Late(New(1), ref New(2).N));", "12"),
    ("Func<Box, Box, int> both = Both; Console.Write(both(New(1), New(2)));", "12"),
    ("var pair = (New(1), New(2)); Console.Write(Both(pair.Item1, pair.Item2));", "12"),
    ("var few = new[] { New(1), New(2) }; Console.Write(Both(few[0], few[1]));", "12"),
    (f"var many = new[] {{ {'New(1), ' * 20} }}; Console.Write(many.Sum(box => box.N));", "20"),
    ("Console.Write(New(1) == New(1));", "False"),
    ("var a = New(1); Console.Write(Both(a, a = New(2)));", "12"),
    ("shared = New(1); shared.Next = Drop(); Churn(); Console.Write(shared == null);", "True"),
    ("shared = New(1); Raise(ref shared.N);", "2"),
    ("ref int n = ref New(1).N; Churn(); Console.Write(n);", "1"),
    ("{ var old = New(5); } Churn(); Make(out Box made); Churn(); Console.Write(made.N);", "1"),
    ("var count = Counter(New(1)); Churn(); Console.Write(count());", "1"),
    ("Func<Box, int> with = New(1).With; Churn(); Console.Write(with(New(2)));", "12"),
    ("var a = New(1); for (int i = 0; i < 2; i++) { Console.Write(a.N); Churn(); }", "11"),
    ("Box a = null; for (int i = 1; i < 4; i++) { Churn(); Console.Write(a?.N); a = New(i); }", "12"),
    (
        'var all = new Mixed[2]; all[1] = new Mixed { Small = 7, Box = New(1), Text = $"t{Churn()}" }; Churn();'
        'Console.Write($"{all[1].Text}{all[1].Box.N}{all[1].Small}");',
        "t017",
    ),
    ("Console.Write(Deep(300));", "45150"),
    (f"Box {', '.join(f'{b} = New(1)' for b in MANY)}; Console.Write({' + '.join(f'{b}.N' for b in MANY)});", "12"),
]


@pytest.mark.parametrize(("main", "expected"), REACHABLE)
@pytest.mark.parametrize("around", ["{}", "for (int once = 0; once < 1; once++) {{ {} }}"], ids=["cold", "hot"])
def test_what_is_still_needed_is_kept(main, expected, around):
    with collecting_always():
        ran = run(around.format(main))
    assert (ran.output, ran.failure) == (expected, None)


def test_a_missing_root_would_be_noticed():
    main, expected = REACHABLE[0]
    with collecting_always(), patch("playproof.scsharp.emit.writer.Writer.keep_alive"):
        assert run(main).output != expected


def test_the_message_of_a_failure_may_allocate():
    with collecting_always():
        ran = run('var a = New(1); throw new Exception($"{Both(New(1), New(2))} and {a.N}");')
    assert "12 and 1" in str(ran.failure)


def test_the_message_of_a_failure_may_make_any_amount_of_garbage():
    ran = run('throw new Exception($"{Enumerable.Range(0, 600).Sum(_ => new byte[1000000].Length)}");')
    assert "600000000" in str(ran.failure)


def test_cycles_are_freed():
    ran = run(
        "for (int i = 0; i < 600; i++) { var ring = new LinkedList<byte[]>();"
        "ring.AddLast(new byte[1000000]); ring.AddLast(new byte[1]); }"
    )
    assert ran.failure is None


def test_a_long_chain_is_marked_without_recursion():
    ran = run(
        "for (int i = 0; i < 2000000; i++) shared = new Box(1) { Next = shared };"
        "int sum = 0; for (var box = shared; box != null; box = box.Next) sum += box.N; Console.Write(sum);"
    )
    assert (ran.output, ran.failure) == ("2000000", None)


def test_survivors_among_garbage_leave_room_for_larger_objects():
    ran = run(
        "var kept = new List<byte[]>(); for (int i = 0; i < 4000000; i++) { var small = new byte[200];"
        "if (i % 16 == 0) kept.Add(small); if (i % 64 == 0) _ = new byte[4000]; }"
    )
    assert ran.failure is None


def test_a_variable_of_an_earlier_pass_is_let_go():
    ran = run("for (int i = 0; i < 3; i++) { var large = new byte[150000000]; Churn(); Console.Write(large[i]); }")
    assert (ran.output, ran.failure) == ("000", None)


def test_garbage_leaves_the_whole_limit_to_what_is_kept():
    ran = run("var kept = new byte[199000000]; for (int i = 0; i < 12; i++) kept[i] = (new byte[50000000])[i];")
    assert ran.failure is None


def test_a_stack_overflow_inside_the_collector_frees_nothing():
    """The frames are large, so the machine's stack ends first. Each padding moves the call at which it does."""
    wide = range(40)
    text = f"""int[] kept; long deepest, allocateFrom = long.MaxValue; int padding;
    long Dive(long n)
    {{
        {"".join(f"long v{i} = n / (n + {i});" for i in wide)}
        deepest = n;
        if (n > allocateFrom) _ = new byte[1500000];
        return Dive(n + 1) + {" + ".join(f"v{i}" for i in wide)};
    }}
    void Pad(int n) {{ if (n == 0) Dive(1); else Pad(n - 1); }}
    void Overflow() {{ kept = new[] {{ 7 }}; Pad(padding); }}
    void Aim() {{ allocateFrom = deepest - 5; padding++; }}
    void Read() {{ for (int i = 0; i < 50; i++) _ = new int[100]; Console.Write(kept[0]); }}"""
    module = Module(compile_program(Source("app.scs", text), calls=["Overflow", "Aim", "Read"]))

    def rounds():
        with module.instance() as instance:
            instance.call("init")
            for _ in range(24):
                with pytest.raises(Failure, match="stack overflow"):
                    instance.call("Overflow")
                instance.call("Read")
                instance.call("Aim")
            return instance.output()

    assert on_deep_stack(rounds) == "7" * 24
