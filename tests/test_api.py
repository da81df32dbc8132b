"""The Python API."""

import asyncio

import pytest
from support.runs import SUBMIT, create, game, write_task

import playproof
from playproof.api import RunOptions
from playproof.demo.script import in_order
from playproof.demo.server import ScriptedServer
from playproof.runner.config import BenchTable, SetupTable


def test_run_then_load_the_results(tmp_path, capsys):
    with ScriptedServer(in_order(create(), SUBMIT)) as server:
        summary = playproof.run(url=server.url, tasks=write_task(tmp_path), trials=2, out=tmp_path / "run")
    assert summary.complete and [trial.score for trial in summary.trials] == [1.0, 1.0]
    assert [trial.score for trial in playproof.load_results(summary.path).trials] == [1.0, 1.0]
    assert capsys.readouterr() == ("", "")


def test_run_works_inside_a_running_event_loop(tmp_path):
    async def notebook_cell(url):
        return playproof.run(url=url, tasks=["catch"], trials=1, out=tmp_path)

    with ScriptedServer(in_order("no")) as server:
        assert asyncio.run(notebook_cell(server.url)).trials[0].end == "no_tool_calls"


def test_grade_a_file(tmp_path):
    (tmp_path / "mine.scs").write_text(game(step=2))
    grade = playproof.grade(write_task(tmp_path), tmp_path / "mine.scs")
    assert [result.name for result in grade.failures] == ["Hidden_Step"]


def test_a_misspelt_option_is_an_error():
    with pytest.raises(playproof.UsageError, match="Did you mean `tasks`"):
        playproof.run(url="127.0.0.1:1", task="catch")


def test_the_typed_options_are_the_keys_of_a_bench_file():
    assert set(RunOptions.__annotations__) == {*BenchTable.__struct_fields__, *SetupTable.__struct_fields__} - {
        "defaults"
    }
