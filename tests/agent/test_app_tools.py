"""The six app tools. Models read these messages, so their wording is pinned."""

import asyncio
import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.runs import game, write_task

from playproof.agent.app import edits
from playproof.agent.app.workspace import MAX_CHARACTERS, AppWorkspace
from playproof.tasks import APP_FILE, load_task

FILE = "int a = 1;\nint b = 2;\n\nvoid Move()\n{\n    a += b;\n}\n"


class App:
    def __init__(self, task):
        self.workspace = AppWorkspace(task)

    def __call__(self, name, **arguments):
        tool = next(tool for tool in self.workspace.tools if tool.name == name)
        return asyncio.run(tool.run(msgspec.convert(arguments, tool.arguments)))

    @property
    def text(self):
        return asyncio.run(self.workspace.snapshot()).get(APP_FILE)


@pytest.fixture
def empty(tmp_path):
    return App(load_task(write_task(tmp_path)))


@pytest.fixture
def app(empty):
    assert empty("CreateFile", content=FILE).output == "Created the file, with 7 lines. Call CheckApp to compile it."
    return empty


def test_the_tools_have_their_fixed_names_and_parameters(empty):
    shown = {t.name: (list(t.parameters["properties"]), t.parameters["required"]) for t in empty.workspace.tools}
    assert shown == {
        "CreateFile": (["content"], ["content"]),
        "EditFile": (["old_text", "new_text"], ["old_text", "new_text"]),
        "ReplaceLines": (["first", "last", "text"], ["first", "last", "text"]),
        "ViewFile": (["first", "last"], []),
        "CheckApp": ([], []),
        "SubmitApp": ([], []),
    }
    assert [p["type"] for p in empty.workspace.tools[2].parameters["properties"].values()] == [
        "integer",
        "integer",
        "string",
    ]


def test_every_tool_says_so_when_there_is_no_file(empty):
    results = [
        empty("EditFile", old_text="a", new_text="b"),
        empty("ReplaceLines", first=1, last=1, text="b"),
        empty("SubmitApp"),
        empty("ViewFile"),
        empty("CheckApp"),
    ]
    assert {result.output for result in results} == {"There is no file yet. Call CreateFile with the app's code."}
    assert [result.rejection for result in results] == ["no_file", "no_file", "no_file", None, None]


def test_a_file_that_is_empty_or_too_large_is_not_created(empty):
    assert empty("CreateFile", content=" \n").rejection == "wrong_arguments"
    assert empty("CreateFile", content="x" * (MAX_CHARACTERS + 1)).rejection == "too_large"
    assert empty.text is None


def test_line_endings_and_a_byte_order_mark_make_no_difference(empty):
    empty("CreateFile", content="\ufeff" + FILE.replace("\n", "\r\n"))
    assert empty.text == FILE
    assert empty("EditFile", old_text="1;\r\nint b", new_text="3;\r\nint b").rejection is None
    assert empty.text == FILE.replace("1", "3")


@pytest.mark.parametrize(
    ("name", "arguments", "rejection", "message"),
    [
        (
            "CreateFile",
            {"content": "int c;"},
            "file_exists",
            "the file exists and can't be written anew. Change it with EditFile or ReplaceLines.",
        ),
        (
            "EditFile",
            {"old_text": "int ", "new_text": "long "},
            "ambiguous",
            "old_text occurs more than once (lines 1, 2). Quote more of the text around it, or use ReplaceLines.",
        ),
        (
            "EditFile",
            {"old_text": "zzzzzzzz", "new_text": "}"},
            "not_found",
            "old_text is not in the file. It must match exactly, with its spaces and without line numbers. "
            "Nothing like it was found; call ViewFile to see the file as it is now.",
        ),
        (
            "EditFile",
            {"old_text": "a += b;", "new_text": "a += b;"},
            "already_applied",
            "old_text and new_text are the same.",
        ),
        (
            "EditFile",
            {"old_text": "", "new_text": "int c;"},
            "wrong_arguments",
            "old_text is empty. To insert, quote a nearby line and repeat it in new_text.",
        ),
        ("EditFile", {"old_text": FILE, "new_text": ""}, "wrong_arguments", "that would leave the file empty."),
        (
            "ReplaceLines",
            {"first": 7, "last": 8, "text": "x"},
            "out_of_range",
            "lines 7 to 8 are not a range of the file, which has lines 1 to 7. "
            "To insert, replace a nearby line with itself and the new lines.",
        ),
        (
            "ReplaceLines",
            {"first": 1, "last": 7, "text": "int c;"},
            "whole_file",
            "that range is the whole file. Replace only the lines that must change, or use EditFile.",
        ),
        (
            "ReplaceLines",
            {"first": 2, "last": 2, "text": "int b = 2;\n"},
            "already_applied",
            "this edit is already applied at line 2. Go on with the next step.",
        ),
    ],
)
def test_a_refused_change_says_why_and_changes_nothing(app, name, arguments, rejection, message):
    result = app(name, **arguments)
    assert (result.rejection, result.output, app.text) == (rejection, f"Not changed: {message}", FILE)


@pytest.mark.parametrize(("first", "last"), [(0, 1), (-1, 2), (3, 2), (8, 8)])
def test_no_range_outside_the_file_is_replaced(app, first, last):
    assert app("ReplaceLines", first=first, last=last, text="x").rejection == "out_of_range"


def test_an_edit_shows_its_result(app):
    assert app("EditFile", old_text="a = 1", new_text="a = 9").output == (
        "Changed. The file now has 7 lines.\n   1| int a = 9;\n   2| int b = 2;\n   3| \n   4| void Move()"
    )


