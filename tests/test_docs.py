"""The commands, examples and links that the README, docs/ and --help show."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from support.programs import require_program

from playproof import tasks
from playproof.arcade.app import App
from playproof.arcade.console import run_console
from playproof.cli.main import main
from playproof.demo.script import call, in_order
from playproof.demo.server import ScriptedServer
from playproof.runner.config import load_bench
from playproof.scsharp import Source
from playproof.scsharp.syntax import parse
from playproof.tasks.manifest import Manifest
from playproof.tasks.tables import convert_table
from playproof.tasks.terminal.cases import Cases

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
ADDRESS = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):\d+|\bURL\b")
EMPTY_APP = "void AppInit() {}\nvoid AppFrame() {}\n"
ONLY_PARSED = re.compile(r"demo|sc play|mcp|task validate (?!lamp)|.*(\.gguf|--cluster|--agent)")
"""These wait for a person, need a model, a cluster or pi, or take long. Each has tests of its own."""


def blocks(page, *languages):
    return [token.content for token in PAGES[page] if token.type == "fence" and token.info in languages]


def examples(language):
    return [pytest.param(text, id=f"{page}-{n}") for page in PAGES for n, text in enumerate(blocks(page, language))]


def inline(page):
    return [child for token in PAGES[page] for child in token.children or ()]


def commands_in(text):
    """Each as its arguments, and the file that its output is sent to."""
    shown = re.findall(r"(?:^ *|&& |/)playproof ((?:(?! && ).)+)", text, re.MULTILINE)
    parts = (line.partition(" > ") for line in shown)
    return [(shlex.split(line, comments=True), target.strip()) for line, _, target in parts]


def commands_of(page):
    return commands_in("".join(blocks(page, "sh", "")))


def find_command(arguments):
    command, rest = main, list(arguments)
    while isinstance(command, click.Group) and rest and not rest[0].startswith("-"):
        command = command.get_command(click.Context(command), rest.pop(0))
        assert command, arguments
    return command, rest


def check_arguments(arguments):
    command, rest = find_command(arguments)
    command.make_context(shlex.join(arguments), rest)


def every_command(command=main, *names):
    yield names
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from every_command(command.get_command(None, name), *names, name)


def playproof(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"playproof {shlex.join(arguments)}\n{result.output}"
    return result.stdout


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Opens a scripted server in a scratch folder that holds the files which the pages take for granted."""
    monkeypatch.chdir(tmp_path)

    def player(turn):
        is_app = "CreateFile" in turn.tool_names
        return in_order(*([call("CreateFile", content=EMPTY_APP), call("SubmitApp")] if is_app else ["Done."]))(turn)

    players = dict.fromkeys(["only", "qwen3:8b", "qwen3:14b"], player)
    listing = {"/v1/models": {"data": [{"id": "only", "max_model_len": 262_144}]}}
    with ScriptedServer(players, pages=listing) as one, ScriptedServer(players) as many:
        Path("bench.toml").write_text(f'tasks = "catch"\ntrials = 1\n[[setups]]\nurl = "{one.url}"\n')
        Path("my-gems.scs").write_text(EMPTY_APP)
        Path("my_game.py").write_text("")
        yield lambda text: ADDRESS.sub(lambda _: many.url if "qwen3" in text else one.url, text)


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)])
def test_the_commands_of_a_page_work_in_their_order(page, serve):
    def quick_run(*arguments):
        task = [] if {"--task", "bench.toml"} & set(arguments) else ["--task", "catch"]
        return playproof("run", *map(serve, arguments), *task, "--trials", "1")

    shown = commands_of(page)
    if any("sokoban" in arguments for arguments, _ in shown):
        require_program("bwrap")
    for arguments, target in shown:
        check_arguments(arguments)
        if ONLY_PARSED.match(" ".join(arguments)):
            continue
        for name in arguments:
            if name == "./my-task" and not Path(name).exists():
                playproof("task", "new", name)
                quick_run("--url", "URL", "--task", name)
            if name.endswith("-run") and not Path(name).exists():
                quick_run("--url", "URL", "--out", name, "--label", f"in={name}")
                quick_run("--url", "URL", "--out", name, "--mode", "instruct", "--mode", "thinking")
        if arguments[0] == "run":
            quick_run(*arguments[1:])
            continue
        output = playproof(*(serve(argument) for argument in arguments if argument != "--open"))
        if target:
            Path(target).write_text(output, encoding="utf-8")


@pytest.mark.parametrize("names", list(every_command()), ids=" ".join)
def test_every_command_has_help_with_an_example_that_parses(names):
    shown = commands_in(playproof(*names, "--help"))
    assert any(tuple(arguments[: len(names)]) == names for arguments, _ in shown)
    for arguments, _ in shown:
        check_arguments(arguments)


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_and_options_in_the_text_exist(page):
    for span in inline(page):
        if span.type == "code_inline" and span.content.startswith("playproof "):
            command, rest = find_command(span.content.split()[1:])
            known = {name for parameter in command.get_params(click.Context(command)) for name in parameter.opts}
            assert {word for word in rest if word.startswith("--")} <= known, span.content


@pytest.mark.parametrize("text", examples("json"))
def test_an_agent_can_start_the_command_that_its_settings_show(text):
    check_arguments(json.loads(text)["mcpServers"]["playproof"]["args"])


@pytest.mark.parametrize("text", examples("toml"))
def test_a_toml_example_loads(text, tmp_path):
    data = tomllib.loads(text)
    if "setups" in data:
        (tmp_path / "bench.toml").write_text(text)
        assert load_bench(tmp_path / "bench.toml", {}).setups
    elif "cases" in data:
        assert convert_table(data, Cases, "cases.toml").cases
    else:
        whole = tomllib.loads((tasks.load_task("catch").folder / "task.toml").read_text(encoding="utf-8"))
        convert_table(whole | data, Manifest, "task.toml")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_examples_of_a_page_run_in_their_order(page, serve, monkeypatch):
    monkeypatch.setattr("playproof.runner.config.DEFAULT_TASKS", ["catch"])
    names = {"source": Source("app.scs", EMPTY_APP)}
    for text in blocks(page, "python"):
        exec(serve(text), names)


@pytest.mark.parametrize("text", examples("csharp"))
def test_a_program_runs_and_a_fragment_parses(text):
    source = Source("example.scs", text)
    if "void Main()" in text:
        result = run_console(source)
        assert result.output and not result.failure
    elif "void AppFrame()" in text:
        app = App(source)
        assert app.play(frames=60).passed and all(app.judge(test.name).passed for test in app.program.tests)
    else:
        assert parse(Source("example.scs", f"void Around() {{\n{text}}}") if text[0] == " " else source)


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in inline(page))
    return [target.partition("#")[::2] for target in targets if target and "://" not in target]


def anchors(page):
    tokens = PAGES[page]
    titles = (tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_named_files_lead_somewhere(page):
    for name, anchor in links(page):
        target = ((ROOT / page).parent / name).resolve() if name else ROOT / page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target.relative_to(ROOT).as_posix()), f"{name}#{anchor}"
    text = " ".join(token.content for token in inline(page) if token.type == "code_inline")
    for name in re.findall(r"(?<![\w/])(?:benchmarks|examples|scripts|src|tests)/[\w./-]*", text):
        assert (ROOT / name).exists(), name


def test_the_readme_leads_to_every_page_and_names_every_task():
    assert PAGES.keys() - {name for name, _ in links("README.md")} == {"README.md"}
    assert set(tasks.builtin_names()) <= {token.content for token in inline("README.md")}
