"""The ways in which servers stream calls, text and figures."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.servers import QUICK, ask, converse, delta, fragment, kinds, sse, stand_in, usage, with_client

from playproof.demo.script import Raw, call, say
from playproof.models.serving import reply_events
from playproof.models.stream import Stream
from playproof.records.chat import Reply, ToolCall, Usage

A, B = '{"path": "a"}', '{"path": "b"}'
ONE, TWO = [("read", A)], [("read", A), ("read", B)]
END = delta("tool_calls")

QUIRKS = {
    "id and name absent later": (
        ONE,
        [fragment(A[:4], "read", index=0, id="x"), delta(tool_calls=[{"index": 0, "function": {"arguments": A[4:]}}])],
    ),
    "id and name null later": (ONE, [fragment(A[:4], "read", index=0, id="x"), fragment(A[4:], index=0, id=None)]),
    "id and name empty later": (ONE, [fragment(A[:4], "read", index=0, id="x"), fragment(A[4:], "", index=0, id="")]),
    "id and name in every chunk": (ONE, [fragment(part, "read", index=0, id="x") for part in (A[:4], A[4:], "")]),
    "a new id in every chunk": (ONE, [fragment(A[:4], "read", index=0, id="x"), fragment(A[4:], index=0, id="y")]),
    "name after the arguments": (ONE, [fragment(A, index=0, id="x"), fragment("", "read", index=0)]),
    "name in pieces": (ONE, [fragment("", "re", index=0, id="x"), fragment("", "ad", index=0), fragment(A, index=0)]),
    "no ids": (TWO, [fragment(A, "read", index=0), fragment(B, "read", index=1)]),
    "no index": (TWO, [fragment(A[:4], "read", id="x"), fragment(A[4:]), fragment(B, "read", id="y")]),
    "neither": (TWO, [fragment(A[:4], "read"), fragment(A[4:]), fragment(B, "read")]),
    "neither, with the name sent alone": (TWO, [fragment("", "read"), fragment(A), fragment("", "read"), fragment(B)]),
    "neither, and no arguments": ([("read", "{}"), ("bash", "{}")], [fragment("", "read"), fragment("", "bash")]),
    "index only at first": (ONE, [fragment(A[:4], "read", index=0, id="x"), fragment(A[4:])]),
    "every call at index 0": (TWO, [fragment(A, "read", index=0, id="x"), fragment(B, "read", index=0, id="y")]),
    "index from 1": (TWO, [fragment(A, "read", index=1, id="x"), fragment(B, "read", index=2, id="y")]),
    "one id for all": (TWO, [fragment(A, "read", index=0, id="0"), fragment(B, "read", index=1, id="0")]),
    "one id and index for all": (TWO, [fragment(A, "read", index=0, id="0"), fragment(B, "read", index=0, id="0")]),
    "interleaved": (
        TWO,
        [
            fragment("", "read", index=0, id="x"),
            fragment("", "read", index=1, id="y"),
            fragment(B, index=1),
            fragment(A, index=0),
        ],
    ),
    "one call at two indexes": (ONE, [fragment(A, "read", index=0, id="x"), fragment(A, "read", index=1, id="x")]),
    "arguments as an object": ([("read", '{"path":"a"}')], [fragment({"path": "a"}, "read", index=0, id="x")]),
    "arguments again at the end": (
        ONE,
        [fragment(A[:4], "read", index=0, id="x"), fragment(A[4:], index=0), fragment(A, "read", index=0, id="x")],
    ),
    "arguments that grow": (
        ONE,
        [fragment(A[:4], "read", index=0, id="x"), fragment(A[:8], index=0), fragment(A, index=0)],
    ),
    "an empty object first": (ONE, [fragment("{}", "read", index=0, id="x"), fragment(A, index=0)]),
    "no arguments": ([("read", "{}")], [fragment(None, "read", index=0, id="x")]),
    "empty choices, null content and comments": (
        ONE,
        [
            b": PROCESSING\n\n",
            {"choices": []},
            delta(content=None, tool_calls=None),
            b"event: ping\nid: 1\n\n",
            fragment(A, "read", index=0, id="x"),
        ],
    ),
    "the model's own broken arguments": (
        [("read", '{"a": {"b": 1}')],
        [fragment('{"a": ', "read", index=0, id="x"), fragment('{"b": 1}', index=0)],
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_calls_survive(quirk):
    expected, events = QUIRKS[quirk]
    reply = ask(stand_in("vllm", sse(*events, END)))
    assert [(made.name, made.arguments) for made in reply.calls] == expected
    assert len({made.id for made in reply.calls} - {""}) == len(expected)


def test_invented_ids_differ_between_rounds():
    first, second = converse(stand_in("sglang", sse(fragment(A, "read"), END)), 2)
    assert first.calls[0].id != second.calls[0].id


def test_calls_count_whatever_the_finish_reason():
    reply = ask(stand_in("vllm", sse(fragment(A, "read", index=0, id="x"), delta("stop"))))
    assert (len(reply.calls), reply.cut_off) == (1, None)


def test_a_call_that_the_cap_cut_is_cut_off_though_it_parses_and_the_server_says_tool_calls():
    server = stand_in("vllm", sse(fragment("{}", "write", index=0, id="x"), END, usage(90, 50)))
    assert ask(server, max_tokens=50).cut_off == "tokens"


def test_a_limit_of_the_servers_own_is_flagged():
    reply = ask(stand_in("llama-server", sse(fragment(A[:5], "write", index=0), delta("length"), usage(90, 512))))
    assert (reply.cut_off, kinds(reply)) == ("tokens", ["output_cap"])


def test_silence_before_a_whole_call_is_no_stall():
    server = stand_in("ollama", say(call("write", text="x" * 2000)), piece=None, delay=0.05)
    assert ask(server, patience=replace(QUICK, attempts=1)).calls
    assert len(server.requests) == 1


def test_lm_studios_normalised_names_are_mapped_back():
    answer = sse(fragment(A, "Re_ad", index=0), END)
    assert ask(stand_in("lm-studio", answer)).calls[0].name == "read"
    assert ask(stand_in("vllm", answer)).calls[0].name == "Re_ad"


def test_broken_text_from_the_model_is_kept_and_can_be_sent_back():
    halves = [
        b'data: {"choices":[{"delta":{"content":"%b"}}]}\n\n' % part
        for part in (rb"\ud83d", rb"\ude00", b"\xff", rb"\ud800")
    ]
    replies = converse(stand_in("vllm", sse(*halves, delta("stop"))), 2)
    assert replies[1].content == "\U0001f600\ufffd\ufffd"


def test_a_server_that_does_not_stream_is_understood():
    message = {"content": None, "tool_calls": [{"function": {"name": "read", "arguments": text}} for text in (A, B)]}
    body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}, indent=1).encode()
    assert [made.arguments for made in ask(stand_in("unknown", Raw(body))).calls] == [A, B]


def test_an_answer_is_complete_without_done_or_usage():
    reply = ask(stand_in("vllm", sse(delta(content="Hello there."), delta("stop"), b'data: {"usa', done=False)))
    assert (reply.content, reply.usage, reply.tokens_spent) == ("Hello there.", Usage(), 3)


@pytest.mark.parametrize(
    ("text", "reasoning", "content"),
    [
        ("<think>\nHm.\n</think>\n\nYes.", "Hm.", "Yes."),
        ("Hm.\n</think>\n\nYes.", "Hm.", "Yes."),
        ("<think>\n\n</think>\n\nYes.", "", "Yes."),
        ("[THINK]Hm.[/THINK]Yes.", "Hm.", "Yes."),
        ("Strip the </think> tag.", "", "Strip the </think> tag."),
    ],
)
def test_thinking_in_the_text_is_set_apart(text, reasoning, content):
    reply = ask(stand_in("vllm", say(text)))
    assert (reply.reasoning, reply.content) == (reasoning, content)


FIGURES = {
    "vllm": (
        usage(90, 50, prompt_tokens_details={"cached_tokens": 64}, completion_tokens_details={"reasoning_tokens": 9})
        | {
            "metrics": {
                "time_to_first_token_ms": 250,
                "generation_time_ms": 500,
                "speculative_decoding": {"num_draft_tokens": 40, "num_accepted_draft_tokens": 30},
            }
        },
        Usage(90, 50, 64, 9, 40, 30),
        100,
    ),
    "llama-server": (
        {
            "timings": {
                "prompt_n": 26,
                "cache_n": 64,
                "predicted_n": 50,
                "predicted_ms": 2000,
                "draft_n": 40,
                "draft_n_accepted": 0,
            }
        },
        Usage(90, 50, 64, None, 40, 0),
        25,
    ),
    "sglang": (
        usage(90, 50, reasoning_tokens=9, prompt_tokens_details=None)
        | {"sglext": {"spec_tokens_details": {"spec_num_proposed_drafts": 40, "spec_num_correct_drafts": 30}}},
        Usage(90, 50, None, 9, 40, 30),
        None,
    ),
    "lm-studio": (
        usage(90, 50)
        | {"stats": {"tokens_per_second": 51.5, "total_draft_tokens_count": 40, "accepted_draft_tokens_count": 30}},
        Usage(90, 50, None, None, 40, 30),
        51.5,
    ),
    "unknown": (usage(0, 0), Usage(), None),
}


@pytest.mark.parametrize("runtime", FIGURES)
def test_figures_after_the_finish_are_read_and_missing_ones_stay_unknown(runtime):
    last, expected, speed = FIGURES[runtime]
    reply = ask(stand_in(runtime, sse(delta(content="Hello."), delta("stop"), last)))
    assert reply.usage == expected
    assert speed is None or reply.timing.tokens_per_second == speed


def test_progress_names_what_the_model_is_doing():
    seen = []

    async def work(client):
        chat = client.conversation()
        chat.add_user("Go.")
        return await chat.ask(on_progress=lambda pieces, activity: seen.append((pieces > 0, activity)))

    with stand_in("vllm", say(call("write", text="x"))) as server:
        with_client(server, work)
    assert seen[0] == (True, "write")


VALUES = st.recursive(
    st.text(max_size=20), lambda inner: st.dictionaries(st.text(max_size=3), inner, max_size=3), max_leaves=5
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.text(),
    st.text(),
    st.lists(st.dictionaries(st.text(max_size=3), VALUES, max_size=3), max_size=3),
    st.integers(1, 9),
)
def test_what_is_served_is_what_is_read(content, reasoning, arguments, piece):
    calls = tuple(
        ToolCall(f"id{n}", "read", json.dumps(value, ensure_ascii=False)) for n, value in enumerate(arguments)
    )
    stream = Stream()
    stream.feed(b"".join(reply_events(Reply(content, reasoning, calls), "m", piece)))
    assert ("".join(stream.content), "".join(stream.reasoning)) == (content, reasoning)
    assert stream.calls.calls("", cut_off=False) == calls
