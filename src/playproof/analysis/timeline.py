"""Every version that the model made: its hidden score, and what the edit fixed or broke."""

import msgspec

from playproof.records import Grade, Phase


class Change(msgspec.Struct, frozen=True):
    version: int
    before: int
    """The version that it was made from."""
    round: int
    tool: str
    grade: Grade | None
    fixed: tuple[str, ...]
    broke: tuple[str, ...]
    is_first: bool
    """Nothing graded came before it, so `fixed` is simply what it passes."""

    @property
    def effects(self) -> list[tuple[str, tuple[str, ...]]]:
        """Each verb with the results that it applies to."""
        both = (("passes" if self.is_first else "fixed", self.fixed), ("broke", self.broke))
        return [(verb, names) for verb, names in both if names]

    @property
    def score(self) -> float | None:
        return self.grade.score if self.grade else None


def timeline(phase: Phase) -> list[Change]:
    changes = []
    before = phase.versions[0]
    latest = phase.grades.get(before) if before else None
    for round_ in phase.rounds:
        for call in round_.calls:
            if not call.version:
                continue
            number = call.version.number
            grade = phase.grades.get(number)
            passing, now = _passing(latest), _passing(grade or latest)
            fixed = tuple(name for name in now if name not in passing)
            broke = tuple(name for name in passing if name not in now)
            changes.append(Change(number, before, round_.number, call.name, grade, fixed, broke, latest is None))
            before, latest = number, grade or latest
    return changes


def best_version(phase: Phase) -> int:
    """The last version with the highest score, the one that the phase began with included."""
    graded = (version for version in reversed(phase.versions) if version in phase.grades)
    return max(graded, key=lambda version: phase.grades[version].score, default=phase.versions[-1])


def _passing(grade: Grade | None) -> dict[str, None]:
    return dict.fromkeys(result.name for result in grade.results if result.passed) if grade else {}
