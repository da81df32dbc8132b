import json
import re

import pytest
from support.trials import GAME, Play, grade, save


def words(result):
    return " ".join(result.stdout.split())


def test_a_run_is_listed_with_its_scores_and_verdict(playproof, run_folder):
    shown = words(playproof("show", run_folder))
    assert "6 gems 1 0.0% looping lost work, never submitted," in shown
    assert re.search(r"qwen NVFP4 # Task Trial Score End Findings \S+ 4 catch 1 80.0%", shown)
    assert "5 catch 2 unscored server error" in shown
    assert "Warning: qwen NVFP4 has 1 unscored trial" in shown
    assert "has the highest score, 100%." in shown


@pytest.mark.parametrize("name", ["6", "#6", "NVFP4/gems", "nvfp4/gems/1", "id"])
def test_a_trial_is_told_step_by_step(playproof, run_folder, name):
    if name == "id":
        name = json.loads(playproof("report", run_folder, "--format", "json").stdout)["trials"][5]["id"]
    shown = words(playproof("show", run_folder, name))
    assert shown.startswith("qwen NVFP4 · gems · trial 1 0.0% (best version 100%) · looping · 14 rounds")
    assert "4 Replaced 1 line of the game with 1. Hidden score 0.0%: broke the build." in shown
    assert "A better version was lost. Version 1 scored 100%." in shown


def test_the_transcript_has_the_reasoning_and_a_diff_for_each_edit(playproof, run_folder):
    shown = words(playproof("show", run_folder, "6", "--transcript"))
    assert "Round 2 First the board." in shown
    assert "- int value7 = 7; + int value7 = 7 int value8 = 8;" in shown


def test_phases_make_a_grid(playproof, tmp_path):
    play = Play(task="sokoban", phase_titles=["Parse", "Move", "Push"]).write().end_phase("round_limit").next_phase()
    play.write(GAME + " ", grade("Hidden_Move", phase=2)).end_phase("finished").next_phase().write(GAME, grade(phase=3))
    folder = save(tmp_path, [play.end("finished")])
    assert re.search(r"Phase 1 Phase 2 Phase 3 \S+ model slow wrong pass", words(playproof("show", folder)))
    assert "Phase 2, Move: wrong" in words(playproof("show", folder, "1"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("7", "Give a # from 1 to 6"), ("gems", "2 trials could be meant: 3 and 6. Name one by its #.")],
)
def test_an_unclear_trial_is_refused(playproof, run_folder, name, message):
    assert message in playproof("show", run_folder, name, status=2).stderr


@pytest.mark.parametrize("arguments", [[], ["1"], ["2"], ["1", "--transcript"]])
def test_hostile_text_stays_text(playproof, hostile_folder, arguments):
    shown = playproof("show", hostile_folder, *arguments).stdout
    assert not re.search("[\x00\x1b\x9b\u202e]", shown)
    assert r"[boldred]f[/]:smile:\x1b[2J" in "".join(shown.split())
