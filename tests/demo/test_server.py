"""The scripted server and the edits that its players make."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from support.servers import ask, converse

from playproof.demo.script import call, in_order, say
from playproof.demo.server import ScriptedServer
from playproof.demo.sources import edit


def test_a_player_depends_on_the_conversation_alone():
    player = in_order("First.", "Second.")
    for _ in range(2):
        assert [reply.content for reply in converse(ScriptedServer(player), 3)] == ["First.", "Second.", "Second."]


def test_an_answer_past_the_cap_is_cut():
    reply = ask(ScriptedServer(in_order(say("Here.", call("write", text="x" * 400)))), max_tokens=20)
    assert (reply.content, reply.cut_off, reply.usage.tokens_out) == ("Here.", "tokens", 20)
    assert reply.calls[0].arguments.endswith("xxx")


LINES = st.lists(st.sampled_from(["{", "}", "", "a;", "b;"]), min_size=1, max_size=30)


@settings(derandomize=True, deadline=None)
@given(LINES, LINES)
def test_an_edit_turns_one_version_into_the_other(old, new):
    before, after = ("\n".join(["start;", *lines, "end;", ""]) for lines in (old, new))
    made = edit(before, after)
    arguments = json.loads(made.arguments)
    if made.name == "EditFile":
        assert before.count(arguments["old_text"]) == 1
        assert before.replace(arguments["old_text"], arguments["new_text"]) == after
    else:
        lines = before.split("\n")
        lines[arguments["first"] - 1 : arguments["last"]] = [arguments["text"]]
        assert "\n".join(lines) == after
