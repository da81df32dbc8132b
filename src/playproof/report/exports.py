"""Results for other programs: JSON, CSV and JUnit XML."""

import csv
import io
import re
from xml.etree import ElementTree

import msgspec

from playproof.analysis.effort import Effort
from playproof.analysis.results import Results
from playproof.analysis.summary import TrialSummary
from playproof.analysis.wording import ENDS, first_line
from playproof.report.settings import sheets
from playproof.text import printable
from playproof.version import __version__

_RAW_CONTROL = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NOT_XML = re.compile("[\ufffe\uffff]")

_IDENTITY = ("setup", "task", "trial", "variant", "scripted", "score", "best_score", "flawless", "end")


def encode_json(value: object) -> str:
    """JSON escapes only some of the characters that can drive a terminal, so escape the others too."""
    text = msgspec.json.format(msgspec.json.encode(value)).decode()
    return _RAW_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def as_json(results: Results) -> str:
    fields = msgspec.structs.asdict(results)
    del fields["records"]
    return encode_json({"playproof": __version__, **fields, "setups": sheets(results)})


def as_csv(results: Results) -> str:
    """A row for each trial. An unknown figure is an empty cell."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow([*_IDENTITY, *Effort.__struct_fields__, "outcomes", "failed", "findings", "suspect", "id"])
    for trial in results.trials:
        cells = {name: getattr(trial, name) for name in (*_IDENTITY, *Effort.__struct_fields__)}
        cells["rejected"] = sum(trial.rejected.values())
        lists = (
            [phase.outcome for phase in trial.phases if phase.outcome],
            dict.fromkeys(result.name for result in trial.results if result.status != "passed"),
            dict.fromkeys(finding.kind for finding in trial.findings),
        )
        writer.writerow(map(_cell, [*cells.values(), *map(" ".join, lists), bool(trial.suspect), trial.id]))
    return out.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that looks like a formula, unless an apostrophe marks it as text."""
    if isinstance(value, str):
        # Where the list separator is a semicolon, one would start a new cell.
        parts = printable(value).replace("\t", " ").replace("\n", " ").split(";")
        return ";".join(f"'{part}" if _FORMULA.match(part) else part for part in parts)
    return round(value, 4) if isinstance(value, float) else value


def as_junit(results: Results) -> str:
    """A suite for each trial and a case for each result. An unscored trial is an error, not a failure."""
    root = ElementTree.Element("testsuites", name="playproof")
    root.extend(_suite(trial) for trial in results.trials)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(sum(1 for _ in element.iter(tag))))
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_NOT_XML.sub("?", printable(text))}\n'


def _suite(trial: TrialSummary) -> ElementTree.Element:
    suite = ElementTree.Element("testsuite", name=trial.label, time=str(trial.seconds))
    if trial.score is None:
        case = ElementTree.SubElement(suite, "testcase", classname=trial.label, name="Scored")
        ElementTree.SubElement(case, "error", type=trial.end, message=trial.message or ENDS[trial.end])
    for result in trial.results:
        name = f"Phase {result.phase}: {result.name}" if len(trial.phases) > 1 else result.name
        case = ElementTree.SubElement(suite, "testcase", classname=trial.label, name=name)
        if result.status != "passed":
            failure = ElementTree.SubElement(case, "failure", message=first_line(result.message))
            failure.text = f"{result.description}\n{result.message}".strip()
    if trial.findings:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(f"{f.title}: {f.text}" for f in trial.findings)
    return suite
