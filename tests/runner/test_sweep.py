"""Many setups, tasks, trials and servers."""

import socket
import sys
from collections import Counter

import pytest
from support.runs import SUBMIT, Notices, create, free_port, run, write_task
from support.servers import stand_in

from playproof.demo.script import in_order, refuse, say
from playproof.demo.server import ScriptedServer
from playproof.errors import PlayproofError, UsageError
from playproof.records import Handled, TrialEnded, load_run
from playproof.runner.watcher import Watcher

GOOD, IDLE = in_order(say(create(), SUBMIT)), in_order("no")

# Dies in the middle of its first trial unless the file `healthy` exists, which it then makes.
SERVER = """\
import os, pathlib, sys, threading
from playproof.demo.script import call, say
from playproof.demo.server import ScriptedServer

def player(turn):
    if turn.round == 1 and not os.path.exists("healthy"):
        pathlib.Path("healthy").touch()
        os._exit(1)
    return say("no")

print("loading", sys.argv[1], "with the key", os.environ.get("MY_KEY"), flush=True)
with ScriptedServer({sys.argv[1]: player}, port=int(sys.argv[2])):
    threading.Event().wait()
"""


def started(server):
    return [(r.turn.body["model"], r.turn.seed) for r in server.requests if not r.turn.round]


def write_bench(tmp_path, models, port, more=""):
    (tmp_path / "server.py").write_text(SERVER)
    commands = (f"['{sys.executable}', 'server.py', '{model}', '{port}']" for model in models)
    setups = "".join(f"[[setups]]\nurl = '127.0.0.1:{port}'\ncommand = {command}\n{more}" for command in commands)
    (tmp_path / "bench.toml").write_text(setups)
    return tmp_path / "bench.toml"


def test_setups_take_turns_so_that_a_stopped_run_is_balanced(tmp_path):
    with ScriptedServer({"a": IDLE, "b": IDLE}) as server:
        setups = [{"model": "a"}, {"model": "b"}]
        summary = run(tmp_path, url=server.url, setups=setups, trials=2, tasks=["catch", write_task(tmp_path)])
    assert summary.complete
    assert [(t.number, t.task.name, t.setup.model) for t in load_run(summary.path).trials] == [
        (number, task, model) for number in (1, 2) for task in ("catch", "counter") for model in "ab"
    ]


def test_a_seed_is_that_of_the_first_trial(tmp_path):
    with ScriptedServer(IDLE) as server:
        run(tmp_path, url=server.url, trials=2, sampling={"seed": 40})
    assert [seed for _, seed in started(server)] == [40, 41]


class Counting(Watcher):
    """The most trials of each model that ran at once."""

    def __init__(self):
        self.running, self.most = Counter(), Counter()

    def on_trial(self, trial):
        self.running[trial.setup.model] += 1
        self.most |= self.running

    def on_event(self, trial, event):
        self.running[trial.setup.model] -= isinstance(event, TrialEnded)


@pytest.mark.parametrize(
    ("options", "at_once"), [({}, 1), ({"jobs": 5}, 5), ({"jobs": 5, "time_limit": "1h"}, 4)], ids=str
)
def test_jobs_is_the_number_of_trials_at_once_but_none_spends_its_time_limit_in_a_queue(tmp_path, options, at_once):
    with stand_in("llama-server", IDLE) as server:
        run(tmp_path, url=server.url, trials=6, watcher=(watcher := Counting()), **options)
    assert list(watcher.most.values()) == [at_once]


def test_by_default_a_url_gets_one_trial_at_a_time(tmp_path):
    slow = ScriptedServer({"alone": IDLE}, delay=0.01)
    with slow, ScriptedServer(IDLE) as one, ScriptedServer(IDLE) as two:
        setups = [{"url": slow.url}, {"url": [one.url, two.url]}]
        summary = run(tmp_path, setups=setups, trials=3, probe=False, watcher=(watcher := Counting()))
    assert (summary.played, summary.complete, watcher.most["alone"]) == (6, True, 1)


def test_a_watcher_s_error_stops_the_run_and_is_no_end_of_the_trial(tmp_path):
    class Faulty(Watcher):
        def on_event(self, trial, event):
            if isinstance(event, Handled):
                raise KeyError("mine")

    with ScriptedServer(IDLE) as server, pytest.raises(PlayproofError, match="watcher failed") as raised:
        run(tmp_path, url=server.url, trials=2, watcher=Faulty())
    assert isinstance(raised.value.__cause__, KeyError)
    assert [trial.end for trial in load_run(tmp_path / "run").trials] == [None]


