"""Fitting answers into the window, and noticing when it overflows or is silently cut."""

import json

import pytest
from msgspec.structs import replace
from support.servers import ask, converse, delta, kinds, sse, stand_in, usage

from playproof.demo.script import Raw, call, refuse, say
from playproof.models.settings import ChatError
from playproof.records.chat import ToolCall, Usage

OVERFLOWS = [
    (
        "vllm",
        8192,
        "This model's maximum context length is 8192 tokens. However, you requested 0 output tokens "
        "and your prompt contains at least 8193 input tokens",
    ),
    ("vllm", 8192, "You passed 8193 input tokens. However, the model's context length is only 8192 tokens"),
    (
        "vllm",
        8192,
        "'max_tokens' is too large: 100. "
        "This model's maximum context length is 8192 tokens and your request has 8190 input tokens",
    ),
    ("vllm", None, "max_tokens must be at least 1, got -53."),
    ("vllm", 8192, "The decoder prompt (length 9000) is longer than the maximum model length of 8192."),
    ("llama-server", 8192, "request (9060 tokens) exceeds the available context size (8192 tokens), try increasing it"),
    (
        "lm-studio",
        8192,
        "Trying to keep the first 10136 tokens when context the overflows. "
        "However, the model is loaded with context length of only 8192 tokens",
    ),
    (
        "lm-studio",
        8192,
        "The number of tokens to keep from the initial prompt is greater than the context length "
        "(n_keep: 9000 >= n_ctx: 8192)",
    ),
    ("lm-studio", 32768, "Context size has been exceeded."),
    ("sglang", 8192, "The input (9000 tokens) is longer than the model's context length (8192 tokens)."),
    ("sglang", 8192, "Requested token count exceeds the model's maximum context length of 8192 tokens."),
    ("sglang", 8192, "Input length (9000 tokens) exceeds the maximum allowed length (8192 tokens)."),
    ("unknown", None, "Your input exceeds the context window of this model."),
    ("unknown", 200000, "prompt is too long: 213462 tokens > 200000 maximum"),
    ("unknown", None, "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)"),
]
LONG_RESULT = "a line of about eight words of output\n" * 60


def failure_of(server, rounds=1, **options):
    with pytest.raises(ChatError) as raised:
        converse(server, rounds, **options)
    return raised.value.failure


def tokens(messages):
    return len(json.dumps(messages)) // 4


def counted(answer, tokens_in, **more):
    return replace(answer, usage=Usage(tokens_in, 10, **more))


@pytest.mark.parametrize(("runtime", "size", "message"), OVERFLOWS)
@pytest.mark.parametrize("in_a_200", [False, True])
def test_an_overflow_is_recognised_with_the_windows_size(runtime, size, message, in_a_200):
    server = stand_in(runtime, sse({"error": {"message": message}}) if in_a_200 else refuse(400, message))
    failure = failure_of(server)
    assert (failure.kind, failure.context) == ("context_overflow", size)
    assert len(server.requests) <= 2


def test_an_overflow_is_recognised_by_its_code():
    assert (
        failure_of(stand_in("unknown", refuse(400, "No.", code="context_length_exceeded"))).kind == "context_overflow"
    )


def strict(window, bytes_a_token=4):
    """Like vLLM, it needs the prompt and the cap together to fit."""

    def player(turn):
        prompt, cap = len(json.dumps(turn.messages)) // bytes_a_token, turn.body.get("max_tokens", 1)
        if prompt + cap > window:
            return refuse(
                400, f"This model's maximum context length is {window} tokens. You requested {cap} output tokens"
            )
        return counted(say(call("read")), prompt)

    return player


def test_the_cap_fits_what_is_left_on_every_turn():
    server = stand_in("vllm", strict(8192), context=8192)
    converse(server, 10, result=LONG_RESULT, max_tokens=200_000)
    assert len(server.requests) == 10
    assert all(8192 - 400 < tokens(s.turn.messages) + s.turn.body["max_tokens"] <= 8192 for s in server.requests)


def test_a_cap_that_turns_out_too_large_is_no_overflow():
    assert (
        len(converse(stand_in("vllm", strict(8192, 2), context=8192), 4, result=LONG_RESULT, max_tokens=200_000)) == 4
    )


def test_a_window_that_only_an_error_reveals_is_learnt():
    server = stand_in("unknown", strict(8192))
    converse(server, 3, max_tokens=200_000)
    assert len(server.requests) == 4


def test_a_hosted_limit_on_the_answer_is_learnt():
    too_large = refuse(400, "max_tokens is too large: 200000. This model supports at most 16384 completion tokens")
    server = stand_in("unknown", lambda turn: too_large if turn.body.get("max_tokens", 0) > 16384 else say("Hello."))
    converse(server, 2, max_tokens=200_000)
    ask_with = [served.turn.body.get("max_tokens") for served in server.requests]
    assert ask_with == [200_000, None, None]


