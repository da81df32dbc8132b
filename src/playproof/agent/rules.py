"""When a phase is over. A pure function of the records, so a resumed trial ends where an undisturbed one would."""

from playproof.records import Budget, End, Phase, Round

RULES_VERSION = 2
"""Recorded with every trial. Raise it with any change to these rules, the tools or what a model is told."""

ANSWERS_WITHOUT_CALL = 3
LOOPING_ROUNDS = 10
CALLS_IN_AN_ANSWER = 100
"""A model that repeats one call until its tokens run out would otherwise bring back gigabytes of results."""


def ending(phase: Phase, budget: Budget) -> End | None:
    """Why the phase ends after its finished rounds; None while it goes on."""
    rounds = phase.rounds
    if not rounds:
        return None
    last = rounds[-1]
    if last.handled and last.handled.done:
        return last.handled.done
    if last.reply.cut_off == "context":
        return "context_full"
    if len(rounds) >= ANSWERS_WITHOUT_CALL and all(r.without_call for r in rounds[-ANSWERS_WITHOUT_CALL:]):
        return "no_tool_calls"
    if len(rounds) >= LOOPING_ROUNDS and _is_loop(rounds[-LOOPING_ROUNDS:]):
        return "looping"
    if phase.tokens_spent >= budget.tokens:
        return "token_limit"
    if len(rounds) >= budget.rounds:
        return "round_limit"
    if budget.seconds is not None and phase.seconds >= budget.seconds:
        return "time_limit"
    return None


def _is_loop(rounds: list[Round]) -> bool:
    nothing_accepted = all(call.rejection for round_ in rounds for call in round_.calls)
    first = _attempts(rounds[0])
    return nothing_accepted or all(_attempts(round_) == first for round_ in rounds[1:])


def _attempts(round_: Round) -> list[object]:
    """What a round did, whatever the model said around it."""
    return [(call.name, call.arguments) for call in round_.calls]
