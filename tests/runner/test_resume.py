"""The same command goes on where the last one stopped."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.programs import require_program
from support.runs import CHECK, SUBMIT, Notices, create, edit, play, run, write_task

from playproof.demo.mishaps import at_round
from playproof.demo.script import in_order
from playproof.demo.server import ScriptedServer
from playproof.tasks import load_task

STEP = edit("lives = 0", "lives = 3")
PLAYER = in_order("hm", create(), CHECK, "done", SUBMIT, STEP, STEP, "done", SUBMIT)


def story(trial):
    phases = [(phase.end, phase.versions, phase.grades) for phase in trial.phases]
    return trial.score, phases, [([call.output for call in r.calls], r.handled.message) for r in trial.rounds]


def test_a_trial_resumes_after_any_event_with_the_same_requests_and_the_same_result(tmp_path):
    options = {"phases": 2, "build": "cumulative", "probe": False}
    whole, requests = play(tmp_path, PLAYER, **options)
    assert (whole.score, len(requests)) == (1.0, 9)
    lines = whole.path.read_bytes().splitlines(keepends=True)
    for kept in range(len(lines)):
        whole.path.write_bytes(b"".join(lines[:kept]) + lines[kept][:20])
        answered = sum(b'"event":"answered"' in line for line in lines[:kept])
        resumed, asked = play(tmp_path, PLAYER, **options)
        assert asked == requests[answered:]
        assert story(resumed) == story(whole)


def test_an_unscored_trial_goes_on_when_the_server_is_back_at_another_address(tmp_path):
    player = in_order(create(), SUBMIT)
    failed, _ = play(tmp_path, player, {"mishaps": at_round(1, "503", 10**6)})
    resumed, requests = play(tmp_path, player)
    assert (failed.end, resumed.id, resumed.score, len(requests)) == ("server_error", failed.id, 1.0, 1)


def test_a_scored_trial_is_never_played_again_and_new_ones_are_added(tmp_path):
    with ScriptedServer(in_order("no")) as server:
        played = [run(tmp_path, url=server.url, **more).played for more in ({}, {}, {"trials": 2})]
        labelled = run(tmp_path, url=server.url, labels={"quant": "q4"})
    assert (played, labelled.played) == ([1, 0, 1], 1)
    assert [request.turn.seed for request in server.requests if not request.turn.round] == [1, 2, 1]


def test_another_budget_makes_new_trials_and_says_so(tmp_path):
    watcher = Notices()
    first, _ = play(tmp_path, in_order("no"), watcher=watcher)
    assert not watcher.notices
    second, _ = play(tmp_path, in_order("no"), watcher=watcher, max_rounds=2)
    assert second.id != first.id and "trials of counter with other budgets" in watcher.notices[0]


def first_phase_of_sokoban(folder):
    require_program("bwrap")
    shutil.copytree(load_task("sokoban").phases[0].folder, folder)
    (folder / "task.toml").write_text('title = "Board"\nsummary = "A board."\nworkspace = "shell"\nmin_context = 8000')
    return folder


@pytest.mark.parametrize(("workspace", "trials"), [("app", 4), ("shell", 2)])
def test_faults_and_kills_change_no_score(tmp_path, workspace, trials):
    task = write_task(tmp_path) if workspace == "app" else first_phase_of_sokoban(tmp_path / "board")
    script = Path(__file__).parents[2] / "scripts" / "faults_and_kills.py"
    options = [f"--task={task}", f"--trials={trials}", "--kills=2", "--jobs=2"]
    done = subprocess.run([sys.executable, script, *options], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "0 trials differ, 0 finished rounds" in done.stdout and " 0 kills" not in done.stdout
