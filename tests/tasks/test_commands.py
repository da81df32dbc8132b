import json

import pytest
from click.testing import CliRunner

from playproof.cli.main import main


def playproof(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def test_list_counts_the_hidden_tests():
    rows = [line.split()[:3] for line in playproof("task", "list").stdout.splitlines()[1:5]]
    assert rows == [["catch", "1", "8"], ["gems", "1", "14"], ["shooter", "1", "16"], ["mahjong", "1", "12"]]


def test_show_prints_the_prompt_and_nothing_hidden():
    shown = playproof("task", "show", "gems").stdout
    assert "# SC#" in shown
    assert "int comboFrames;" in shown
    assert "Hidden_" not in shown


def test_a_shown_reference_grades_in_full_however_it_was_saved(tmp_path):
    text = playproof("task", "show", "catch", "--reference").stdout
    (tmp_path / "game.scs").write_text(text, encoding="utf-8-sig", newline="\r\n")
    found = json.loads(playproof("grade", "catch", tmp_path / "game.scs", "--json").stdout)
    assert (found["score"], found["passed"], found["total"]) == (1, 9, 9)
    assert found["results"][1].items() >= {"name": "Hidden_StartValues", "status": "passed", "message": ""}.items()


def test_a_low_score_is_no_error_and_the_app_can_not_drive_the_terminal(tmp_path):
    text = playproof("task", "show", "catch", "--reference").stdout
    (tmp_path / "game.scs").write_text(text.replace("lives--;", 'throw new Exception("\\u001b[2J");'))
    done = playproof("grade", "catch", tmp_path / "game.scs")
    assert done.exit_code == 0
    assert "FAILED  Hidden_CatchOrMiss" in done.stdout
    assert done.stdout.endswith("catch: 6 of 9 (66.7%)\n")
    assert "\\x1b[2J" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grade", "cach", "notes.md"], "Did you mean catch?"),
        (["grade", "catch", "missing.scs"], "Can't read missing.scs"),
        (["grade", "catch", "notes.md"], "is not an SC# app"),
        (["grade", "catch", "picture.scs"], "is not UTF-8 text"),
        (["grade", "catch", "."], "Can't read ."),
        (["task", "show", "catch", "--phase", "2"], "catch has no phase 2"),
        (["task", "validate", "nothing"], "There is no task 'nothing'"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text("# Notes")
    (tmp_path / "picture.scs").write_bytes(b"\x89PNG\xff")
    done = playproof(*arguments)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
