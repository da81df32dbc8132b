import pytest
from support.trials import BROKEN, GAME, Play, grade

from playproof import records as r
from playproof.analysis.findings import diagnose


def kinds(trial):
    return [finding.kind for finding in diagnose(trial)]


def found(trial, kind):
    (finding,) = (finding for finding in diagnose(trial) if finding.kind == kind)
    return finding


def test_a_run_with_ordinary_stumbles_has_no_findings():
    play = Play().reject("missing_block").write(GAME, grade(builds=False)).check(BROKEN).say()
    play.write(GAME + "\n", grade("Hidden_Move")).check(times=2).write(GAME + "\n\n").check()
    play.add(r.Examined(1, unchecked_rules={"R4": "The score is drawn."}))
    assert kinds(play.submit()) == []


def test_a_correct_game_that_is_broken_and_checked_in_a_loop():
    play = Play().write().check().say(reminder="submit", times=2)
    trial = play.write(GAME + "}", grade(builds=False)).check(BROKEN, times=10).end("looping")
    assert kinds(trial) == ["lost_work", "never_submitted", "broken_build", "repeated_checks", "looping"]
    lost = found(trial, "lost_work")
    assert lost.text == "Version 1 scored 100%. The edit in round 5 broke the build, and the last version scores 0.0%."
    assert lost.rounds == (1, 5)
    assert "despite 2 reminders" in found(trial, "never_submitted").text
    assert found(trial, "repeated_checks").rounds == tuple(range(6, 16))
    assert found(trial, "broken_build").evidence == BROKEN.errors


def test_lost_work_blames_the_edit_after_the_last_good_version():
    play = Play().write().write(GAME + " ", grade("Hidden_Move")).write(GAME + "  ")
    trial = play.write(GAME + "   ", grade("Hidden_Score")).submit()
    assert "Version 3 scored 100%. The edit in round 4 broke Hidden_Score" in found(trial, "lost_work").text
    assert "never_submitted" not in kinds(trial)


def test_the_version_that_a_phase_began_with_can_be_lost():
    play = Play(phase_titles=["Move", "Undo"]).write().end_phase().next_phase()
    trial = play.add(r.Graded(2, 1, grade("Hidden_Score"))).write(GAME + "}", grade(builds=False)).submit()
    assert found(trial, "lost_work").text.startswith(
        "The version that the phase began with scored 80.0%. The edit in round 1 broke the build"
    )


def test_no_one_edit_is_blamed_across_a_version_that_has_no_grade():
    play = Play().write().write(GAME + " ")
    play.events.pop()
    trial = play.write(GAME + "  ", grade("Hidden_Move")).submit()
    assert "The edits up to round 3 broke Hidden_Move," in found(trial, "lost_work").text


def test_a_phase_whose_work_was_already_done_needs_no_call():
    play = Play(workspace="shell", phase_titles=["Move", "Undo"]).write().end_phase("finished").next_phase()
    assert kinds(play.add(r.Graded(2, 1, grade())).answer(done="finished").end("finished")) == []


def test_a_correct_game_left_lying_is_not_lost():
    trial = Play().write().check().say(reminder="submit", times=3).end("no_tool_calls")
    assert kinds(trial) == ["never_submitted", "needed_reminders"]


def test_no_valid_call_is_the_whole_story():
    play = Play().reject("broken_syntax").reject("leaked_call").reject("broken_syntax")
    trial = play.say(GAME, "no_file", times=3).end("no_tool_calls")
    (finding,) = diagnose(trial)
    assert finding.kind == "no_valid_call"
    assert "3 calls (broken syntax \N{MULTIPLICATION SIGN}2, call written as text)" in finding.text
    assert "as text 3 times" in finding.text


def test_an_answer_that_eats_the_whole_budget_is_named_as_such():
    reply = r.Reply("On and on", cut_off="tokens", usage=r.Usage(100, 2500))
    trial = Play().add(r.Answered(reply), r.Handled(reminder="cut_off")).end("token_limit")
    assert kinds(trial) == ["no_valid_call", "out_of_budget"]
    assert found(trial, "out_of_budget").text.endswith("Its last answer was cut off after 2,500 tokens.")


def test_a_valid_call_that_a_tool_refuses_is_not_an_invalid_one():
    assert kinds(Play().reject("no_file").say(reminder="no_file").end("round_limit")) == ["no_file", "out_of_budget"]


@pytest.mark.parametrize(
    "answer",
    [
        f"Here is the fix:\n```csharp\n{GAME.replace('= 7', '= 8')}```",
        "".join(f"{number:>4} | {line}\n" for number, line in enumerate(GAME.splitlines(), 1)),
    ],
    ids=["in a block", "as a file view"],
)
def test_the_file_pasted_instead_of_edited(answer):
    trial = Play().write(GAME, grade(builds=False)).say(answer, times=3).end("no_tool_calls")
    assert kinds(trial) == ["pasted_file", "broken_build"]
    assert found(trial, "pasted_file").rounds == (2, 3, 4)


def test_quoting_some_lines_or_showing_finished_work_is_not_pasting():
    excerpt = "\n".join(GAME.splitlines()[:12])
    assert kinds(Play().write().say(excerpt).check().say(GAME, "submit").submit()) == []


def test_a_shell_agent_that_only_shows_its_program():
    play = Play(workspace="shell").answer(r.Call("bash", "", arguments={"command": "ls"}))
    assert kinds(play.answer(text=GAME, done="finished").end("finished")) == ["pasted_file", "no_file"]


@pytest.mark.parametrize(("status", "kind"), [("by_chance", "chance_test"), ("unfinished", "endless_test")])
def test_own_tests_that_cannot_be_trusted(status, kind):
    check = r.AppCheck(tests=(r.OwnTest("Bombs", status, "line 40"),))
    (finding,) = diagnose(Play().write().check(check).write(GAME + " ").submit())
    assert (finding.kind, finding.rounds, finding.evidence) == (kind, (2,), "line 40")
    assert finding.text.startswith("Bombs ")


def test_a_pass_by_chance_is_told_apart_from_a_broken_rule():
    trial = Play().write(GAME, grade("Hidden_Score", seeds_passed=11, seeds_tried=16)).submit()
    assert [finding.text for finding in diagnose(trial)] == ["Hidden_Score passes under 11 of 16 seeds, so it fails."]


def test_a_broken_rule_that_the_own_tests_leave_unchecked():
    play = Play().write(GAME, grade("Hidden_Score"))
    trial = play.add(r.Examined(1, unchecked_rules={"R3": "A catch gives 10.", "R4": "Draw the score."})).submit()
    assert kinds(trial) == ["broken_rule", "unchecked_rule"]
    assert "A catch scores ten points." in found(trial, "broken_rule").text
    assert found(trial, "unchecked_rule").evidence == "R3: A catch gives 10."


def test_rejected_calls_are_counted_by_kind():
    trial = Play().write().reject("not_found").reject("already_applied").reject("not_found").submit()
    assert found(trial, "rejected_calls").text.startswith("3 of 5 calls were rejected: text not found")


def test_a_regression_belongs_to_the_phase_that_caused_it():
    play = Play(phase_titles=["Move", "Undo"]).write().end_phase().next_phase()
    (finding,) = diagnose(play.write(GAME + " ", grade("Hidden_Move")).submit())
    assert (finding.kind, finding.phase) == ("regression", 2)


def test_the_model_is_not_blamed_for_an_unscored_or_unfinished_trial():
    play = Play().write().write(GAME + "}", grade(builds=False)).check(BROKEN, times=5)
    assert diagnose(play.trial()) == diagnose(play.end("server_error")) == []
