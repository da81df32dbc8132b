"""The guide is all that a model knows of SC#, so it must be true and complete."""

import re
from pathlib import Path

import pytest

import playproof.scsharp
from playproof.scsharp import Source
from playproof.scsharp.syntax import parse
from playproof.scsharp.unsupported import CONSTRUCTS
from playproof.tasks import load_task
from playproof.tasks.app.check import check_app
from playproof.tasks.task import GUIDE

TEXT = GUIDE.read_text()
LIBRARY = Path(playproof.scsharp.__file__).parent / "lib" / "game"


def check(statements):
    point = "struct P { public int X, Y; public P(int x, int y) { X = x; Y = y; } }"
    return check_app(load_task("catch").phase(), f"{point}\nvoid AppInit() {{ }}\nvoid AppFrame() {{ {statements} }}")


def test_the_example_compiles_and_passes_its_test():
    (example,) = re.findall(r"```csharp\n(.*?)```", TEXT, re.DOTALL)
    found = check_app(load_task("catch").phase(), example)
    assert (found.errors, found.crash) == ("", "")
    assert [test.status for test in found.tests] == ["passed"]


@pytest.mark.parametrize(("number", "code"), [(1, "SC0501"), (2, "SC0502"), (3, "SC0503")])
def test_each_difference_is_an_error_and_its_cure_compiles(number, code):
    line = re.search(rf"^{number}\. .*: not (.*)", TEXT, re.MULTILINE)[1]
    wrong, *cures = re.findall(r"`([^`]+)`", line)
    assert cures
    assert code in check(f"var p = new P(0, 0); var value = {wrong};").errors
    for cure in cures:
        assert check(f"var p = new P(0, 0); var value = {cure};").errors == ""


@pytest.mark.parametrize("name", ["Input", "Color", "Draw", "Image", "Sim", "Frame"])
def test_every_public_member_is_named(name):
    from PIL import ImageColor

    (declared,) = parse(Source.read(LIBRARY / f"{name}.scs"))
    members = {
        member.name
        for member in declared.members
        if "public" in member.modifiers and "Unsupported" not in member.attributes and member.name.isidentifier()
    }
    members -= {"ToString", "Equals", "GetHashCode"}
    assert members
    assert {each for each in members if f"`{each}" not in TEXT and each.lower() not in ImageColor.colormap} == set()


def test_every_call_in_the_guide_compiles_and_runs():
    values = "int x = 1, y = 2, w = 3, h = 4, r = 5, g = 6, b = 7, rx = 1, ry = 1, radius = 1, x1 = 0, y1 = 0, x2 = 5, "
    values += 'y2 = 0, x3 = 0, y3 = 5; var color = Color.SkyBlue; var image = new Image(w, h); var text = "a"; '
    values += "int[] points = { 0, 0, 5, 0, 0, 5 };"
    draw = re.findall(r"`(\w+\([^`]*\))`", re.search(r"^- `Draw`.*", TEXT, re.MULTILINE)[0])
    calls = [re.sub(r"(\w+) = ", r"\1: ", call) for call in draw]
    shapes = calls[: next(index for index, call in enumerate(calls) if call.startswith("Polygon")) + 1]
    assert len(calls) > len(shapes) >= 10
    found = check(values + "".join(f"Draw.{call};" for call in calls) + "".join(f"image.{call};" for call in shapes))
    assert (found.errors, found.crash) == ("", "")


def test_what_is_out_is_named():
    out = re.search(r"^Not in SC#: .*", TEXT, re.MULTILINE)[0]
    # Corners of constructs that are in, or words that no game needs; the compiler's error says what to write.
    rare = {"rethrow", "extern", "join", "destructor", "rank", "range", "field"}
    rare |= {"ref", "ref-lambda", "lambda-result", "ref-this", "named-delegate-argument", "operator-true"}
    rare |= {"event-accessors", "nint", "nuint", "typed-query", "ref-readonly"}
    spelled = {"preprocessor": "#if", "lock": "threads"}
    for construct, (what, _) in CONSTRUCTS.items():
        words = {construct, spelled.get(construct, construct), re.sub(r"^the type ", "", what).split()[0].strip("',")}
        assert construct in rare or words & set(re.findall(r"#?\w+", out)), construct


LEFT_OUT = {
    "inheritance": "class A { } class B : A { }",
    "interfaces": "interface I { }",
    "namespaces": "namespace N { class A { } }",
    "`try`": "void F() { try { } catch { } }",
    "`async`": "async void F() { }",
    "`yield`": "IEnumerable<int> F() { yield return 1; }",
    "`goto`": "void F() { goto end; end: return; }",
    "`object`": "object value;",
    "`dynamic`": "dynamic value;",
    "`decimal`": "decimal value;",
    "`as`": 'string text = "a" as string;',
    "`partial`": "partial class A { }",
    "`using` statements and aliases": "using Numbers = System.Collections.Generic.List<int>;",
    "`#if`": "#if DEBUG\n#endif",
    "reflection": "string name = typeof(int).Name;",
    "`unsafe`": "unsafe void F() { }",
    "threads": "void F() { Thread.Sleep(1); }",
    "enumerators": "IEnumerator<int> items;",
    "sound": "void F() { Console.Beep(); }",
    "files": 'string text = File.ReadAllText("a");',
    "the clock and the network": "int second = DateTime.Now.Second;",
}


def test_all_that_is_named_as_out_is_refused():
    assert re.search(r"^Not in SC#: (.*)\.$", TEXT, re.MULTILINE)[1].split(", ") == list(LEFT_OUT)
    for name, code in LEFT_OUT.items():
        app = f"{code}\nvoid AppInit() {{ }}\nvoid AppFrame() {{ }}"
        assert "SC0601" in check_app(load_task("catch").phase(), app).errors, name


def test_the_starter_prompt_is_small():
    assert len(load_task("catch").opening_prompt()) < 5000
