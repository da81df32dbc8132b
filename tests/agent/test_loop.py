"""The rules of a trial, through real HTTP, the real compiler and the real grader."""

import itertools
import json

import pytest
from support.runs import CHECK, SUBMIT, VIEW, calls, create, edit, game, play, write_task

from playproof.demo.mishaps import at_round
from playproof.demo.script import call, in_order, refuse, say
from playproof.models.settings import Patience
from playproof.records import Reply, ToolCall, Usage

BREAK = edit("count += 1;", "count += ;")
LONG = "word " * 4000


def test_a_game_built_in_steps_is_submitted_and_every_version_is_graded(tmp_path):
    player = in_order(
        create(start=0, step=2), edit("= 0;\n    l", "= 5;\n    l"), say(edit("+= 2", "+= 1"), CHECK), SUBMIT
    )
    trial, _ = play(tmp_path, player)
    assert (trial.end, trial.score, trial.flawless, len(trial.rounds)) == ("submitted", 1.0, True, 4)
    assert {version: grade.passed for version, grade in trial.phases[0].grades.items()} == {1: 1, 2: 2, 3: 3}
    assert trial.versions[3] == {"app.scs": game()}


def test_each_request_begins_with_the_one_before_and_holds_nothing_hidden(tmp_path):
    broken = ToolCall("", "EditFile", '{"old_text": ')
    _, requests = play(tmp_path, in_order("hello", say(create(start=0), reasoning="hm"), broken, CHECK, "done", SUBMIT))
    texts = [json.dumps([request["tools"], request["messages"]])[:-2] for request in requests]
    assert len(texts) == 6
    assert requests[0]["messages"][1]["content"].endswith("a frame.\n\nCall CreateFile now.")
    assert all(later.startswith(earlier) for earlier, later in itertools.pairwise(texts))
    assert "Hidden_" not in texts[-1] and "Secret" not in texts[-1]


def test_the_last_version_is_graded_though_an_earlier_one_was_better(tmp_path):
    trial, _ = play(tmp_path, in_order(create(), BREAK, CHECK))
    assert (trial.end, trial.score, trial.best_score, len(trial.rounds)) == ("looping", 0.0, 1.0, 12)


def test_reminders_fit_the_state(tmp_path):
    steps = ["a", create(), "b", CHECK, "c", edit("lives = 0", "lives = 1"), "d", "e", "f"]
    trial, requests = play(tmp_path, in_order(*steps))
    assert (trial.end, trial.score, len(requests)) == ("no_tool_calls", 1.0, 9)
    go_on = "so nothing changed. Go on: change the file with EditFile or ReplaceLines, or call CheckApp."
    assert [requests[index]["messages"][-1] for index in (1, 3, 5, 7)] == [
        {"role": "user", "content": f"Your answer called no tool{rest}"}
        for rest in (
            ", and there is no file yet. Call CreateFile with the app's code.",
            f", {go_on}",
            ". The check passes: if the app does all that the task asks, call SubmitApp now.",
            f", {go_on}",
        )
    ]


@pytest.mark.parametrize(
    ("answer", "rejection", "message"),
    [
        (
            ToolCall("", "CreateFile", '{"content": "int'),
            "broken_syntax",
            "the arguments are not valid JSON (input data was truncated). "
            "Send one JSON object for CreateFile(content).",
        ),
        (
            call("create_file", content="x"),
            "unknown_tool",
            "there is no tool 'create_file'. Did you mean CreateFile? "
            "The tools are CreateFile, EditFile, ReplaceLines, ViewFile, CheckApp, SubmitApp.",
        ),
        (
            call("CreateFile", code="x"),
            "wrong_arguments",
            "the argument content is missing. The tool is CreateFile(content).",
        ),
        (
            call("ViewFile", first="top"),
            "wrong_arguments",
            "first is wrong (expected int | null, got str). The tool is ViewFile(first?, last?).",
        ),
        (
            ToolCall("", "CreateFile", "[1]"),
            "wrong_arguments",
            "the arguments must be an object with named values. The tool is CreateFile(content).",
        ),
        (
            '<tool_call>\n{"name": "CreateFile", int x;\n</tool_call>',
            "leaked_call",
            "your answer holds a call in a form that is only text here. "
            "Call the tool through the tool-calling interface, one complete call at a time.",
        ),
        (
            Reply(unparsed="x"),
            "unparsable",
            "your answer could not be read as text and well-formed calls. "
            "Call the tool through the tool-calling interface, one complete call at a time.",
        ),
    ],
)
def test_an_invalid_call_is_counted_and_explained_and_is_no_answer_without_a_call(tmp_path, answer, rejection, message):
    trial, requests = play(tmp_path, in_order(answer))
    assert (trial.end, trial.score, len(requests)) == ("looping", 0.0, 10)
    assert [made.rejection for made in calls(trial)] == [rejection] * 10
    assert requests[1]["messages"][-1]["content"] == f"Not run: {message}"


def test_arguments_that_a_server_bends_are_taken(tmp_path):
    bent = [ToolCall("", "ViewFile", text) for text in ("", "null", '{"first": "2", "last": null, "path": "a"}')]
    trial, _ = play(tmp_path, in_order(say(create(), *bent), SUBMIT))
    assert [made.rejection for made in calls(trial)] == [None] * 5


def test_arguments_nested_without_end_are_rejected_and_the_trial_is_scored(tmp_path):
    trial, _ = play(tmp_path, in_order(ToolCall("", "ViewFile", "[" * 20_000), create(), SUBMIT))
    assert (trial.score, calls(trial)[0].rejection) == (1.0, "broken_syntax")


