"""The HTML report in Chromium. `open_page` fails a test on a script error or a network request."""

import pytest
from PIL import Image
from playwright.sync_api import expect
from support.trials import GAME, Play, grade, save, scoring

import playproof as api
from playproof import records as r
from playproof.demo.script import call, in_order
from playproof.demo.server import ScriptedServer
from playproof.report import games, load, site, write_html
from playproof.tasks import APP_FILE, load_task, reference

VIEWS = ("Overview", "Tests", "Effort", "Compare", "Trials", "Setups")
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
INK = """canvas => new Set(new Uint32Array(
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""
PAINTED = """canvas => {
    const texts = [];
    canvas.getContext("2d").fillText = text => texts.push(text);
    Chart.getChart(canvas).draw();
    return texts;
}"""
# Where the turquoise paddle of `catch` is, as a share of the screen's width.
PADDLE = """canvas => {
    const row = canvas.getContext("2d").getImageData(0, canvas.height * 454 / 480, canvas.width, 1).data;
    const xs = [...Array(canvas.width).keys()].filter(x => row[4 * x] < 90 && row[4 * x + 1] > 200);
    return xs.length ? (xs[0] + xs.at(-1)) / 2 / canvas.width : null;
}"""

expect.set_options(timeout=60_000)


@pytest.fixture
def open_report(open_page, tmp_path):
    """Builds and opens the report of a folder. Anything in the browser's console fails the test."""
    pages = []

    def open_report(folder, **options):
        page = open_page(write_html(load([folder]), tmp_path / "report.html"), **options)
        pages.append(page)
        return page

    yield open_report
    assert [message.text for page in pages for message in page.console_messages() if message.type == "error"] == []


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A real run: the player writes a correct `catch`, turns its Left key round, and submits that."""
    folder = tmp_path_factory.mktemp("played")
    player = in_order(
        call("CreateFile", content=reference(load_task("catch"))[APP_FILE]),
        call("EditFile", old_text="paddleX -= 6", new_text="paddleX += 6"),
        call("SubmitApp"),
    )
    with ScriptedServer({"player": player}) as server:
        api.run(url=server.url, tasks="catch", trials=1, out=folder, probe=False)
    return folder


def go(page, view):
    page.get_by_role("navigation", name="Views").get_by_text(view).click()
    expect(page.locator(f'[data-view="{view.lower()}"]')).to_be_visible()


def open_trial(page, words):
    go(page, "Trials")
    page.locator(".trial-list > a", has_text=words).click()
    expect(page.locator(".trial-head")).to_be_visible()


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth") - page.viewport_size["width"]


def wait_until(page, canvas, condition):
    """Polled from outside, as the page's policy forbids the `eval` that Playwright's own waiting needs."""
    for _ in range(1200):
        if (position := canvas.evaluate(PADDLE)) is not None and condition(position):
            return
        page.wait_for_timeout(50)
    pytest.fail(f"the paddle stayed at {position}")


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["wide", "phone"]
)
def test_every_view_shows_with_its_charts_and_fits_the_screen(open_report, run_folder, options):
    page = open_report(run_folder, **options)
    expect(page.locator("h1:visible")).to_contain_text("has the highest score, 100%")
    charts = {}
    for view in VIEWS:
        go(page, view)
        charts[view] = [canvas.evaluate(INK) > 20 for canvas in page.locator(".plot canvas:visible").all()]
        assert overflow(page) <= 0, view
    assert charts == {
        "Overview": [True],
        "Tests": [],
        "Effort": [True] * 11,
        "Compare": [True],
        "Trials": [],
        "Setups": [],
    }
    open_trial(page, "looping")
    page.get_by_text("Open every round").click()
    assert page.locator(".plot canvas:visible").evaluate(INK) > 20
    assert overflow(page) <= 0


def test_a_finding_leads_to_the_edit_that_shows_it(open_report, run_folder):
    page = open_report(run_folder)
    page.locator(".findings-summary:visible").get_by_text("A better version was lost").click()
    page.locator('[data-kind="lost_work"]').get_by_role("link", name="4").click()
    shown = page.locator("details[open]")
    expect(shown).to_contain_text("version 2, hidden score 0.0%")
    expect(shown.locator('[data-mark="-"]')).to_have_text("int value7 = 7;")
    expect(shown.locator('[data-mark="+"][data-number="8"]')).to_have_text("int value7 = 7")
    page.reload()
    expect(page.locator("details[open]")).to_be_in_viewport()
    page.go_back()
    page.go_back()
    expect(page.locator(".verdict:visible")).to_be_visible()


def test_a_dot_and_a_cell_lead_to_their_trial(open_report, run_folder):
    page = open_report(run_folder)
    canvas = page.locator(".plot canvas:visible")
    dot = canvas.evaluate("canvas => Chart.getChart(canvas).getDatasetMeta(1).data[0].getCenterPoint()")
    canvas.click(position=dot)
    expect(page.locator(".result")).to_contain_text("80.0%")
    go(page, "Tests")
    page.get_by_role("row", name="Hidden_Score").first.get_by_role("link").click()
    expect(page.locator(".test.failed")).to_contain_text("Assertion failed: score == 10")


def test_the_filters_narrow_every_view(open_report, run_folder):
    page = open_report(run_folder)
    page.get_by_role("button", name="gems", exact=True).click()
    expect(page.locator("figure:visible h3")).to_have_text("Score on gems")
    go(page, "Tests")
    expect(page.locator("h2:visible")).to_have_text(["gems", "By category"])
    go(page, "Trials")
    expect(page.locator(".trial-list > a:visible")).to_have_count(2)
    page.get_by_label("Finding").select_option("looping")
    expect(page.locator("#trial-count")).to_have_text("1 of 6")


def test_trials_are_listed_as_their_setups_stand_and_a_finding_shows_all_of_its_own(open_report, tmp_path):
    page = open_report(save(tmp_path / "run", scoring("worse", 0, 0) + scoring("better", 1)))
    go(page, "Trials")
    expect(page.locator(".trial-list .name")).to_have_text(["better", "worse", "worse"])
    page.get_by_label("Setup", exact=True).select_option("better")
    go(page, "Overview")
    page.locator(".findings-summary").get_by_text("The last version does not build").click()
    expect(page.locator("#trial-count")).to_have_text("2 of 3")


def test_a_phone_shows_what_tells_long_names_apart(open_report, tmp_path):
    model, labels = "Qwen3-Coder-30B-A3B-Instruct", {"gpu": "RTX-5090"}
    trials = [scoring(r.Setup(model, quantisation=q, labels=labels), 1)[0] for q in ("Q8_0", "Q4_K_M")]
    page = open_report(save(tmp_path / "run", trials), **PHONE)
    assert page.locator(".top nav").evaluate("nav => nav.scrollWidth <= nav.clientWidth")
    painted = page.locator(".plot canvas:visible").evaluate(PAINTED)
    assert {"Q8_0", "Q4_K_M"} <= set(painted)
    go(page, "Compare")
    expect(page.locator("#left option")).to_have_text(["A · Q8_0", "B · Q4_K_M"])
    assert "A minus B" in page.locator("#gap canvas").evaluate(PAINTED)


def test_any_two_setups_stand_side_by_side(open_report, tmp_path):
    page = open_report(save(tmp_path / "run", scoring("a", *[1] * 12) + scoring("b", 1, 0.8) + scoring("c", *[0] * 12)))
    go(page, "Compare")
    expect(page.locator("#pair-state")).to_have_text("Not settled")
    expect(page.locator("#pair-tests")).to_contain_text("Hidden_Score12 of 121 of 2")
    page.get_by_label("First setup").select_option("c")
    page.get_by_label("Second setup").select_option("a")
    expect(page.locator("#pair-text")).to_contain_text("a beats c: 100% against 0.0%")
    expect(page.locator("#pair-tasks tbody")).to_have_text("catch0.0%100%")


def test_the_phase_grid_leads_to_a_phase(open_report, tmp_path):
    trials = []
    for build in ("scaffolded", "cumulative"):
        play = Play(r.Setup("m", build=build), "sokoban", workspace="shell", phase_titles=["Parse", "Move"])
        play.write().end_phase("finished").next_phase().write(GAME + " ", grade("Hidden_Move"))
        trials.append(play.end("finished" if build == "cumulative" else "round_limit"))
    page = open_report(save(tmp_path / "run", trials))
    expect(page.locator(".phases .outcome")).to_have_text(["pass", "stuck ↓", "pass", "wrong ↓"])
    page.locator(".phases .pass").first.click()
    expect(page.locator("h2:visible").first).to_contain_text("5 of 5 passed")
    page.get_by_role("link", name="2 · Move").click()
    expect(page.locator(".test.failed:visible")).to_contain_text("regression")


def test_a_chart_saves_as_a_picture_in_the_chosen_theme(open_report, run_folder):
    page = open_report(run_folder, color_scheme="light")
    page.get_by_label("Switch between light and dark").click()
    with page.expect_download() as download:
        page.locator(".save:visible").click()
    assert download.value.suggested_filename == "score-on-catch-gems.png"
    picture = Image.open(download.value.path()).convert("RGB")
    assert picture.width == 1712
    assert max(picture.getpixel((0, 0))) < 60
    assert (0x93, 0x89, 0xFF) in {colour for _, colour in picture.getcolors(1 << 20)}


def test_the_final_and_the_best_game_play(open_report, played):
    page = open_report(played)
    expect(page.locator("h1:visible")).to_contain_text("player (scripted) scored")
    page.locator(".gallery .screen").scroll_into_view_if_needed()
    wait_until(page, page.locator(".gallery canvas"), lambda x: 0.48 < x < 0.52)
    page.locator(".gallery a").click()
    screen = page.locator(".playing canvas")
    page.get_by_label("Play the game").click()
    for version, reached in (("Final", lambda x: x > 0.8), ("Best", lambda x: x < 0.2)):
        page.get_by_role("button", name=version).click()
        wait_until(page, screen, lambda x: 0.48 < x < 0.52)
        page.keyboard.down("ArrowLeft")
        # On a busy machine the game may be over before the key arrives. Enter starts it again.
        wait_until(page, screen, lambda x, reached=reached: reached(x) or page.keyboard.press("Enter"))
        page.keyboard.up("ArrowLeft")
    shot = page.get_by_alt_text("The screen when Hidden_PaddleMoves failed")
    shot.scroll_into_view_if_needed()
    expect(shot).to_have_js_property("naturalWidth", 640)
    go(page, "Overview")
    expect(screen).to_have_count(0)


def test_past_the_size_it_is_a_folder_of_pages(open_page, played, run_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "MOST_TRIALS_IN_A_FILE", 1)
    write_html(load([save(tmp_path / "withdrawn", scoring("private", 1, 1))]), tmp_path / "my report.html")
    index = write_html(load([played, run_folder]), tmp_path / "my report.html")
    assert index == tmp_path / "my report-pages" / "index.html"
    assert len(list(index.parent.glob("trials/*.html"))) == 7
    page = open_page(tmp_path / "my report.html")
    page.wait_for_url(index.as_uri())
    open_trial(page, "player")
    page.get_by_label("Play the game").click()
    wait_until(page, page.locator(".playing canvas"), lambda x: 0.48 < x < 0.52)
    page.locator(".eyebrow").get_by_text("Trials").click()
    expect(page.locator("#trial-count")).to_have_text("7 of 7")
    assert [message.text for message in page.console_messages() if message.type == "error"] == []


def test_heavy_trials_make_a_folder_too(run_folder, tmp_path, monkeypatch):
    single = write_html(load([run_folder]), tmp_path / "report.html")
    monkeypatch.setattr(site, "MOST_BYTES_IN_A_FILE", single.stat().st_size // 2)
    assert write_html(load([run_folder]), single).name == "index.html"


def test_games_compiled_in_several_processes_give_the_same_page(played, tmp_path, monkeypatch):
    monkeypatch.setattr(games, "GAMES_WORTH_A_PROCESS", 1)
    alone, shared = (write_html(load([played]), tmp_path / f"{n}.html", processes=n).read_text() for n in (1, 2))
    assert alone == shared
    assert alone.count('id="game-') == 2


@pytest.mark.parametrize("most_trials", [200, 0], ids=["file", "folder"])
def test_a_game_is_compiled_again_only_for_another_compiler(tmp_path, monkeypatch, most_trials):
    compiled = []
    monkeypatch.setattr(site, "MOST_TRIALS_IN_A_FILE", most_trials)
    monkeypatch.setattr("playproof.arcade.page.game_bundle", lambda source: compiled.append(source.text) or "{}")
    folder = save(tmp_path, scoring("a", 1, 1))
    write_html(load([folder]), folder / "report.html")
    save(folder, [Play("b").write("int other;").submit()])
    assert write_html(load([folder]), folder / "report.html").read_text().count('id="game-') == 2
    assert compiled == [GAME, "int other;"]
    monkeypatch.setattr(games, "_compiler_digest", lambda: b"a later one")
    write_html(load([folder]), folder / "report.html")
    assert compiled == [GAME, "int other;"] * 2


def test_hostile_text_stays_text(open_report, hostile_folder):
    page = open_report(hostile_folder)
    for view in VIEWS:
        go(page, view)
    open_trial(page, "server error")
    open_trial(page, "80.0%")
    page.get_by_text("Open every round").click()
    expect(page.locator(".reasoning")).to_contain_text('</script><script>document.title="owned"</script><img src=x')
    expect(page.locator(".diff .source > div").first).to_contain_text("</script><script>")
    assert page.locator("img, [onerror]").count() == 0
    assert page.locator("script:not([type])").count() == 1
    assert page.title() != "owned"
