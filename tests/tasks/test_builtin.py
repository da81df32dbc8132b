"""The built-in games are fair, and score as documented."""

import pytest

from playproof.tasks import DEFAULT_TASKS, grade, load_task
from playproof.tasks.patches import faulty
from playproof.tasks.validation import validate

PUBLISHED = {
    "gems": {"Clicks are ignored": "3 of 15"},
    "shooter": {"The delay creeps": "16 of 17", "Bombs are left to chance": "16 of 17, Hidden_BombLimits by chance"},
    "mahjong": {
        "Two faces": "12 of 13",
        "A click on a blocked": "12 of 13",
        "U with no history": "12 of 13",
        "A new game appends": "11 of 13",
    },
}


@pytest.mark.parametrize("name", DEFAULT_TASKS)
def test_a_game_validates(name):
    found = validate(load_task(name), seeds=16, variants=1)
    assert [check for check in found.checks if not check.ok] == []
    assert found.mutants >= (50 if name == "catch" else 150)
    for fault, score in PUBLISHED.get(name, {}).items():
        (summary,) = [check.summary for check in found.checks if check.summary.startswith(fault)]
        assert f": {score}" in summary


def test_gems_without_clicks_passes_three_results_and_shows_both_published_boards():
    task = load_task("gems")
    results = {result.name: result for result in grade(task, faulty(task, task.manifest.faults[0])).results}
    assert {name for name in results if results[name].passed} == {"Build", "Hidden_InitialState", "Hidden_NewGame"}
    for name, before, after in [
        (
            "Hidden_HitRemovesAGroup",
            "12341234/34123412/12341234/34123412/12341234/34123412/12541234/34553412/12341234",
            "12231234/34143412/12321234/34143412/12321234/34143412/12321234/34143412/12341234",
        ),
        (
            "Hidden_FallAndRefillOrder",
            "12341234/34123412/12341234/34123412/15555234/34153412/12341234/34123412/12341234",
            "15421234/32331412/14143234/32321412/14143234/34123412/12341234/34123412/12341234",
        ),
    ]:
        assert f'board = "{before}"' in results[name].message
        assert f'expected = "{after}"' in results[name].message
