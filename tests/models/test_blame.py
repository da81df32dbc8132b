"""Whose fault each error is, and what is done about it."""

import json

import pytest
from msgspec.structs import replace
from support.servers import (
    QUICK,
    ask,
    converse,
    delta,
    fragment,
    kinds,
    listing,
    pages_of,
    sse,
    stand_in,
    usage,
    with_client,
)

from playproof.demo.mishaps import PASSING, at_round
from playproof.demo.script import Raw, call, refuse, say
from playproof.errors import PlayproofError
from playproof.models.blame import classify, error_text
from playproof.models.settings import ChatError

UNPARSABLE = [
    (500, "Failed to parse input at pos 12: <tool_call>"),
    (500, "The model produced output that does not match the expected peg-native format"),
    (400, "Engine protocol predict stream returned an error: output does not match the expected peg-gemma4 format"),
    (500, "Invalid diff: now finding less tool calls!"),
    (500, 'error parsing tool call: raw=\'{"text":"context length exceeded, rate limit"}]\', err=invalid character'),
    (500, "failed to parse JSON: unexpected end of JSON input"),
    (500, "failed to parse XML: EOF"),
    (500, "XML syntax error on line 3: element <parameter> closed by </function>"),
    (500, "expected element type <function> but have <parameter>"),
    (500, "invalid character 'c' looking for beginning of value"),
    (500, "glm tool call parsing failed"),
    (500, "prediction aborted, token repeat limit reached"),
    (500, 'unexpected tokens remaining in message header: ["commentary"]'),
    (500, "Unexpected token 12606 while expecting start token 200006"),
    (400, "Unknown role: assistantassistant"),
    (400, "channel marker present but no channel value found in header"),
    (500, "Failed to parse reasoning content"),
    (400, "Failed to parse tool call: Expected one of <function=, but got read"),
    (400, "Failed to call a function. Please adjust your prompt."),
]
SETUPS = [
    ("history", 500, "Failed to parse tool call arguments as JSON: [json.exception.parse_error.101] parse error"),
    ("history", 400, "invalid tool call arguments"),
    ("history", 400, "Assistant tool call function.arguments must be valid JSON"),
    ("history", 400, "Assistant tool call function.arguments must be a JSON object"),
    ("history", 400, "Unterminated string starting at: line 1 column 13 (char 12)"),
    ("template", 400, "Error: Jinja Exception: Unexpected reasoning effort high."),
    ("template", 500, "While executing CallExpression at line 9: Jinja Exception: No user query found in messages."),
    ("template", 400, 'Error rendering prompt with jinja template: "Cannot call something that is not a function"'),
    ("template", 400, "Conversation roles must alternate user/assistant/user/assistant/..."),
    ("no_tools", 400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
    ("no_tools", 500, "tools param requires --jinja flag"),
    ("no_tools", 404, "No endpoints found that support tool use."),
    ("mode", 400, '"llama3" does not support thinking'),
    ("shared_cache", 500, "Context size has been exceeded."),
    ("truncated", 500, "no user query found in messages"),
    ("credit", 402, "This request requires more credits, or fewer max_tokens."),
    ("credit", 429, "You exceeded your current quota, please check your plan and billing details."),
    ("memory", 500, "model requires more system memory (20 GiB) than is available (9 GiB)"),
    ("auth", 401, "Nope"),
    ("unknown_model", 404, "model 'qwen' not found"),
    ("unknown_model", 400, "No models loaded. Please load a model in the developer page."),
    ("not_found", 404, "File Not Found"),
    ("refused", 400, "Failed to parse JSON: unexpected character"),
    ("refused", 422, "top_p must be in (0, 1]"),
]
OUTAGES = [
    (503, "Loading model"),
    (503, ""),
    (503, "server busy, please try again. maximum pending requests exceeded"),
    (408, "Timed out"),
    (429, "Request too large on tokens per min (TPM): Limit 30000"),
    (502, "<html><h1>Bad Gateway</h1></html>"),
    (500, "Internal Server Error"),
    (500, "model runner has unexpectedly stopped, this may be due to resource limitations"),
    (500, "Post http://127.0.0.1/completion: context deadline exceeded"),
    (400, "The model has crashed without additional information. (Exit code: 1)"),
    (400, "Model unloaded."),
]
BODIES = {
    "nested": lambda text: {"error": {"message": text, "type": "BadRequestError", "code": 400}},
    "flat": lambda text: {"object": "error", "message": text, "code": 400},
    "text": lambda text: {"error": text},
    "detail": lambda text: {"detail": text},
    "relayed": lambda text: {
        "error": {"message": "Provider returned error", "metadata": {"raw": json.dumps({"message": text})}}
    },
}


def failure_of(server, **options):
    with pytest.raises(ChatError) as raised:
        ask(server, **options)
    return raised.value.failure


def failing_once(response):
    answers = iter([response])
    return lambda turn: next(answers, say("Hello."))


@pytest.mark.parametrize(("status", "message"), UNPARSABLE)
@pytest.mark.parametrize("midstream", [False, True])
def test_unparsable_output_is_the_models_answer_and_is_never_retried(status, message, midstream):
    late = sse(
        delta(content="Writing."), fragment("{", "write", index=0), {"error": {"message": message, "code": status}}
    )
    server = stand_in("llama-server", late if midstream else refuse(status, message))
    reply = ask(server)
    assert message[:20] in reply.unparsed
    assert (reply.calls, reply.content, len(server.requests)) == ((), "Writing." if midstream else "", 1)


@pytest.mark.parametrize(("kind", "status", "message"), SETUPS)
def test_a_wrong_setup_stops_at_once(kind, status, message):
    server = stand_in("llama-server", refuse(status, message))
    failure = failure_of(server)
    assert (failure.kind, failure.blame, len(server.requests)) == (kind, "setup", 1)
    assert message[:20] in failure.message


@pytest.mark.parametrize(("status", "message"), OUTAGES)
def test_an_outage_is_retried_and_if_it_lasts_is_the_servers(status, message):
    response = Raw(message.encode(), status, "text/plain")
    assert ask(stand_in("vllm", failing_once(response))).content == "Hello."
    assert failure_of(stand_in("vllm", response)).blame == "server"


@pytest.mark.parametrize("shape", BODIES)
@pytest.mark.parametrize("carrier", ["status", "200", "event"])
def test_every_shape_of_error_is_read(shape, carrier):
    body = BODIES[shape]("This model does not support tools")
    response = sse(body) if carrier == "event" else Raw(json.dumps(body).encode(), 400 if carrier == "status" else 200)
    assert failure_of(stand_in("unknown", response)).kind == "no_tools"


def test_broken_arguments_are_the_models_once_its_output_has_begun():
    error = {"error": {"code": 500, "message": "Failed to parse tool call arguments as JSON"}}
    assert ask(stand_in("llama-server", sse(fragment('{"a', "write", index=0), error, done=False))).unparsed


BEGUN = [delta(content="Half"), fragment('{"path": "a"}', "read", index=0, id="x")]
BROKEN_STREAMS = {
    "llama-server: an error and no end": sse(*BEGUN, {"error": {"code": 500, "message": "Compute error."}}, done=False),
    "llama-server: an error line": sse(*BEGUN, b'error: {"code":500,"message":"Compute error."}\n\n', done=False),
    "vllm: an error, then the end": sse(*BEGUN, {"error": {"message": "EngineCore encountered an issue"}}),
    "sglang: abort": sse(*BEGUN, delta("abort")),
    "openrouter: an error beside a finish": sse(*BEGUN, delta("error") | {"error": {"code": 502, "message": "Gone"}}),
    "an error after the finish": sse(*BEGUN, delta("tool_calls"), {"error": "Gone"}),
    "the end with no finish": sse(*BEGUN),
    "a mangled chunk": sse(*BEGUN, b'data: {"choices": [{"del\n\n', delta("stop")),
    "a web page": Raw(b"<html>Sign in</html>", content_type="text/html"),
    "nothing": Raw(b""),
}


@pytest.mark.parametrize("name", BROKEN_STREAMS)
def test_a_stream_that_fails_is_no_answer(name):
    reply = ask(stand_in("vllm", failing_once(BROKEN_STREAMS[name])))
    assert (reply.content, reply.calls) == ("Hello.", ())


@pytest.mark.parametrize("mishap", PASSING)
def test_each_injected_fault_is_retried_with_the_same_request_and_reported(mishap):
    server, retried = stand_in("vllm", say(call("read", path="a" * 900)), mishaps=at_round(0, mishap, times=2)), []
    reply = ask(server, on_retry=lambda failure, wait: retried.append(failure.blame))
    assert json.loads(reply.calls[0].arguments) == {"path": "a" * 900}
    assert retried == ["server", "server"]
    assert server.requests[0].turn.body == server.requests[2].turn.body


def test_retries_are_bounded():
    server = stand_in("vllm", refuse(500, "Oops"))
    failure_of(server, patience=replace(QUICK, outage=60))
    assert len(server.requests) == QUICK.attempts


def test_retry_after_is_honoured_within_the_bound():
    waits, busy = [], replace(refuse(429, "Slow down"), headers={"Retry-After": "3600"})
    failure_of(stand_in("unknown", busy), on_retry=lambda failure, wait: waits.append(wait))
    assert waits == [QUICK.outage]


def test_a_silent_server_is_given_up_on():
    failure = failure_of(stand_in("vllm", mishaps=lambda turn: "hang"), patience=replace(QUICK, idle=0.05))
    assert (failure.kind, failure.blame) == ("stall", "server")


def ollama_losing_its_error(unstreamed):
    lost = sse(delta(content=""), done=False)
    return stand_in("ollama", lambda turn: lost if turn.body["stream"] else unstreamed)


def test_ollamas_lost_error_is_found_by_asking_unstreamed():
    server = ollama_losing_its_error(refuse(500, "error parsing tool call: raw='ls'"))
    assert "error parsing tool call" in ask(server).unparsed
    assert [(served.turn.body["stream"], served.turn.seed) for served in server.requests] == [(True, 7), (False, 7)]
    assert "stream_options" not in server.requests[1].turn.body


def test_ollamas_guard_against_repetition_is_the_models_failure():
    stopped = Raw(json.dumps({"choices": [{"message": {"content": "=" * 30}, "finish_reason": None}]}).encode())
    assert "repeating" in ask(ollama_losing_its_error(stopped)).unparsed


def test_ollamas_crash_is_the_servers_failure():
    assert failure_of(ollama_losing_its_error(refuse(500, "llama runner process has terminated"))).blame == "server"
    assert kinds(ask(ollama_losing_its_error(say("Hello.")))) == ["asked_again"]


@pytest.mark.parametrize(
    ("events", "dropped"),
    [
        ([delta("stop"), usage(90, 60)], True),
        ([*[delta(reasoning="hm ")] * 20, delta("stop"), usage(90, 80)], True),
        ([*[delta(content="so ")] * 20, delta("stop"), usage(90, 200)], True),
        ([*[delta(reasoning="hm ")] * 20, delta("stop"), usage(90, 23)], False),
        ([delta("stop"), usage(90, 1)], False),
        ([delta("stop"), usage(90, 60, reasoning_tokens=58)], False),
    ],
)
def test_a_call_that_the_server_discards_is_noticed(events, dropped):
    assert (ask(stand_in("ollama", sse(*events))).unparsed is not None) == dropped


def test_a_parser_that_never_works_makes_the_score_suspect():
    replies = converse(stand_in("llama-server", refuse(500, "Failed to parse input at pos 0")), 3)
    assert [kinds(reply) for reply in replies] == [[], [], ["never_parsed"]]


def test_a_server_that_restarts_is_waited_for_unless_it_has_other_weights():
    async def restart(client):
        chat = client.conversation()
        chat.add_user("Go.")
        first.__exit__()
        return await chat.ask(on_retry=lambda failure, wait: second.__enter__())

    first = stand_in("vllm").__enter__()
    second = stand_in("vllm", port=first.port)
    assert with_client(first, restart).content == "Hello."
    first, second = second, stand_in("vllm", port=first.port, pages=listing(owned_by="vllm", root="Qwen/Other"))
    with pytest.raises(ChatError, match="changed during the run") as raised:
        with_client(first, restart)
    second.__exit__()
    assert raised.value.failure.blame == "setup"


def test_a_server_that_is_loading_is_waited_for():
    server = stand_in("llama-server", pages={"/v1/models": refuse(503, "Loading model", type="unavailable_error")})
    with pytest.raises(ChatError, match="Loading model"):
        ask(server)

    class Loading(dict):
        def __getitem__(self, route):
            return (
                self.pop(route) if route != "/v1/models" or asked.append(route) or len(asked) > 2 else refuse(503, "")
            )

    asked, server = [], stand_in("llama-server")
    server.pages = Loading(pages_of("llama-server"))
    assert ask(server).content == "Hello."


KEY = "sk-or/v1+0123456789abcdefghijklmnop"


@pytest.mark.parametrize(
    "response",
    [
        refuse(401, f"Incorrect API key provided: {KEY}."),
        refuse(401, f"Incorrect API key provided: {KEY[:24]}..."),
        refuse(500, "x" * 380 + KEY),
        Raw(json.dumps({"error": f"Bad header Bearer {KEY}"}).replace("/", "\\/").encode(), 400),
        Raw(b"", 302, headers={"Location": f"/login?key={KEY.replace('/', '%2F').replace('+', '%2B')}"}),
        sse({"error": {"message": f"Failed to parse input at pos 0 for {KEY}"}}),
        say(f"Your key is {KEY}", call("write", text=KEY), reasoning=KEY),
    ],
)
def test_the_key_is_sent_and_never_comes_back(response):
    server, seen = stand_in("unknown", response, api_key=KEY), []
    try:
        seen.append(ask(server, api_key=KEY, on_retry=lambda failure, wait: seen.append(failure)))
    except ChatError as error:
        seen.append(error.failure)
    assert server.requests
    assert "0123456789" not in repr(seen)
    assert "[API key]" in repr(seen)


def test_a_wrong_key_is_named_as_the_cause_and_not_repeated():
    with pytest.raises(PlayproofError, match="--api-key-env") as raised:
        ask(stand_in("vllm", api_key="another"), api_key=KEY)
    assert "0123456789" not in str(raised.value)


def test_a_placeholder_key_is_left_alone_in_the_models_code():
    assert ask(stand_in("vllm", say("return none;")), api_key="none").content == "return none;"


def test_a_message_is_one_short_printable_line():
    message = classify(error_text("Oops\n\x1b[2Jat line 3\n" + "x" * 100_000), 500, "vllm").message
    assert message.isprintable()
    assert len(message) < 500
