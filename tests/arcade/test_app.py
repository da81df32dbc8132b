import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.arcade import game, pixels

from playproof.arcade import machine
from playproof.arcade.app import SEEDS, App
from playproof.arcade.script import host_calls
from playproof.errors import UsageError
from playproof.scsharp import Source

# Found only in the code of Surface.scs and of Lettering.scs.
PIXEL_FILL = "i32x4.splat"
GLYPH_CURVE = math.sqrt(2).hex()

GAME = """\
int frames;
List<int[]> hoard = new List<int[]>();
void AppInit() { }
int Deeper(int n) => Deeper(n + 1) + 1;
void AppFrame()
{
    frames++;
    while (Input.IsDown("L")) frames++;
    if (Input.IsDown("R")) frames = Deeper(0);
    while (Input.IsDown("M")) hoard.Add(new int[100000]);
    while (Input.IsDown("D")) Draw.Rect(0, 0, 1, 1, Color.Red);
    if (Input.IsDown("H")) for (int i = 0; i < 4000000; i++) frames++;
    if (Input.IsDown("X")) hoard[3] = null;
    Draw.Clear(Color.Rgb(frames, 0, 0));
    Draw.Text(0, 0, "H", Color.White, 100);
}
[Test] void Loop() { Sim.Press("L"); }
[Test] void Recursion() { Sim.Press("R"); }
[Test] void Allocation() { Sim.Press("M"); }
[Test] void Drawing() { Sim.Press("D"); }
[Test] void LoopInTest() { Sim.Step(); while (frames > 0) { } }
[Test] void EndlessFrames() { while (true) Sim.Step(); }
[Test] void HeavyFrames() { Sim.KeyDown("H"); Sim.Step(1000); }
[Test] void EndlessPixels() { Sim.Step(); while (true) Frame.Hash(0, 0, 640, 480); }
[Test] void Fine() { Assert(frames == 0); Sim.KeyDown("H"); Sim.Step(30); }
[Test] void Wrong() { Sim.Step(7); Console.Write("seven"); Assert(frames == 8); }
[Test] void Crash() { Sim.Step(9); Sim.Press("X"); }
[Test] void Lucky() { int die = new Random().Next(3); Console.Write(die); Assert(die > 0); }
[Test] void Sure() { Assert(Random.Shared.Next(3) < 3); }
[Test] void Hopeless() { Assert(Random.Shared.Next(3) > 3); }
[Test] void OwnSeed() { Assert(new Random(5).Next(3) < 3); }
"""


@pytest.fixture(scope="module")
def app():
    return App(Source("game.scs", GAME))


@pytest.mark.parametrize(
    ("name", "kind", "line", "words"),
    [
        ("Loop", "steps", 8, "a frame ran out of its 5,000,000 steps"),
        ("Recursion", "stack", 4, "Deeper"),
        ("Allocation", "memory", 10, "memory"),
        ("Drawing", "error", 11, "500,000 draw calls"),
        ("LoopInTest", "steps", 21, "the test's own code"),
        ("EndlessFrames", "steps", 22, "100,000 frames"),
        ("HeavyFrames", "steps", 23, "1,000,000,000 steps"),
        ("EndlessPixels", "steps", 24, "computing pixels"),
    ],
)
def test_an_endless_test_fails_at_its_line_and_the_next_runs(app, name, kind, line, words):
    outcome = app.judge(name)
    assert (outcome.status, outcome.kind, outcome.line) == ("failed", kind, line), outcome.message
    assert words in outcome.message
    assert str(line) in outcome.message
    assert app.judge("Fine").passed


def test_an_endless_start_fails_each_test():
    outcome = App(game(init="while (true) { }", rest="[Test] void T() { }")).judge("T")
    assert (outcome.kind, outcome.line) == ("steps", 1)
    assert "AppInit" in outcome.message


def test_the_watchdog_stops_what_the_steps_cannot(monkeypatch):
    tests = "[Test] void Tireless() { while (true) Runtime.Steps = 1000; }\n[Test] void Next() { }"
    app = App(game(rest=tests), trusted=True)
    with monkeypatch.context() as patch:
        patch.setattr(machine, "WATCHDOG_SECONDS", 1)
        outcome = app.judge("Tireless", picture=True)
    assert (outcome.status, outcome.kind, outcome.by_chance) == ("stopped", "clock", False)
    assert app.judge("Next").passed


