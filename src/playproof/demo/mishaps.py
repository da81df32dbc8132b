"""Faults of a server, to inject into the scripted one."""

import random
from collections import Counter
from collections.abc import Callable
from typing import Literal

from playproof.demo.script import Turn

Mishap = Literal["500", "503", "429", "dropped", "cut_stream", "early_end", "error_event", "hang"]
"""`dropped` closes the connection unanswered and `cut_stream` half way. `early_end` ends the stream cleanly with no
finish reason, and `error_event` with an error. `hang` sends nothing until the client leaves."""

Mishaps = Callable[[Turn], Mishap | None]

PASSING: tuple[Mishap, ...] = ("500", "503", "429", "dropped", "cut_stream", "early_end", "error_event")


def at_round(number: int, mishap: Mishap, times: float = 1) -> Mishaps:
    """Strike each conversation so many times once it holds `number` answers."""
    struck: Counter[tuple[str, str, int]] = Counter()

    def choose(turn: Turn) -> Mishap | None:
        conversation = (turn.body.get("model", ""), turn.prompt, turn.seed)
        if turn.round != number or struck[conversation] >= times:
            return None
        struck[conversation] += 1
        return mishap

    return choose


def at_random(share: float, seed: int = 0, kinds: tuple[Mishap, ...] = PASSING) -> Mishaps:
    """Strike a share of all requests."""
    chance = random.Random(seed)
    return lambda _turn: chance.choice(kinds) if chance.random() < share else None
