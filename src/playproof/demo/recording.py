"""The answers that a real model gave in one trial, unedited, to be played again."""

from pathlib import Path

import msgspec

from playproof.records import Budget, Reply

RECORDING = Path(__file__).with_suffix(".json")


class Recording(msgspec.Struct, frozen=True):
    name: str
    task: str
    budget: Budget
    score: float | None
    """What the live trial scored."""
    replies: list[Reply]


def load_recording() -> Recording:
    return msgspec.json.decode(RECORDING.read_bytes(), type=Recording)
