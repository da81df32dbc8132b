from hypothesis import given, settings
from hypothesis import strategies as st
from support.trials import BROKEN, GAME, Play, grade

from playproof import records as r
from playproof.analysis.diffs import diff
from playproof.analysis.story import tell
from playproof.analysis.timeline import timeline


def story(trial):
    return [f"{step.rounds} {step.text} {step.hidden}".strip() for step in tell(trial, trial.phases[0])]


def test_a_run_is_told_step_by_step():
    play = Play().reject("missing_block", "CreateFile").write(GAME, grade("Hidden_Move"))
    play.check(r.AppCheck(tests=(r.OwnTest("Fires", "failed"), r.OwnTest("Starts", "passed"))))
    play.write(GAME.replace("= 7;", "= 7;\nint fire;")).check().say(reminder="submit")
    trial = play.write(GAME.replace("= 7;", "= 7"), grade(builds=False)).check(BROKEN, times=10).end("looping")
    assert story(trial) == [
        "1 A call to CreateFile was rejected: missing code block.",
        "2 Wrote the game, 30 lines. Hidden score 80.0%: passes 4 results.",
        "3 Ran the check: Fires failed.",
        "4 Added 1 line to the game. Hidden score 100%: fixed Hidden_Move.",
        "5 Ran the check: all 2 own tests passed.",
        "6 Answered without a tool call, which earned a reminder to submit.",
        "7 Replaced 2 lines of the game with 1. Hidden score 0.0%: broke the build.",
        "8\N{EN DASH}17 Ran the check: it did not compile (app.scs(12,1): error: } expected). (10 times in a row.)",
        "17 It ended there: looping. The last version passed 0 of 5 results.",
    ]


def test_a_run_with_no_file_has_no_last_version():
    trial = Play().say().end("token_limit")
    assert story(trial)[-1] == "1 It ended there: out of tokens. There was no file to grade."


def test_a_shell_run_names_its_files_and_commands():
    play = Play(workspace="shell").write(path="sokoban.py")
    play.answer(r.Call("bash", "", arguments={"command": "python3 /home/ann/sokoban.py\necho"}, failed=True))
    assert story(play.answer(done="finished").end("finished"))[:3] == [
        "1 Wrote sokoban.py, 30 lines. Hidden score 100%: passes 5 results.",
        "2 Ran `python3 ~/sokoban.py`, which failed.",
        "3 Said that it had finished.",
    ]


def test_the_timeline_names_the_edit_that_fixed_or_broke_each_test():
    play = Play().write(GAME, grade("Hidden_Move")).check().write(GAME + " ", grade("Hidden_Score"))
    _, change = timeline(play.submit().phases[0])
    assert (change.round, change.score, change.fixed, change.broke) == (3, 0.8, ("Hidden_Move",), ("Hidden_Score",))


LINES = st.lists(st.sampled_from(["a", "b", "c", "}", ""]), max_size=30)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(LINES, LINES)
def test_a_diff_turns_the_old_file_into_the_new(old, new):
    before, after = ({"f": "".join(f"{line}\n" for line in lines)} for lines in (old, new))
    shown = [line for file in diff(before, after) for line in file.lines]
    assert all(new[line.number - 1] == line.text for line in shown if line.number)
    added = {line.number for line in shown if line.mark == "+"}
    kept = [text for number, text in enumerate(new, 1) if number not in added]
    assert sorted(kept + [line.text for line in shown if line.mark == "-"]) == sorted(old)
    remaining = iter(old)
    assert all(text in remaining for text in kept)


def test_edits_far_apart_in_a_long_file_are_told_line_by_line():
    old = "".join(f"int value{n};\n\n" for n in range(2000))
    (file,) = diff({"f": old}, {"f": old.replace("value5;", "first;").replace("value1990;", "last;")})
    assert [(line.number, line.text) for line in file.lines if line.mark == "+"] == [
        (11, "int first;"),
        (3981, "int last;"),
    ]
    assert file.removed == 2


def test_a_huge_rewrite_is_shown_as_one_block():
    (file,) = diff({"f": "a\nb\n" * 20_000}, {"f": "b\nc\n" * 20_000})
    assert (file.added, file.removed) == (40_000, 40_000)
