"""Every check of `task validate` can fail."""

import json
import shutil

import pytest
from click.testing import CliRunner
from support.runs import hidden, write_task

from playproof.cli.main import main
from playproof.scsharp import Source
from playproof.tasks import APP_FILE, grade, load_task
from playproof.tasks.app.mutants import find_mutants, with_switch
from playproof.tasks.app.mutation import hunt
from playproof.tasks.validation import (
    Validation,
    check_empty,
    check_fault,
    check_mutants,
    check_reference,
    check_rules,
    check_scaffold,
    check_solution,
    validate,
)


def playproof(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def problems(check):
    assert not check.ok
    return "\n".join(check.details)


def test_a_new_task_validates_at_once(tmp_path):
    assert playproof("task", "new", tmp_path / "mine").exit_code == 0
    done = playproof("task", "validate", tmp_path / "mine", "--json")
    (task,) = json.loads(done.stdout)["tasks"]
    assert (done.exit_code, task["name"], task["ok"]) == (0, "mine", True)
    assert task["killed"] == task["mutants"] > 15
    assert task["rules"]["R3"] == ["Hidden_Switching"]


def test_a_new_task_overwrites_nothing(lamp):
    (lamp / "prompt.md").write_text("mine")
    done = playproof("task", "new", lamp)
    assert (done.exit_code, (lamp / "prompt.md").read_text()) == (2, "mine")
    assert "built-in" in playproof("task", "new", lamp / "gems").stderr


def test_a_failed_check_is_printed_and_fails_the_command(lamp, edit):
    edit("prompt.md", "- R4", "- R5")
    done = playproof("task", "validate", lamp)
    assert done.exit_code == 1
    for part in ("FAILED rules", "R5 has no test", "Hidden_Label names R4, but", "R5     none"):
        assert part in done.stdout


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("hidden.scs", 'Rules("R1"), ', "", "Hidden_StartValues names no rule"),
        ("hidden.scs", ', Tags("state")', "", "needs a description and at least one tag"),
        ("prompt.md", "- R4", "- R3", "R3 is stated twice"),
    ],
)
def test_rules_and_tests_must_match(lamp, edit, name, old, new, message):
    edit(name, old, new)
    assert message in problems(check_rules(load_task(lamp), Validation("lamp")))


def test_a_reference_that_fails_under_a_rare_seed_is_found(lamp, edit):
    # Not one of the 16 seeds of a grade gives this number.
    edit("reference.scs", "switches = 0;", "switches = new Random().Next(40) == 0 ? 1 : 0;")
    task = load_task(lamp)
    assert check_reference(task, task.phase(), seeds=16).ok
    assert "of 200" in problems(check_reference(task, task.phase()))


def test_a_test_that_an_idle_app_passes_is_found(lamp, edit):
    edit("hidden.scs", "lampX == 320 && ", "")
    task = load_task(lamp)
    assert "Hidden_StartValues passes" in problems(check_empty(task, task.phase()))


def test_a_test_that_the_scaffold_passes_with_the_new_globals_is_found(tmp_path):
    second = write_task(tmp_path, phases=2) / "two"
    (second / "required.scs").write_text("int count, lives, coins = (2); List<int> keys = new List<int>();")
    with (second / "hidden.scs").open("a") as tests:
        tests.write(hidden("Free", "R3", "Assert(count == 5 && coins == 2 && keys.Count == 0);"))
    task = load_task(second.parent)
    assert check_empty(task, task.phase(2)).ok
    assert [detail.split(":")[0] for detail in check_scaffold(task, task.phase(2)).details] == ["Hidden_Free passes"]


def test_solutions_must_pass_and_be_independent_and_be_two(lamp, edit):
    task = load_task(lamp)
    solution = task.manifest.solutions[0]
    shutil.copy(lamp / "reference.scs", lamp / solution.path)
    assert "copy of the reference" in problems(check_solution(task, solution))
    edit(solution.path, "600", "601")
    assert "Hidden_Moving fails" in problems(check_solution(task, solution))
    (lamp / "task.toml").write_text('title = "a"\nsummary = "b"\nmin_context = 1')
    (check,) = [check for check in validate(load_task(lamp)).checks if check.kind == "solution"]
    assert (check.ok, check.summary) == (False, "0 of the 2 needed")


def test_a_fault_must_fail_exactly_its_tests(lamp, edit):
    edit("task.toml", '["Hidden_Switching"]', '["Hidden_Moving"]\nby_chance = ["Hidden_Moving"]')
    task = load_task(lamp)
    found = problems(check_fault(task, task.manifest.faults[0]))
    for part in ("Hidden_Switching is not listed", "Hidden_Moving is listed, but", "does not fail by chance"):
        assert part in found


def test_a_weak_test_leaves_survivors_with_their_line_and_change(lamp, edit):
    edit("hidden.scs", "lampX == 600", "lampX > 0")
    found = problems(check_mutants(load_task(lamp), Validation("lamp")))
    assert "line 14, AppFrame: Math.Min(lampX + 5, 600) -> Math.Min(lampX + 5, 601)" in found


def test_a_mutant_that_is_killed_can_not_be_called_equivalent(lamp, edit):
    edit("task.toml", '"drop lit = false;"', '"drop lit = false;", "drop lampX = 320;"')
    assert "no survivor: AppInit: drop lampX = 320;" in problems(check_mutants(load_task(lamp), Validation("lamp")))


def test_a_mutant_behind_the_switch_behaves_like_one_written_out(lamp):
    task = load_task(lamp)
    text = task.phase().read("reference.scs")
    changes = {mutant.change: killer for mutant, killer in hunt(task, task.phase()).items()}
    for old, new in [("lampX + 5", "lampX + 4"), ("!lit", "lit"), ("switches++;", "switches--;")]:
        failures = grade(task, {APP_FILE: text.replace(old, new)}).failures
        assert [changes[f"{old} -> {new}"]] == [result.name for result in failures]


def test_mutants_that_do_not_compile_are_left_out(lamp, edit):
    edit("reference.scs", '    if (lit) DrawLamp("ON",', '    string on = "O" + "N";\n    if (lit) DrawLamp(on,')
    task = load_task(lamp)
    made = {mutant.change for mutant in find_mutants(Source("r", task.phase().read("reference.scs")))}
    assert made - {mutant.change for mutant in hunt(task, task.phase())} == {'"O" + "N" -> "O" - "N"'}


def test_only_rule_code_is_mutated_and_only_steps_that_touch_are_swapped():
    source = Source(
        "r",
        "int a, b;\nvoid F() { a = b; G(); b = a; Draw.Rect(1, 2, 3, 4, Color.Red); }\n"
        "void H() { a = a; b = b; }\n// Part B\nvoid G() { a = 1; }\n",
    )
    assert [mutant.change for mutant in find_mutants(source)] == [
        "swap a = b; and b = a;",
        *("drop a = b;", "drop b = a;", "drop a = a;", "drop b = b;"),
    ]
    assert with_switch(source, []).text == source.text
