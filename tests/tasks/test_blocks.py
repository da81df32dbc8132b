"""Blocks is fair in every phase. Its mutants take minutes, so only `playproof task validate blocks` runs them."""

import pytest
from support.runs import SUBMIT, edit, play

from playproof.demo.script import call, say
from playproof.tasks import APP_FILE, grade, hidden_tests, load_task, reference
from playproof.tasks.validation import (
    Validation,
    check_empty,
    check_fault,
    check_reference,
    check_rules,
    check_scaffold,
    check_solution,
    check_variant,
)

BLOCKS = load_task("blocks")
PHASES = range(1, 6)


def test_every_rule_has_a_test_and_the_counts_are_as_documented():
    assert check_rules(BLOCKS, Validation("blocks")).details == ()
    assert [len(hidden_tests(BLOCKS, phase)) for phase in PHASES] == [29, 51, 68, 89, 112]


@pytest.mark.parametrize("phase", PHASES)
def test_the_reference_passes_and_an_idle_app_does_not(phase):
    assert check_reference(BLOCKS, BLOCKS.phase(phase)).details == ()
    assert check_empty(BLOCKS, BLOCKS.phase(phase)).details == ()


@pytest.mark.parametrize("phase", PHASES[1:])
def test_the_scaffold_earns_nothing(phase):
    assert check_scaffold(BLOCKS, BLOCKS.phase(phase)).details == ()


@pytest.mark.parametrize("solution", BLOCKS.manifest.solutions, ids=lambda solution: solution.path)
def test_an_independent_solution_passes(solution):
    assert check_solution(BLOCKS, solution).details == ()


@pytest.mark.parametrize("fault", BLOCKS.manifest.faults, ids=lambda fault: fault.patch)
def test_a_known_fault_fails_exactly_its_tests(fault):
    assert check_fault(BLOCKS, fault).details == ()


@pytest.mark.parametrize("phase", [2, 3, 4])
def test_a_phase_that_changes_a_rule_breaks_exactly_the_tests_that_it_retires(phase):
    failures = grade(BLOCKS, reference(BLOCKS, phase), phase - 1).failures
    assert {result.name for result in failures} == set(BLOCKS.phase(phase).retires) != set()


def test_a_variant_is_fair_and_defeats_recall():
    assert check_variant(BLOCKS, 2).details == ()


def test_a_scaffolded_run_scores_each_phase_by_what_it_adds(tmp_path):
    texts = {phase: reference(BLOCKS, phase)[APP_FILE] for phase in PHASES}

    def player(turn):
        phase = max(each.number for each in BLOCKS.phases if each.prompt.strip() in turn.prompt)
        if turn.round or phase == 4:
            return say(SUBMIT)
        return say(edit(texts[phase - 1], texts[phase]) if phase > 1 else call("CreateFile", content=texts[1]))

    trial, _ = play(tmp_path, player, tasks="blocks", build="scaffolded")
    tallies = [(phase.grade.passed, phase.grade.total) for phase in trial.phases]
    assert tallies == [(30, 30), (24, 24), (19, 19), (1, 24), (24, 24)]
    assert trial.score == pytest.approx((4 + 1 / 24) / 5)
