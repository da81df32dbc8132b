import shutil

import pytest

from playproof.tasks import APP_FILE, GradingFault, grade, load_task, reference
from playproof.tasks.app.check import check_app
from playproof.tasks.app.evidence import failure_screenshots, unchecked_rules

CATCH = load_task("catch")
GAME = reference(CATCH)[APP_FILE]


def changed(old, new, game=GAME):
    assert old in game
    return {APP_FILE: game.replace(old, new)}


def failed(found):
    return {result.name.removeprefix("Hidden_"): result for result in found.failures}


def test_no_file_scores_nothing():
    found = grade(CATCH, {})
    assert (found.passed, found.total) == (0, 9)


@pytest.mark.parametrize("mistake", ['string text = "a" + 1;', "[Test] void Mine() { Assert(nothing == 1); }"])
def test_an_app_that_does_not_compile_scores_nothing(mistake):
    found = grade(CATCH, {APP_FILE: f"{mistake}\n{GAME}"})
    assert found.score == 0
    assert found.results[0].message.startswith("app.scs:1:")


def test_a_failure_has_its_expression_context_and_values():
    (result,) = grade(CATCH, changed("40, 600", "40, 590")).failures
    assert (result.name, result.rules, result.seed) == ("Hidden_PaddleLimits", ("R3",), 1)
    for part in ("paddleX == 600", "Right from 599", "paddleX = 590"):
        assert part in result.message


@pytest.mark.parametrize("mistake", [("score", "points"), ("int score;", "float score;")])
def test_a_wrong_global_fails_only_the_tests_that_use_it_and_the_check_says_so(mistake):
    files = changed(*mistake)
    passed = [result.name for result in grade(CATCH, files).results if result.passed]
    assert passed == ["Build", "Hidden_BallFalls", "Hidden_PaddleMoves", "Hidden_PaddleLimits"]
    (unmet,) = check_app(CATCH.phase(), files[APP_FILE]).unmet
    assert "int score" in unmet


def test_luck_is_a_failure():
    result = failed(grade(CATCH, changed("paddleX = 320;", "paddleX = 320 + random.Next(2);")))["StartValues"]
    assert result.by_chance
    assert f"by chance, {result.seeds_passed} of 16" in result.message


@pytest.mark.parametrize(
    "body",
    [
        "while (true) { }",
        "Forever();",
        "var all = new List<int[]>(); while (true) all.Add(new int[10000]);",
    ],
)
def test_an_endless_game_fails_with_a_line_and_grading_goes_on(body):
    game = (
        f"void Forever() {{ {body} }}\n"
        + changed("if (lives == 0) DrawGameOver();", "if (lives == 0) Forever();")[APP_FILE]
    )
    failures = failed(grade(CATCH, {APP_FILE: game}))
    assert set(failures) == {"GameOver", "Screen"}
    assert "line 1" in failures["GameOver"].message


def test_a_broken_hidden_test_is_never_the_app_s_failure(lamp, edit):
    edit("hidden.scs", "lampX = 588;", "lampX = nothing;")
    task = load_task(lamp)
    with pytest.raises(GradingFault, match=r"hidden tests .* don't compile.*nothing"):
        grade(task, reference(task))


def test_a_later_phase_runs_the_earlier_tests_that_it_does_not_retire(lamp, edit):
    for folder in ("one", "two"):
        (lamp / folder).mkdir()
        for name in ("prompt.md", "required.scs", "hidden.scs", "reference.scs"):
            shutil.copy(lamp / name, lamp / folder)
    (lamp / "two/hidden.scs").write_text(
        '[Test] void Hidden_Faster() { lampX = 0; Sim.Press("Right"); Assert(lampX == 9); }'
    )
    with (lamp / "task.toml").open("a") as file:
        file.write('[[phases]]\ntitle = "1"\nfolder = "one"\n')
        file.write('[[phases]]\ntitle = "2"\nfolder = "two"\nretires = ["Hidden_Moving"]\n')
    task = load_task(lamp)
    files = changed("switches++;", "", changed("+ 5", "+ 9", reference(task)[APP_FILE])[APP_FILE])
    assert [(result.name, result.phase) for result in grade(task, files).failures] == [("Hidden_Switching", 1)]
    assert grade(task, files).total == 5
    assert grade(task, files, regressions=False).score == 1
    assert set(failed(grade(task, files, 1))) == {"Moving", "Switching"}


def test_the_check_sorts_the_app_s_own_tests_and_shows_nothing_hidden():
    tests = """
        [Test] void Passes() { Assert(lives == 3); }
        [Test] void Fails() { Assert(lives == 4); }
        [Test] void Lucky() { Assert(random.Next(2) == 0); }
        [Test] void Endless() { while (lives > 0) { } }
    """
    found = check_app(CATCH.phase(), changed("40, 600", "0, 9")[APP_FILE] + tests)
    assert [test.status for test in found.tests] == ["passed", "failed", "by_chance", "unfinished"]
    assert "hidden" not in repr(found).lower()


def test_the_check_runs_an_app_that_has_no_tests():
    assert check_app(CATCH.phase(), GAME).clean
    assert "zero" in check_app(CATCH.phase(), changed("score++;", "score = 1 / score;")[APP_FILE]).crash


def test_each_failure_after_a_frame_has_a_screenshot():
    files = changed("40, 600", "40, 590")
    pictures = failure_screenshots(CATCH, files, grade(CATCH, files))
    assert list(pictures) == ["Hidden_PaddleLimits"]
    assert pictures["Hidden_PaddleLimits"].startswith(b"\x89PNG")
    assert failure_screenshots(CATCH, {APP_FILE: "?"}, grade(CATCH, {APP_FILE: "?"})) == {}


def test_rules_that_no_own_test_touches_are_found():
    assert list(unchecked_rules(CATCH, {APP_FILE: GAME})) == list(CATCH.phase().rules)
    moves = '[Test] void Moves() { Go(); Assert(paddleX < 320); } void Go() { Sim.Press("Left"); }'
    assert list(unchecked_rules(CATCH, {APP_FILE: GAME + moves})) == ["R4", "R6", "R7", "R8"]
    assert unchecked_rules(CATCH, {APP_FILE: "void {"}) is None
