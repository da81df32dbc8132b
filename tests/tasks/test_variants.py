import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from playproof.cli.main import main
from playproof.errors import UsageError
from playproof.tasks import DEFAULT_TASKS, builtin_names, grade, load_task, reference
from playproof.tasks.files import files_under
from playproof.tasks.validation import check_variant
from playproof.tasks.variants import choose

PAGE = (Path(__file__).parents[2] / "docs" / "variants.md").read_text()
CANARY = re.search(r"`(Canary .*?)`", PAGE)[1]
CATCH = load_task("catch")


@pytest.fixture
def varied(lamp, edit):
    """The new task, with the choices that the docs show."""
    edit("task.toml", "[[solutions]]", re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1] + "[[solutions]]")
    edit("prompt.md", "600", "<%= limit %>")
    edit("prompt.md", "to false", "to <%= starts_lit %>")
    edit("reference.scs", "600", "<%= limit %>")
    edit(
        "reference.scs",
        "    lit = false;\n",
        "%% if starts_lit\n    lit = true;\n%% else\n    lit = false;\n%% endif\n",
    )
    edit("hidden.scs", "!lit &&", "<% if not starts_lit %>!<% endif %>lit &&")
    text = (lamp / "hidden.scs").read_text()
    (lamp / "hidden.scs").write_text(re.sub(r"588|598|600", lambda old: f"<%= limit - {600 - int(old[0])} %>", text))
    return lamp


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 10**9))
def test_a_variant_changes_every_parameter_and_a_switch(variant):
    first, values = choose(CATCH.manifest, 0), choose(CATCH.manifest, variant)
    changed = {name for name in first if values[name] != first[name]}
    assert changed > CATCH.manifest.parameters.keys()


def test_a_number_means_the_same_variant_in_every_release():
    assert list(CATCH.with_variant(1).phase().values.values()) == [9, 5, 35, 5, "Escape", True, False, True]


@pytest.mark.parametrize("name", DEFAULT_TASKS)
def test_twenty_variants_have_twenty_prompts_and_one_hash(name):
    variants = [load_task(name, variant) for variant in range(21)]
    assert len({task.opening_prompt() for task in variants}) == 21
    assert len({task.content_hash for task in variants}) == 1
    assert not any(mark in task.opening_prompt() for task in variants for mark in ("<%", "%%", "Canary"))


def test_a_game_of_one_variant_fails_another():
    assert grade(CATCH.with_variant(2), reference(CATCH.with_variant(1))).failures


def test_show_and_grade_take_a_variant(tmp_path):
    def playproof(*arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False).stdout

    (path := tmp_path / "game.scs").write_text(playproof("task", "show", "catch", "--reference", "--variant", "4"))
    scores = [json.loads(playproof("grade", "catch", str(path), "--json", "--variant", k))["score"] for k in "40"]
    assert scores[0] == 1 > scores[1]


def test_a_user_s_variant_validates(varied):
    assert "`lit` to true" in load_task(varied, 1).opening_prompt()
    assert check_variant(load_task(varied), 1).summary == "1 (starts_lit = true): variant 0's reference fails 2 of 4"
    assert check_variant(load_task(varied), 1).ok


def test_a_variant_whose_reference_does_not_follow_it_fails(varied, edit):
    edit("reference.scs", "<%= limit %>", "600")
    assert "reference: Hidden_Moving fails" in check_variant(load_task(varied), 1).details[0]


def test_a_variant_that_changes_too_little_fails(lamp, edit):
    edit("task.toml", "[[solutions]]", "[parameters]\nunused = [1, 2]\n[[solutions]]")
    rule, share = check_variant(load_task(lamp), 1).details
    assert "changes no rule" in rule
    assert "must fail 25%" in share


def test_a_template_includes_files_of_its_own_task_only(varied, edit):
    for folder in (varied, varied.parent):
        (folder / "more.md").write_text("Phase <%= phase %> ends at <%= limit %>.\n")
    edit("prompt.md", "## Part B", '%% include "more.md"\n## Part B')
    assert "Phase 1 ends at 600.\n## Part B" in load_task(varied).opening_prompt()
    edit("prompt.md", "more.md", "../more.md")
    with pytest.raises(UsageError, match="which is not in"):
        load_task(varied)


def test_the_hash_follows_the_choices(varied, edit):
    before = load_task(varied).content_hash
    edit("task.toml", "560", "550")
    assert load_task(varied).content_hash != before


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("task.toml", "[600, 560, 580]", "600", "`parameters.limit` has a wrong value. Write a list"),
        ("task.toml", "[false, true]", "[true, true]", "`switches.starts_lit` has a wrong value"),
        ("task.toml", "starts_lit", "limit", "is also a parameter"),
        (
            "prompt.md",
            "<%= limit",
            "<%= limt",
            "'limt' is undefined. Mend the template, which can use: limit, starts_lit",
        ),
        ("prompt.md", "<%= limit", "<%= limit +", "prompt.md:14: "),
        ("prompt.md", "<%= limit", "<%= limit.__class__", "unsafe"),
    ],
)
def test_a_mistake_in_the_variants_is_named(varied, edit, name, old, new, message):
    edit(name, old, new)
    with pytest.raises(UsageError, match=re.escape(message)):
        load_task(varied)


def test_a_variant_that_is_not_there_is_refused(lamp):
    with pytest.raises(UsageError, match="lamp has no variants"):
        load_task(lamp, 1)
    with pytest.raises(UsageError, match="no variant -1"):
        load_task("catch", -1)


def test_every_file_of_a_game_has_the_canary():
    games = [task for task in map(load_task, builtin_names()) if task.workspace == "app"]
    assert [path for task in games for path in files_under(task.folder) if CANARY not in path.read_text()] == []
