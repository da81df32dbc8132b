"""Which trials count, and which of them may be pooled. Nothing is dropped or mixed without a warning."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import msgspec
from msgspec.structs import replace

from playproof.analysis.privacy import without_urls
from playproof.analysis.wording import count, duration, listing
from playproof.records import Setup, Trial, name_setups


class Entry(msgspec.Struct, frozen=True):
    trial: Trial
    setup: str
    task: str
    """The task's name, followed by whatever keeps it apart from a namesake."""


class Pool(msgspec.Struct, frozen=True):
    entries: list[Entry]
    """By setup, task and number; setups and tasks in the order in which they first ran."""
    warnings: list[str]

    @property
    def scores(self) -> dict[str, dict[str, dict[int, float | None]]]:
        """By setup, task and trial number."""
        table: dict[str, dict[str, dict[int, float | None]]] = {}
        for entry in self.entries:
            table.setdefault(entry.setup, {}).setdefault(entry.task, {})[entry.trial.number] = entry.trial.score
        return table


def _time_limit(trial: Trial) -> str:
    seconds = trial.started.budget.seconds
    return f"limit {duration(seconds)}" if seconds else "no time limit"


_CONDITIONS: dict[str, Callable[[Trial], str]] = {
    "the task's content": lambda trial: f"version {trial.started.task.content_hash[:8]}",
    "the hidden tests": lambda trial: f"tests {trial.task.content_hash[:8]}",
    "the agent's rules": lambda trial: f"rules {trial.started.rules}",
    "the round limit": lambda trial: count(trial.started.budget.rounds, "round"),
    "the token limit": lambda trial: count(trial.started.budget.tokens, "token"),
    "the time limit": _time_limit,
    "resetting after a failed phase": lambda trial: "with resets" if trial.started.reset_failed else "no resets",
}


def pool(trials: Iterable[Trial]) -> Pool:
    """Merge trials from any number of folders."""
    warnings: list[str] = []
    kept = _once_each(sorted(trials, key=lambda trial: trial.started.at), warnings)
    tasks: dict[str, str] = {}
    for name, namesakes in _grouped(kept, lambda trial: trial.task.name).items():
        for label, alike in _split_by_conditions(name, namesakes, warnings).items():
            tasks |= _split_by_variant(label, alike, warnings)
    setups = _public_names(kept)
    entries = [Entry(trial, setups[trial.setup.id], tasks[trial.id]) for trial in kept]
    setup_order = {name: index for index, name in enumerate(dict.fromkeys(entry.setup for entry in entries))}
    task_order = {name: index for index, name in enumerate(dict.fromkeys(entry.task for entry in entries))}
    entries.sort(key=lambda entry: (setup_order[entry.setup], task_order[entry.task], entry.trial.number))
    return Pool(entries, warnings)


def _grouped(trials: Iterable[Trial], key: Callable[[Trial], str]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return groups


def _public_names(trials: Sequence[Trial]) -> dict[str, str]:
    """A name holds only the sampling values that tell it from a namesake; the report lists the rest as settings."""
    brief: dict[str, Setup] = {}
    for namesakes in _grouped(trials, lambda trial: replace(trial.setup, sampling={}).name).values():
        setups = {trial.setup.id: trial.setup for trial in namesakes}
        for key, setup in setups.items():
            own = setup.sampling.items()
            telling = {k: v for k, v in own if any(other.sampling.get(k) != v for other in setups.values())}
            brief[key] = replace(setup, sampling=telling)
    distinct = name_setups(list(brief.values()))
    names = {key: without_urls(distinct[setup.id]) for key, setup in brief.items()}
    taken = list(names.values())
    return {key: name if taken.count(name) == 1 else f"{name} #{key[:6]}" for key, name in names.items()}


def _once_each(trials: Sequence[Trial], warnings: list[str]) -> list[Trial]:
    """The first scored run of a trial is the one that counts. Copies of one run are not worth a warning."""
    kept, reruns = [], 0
    for runs in _grouped(trials, lambda trial: trial.id).values():
        if len(runs) == 1:  # Its rounds stay unread.
            kept += runs
            continue
        scored = [trial for trial in runs if trial.scored]
        kept.append(scored[0] if scored else max(runs, key=lambda trial: len(trial.rounds)))
        reruns += len({(t.started.at, t.ended and t.ended.at, t.task.content_hash) for t in scored}) > 1
    if reruns:
        warnings.append(
            f"{count(reruns, 'trial')} ran or got graded more than once, in different folders. A trial counts once, "
            "so later results are left out. To compare machines, give each its own --label."
        )
    return kept


def _split_by_conditions(name: str, trials: list[Trial], warnings: list[str]) -> dict[str, list[Trial]]:
    differing = {what: describe for what, describe in _CONDITIONS.items() if len(set(map(describe, trials))) > 1}
    if all(trial.task.content_hash == trial.started.task.content_hash for trial in trials):
        differing.pop("the hidden tests", None)
    if not differing:
        return {name: trials}
    warnings.append(f"Trials of {name} differ in {listing(differing)}, so they are shown apart and not compared.")
    return _grouped(trials, lambda trial: f"{name} ({', '.join(describe(trial) for describe in differing.values())})")


def _split_by_variant(name: str, trials: list[Trial], warnings: list[str]) -> dict[str, str]:
    """The task's label for each trial. Trials pair by number, so a number must mean one variant for every setup."""
    if len({(trial.number, trial.task.variant) for trial in trials}) > len({trial.number for trial in trials}):
        warnings.append(f"The setups ran different variants of {name}, so each variant is shown apart.")
        return {trial.id: f"{name} (variant {trial.task.variant})" for trial in trials}
    by_setup = _grouped(trials, lambda trial: trial.setup.id).values()
    if len({frozenset(trial.task.variant for trial in own) for own in by_setup}) > 1:
        warnings.append(
            f"Not every setup has run every variant of {name}. Its means pool unlike variants; "
            "wins are judged only on those that both setups ran."
        )
    return {trial.id: name for trial in trials}