def test_the_urls_of_a_setup_share_its_trials(tmp_path):
    with ScriptedServer(IDLE) as one, ScriptedServer(IDLE) as two:
        summary = run(tmp_path, url=[one.url, two.url], trials=4)
    assert started(one) and started(two) and len(started(one) + started(two)) == 4
    assert len({trial.setup.id for trial in summary.trials}) == 1


def test_a_trial_moves_to_another_url_when_its_server_fails(tmp_path):
    with ScriptedServer(in_order(create(), refuse(500, "oops"))) as one, ScriptedServer(in_order("x", SUBMIT)) as two:
        (trial,) = run(tmp_path, url=[one.url, two.url]).trials
    assert (trial.score, [request.turn.round for request in two.requests]) == (1.0, [1])


def test_urls_that_serve_different_things_are_not_one_setup(tmp_path):
    with (
        ScriptedServer(IDLE) as one,
        ScriptedServer(IDLE, context=9000) as two,
        pytest.raises(PlayproofError, match="context 262144 and 9000"),
    ):
        run(tmp_path, url=[one.url, two.url])


def test_a_setup_that_cannot_run_does_not_stop_the_others(tmp_path):
    with ScriptedServer(IDLE) as server:
        setups = [{"name": "gone", "url": f"127.0.0.1:{free_port()}"}, {"url": server.url}, {"url": server.url}]
        summary = run(tmp_path, setups=setups)
    assert [trial.score for trial in summary.trials] == [0.0]
    assert summary.problems[0].startswith("gone did not run") and "its own label" in summary.problems[1]


def test_a_window_that_is_too_small_is_refused_before_anything_is_written(tmp_path):
    with ScriptedServer(IDLE, context=8100) as server, pytest.raises(PlayproofError, match="enough for --task counter"):
        run(tmp_path, url=server.url, tasks=[write_task(tmp_path), "gems"])
    assert not server.requests and not (tmp_path / "run").exists()


def test_an_outside_agent_is_refused_for_a_game(tmp_path):
    with pytest.raises(UsageError, match="works in a terminal"):
        run(tmp_path, url=f"127.0.0.1:{free_port()}", agent="pi")


def test_servers_are_started_in_turn_started_again_after_a_crash_and_stopped(tmp_path):
    port, watcher = free_port(), Notices()
    summary = run(tmp_path, write_bench(tmp_path, "ab", port), trials=2, watcher=watcher)
    assert summary.complete and any("started again" in notice for notice in watcher.notices)
    assert [(t.setup.model, len(t.rounds), len(t.resumes)) for t in load_run(summary.path).trials] == [
        ("a", 3, 1),
        ("a", 3, 0),
        ("b", 3, 0),
        ("b", 3, 0),
    ]
    assert "".join(log.read_text() for log in (summary.path / "logs").iterdir()).count("loading") == 3
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_the_api_key_reaches_no_file(tmp_path, monkeypatch):
    key = "sk-test-0123456789abcdefghij"
    monkeypatch.setenv("MY_KEY", key)

    def echo(turn):
        sent = turn.headers["authorization"]
        return [say(f"You sent {sent}", reasoning=sent), refuse(400 if turn.seed == 1 else 500, f"Bad {sent}")][
            turn.round
        ]

    with ScriptedServer(echo, api_key=key) as server:
        summary = run(tmp_path, url=server.url, api_key_env="MY_KEY", trials=2)
    assert [trial.end for trial in summary.trials] == ["setup_error", "server_error"]
    (tmp_path / "healthy").touch()
    run(tmp_path, write_bench(tmp_path, "a", free_port()), api_key_env="MY_KEY")
    stored = b"".join(path.read_bytes() for path in summary.path.rglob("*") if path.is_file())
    assert b"You sent Bearer" in stored and b"Bad Bearer" in stored and b"with the key" in stored
    assert key[8:].encode() not in stored and key[8:] not in " ".join(summary.problems)


def test_trials_are_added_only_while_a_rank_is_open(tmp_path):
    players, watcher = {"good": GOOD, "idle": IDLE, "also idle": IDLE}, Notices()
    with ScriptedServer(players) as server:
        setups = [{"model": model} for model in players]
        options = {"url": server.url, "setups": setups, "until_settled": 14, "probe": False}
        summary = run(tmp_path, watcher=watcher, **options)
        again = run(tmp_path, watcher=(quiet := Notices()), **options)
    assert (again.played, len(again.trials), quiet.notices) == (0, len(summary.trials), [])
    trials = {model: sum(trial.setup.model == model for trial in summary.trials) for model in players}
    assert 3 < trials["good"] < trials["idle"] == trials["also idle"] == 14
    assert "adding trial 2 of at most 14. At the pace so far, the rest takes up to" in watcher.notices[0]