@pytest.mark.parametrize("old", ["{\n\ta += b;\n}", "   6|     a += b;", "a += c;"])
def test_a_missed_edit_shows_the_nearest_text(app, old):
    result = app("EditFile", old_text=old, new_text="x")
    assert result.rejection == "not_found"
    assert "The nearest text is:" in result.output and "   6|     a += b;" in result.output
    assert "int a" not in result.output


def test_the_nearest_of_many_similar_rows_is_found(empty):
    rows = [str(random.Random(number).choices(range(3), k=60)) for number in range(500)]
    empty("CreateFile", content="\n".join(rows))
    assert f" 322| {rows[321]}" in empty("EditFile", old_text=rows[321].replace("1", "7", 1), new_text="x").output


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("EditFile", {"old_text": "a = 1", "new_text": "a = 9"}),
        ("EditFile", {"old_text": "int b = 2;", "new_text": "int b = 2;\nint c = 3;"}),
        ("EditFile", {"old_text": "int b = 2;\n", "new_text": ""}),
        ("ReplaceLines", {"first": 2, "last": 2, "text": "int b = 2;\nint c = 3;"}),
        ("ReplaceLines", {"first": 1, "last": 2, "text": "int c = 3;"}),
        ("ReplaceLines", {"first": 1, "last": 2, "text": ""}),
    ],
)
def test_an_edit_is_not_applied_twice(app, name, arguments):
    assert app(name, **arguments).rejection is None
    once = app.text
    assert (app(name, **arguments).rejection, app.text) == ("already_applied", once)


@pytest.mark.parametrize(
    ("old", "new", "rejection"),
    [
        ("score += 10;\n\tlives -= 1;", "score += 10;", "not_found"),
        ("bonus  += 50;", "score += 10;", "not_found"),
        ("score += 15;", "score += 10;", "already_applied"),
        ("lives -= 1;\n    }", "lives -= 1;\n    }\n}", None),
        ("score += 1", "score += 10", "already_applied"),
    ],
)
def test_new_text_that_merely_stands_in_the_file_is_no_applied_edit(empty, old, new, rejection):
    lines = ["void Hit() {", "    bonus += 50;", "    if (caught) {", "        score += 10;", "        lives -= 1;"]
    empty("CreateFile", content="\n".join([*lines, "    }", "}", ""]))
    assert empty("EditFile", old_text=old, new_text=new).rejection == rejection


def test_an_edit_can_be_made_again_after_it_was_undone(app):
    for old, new in [("a = 1", "a = 9"), ("a = 9", "a = 1"), ("a = 1", "a = 9")]:
        assert app("EditFile", old_text=old, new_text=new).rejection is None


def test_the_same_line_can_be_deleted_again_after_a_look(app):
    app("ReplaceLines", first=1, last=1, text="")
    app("ViewFile")
    app("ReplaceLines", first=1, last=1, text="")
    assert app.text == FILE.split("\n", 2)[2]


def test_overlapping_occurrences_are_ambiguous(empty):
    empty("CreateFile", content="}\n}\n}\n")
    assert empty("EditFile", old_text="}\n}\n", new_text="x").rejection == "ambiguous"


def test_viewing_is_never_rejected(app):
    assert app("ViewFile", first=6, last=99).output == "The file has 7 lines.\n   6|     a += b;\n   7| }"
    assert app("ViewFile", first=0, last=-1).output == app("ViewFile").output
    assert app("ViewFile", first=50).output == "The file has 7 lines, and none in that range."


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab \f\u2028", min_size=1).map("x".__add__), min_size=2, max_size=9), st.data())
def test_replacing_lines_touches_only_the_range(lines, data):
    first = data.draw(st.integers(2, len(lines)))
    last = data.draw(st.integers(first, len(lines)))
    new = data.draw(st.lists(st.text("cd", min_size=1), max_size=3))
    change = edits.replace_lines("\n".join(lines), first, last, "\n".join(new), repeated=False)
    assert change.text.split("\n") == [*lines[: first - 1], *new, *lines[last:], ""]
    assert change.text.split("\n")[change.first - 1 : change.last] == new


def test_a_clean_app_is_submitted(empty):
    empty("CreateFile", content=game(tests="[Test] void Starts() { Assert(count == 5); }"))
    assert empty("CheckApp").output == "The app compiles. Your tests: 1 of 1 passed."
    result = empty("SubmitApp")
    assert (result.output, result.submitted) == ("Submitted.", True)


def test_an_app_that_does_not_compile_is_not_submitted(empty):
    empty("CreateFile", content=game(start="nothing"))
    result = empty("SubmitApp")
    assert (result.rejection, result.submitted) == ("does_not_compile", False)
    assert result.output.startswith("Not submitted. The app does not compile.\n\n") and "nothing" in result.output


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("Assert(count == 6);", "Own failed:"),
        ("while (count > 0) { }", "Own did not finish:"),
        ("Assert(Random.Shared.Next(2) == 0);", "Own depends on chance:"),
    ],
)
def test_an_app_whose_own_test_fails_is_not_submitted(empty, body, verdict):
    empty("CreateFile", content=game(tests=f"[Test] void Own() {{ {body} }}"))
    result = empty("SubmitApp")
    assert result.rejection == "own_test_failed"
    assert result.output.startswith(f"Not submitted. The app compiles. Your tests: 0 of 1 passed.\n\n{verdict}\n")


def test_a_missing_global_is_pointed_out_and_does_not_block_the_submission(empty):
    empty("CreateFile", content=game().replace("count", "counter"))
    assert "The task requires globals that the app lacks:\n" in empty("CheckApp").output
    assert empty.workspace.reminder()[0] == "go_on"
    assert empty("SubmitApp").submitted
