from typing import get_args

import pytest
from support.trials import GAME, Play, grade, scoring

from playproof import records as r
from playproof.analysis import wording
from playproof.analysis.breakdown import by_result, by_tag
from playproof.analysis.privacy import without_homes, without_hosts
from playproof.analysis.results import analyse, open_ranks


def test_a_summary_counts_what_happened():
    play = Play().reject("unknown_tool").write().check().say().write(GAME + " ", grade("Hidden_Move"))
    (summary,) = analyse([play.submit()]).trials
    assert (summary.score, summary.best_score, summary.end, summary.flawless) == (0.8, 1, "submitted", False)
    assert (summary.rounds, summary.tool_calls, summary.rejected) == (6, 5, {"unknown_tool": 1})
    assert (summary.checks, summary.edits, summary.own_tests, summary.answers_without_call) == (1, 2, 2, 1)
    assert (summary.tokens_in, summary.tokens_out, summary.seconds, summary.tokens_per_second) == (6000, 600, 12, 50)
    assert [(phase.outcome, phase.score) for phase in summary.phases] == [("wrong", 0.8)]


def test_an_unknown_figure_is_not_zero():
    (summary,) = analyse([Play().write(tokens=(None, None)).end("round_limit")]).trials
    assert {summary.tokens_in, summary.tokens_per_second, summary.own_tests, summary.draft_acceptance} == {None}


def test_unscored_trials_stand_beside_the_mean():
    results = analyse([*scoring("a", 1, None, 0.8), Play("a", number=4).write().trial()])
    (standing,) = results.standings
    assert (standing.score.value, standing.scored, standing.unscored, standing.flawless) == (0.9, 2, 2, 1)
    assert [trial.end for trial in results.trials] == ["submitted", "server_error", "submitted", "unfinished"]
    assert "1 unscored trial (server error), left out of its mean. The server went away." in results.warnings[0]


@pytest.mark.parametrize(
    ("setups", "state", "words"),
    [
        ({}, "no ranking", "No trial has a score yet."),
        ({"a": [None]}, "no ranking", "No trial has a score yet."),
        ({"a": [0.8]}, "no ranking", "a scored 80.0% on catch. That is one trial"),
        ({"a": [1, 1, 0]}, "no ranking", "2 of 3 trials were flawless"),
        ({"a": [0], "b": [1]}, "no ranking", "b has the highest score, 100%. With one trial that is a hint"),
        ({"a": [1, 0, 0], "b": [1, 1, 1]}, "not settled", "About 9 more trials of each would settle it"),
        ({"a": [1, 1], "b": [1, 1]}, "not settled", "a and b share the highest score, 100%, but the ranking is not"),
        ({"a": [0], "b": [0]}, "no ranking", "Every setup scored 0% on catch. That can't tell them apart."),
        ({"a": [0, 0], "b": [0, 0]}, "not settled", "Every setup scored 0% on catch. That can't tell them apart."),
        ({"a": [0] * 8, "b": [1] * 8}, "settled", "b is best, with 100%, and that is settled."),
        ({"a": [1] * 12, "b": [1] * 11 + [0], "c": [0] * 12}, "not settled", "a beats c. It can't yet be told apart"),
        ({"a": [0] * 8 + [1] * 3, "b": [1] * 8 + [None] * 3}, "not settled", "The unscored trials could overturn it"),
    ],
)
def test_the_verdict(setups, state, words):
    verdict = analyse(trial for name, scores in setups.items() for trial in scoring(name, *scores)).verdict
    assert verdict.state == state
    assert words in " ".join([verdict.headline, *verdict.details])


def test_a_setup_does_not_lead_by_running_only_the_easy_task():
    both = [t for setup in "ab" for t in scoring(setup, 1, 1) + scoring(setup, 0, 0.8, task="gems")]
    results = analyse([*scoring("easy", 1, 1), *both])
    assert [standing.setup for standing in results.standings] == ["a", "b", "easy"]
    assert results.standings[2].rank is None
    assert results.verdict.headline.startswith("a and b share the highest score on catch and gems, 70.0%")
    assert "1 more setup ran other tasks" in results.verdict.details[-1]


def test_setups_with_no_task_in_common_are_not_compared():
    results = analyse(scoring("a", 1, 1) + scoring("b", 0, 0, task="gems"))
    assert (results.verdict.state, results.comparisons) == ("no ranking", [])


@pytest.mark.parametrize(
    ("other", "labels"),
    [
        ({"budget": r.Budget(10, 200_000)}, ["catch (60 rounds)", "catch (10 rounds)"]),
        ({"content_hash": "fedcba9876543210"}, ["catch (version 01234567)", "catch (version fedcba98)"]),
        ({"variant": 1}, ["catch (variant 0)", "catch (variant 1)"]),
    ],
)
def test_unlike_trials_are_never_pooled(other, labels):
    results = analyse(scoring("a", 1) + scoring("b", 0, **other))
    assert (results.tasks, results.comparisons, len(results.warnings)) == (labels, [], 1)


