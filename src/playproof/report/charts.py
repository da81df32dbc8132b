"""What each chart shows, as data. assets/charts.js draws it with Chart.js."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from playproof.analysis.intervals import Estimate, mean_score
from playproof.analysis.standings import Standing
from playproof.analysis.summary import TrialSummary
from playproof.analysis.timeline import Change
from playproof.analysis.wording import REJECTIONS, amount, duration, percent
from playproof.records import Phase

Link = Callable[[str], str]
"""From a trial's id to its address."""

# Title, what the figure means, its unit, and the name of each measure in it.
_BARS: tuple[tuple[str, str, str, dict[str, str]], ...] = (
    ("Checks and edits", "Fewer steps are not better in themselves.", "count", {"checks": "Checks", "edits": "Edits"}),
    ("Own tests", "In the last check that compiled.", "count", {"own_tests": "Own tests"}),
    ("Answers without a call", "Each one earns a reminder.", "count", {"answers_without_call": "Answers"}),
    ("Tokens in", "Every round sends the whole conversation again.", "count", {"tokens_in": "Tokens in"}),
    ("Tokens out", "Reasoning included.", "count", {"tokens_out": "Tokens out"}),
    ("Time", "In the model and its tools.", "seconds", {"seconds": "Time"}),
    ("Speed", "Output tokens a second.", "count", {"tokens_per_second": "Tokens a second"}),
    ("Time to the first token", "The median of a trial.", "seconds", {"seconds_to_first_token": "First token"}),
    ("Draft acceptance", "In speculative decoding.", "percent", {"draft_acceptance": "Accepted"}),
)
_REJECTED = "Rejected calls"
_UNITS = {"count": amount, "seconds": duration, "percent": percent}


class Chart(msgspec.Struct, frozen=True):
    title: str
    note: str
    spec: dict[str, Any]


def scores(
    standings: Sequence[Standing], trials: Sequence[TrialSummary], colours: Mapping[str, int], link: Link
) -> Chart:
    """For setups that were scored on the same tasks. A setup that stands alone also gets a row for each task."""

    def row(label: str, own: Sequence[TrialSummary], score: Estimate) -> dict[str, Any]:
        dots = [{"x": trial.score, **_about(trial, link)} for trial in own if trial.score is not None]
        return {
            "label": label,
            "colour": colours[own[0].setup],
            "keyless": label != own[0].setup,
            "value": score.value,
            "figure": percent(score.value),
            "range": [score.low, score.high] if len(dots) > 1 else None,
            "aside": f"{len(own) - len(dots)} unscored" if len(own) > len(dots) else "",
            "dots": dots,
        }

    by_setup: dict[str, list[TrialSummary]] = defaultdict(list)
    for trial in trials:
        by_setup[trial.setup].append(trial)
    rows = [row(s.setup, by_setup[s.setup], s.score) for s in standings if s.score]
    tasks = standings[0].task_means
    if len(standings) == 1 and len(tasks) > 1:
        for task in tasks:
            own = [trial for trial in by_setup[standings[0].setup] if trial.task == task]
            rows.append(row(task, own, mean_score([[trial.score for trial in own if trial.score is not None]])))
    note = "A dot is a trial."
    if any(row["range"] for row in rows):
        note += " The line is the mean, and the band its 95% interval."
    return Chart(f"Score on {', '.join(tasks)}", note, {"kind": "dots", "unit": "percent", "rows": rows})


def effort(standings: Sequence[Standing], colours: Mapping[str, int]) -> list[Chart]:
    """A setup without the figure is left out of its chart, and so is a chart that no setup has a figure for."""
    figures = [
        (title, note, unit, {s.setup: {name: s.effort[key] for key, name in names.items()} for s in standings})
        for title, note, unit, names in _BARS
    ]
    kinds = [kind for kind in REJECTIONS if any(kind in standing.rejected for standing in standings)]
    rejected: dict[str, dict[str, float | None]] = {
        s.setup: {REJECTIONS[kind]: s.rejected.get(kind, 0) for kind in kinds} or {_REJECTED: 0}
        for s in standings
        if s.scored
    }
    figures.insert(2, (_REJECTED, "By kind.", "count", rejected))
    charts = []
    for title, note, unit, by_setup in figures:
        known = {setup: {name: v for name, v in values.items() if v is not None} for setup, values in by_setup.items()}
        rows = [
            {
                "label": setup,
                "colour": colours[setup],
                "parts": list(values.values()),
                "figure": _sum(values, title, unit),
            }
            for setup, values in known.items()
            if values
        ]
        if rows:
            series = list({name: None for values in known.values() for name in values})
            spec = {"kind": "bars", "unit": unit, "rows": rows, "series": series}
            charts.append(Chart(title, note, spec | {"named": len(series) > 1 or bool(title == _REJECTED and kinds)}))
    return charts


def _sum(values: Mapping[str, float], title: str, unit: str) -> str:
    if title == _REJECTED:
        return amount(sum(values.values()))
    return " + ".join(map(_UNITS[unit], values.values()))


def costs(
    standings: Sequence[Standing], trials: Sequence[TrialSummary], colours: Mapping[str, int], link: Link
) -> list[Chart]:
    charts = []
    for title, measure, axis, unit in (
        ("Score against tokens", "tokens_out", "Output tokens", "count"),
        ("Score against time", "seconds", "Time", "seconds"),
    ):
        points: dict[str, list[dict[str, Any]]] = {standing.setup: [] for standing in standings}
        for trial in trials:
            if trial.score is not None and (cost := getattr(trial, measure)) is not None:
                points[trial.setup].append({"x": cost, "y": trial.score, **_about(trial, link)})
        series = [
            {"label": s.setup, "colour": colours[s.setup], "dots": dots, "mean": (s.effort[measure], s.score.value)}
            for s in standings
            if s.score and (dots := points[s.setup])
        ]
        if series:
            spec = {"kind": "scatter", "unit": unit, "axis": axis, "series": series}
            charts.append(Chart(title, "A letter is a setup's mean, and a dot a trial. Top left is best.", spec))
    return charts


def history(phase: Phase, changes: Sequence[Change], address: str) -> Chart:
    """`address` is that of the phase's rounds, without the round's number."""
    dots = [
        {
            "x": change.round,
            "y": change.score,
            "label": f"Version {change.version}, round {change.round}",
            "href": f"{address}{change.round}",
            "tone": "bad" if change.broke else "good" if change.fixed else "plain",
        }
        for change in changes
        if change.grade
    ]
    note = "Every version was graded afterwards. The model saw none of this."
    return Chart("Timeline of the hidden score", note, {"kind": "history", "rounds": len(phase.rounds), "dots": dots})


def _about(trial: TrialSummary, link: Link) -> dict[str, str]:
    return {"label": f"{trial.task}, trial {trial.trial}", "href": link(trial.id)}
