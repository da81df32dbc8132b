"""Stored versions against changed tests."""

import asyncio

from support.runs import SUBMIT, create, edit, play, run, write_task

from playproof.demo.script import in_order, say
from playproof.demo.server import ScriptedServer
from playproof.records import load_run
from playproof.records.stored import stored_trials
from playproof.runner import regrade

PLAYER = in_order(create(start=6), edit("= 6", "= 5"), SUBMIT)


def regrade_run(*arguments):
    return asyncio.run(regrade.regrade_run(*arguments))


def test_every_version_gets_the_new_tests_and_the_old_events_stay(tmp_path):
    trial, _ = play(tmp_path, PLAYER)
    before = trial.path.read_bytes()
    hidden = tmp_path / "counter" / "one" / "hidden.scs"
    hidden.write_text(hidden.read_text().replace("== 5", "== 6"))
    assert [(result.before, result.trial.score) for result in regrade_run(tmp_path / "run")] == [(1.0, 2 / 3)]
    (stored,) = load_run(tmp_path / "run").trials
    assert (stored.id, stored.score, stored.best_score) == (trial.id, 2 / 3, 1.0)
    assert stored.task.content_hash != trial.task.content_hash and trial.path.read_bytes().startswith(before)


def test_a_trial_that_stays_on_the_disk_has_its_latest_grades(tmp_path):
    play(tmp_path, PLAYER)
    hidden = tmp_path / "counter" / "one" / "hidden.scs"
    for old, new, score in [("== 5", "== 6", 2 / 3), ("== 1", "== 2", 1 / 3)]:
        hidden.write_text(hidden.read_text().replace(old, new))
        regrade_run(tmp_path / "run")
        (stored,), (whole,) = stored_trials(tmp_path / "run"), load_run(tmp_path / "run").trials
        assert (stored.task, stored.ended, stored.score) == (whole.task, whole.ended, score)


def test_nothing_is_written_when_nothing_changed(tmp_path):
    trial, _ = play(tmp_path, PLAYER)
    before = trial.path.read_bytes()
    assert [result.problem for result in regrade_run(tmp_path / "run")] == [""]
    assert trial.path.read_bytes() == before


def test_a_task_that_has_moved_is_asked_for(tmp_path):
    play(tmp_path, PLAYER)
    (tmp_path / "new").mkdir()
    moved = (tmp_path / "counter").rename(tmp_path / "new" / "counter")
    (lost,) = regrade_run(tmp_path / "run")
    assert "Name its folder with --task" in lost.problem and lost.trial.score == 1.0
    assert [result.problem for result in regrade_run(tmp_path / "run", [moved])] == [""]


def test_trial_k_is_played_graded_and_regraded_as_variant_k(tmp_path):
    task = write_task(tmp_path)
    (task / "task.toml").write_text((task / "task.toml").read_text() + "[parameters]\nstart = [5, 6]\n")
    for name in ("prompt.md", "hidden.scs"):
        (task / "one" / name).write_text((task / "one" / name).read_text().replace(" 5", " <%= start %>"))
    with ScriptedServer(PLAYER) as server:
        summary = run(tmp_path, url=server.url, vary=True, trials=2)
    assert [(trial.task.variant, trial.score) for trial in summary.trials] == [(1, 2 / 3), (2, 2 / 3)]
    assert "count starts at 6" in server.requests[0].turn.prompt
    assert [result.trial.score for result in regrade_run(summary.path)] == [2 / 3, 2 / 3]


def test_tests_that_are_edited_during_a_run_give_no_score_until_that_is_undone(tmp_path):
    tests = write_task(tmp_path) / "one" / "hidden.scs"
    original = tests.read_text()

    def player(turn):
        tests.write_text(original.replace("== 5", "== 6"))
        return say(create(), SUBMIT)

    trial, _ = play(tmp_path, player)
    assert trial.end == "setup_error" and "edited during the run" in trial.ended.message
    tests.write_text(original)
    trial, requests = play(tmp_path, player)
    assert (trial.score, requests) == (1, [])