def test_calls_after_the_submission_do_not_run(tmp_path):
    trial, _ = play(tmp_path, in_order(say(create(), SUBMIT, BREAK)))
    assert (trial.end, trial.score, calls(trial)[-1].rejection) == ("submitted", 1.0, "after_submit")


def test_only_the_first_hundred_calls_of_an_answer_run(tmp_path):
    trial, _ = play(tmp_path, in_order(say(*[VIEW] * 100, create())), max_rounds=1)
    assert [made.rejection for made in calls(trial)] == [None] * 100 + ["too_large"]
    assert calls(trial)[-1].output == "Not run: an answer may hold at most 100 calls."


def test_rejections_of_different_calls_also_end_as_looping(tmp_path):
    trial, _ = play(tmp_path, lambda turn: say(call(f"Tool{turn.round}")))
    assert (trial.end, len(trial.rounds)) == ("looping", 10)


def test_varied_calls_go_on_to_the_round_limit(tmp_path):
    trial, _ = play(
        tmp_path, lambda turn: say([VIEW, CHECK][turn.round % 2] if turn.round else create()), max_rounds=14
    )
    assert (trial.end, trial.score, trial.phases[0].outcome, len(trial.rounds)) == ("round_limit", 1.0, "slow", 14)


def test_a_submission_in_the_last_round_counts(tmp_path):
    trial, _ = play(tmp_path, in_order(create(), SUBMIT), max_rounds=2)
    assert trial.end == "submitted"


def test_a_call_cut_off_at_the_token_limit_does_not_run(tmp_path):
    trial, requests = play(tmp_path, in_order(create(), edit("count += 1;", LONG)), max_tokens=500)
    assert (trial.end, trial.score, calls(trial)[-1].rejection) == ("token_limit", 1.0, "cut_off")
    assert requests[1]["max_tokens"] == 500 - trial.rounds[0].reply.tokens_spent


def test_answers_that_the_server_cuts_off_are_not_answers_without_a_call(tmp_path):
    cut = Reply(content="Let me", finish="length", cut_off="tokens")
    trial, requests = play(tmp_path, in_order(cut, cut, cut, cut, create(), SUBMIT))
    assert (trial.end, trial.score) == ("submitted", 1.0)
    assert requests[1]["messages"][-1]["content"] == (
        "Your answer was cut off at the output limit. Go on with a shorter answer that calls a tool."
    )


def test_the_time_limit_cuts_an_answer_that_is_still_coming(tmp_path):
    trial, _ = play(tmp_path, in_order(LONG), {"piece": 4, "delay": 0.01}, time_limit=0.3, probe=False)
    assert (trial.end, trial.score, trial.rounds) == ("time_limit", 0.0, [])


def test_a_silent_server_does_not_run_down_the_model_s_time(tmp_path):
    hangs, patience = {"mishaps": at_round(0, "hang", 99)}, Patience(idle=2, first_wait=0.001)
    trial, _ = play(tmp_path, in_order("x"), hangs, time_limit=0.1, patience=patience, probe=False)
    assert (trial.end, trial.score) == ("server_error", None)


def test_a_fault_in_the_task_s_own_tests_leaves_no_score(tmp_path):
    hidden = write_task(tmp_path) / "one" / "hidden.scs"
    hidden.write_text(hidden.read_text().replace("Sim.Step()", "Sim.Stpe()"))
    trial, _ = play(tmp_path, in_order(create(), SUBMIT))
    assert (trial.end, trial.score) == ("setup_error", None)


def test_a_full_window_of_a_fair_size_is_scored(tmp_path):
    trial, _ = play(tmp_path, lambda turn: say(LONG, VIEW) if turn.round else say(create()), {"context": 16_000})
    assert (trial.end, trial.score) == ("context_full", 1.0)


def test_an_answer_that_fills_a_window_of_exactly_the_fair_size_is_scored(tmp_path):
    def player(turn):
        # A server stops a token short of its window.
        filled = Reply(content="Let me", finish="length", cut_off="tokens", usage=Usage(7000, 999))
        return filled if turn.round else say(create())

    trial, _ = play(tmp_path, player, {"context": 8000})
    assert (trial.end, trial.score) == ("context_full", 1.0)


@pytest.mark.parametrize(("window", "end", "score"), [(4096, "setup_error", None), (9000, "context_full", 1.0)])
def test_an_overflow_of_a_hidden_window_is_scored_only_if_the_window_was_fair(tmp_path, window, end, score):
    overflow = refuse(400, f"This model's maximum context length is {window} tokens. However, you requested 99999.")
    trial, _ = play(tmp_path, in_order(create(), overflow), {"context": None})
    assert (trial.end, trial.score) == (end, score)


def test_an_outage_is_retried_and_costs_the_model_nothing(tmp_path):
    trial, _ = play(tmp_path, in_order(create(), SUBMIT), {"mishaps": at_round(1, "cut_stream", 2)}, max_rounds=2)
    assert (trial.end, trial.score, len(trial.outages)) == ("submitted", 1.0, 2)


def test_a_lasting_outage_leaves_no_score(tmp_path):
    trial, _ = play(tmp_path, in_order(create(), SUBMIT), {"mishaps": at_round(1, "500", 99)})
    assert (trial.end, trial.score, trial.best_score) == ("server_error", None, None)


def test_a_template_that_refuses_is_the_setup_s_fault(tmp_path):
    trial, requests = play(tmp_path, in_order(create(), refuse(400, "Jinja Exception: roles must alternate")))
    assert (trial.end, trial.score, len(requests)) == ("setup_error", None, 2)
    assert "roles must alternate" in trial.ended.message
