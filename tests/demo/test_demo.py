"""`playproof demo`, from the command to the report."""

from click.testing import CliRunner

from playproof import load_results
from playproof.cli.main import main
from playproof.demo.players import ACTS
from playproof.demo.recording import load_recording


def test_the_report_names_each_players_failure_and_nothing_else(tmp_path):
    done = CliRunner().invoke(main, ["demo", "--out", str(tmp_path)])
    assert done.exit_code == 0, done.output
    trials = {trial.setup: trial for trial in load_results(tmp_path).trials}
    recording = load_recording()
    replayed = trials.pop(f"{recording.name} (recording)")
    assert (replayed.score, replayed.rounds) == (recording.score, len(recording.replies))

    found = {name: {finding.kind for finding in trial.findings} for name, trial in trials.items()}
    assert found == {f"{act.name} (scripted)": act.shows for act in ACTS}
    clean, lost = trials["Builds in steps (scripted)"], trials["Breaks a correct game (scripted)"]
    assert (clean.score, clean.end, clean.findings, clean.rejected) == (1, "submitted", (), {})
    assert (lost.score, lost.best_score, lost.end) == (0, 1, "looping")
    assert trials["Ignores clicks (scripted)"].score == 3 / 15

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(done.output.count(act.name) == done.output.count(f"{act.name} (scripted)") > 0 for act in ACTS)
    assert all(f"{act.name} (scripted)" in page for act in ACTS)
    assert str(tmp_path / "report.html") in done.stdout