def test_a_late_screenshot_may_paint_what_many_frames_left_on_an_image():
    frame = "fog.Rect(0, 0, 640, 480, Color.Rgba(255, 0, 0, 128)); Draw.Image(fog, 0, 0);"
    shot = App(game(frame, "Image fog = new Image(640, 480);"), pictures=True).screenshot(frames=800)
    assert (shot.error, pixels(shot.png)[9, 9].tolist()) == (None, [255, 0, 0])


def test_a_test_without_random_numbers_runs_once(app):
    for name in ("Fine", "OwnSeed"):
        outcome = app.judge(name)
        assert (outcome.status, outcome.drew_random, outcome.seeds_run) == ("passed", False, 1)


def test_luck_does_not_pass(app):
    dice = {seed: app.judge("Lucky", [seed]).output for seed in SEEDS}
    unlucky = [seed for seed, die in dice.items() if die == "0"]
    outcome = app.judge("Lucky")
    assert (outcome.status, outcome.by_chance, outcome.seed) == ("failed", True, unlucky[0])
    assert outcome.message.startswith(f"by chance, {16 - len(unlucky)} of 16")
    assert app.judge("Lucky", quick=True).seeds_run == unlucky[0]


def test_passing_or_failing_under_every_seed_is_not_chance(app):
    sure, hopeless = app.judge("Sure"), app.judge("Hopeless")
    assert (sure.passed, sure.seeds_passed, sure.by_chance) == (True, 16, False)
    assert (hopeless.passed, hopeless.seeds_run, hopeless.by_chance) == (False, 16, False)
    assert "chance" not in hopeless.message


@pytest.mark.parametrize(("name", "frames"), [("Wrong", 7), ("Crash", 9)])
def test_a_failure_shows_the_last_whole_frame_with_its_text(app, name, frames):
    assert app.judge(name).png is None
    picture = pixels(app.judge(name, picture=True).png)
    assert picture[400, 400].tolist() == [frames, 0, 0]
    assert (picture[:100, :100] == 255).all(axis=2).any()


def test_a_screenshot_of_a_crashed_game_says_why(app):
    shot = app.screenshot("wait 4; press X; wait 9")
    assert "13" in shot.error
    assert pixels(shot.png)[400, 400].tolist() == [4, 0, 0]


def test_threads_get_the_same_outcomes(app):
    names = ["Wrong", "Crash", "Lucky", "Sure", "Recursion"] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(app.judge, names)) == [app.judge(name) for name in names]


def test_hidden_tests_replace_the_apps_own_and_see_the_mutant():
    source = game(rest="int score = Mutant.Active == 7 ? 1 : 0;\n[Test] void Own() { }")
    hidden = Source("hidden.scs", "[Test] void A() { Assert(score == 0); }\n[Test] void B() { Assert(lives == 3); }")
    app = App(source, hidden=hidden, required=Source("required.scs", "int score; int lives;"), trusted=True)
    assert [test.name for test in app.program.tests] == ["A", "B"]
    assert [app.judge("A", mutant=mutant).passed for mutant in (0, 7, 8)] == [True, False, True]
    unmet = app.judge("B")
    assert (unmet.status, unmet.kind) == ("failed", "unmet")
    assert "lives" in unmet.message


def test_the_font_and_the_rasteriser_are_compiled_only_when_used():
    frame = 'Draw.Text(0, 0, "A", Color.Red); Draw.Circle(1, 1, 1, Color.Red);'
    plain = App(game(frame)).program.wat
    probing = App(game(frame, "[Test] void T() { Frame.Pixel(0, 0); }")).program.wat
    pictured = App(game(frame), pictures=True).program.wat
    assert [PIXEL_FILL in wat for wat in (plain, probing, pictured)] == [False, True, True]
    assert [GLYPH_CURVE in wat for wat in (plain, probing, pictured)] == [False, False, True]


def test_scripts_are_read_leniently():
    assert host_calls("Click 1,2\r\n\r\n  PRESS enter;") == host_calls("move 1 2; press MouseLeft; press Enter")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("jump", "Can't read the input command 'jump'"),
        ("wait -1", "wait N"),
        ("click 1", "click X Y"),
        ("move nan 2", "move X Y"),
        ("press Shift", "There is no key"),
        ("wait 99999999999", "more than 100,000 frames"),
    ],
)
def test_a_wrong_script_is_explained(script, words):
    with pytest.raises(UsageError, match=words):
        host_calls(script)
