"""What is sent: each server's spelling, and a history that every server takes back."""

import json
from itertools import pairwise

import pytest
from support.servers import TOOLS, ask, converse, delta, kinds, sse, stand_in, with_client

from playproof.demo.script import call, in_order, refuse, say
from playproof.errors import UsageError
from playproof.models.dialects import request_fields
from playproof.models.settings import ChatError, Settings, default_patience, parse_mode, parse_sampling, read_api_key
from playproof.records.chat import Reply, ServerInfo, ToolCall

KWARGS = "chat_template_kwargs"
ON, OFF = {"enable_thinking": True}, {"enable_thinking": False}
LOW, NONE = {"reasoning_effort": "low"}, {"reasoning_effort": "none"}
SPEC = {"return_spec_tokens_details": True}
MODES = {
    "llama-server": ({KWARGS: OFF}, {KWARGS: ON}, {KWARGS: ON | LOW}),
    "vllm": ({KWARGS: OFF}, {KWARGS: ON}, {KWARGS: ON} | LOW),
    "sglang": ({KWARGS: OFF} | SPEC, {KWARGS: ON} | SPEC, {KWARGS: ON} | LOW | SPEC),
    "ollama": (NONE, {}, LOW),
    "openai": (NONE, {"reasoning_effort": "medium"}, LOW),
    "openrouter": (
        {"reasoning": {"enabled": False}},
        {"reasoning": {"enabled": True}},
        {"reasoning": {"effort": "low"}},
    ),
    "lm-studio": ({KWARGS: OFF} | NONE, {KWARGS: ON}, {KWARGS: ON | LOW} | LOW),
}


def sent(server, rounds=1, **options):
    converse(server, rounds, **options)
    return server.requests[-1].turn.body


@pytest.mark.parametrize("runtime", MODES)
def test_modes_are_spelt_for_each_server(runtime):
    spelt = [request_fields(Settings(mode=mode), ServerInfo(runtime)) for mode in ("instruct", "thinking", "think:low")]
    assert tuple(spelt) == MODES[runtime]


def test_deepseeks_switch_has_another_name():
    fields = request_fields(Settings(mode="thinking"), ServerInfo("vllm", "DeepSeek-V3.2"))
    assert fields[KWARGS]["thinking"] is True


def test_nothing_is_sent_that_the_user_did_not_set():
    body = sent(stand_in("vllm"))
    assert set(body) == {"model", "messages", "tools", "seed", "max_tokens", "stream", "stream_options"}
    assert set(body["tools"][0]["function"]) == {"name", "description", "parameters"}
    assert "tools" not in sent(stand_in("vllm"), tools=[])


@pytest.mark.parametrize(("runtime", "field"), [("vllm", "repetition_penalty"), ("llama-server", "repeat_penalty")])
def test_sampling_is_spelt_for_each_server(runtime, field):
    given = {"repeat-penalty": "1.1", "top_k": "20", "template.preserve_thinking": "true", "extra.a.b": '["x"]'}
    body = sent(stand_in(runtime), mode="instruct", sampling=parse_sampling(given))
    assert (body[field], body["top_k"], body["a"]) == (1.1, 20, {"b": ["x"]})
    assert body[KWARGS] == OFF | {"preserve_thinking": True}


def test_fields_that_a_strict_server_refuses_are_left_out_if_they_were_ours():
    def player(turn):
        if unknown := turn.body.keys() & {KWARGS, "seed", "stream_options", "top_k"}:
            return refuse(400, f"Unrecognized request argument supplied: {min(unknown)}")
        if "max_tokens" in turn.body:
            return refuse(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return say("Hello.")

    body = sent(stand_in("unknown", player), mode="think:low")
    assert (body["max_completion_tokens"], body["reasoning_effort"]) == (4000, "low")
    with pytest.raises(ChatError, match="top_k"):
        ask(stand_in("unknown", player), sampling={"top_k": 20})


@pytest.mark.parametrize("arguments", ['{"path": "a', "[1]", '"text"', '{"a": NaN}', '{"a": "\\ud800"}', "[" * 5000])
def test_broken_arguments_stay_in_the_reply_and_out_of_the_history(arguments):
    server = stand_in("llama-server", say(ToolCall("", "read", arguments)))
    assert converse(server, 2)[0].calls[0].arguments == arguments
    assert server.requests[1].turn.messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    ("name", "sent_back"), [("", "unnamed"), ("read<|channel|>json", "read__channel__json"), ("é" * 99, "_" * 64)]
)
def test_a_name_that_servers_would_refuse_stays_in_the_reply_and_out_of_the_history(name, sent_back):
    server = stand_in("vllm", say(call(name, path="a")))
    assert converse(server, 2)[0].calls[0].name == name
    assert server.requests[1].turn.messages[2]["tool_calls"][0]["function"]["name"] == sent_back


