"""Scripted players: one that does well, and one for each way in which local models are known to fail."""

from collections.abc import Callable
from itertools import pairwise

from msgspec import Struct

from playproof.demo import own_tests
from playproof.demo.script import Answer, call, say
from playproof.demo.sources import create, edit, fenced, game, without
from playproof.records import Budget, ToolCall
from playproof.tasks import Task

BUDGET = Budget(rounds=20, tokens=200_000)

CHECK, SUBMIT = call("CheckApp"), call("SubmitApp")
_AFTER_THE_RULES = "\nbool AnyAlien("
_BASIC_TESTS = own_tests.START + own_tests.CANNON


class Act(Struct, frozen=True):
    name: str
    task: str
    script: Callable[[Task], list[Answer]]
    """The answers in order. The last is repeated until the trial ends."""
    shows: frozenset[str]
    """The findings that the report must give, and no others."""


ACTS: list[Act] = []


def _act(name: str, task: str, *shows: str) -> Callable[[Callable[[Task], list[Answer]]], None]:
    return lambda script: ACTS.append(Act(name, task, script, frozenset(shows)))


def _stages(task: Task) -> list[str]:
    """The shooter as it grows: the cannon, the shot, the formation and the bombs, each with a test."""
    whole, bombs = game(task), ["MoveBombs", "DropBomb"]
    tests = [_BASIC_TESTS, own_tests.SHOT, own_tests.FORMATION, own_tests.BOMBS]
    missing = [[*bombs, "MoveFormation", "MoveShot", "HitAlien", "Fire"], [*bombs, "MoveFormation"], bombs, []]
    return [
        without(whole, functions).replace(_AFTER_THE_RULES, "".join(tests[: step + 1]) + _AFTER_THE_RULES)
        for step, functions in enumerate(missing)
    ]


def _in_one_go(source: str) -> list[Answer]:
    return [say("Here is the whole game.", create(source)), say(CHECK), say("My tests pass.", SUBMIT)]


@_act("Builds in steps", "shooter")
def _builds_in_steps(task: Task) -> list[Answer]:
    stages = _stages(task)
    plans = ["Next, the shot and the points.", "Now the formation, with a test for its speed.", "Last, the bombs."]
    plan = "The rules have a fixed order, so I will add them one at a time and check after each."
    return [
        say("I start with the state, the drawing and the cannon.", create(stages[0]), CHECK, reasoning=plan),
        *(say(text, edit(*step), CHECK) for text, step in zip(plans, pairwise(stages), strict=True)),
        say("Every rule is in, and my tests pass.", SUBMIT),
    ]


@_act(
    "Breaks a correct game",
    "shooter",
    "lost_work",
    "never_submitted",
    "broken_build",
    "repeated_checks",
    "chance_test",
    "looping",
)
def _breaks_a_correct_game(task: Task) -> list[Answer]:
    correct = game(task) + _BASIC_TESTS + own_tests.BOMBS_BY_CHANCE
    extra_brace = correct.replace("    if (!hit) return;\n", "    }\n    if (!hit) return;\n")
    missing_brace = correct.replace("    }\n    if (!hit) return;\n", "    if (!hit) return;\n")
    return [
        say("Here is the whole game.", create(correct)),
        say(CHECK),
        say("My bomb test fails now and then. Possible causes: the timer, the column, the order of the steps."),
        say("I will close the bomb loop earlier.", edit(correct, extra_brace), CHECK),
        say("There are too many braces.", edit(extra_brace, missing_brace)),
        say("Let me check again.", CHECK),
    ]


@_act("Makes no valid call", "shooter", "no_valid_call")
def _makes_no_valid_call(task: Task) -> list[Answer]:
    source = game(task)
    return [
        *[say(f"<tool_call>\n{source}</tool_call>", reasoning="I will create the file with the whole game.")] * 3,
        say(f"<write_file>\n{source}</write_file>", reasoning="The file is still missing, so I will write it out."),
    ]


@_act("Pastes the file", "shooter", "pasted_file", "broken_build")
def _pastes_the_file(task: Task) -> list[Answer]:
    broken = game(task).replace('$"SCORE {score}"', '"SCORE " + score') + _BASIC_TESTS
    return [
        say(create(broken), CHECK),
        say("A number must become text before it is joined to a text. Here is the corrected file.", fenced(broken)),
    ]


@_act("Misses an exact limit", "shooter", "broken_rule", "unchecked_rule")
def _misses_an_exact_limit(task: Task) -> list[Answer]:
    return _in_one_go(game(task, "creeping-delay") + _BASIC_TESTS + own_tests.SHOT)


@_act("Leaves a rule to chance", "shooter", "pass_by_chance")
def _leaves_a_rule_to_chance(task: Task) -> list[Answer]:
    return _in_one_go(game(task, "bombs-by-chance") + _BASIC_TESTS + own_tests.BOMBS)


@_act("Fumbles its calls", "shooter", "rejected_calls", "endless_test")
def _fumbles_its_calls(task: Task) -> list[Answer]:
    endless, mended = game(task, "while-on-a-held-key") + _BASIC_TESTS, game(task) + _BASIC_TESTS
    return [
        say(ToolCall("", "CreateFile", '{"content": "int cannonX;\nint score;')),
        say(create(endless)),
        say(call("RunTests")),
        say("The game is ready.", SUBMIT),
        say("I will write the file again.", create(mended)),
        say(call("EditFile", old_text='while (Input.IsDown("LeftArrow"))', new_text='if (Input.IsDown("Left"))')),
        say("A held key never lets that loop end. It must be an if.", edit(endless, mended)),
        say("To be sure, the same edit once more.", edit(endless, mended)),
        say(SUBMIT),
    ]


@_act("Never hands in", "shooter", "never_submitted", "needed_reminders")
def _never_hands_in(task: Task) -> list[Answer]:
    return [say(create(game(task) + _BASIC_TESTS), CHECK), say("The game is complete. Tell me if you want changes.")]


@_act("Runs out of rounds", "shooter", "never_submitted", "out_of_budget")
def _runs_out_of_rounds(task: Task) -> list[Answer]:
    readings = (call("ViewFile", first=15 * part + 1, last=15 * part + 15) for part in range(BUDGET.rounds))
    return [
        say(create(game(task) + _BASIC_TESTS), CHECK),
        *(say("Before I submit, I will read one more part.", reading) for reading in readings),
    ]


@_act("Draws equal faces", "mahjong", "broken_rule", "unchecked_rule")
def _draws_equal_faces(task: Task) -> list[Answer]:
    return _in_one_go(game(task, "equal-faces") + own_tests.TILES)


@_act("Slips on small rules", "mahjong", "broken_rule", "unchecked_rule", "lost_work", "needed_reminders")
def _slips_on_small_rules(task: Task) -> list[Answer]:
    slips = ("blocked-click-deselects", "empty-undo-keeps-selection")
    first, rewritten = game(task, *slips) + own_tests.TILES, game(task, *slips, "removed-grows") + own_tests.TILES
    return [
        say(create(first)),
        say("The first version is written. Shall I go on?"),
        say("I will tidy the new game.", edit(first, rewritten)),
        say("That is done. Next I would check the app."),
        say(CHECK),
        say("The check passes."),
        say(SUBMIT),
    ]


@_act("Ignores clicks", "gems", "broken_rule", "unchecked_rule")
def _ignores_clicks(task: Task) -> list[Answer]:
    return _in_one_go(game(task, "no-clicks-hover-or-end") + own_tests.TIME)
