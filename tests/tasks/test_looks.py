"""A free choice of looks neither costs a test nor hides a mistake."""

import re

import pytest
from support.arcade import game

from playproof.arcade.app import App
from playproof.scsharp import Source
from playproof.tasks import APP_FILE, hidden_tests, load_task, reference
from playproof.tasks.app.suite import Suite

BACKGROUNDS = {
    "cycling": "Draw.Clear(Color.Rgb(++shownFrames * 7 % 200, 0, 60));",
    "random": "Draw.Clear(Color.Rgb(random.Next(200), random.Next(200), 60));",
    "following": "Draw.Clear(Color.Rgb(PLAYER / 4, 0, 60));",
}
# The test of the screen, the player's place, and the statement that draws each thing.
GAMES = {
    "catch": (
        "Hidden_Screen",
        "paddleX",
        {"the ball": r"Draw\.Circle\(ballX.*", "the paddle": r"Draw\.RoundRect\(paddleX.*"},
    ),
    "shooter": (
        "Hidden_Drawing",
        "cannonX",
        {
            "the shot": r"Draw\.RoundRect\(shotX.*",
            "the first bomb": r"Draw\.\w+\(bombX.*",
            "alien 0": r"Draw\.Image\(sprites.*",
            "the cannon": r"DrawCannon\(\);",
        },
    ),
}


def suite_of(task, test_name, text):
    (test,) = [test for test in hidden_tests(task, 1) if test.name == test_name]
    return Suite(task, Source(APP_FILE, text), [test], trusted=True), test


def replaced(text, pattern, new):
    changed, count = re.subn(pattern, new, text)
    assert count, pattern
    return changed


@pytest.mark.parametrize("name", GAMES)
def test_a_moving_background_passes_and_hides_nothing_that_is_missing(name):
    test_name, player, things = GAMES[name]
    task = load_task(name)
    # One compilation holds every case: the tens of the switch pick a background, and its units a thing to leave out.
    text = reference(task)[APP_FILE] + "int shownFrames;"
    backdrop = "".join(f"if (Mutant.Active / 10 == {n}) {code}" for n, code in enumerate(BACKGROUNDS.values()))
    last_of_backdrop = r"    Draw\.Rect\(0, 462.*|    DrawSky\(\);"
    text = replaced(text, last_of_backdrop, backdrop.replace("PLAYER", player))
    for number, pattern in enumerate(things.values(), 1):
        text = replaced(text, pattern, rf"{{ if (Mutant.Active % 10 != {number}) \g<0> }}")
    suite, test = suite_of(task, test_name, text)
    for tens, background in enumerate(BACKGROUNDS):
        assert suite.judge(test, mutant=10 * tens).message == "", background
        for number, thing in enumerate(things, 1):
            # Pixels can't tell the player from a whole screen that changes with the player's place.
            if (background, number) != ("following", len(things)):
                assert f"{thing} is drawn" in suite.judge(test, mutant=10 * tens + number, quick=True).message, (
                    background
                )


@pytest.mark.parametrize(
    ("name", "test_name", "label"),
    [
        ("catch", "Hidden_Screen", "SCORE"),
        ("gems", "Hidden_TimeRunsOut", "SCORE"),
        ("shooter", "Hidden_Drawing", "SCORE"),
        ("mahjong", "Hidden_PairCount", "PAIRS"),
        ("blocks", "Hidden_Texts", "SCORE"),
    ],
)
def test_a_record_does_not_pass_for_the_value_itself(name, test_name, label):
    task = load_task(name)
    text = replaced(reference(task, 1)[APP_FILE], rf'\$"{label} ', f'$"BEST {label} ')
    suite, test = suite_of(task, test_name, text)
    outcome = suite.judge(test, quick=True)
    assert outcome.kind == "assertion"
    assert label in outcome.message


READOUTS = {
    "SCORE 470": True,
    "YOUR SCORE 470": True,
    "FINAL SCORE 470": True,
    "NEW HIGH SCORE 470!": True,
    "BEST 900 SCORE 470": True,
    "HIGH SCORE 470  SCORE 470": True,
    "NEW BEST   SCORE 470": True,
    "BEST\\nSCORE 470": True,
    "STOP SCORE 470": True,
    "HIGH SCORE 470": False,
    "Hi-SCORE 470": False,
    "TOP_SCORE 470": False,
    "SCORE 0  BEST SCORE 470": False,
    "RENEW LAST SCORE 470": False,
    "SCORE 4700": False,
}


def test_which_texts_are_a_readout():
    texts = ", ".join(f'"{text}"' for text in READOUTS)
    source = game("Draw.Text(0, 0, texts[Input.MouseX], Color.White);", f"string[] texts = {{ {texts} }};")
    look = 'Sim.MoveMouse(i, 0); Sim.Step(); Console.WriteLine(Frame.HasReadout("SCORE 470"));'
    hidden = Source("hidden.scs", f"[Test] void Look() {{ for (int i = 0; i < {len(READOUTS)}; i++) {{ {look} }} }}")
    found = App(source, hidden=hidden).judge("Look").output.split()
    assert dict(zip(READOUTS, found, strict=True)) == {text: str(counts) for text, counts in READOUTS.items()}
