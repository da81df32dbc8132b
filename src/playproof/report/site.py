"""The HTML report: one offline file or, past a size, a folder of pages.

A trial's view is stored compressed and unpacked when it is opened, so a page opens quickly however many it holds.
"""

import base64
import gzip
import hashlib
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import msgspec

from playproof.analysis.diffs import diff
from playproof.analysis.results import Results
from playproof.analysis.story import tell
from playproof.analysis.summary import TrialSummary
from playproof.analysis.timeline import timeline
from playproof.report import charts, overview, rendering, settings, transcript
from playproof.report.games import Game, compile_games, games_of

MOST_TRIALS_IN_A_FILE = 200
MOST_BYTES_IN_A_FILE = 25_000_000


class _Shell(msgspec.Struct, frozen=True):
    """What a page's frame needs to know."""

    script: str
    style: str
    root: str | None
    """The way from the page to the folder of the script and the style; None when they are in the page."""

    @property
    def allowed_script(self) -> str:
        if self.root is not None:
            return "'self' file:"
        return f"'sha256-{base64.b64encode(hashlib.sha256(self.script.encode()).digest()).decode()}'"


def write_site(results: Results, path: Path, processes: int) -> Path:
    site = _Site(results, processes)
    path.parent.mkdir(parents=True, exist_ok=True)
    if site.fits_in_a_file:
        _write(path, site.single_page())
        return path
    folder = path.with_name(f"{path.stem}-pages")
    site.write_folder(folder)
    _write(path, rendering.render("moved.html", address=f"{quote(folder.name)}/index.html"))
    return folder / "index.html"


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


class _Site:
    def __init__(self, results: Results, processes: int) -> None:
        self.results = results
        self.colours = {standing.setup: index for index, standing in enumerate(results.standings)}
        games = {key: [games_of(trial, phase) for phase in trial.phases] for key, trial in results.records.items()}
        self.bundles = compile_games((g for phases in games.values() for phase in phases for g in phase), processes)
        self.games = {
            key: [[game for game in phase if game.key in self.bundles] for phase in phases]
            for key, phases in games.items()
        }
        self.views = {trial.id: self._trial_view(trial) for trial in results.trials}
        self.script, self.style = rendering.script(with_player=bool(self.bundles)), rendering.style()

    @property
    def fits_in_a_file(self) -> bool:
        size = sum(map(len, [self.script, *self.views.values(), *self.bundles.values()]))
        return len(self.views) <= MOST_TRIALS_IN_A_FILE and size <= MOST_BYTES_IN_A_FILE

    def single_page(self) -> str:
        return self._index(root=None)

    def write_folder(self, folder: Path) -> None:
        pages = folder / "trials"
        pages.mkdir(parents=True, exist_ok=True)
        # Pages of trials that are no longer in the report must not be published with it.
        for page in pages.glob(f"{'[0-9a-f]' * 12}.html"):
            if page.stem not in self.views:
                page.unlink()
        _write(folder / "report.js", self.script)
        _write(folder / "report.css", self.style)
        for trial in self.results.trials:
            page_text = rendering.render(
                "frame.html",
                shell=_Shell(self.script, self.style, "../"),
                title=trial.label,
                home="../index.html",
                views={trial.id: self.views[trial.id]},
                bundles=self._bundles(game for phase in self.games[trial.id] for game in phase),
            )
            _write(pages / f"{trial.id}.html", page_text)
        _write(folder / "index.html", self._index(root=""))

    def _bundles(self, games: Iterable[Game]) -> dict[str, str]:
        return {game.key: self.bundles[game.key] for game in games}

    def _index(self, root: str | None) -> str:
        def link(trial: str, anchor: str = "") -> str:
            place = f"#trial-{trial}{f'/{anchor}' if anchor else ''}"
            return place if root is None else f"trials/{trial}.html{place}"

        results = self.results
        finals = {key: g for key, phases in self.games.items() for p in phases[-1:] for g in p if g.label == "Final"}
        scopes = overview.scopes(results, self.colours, finals, link)
        tasks = overview.task_views(results)
        shown = self._bundles(game for scope in scopes for _, game in scope.gallery)
        return rendering.render(
            "index.html",
            shell=_Shell(self.script, self.style, root),
            title=f"{', '.join(results.tasks) or 'No trials'} · Playproof report",
            home="",
            views=self.views if root is None else {},
            bundles=self.bundles if root is None else shown,
            results=results,
            scopes=scopes,
            tasks=tasks,
            pass_counts=overview.pass_counts(tasks, self.colours),
            sheets=settings.sheets(results),
            dates=settings.dates(results.records.values()),
            colours=self.colours,
            link=link,
        )

    def _trial_view(self, summary: TrialSummary) -> str:
        trial = self.results.records[summary.id]
        html = rendering.render(
            "trial.html",
            summary=summary,
            trial=trial,
            games=self.games[summary.id],
            colours=self.colours,
            tell=tell,
            timeline=timeline,
            diff=diff,
            history=charts.history,
            exchanges=transcript.exchanges,
            arguments_of=transcript.arguments_of,
            last_check=transcript.last_check,
        )
        return base64.b64encode(gzip.compress(html.encode(), compresslevel=6, mtime=0)).decode()
