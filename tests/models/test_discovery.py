"""Finding the server from a pasted address, and what it serves."""

import pytest
from support.servers import discover, listing, stand_in, with_client

from playproof.demo.script import Raw, refuse
from playproof.demo.server import ScriptedServer
from playproof.errors import PlayproofError, UsageError
from playproof.models.urls import normalise_url
from playproof.records.chat import ServerInfo

SPELLINGS = {
    "http://localhost:8080/v1": [
        "localhost:8080",
        "localhost:8080/",
        "http://localhost:8080/v1/",
        " HTTP://LocalHost:8080//v1/chat/completions\r\n",
        "http://localhost:8080/v1/v1",
        "http://localhost:8080/v1/models",
        "http://localhost:8080/api/chat",
        "http://localhost:8080/api/v0",
        "'http://localhost:8080/?model=x#/chat/1'",
    ],
    "http://127.0.0.1:8000/v1": ["8000", ":8000", "http://0.0.0.0:8000"],
    "http://[::1]:8000/v1": ["[::1]:8000"],
    "http://gpu-box/llm/v1": ["gpu-box/llm"],
    "http://192.168.1.5/v1": ["192.168.1.5"],
    "https://api.openai.com/v1": ["api.openai.com", "api.openai.com/v1/chat/completions"],
    "https://openrouter.ai/api/v1": ["openrouter.ai", "https://openrouter.ai/api"],
    "https://example.com/v1beta/openai": ["https://example.com/v1beta/openai/"],
}
SERVERS = [
    ServerInfo("unknown", "m"),
    ServerInfo("vllm", "m", "0.30.0", "Qwen/Qwen3.6-27B-FP8", "FP8", 32768),
    ServerInfo(
        "llama-server",
        "m",
        "b9222",
        "gemma-UD-Q4_K_XL.gguf",
        "UD-Q4_K_XL",
        32768,
        4,
        True,
        default_sampling={"temperature": 0.8},
        trained_context=262144,
    ),
    ServerInfo("sglang", "m", "0.5.9", "glm", "fp8", 32768, supports_tools=True),
    ServerInfo(
        "ollama",
        "m",
        "0.24.0",
        "sha256:ba8986b21d60",
        "Q4_K_M",
        32768,
        None,
        True,
        True,
        default_sampling={"temperature": 1.0, "top_p": 1.0, "top_k": 20},
    ),
    ServerInfo("lm-studio", "m", None, None, "Q6_K", 32768, 2),
]


def several(*names, owner="vllm"):
    return ScriptedServer({}, pages={"/v1/models": {"data": [{"id": name, "owned_by": owner} for name in names]}})


@pytest.mark.parametrize(
    ("url", "pasted"), [(url, pasted) for url, all_ in SPELLINGS.items() for pasted in [url, *all_]]
)
def test_addresses_as_people_paste_them(url, pasted):
    assert normalise_url(pasted) == url


@pytest.mark.parametrize(
    "text", ["", "http://", "ftp://box", "box:port", "box:99999", "my box", "http:/box", "a..b", "[::1"]
)
def test_what_is_no_address_is_explained(text):
    with pytest.raises(UsageError, match="not a server's address"):
        normalise_url(text)


def test_a_password_in_the_address_is_refused_and_not_repeated():
    with pytest.raises(UsageError, match="--api-key-env") as raised:
        normalise_url("http://me:hunter2@box")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(("runtime", "path"), [("ollama", "/api"), ("lm-studio", "/api/v1")])
def test_a_native_apis_address_leads_to_the_openai_routes(runtime, path):
    async def base(client):
        return client.url

    with stand_in(runtime) as server:
        assert with_client(server, base, url=f"127.0.0.1:{server.port}{path}") == server.url


@pytest.mark.parametrize("expected", SERVERS, ids=lambda info: info.runtime)
def test_each_server_is_recognised_with_its_served_context(expected):
    assert discover(stand_in(expected.runtime)) == expected


def test_scripts_are_labelled():
    assert discover(ScriptedServer(lambda turn: None)).script == "scripted"
    assert discover(ScriptedServer({"m": None}, recordings=["m"])).script == "recording"


@pytest.mark.parametrize(
    "page", [None, [], "text", {"default_generation_settings": 3, "model_path": 1, "chat_template_caps": []}]
)
def test_pages_of_another_shape_leave_things_unknown(page):
    info = discover(stand_in("llama-server", pages={"/props": page}))
    assert (info.context, info.weights, info.supports_tools) == (32768, None, None)


def test_the_only_chat_model_is_taken():
    assert discover(several("text-embedding-nomic", "qwen")).model == "qwen"


def test_one_of_several_models_must_be_named():
    with pytest.raises(UsageError, match="--model: qwen3-8b, gemma"):
        discover(several("qwen3-8b", "gemma"))
    with pytest.raises(UsageError, match="Did you mean qwen3-8b"):
        discover(several("qwen3-8b", "gemma"), model="qwen3:8b")
    assert discover(several("a", "b", owner="someone"), model="unlisted").model == "unlisted"


def test_a_server_that_takes_any_name_is_recorded_under_its_own():
    assert discover(stand_in("llama-server"), model="gpt-4").model == "m"


@pytest.mark.parametrize(
    ("served", "recorded"),
    [
        ("/home/me/models/qwen-AWQ", "qwen-AWQ"),
        ("C:\\Users\\me\\qwen.gguf", "qwen.gguf"),
        ("/home/me/.cache/hub/models--Qwen--Qwen3-8B/snapshots/abc123", "Qwen/Qwen3-8B"),
        ("Qwen/Qwen3-8B", "Qwen/Qwen3-8B"),
    ],
)
def test_no_folder_is_recorded(served, recorded):
    assert discover(stand_in("vllm", pages=listing(id=served, owned_by="vllm"))).model == recorded


def test_no_server_is_one_line_with_the_cure():
    with stand_in("vllm") as server:
        pass
    with pytest.raises(PlayproofError, match=r"^No server answers at http://127.0.0.1:\d+/v1: .*refused. Start it"):
        with_client(server, None)


def test_https_to_a_plain_server_is_explained():
    with stand_in("vllm") as server, pytest.raises(PlayproofError, match="TLS"):
        with_client(server, None, url=server.url.replace("http:", "https:"))


@pytest.mark.parametrize("page", [refuse(404, "No"), Raw(b"<html></html>", content_type="text/html")])
def test_another_kind_of_web_server_is_explained(page):
    with pytest.raises(PlayproofError, match="may not be an OpenAI-style server"):
        discover(ScriptedServer({}, pages={"/v1/models": page}))


def test_a_server_with_no_model_is_explained():
    with pytest.raises(PlayproofError, match="has no model"):
        discover(ScriptedServer({}, pages={"/v1/models": {"object": "list", "data": None}}))