@pytest.mark.parametrize(
    ("refusal", "roles"),
    [
        (None, "user assistant tool user"),
        (refuse(400, "Unexpected role 'user' after role 'tool'"), "user assistant tool assistant user"),
        (
            refuse(500, "Jinja Exception: After the optional system message, conversation roles must alternate"),
            "user assistant tool assistant user",
        ),
    ],
)
def test_a_prompt_after_a_result_gets_an_answer_before_it_where_the_template_needs_one(refusal, roles):
    def roles_of(turn):
        return " ".join(message["role"] for message in turn.messages)

    async def two_phases(client):
        chat = client.conversation(tools=TOOLS)
        for prompt in ("Phase 1.", "Phase 2."):
            chat.add_user(prompt)
            chat.add_reply(reply := await chat.ask())
            chat.add_result(reply.calls[0].id, "Submitted.")

    with stand_in("vllm", lambda turn: ("tool user" in roles_of(turn) and refusal) or say(call("read"))) as server:
        with_client(server, two_phases)
    assert roles_of(server.requests[-1].turn) == roles


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_goes_back_in_the_field_that_it_came_in(field):
    body = sent(stand_in("vllm", sse(delta(**{field: "Hm."}), delta("stop", content="Yes."))), 2)
    assert body["messages"][2] == {"role": "assistant", "content": "Yes.", field: "Hm."}


@pytest.mark.parametrize(
    "text", ["<think>\nHm.\n</think>\n\nYes.", "[THINK]Hm.[/THINK]Yes.", "<|channel>thought\nHm.\n<channel|>Yes."]
)
def test_reasoning_that_came_in_the_text_goes_back_there_in_its_own_tags(text):
    assert sent(stand_in("vllm", say(text)), 2)["messages"][2] == {"role": "assistant", "content": text}


def test_signed_reasoning_goes_back_whole():
    parts = [{"text": "Let "}, {"text": "me."}, {"text": "", "signature": "abc"}]
    events = [delta(reasoning_details=[{"type": "reasoning.text", "index": 0, **part}]) for part in parts]
    body = sent(stand_in("unknown", sse(*events, delta("stop", content="Yes."))), 2)
    assert body["messages"][2]["reasoning_details"] == [
        {"type": "reasoning.text", "index": 0, "text": "Let me.", "signature": "abc"}
    ]


def test_each_request_begins_with_the_one_before_and_has_no_empty_turn():
    server = stand_in("vllm", in_order(call("read"), "Hm.", Reply(), Reply(unparsed="x"), call("edit")))
    converse(server, 6)
    histories = [served.turn.messages for served in server.requests]
    for before, after in pairwise(histories):
        assert json.dumps(after).startswith(json.dumps(before)[:-1])
    assert all(message["content"] or message["tool_calls"] for message in histories[-1])


def test_an_ignored_mode_is_flagged_during_a_run():
    assert kinds(ask(stand_in("vllm", say("Yes.", reasoning="Hm.")), mode="instruct")) == ["mode_ignored"]
    assert [kinds(reply) for reply in converse(stand_in("vllm"), 3, mode="thinking")] == [[], [], ["mode_ignored"]]
    thinks_once = in_order(say("Yes.", reasoning="Hm."), "Yes.")
    assert not any(reply.faults for reply in converse(stand_in("vllm", thinks_once), 5, mode="thinking"))


def test_a_change_of_provider_is_flagged():
    answers = [sse(delta("stop", content="Yes.") | {"model": "m", "provider": name}) for name in "AB"]
    assert kinds(converse(stand_in("unknown", in_order(*answers)), 2)[1]) == ["provider_changed"]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"temprature": "1"}, "Did you mean temperature"),
        ({"temperature": "0,7"}, "must be a number"),
        ({"temperature": "nan"}, "must be a number"),
        ({"top_p": "95"}, "from 0 to 1"),
        ({"top_k": "1.5"}, "whole number"),
        ({"top_k": True}, "whole number"),
        ({"max_tokens": "9"}, "--max-tokens"),
        ({"extra.messages": "x"}, "can't be set"),
        ({"extra.provider": "{only:[name]}"}, "not valid JSON"),
    ],
)
def test_wrong_sampling_is_explained(given, said):
    with pytest.raises(UsageError, match=said):
        parse_sampling(given)


def test_the_same_sampling_is_the_same_however_it_is_written():
    from_file = parse_sampling({"temperature": 1, "template": {"preserve_thinking": True}})
    assert repr(from_file) == repr(parse_sampling({"template.preserve_thinking": "True", "Temp": "1.0"}))


@pytest.mark.parametrize(("text", "value"), [("1e-5", 1e-5), ("2.", 2.0), ("+3", 3), (" 0.5", 0.5), ("nan", "nan")])
def test_a_free_value_that_reads_as_a_number_is_sent_as_one(text, value):
    assert repr(parse_sampling({"extra.x": text})["extra.x"]) == repr(value)


def test_modes_are_checked():
    assert parse_mode(" Think:Medium") == "think:medium"
    with pytest.raises(UsageError, match="instruct, thinking or think:LEVEL"):
        parse_mode("think")


def test_a_key_pasted_in_place_of_its_variable_is_not_repeated(monkeypatch):
    with pytest.raises(UsageError) as raised:
        read_api_key("sk-0123456789")
    assert "0123456789" not in str(raised.value)
    monkeypatch.setenv("MY_KEY", "abc\r\n")
    assert read_api_key("MY_KEY") == "abc"


def test_patience_can_be_set_in_the_environment(monkeypatch):
    monkeypatch.setenv("PLAYPROOF_IDLE_SECONDS", "5")
    assert default_patience().idle == 5
    monkeypatch.setenv("PLAYPROOF_OUTAGE_SECONDS", "soon")
    with pytest.raises(UsageError, match="PLAYPROOF_OUTAGE_SECONDS"):
        default_patience()
