"""Only evidence against the server stops a run."""

import json

import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from support.servers import check_up, kinds, listing, stand_in

from playproof.cli.main import main
from playproof.demo.script import call, in_order, refuse, say
from playproof.demo.server import pass_probe
from playproof.models import probe
from playproof.records.chat import Reply, ToolCall, Usage

LEAK = f'<tool_call>{{"name": "{probe.TOOL.name}", "arguments": {{"text": "x"}}}}</tool_call>'


def probed(runtime, player, **options):
    return check_up(stand_in(runtime, player, answers_probe=False), **options)


def saving(text):
    return in_order(call(probe.TOOL.name, text=text), "done")


def verdicts(checkup):
    return [(fault.kind, fault.severity) for fault in checkup.faults if fault.kind != "cache_unknown"]


@pytest.mark.parametrize("runtime", ["llama-server", "vllm", "sglang", "ollama", "lm-studio"])
@pytest.mark.parametrize("mode", [None, "instruct", "think:low"])
@pytest.mark.parametrize("native_tools", [True, False])
def test_a_sound_server_passes(runtime, mode, native_tools):
    checkup = probed(runtime, pass_probe, mode=mode, native_tools=native_tools, needed_context=32768)
    assert verdicts(checkup) == []
    assert checkup.thinks == (mode == "think:low")


@pytest.mark.parametrize(
    ("runtime", "player", "mode", "kind", "cure"),
    [
        ("vllm", refuse(400, '"auto" tool choice requires a parser'), None, "no_tools", "--enable-auto-tool-choice"),
        ("llama-server", refuse(500, "tools param requires --jinja flag"), None, "no_tools", "--jinja"),
        ("sglang", say(LEAK), None, "leaked_call", "--tool-call-parser"),
        ("llama-server", say(reasoning=LEAK), None, "leaked_call", "--chat-template-file"),
        (
            "lm-studio",
            say(call(probe.TOOL.name, text=probe.TEXT), reasoning="Hm."),
            "instruct",
            "mode_ignored",
            "--mode",
        ),
        ("vllm", saving(probe.TEXT), "thinking", "mode_ignored", "--reasoning-parser"),
        (
            "llama-server",
            refuse(400, "Jinja Exception: Unexpected reasoning effort"),
            "think:high",
            "template",
            "--mode",
        ),
        (
            "vllm",
            in_order(call(probe.TOOL.name, text=probe.TEXT), refuse(400, "Roles must alternate")),
            None,
            "template",
            "--chat-template",
        ),
        ("vllm", refuse(500, "Oops"), None, "outage", "log"),
    ],
)
def test_evidence_against_the_server_is_fatal_and_names_the_cure(runtime, player, mode, kind, cure):
    [fault] = probed(runtime, player, mode=mode).fatal
    assert fault.kind == kind
    assert cure in fault.cure


@pytest.mark.parametrize(
    ("player", "expected"),
    [
        (say("I can't."), [("no_call", "note")]),
        (say("<tool_call>save this</tool_call>"), [("malformed_call", "note")]),
        (Reply(unparsed="x"), [("malformed_call", "note")]),
        (say(ToolCall("", probe.TOOL.name, '{"text": ')), [("malformed_call", "note")]),
        (saving("something else"), []),
        (saving(probe.TEXT[1:]), [("whitespace", "suspect")]),
        (saving(probe.TEXT.strip()), [("whitespace", "suspect")]),
        (saving("if ready:\n    start()"), [("whitespace", "note")]),
        (lambda turn: say(LEAK) if turn.seed == 1 else pass_probe(turn), []),
        (
            lambda turn: replace(pass_probe(turn), usage=Usage(300 + 50 * turn.round, 9, cached=0)),
            [("cache_miss", "note")],
        ),
    ],
)
def test_a_weak_model_or_a_slow_cache_only_warns(player, expected):
    assert verdicts(probed("llama-server", player)) == expected


