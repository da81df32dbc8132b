"""A finished trial stays on the disk."""

import gc
import tracemalloc

from support.runs import SUBMIT, create, run

from playproof.analysis.results import analyse
from playproof.demo.script import in_order, say
from playproof.demo.server import ScriptedServer
from playproof.records import TrialEnded, load_run
from playproof.records.stored import stored_trials
from playproof.runner.watcher import Watcher

THOUGHT = 400_000


def test_memory_does_not_grow_with_the_trials_that_have_ended(tmp_path):
    held = []

    class Scales(Watcher):
        def on_event(self, trial, event):
            if isinstance(event, TrialEnded):
                server.requests.clear()
                gc.collect()
                held.append(tracemalloc.get_traced_memory()[0])

    player = in_order(say(create(), SUBMIT, reasoning="x" * THOUGHT))
    with ScriptedServer(player, piece=None) as server:
        run(tmp_path, url=server.url)
        analyse(stored_trials(tmp_path / "run"))
        tracemalloc.start()
        try:
            summary = run(tmp_path, url=server.url, trials=12, watcher=Scales())
            results = analyse(stored_trials(tmp_path / "run"))
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
        finally:
            tracemalloc.stop()
    assert max(held) - held[1] < 3 * THOUGHT
    whole = load_run(tmp_path / "run").trials
    assert [trial.phases for trial in summary.trials] == [trial.phases for trial in whole]
    assert results.trials == analyse(whole).trials
