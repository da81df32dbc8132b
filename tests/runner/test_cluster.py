"""A real Dask scheduler and two worker processes on loopback."""

import os
import signal
import time

import pytest
from support.runs import CHECK, SUBMIT, create, edit, free_port, run

from playproof.demo.script import in_order
from playproof.demo.server import ScriptedServer
from playproof.errors import PlayproofError
from playproof.records import Handled, load_run
from playproof.runner.watcher import Watcher

distributed = pytest.importorskip("distributed")
PLAYER = in_order("hm", create(step=2), CHECK, edit("+= 2", "+= 1"), SUBMIT)


def test_a_killed_worker_s_trial_goes_on_at_its_last_finished_round(tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": f"127.0.0.1:{free_port()}", "local_directory": str(tmp_path)}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        ScriptedServer(PLAYER) as server,
    ):

        class Killer(Watcher):
            victim = None

            def on_event(self, trial, event):
                # The worker is waiting for this event's receipt, so it has no request under way.
                if isinstance(event, Handled) and len(trial.rounds) == 2 and not self.victim:
                    (self.victim,) = (w.pid for w in cluster.workers.values() if w.worker_address in busy())
                    os.kill(self.victim, signal.SIGKILL)
                    time.sleep(0.1)

        def busy():
            return [address for address, worker in cluster.scheduler.workers.items() if worker.processing]

        remote = {"url": server.url, "cluster": cluster.scheduler_address}
        run(tmp_path, watcher=(killer := Killer()), **remote)
        summary = run(tmp_path, trials=3, **remote)
        asked = sorted((request.turn.seed, request.turn.round) for request in server.requests)
        (local,) = run(tmp_path, url=server.url, out=tmp_path / "local").trials

    assert killer.victim and summary.complete
    assert asked == [(seed, round_) for seed in (1, 2, 3) for round_ in range(5)]
    stored = load_run(summary.path).trials
    assert [trial.score for trial in stored] == [1.0] * 3
    assert (stored[0].id, stored[0].versions) == (local.id, local.versions)
    assert stored[0].phases[0].grades == local.phases[0].grades


def test_a_missing_scheduler_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("playproof.runner.cluster.CONNECT_SECONDS", 0.2)
    with pytest.raises(PlayproofError, match="No Dask scheduler answers"):
        run(tmp_path, url=f"127.0.0.1:{free_port()}", cluster=f"127.0.0.1:{free_port()}")
