"""Stand-ins for each kind of model server, and short ways to talk to one through the real client."""

import asyncio
import json

from playproof.demo.script import Raw, say
from playproof.demo.server import ScriptedServer
from playproof.models.client import connect
from playproof.models.doctor import examine
from playproof.models.settings import Patience, Settings, Tool

QUICK = Patience(outage=0.05, first_wait=0.001, idle=60)
TOOLS = [Tool(name, "", {"type": "object"}) for name in ("read", "write", "edit", "bash")]


def listing(**entry):
    return {"/v1/models": {"object": "list", "data": [{"id": "m", **entry}]}}


def pages_of(runtime, context=32768):
    """What each server's routes say of one model called `m`."""
    return {
        "unknown": listing(owned_by="someone"),
        "vllm": listing(owned_by="vllm", root="Qwen/Qwen3.6-27B-FP8", max_model_len=context)
        | {"/version": {"version": "0.30.0"}},
        "llama-server": listing(owned_by="llamacpp", meta={"n_ctx": context, "n_ctx_train": 262144})
        | {
            "/props": {
                "default_generation_settings": {"n_ctx": context, "params": {"temperature": 0.800000011}},
                "total_slots": 4,
                "model_path": "/home/someone/models/gemma-UD-Q4_K_XL.gguf",
                "build_info": "b9222",
                "chat_template_caps": {"supports_tools": True, "supports_tool_calls": True},
            }
        },
        "sglang": listing(owned_by="sglang", max_model_len=context)
        | {
            "/model_info": {"model_path": "/srv/models/glm", "tool_call_parser": "glm47"},
            "/server_info": {"version": "0.5.9", "quantization": "fp8", "api_key": "the server's own key"},
        },
        "ollama": listing(owned_by="library")
        | {
            "/api/version": {"version": "0.24.0"},
            "/api/show": {
                "capabilities": ["completion", "tools", "thinking"],
                "parameters": 'stop "<|im_end|>"\ntop_k                          20\ntemperature 0.6',
                "details": {"quantization_level": "Q4_K_M"},
                "model_info": {"qwen.context_length": 262144},
            },
            "/api/ps": {"models": [{"name": "m", "context_length": context}]},
            "/api/tags": {"models": [{"name": "m", "digest": "ba8986b21d608a63726c"}]},
        },
        "lm-studio": listing(owned_by="organization_owner")
        | {
            # LM Studio answers 200 on routes that it doesn't have.
            "/props": {"error": "Unexpected endpoint or method."},
            "/api/v1/models": {
                "models": [
                    {
                        "key": "m",
                        "max_context_length": 262144,
                        "quantization": {"name": "Q6_K"},
                        "loaded_instances": [{"id": "m", "config": {"context_length": context, "parallel": 2}}],
                    }
                ]
            },
        },
    }[runtime]


def stand_in(runtime, player=None, *, context=32768, pages=None, **options):
    """A scripted server that passes for `runtime`. The player may be a single answer."""
    script = player if callable(player) else lambda turn: player or say("Hello.")
    return ScriptedServer({"m": script}, context=None, pages=pages_of(runtime, context) | (pages or {}), **options)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def fragment(arguments=None, name=None, **fields):
    return delta(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


def usage(tokens_in, tokens_out, **more):
    return {"choices": [], "usage": {"prompt_tokens": tokens_in, "completion_tokens": tokens_out, **more}}


def sse(*events, done=True):
    """A stream of these events. Bytes go in as they are."""
    parts = [event if isinstance(event, bytes) else f"data: {json.dumps(event)}\n\n".encode() for event in events]
    return Raw(b"".join(parts) + (b"data: [DONE]\n\n" if done else b""))


def with_client(server, work, *, url=None, api_key=None, patience=QUICK, **settings):
    """Runs `await work(client)` against a server that is open."""

    async def main():
        async with connect(url or server.url, Settings(**settings), api_key=api_key, patience=patience) as client:
            return await work(client)

    return asyncio.run(main())


def converse(server, rounds, *, prompt="Go.", result="ok", max_tokens=4000, tools=TOOLS, on_retry=None, **options):
    """Plays so many rounds, giving each call a result and each other answer a reminder, and returns the replies."""

    async def work(client):
        chat, replies = client.conversation("Be brief.", tools, seed=7), []
        chat.add_user(prompt)
        for _ in range(rounds):
            replies.append(await chat.ask(max_tokens, on_retry=on_retry))
            chat.add_reply(replies[-1])
            for call in replies[-1].calls:
                chat.add_result(call.id, result)
            if not replies[-1].calls:
                chat.add_user("Go on.")
        return replies

    with server:
        return with_client(server, work, **options)


def ask(server, **options):
    return converse(server, 1, **options)[0]


def discover(server, **options):
    async def work(client):
        return client.server

    with server:
        return with_client(server, work, **options)


def check_up(server, *, native_tools=True, needed_context=0, probe=True, **options):
    def work(client):
        return examine(client, native_tools=native_tools, needed_context=needed_context, probe=probe)

    with server:
        return with_client(server, work, **options)


def kinds(holder):
    return [fault.kind for fault in holder.faults]
