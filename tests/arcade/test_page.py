import base64
import re

import numpy as np
import pytest
from click.testing import CliRunner
from support.arcade import pixels

from playproof.arcade.page import export_page, game_bundle, player_script
from playproof.cli.main import main
from playproof.scsharp import Source

SCREEN = {"width": 640, "height": 480}

# The top left pixel counts presses and held frames, and a red dot marks the last click.
PROBE = """\
int presses, held, clickX = -9, clickY;
List<int[]> hoard = new List<int[]>();
void AppInit() { }
int Deeper(int n) => Deeper(n + 1) + 1;
void AppFrame()
{
    while (Input.IsDown("L")) held++;
    if (Input.IsDown("R")) held = Deeper(0);
    while (Input.IsDown("M")) hoard.Add(new int[100000]);
    if (Input.IsDown("X")) throw new Exception("<b>bold</b>");
    if (Input.IsDown("P")) for (int i = 0; i < 99999; i++) Draw.Clear(Color.Rgba(1, 2, 3, 4));
    if (Input.WasPressed("Space") || Input.WasPressed("MouseRight")) presses++;
    if (Input.IsDown("Left")) held++;
    if (Input.WasPressed("MouseLeft")) (clickX, clickY) = (Input.MouseX, Input.MouseY);
    Draw.Rect(0, 0, 20, 20, Color.Rgb(presses, held, 0));
    Draw.Rect(clickX, clickY, 1, 1, Color.Red);
    for (int x = 100; x < 200; x += 2) Draw.Rect(x, 0, 1, 20, Color.White);
}
"""

# Replaces the display's clock: `show(hertz, seconds)` delivers that many refreshes, with a little jitter.
DISPLAY = """() => {
    let waiting, now = 0;
    window.requestAnimationFrame = (callback) => { waiting = callback; };
    performance.now = () => 0;
    window.show = (hertz, seconds) => Array.from({ length: hertz * seconds }, (_, i) => {
        const before = player.frames;
        now += 1000 / hertz;
        waiting(now + (i % 3) * 0.4);
        return player.frames - before;
    });
}"""


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "probe.html"
    path.write_text(export_page(Source("probe.scs", PROBE), title="</title><script>boom()</script>"), encoding="utf-8")
    return path


def start(open_page, path, query="?paused", **options):
    page = open_page(path.as_uri() + query, **{"viewport": SCREEN} | options)
    page.evaluate("player.ready")
    return page


def step(page, frames=1):
    page.evaluate("frames => player.step(frames)", frames)


def screen(page):
    """The game's own pixels, whatever the window's size."""
    return pixels(base64.b64decode(page.evaluate("player.screen.toDataURL()").partition(",")[2]))


def sc(*arguments):
    result = CliRunner().invoke(main, ["sc", *map(str, arguments)])
    assert result.exit_code == 0, result.output


def test_gems_played_with_the_mouse_shows_the_pixels_of_sc_shot(open_page, tmp_path):
    gems = tmp_path / "gems.scs"
    gems.write_text(CliRunner().invoke(main, ["task", "show", "gems", "--reference"]).stdout, encoding="utf-8")
    sc("export", gems, "-o", tmp_path / "gems.html")
    page = start(open_page, tmp_path / "gems.html", "?seed=7&paused")

    script = []
    for turn in range(12):
        x, y = 55 + 40 * (turn * 3 % 8), 115 + 40 * (turn * 5 % 9)
        page.mouse.click(x, y)
        step(page, 35)
        script += [f"click {x} {y}", "wait 34"]
    page.mouse.click(140, 300)
    step(page, 6)
    script += ["click 140 300", "wait 5"]

    shown = pixels(page.screenshot())
    for name, seed, commands in [("same", 7, script), ("idle", 7, ["wait 426"]), ("other", 8, script)]:
        sc("shot", gems, "--seed", seed, "--input", ";".join(commands), "--frames", 0, "-o", tmp_path / f"{name}.png")
        assert np.array_equal(shown, pixels((tmp_path / f"{name}.png").read_bytes())) == (name == "same")


def test_the_game_runs_by_itself_and_the_title_stays_text(open_page, probe):
    page = start(open_page, probe, "")
    page.keyboard.press("Space")
    page.wait_for_function("() => player.screen.getContext('2d').getImageData(0, 0, 1, 1).data[0] == 1")
    assert page.title() == "</title><script>boom()</script>"


