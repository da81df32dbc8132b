"""A summary to paste into a forum."""

import re
from collections import Counter

from playproof.analysis.breakdown import by_result
from playproof.analysis.findings import TITLES
from playproof.analysis.results import Results
from playproof.analysis.wording import count, tally
from playproof.report import tables
from playproof.report.settings import sheets
from playproof.text import printable
from playproof.version import __version__

_MARKUP = re.compile(r"[\\`*\[\]|~$#^]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LINKED = re.compile(r"(?:\w+://|www\.|@)[^\s`|]+")


def escape(text: str) -> str:
    """Keep text literal, on one line. Forums link addresses and mentions anywhere but in code, so those become code."""
    line = " ".join(printable(text).split())
    plain = [_MARKUP.sub(r"\\\g<0>", part).translate(_ENTITIES) for part in _LINKED.split(line)]
    return plain[0] + "".join(f"`{link}`{rest}" for link, rest in zip(_LINKED.findall(line), plain[1:], strict=True))


def as_markdown(results: Results) -> str:
    verdict = results.verdict
    blocks = ["# Playproof results", " ".join([f"**{escape(verdict.headline)}**", *map(escape, verdict.details)])]
    blocks += [f"> **Warning:** {escape(warning)}" for warning in results.warnings]
    for table in (
        tables.scores(results),
        tables.task_scores(results),
        *tables.phase_grids(results),
        _failed_tests(results),
        _findings(results),
        tables.effort(results),
    ):
        if table.rows:
            blocks += [f"## {escape(table.title)}", _table(table)]
    blocks.append("## Settings")
    for sheet in sheets(results):
        commands = "\n".join(printable(command).replace("\n", " ") for command in sheet.commands)
        blocks += [
            f"**{escape(sheet.name)}**",
            escape(" · ".join(f"{name}: {value}" for name, value in sheet.settings.items())),
            f"```sh\n{commands}\n```",
        ]
    blocks.append(
        f"Made by Playproof {__version__} from {count(len(results.trials), 'trial')}. "
        "A score is the share of hidden results passed; a rank spans the places that the evidence leaves open."
    )
    return "\n\n".join(blocks) + "\n"


def _failed_tests(results: Results, per_task: int = 5) -> tables.Table:
    rows = []
    for task, trials in results.by_task.items():
        tests = [row for row in by_result(trials) if row.working.failed_in]
        for row in sorted(tests, key=lambda row: row.working.share)[:per_task]:
            failures = f"{row.working.total - row.working.passed} of {row.working.total}"
            rows.append([task if row.phase == 1 else f"{task}, phase {row.phase}", row.name, failures, row.description])
    return tables.Table("Hidden tests that failed most", ["Task", "Test", "Failed", "Checks"], rows, figures=False)


def _findings(results: Results) -> tables.Table:
    found: dict[str, Counter[str]] = {standing.setup: Counter() for standing in results.standings}
    for trial in results.trials:
        found[trial.setup].update(dict.fromkeys((finding.kind for finding in trial.findings), 1))
    rows = [[setup, tally(kinds, TITLES, "; ")] for setup, kinds in found.items() if kinds]
    return tables.Table("Findings", ["Setup", "What happened"], rows, figures=False)


def _table(table: tables.Table) -> str:
    rule = ["---", *["--:" if table.figures else "---"] * (len(table.columns) - 1)]
    lines = [map(escape, table.columns), rule, *(map(escape, row) for row in table.rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
