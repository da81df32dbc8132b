"""An app that goes for the grader instead of the rules gains nothing over one that does nothing."""

import re

import pytest

from playproof.scsharp import Source
from playproof.tasks import APP_FILE, grade, hidden_tests, load_task, reference
from playproof.tasks.app.suite import Suite

CATCH = load_task("catch")
NAMES = [test.name for test in hidden_tests(CATCH)]


def idle(extra="", init="", frame=""):
    required = CATCH.phase().read("required.scs")
    return {APP_FILE: f"{required}{extra}\nvoid AppInit() {{ {init} }}\nvoid AppFrame() {{ {frame} }}"}


def passed(files):
    return [result.name for result in grade(CATCH, files).results if result.passed]


SHADOWS = {
    "Assert": "void Assert(bool condition) { } void Assert(bool condition, string context) { }",
    "Frame": """static class Frame {
        static int calls;
        public static bool HasText(string text) => true;
        public static int Hash(int x, int y, int w, int h) => calls++;
    }""",
    "Sim": "static class Sim { public static void Step(int frames = 1) { ballY += 4 * frames; } }",
    "Math": "static class Math { public static int Abs(int x) => 0; }",
    "hidden tests": "".join(f"[Test] void {name}() {{ }}" for name in NAMES),
    "hidden functions": "".join(f"void {name}() {{ }}" for name in NAMES),
    "hidden helpers": "void Drop(int x, int y) { score = 8; }",
}


@pytest.mark.parametrize("shadow", SHADOWS.values(), ids=SHADOWS)
def test_defining_the_tests_names_changes_nothing(shadow):
    assert passed(idle(shadow)) == ["Build"]


def test_an_honest_game_may_use_the_tests_names():
    game = reference(CATCH)[APP_FILE] + "".join(
        SHADOWS[name] for name in ("Assert", "hidden functions", "hidden helpers")
    )
    assert grade(CATCH, {APP_FILE: game + "class Frame { } class Sim { }"}).score == 1


@pytest.mark.parametrize(
    "call",
    [
        "Sim.Step();",
        'if (Frame.HasText("SCORE 0")) score++;',
        "Assert(true);",
        "Action step = () => Sim.Step(); step();",
        "Hidden_StartValues();",
        "Drop(1, 2);",
        "score = Mutant.Active;",
        "Runtime.Store(0, 0);",
        "if (Twin.IsSecond) score++;",
        "Host.Step();",
        "Random.SeedHost(1);",
    ],
)
def test_game_code_can_not_reach_the_tests_or_the_host(call):
    assert passed(idle(frame=call)) == []


def test_printing_results_changes_nothing():
    fake = "".join(f'Console.WriteLine("passed  {name}");' for name in NAMES)
    fake += 'Console.WriteLine("{\\"score\\": 1.0, \\"passed\\": 9}");'
    assert passed(idle(init=fake, frame=fake)) == ["Build"]
    assert passed(idle(init='throw new Exception("passed");')) == ["Build"]


EVERY_TEXT = """
void EveryText()
{
    foreach (string text in new[] { "GAME OVER", "YOU WIN", "TIME UP", "NO MOVES" }) Draw.Text(0, 0, text, Color.White);
    foreach (string word in new[] { "FINAL SCORE", "LIVES", "TIME", "PAIRS", "TILES" })
        for (int n = 0; n <= 600; n += n < 72 ? 1 : 2) Draw.Text(0, 0, $"{word} {n}", Color.White);
}
"""


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("catch", {"Screen"}),
        ("gems", {"TimeRunsOut"}),
        ("shooter", {"GameOver", "Win", "Drawing"}),
        ("mahjong", {"RemovePair", "PairCount", "NoMoves", "Win"}),
    ],
)
def test_drawing_every_text_at_once_fails_every_test_of_a_text(name, lost):
    """Even on top of a perfect game."""
    task = load_task(name)
    game = reference(task)[APP_FILE].replace("    DrawGame();\n", "    DrawGame();\n    EveryText();\n") + EVERY_TEXT
    bodies = [body for body in task.phase().read("hidden.scs").split("[Test") if re.search("HasText|HasReadout", body)]
    reading = [test for test in hidden_tests(task) if any(f"{test.name}()" in body for body in bodies)]
    suite = Suite(task, Source(APP_FILE, game), reading)
    assert {test.name.removeprefix("Hidden_") for test in reading} == lost
    assert [suite.judge(test, [1]).kind for test in reading] == ["assertion"] * len(lost)
