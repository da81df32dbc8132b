"""Every exchange captured from a real server, replayed to the client."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.servers import TOOLS, ask, check_up, discover, kinds, stand_in

from playproof.demo.script import Raw
from playproof.demo.server import ScriptedServer
from playproof.models.settings import ChatError
from playproof.models.stream import Stream

WIRE = Path(__file__).parent / "wire"
OLD, NEW, OLLAMA = "llama-server-b9222", "llama-server-b11549", "ollama"
LS = [("bash", {"command": "ls"})]

# The calls, then the tokens in, out and cached.
CALLS = {
    f"{OLD}/tool-call": (LS, 368, 19, 42),
    f"{NEW}/tool-call": (LS, 368, 19, 42),
    f"{OLLAMA}/tool-call": (LS, 304, 19, None),
    f"{OLD}/tool-call-nonstream": (LS, 368, 19, 0),
    f"{NEW}/tool-call-nonstream": (LS, 368, 19, 31),
    f"{OLLAMA}/tool-call-nonstream": (LS, 304, 19, None),
    f"{OLLAMA}/tool-result-followup": (LS, 340, 18, None),
    f"{OLD}/tool-call-read": ([("read", {"path": "game.py"})], 367, 20, 352),
    f"{NEW}/tool-call-read": ([("read", {"path": "game.py"})], 367, 20, 352),
    f"{NEW}/tool-call-parallel": ([("read", {"path": "a.py"}), ("read", {"path": "b.py"})], 369, 40, 352),
    f"{NEW}/reasoning-tool-call": ([("bash", {"command": "wc -l game.py"})], 399, 104, 0),
    f"{OLD}/tool-call-edit": (
        [("edit", {"path": "game.py", "oldText": "lives = 3", "newText": "lives = 5"})],
        381,
        42,
        352,
    ),
    f"{NEW}/tool-call-edit": (
        [("edit", {"path": "game.py", "oldText": "'lives = 3'", "newText": "'lives = 5'"})],
        381,
        43,
        352,
    ),
}
TEXTS = {
    **{f"{server}/plain-reply": "Hello, how are you?" for server in (OLD, NEW, OLLAMA)},
    f"{NEW}/tool-result-followup": "The command `ls` executed",
}
# The calls that were begun, and the field of the reasoning.
CUT_OFF = {
    f"{OLD}/length-truncated-tool-call": (["write"], ""),
    f"{NEW}/length-truncated-tool-call": (["write"], ""),
    f"{OLLAMA}/length-truncated-tool-call": ([], ""),
    f"{NEW}/reasoning-length-truncated": ([], "reasoning_content"),
    f"{OLLAMA}/reasoning-length-truncated": ([], "reasoning"),
}
FAILURES = {
    **{f"{server}/context-overflow": ("context_overflow", 4096) for server in (OLD, NEW, OLLAMA)},
    **{f"{server}/history-invalid-json-arguments": ("history", None) for server in (OLD, NEW, OLLAMA)},
    f"{OLLAMA}/model-without-tools": ("no_tools", None),
}
WRITE, DROPPED = f"{NEW}/tool-call-write", f"{OLLAMA}/tool-call-dropped-empty-reply"
LEAKED = f"{OLD}/stock-template-unparsed-tool-call"


def page(name):
    return json.loads((WIRE / f"{name}.json").read_text())


def serving(name):
    [path] = WIRE.glob(f"{name}.response-*")
    content_type = "application/json" if path.suffix == ".json" else "text/event-stream"
    response = Raw(path.read_bytes(), int(path.stem[-3:]), content_type)
    return stand_in("ollama" if name.startswith(OLLAMA) else "llama-server", response, context=4096)


def replay(name, server=None):
    request = page(f"{name}.request")
    prompt = next(message["content"] for message in request["messages"] if message["role"] == "user")
    tools = TOOLS if "tools" in request else []
    return ask(server or serving(name), prompt=prompt, max_tokens=request["max_tokens"], tools=tools)


def test_no_capture_is_left_out():
    captured = {f"{path.parent.name}/{path.name.split('.')[0]}" for path in WIRE.glob("*/*.response-*")}
    assert captured == {*CALLS, *TEXTS, *CUT_OFF, *FAILURES, WRITE, DROPPED, LEAKED}


@pytest.mark.parametrize("name", CALLS)
def test_calls_and_counts(name):
    reply = replay(name)
    calls = [(call.name, json.loads(call.arguments)) for call in reply.calls]
    assert (calls, reply.usage.tokens_in, reply.usage.tokens_out, reply.usage.cached) == CALLS[name]
    assert (reply.cut_off, reply.unparsed, reply.leaked, reply.faults) == (None, None, None, ())


@pytest.mark.parametrize("name", TEXTS)
def test_plain_answers(name):
    reply = replay(name)
    assert reply.content.startswith(TEXTS[name])
    assert (reply.calls, reply.unparsed, reply.faults) == ((), None, ())


@pytest.mark.parametrize("name", CUT_OFF)
def test_cut_off_answers(name):
    reply = replay(name)
    assert (reply.cut_off, reply.unparsed, reply.faults) == ("tokens", None, ())
    assert ([call.name for call in reply.calls], reply.reasoning_field) == CUT_OFF[name]


@pytest.mark.parametrize("name", FAILURES)
def test_failures_are_the_setups_and_are_not_retried(name):
    server = serving(name)
    with pytest.raises(ChatError) as raised:
        replay(name, server)
    failure = raised.value.failure
    assert (failure.kind, failure.context) == FAILURES[name]
    assert failure.blame == "setup"
    assert len(server.requests) == 1


def test_a_written_file_keeps_its_indentation():
    assert "while True:\n    guess = " in json.loads(replay(WRITE).calls[0].arguments)["content"]


def test_an_empty_reply_that_cost_tokens_is_a_dropped_call():
    reply = replay(DROPPED)
    assert "dropped" in reply.unparsed
    assert reply.tokens_spent == 123


def test_the_stock_template_leaks_a_well_formed_call():
    reply = replay(LEAKED)
    assert (reply.calls, reply.leaked, kinds(reply)) == ((), "hermes", ["leaked_call"])


def test_speed_is_llama_servers_own_and_unknown_for_a_call_that_came_whole():
    assert replay(f"{NEW}/tool-call-nonstream").timing.tokens_per_second == pytest.approx(11.25, abs=0.01)
    whole = replay(f"{OLLAMA}/tool-call").timing
    assert (whole.first_token, whole.tokens_per_second) == (None, None)


def llama_server(build, props="get-props"):
    pages = {"/v1/models": page(f"{build}/get-v1-models"), "/props": page(f"{build}/{props}")}
    return ScriptedServer({}, pages=pages)


@pytest.mark.parametrize(("build", "version"), [(OLD, "b1-3c585b3"), (NEW, "b0-unknown")])
def test_llama_servers_pages(build, version):
    info = discover(llama_server(build))
    assert (info.runtime, info.version, info.model) == ("llama-server", version, "smollm3-3b")
    assert (info.weights, info.quantisation, info.context, info.slots) == ("smollm3-3b-q4_0.gguf", "Q4_0", 4096, 1)
    assert info.supports_tools
    assert (info.default_sampling["min_p"], info.default_sampling["top_k"]) == (0.05, 40)


def test_the_stock_templates_page_stops_a_native_run_only():
    [fault] = check_up(llama_server(OLD, "stock-template-get-props")).fatal
    assert "--chat-template-file" in fault.cure
    assert not check_up(llama_server(OLD, "stock-template-get-props"), native_tools=False, probe=False).fatal


def test_ollamas_pages():
    routes = {"/v1/models": "get-v1-models", "/api/version": "get-api-version", "/api/tags": "get-api-tags"}
    pages = {route: page(f"{OLLAMA}/{name}") for route, name in routes.items()}
    info = discover(ScriptedServer({}, pages=pages), model="smollm3-3b")
    assert (info.runtime, info.version, info.model) == ("ollama", "0.24.0", "smollm3-3b:latest")
    assert (info.weights, info.quantisation, info.context) == ("sha256:ba8986b21d60", "Q4_0", None)


def read(pieces):
    stream = Stream()
    for piece in pieces:
        stream.feed(piece)
    stream.close()
    calls = stream.calls.calls("", cut_off=False)
    return stream.content, stream.reasoning, calls, stream.finish, stream.figures, stream.damaged


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(sorted(WIRE.glob("*/*.response-200.*"))), st.integers(1, 700), st.sampled_from([b"\n", b"\r\n"]))
def test_packet_boundaries_and_line_endings_change_nothing(path, size, newline):
    body = path.read_bytes()
    sent = body.replace(b"\n", newline)
    assert read(sent[start : start + size] for start in range(0, len(sent), size)) == read([body])
