"""Why a trial scored as it did. Each finding is about the model, and points at the rounds that show it."""

import re
from collections import Counter
from collections.abc import Iterator

import msgspec

from playproof.analysis.privacy import without_homes
from playproof.analysis.timeline import best_version, timeline
from playproof.analysis.wording import ENDS, REJECTIONS, count, listing, percent, tally, times
from playproof.records import DONE_ENDS, NO_VALID_CALL, Grade, Phase, Round, Trial
from playproof.records.grades import BUILD

TITLES = {
    "no_valid_call": "No valid tool call",
    "pasted_file": "The file was pasted instead of edited",
    "lost_work": "A better version was lost",
    "never_submitted": "Correct, but never handed in",
    "broken_build": "The last version does not build",
    "no_file": "No file was written",
    "broken_rule": "A rule is broken",
    "pass_by_chance": "A rule holds only by chance",
    "regression": "An earlier phase's rule broke",
    "unchecked_rule": "Its own tests miss the broken rule",
    "repeated_checks": "Checks repeated on an unchanged file",
    "chance_test": "An own test depends on chance",
    "endless_test": "An own test never ends",
    "rejected_calls": "Many rejected calls",
    "needed_reminders": "It kept stopping",
    "looping": "It went round in circles",
    "out_of_budget": "The budget ran out",
}
"""By kind, in the order in which findings are listed: causes before symptoms."""

PATTERN = 3
"""How often something harmless must happen to be a finding."""

_CODE_LINE = re.compile(r"[;{}]\s*$|^\s*(?:def|import|return|if|for) ", re.MULTILINE)
_LINE_NUMBER = re.compile(r"^\s*\d+\s*[:|│\t ]")


class Finding(msgspec.Struct, frozen=True):
    kind: str
    text: str
    phase: int
    rounds: tuple[int, ...] = ()
    """The rounds of the phase that show it."""
    evidence: str = ""
    """The message that shows it, from the compiler or a test."""

    @property
    def title(self) -> str:
        return TITLES[self.kind]


def diagnose(trial: Trial) -> list[Finding]:
    """An unscored trial has no findings: what went wrong there is not the model's doing."""
    if not trial.scored:
        return []
    found = [finding for phase in trial.phases for finding in _Examiner(trial, phase).findings()]
    return sorted(found, key=lambda finding: (finding.phase, list(TITLES).index(finding.kind)))