def test_a_regraded_trial_is_kept_apart_from_one_that_was_not():
    kept, regraded = scoring("a", 1), Play("b").write()
    regraded.submit()
    regraded.add(r.Regraded(r.TaskInfo("catch", "fedcba9876543210"), "0.2.0", [r.Graded(1, 1, grade())]))
    assert analyse([*kept, regraded.trial()]).tasks == ["catch (tests 01234567)", "catch (tests fedcba98)"]


def test_a_name_holds_only_the_sampling_that_tells_it_apart():
    setups = [r.Setup(model, sampling={"temperature": t, "top_k": 20}) for model, t in (("a", 1), ("a", 0), ("b", 1))]
    results = analyse(trial for setup in setups for trial in scoring(setup, 1))
    assert [trial.setup for trial in results.trials] == ["a temperature=1", "a temperature=0", "b"]


def test_variants_pool_when_every_setup_ran_the_same_ones():
    results = analyse(Play(setup, number=n, variant=n).write().submit() for setup in "ab" for n in (1, 2))
    assert (results.tasks, results.warnings) == (["catch"], [])


def test_a_trial_counts_once_and_its_first_score_stands():
    failed, first, again = scoring("a", None) + scoring("a", 0) + scoring("a", 1)
    copied = analyse([first, failed, first])
    assert ([trial.score for trial in copied.trials], copied.warnings) == ([0], [])
    rerun = analyse([again, first])
    assert [trial.score for trial in rerun.trials] == [0]
    assert "A trial counts once" in rerun.warnings[0]


def test_identical_repeats_are_flagged_unless_scripted():
    def repeats(setup):
        return analyse(Play(setup, number=n).write(text="Same.").end("round_limit") for n in (1, 2)).warnings

    assert "a has 2 suspect trials. Repeats are identical word for word" in repeats(r.Setup("a"))[0]
    assert repeats(r.Setup("a", scripted="scripted")) == []


def test_a_suspect_score_is_flagged_in_the_verdict():
    faults = [r.ServerFault("mode", "suspect", "The mode was ignored."), r.ServerFault("cache", "note", "No cache.")]
    results = analyse(scoring("a", 1, faults=faults))
    assert results.warnings == ["a has 1 suspect trial. The mode was ignored."]
    assert "Some scores of a are suspect" in results.verdict.details[-1]


def test_open_ranks_are_setup_ids():
    trials = scoring("a", *[1] * 12) + scoring("b", *[1] * 12) + scoring("c", *[0] * 12)
    assert open_ranks(trials) == {r.Setup("a").id, r.Setup("b").id}


def test_the_rule_that_working_games_fail_comes_first():
    trials = analyse(scoring("a", 0.8, 0.8, 1) + scoring("b", 0, 0, 0, 0)).trials
    build, hardest, *others = by_result(trials)
    assert (build.name, hardest.name, hardest.is_hard) == ("Build", "Hidden_Score", True)
    assert (hardest.working.passed, hardest.working.total, hardest.by_setup["b"].total) == (1, 3, 4)
    assert not any(row.is_hard for row in others)
    shares = {tag: setups["a"].share for tag, setups in by_tag(trials).items()}
    assert shares == {"input": 1, "rules": 4 / 6, "screen": 1, "state": 1}


def test_every_term_of_the_records_has_words():
    assert set(get_args(r.Rejection)) == set(wording.REJECTIONS)
    assert {*get_args(r.End), "unfinished"} == set(wording.ENDS)


def test_figures_never_flatter():
    assert [wording.percent(share) for share in (0.9999, 1, 0.2)] == ["99.9%", "100%", "20.0%"]
    assert [wording.amount(n) for n in (0, 4.54, 999, 999.7, 19_806, 999_999)] == [
        "0",
        "4.5",
        "999",
        "1k",
        "19.8k",
        "1M",
    ]


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("No answer from http://gpu-box:8000/v1.", "No answer from [server]."),
        ("Cannot connect to host rig.lan:11434 ssl:default", "Cannot connect to host [server] ssl:default"),
        ("Connect call failed ('192.168.1.5', 8000)", "Connect call failed ('[server]', 8000)"),
        ("at [fd00::5]:8080 and ('fd00::5', 80)", "at [server] and ('[server]', 80)"),
        ("llm.example.com refused", "[server] refused"),
        ("host llm.example.de:443: not valid for 'llm.example.de'.", "host [server]: not valid for '[server]'."),
        ("https://llm.example.de/v1: llm.example.de is unknown", "[server]: [server] is unknown"),
        ("qwen3:30b on vLLM 0.30.0 at 12:30, see app.scs", "qwen3:30b on vLLM 0.30.0 at 12:30, see app.scs"),
        ("/home/alice/m.gguf and /Users/bob", "~/m.gguf and ~"),
        (r"C:\Users\Ann Lee\m.gguf", r"~\m.gguf"),
        (r'{"text": "pwd\n/home/ann\tC:\\Users\\ann"}', r'{"text": "pwd\n~\t~"}'),
        ("\x1b[31m/home/ann/x.py", "\x1b[31m~/x.py"),
    ],
)
def test_hosts_and_homes_are_left_out(text, public):
    assert without_hosts(text) == public


def test_code_that_only_looks_like_a_home_is_kept():
    assert without_homes("x = left/root/2; site/home/page") == "x = left/root/2; site/home/page"
