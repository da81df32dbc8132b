"""`playproof sc`: work with an SC# file on its own."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from playproof.errors import PlayproofError, UsageError
from playproof.text import printable

if TYPE_CHECKING:
    from playproof.scsharp import Source

OUTPUT_SHOWN = 2000
SEED = click.IntRange(0, 2**31 - 1)
file_argument = click.argument("file", type=click.Path(path_type=Path))
fixed_seed_option = click.option("--seed", type=SEED, help="Fix the random numbers; by default each game differs.")


class CompilingGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            from playproof.scsharp import CompileError

            if isinstance(error, CompileError):
                _fail(str(error))
            raise


@click.group(cls=CompilingGroup)
def command() -> None:
    """Run, check, screenshot, export and play SC# programs.

    \b
    Examples:
      playproof task show gems --reference > gems.scs
      playproof sc play gems.scs
      playproof sc shot gems.scs --input "click 60 120; wait 10"
    """


@command.command()
@file_argument
def run(file: Path) -> None:
    """Run a console program: one with `void Main()`.

    \b
    Example:
      playproof sc run hello.scs
    """
    from playproof.arcade.console import run_console
    from playproof.scsharp import CompileError, Source

    source = Source.read(file)
    try:
        result = run_console(source)
    except CompileError:
        if _entry_points(source) == {"AppFrame"}:
            raise UsageError(f"{file} is a game, with no Main. Use `playproof sc play` or `sc check`.") from None
        raise
    _print_output(result.output)
    if result.failure:
        _fail(str(result.failure))


@command.command()
@file_argument
def check(file: Path) -> None:
    """Compile a program. For a game, also run its first second and its tests.

    A test that draws random numbers must pass under 16 seeds.

    \b
    Example:
      playproof sc check game.scs
    """
    from playproof.arcade.app import App
    from playproof.scsharp import Source, compile_program

    source = Source.read(file)
    if _is_console_program(source):
        compile_program(source, calls=["Main"])
        click.echo(f"{file} compiles.")
        return
    app = App(source)
    start = app.play(frames=60)
    if not start.passed:
        click.echo(f"FAIL the first second, with no input\n{_indented(start.message)}")
    passed = 0
    for test in app.program.tests:
        outcome = app.judge(test.name)
        passed += outcome.passed
        click.echo(f"{'ok  ' if outcome.passed else 'FAIL'} {test.name}")
        if not outcome.passed:
            click.echo(_indented(outcome.message))
            if outcome.output:
                click.echo(_indented(f"Its output ends:\n{outcome.output[-OUTPUT_SHOWN:].rstrip()}"))
    total = len(app.program.tests)
    click.echo(f"{file} compiles. " + (f"{passed} of {total} tests pass." if total else "It has no tests."))
    if passed < total or not start.passed:
        sys.exit(1)


@command.command()
@file_argument
@click.option("-o", "--out", type=click.Path(path_type=Path), help="The PNG file.  [default: FILE's name with .png]")
@click.option("--input", "script", default="", metavar="SCRIPT", help="Input to play first.")
@click.option("--frames", type=click.IntRange(0), default=1, show_default=True, help="Frames to run after the input.")
@click.option("--seed", type=SEED, default=1, show_default=True, help="Fixes the random numbers.")
def shot(file: Path, out: Path | None, script: str, frames: int, seed: int) -> None:
    """Save a screenshot of a game.

    The script's commands are separated by `;`: wait N, press KEY, down KEY, up KEY, move X Y, click X Y.

    \b
    Example:
      playproof sc shot game.scs --input "press Enter; down Left; wait 30" -o left.png
    """
    from playproof.arcade.app import App

    source = _read_game(file)
    picture = App(source, pictures=True).screenshot(script, seed, frames)
    _print_output(picture.output)
    _save(picture.png, out, file, ".png")
    if picture.error:
        _fail(f"{picture.error}\nThe picture shows the last whole frame before this.")


@command.command()
@file_argument
@click.option("-o", "--out", type=click.Path(path_type=Path), help="The HTML file.  [default: FILE's name with .html]")
@click.option("--title", help="The page's title.  [default: FILE's name]")
@fixed_seed_option
def export(file: Path, out: Path | None, title: str | None, seed: int | None) -> None:
    """Save a game as one HTML file that plays offline.

    \b
    Example:
      playproof sc export game.scs --title "My game" -o game.html
    """
    from playproof.arcade.page import export_page

    _save(export_page(_read_game(file), title, seed).encode(), out, file, ".html")


@command.command()
@file_argument
@fixed_seed_option
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port on 127.0.0.1.  [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def play(file: Path, seed: int | None, port: int, no_browser: bool) -> None:
    """Play a game in the browser. Reloading the page compiles the file again.

    \b
    Example:
      playproof sc play game.scs --seed 7
    """
    import contextlib
    import threading
    import webbrowser

    from playproof.arcade.page import game_bundle
    from playproof.arcade.preview import PreviewServer

    game_bundle(_read_game(file))
    try:
        server = PreviewServer(file, seed, port)
    except OSError as error:
        raise PlayproofError(f"Can't listen on port {port}: {error.strerror}. Choose another with --port.") from None
    with server, contextlib.suppress(KeyboardInterrupt):
        click.echo(server.url)
        click.echo("Reload the page after an edit. Ctrl+C stops.", err=True)
        if not no_browser:
            # Some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()


def _entry_points(source: "Source") -> set[str]:
    from playproof.scsharp.syntax import parse

    return {declaration.name for declaration in parse(source)} & {"Main", "AppFrame"}


def _is_console_program(source: "Source") -> bool:
    return "Main" in source.text and _entry_points(source) == {"Main"}


def _read_game(file: Path) -> "Source":
    from playproof.scsharp import Source

    source = Source.read(file)
    if _is_console_program(source):
        raise UsageError(f"{file} is a console program, with no AppFrame. Use `playproof sc run`.")
    return source


def _save(content: bytes, out: Path | None, file: Path, suffix: str) -> None:
    target = out or Path(file.name).with_suffix(suffix)
    if target.is_dir():
        target /= file.with_suffix(suffix).name
    if target.exists() and target.samefile(file):
        raise UsageError(f"Writing {target} would replace the source. Name another file with --out.")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    click.echo(target)


def _print_output(text: str) -> None:
    """A terminal gets control characters spelled out. A pipe or a file gets the program's output as it is."""
    if sys.stdout.isatty():
        click.echo(printable(text), nl=False)
    else:
        click.echo(text.encode(errors="replace"), nl=False)


def _indented(text: str) -> str:
    return textwrap.indent(printable(text), "     ")


def _fail(message: str) -> None:
    click.echo(printable(message), err=True)
    sys.exit(1)
