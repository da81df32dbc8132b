"""A trial step by step, in short generated sentences."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

import msgspec

from playproof.analysis.diffs import diff
from playproof.analysis.privacy import without_homes
from playproof.analysis.timeline import Change, timeline
from playproof.analysis.wording import ENDS, REJECTIONS, count, first_line, listing, percent, times
from playproof.records import DONE_ENDS, AppCheck, Call, Phase, Round, Trial
from playproof.records.grades import BUILD

Tone = Literal["plain", "good", "bad"]

_REMINDERS = {
    "no_file": "Answered without a tool call, which earned a reminder to create the file.",
    "go_on": "Answered without a tool call, which earned a reminder to go on.",
    "submit": "Answered without a tool call, which earned a reminder to submit.",
    "cut_off": "Was cut off before it made a call.",
}
_OWN_TESTS = {"failed": "failed", "by_chance": "passed only by chance", "unfinished": "never ended"}


class Step(msgspec.Struct, frozen=True):
    first: int
    last: int
    """The rounds that it spans."""
    text: str
    tone: Tone = "plain"
    hidden: str = ""
    """What the step did to the hidden score, which the model could not see."""

    @property
    def rounds(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}\N{EN DASH}{self.last}"


def tell(trial: Trial, phase: Phase) -> list[Step]:
    """The same step several times running is told once."""
    changes = {change.version: change for change in timeline(phase)}
    steps = [step for round_ in phase.rounds for step in _round(trial, round_, changes)]
    told = []
    for (text, tone, hidden), group in groupby(steps, lambda step: (step.text, step.tone, step.hidden)):
        same = list(group)
        repeats = f" ({times(len(same)).capitalize()} in a row.)" if len(same) > 1 else ""
        told.append(Step(same[0].first, same[-1].last, without_homes(text) + repeats, tone, hidden))
    if phase.end and phase.grade:
        ending = "" if phase.end in DONE_ENDS else f"It ended there: {ENDS[phase.end]}. "
        passed = f"The last version passed {phase.grade.passed} of {count(phase.grade.total, 'result')}."
        text = ending + (passed if trial.versions[phase.versions[-1]] else "There was no file to grade.")
        told.append(Step(len(phase.rounds), len(phase.rounds), text, "bad" if phase.grade.failures else "good"))
    return told


def _round(trial: Trial, round_: Round, changes: dict[int, Change]) -> Iterator[Step]:
    def step(text: str, tone: Tone = "plain", hidden: str = "") -> Step:
        return Step(round_.number, round_.number, text, tone, hidden)

    handled = round_.handled
    for call in round_.calls:
        if call.version:
            change = changes[call.version.number]
            tone: Tone = "bad" if change.broke else "good" if change.fixed else "plain"
            yield step(_edit(trial, change), tone, _effect(change))
        else:
            yield step(_call(call), "bad" if call.rejection else "plain")
    if handled and handled.reminder:
        yield step(_REMINDERS[handled.reminder], "bad")
    elif handled and handled.done == "finished":
        yield step("Said that it had finished.")


def _edit(trial: Trial, change: Change) -> str:
    before = trial.versions[change.before]
    files = diff(before, trial.versions[change.version])
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    names = "the game" if trial.task.workspace == "app" else listing(file.path for file in files)
    if not any(file.path in before for file in files):
        return f"Wrote {names}, {count(added, 'line')}."
    if added and removed:
        return f"Replaced {count(removed, 'line')} of {names} with {added:,}."
    return f"Removed {count(removed, 'line')} from {names}." if removed else f"Added {count(added, 'line')} to {names}."


def _effect(change: Change) -> str:
    if not change.effects:
        return ""
    if BUILD in change.broke:
        effects = ["broke the build"]
    else:
        effects = [
            f"{verb} {listing(names) if len(names) <= 2 else count(len(names), 'result')}"
            for verb, names in change.effects
        ]
    return f"Hidden score {percent(change.score)}: {', but '.join(effects)}."


def _call(call: Call) -> str:
    if call.name == "SubmitApp" and call.check:
        return f"Tried to submit, but {_check(call.check)}" if call.rejection else "Submitted the game."
    if call.rejection:
        target = f" to {first_line(call.name, 40)}" if call.name else ""
        return f"A call{target} was rejected: {REJECTIONS[call.rejection]}."
    if call.check:
        return f"Ran the check: {_check(call.check)}"
    arguments = call.arguments or {}
    if command := arguments.get("command"):
        return f"Ran `{first_line(str(command), 80)}`{', which failed' if call.failed else ''}."
    if call.name == "ViewFile":
        return "Looked at the file."
    subject = f" on {first_line(str(arguments['path']), 80)}" if "path" in arguments else ""
    return f"Called {first_line(call.name, 40)}{subject}{', which failed' if call.failed else ''}."


def _check(check: AppCheck) -> str:
    if not check.compiles:
        return f"it did not compile ({first_line(check.errors, 120).rstrip('.')})."
    problems = [f"{count(len(check.unmet), 'required global')} did not match"] if check.unmet else []
    problems += ["the game crashed at its start"] if check.crash else []
    for status, outcome in _OWN_TESTS.items():
        if names := [test.name for test in check.tests if test.status == status]:
            problems.append(f"{listing(names, 3)} {outcome}")
    if problems:
        return "; ".join(problems) + "."
    if len(check.tests) > 1:
        return f"all {len(check.tests)} own tests passed."
    return "its one own test passed." if check.tests else "it compiled, with no tests of its own."