def test_a_model_that_thinks_only_about_hard_things_passes():
    def player(turn):
        return say("12", reasoning="Hm.") if turn.prompt == probe.PUZZLE else saving(probe.TEXT)(turn)

    assert not probed("vllm", player, mode="thinking").fatal


@pytest.mark.parametrize(
    ("runtime", "pages", "mode", "kind"),
    [
        ("ollama", {"/api/show": {"capabilities": ["completion"]}}, None, "no_tools"),
        ("ollama", {"/api/show": {"capabilities": ["tools"]}}, "thinking", "mode_ignored"),
        ("sglang", {"/model_info": {"tool_call_parser": None}}, None, "no_tools"),
        ("llama-server", {"/props": {"chat_template_caps": {"supports_tools": False}}}, None, "no_tools"),
        (
            "llama-server",
            {"/props": {"chat_template_caps": {"supports_reasoning_effort": False}}},
            "think:low",
            "mode_ignored",
        ),
    ],
)
def test_what_the_server_declares_is_enough_to_stop(runtime, pages, mode, kind):
    server = stand_in(runtime, pages=pages, answers_probe=False)
    assert [fault.kind for fault in check_up(server, mode=mode).fatal] == [kind]
    assert not server.requests


def test_ollamas_default_window_is_refused_with_the_cure():
    [fault] = check_up(stand_in("ollama", context=4096), needed_context=8192, probe=False).fatal
    assert "4096" in fault.text
    assert "OLLAMA_CONTEXT_LENGTH" in fault.cure


def test_a_window_that_shows_only_once_the_model_is_loaded_is_checked():
    def player(turn):
        server.pages["/api/v1/models"]["models"][0]["loaded_instances"] = [
            {"id": "m", "config": {"context_length": 4096}}
        ]
        return pass_probe(turn)

    server = stand_in("lm-studio", player, answers_probe=False, pages={"/api/v1/models": {"models": [{"key": "m"}]}})
    assert [fault.kind for fault in check_up(server, needed_context=8192).fatal] == ["small_context"]


def test_sampling_that_the_server_ignores_and_a_wrong_name_are_flagged():
    assert kinds(check_up(stand_in("ollama"), sampling={"top_k": 20, "top_p": 0.9})) == ["ignored_sampling"]
    assert kinds(check_up(stand_in("llama-server"), model="gpt-4")) == ["other_model"]


def doctor(server, *arguments):
    with server:
        return CliRunner().invoke(main, ["doctor", "--url", server.url, *arguments])


def test_the_command_shows_what_it_found():
    result = doctor(stand_in("llama-server"), "--mode", "instruct", "--sampling", "top_k=20")
    assert result.exit_code == 0
    for fact in ("llama-server b9222", "UD-Q4_K_XL", "32768 tokens", "temperature=0.8", "Thinking is off", "ready"):
        assert fact in result.stdout


def test_the_command_fails_only_if_a_named_task_or_every_task_does_not_fit():
    assert doctor(stand_in("ollama", context=4096)).exit_code == 1
    assert doctor(stand_in("ollama", context=16384), "--task", "gems").exit_code == 1
    result = doctor(stand_in("ollama", context=16384), "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["ok"], found["faults"][0]["kind"]) == (0, True, "small_context")


@pytest.mark.parametrize(("trained", "cure"), [(8192, "trained for only 8192 tokens"), (32768, "Raise -c")])
def test_a_larger_window_is_advised_only_if_the_model_has_one(trained, cure):
    pages = listing(owned_by="llamacpp", meta={"n_ctx_train": trained})
    assert cure in doctor(stand_in("llama-server", context=8192, pages=pages), "--task", "gems").stdout
    warned = doctor(stand_in("llama-server", context=8192, pages=pages)).stdout
    assert cure in warned and "run with --task catch." in warned


def test_the_command_keeps_a_servers_text_from_driving_the_terminal():
    result = doctor(stand_in("vllm", pages={"/version": {"version": "1\x1b]0;title\x07"}}))
    assert "\x1b]" not in result.output
