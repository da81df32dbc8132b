"""What each chart shows, as data. assets/charts.js draws it with Chart.js."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from playproof.analysis.standings import Standing
from playproof.analysis.summary import TrialSummary
from playproof.analysis.timeline import Change
from playproof.analysis.wording import REJECTIONS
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


class Chart(msgspec.Struct, frozen=True):
    title: str
    note: str
    spec: dict[str, Any]


def scores(
    standings: Sequence[Standing], trials: Sequence[TrialSummary], colours: Mapping[str, int], link: Link
) -> Chart:
    dots: dict[str, list[dict[str, Any]]] = {standing.setup: [] for standing in standings}
    for trial in trials:
        if trial.score is not None and trial.setup in dots:
            dots[trial.setup].append({"x": trial.score, **_about(trial, link)})
    rows = [
        {
            "label": standing.setup,
            "colour": colours[standing.setup],
            "value": standing.score.value,
            "range": [standing.score.low, standing.score.high] if standing.scored > 1 else None,
            "aside": f"{standing.unscored} unscored" if standing.unscored else "",
            "dots": dots[standing.setup],
        }
        for standing in standings
        if standing.score
    ]
    note = "A dot is a trial."
    if any(row["range"] for row in rows):
        note += " The line is the mean, and the band its 95% interval."
    return Chart(
        f"Score on {', '.join(standings[0].task_means)}", note, {"kind": "dots", "unit": "percent", "rows": rows}
    )


def effort(standings: Sequence[Standing], colours: Mapping[str, int]) -> list[Chart]:
    """A chart of which no setup has a figure is left out."""
    scored = [standing for standing in standings if standing.scored]
    rows = [{"label": standing.setup, "colour": colours[standing.setup]} for standing in scored]

    def bars(title: str, note: str, unit: str, series: dict[str, list[float | None]]) -> Chart:
        return Chart(title, note, {"kind": "bars", "unit": unit, "rows": rows, "series": list(series.items())})

    charts = [
        bars(title, note, unit, {name: [standing.effort[key] for standing in scored] for key, name in names.items()})
        for title, note, unit, names in _BARS
        if any(standing.effort[key] is not None for standing in scored for key in names)
    ]
    if scored:
        kinds = [kind for kind in REJECTIONS if any(kind in standing.rejected for standing in scored)] or ["none"]
        series = {REJECTIONS.get(kind, "Rejected"): [s.rejected.get(kind, 0) for s in scored] for kind in kinds}
        chart = bars("Rejected calls", "By kind.", "count", dict(series))  # type: ignore[arg-type]
        chart.spec["legend"] = kinds != ["none"]
        charts.insert(min(2, len(charts)), chart)
    return charts


def costs(trials: Sequence[TrialSummary], colours: Mapping[str, int], link: Link) -> list[Chart]:
    charts = []
    for title, measure, axis, unit in (
        ("Score against tokens", "tokens_out", "Output tokens", "count"),
        ("Score against time", "seconds", "Time", "seconds"),
    ):
        points: dict[str, list[dict[str, Any]]] = {}
        for trial in trials:
            if trial.score is not None and (cost := getattr(trial, measure)) is not None:
                points.setdefault(trial.setup, []).append({"x": cost, "y": trial.score, **_about(trial, link)})
        if points:
            series = [{"label": setup, "colour": colours[setup], "dots": dots} for setup, dots in points.items()]
            spec = {"kind": "scatter", "unit": unit, "axis": axis, "series": series}
            charts.append(Chart(title, "A dot is a trial. Top left is best.", spec))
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
    return Chart("Hidden score by round", note, {"kind": "history", "rounds": len(phase.rounds), "dots": dots})


def _about(trial: TrialSummary, link: Link) -> dict[str, str]:
    return {"label": f"{trial.task}, trial {trial.trial}", "href": link(trial.id)}
