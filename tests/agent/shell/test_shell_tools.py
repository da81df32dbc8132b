import asyncio

import msgspec
import pytest
from support.programs import require_program

from playproof.agent.shell.text import tail
from playproof.agent.shell.workspace import ShellWorkspace
from playproof.tasks import load_task

FILES = {"a.py": "one\ntwo\nthree\ntwo\n", "long": "".join(f"{n}\n" for n in range(1, 2501)), "wide": "é" * 30_000}


def use(*calls):
    """The result of the last call, and the files after it."""
    require_program("bwrap")

    async def run():
        workspace = ShellWorkspace(load_task("sokoban"))
        tools = {tool.name: tool for tool in workspace.tools}
        try:
            await workspace.enter(None, FILES)
            for name, arguments in calls:
                result = await tools[name].run(msgspec.convert(arguments, tools[name].arguments))
            return result, await workspace.snapshot()
        finally:
            await workspace.close()

    return asyncio.run(run())


def swap(*pairs):
    return [{"oldText": old, "newText": new} for old, new in pairs]


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ({"path": "/workspace/a.py"}, "one\ntwo\nthree\ntwo"),
        ({"path": "a.py", "offset": 2, "limit": 2}, "two\nthree\n\n[Lines 2-3 of 4. Go on with offset=4.]"),
        ({"path": "long"}, "\n2000\n\n[Lines 1-2000 of 2500. Go on with offset=2001.]"),
        ({"path": "wide"}, "longer than 50 KB. Use bash to see a part of it.]"),
        ({"path": "a.py", "offset": 5}, "Not read: the file ends at line 4, before offset 5."),
        ({"path": "b.py"}, "Can't read b.py: No such file or directory."),
    ],
)
def test_read(arguments, ending):
    assert use(("read", arguments))[0].output.endswith(ending)


def test_write_makes_folders_and_keeps_every_byte():
    assert use(("write", {"path": "new/b.py", "content": "é \r\n"}))[1]["new/b.py"] == "é \r\n"


def test_write_outside_the_writable_folders_fails():
    result, _ = use(("write", {"path": "/usr/bin/x", "content": ""}))
    assert (result.failed, result.output) == (True, "Can't write /usr/bin/x: Read-only file system.")


@pytest.mark.parametrize("form", [list, lambda edits: msgspec.json.encode(edits).decode()])
def test_edits_are_all_looked_up_in_the_file_as_it_was(form):
    edits = form(swap(("three", "one"), ("one", "three")))
    assert use(("edit", {"path": "a.py", "edits": edits}))[1]["a.py"] == "three\ntwo\none\ntwo\n"


@pytest.mark.parametrize(
    ("edits", "rejection", "message"),
    [
        (swap(("one", "1"), ("four", "4")), "not_found", "edits[1].oldText is not in the file"),
        (swap(("two", "2")), "ambiguous", "at line 2 and again at line 4"),
        (swap(("one\nt", ""), ("two\nthree", "")), "ambiguous", "overlaps"),
        (swap(("one", "one")), "already_applied", "the same"),
        (swap(("", "x")), "wrong_arguments", "is empty"),
        ([], "wrong_arguments", "must be a list"),
        ("one -> 1", "wrong_arguments", "must be a list"),
    ],
)
def test_a_rejected_edit_changes_nothing(edits, rejection, message):
    result, files = use(("edit", {"path": "a.py", "edits": edits}))
    assert (result.rejection, files) == (rejection, FILES)
    assert message in result.output


@pytest.mark.parametrize(
    ("arguments", "output", "failed"),
    [
        ({"command": "echo out; echo err >&2; pwd"}, "out\nerr\n/workspace", False),
        ({"command": "cat"}, "(no output)", False),
        ({"command": "exit 3"}, "(no output)\n\nThe command ended with status 3.", True),
        ({"command": "sleep 60 & echo up"}, "up\n\nIts background processes were ended.", False),
        (
            {"command": "sleep 60", "timeout": 0.1},
            "(no output)\n\nThe command ran for more than 0.1 seconds, and was stopped.",
            True,
        ),
    ],
)
def test_bash(arguments, output, failed):
    result, _ = use(("bash", arguments))
    assert (result.output, result.failed) == (output, failed)


def test_long_output_keeps_its_end_and_can_be_read_whole():
    long = ("bash", {"command": "cat long"})
    output = use(long)[0].output
    assert output.startswith("501\n")
    assert output.endswith("2500\n\n[Only the end of 2500 lines. All are in /tmp/last-output.txt.]")
    assert use(long, ("bash", {"command": "cmp long /tmp/last-output.txt"}))[0].output == "(no output)"
    assert use(("bash", {"command": "cat wide"}))[0].output.count("é") == 25 * 1024


@pytest.mark.parametrize("ending", ["", "\n"])
def test_the_end_of_an_output_is_as_many_whole_lines_as_fit(ending):
    fits = "a" * (50 * 1024 - 2) + "\nb"
    assert tail(fits + ending) is None
    assert tail(f"first\n{fits}{ending}") == fits
    assert tail(f"first\na{fits}{ending}") == "b"
