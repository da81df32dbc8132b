"""Calls that arrive as text."""

import pytest
from support.servers import ask, converse, kinds, stand_in

from playproof.demo.script import call, in_order, say
from playproof.models.leaks import find_leak
from playproof.models.settings import ChatError

HERMES = '<tool_call>\n{"name": "read", "arguments": {"path": "a.py"}}\n</tool_call>'
XML = "<function=read>\n<parameter=path>\na.py\n</parameter>\n</function>"
LLAMA = '{"name": "read", "parameters": {"path": "a.py"}}'
WELL_FORMED = [
    ("hermes", HERMES),
    ("hermes", f"I will read it.\n\n{HERMES}\nThen I will edit it."),
    ("qwen-xml", f"<tool_call>\n{XML}\n</tool_call>"),
    ("qwen-xml", XML),
    ("qwen-xml", "<function=read>\n</function>"),
    ("glm", "<tool_call>read<arg_key>path</arg_key><arg_value>a.py</arg_value></tool_call>"),
    ("glm", "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>a.py</arg_value>\n</tool_call>"),
    ("mistral", '[TOOL_CALLS]read[ARGS]{"path": "a.py"}'),
    ("mistral", '[TOOL_CALLS] [{"name": "read", "arguments": {"path": "a.py"}}]'),
    ("lm-studio", '[TOOL_REQUEST]{"name": "read", "arguments": {"path": "a.py"}}[END_TOOL_REQUEST]'),
    ("gemma", '<|tool_call>call:read{path:<|"|>a.py<|"|>}<tool_call|>'),
    ("gemma", "call:read{path:a.py}"),
    ("harmony", '<|channel|>commentary to=functions.read <|constrain|>json<|message|>{"path": "a.py"}<|call|>'),
    ("harmony", ' to=functions.read<|channel|>analysis<|message|>{"path": "a.py"}<|call|>'),
    ("harmony", 'commentary to=functions.read json{"path": "a.py"}'),
    ("llama", f"<|python_tag|>{LLAMA}"),
    ("llama", f"{LLAMA}; {LLAMA}"),
    ("pythonic", "[read(path='a.py')]"),
    ("kimi", '<|tool_call_begin|>functions.read:0<|tool_call_argument_begin|>{"path": "a.py"}<|tool_call_end|>'),
    ("invoke", '<minimax:tool_call><invoke name="read"><parameter name="path">a.py</parameter></invoke>'),
]
MALFORMED = [
    '{"name": "read", "arguments": {"path": "a.py"}}',
    "<tool_call>\nint score = 0;\nvoid AppInit() {}\n</tool_call>",
    '<tool_call>\n{"name": "read", "arguments": {"path": "a.py"\n</tool_call>',
    '<tool_call>\n{"name": "fly", "arguments": {}}\n</tool_call>',
    "<function=read>\n<parameter=path>\na.py",
    '[TOOL_CALLS]read[ARGS]{"path": ',
    f"Here is the call:\n```json\n{LLAMA}\n```",
]
PROSE = [
    "I will call read next, with the path a.py.",
    '```python\ndata = [read(path) for path in paths]\nuser = {"name": "Ann", "arguments": {}}\n```',
    '{"name": "Ann", "parameters": {}}',
    "Recall: read{1} is a typo. List<function> items;",
]


@pytest.mark.parametrize(("syntax", "text"), WELL_FORMED)
@pytest.mark.parametrize("place", ["content", "reasoning"])
def test_a_well_formed_leak_is_named_never_run_and_held_against_the_server(syntax, text, place):
    reply = ask(stand_in("sglang", say(text) if place == "content" else say(reasoning=text)))
    assert (reply.calls, reply.leaked, kinds(reply)) == ((), syntax, ["leaked_call"])
    assert "--tool-call-parser" in reply.faults[0].cure


@pytest.mark.parametrize("text", MALFORMED)
def test_a_malformed_leak_is_the_models(text):
    reply = ask(stand_in("sglang", say(text)))
    assert reply.leaked
    assert not reply.faults


@pytest.mark.parametrize("text", PROSE)
def test_prose_and_code_are_no_leak(text):
    assert find_leak(text, ["read"]) is None


def test_nothing_leaks_beside_a_parsed_call_or_without_tools():
    assert ask(stand_in("vllm", say(call("read"), reasoning=HERMES))).leaked is None
    assert ask(stand_in("vllm", say(HERMES)), tools=[]).leaked is None


def test_a_call_drafted_in_the_reasoning_is_not_the_servers_fault():
    assert not ask(stand_in("vllm", say("I am done.", reasoning=HERMES))).faults


def test_a_server_that_never_parses_ends_the_trial_before_the_model_is_called_looping():
    server = stand_in("sglang", say(HERMES))
    with pytest.raises(ChatError) as raised:
        converse(server, 10)
    assert (raised.value.failure.kind, raised.value.failure.blame, len(server.requests)) == ("no_tools", "setup", 10)
    assert len(converse(stand_in("sglang", in_order(call("read"), HERMES)), 12)) == 12
