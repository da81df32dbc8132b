"""Counts of what a trial took. A figure that the server didn't give is None, never zero."""

from collections import Counter
from collections.abc import Iterable
from statistics import median

import msgspec

from playproof.records import Trial


class Effort(msgspec.Struct, frozen=True, kw_only=True):
    rounds: int
    tool_calls: int
    """Every attempted call, the rejected ones included."""
    rejected: dict[str, int]
    answers_without_call: int
    """Those that earned a reminder or ended the trial; not the answer that finishes a phase."""
    checks: int
    edits: int
    """Calls that changed the workspace, the first file included."""
    own_tests: int | None
    """In the last check that compiled."""
    tokens_in: int | None
    tokens_out: int | None
    tokens_cached: int | None
    tokens_reasoning: int | None
    seconds: float
    """In the model and its tools, without outages and hidden tests."""
    tokens_per_second: float | None
    seconds_to_first_token: float | None
    """The median."""
    draft_acceptance: float | None


def measure(trial: Trial) -> Effort:
    rounds = trial.rounds
    calls = [call for round_ in rounds for call in round_.calls]
    compiled = [call.check for call in calls if call.check and call.check.compiles]
    usage = [round_.reply.usage for round_ in rounds]
    waits = [wait for round_ in rounds if (wait := round_.reply.timing.first_token) is not None]
    speeds = [(r.reply.tokens_spent, speed) for r in rounds if (speed := r.reply.timing.tokens_per_second)]
    return Effort(
        rounds=len(rounds),
        tool_calls=len(calls),
        rejected=dict(Counter(call.rejection for call in calls if call.rejection)),
        answers_without_call=sum(round_.without_call for round_ in rounds),
        checks=sum(call.check is not None and call.name != "SubmitApp" for call in calls),
        edits=sum(call.version is not None for call in calls),
        own_tests=len(compiled[-1].tests) if compiled else None,
        tokens_in=_total(u.tokens_in for u in usage),
        tokens_out=_total(u.tokens_out for u in usage),
        tokens_cached=_total(u.cached for u in usage),
        tokens_reasoning=_total(u.reasoning for u in usage),
        seconds=round(sum(round_.seconds for round_ in rounds), 3),
        tokens_per_second=_ratio(sum(tokens for tokens, _ in speeds), sum(tokens / speed for tokens, speed in speeds)),
        seconds_to_first_token=median(waits) if waits else None,
        draft_acceptance=_ratio(_total(u.drafts_accepted for u in usage), _total(u.drafted for u in usage)),
    )


def _total(counts: Iterable[int | None]) -> int | None:
    known = [number for number in counts if number is not None]
    return sum(known) if known else None


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None
