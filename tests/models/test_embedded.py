"""The embedded llama-server, with a real model."""

import hashlib
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.programs import missing

from playproof import load_results
from playproof.demo.script import Raw
from playproof.demo.server import ScriptedServer
from playproof.records.folder import load_run

MODEL = Path(__file__).parents[2] / ".tools" / "smollm2-135m-q8_0.gguf"


@pytest.fixture(autouse=True)
def local_extra():
    if not importlib.util.find_spec("xllamacpp"):
        missing("the extra `local` is not installed")


@pytest.fixture
def model():
    return MODEL if MODEL.exists() else missing("scripts/build_test_model.py has not been run")


def run(tmp_path, model, *options, **environment):
    argv = [sys.executable, "-m", "playproof", "run", "--model", model, "--task", "catch", "--trials", "1"]
    argv += ["--out", tmp_path / "run", *options]
    return subprocess.run(argv, capture_output=True, text=True, env=os.environ | environment)


def test_a_real_model_plays_a_trial_to_a_score(tmp_path, model):
    options = ["--protocol", "text", "--no-probe", "--gpu-layers", "0", "--max-rounds", "2", "--max-tokens", "24"]
    done = run(tmp_path, model, "--ctx", "8192", *options)
    assert done.returncode == 0, done.stderr
    assert "CPU only" in done.stderr
    assert load_results(tmp_path / "run").trials[0].score == 0
    [trial] = load_run(tmp_path / "run").trials
    assert (trial.setup.runtime, trial.setup.quantisation, trial.setup.context) == ("llama-server", "Q8_0", 8192)
    reply = trial.rounds[0].reply
    assert reply.content.strip()
    assert reply.usage.tokens_in > 1000
    assert 0 < reply.usage.tokens_out <= 24
    assert reply.timing.tokens_per_second > 0


def test_a_real_server_with_no_tool_template_and_a_small_window_is_refused(tmp_path, model):
    done = run(tmp_path, model, "--ctx", "4096")
    assert done.returncode == 1
    assert "--protocol text" in done.stderr
    assert "The served context is 4096 tokens" in done.stderr


@pytest.mark.parametrize(
    ("content", "status", "said"),
    [(None, 2, "There is no file"), (b"<html>", 2, "not a GGUF file"), (b"GGUF and no more", 1, "The server exited")],
)
def test_a_bad_model_file_is_explained(tmp_path, content, status, said):
    if content:
        (tmp_path / "m.gguf").write_bytes(content)
    done = run(tmp_path, tmp_path / "m.gguf")
    assert done.returncode == status
    assert said in done.stderr
    assert "Traceback" not in done.stderr


def hub(files):
    """A stand-in for Hugging Face with one repository, `owner/repo`."""

    def served(content):
        headers = {"ETag": json.dumps(hashlib.sha1(content).hexdigest()), "X-Repo-Commit": "a" * 40}
        return Raw(content, content_type="application/octet-stream", headers=headers)

    return ScriptedServer({}, pages={f"/owner/repo/resolve/main/{name}": served(data) for name, data in files.items()})


def test_every_part_of_a_model_is_fetched_and_a_missing_one_is_explained(tmp_path):
    parts = {f"q4/m-0000{number}-of-00002.gguf": b"part %d" % number for number in (1, 2)}
    with hub(parts) as server:
        environment = {"HF_ENDPOINT": server.url.removesuffix("/v1"), "HF_HUB_CACHE": str(tmp_path / "cache")}
        environment |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "NO_PROXY": "127.0.0.1"}
        fetched = run(tmp_path, "hf:owner/repo/q4/m-00001-of-00002.gguf", **environment)
        absent = run(tmp_path, "hf:owner/repo/other.gguf", **environment)
    assert sorted(path.read_bytes() for path in tmp_path.glob("cache/**/*.gguf")) == list(parts.values())
    assert "not a GGUF file" in fetched.stderr
    assert absent.returncode == 1
    assert "Can't fetch other.gguf from owner/repo" in absent.stderr
    assert "Write hf:OWNER/REPO/FILE.gguf" in run(tmp_path, "hf:owner/repo").stderr
