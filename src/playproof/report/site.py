"""The HTML report: one offline file or, past a size, a folder of pages.

A trial's view is stored compressed and unpacked when it is opened, so a page opens quickly however many it holds.
"""

import base64
import gzip
import hashlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import msgspec

from playproof.analysis.results import Results
from playproof.analysis.summary import TrialSummary
from playproof.report import overview, rendering, settings
from playproof.report.games import Game, Shelf, games_of

MOST_TRIALS_IN_A_FILE = 200
MOST_BYTES_IN_A_FILE = 25_000_000


class _View(msgspec.Struct, frozen=True):
    trial: TrialSummary
    packed: str
    bundles: dict[str, str]


def write_site(results: Results, path: Path, processes: int) -> Path:
    folder = path.with_name(f"{path.stem}-pages")
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="playproof-games-") as scratch:
        shelf = Shelf(Path(scratch))
        shelf.take_from([path, *folder.glob("trials/*.html")])
        shelf.compile_missing(results.records.values(), processes)
        site = _Site(results, shelf)
        views = map(site.view, results.trials)
        first, fits = _fill_a_file(views, room=MOST_BYTES_IN_A_FILE - len(site.script))
        if fits:
            _write(path, site.index(first, root=None))
            return path
        site.write_folder(folder, chain(first, views))
    _write(path, rendering.render("moved.html", address=f"{quote(folder.name)}/index.html"))
    return folder / "index.html"


def _fill_a_file(views: Iterator[_View], room: int) -> tuple[list[_View], bool]:
    """Takes views until one file is full, and tells whether that was all of them."""
    taken: list[_View] = []
    games: set[str] = set()
    for view in views:
        taken.append(view)
        room -= len(view.packed) + sum(len(bundle) for key, bundle in view.bundles.items() if key not in games)
        games.update(view.bundles)
        if room < 0 or len(taken) > MOST_TRIALS_IN_A_FILE:
            return taken, False
    return taken, True


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def _link(page_for_each: bool, trial: str, anchor: str = "") -> str:
    place = f"#trial-{trial}/{anchor}".rstrip("/")
    return f"trials/{trial}.html{place}" if page_for_each else place


class _Site:
    def __init__(self, results: Results, shelf: Shelf) -> None:
        self.results = results
        self.shelf = shelf
        self.colours = {standing.setup: index for index, standing in enumerate(results.standings)}
        self.script = rendering.script(with_player=any(t.task.workspace == "app" for t in results.records.values()))
        self.style = rendering.style()
        self.finals: dict[str, Game] = {}
        """The last game of each trial that has been viewed, for the index's gallery."""

    def view(self, summary: TrialSummary) -> _View:
        trial = self.results.records[summary.id]
        games = [[game for game in games_of(trial, phase) if game.key in self.shelf] for phase in trial.phases]
        for game in chain(*games[-1:]):
            if game.label == "Final":
                self.finals[summary.id] = game
        html = rendering.render("trial.html", summary=summary, trial=trial, games=games, colours=self.colours)
        packed = base64.b64encode(gzip.compress(html.encode(), compresslevel=6, mtime=0)).decode()
        return _View(summary, packed, self.shelf.bundles(chain(*games)))

    def write_folder(self, folder: Path, views: Iterable[_View]) -> None:
        pages = folder / "trials"
        pages.mkdir(parents=True, exist_ok=True)
        # Pages of trials that are no longer in the report must not be published with it.
        for page in pages.glob(f"{'[0-9a-f]' * 12}.html"):
            if page.stem not in self.results.records:
                page.unlink()
        _write(folder / "report.js", self.script)
        _write(folder / "report.css", self.style)
        for view in views:
            values = {"title": view.trial.label, "home": "../index.html", "views": [view], "bundles": view.bundles}
            _write(pages / f"{view.trial.id}.html", self._page("frame.html", root="../", **values))
        _write(folder / "index.html", self.index([], root=""))

    def index(self, views: list[_View], root: str | None) -> str:
        results, link = self.results, partial(_link, root is not None)
        scopes = overview.scopes(results, self.colours, self.finals, link)
        tasks = overview.task_views(results)
        gallery = self.shelf.bundles(game for scope in scopes for _, game in scope.gallery)
        return self._page(
            "index.html",
            root=root,
            title=f"{', '.join(results.tasks) or 'No trials'} · Playproof report",
            home="",
            views=views,
            bundles=gallery | {key: bundle for view in views for key, bundle in view.bundles.items()},
            results=results,
            scopes=scopes,
            tasks=tasks,
            pass_counts=overview.pass_counts(tasks, self.colours),
            sheets=settings.sheets(results),
            dates=settings.dates(results.records.values()),
            colours=self.colours,
            link=link,
        )

    def _page(self, template: str, root: str | None, **values: object) -> str:
        """`root` is the way from the page to the script and the style; None puts them into the page."""
        if root is not None:
            return rendering.render(template, root=root, allowed_script="'self' file:", **values)
        allowed = f"'sha256-{base64.b64encode(hashlib.sha256(self.script.encode()).digest()).decode()}'"
        inline = {"script": self.script, "style": self.style}
        return rendering.render(template, root=None, allowed_script=allowed, **inline, **values)
