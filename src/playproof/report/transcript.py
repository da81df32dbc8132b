"""A phase's conversation, arranged for reading."""

import msgspec

from playproof.analysis.timeline import Change, timeline
from playproof.records import AppCheck, Call, Phase, Round


class Exchange(msgspec.Struct, frozen=True):
    round: Round
    calls: list[tuple[Call, Change | None]]
    """Each with the change that it made."""
    reminder: str
    """What the model was told besides the results of its calls."""


def exchanges(phase: Phase) -> list[Exchange]:
    changes = {change.version: change for change in timeline(phase)}
    return [
        Exchange(
            round_,
            [(call, changes[call.version.number] if call.version else None) for call in round_.calls],
            round_.handled.message if round_.handled and round_.handled.reminder else "",
        )
        for round_ in phase.rounds
    ]


def arguments_of(round_: Round, call: Call) -> dict[str, str]:
    """As text. Arguments that could not be read are given as they were sent."""
    if call.arguments is None:
        sent = [native.arguments for native in round_.reply.calls if call.id and native.id == call.id]
        return {"as sent": sent[0]} if sent else {}
    return {name: v if isinstance(v, str) else msgspec.json.encode(v).decode() for name, v in call.arguments.items()}


def last_check(phase: Phase) -> AppCheck | None:
    """The last one in which the model's own tests ran."""
    checks = (call.check for round_ in reversed(phase.rounds) for call in reversed(round_.calls))
    return next((check for check in checks if check and check.compiles), None)