def test_a_window_that_fills_during_the_answer_is_told_from_the_cap():
    server = stand_in("llama-server", sse(delta(content="So"), delta("length"), usage(4000, 96)), context=4096)
    assert ask(server, max_tokens=1000).cut_off == "context"


def test_an_answer_cut_by_our_own_overestimate_is_asked_for_again():
    def player(turn):
        cap = turn.body["max_tokens"]
        return sse(delta(content="So"), delta("length" if cap < 4000 else "stop"), usage(3500, min(cap, 4000)))

    reply = ask(stand_in("vllm", player, context=8192), prompt="extraordinarily " * 1000, max_tokens=200_000)
    assert reply.cut_off is None


def truncating(window):
    """Like Ollama, it drops the oldest messages after the system prompt until the rest fits."""

    def player(turn):
        messages = turn.messages
        while tokens(messages) > window:
            del messages[1]
        return counted(say(call("read")), tokens(messages))

    return player


@pytest.mark.parametrize("runtime", ["ollama", "lm-studio", "unknown"])
def test_silent_truncation_gives_no_answer_from_the_first_request_that_it_touches(runtime):
    server = stand_in(runtime, truncating(4096), context=4096)
    failure = failure_of(server, 20, prompt=LONG_RESULT * 2, result=LONG_RESULT)
    assert (failure.kind, failure.blame) == ("truncated" if runtime == "unknown" else "context_overflow", "setup")
    assert [tokens(served.turn.messages) > 4096 for served in server.requests[-2:]] == [False, True]


def test_truncation_far_below_the_declared_window_is_the_setups_and_names_the_cure():
    failure = failure_of(stand_in("ollama", truncating(4096), context=131072), 20, result=LONG_RESULT)
    assert failure.kind == "truncated"
    assert "OLLAMA_CONTEXT_LENGTH" in failure.cure


def test_a_template_that_drops_earlier_reasoning_is_no_truncation():
    def player(turn):
        last_user = max(n for n, message in enumerate(turn.messages) if message["role"] == "user")
        shown = [m | {"reasoning_content": ""} if n < last_user else m for n, m in enumerate(turn.messages)]
        answer = say("Done." if turn.round % 3 == 2 else call("read"), reasoning="let me think " * 300)
        return replace(answer, usage=Usage(tokens(shown), 980))

    replies = converse(stand_in("ollama", player), 9, prompt=LONG_RESULT * 3)
    assert replies[3].usage.tokens_in < replies[2].usage.tokens_in


def test_broken_arguments_that_the_history_leaves_out_are_no_truncation():
    def player(turn):
        return counted(say(ToolCall("", "write", '{"text": "' + LONG_RESULT)), tokens(turn.messages))

    assert [kinds(reply) for reply in converse(stand_in("vllm", player), 3, prompt=LONG_RESULT * 3)] == [[], [], []]


def test_a_template_that_drops_the_text_before_a_stray_closing_tag_is_no_truncation():
    def player(turn):
        shown = [message | {"content": message["content"].split("</think>")[-1]} for message in turn.messages]
        return counted(say(f"{LONG_RESULT}</think>Done."), tokens(shown))

    assert len(converse(stand_in("llama-server", player), 3, prompt=LONG_RESULT * 3)) == 3


def test_a_nearly_full_prompt_may_shrink_on_a_server_that_never_truncates():
    def player(turn):
        return replace(
            say(call("read"), reasoning="let me think " * 300), usage=Usage([6000, 7000, 6900][turn.round], 900)
        )

    assert len(converse(stand_in("vllm", player, context=8192), 3)) == 3


def test_made_up_counts_are_no_truncation():
    replies = converse(stand_in("unknown", counted(say(call("read")), 100)), 3, result=LONG_RESULT)
    assert kinds(replies[2]) == ["wrong_counts"]


def test_a_lost_task_in_a_full_ollama_window_is_an_overflow():
    server = stand_in("ollama", refuse(500, "no user query found in messages"), context=4096)
    assert failure_of(server, prompt=LONG_RESULT * 9).kind == "context_overflow"


@pytest.mark.parametrize("response", [sse(delta("stop"), usage(5000, 1)), sse(delta("stop")), Raw(b"")])
def test_lm_studios_empty_answer_to_a_long_prompt_is_an_overflow(response):
    assert failure_of(stand_in("lm-studio", response, context=4096), prompt=LONG_RESULT * 9).kind == "context_overflow"


def test_cache_misses_are_recorded():
    def player(turn):
        return counted(say(call("read")), tokens(turn.messages), cached=0 if turn.round == 2 else 550)

    replies = converse(stand_in("llama-server", player), 4, prompt=LONG_RESULT)
    assert [kinds(reply) for reply in replies] == [[], [], ["cache_miss"], []]