@pytest.mark.parametrize("hertz", [24, 30, 60, 75, 144])
def test_sixty_steps_a_second_on_any_display(open_page, probe, hertz):
    page = start(open_page, probe)
    page.evaluate(DISPLAY)
    page.evaluate(f"player.stop(); player = Playproof.play(document.body, {bundle_of(probe)}); player.ready")
    steps = page.evaluate("hertz => show(hertz, 2)", hertz)[1:]
    assert sum(steps) == pytest.approx(60 * len(steps) / hertz, abs=1)
    assert set(steps) <= {60 // hertz, -(-60 // hertz)}


def bundle_of(path):
    return re.search(r'\{"wasm".*\}', path.read_text(encoding="utf-8"))[0]


def test_taps_between_two_frames_all_count_and_a_held_key_lets_go_with_the_focus(open_page, probe):
    page = start(open_page, probe)
    for _ in range(3):
        page.keyboard.press("Space")
    page.mouse.click(300, 300, button="right")
    step(page, 10)
    page.keyboard.down("ArrowLeft")
    step(page, 5)
    page.evaluate("player.find('.root').blur()")
    step(page, 5)
    assert screen(page)[0, 0].tolist() == [4, 5, 0]


def test_a_click_counts_where_it_was_made(open_page, probe):
    page = start(open_page, probe, viewport={"width": 1600, "height": 960})
    page.mouse.click(160 + 2 * 77, 2 * 333)
    page.mouse.move(900, 900)
    step(page, 3)
    assert screen(page)[333, 77].tolist() == [255, 0, 0]


def test_touch_clicks_and_offers_the_games_keys(open_page, probe):
    page = start(open_page, probe, viewport={"width": 320, "height": 640}, has_touch=True, is_mobile=True)
    step(page)
    assert sorted(page.locator(".keypad button").all_inner_texts()) == ["L", "M", "P", "R", "Space", "X", "\u2190"]
    page.get_by_label("Space").tap()
    box = page.locator("canvas").bounding_box()
    page.touchscreen.tap(box["x"] + 50, box["y"] + 100)
    step(page, 4)
    picture = screen(page)
    assert picture[0, 0].tolist() == [1, 0, 0]
    assert picture[200, 100].tolist() == [255, 0, 0]


@pytest.mark.parametrize(("width", "height", "ratio"), [(1280, 960, 1), (640, 480, 3)])
def test_whole_multiples_have_no_blur(open_page, probe, width, height, ratio):
    page = start(open_page, probe, viewport={"width": width, "height": height}, device_scale_factor=ratio)
    step(page)
    zoom = width * ratio // 640
    assert np.array_equal(pixels(page.screenshot()), screen(page).repeat(zoom, 0).repeat(zoom, 1))


def test_thin_stripes_stay_sharp_and_even_at_an_odd_size(open_page, probe):
    page = start(open_page, probe, viewport={"width": 1700, "height": 1275})
    step(page)
    row = pixels(page.screenshot())[10, :, 0]
    stripes = [row[round((x - 0.5) * 1700 / 640) : round((x + 1.5) * 1700 / 640)] for x in range(100, 200, 2)]
    assert all(stripe.max() == 255 and stripe.min() == 0 for stripe in stripes)
    widths = [stripe.sum() / 255 for stripe in stripes]
    assert max(widths) - min(widths) < 0.3


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("l", ["5,000,000 steps", "line 7 in AppFrame"]),
        ("r", ["line 4 in Deeper"]),
        ("m", ["line 9 in AppFrame"]),
        ("x", ["<b>bold</b>", "line 10 in AppFrame"]),
        ("p", ["computing pixels"]),
    ],
)
def test_a_failure_is_shown_and_the_game_can_start_again(open_page, probe, key, words):
    page = start(open_page, probe, "")
    # Held, since a page that is catching up paints only the last of its steps.
    page.keyboard.down(key)
    alert = page.get_by_role("alert")
    alert.wait_for()
    page.keyboard.up(key)
    assert all(word in alert.inner_text() for word in words), alert.inner_text()
    page.get_by_text("Start again").click()
    page.wait_for_function("() => !player.error && player.frames > 2")
    assert not alert.is_visible()


def test_many_games_share_one_script_and_only_the_focused_takes_keys(open_page, tmp_path):
    bundle = game_bundle(Source("probe.scs", PROBE))
    path = tmp_path / "two.html"
    path.write_text(
        f"""<div style="width: 320px"></div><div style="width: 320px"></div><script>{player_script()}
        var games = [...document.querySelectorAll("div")].map((div) => Playproof.play(div, {bundle}, {{paused: true}}));
        </script>""",
        encoding="utf-8",
    )
    page = open_page(path)
    page.evaluate("Promise.all(games.map((game) => game.ready))")
    page.locator("canvas").first.click()
    page.keyboard.press("Space")
    read = "(game) => (game.step(3), game.screen.getContext('2d').getImageData(0, 0, 1, 1).data[0])"
    assert page.evaluate(f"games.map({read})") == [1, 0]
    page.evaluate("games[0].stop()")
    assert page.locator("canvas").count() == 1
