import re
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.programs import require_program

from playproof.tasks import load_task
from playproof.tasks.terminal.cases import load_cases
from playproof.tasks.validation import Validation, check_rules, check_scaffold

TASK = load_task("sokoban")
REFERENCE = runpy.run_path(TASK.phase(5).folder / "reference/sokoban.py")
ENGINE = runpy.run_path(TASK.phase(5).folder / "replay.py")
CORRIDOR = ["#######", "#@ $ .#", "#######"]


@st.composite
def levels(draw):
    boxes = draw(st.integers(1, 3))
    cells = draw(st.permutations(range(20)))
    walls = draw(st.integers(0, 4))
    goals = draw(st.permutations(cells[walls:]))[:boxes]
    glyphs = dict(zip(cells, ["##"] * walls + ["@+"] + ["$*"] * boxes + [" ."] * 20, strict=False))
    rows = ["".join(glyphs[cell][cell in goals] for cell in range(start, start + 5)) for start in range(0, 20, 5)]
    return ["#" * 7, *(f"#{row}#" for row in rows), "#" * 7]


def board(game):
    return ["".join(game.glyph((y, x)) for x in range(width)) for y, width in enumerate(game.widths)]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(levels(), st.text("udlrUDLR", max_size=40))
def test_the_reference_and_the_judge_play_alike(rows, letters):
    game = REFERENCE["Game"](rows)
    game.play(letters)
    assert board(game) == ENGINE["replay"](rows, letters)
    assert game.won() == ENGINE["is_won"](board(game))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(levels())
def test_the_judge_accepts_the_references_solution_and_nothing_shorter(rows):
    if path := REFERENCE["solve"](REFERENCE["Game"](rows)):
        assert ENGINE["judge"](rows, f"Solution: {path}\n") is None
        assert ENGINE["judge"](rows, f"Solution: {path[:-1]}\n")


@pytest.mark.parametrize("output", ["Solution: rrr\n", "Solution: rRR\n", "Solution: ulrlrrrll\n"])
def test_any_winning_letters_are_a_solution(output):
    assert ENGINE["judge"](CORRIDOR, output) is None


@pytest.mark.parametrize(
    "output",
    ["Solution: rr\n", "Solution: rrr", "Solution: rrr \n", "No solution\n", "", f"Solution: {'r' * 10_001}\n"],
    ids=lambda output: repr(output[:20]),
)
def test_all_else_is_refused(output):
    assert ENGINE["judge"](CORRIDOR, output)


def test_every_phase_has_at_least_eight_cases():
    assert min(len(load_cases(phase).cases) for phase in TASK.phases) >= 8


def test_every_rule_has_a_case_and_the_scaffold_earns_nothing():
    require_program("bwrap")
    checks = [check_rules(TASK, Validation("sokoban")), *(check_scaffold(TASK, phase) for phase in TASK.phases[1:])]
    assert [detail for check in checks for detail in check.details] == []


def test_the_examples_in_the_prompts_are_true(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "level.txt").write_text(re.search(r"```\n(;.*?)```", TASK.phase(1).prompt, re.DOTALL)[1])
    for phase in TASK.phases:
        command, shown = re.search(r"`python3 (sokoban.py level[^`]*)`[a-z ]*:\n\n```\n([^`]*)", phase.prompt).groups()
        monkeypatch.setattr("sys.argv", command.split())
        runpy.run_path(phase.folder / "reference/sokoban.py", run_name="__main__")
        assert capsys.readouterr().out == shown
