"""Agents that are added by a template, and agents that break."""

import pytest
from support.programs import on_the_host, require_program, wait_until
from support.shell import GREETER, play, require_agent, write_task

from playproof.agent.messages import BEGIN
from playproof.agent.shell.workspace import ShellWorkspace
from playproof.demo.script import call, in_order, say
from playproof.errors import UsageError
from playproof.sandbox import Limits

# It has no tool calls and doesn't stream: an answer that starts with $ is a command.
TEXT_AGENT = """
import json, os, subprocess, sys, urllib.request
messages = [{"role": "system", "content": "Start a command with $."}, {"role": "user", "content": "Do: " + sys.argv[1]}]
while True:
    body = json.dumps({"messages": messages[: int(os.environ.get("KEEP", 99))], "temperature": 9}).encode()
    answer = json.load(urllib.request.urlopen(os.environ["URL"] + "/chat/completions", body))["choices"][0]["message"]
    if not answer["content"].startswith("$"):
        break
    messages += [answer, {"role": "user", "content": "Got: " + subprocess.getoutput(answer["content"][1:])}]
"""
PLAYER = in_order(f"$echo '{GREETER.strip()}' > main.py", "$python3 main.py", "Done.")

# It asks once, and then does what its environment says.
TOOL_AGENT = """
import json, os, sys, urllib.request
messages, tools = [{"role": "user", "content": sys.argv[1]}], [{"function": {"name": "bash"}}]
def ask():
    body = json.dumps({"messages": messages, "tools": tools}).encode()
    try:
        response = urllib.request.urlopen(os.environ["URL"] + "/chat/completions", body)
        exec(os.environ.get("MEANWHILE", ""))
        messages.append(json.load(response)["choices"][0]["message"])
    except OSError:
        sys.exit(0)
ask()
exec(os.environ["THEN"])
"""


def run(tmp_path, player=PLAYER, program=TEXT_AGENT, **table):
    require_program("bwrap")
    (tmp_path / "mini").mkdir()
    (tmp_path / "mini/agent.py").write_text(program)
    (tmp_path / "mini").chmod(0o755)
    defaults = {
        "command": ["python3", str(tmp_path / "mini/agent.py"), "{prompt}"],
        "env": {"URL": "{url}"},
        "mounts": [str(tmp_path / "mini")],
    }
    return play(
        player, write_task(tmp_path / "echo"), tmp_path / "run", agent="mini", agents={"mini": defaults | table}
    )


def test_an_agent_from_a_template_plays_with_its_own_prompts(tmp_path):
    trial, turns = run(tmp_path)
    assert trial.flawless, trial.ended
    assert trial.setup.agent == "mini"
    said = [message["content"] for message in turns[-1].messages if message["role"] != "assistant"]
    assert said == ["Start a command with $.", f"Do: Greet in main.py.\n\n{BEGIN['shell']}", "Got: ", "Got: hello"]
    assert not {"temperature", "tools"} & turns[0].body.keys()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"command": ["nonesuch", "{prompt}"]}, "before it asked the model. It said: nonesuch: No such file"),
        ({"env": {"URL": "{url}", "KEEP": "2"}}, "doesn't continue its conversation"),
    ],
)
def test_an_agent_that_breaks_is_not_the_models_score(tmp_path, table, message):
    trial, _ = run(tmp_path, **table)
    assert (trial.end, trial.score) == ("setup_error", None)
    assert message in trial.ended.message


@pytest.mark.parametrize(
    ("then", "message"),
    [
        ("os.abort()", "ended with status -6 in the middle"),
        ("sys.exit(255)", "ended with status 255 in the middle"),
        ("messages.append({'role': 'tool', 'tool_call_id': 'mine', 'content': 'ok'}); ask()", "no result for a call"),
        ("messages.append({'role': 'tool', 'content': 5}); ask()", "no usable chat request"),
    ],
)
def test_an_agent_that_breaks_on_a_call_is_not_the_models_score(tmp_path, then, message):
    player = in_order(call("bash", command="ls"), "Done.")
    trial, _ = run(tmp_path, player, TOOL_AGENT, env={"URL": "{url}", "THEN": then})
    assert (trial.end, trial.score) == ("setup_error", None)
    assert message in trial.ended.message


def test_an_agent_that_gave_up_on_a_slow_model_is_started_again_for_the_answer(tmp_path):
    def slow(_turn):
        wait_until(lambda: not on_the_host(str(tmp_path / "mini/agent.py")))
        return say(GREETER)

    give_up_once = "os.path.exists('/tmp/gave-up') or (open('/tmp/gave-up', 'w'), response.close(), sys.exit())"
    env = {"URL": "{url}", "MEANWHILE": give_up_once, "THEN": "open('main.py', 'w').write(messages[-1]['content'])"}
    trial, turns = run(tmp_path, slow, TOOL_AGENT, env=env)
    assert (trial.score, len(turns)) == (1, 1)


def test_an_agent_without_tool_calls_also_has_its_model_told_of_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(ShellWorkspace, "limits", Limits(seconds=0.1))
    _, turns = run(tmp_path, in_order("$sleep 100", "Done."))
    assert turns[1].last.endswith("\n\nA command ran for more than 0.1 seconds, and was stopped.")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"command": ["agent"]}, "never gives the agent its task"),
        ({"mounts": ["/no/such/folder"]}, "a folder that exists"),
        ({"mounts": ["~"]}, "would show the model your files"),
        ({"mount": []}, "Did you mean `mounts`"),
        ({"failure": "("}, "no regular expression"),
    ],
)
def test_a_wrong_template_is_refused(tmp_path, table, message):
    with pytest.raises(UsageError, match=message):
        run(tmp_path, **table)


def test_an_unknown_agent_is_refused(tmp_path):
    require_program("bwrap")
    with pytest.raises(UsageError, match="Did you mean pi"):
        play(PLAYER, "sokoban", tmp_path, agent="PI")


def test_pi_that_is_not_installed_is_refused_with_the_cure(tmp_path, monkeypatch):
    (tmp_path / "bwrap").symlink_to(require_program("bwrap"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="npm install -g"):
        play(PLAYER, "sokoban", tmp_path / "run", agent="pi")


def test_pi_is_started_again_when_the_model_kills_it(tmp_path, monkeypatch):
    require_agent("pi", monkeypatch)
    player = in_order(call("bash", command="kill -9 $PPID"), call("write", path="main.py", content=GREETER), "Done.")
    trial, turns = play(player, write_task(tmp_path / "echo"), tmp_path / "run", agent="pi")
    assert trial.flawless
    assert "was killed" in turns[1].last
    assert trial.phases[0].briefing.agent.startswith("pi 1.")
