"""Turns a run of one trial of a game into the recording that `playproof demo` replays.

python scripts/record_demo.py RUN_FOLDER
"""

import sys
from pathlib import Path

import msgspec

from playproof.demo.recording import RECORDING, Recording
from playproof.records.folder import load_run

if __name__ == "__main__":
    [trial] = load_run(Path(sys.argv[1])).trials
    recording = Recording(
        name=f"{trial.setup.model} {trial.setup.quantisation}",
        task=trial.task.name,
        budget=trial.started.budget,
        score=trial.score,
        replies=[round_.reply for round_ in trial.rounds],
    )
    RECORDING.write_bytes(msgspec.json.format(msgspec.json.encode(recording), indent=1) + b"\n")
