"""`playproof report`."""

import os
from pathlib import Path

import click

from playproof.errors import UsageError

_FILES = {
    "html": "report.html",
    "md": "report.md",
    "json": "report.json",
    "csv": "report.csv",
    "junit": "junit.xml",
    "atif": "atif",
}
_PRINTED = ("md", "json", "csv")


@click.command("report")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(list(_FILES), case_sensitive=False),
    help="html unless --out ends otherwise. md, json and csv print; the others are written into the first DIR.",
)
@click.option("--out", "-o", type=click.Path(), help="Where to write it instead. - prints.")
@click.option("--open", "launch", is_flag=True, help="Open what was written.")
def command(folders: tuple[Path, ...], form: str | None, out: str | None, launch: bool) -> None:
    """Turn runs into an HTML report, or export them. Several folders are merged.

    \b
    Examples:
      playproof report playproof-run --open
      playproof report desktop-run laptop-run --out both.html
      playproof report playproof-run --format md
    """
    from playproof import report

    by_suffix = {Path(name).suffix: key for key, name in _FILES.items() if "." in name}
    form = form or by_suffix.get(Path(out or "").suffix.lower(), "html")
    prints = out == "-" or (out is None and form in _PRINTED)
    if prints and form in ("html", "atif"):
        raise UsageError(f"A report in {form} can't be printed. Give --out a path, or leave it out.")
    results = report.load(folders)
    target = Path(out or folders[0]).expanduser()
    if not out or (form != "atif" and (target.is_dir() or out.endswith(("/", os.sep)))):
        target /= _FILES[form]
    _protect_records(target, folders)
    if form == "html":
        target = report.write_html(results, target, processes=min(os.cpu_count() or 1, 16))
    elif form == "atif":
        from playproof.report.atif import write_atif

        write_atif(results, target)
    else:
        from playproof.report.exports import as_csv, as_json, as_junit
        from playproof.report.markdown import as_markdown

        text = {"md": as_markdown, "json": as_json, "csv": as_csv, "junit": as_junit}[form](results)
        if prints:
            click.echo(text.encode(), nl=False)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        # Without a byte order mark, Excel takes a CSV file for the system's old code page.
        target.write_text(text, encoding="utf-8-sig" if form == "csv" and not text.isascii() else "utf-8")
    click.echo(target)
    if launch:
        click.launch(str(target))


def _protect_records(target: Path, folders: tuple[Path, ...]) -> None:
    from playproof.records.folder import MANIFEST

    path = target.resolve()
    for folder in (folder.expanduser().resolve() for folder in folders):
        if path == folder / MANIFEST or path.is_relative_to(folder / "trials"):
            raise UsageError(f"{target} is part of the run's records. Give --out another path.")
