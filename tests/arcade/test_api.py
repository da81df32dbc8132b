import re
from pathlib import Path

import pytest
from support.arcade import game

from playproof.arcade.app import App
from playproof.arcade.script import KEYS
from playproof.scsharp import CompileError, Source

API = Path(__file__).with_name("api.scs")
DOCS = Path(__file__).parents[2] / "docs" / "game-api.md"

MISTAKES = {
    'Input.IsDown("left");': 'unknown key "left"; the keys are "A" to "Z"',
    'Sim.Press("Shift");': '"MouseLeft" and "MouseRight"',
    "Input.IsDown(null);": "the key is null",
    "Sim.Step(-1);": "can't run -1 frames",
    "Frame.Pixel(1, 1);": "call Sim.Step()",
    'Frame.HasText("A");': "call Sim.Step()",
    "Sim.Step(); Frame.Pixel(640, 2);": "Frame.Pixel(640, 2) is outside the screen",
    "Sim.Step(); Frame.Hash(700, 0, 5, 5);": "holds no pixel",
    'Sim.Step(); Frame.HasText("");': "needs a text",
    "new Image(0, 5);": "an image can't be 0 x 5",
    "new Image(5, 100000);": "1 to 2048",
    "Draw.Image(null, 0, 0);": "image given to Draw.Image is null",
    "Draw.Polygon(new int[] { 1, 2, 3 }, Color.Red);": "got 3 numbers",
}


@pytest.fixture(scope="module")
def api():
    return App(Source.read(API))


@pytest.mark.parametrize("name", re.findall(r"\[Test\]\nvoid (\w+)", API.read_text()))
def test_api(api, name):
    outcome = api.judge(name)
    assert outcome.passed, outcome.message


def test_each_misuse_is_explained_at_the_users_line():
    app = App(game(rest="\n".join(f"[Test] void T{n}() {{ {code} }}" for n, code in enumerate(MISTAKES))))
    for n, expected in enumerate(MISTAKES.values()):
        outcome = app.judge(f"T{n}")
        assert (outcome.kind, outcome.line) == ("error", n + 3)
        assert expected in outcome.message


def test_python_and_the_library_agree_on_the_keys():
    keys = ", ".join(f'"{key}"' for key in KEYS)
    app = App(
        game("foreach (var key in keys) if (Input.IsDown(key)) Console.WriteLine(key);", f"string[] keys = [{keys}];")
    )
    assert app.play(";".join(f"press {key}" for key in KEYS)).output.split() == list(KEYS)


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        ("Sim.Step();", "Sim"),
        ('Frame.HasText("A");', "Frame"),
        ("int n = Mutant.Active;", "Mutant"),
        ('new Image(9, 9).Text(0, 0, "A", Color.Red);', "an Image takes no text"),
        ('Draw.Polygon(new string[] { "a" }, Color.Red);', "(x, y) tuples"),
    ],
)
def test_what_a_game_may_not_use(frame, expected):
    with pytest.raises(CompileError, match=re.escape(expected)):
        App(game(frame))


def test_the_example_in_the_docs_passes():
    app = App(Source("example.scs", re.search(r"```csharp\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]))
    assert [app.judge(test.name).message for test in app.program.tests] == [""]
