"""The answer in plain words: which setups did best, and whether that is settled."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import msgspec

from playproof.analysis.intervals import Estimate
from playproof.analysis.ranking import Comparison
from playproof.analysis.standings import Standing
from playproof.analysis.wording import count, interval, listing, percent


class Verdict(msgspec.Struct, frozen=True):
    state: Literal["settled", "not settled", "no ranking"]
    headline: str
    details: tuple[str, ...] = ()


def judge(standings: Sequence[Standing], comparisons: Sequence[Comparison]) -> Verdict:
    scored = [(standing, standing.score) for standing in standings if standing.score]
    if not scored:
        return Verdict("no ranking", "No trial has a score yet.")
    tasks = scored[0][0].task_means.keys()
    peers = [(standing, score) for standing, score in scored if standing.task_means.keys() == tasks]
    if len(scored) == 1:
        verdict = _alone(*scored[0])
    elif len(peers) > 1:
        verdict = _among(peers, comparisons, f" on {listing(tasks)}" if len(peers) < len(scored) else "")
    elif comparisons:
        settled = all(pair.settled for pair in comparisons)
        headline = "The setups ran different tasks, so they are compared in pairs, on those they share."
        verdict = Verdict("settled" if settled else "not settled", headline, tuple(map(describe, comparisons[:3])))
    else:
        verdict = Verdict("no ranking", "The setups have no task in common, so they can't be compared.")
    notes = []
    if 1 < len(peers) < len(scored):
        notes.append(f"{count(len(scored) - len(peers), 'more setup')} ran other tasks.")
    if suspect := [standing.setup for standing in standings if standing.suspect]:
        notes.append(f"Some scores of {listing(suspect)} are suspect: see the warnings.")
    return msgspec.structs.replace(verdict, details=(*verdict.details, *notes))


def _alone(standing: Standing, score: Estimate) -> Verdict:
    headline = f"{standing.setup} scored {percent(score.value)} on {listing(standing.task_means)}."
    if standing.scored == 1:
        return Verdict("no ranking", headline, ("That is one trial, and another may score very differently.",))
    detail = (
        f"{standing.flawless} of {standing.scored} trials {'was' if standing.flawless == 1 else 'were'} flawless. "
        f"With this many, the 95% interval of its mean is {interval(score)}."
    )
    return Verdict("no ranking", headline, (detail,))


def _among(peers: list[tuple[Standing, Estimate]], comparisons: Sequence[Comparison], where: str) -> Verdict:
    names = dict.fromkeys(standing.setup for standing, _ in peers)
    pairs = [pair for pair in comparisons if pair.first in names and pair.second in names]
    wins = Counter(pair.first for pair in pairs if pair.settled)
    for standing, score in peers:
        if wins[standing.setup] == len(peers) - 1:
            closest = min((pair for pair in pairs if pair.first == standing.setup), key=lambda pair: pair.gap.low)
            headline = f"{standing.setup} is best{where}, with {percent(score.value)}, and that is settled."
            return Verdict("settled", headline, (describe(closest),))
    top = max(score.value for _, score in peers)
    ranked = any(standing.rank for standing, _ in peers)
    if top == 0:
        headline = f"Every setup scored 0% on {listing(peers[0][0].task_means)}."
        detail = "That can't tell them apart. The findings say what went wrong."
        return Verdict("not settled" if ranked else "no ranking", headline, (detail,))
    leaders = [standing.setup for standing, score in peers if math.isclose(score.value, top)]
    highest = (
        f"{_few(leaders, 'setup')} {'has' if len(leaders) == 1 else 'share'} the highest score{where}, {percent(top)}"
    )
    if not ranked:
        return Verdict(
            "no ranking", f"{highest}.", ("With one trial that is a hint, and not settled: run more trials.",)
        )
    leader = leaders[0]
    own = {p.second if p.first == leader else p.first: p for p in pairs if leader in (p.first, p.second)}
    rivals = [name for name in names if name in own and not own[name].settled]
    beaten = [name for name in names if name in own and own[name].settled and own[name].first == leader]
    details = [f"{leader} beats {listing(beaten, 3)}."] if beaten else []
    if rivals:
        subject = "It" if beaten or len(leaders) == 1 else leader
        details.append(f"{subject} can't yet be told apart from {_few(rivals, 'other setup')}.")
        soonest = min(rivals, key=lambda name: (not own[name].blocked_by_unscored, own[name].more_trials or math.inf))
        details.append(_outlook(own[soonest], f"the gap to {soonest}" if len(rivals) > 1 else "it"))
    return Verdict("not settled", f"{highest}, but the ranking is not settled.", tuple(details))


def _few(names: Sequence[str], noun: str) -> str:
    return listing(names) if len(names) < 3 else count(len(names), noun)


def describe(pair: Comparison) -> str:
    """What may be said of two setups."""
    means = f"{percent(pair.means[0])} against {percent(pair.means[1])} on {listing(pair.tasks)}"
    low, high = round(pair.gap.low * 100), round(pair.gap.high * 100)
    if pair.settled:
        return f"{pair.first} beats {pair.second}: {means}. The true gap is {low} to {high} points."
    text = f"{pair.first} against {pair.second}: {means}, which is not settled."
    if high < 100:
        text += f" The second is at most {count(high, 'point')} worse."
    return f"{text} {_outlook(pair, 'it')}"


def _outlook(pair: Comparison, subject: str) -> str:
    if pair.blocked_by_unscored:
        return f"The unscored trials could overturn {subject}: run the same command again to finish them."
    if pair.more_trials:
        return f"About {count(pair.more_trials, 'more trial')} of each would settle {subject}, if the scores hold."
    if pair.rounds == 0:
        return "No trial number has been run on every task by both."
    return f"The scores are too close to say how many trials would settle {subject}."
