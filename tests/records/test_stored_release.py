"""A run that release 0.1.0 wrote. It is never regenerated: it stands for the runs that users hold."""

import io
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from playproof import load_results
from playproof.cli.main import main
from playproof.records import load_run

STORED = Path(__file__).parent / "release-0.1.0"


def playproof(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_it_opens_whole_and_keeps_its_identities():
    app, unscored, shell = trials = load_run(STORED).trials
    assert all(t.path.stem.endswith(t.id) and t.path.parent.name.endswith(t.setup.id) for t in trials)
    assert [call.rejection for round_ in app.rounds for call in round_.calls] == [
        None,
        None,
        "unknown_tool",
        None,
        None,
    ]
    assert [grade.passed for grade in app.phases[0].grades.values()] == [9, 8]
    assert Image.open(io.BytesIO(app.phases[0].evidence.screenshots["Hidden_Screen"])).size == (640, 480)
    assert unscored.outages and unscored.versions[1] == {"app.scs": "void AppInit() {}\n"}
    assert [phase.outcome for phase in shell.phases] == ["pass", "pass", "wrong", "wrong", "wrong"]


def test_its_scores_keep_their_meaning():
    report = json.loads(playproof("report", STORED, "--format", "json"))
    assert [(t["task"], t["end"], t["score"], t["best_score"], t["rounds"]) for t in report["trials"]] == [
        ("catch", "submitted", 8 / 9, 1, 4),
        ("catch", "server_error", None, None, 1),
        ("sokoban", "finished", pytest.approx(5 / 12), pytest.approx(5 / 12), 7),
    ]
    assert "lost_work" in [finding["kind"] for finding in report["trials"][0]["findings"]]
    assert any("1 unscored trial" in warning for warning in report["warnings"])


def test_every_report_and_view_takes_it(tmp_path):
    for form in ("html", "md", "csv", "junit"):
        playproof("report", STORED, "--format", form, "--out", tmp_path / f"run.{form}")
        text = (tmp_path / f"run.{form}").read_text(encoding="utf-8")
        assert all(model in text for model in ("slips", "refused", "typist")), form
    playproof("report", STORED, "--format", "atif", "--out", tmp_path / "atif")
    assert len(list((tmp_path / "atif").rglob("*.json"))) == 3
    for number, shown in enumerate(["RunTests", "Loading model", "wc -l sokoban.py"], 1):
        assert shown in playproof("show", STORED, number, "--transcript")


def test_its_report_shows_the_screenshot(tmp_path, open_page):
    playproof("report", STORED, "--out", tmp_path / "run.html")
    page = open_page(tmp_path / "run.html")
    page.locator(f'a[href*="{load_run(STORED).trials[0].id}"]:visible').first.click()
    page.get_by_alt_text("The screen when Hidden_Screen failed").wait_for(state="attached")


def test_the_files_that_macos_adds_to_an_archive_are_no_trials(tmp_path):
    copy = shutil.copytree(STORED, tmp_path / "run")
    for file in list(copy.rglob("*.jsonl")):
        file.with_name(f"._{file.name}").write_bytes(b"\0\5\26\7\nMac OS X\n")
    assert len(load_results(copy).trials) == 3
