import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.arcade import game, pixels

from playproof.cli.main import main

GAME = game('Draw.Rect(Input.MouseX, 0, 5, 5, Color.Red); if (Input.IsDown("X")) n /= n;', "int n;").text
CONSOLE = 'void Main() {\n  Console.WriteLine($"h\u00e9 {6 * 7}");\n}\n'


@pytest.fixture
def sc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def sc(command, text, *options):
        Path("a.scs").write_bytes(text if isinstance(text, bytes) else text.encode())
        return CliRunner().invoke(main, ["sc", command, "a.scs", *options], catch_exceptions=False)

    return sc


@pytest.mark.parametrize("text", [CONSOLE, "\ufeff" + CONSOLE.replace("\n", "\r\n")])
def test_run_prints_the_output(sc, text):
    result = sc("run", text)
    assert (result.exit_code, result.stdout) == (0, "h\u00e9 42\n")


def test_run_keeps_the_output_before_an_error(sc):
    result = sc("run", 'void Main() {\n  Console.Write("a");\n  int[] a = new int[2];\n  a[5] = 1;\n}')
    assert (result.exit_code, result.stdout) == (1, "a")
    assert "line 4" in result.stderr


@pytest.mark.parametrize("command", ["run", "check", "shot", "export", "play"])
def test_a_compile_error_ends_with_status_1(sc, command):
    result = sc(command, "void Oops() { int x = ; }")
    assert result.exit_code == 1
    assert result.stderr.startswith("a.scs:1:23: error SC")


@pytest.mark.parametrize(
    ("command", "text", "options", "cure"),
    [
        ("run", GAME, [], "sc play"),
        ("shot", CONSOLE, [], "sc run"),
        ("export", GAME, ["-o", "a.scs"], "would replace the source"),
        ("shot", GAME, ["--input", "hop"], "wait N"),
        ("check", b"\x89PNG\r\n\x1a\n\xff", [], "UTF-8"),
    ],
)
def test_wrong_usage_gets_one_line(sc, command, text, options, cure):
    result = sc(command, text, *options)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert cure in result.stderr


def test_check_runs_the_tests(sc):
    assert sc("check", CONSOLE).exit_code == 0
    assert "no tests" in sc("check", GAME).stdout
    result = sc("check", GAME + "\n[Test] void Good() { Assert(n == 0); }\n[Test] void Bad() { Assert(n == 1); }")
    assert result.exit_code == 1
    assert all(text in result.stdout for text in ["ok   Good", "FAIL Bad", "n = 0", "1 of 2 tests pass"])


def test_check_finds_a_game_that_fails_at_once(sc):
    result = sc("check", game("n /= n;", "int n;").text)
    assert result.exit_code == 1
    assert "line 2" in result.stdout


def test_shot_plays_the_input(sc):
    assert sc("shot", GAME, "--input", "move 100 0").stdout == "a.png\n"
    assert pixels(Path("a.png").read_bytes())[2, 102].tolist() == [255, 0, 0]
    result = sc("shot", GAME, "--input", "press X", "-o", "new/b.png")
    assert (result.exit_code, Path("new/b.png").exists()) == (1, True)
    assert "line 2" in result.stderr


def test_play_serves_the_latest_edit(tmp_path):
    path = tmp_path / "a.scs"
    path.write_text(GAME)
    argv = [sys.executable, "-m", "playproof", "sc", "play", path, "--no-browser"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert b"Playproof.play(" in direct.open(url).read()
            path.write_text(GAME + "\nint m = ;")
            assert b"error SC" in direct.open(url).read()
            with pytest.raises(urllib.error.HTTPError, match="404"):
                direct.open(url + "a.scs")
        finally:
            process.terminate()
