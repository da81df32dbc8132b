"""Calls written in an answer's text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.runs import calls, game, play

from playproof.agent import text_protocol
from playproof.agent.app.workspace import AppWorkspace
from playproof.demo.script import in_order
from playproof.records import Call
from playproof.tasks import load_task

TOOLS = AppWorkspace(load_task("catch")).tools
CREATE = [("CreateFile", {"content": "int a;"})]


def read(answer, **how):
    return [c.rejection if isinstance(c, Call) else c for c in text_protocol.read(answer, TOOLS, **how)]


@pytest.mark.parametrize(
    "answer",
    [
        "```csharp\nint a;\n```\nCALL CreateFile(content=BLOCK1)",
        "CALL CreateFile(BLOCK1)\n\n~~~\nint a;\n~~~\nThat is all (I hope)",
        "```\r\nint a;\r\n```\r\nCALL CreateFile(content=BLOCK1)\r\n",
        "1. The file:\n   ```cs\n   int a;\n   ```\n2. **CALL CreateFile(content=BLOCK1)**",
        "```\nint a;\n```\n`CALL CreateFile(content=block1)`.",
        "```text\nCALL CreateFile(content=BLOCK1)\n```\n```\nint a;\n```",
        "```\nint a;\n```\nCALL CreateFile(\n  content=BLOCK1,\n)",
        '```\nint a;\n```\nCALL CreateFile(content="BLOCK1")',
        'CALL CreateFile(content="int a;")',
        "CALL CreateFile(content=BLOCK1)\n```\nint a;",
        "<think>\n```\nwrong\n```\nCALL SubmitApp()\n</think>\n```\nint a;\n```\nCALL CreateFile(content=BLOCK1)",
    ],
)
def test_a_call_is_read_as_models_write_it(answer):
    assert read(answer) == CREATE


def test_several_calls_share_the_blocks():
    answer = "```\na\n```\n```\nb\n```\nCALL EditFile(old_text=BLOCK2, new_text=BLOCK1)\nCALL ViewFile(3, last=-1)"
    assert read(answer) == [("EditFile", {"old_text": "b", "new_text": "a"}), ("ViewFile", {"first": 3, "last": -1})]


def test_blocks_can_stand_in_lists_and_objects():
    answer = '```\na\n```\nCALL EditFile(edits=[{"oldText": BLOCK1, newText: ""}])'
    assert read(answer) == [("EditFile", {"edits": [{"oldText": "a", "newText": ""}]})]


@pytest.mark.parametrize(
    ("answer", "rejection"),
    [
        ("CALL CreateFile(content=BLOCK1)", "missing_block"),
        ("```\na\n```\nCALL CreateFile(content=BLOCK0)", "missing_block"),
        ("CALL CreateFile(content=int a;)", "broken_syntax"),
        ("CALL CreateFile(content=open('x'))", "broken_syntax"),
        ('CALL CreateFile(content="\\ud83d")', "broken_syntax"),
        ("CALL CheckApp(1)", "broken_syntax"),
        ("CALL CreateFile(" + "[" * 5000 + ")", "broken_syntax"),
        ("CheckApp()", "broken_syntax"),
        ("```\nint a;\nCALL CreateFile(content=BLOCK1)", "broken_syntax"),
    ],
)
def test_a_wrong_attempt_is_rejected(answer, rejection):
    assert read(answer) == [rejection]


@pytest.mark.parametrize("answer", ["I will call CheckApp() next.", "```\nint a;\n```", "<think>CALL CheckApp()"])
def test_talk_is_no_call(answer):
    assert read(answer) == []


def test_half_a_block_is_never_written():
    answer = "CALL ViewFile()\nCALL CreateFile(content=BLOCK1)\n```\nint a"
    assert read(answer, cut_off=True) == [("ViewFile", {}), "cut_off"]


@settings(derandomize=True, deadline=None)
@given(st.text(" \t\n\\\"'`~#(){}aé"))
def test_a_block_arrives_unchanged(code):
    fence = "`" * (len(code) + 3)
    assert read(f"{fence}\n{code}\n{fence}\nCALL CreateFile(content=BLOCK1)") == [("CreateFile", {"content": code})]


def test_a_game_is_built_with_no_tools_in_the_request(tmp_path):
    steps = ["CALL CreateFile(BLOCK1)", "CALL Write(x)", f"```\n{game()}```\nCALL CreateFile(BLOCK1)\nCALL CheckApp()"]
    trial, requests = play(tmp_path, in_order(*steps, "CALL SubmitApp()"), protocol="text")
    assert (trial.end, trial.score) == ("submitted", 1.0)
    assert [made.rejection for made in calls(trial)] == ["missing_block", "unknown_tool", None, None, None]
    assert not any("tools" in request for request in requests)
    assert "- ReplaceLines(first, last, text): Replace" in requests[0]["messages"][0]["content"]
    assert [message["content"] for message in requests[3]["messages"][3::4]] == [
        "Result of CreateFile:\nNot run: the call refers to BLOCK1, but this answer holds no fenced code block. "
        "Blocks count from 1 in each answer, so put the block and the call in the same answer.",
        "Result of CreateFile:\nCreated the file, with 13 lines. Call CheckApp to compile it.\n\n"
        "Result of CheckApp:\nThe app compiles. It has no [Test] functions.",
    ]
