"""The templates, and the scripts and styles that every page needs."""

import base64
import re
from functools import cache
from importlib import resources

import jinja2
import msgspec
from markupsafe import Markup, escape

from playproof.analysis import wording
from playproof.analysis.diffs import FileDiff, diff
from playproof.analysis.findings import TITLES
from playproof.analysis.privacy import without_homes
from playproof.analysis.story import tell
from playproof.analysis.timeline import timeline
from playproof.report import charts, tables, transcript
from playproof.text import printable
from playproof.version import __version__

_SCRIPTS = ("dom.js", "chart-parts.js", "chart-kinds.js", "charts.js", "compare.js", "code.js", "games.js", "page.js")
_STYLES = ("base.css", "overview.css", "trial.css")


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)


def script(with_player: bool) -> str:
    library = resources.files("chartkick") / "django" / "static" / "chartkick" / "Chart.bundle.js"
    parts = [library.read_text(encoding="utf-8")]
    if with_player:
        from playproof.arcade.page import player_script

        parts.append(player_script())
    return "\n".join([*parts, f'(() => {{\n"use strict";\n{_assets(_SCRIPTS)}}})();\n'])


def style() -> str:
    return _assets(_STYLES)


def _assets(names: tuple[str, ...]) -> str:
    return "\n".join((resources.files(__package__) / "assets" / name).read_text(encoding="utf-8") for name in names)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for function in (wording.percent, wording.amount, wording.duration, wording.interval, wording.first_line):
        environment.filters[function.__name__] = function
    environment.filters |= {
        "counted": wording.count,
        "listing": wording.listing,
        "places": tables.places,
        "score_interval": tables.score_interval,
        "quoted": _quoted,
        "columns": _columns,
        "with_code": _with_code,
        "json": _json,
        "base64": lambda data: base64.b64encode(data).decode(),
    }
    environment.globals |= {
        "ENDS": wording.ENDS,
        "REJECTIONS": wording.REJECTIONS,
        "OUTCOMES": wording.OUTCOMES,
        "TITLES": TITLES,
        "version": __version__,
        "tell": tell,
        "timeline": timeline,
        "diff": diff,
        "history": charts.history,
        "exchanges": transcript.exchanges,
        "arguments_of": transcript.arguments_of,
        "last_check": transcript.last_check,
    }
    return environment


def _quoted(text: str) -> str:
    """For text straight from the records."""
    return printable(without_homes(text.replace("\r\n", "\n").rstrip("\n")))


def _columns(file: FileDiff) -> tuple[str, str, str]:
    """The marks, the numbers and the text of a diff's lines, for assets/code.js."""
    return (
        "".join(line.mark for line in file.lines),
        ",".join(str(line.number or "") for line in file.lines),
        printable(without_homes("\n".join(line.text for line in file.lines))),
    )


def _with_code(text: str) -> Markup:
    """Sets what stands between backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(_quoted(text)))))


def _json(value: object) -> Markup:
    """Safe inside a script element."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))
