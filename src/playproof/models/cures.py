"""What to change on each server for each kind of fault."""

from playproof.records.chat import ServerInfo

_TEXT_PROTOCOL = "or use --protocol text."

_CURES: dict[str, dict[str, str]] = {
    "no_tools": {
        "llama-server": "Start llama-server with --jinja and a --chat-template-file that renders tools and their calls "
        f"(--chat-template on the embedded server), {_TEXT_PROTOCOL}",
        "vllm": f"Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser, {_TEXT_PROTOCOL}",
        "sglang": f"Start SGLang with the model's --tool-call-parser, {_TEXT_PROTOCOL}",
        "ollama": f"Pull a model that supports tools, give its Modelfile a TEMPLATE with .Tools, {_TEXT_PROTOCOL}",
        "lm-studio": f"Load a model whose prompt template supports tools, {_TEXT_PROTOCOL}",
        "": "Turn on the server's tool-call parser (--jinja for llama-server, --enable-auto-tool-choice and "
        f"--tool-call-parser for vLLM, --tool-call-parser for SGLang), {_TEXT_PROTOCOL}",
    },
    "context": {
        "llama-server": "Raise -c (--ctx-size, or --ctx on the embedded server); -np divides it between the slots.",
        "vllm": "Raise --max-model-len.",
        "sglang": "Raise --context-length.",
        "ollama": "Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH, or set num_ctx in the Modelfile.",
        "lm-studio": "Load the model with a larger context length (lms load --context-length).",
        "": "Serve a larger context (-c for llama-server, --max-model-len for vLLM, OLLAMA_CONTEXT_LENGTH for Ollama).",
    },
    "mode": {
        "llama-server": "Start llama-server with --reasoning on or off and a template that has the switch, "
        "or leave out --mode.",
        "vllm": "Start vLLM with the model's --reasoning-parser and a template with the switch, or leave out --mode.",
        "sglang": "Start SGLang with the model's --reasoning-parser, or leave out --mode.",
        "ollama": "Use a model whose thinking Ollama can switch (see `ollama show`), or leave out --mode.",
        "lm-studio": "Set enable_thinking in the model's prompt template in LM Studio, or leave out --mode.",
        "": "Set the mode on the server, or leave out --mode.",
    },
    "reasoning_in_text": {
        "llama-server": "Start llama-server with --reasoning-format deepseek.",
        "lm-studio": "Turn on the developer setting that separates reasoning_content.",
        "ollama": "Give the Modelfile a TEMPLATE with .Thinking.",
        "": "Start the server with the model's --reasoning-parser.",
    },
    "template": {
        "llama-server": "Use a --mode that the template knows, or give llama-server another --chat-template-file.",
        "": "Use a --mode that the template knows, or give the server another --chat-template.",
    },
    "cache_miss": {
        "llama-server": "Keep --jobs at or below -np; a sliding-window model also needs --swa-full.",
        "vllm": "Start vLLM with --enable-prefix-caching.",
        "sglang": "Start SGLang without --disable-radix-cache.",
        "": "Turn on the server's prefix cache.",
    },
    "cache_unknown": {
        "vllm": "Start vLLM with --enable-prompt-tokens-details to record them.",
        "sglang": "Start SGLang with --enable-cache-report to record them.",
    },
    "output_cap": {
        "llama-server": "Start llama-server without -n (--n-predict).",
        "vllm": "Remove max_new_tokens from the generation config (--override-generation-config).",
        "": "Raise the server's limit on the length of an answer.",
    },
    "ignored_sampling": {
        "ollama": "Set it as a PARAMETER in the Modelfile instead.",
        "": "Set it on the server instead.",
    },
    "whitespace": {"": f"Update the server or choose another --tool-call-parser, {_TEXT_PROTOCOL}"},
    "shared_cache": {"": "Lower --jobs, or start llama-server with -np set to --jobs and -c large enough for all."},
    "memory": {"": "Use a smaller quantisation or context, or free some memory."},
    "auth": {"": "Put a valid key in an environment variable and name it with --api-key-env."},
    "credit": {"": "Add credit to the account."},
    "unknown_model": {"": "Check --model against the server's /v1/models."},
    "not_found": {"": "Check that --url is the address of an OpenAI-style server."},
    "history": {"": f"The server refuses calls that it sent itself: update it, {_TEXT_PROTOCOL}"},
    "provider_changed": {"": 'Pin one with --sampling \'extra.provider={"only":["NAME"],"allow_fallbacks":false}\'.'},
    "model_changed": {"": "Serve the first model again, or run the new one as a setup of its own."},
    "stall": {"": "Check the server's log. If it is only slow, raise PLAYPROOF_IDLE_SECONDS."},
    "outage": {"": "Check the server's log, then run the same command again."},
}
_SAME_CURE = {"context_overflow": "context", "truncated": "context", "unavailable": "outage"}


def cure_for(kind: str, runtime: str) -> str:
    cures = _CURES.get(_SAME_CURE.get(kind, kind), {})
    return cures.get(runtime) or cures.get("", "")


def cure_for_context(server: ServerInfo, needed: int) -> str:
    trained = server.trained_context
    if trained and (server.context or 0) <= trained < needed:
        return f"The model was trained for only {trained} tokens, so a larger -c or --ctx won't help: use another."
    return cure_for("context", server.runtime)