class _Examiner:
    def __init__(self, trial: Trial, phase: Phase) -> None:
        self.trial = trial
        self.phase = phase
        self.changes = timeline(phase)
        self.calls = [(round_.number, call) for round_ in phase.rounds for call in round_.calls]
        self.silent = [round_ for round_ in phase.rounds if round_.without_call]

    def findings(self) -> Iterator[Finding]:
        # An earlier phase may have done this one's work already, and then no call is needed.
        needed_a_call = self.phase.rounds and self.phase.outcome != "pass"
        if needed_a_call and all(call.rejection in NO_VALID_CALL for _, call in self.calls):
            yield self._no_valid_call()
            yield from self._budget()
            return
        if self.phase.grade:
            yield from self._lost_work(self.phase.grade)
            yield from self._failures(self.phase.grade)
        yield from self._never_submitted()
        yield from self._answers_without_a_call()
        yield from self._repeated_checks()
        yield from self._own_tests()
        yield from self._rejected_calls()
        yield from self._looping()
        yield from self._budget()

    def _found(self, kind: str, text: str, rounds: list[int] | None = None, evidence: str = "") -> Finding:
        return Finding(kind, text, self.phase.number, tuple(dict.fromkeys(rounds or ())), without_homes(evidence))

    def _no_valid_call(self) -> Finding:
        text = f"No tool ran in {count(len(self.phase.rounds), 'answer')}."
        if self.calls:
            kinds = tally(Counter(str(call.rejection) for _, call in self.calls), REJECTIONS)
            text += f" It attempted {count(len(self.calls), 'call')} ({kinds})."
        if as_text := [round_ for round_ in self.silent if self._pastes_the_file(round_)]:
            text += f" It wrote the code as text {times(len(as_text))}, where no tool reads it."
        evidence = self.calls[0][1].output if self.calls else ""
        return self._found("no_valid_call", text, [round_.number for round_ in self.phase.rounds], evidence)

    def _lost_work(self, final: Grade) -> Iterator[Finding]:
        best = best_version(self.phase)
        if best == self.phase.versions[-1]:
            return
        made_in = [change.round for change in self.changes if change.version == best]
        name = f"Version {best}" if made_in else "The version that the phase began with"
        # A version that could not be graded leaves a gap, and then no one edit can be blamed.
        edit = next(change for change in self.changes if change.version > best and change.grade)
        culprit = f"The edit in round {edit.round}" if edit.before == best else f"The edits up to round {edit.round}"
        text = (
            f"{name} scored {percent(self.phase.grades[best].score)}. {culprit} broke "
            f"{'the build' if BUILD in edit.broke else listing(edit.broke)}, "
            f"and the last version scores {percent(final.score)}."
        )
        yield self._found("lost_work", text, [*made_in, edit.round])

    def _never_submitted(self) -> Iterator[Finding]:
        correct = next((change for change in self.changes if change.score == 1), None)
        if correct and self.phase.end not in DONE_ENDS:
            told = [r.number for r in self.phase.rounds if r.handled and r.handled.reminder == "submit"]
            text = f"Version {correct.version}, from round {correct.round}, passed every hidden test, but the model "
            text += "never handed its work in" + (f", despite {count(len(told), 'reminder')}." if told else ".")
            yield self._found("never_submitted", text, [correct.round, *told])

    def _failures(self, grade: Grade) -> Iterator[Finding]:
        if not self.trial.versions[self.phase.versions[-1]]:
            yield self._found("no_file", f"{count(len(self.phase.rounds), 'round')} went by with no file written.")
            return
        if build := next((result for result in grade.failures if result.name == BUILD), None):
            last = [change.round for change in self.changes[-1:]]
            yield self._found("broken_build", "No hidden test could run on the last version.", last, build.message)
            return
        regressions = self.trial.regressions(self.phase)
        lucky = [result for result in grade.failures if result.by_chance]
        regressed = [result for result in grade.failures if result.name in regressions and not result.by_chance]
        broken = [result for result in grade.failures if result.name not in regressions and not result.by_chance]
        if len(broken) == 1:
            checks = f" It checks: {broken[0].description}" if broken[0].description else ""
            yield self._found("broken_rule", f"{broken[0].name} fails.{checks}", evidence=broken[0].message)
        elif broken:
            text = f"{count(len(broken), 'hidden test')} fail: {listing(result.name for result in broken)}."
            yield self._found("broken_rule", text, evidence=broken[0].message)
        for result in lucky:
            text = f"{result.name} passes under {result.seeds_passed} of {result.seeds_tried} seeds, so it fails."
            yield self._found("pass_by_chance", text, evidence=result.message)
        if regressed:
            text = f"{listing(result.name for result in regressed)} passed in an earlier phase, but not in this one."
            yield self._found("regression", text, evidence=regressed[0].message)
        unchecked = (self.phase.evidence and self.phase.evidence.unchecked_rules) or {}
        if failing := [rule for rule in unchecked if any(rule in result.rules for result in grade.failures)]:
            text = f"A failed hidden test covers {listing(failing)}, which the model's own tests leave unchecked."
            yield self._found("unchecked_rule", text, evidence="\n".join(f"{r}: {unchecked[r]}" for r in failing))

    def _answers_without_a_call(self) -> Iterator[Finding]:
        # Showing finished work is not pasting it: the answer must stand in for a change that was still needed.
        unfinished = [round_ for round_ in self.silent if round_.handled and round_.handled.reminder != "submit"]
        if self.phase.end == "finished" and not self.changes and self.phase.outcome != "pass":
            unfinished += self.phase.rounds[-1:]
        pasted = [round_.number for round_ in unfinished if self._pastes_the_file(round_)]
        if pasted:
            text = f"The model put the whole file into its answer {times(len(pasted))}, with no call that changes it."
            yield self._found("pasted_file", text, pasted)
        stops = [round_.number for round_ in self.silent if round_.number not in pasted]
        if len(stops) >= PATTERN:
            yield self._found("needed_reminders", f"{count(len(stops), 'answer')} had no tool call.", stops)

    def _pastes_the_file(self, round_: Round) -> bool:
        made = [change.version for change in self.changes if change.round < round_.number]
        files = self.trial.versions[made[-1] if made else self.phase.versions[0]]
        if not files:
            return len(_CODE_LINE.findall(round_.reply.content)) >= 10
        answer = {_LINE_NUMBER.sub("", line).strip() for line in round_.reply.content.splitlines()}
        contents = ({line.strip() for line in text.splitlines() if len(line.strip()) > 3} for text in files.values())
        return any(len(lines) >= 5 and len(lines & answer) > 0.6 * len(lines) for lines in contents)

    def _repeated_checks(self) -> Iterator[Finding]:
        streaks: list[list[tuple[int, str]]] = [[]]
        for number, call in self.calls:
            if call.version:
                streaks.append([])
            elif call.check and call.name != "SubmitApp":
                streaks[-1].append((number, call.check.errors))
        longest = max(streaks, key=len)
        if len(longest) >= PATTERN:
            errors = longest[0][1]
            text = f"It checked the same {'broken ' if errors else ''}file {times(len(longest))} with no edit between."
            yield self._found("repeated_checks", text, [number for number, _ in longest], errors)

    def _own_tests(self) -> Iterator[Finding]:
        runs = [(number, test) for number, call in self.calls if call.check for test in call.check.tests]
        for kind, status, what in (
            ("chance_test", "by_chance", "passed under some seeds and failed under others"),
            ("endless_test", "unfinished", "ran out of steps, as an endless loop does"),
        ):
            if seen := [(number, test) for number, test in runs if test.status == status]:
                names = listing(dict.fromkeys(test.name for _, test in seen))
                yield self._found(kind, f"{names} {what}.", [number for number, _ in seen], seen[0][1].message)

    def _rejected_calls(self) -> Iterator[Finding]:
        rejected = [(number, call.rejection) for number, call in self.calls if call.rejection]
        if len(rejected) >= PATTERN:
            kinds = tally(Counter(kind for _, kind in rejected), REJECTIONS)
            text = f"{len(rejected)} of {count(len(self.calls), 'call')} were rejected: {kinds}."
            yield self._found("rejected_calls", text, [number for number, _ in rejected])

    def _looping(self) -> Iterator[Finding]:
        if self.phase.end == "looping":
            last = len(self.phase.rounds)
            text = f"It was stopped in round {last}, as its last rounds were all the same or had no accepted call."
            yield self._found("looping", text, [last])

    def _budget(self) -> Iterator[Finding]:
        end, last = self.phase.end, len(self.phase.rounds)
        if end in ("round_limit", "token_limit", "time_limit", "context_full"):
            text = f"It had not finished after {count(last, 'round')}: {ENDS[end]}."
            if last and (reply := self.phase.rounds[-1].reply).cut_off:
                text += f" Its last answer was cut off after {count(reply.tokens_spent, 'token')}."
            yield self._found("out_of_budget", text, [last] if last else [])
