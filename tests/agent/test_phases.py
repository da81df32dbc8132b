"""Scaffolded and cumulative builds."""

import itertools

import pytest
from support.runs import CHECK, SUBMIT, VIEW, create, edit, game, play

from playproof.demo.script import in_order, say

LIVES = edit("lives = 0", "lives = 3")


def by_phase(first, second):
    """Plays `second` once the latest prompt asks for the lives, counting rounds from that prompt."""

    def player(turn):
        asked = [i for i, m in enumerate(turn.messages) if m["role"] == "user" and "R3: lives" in m["content"]]
        answers = sum(message["role"] == "assistant" for message in turn.messages[asked[-1] if asked else 0 :])
        script = second if asked else first
        step = script[min(answers, len(script) - 1)]
        return say(step)

    return player


@pytest.mark.parametrize("build", ["scaffolded", "cumulative"])
@pytest.mark.parametrize(
    ("second", "outcome"), [([LIVES, SUBMIT], "pass"), ([LIVES, VIEW], "slow"), ([SUBMIT], "wrong"), ([CHECK], "stuck")]
)
def test_each_outcome(tmp_path, build, second, outcome):
    trial, _ = play(tmp_path, by_phase([create(), SUBMIT], second), phases=2, build=build, max_rounds=3)
    assert [phase.outcome for phase in trial.phases] == ["pass", outcome]
    assert trial.flawless == (outcome == "pass")


def test_a_scaffolded_phase_starts_afresh_from_the_reference_and_earns_nothing_for_it(tmp_path):
    trial, requests = play(tmp_path, by_phase(["no"], [VIEW, SUBMIT]), phases=2)
    assert [phase.end for phase in trial.phases] == ["no_tool_calls", "submitted"]
    assert [message["role"] for message in requests[3]["messages"]] == ["system", "user"]
    assert requests[3]["messages"][1]["content"].endswith(
        "A working solution of phase 1 is already in place. Look at it, then extend it to do phase 2."
    )
    assert trial.versions[trial.phases[1].versions[0]] == {"app.scs": game()}
    assert [result.name for result in trial.phases[1].grade.results] == ["Build", "Hidden_Lives"]
    assert trial.score == (0 + 1 / 2) / 2


def test_a_cumulative_build_keeps_its_conversation_and_counts_regressions(tmp_path):
    second = [LIVES, edit("+= 1", "+= 2"), SUBMIT]
    trial, requests = play(tmp_path, by_phase([create(), SUBMIT], second), phases=2, build="cumulative")
    assert requests[2]["messages"][:4] == requests[1]["messages"]
    assert trial.regressions(trial.phases[1]) == ["Hidden_Step"]
    assert trial.score == (1 + 3 / 4) / 2


@pytest.mark.parametrize(("reset", "outcome"), [(True, "pass"), (False, "wrong")])
def test_a_failed_phase_is_reset_only_on_request(tmp_path, reset, outcome):
    player = by_phase([create(step=2), SUBMIT], [LIVES, SUBMIT])
    trial, requests = play(tmp_path, player, phases=2, build="cumulative", reset_failed=reset)
    assert [phase.outcome for phase in trial.phases] == ["wrong", outcome]
    assert requests[2]["messages"][-1]["content"].startswith("Your code was replaced") == reset


def test_two_user_messages_never_follow_each_other(tmp_path):
    _, requests = play(tmp_path, in_order("talk"), phases=2, build="cumulative")
    messages = requests[-1]["messages"]
    assert len(requests) == 6
    assert all(one["role"] != other["role"] for one, other in itertools.pairwise(messages))
    assert messages[7]["content"] == "- R3: lives starts at 3.\n"
