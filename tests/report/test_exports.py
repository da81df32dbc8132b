import csv
import io
import json
import re
import shlex
import tracemalloc
from xml.etree import ElementTree

import pytest
from atif import Trajectory
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.trials import GAME, Play, grade, save, scoring

from playproof import records as r
from playproof.cli.run import command as run_command
from playproof.report import load
from playproof.report.markdown import escape
from playproof.text import printable

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
FORUM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def test_json_holds_the_documented_fields(playproof, run_folder):
    report = json.loads(playproof("report", run_folder, "--format", "json").stdout)
    flawed, unscored, looping = (trial for trial in report["trials"] if trial["setup"] == "qwen NVFP4")
    expected = {
        "task": "gems",
        "trial": 1,
        "score": 0,
        "best_score": 1,
        "end": "looping",
        "rounds": 14,
        "tool_calls": 13,
        "rejected": {"unknown_tool": 1},
        "tokens_in": 14_000,
        "tokens_out": 1400,
    }
    assert {key: looping[key] for key in expected} == expected
    assert (looping["phases"][0]["outcome"], looping["findings"][0]["kind"]) == ("stuck", "lost_work")
    assert [(x["name"], x["message"]) for x in flawed["results"] if x["status"] == "failed"] == [
        ("Hidden_Score", "Assertion failed: score == 10\nscore = 0")
    ]
    assert (unscored["score"], unscored["end"], unscored["results"]) == (None, "server_error", [])
    assert len(report["warnings"]) == 1
    assert report["verdict"]["state"] == "no ranking"


def test_the_command_to_rerun_is_one_that_run_takes(playproof, run_folder):
    sheet = json.loads(playproof("report", run_folder, "--format", "json").stdout)["setups"][0]
    assert sheet["settings"]["Labels"] == "gpu=RTX 5090"
    options = run_command.make_context("run", shlex.split(sheet["commands"][0])[2:]).params
    assert (options["models"], options["trials"], list(options["tasks"])) == (("qwen",), 2, ["catch"])
    assert (options["labels"], list(options["mode"])) == ({"gpu": "RTX 5090"}, ["thinking"])


def test_csv_has_a_row_for_each_trial_and_no_zero_for_an_unscored_one(playproof, run_folder):
    rows = list(csv.DictReader(io.StringIO(playproof("report", run_folder, "--format", "csv").stdout)))
    assert [row["score"] for row in rows] == ["1.0", "1.0", "1.0", "0.8", "", "0.0"]
    assert (rows[3]["failed"], rows[3]["findings"], rows[5]["rejected"]) == ("Hidden_Score", "broken_rule", "1")


def test_junit_tells_a_failure_from_an_unscored_trial(playproof, run_folder):
    assert playproof("report", run_folder, "--format", "junit").stdout.strip() == str(run_folder / "junit.xml")
    root = ElementTree.parse(run_folder / "junit.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["26", "6", "1"]
    assert root.find(".//error").get("type") == "server_error"
    assert root.find(".//testcase[@name='Hidden_Score']/failure").get("message") == "Assertion failed: score == 10"


def test_atif_trajectories_are_valid_and_complete(playproof, run_folder, hostile_folder):
    playproof("report", run_folder, hostile_folder, "--format", "atif")
    found = [Trajectory.model_validate_json(path.read_bytes()) for path in (run_folder / "atif").iterdir()]
    assert len(found) == 10
    (looping,) = (trajectory for trajectory in found if trajectory.extra["end"] == "looping")
    assert [step.source for step in looping.steps[:6]] == ["system", "user", "agent", "agent", "agent", "user"]
    created = looping.steps[3]
    assert (created.reasoning_content, created.tool_calls[0].arguments) == ("First the board.", {"content": GAME})
    assert created.observation.results[0].content == "Done."
    assert looping.final_metrics.total_prompt_tokens == sum(s.metrics.prompt_tokens for s in looping.steps if s.metrics)
    assert looping.agent.tool_definitions[0]["function"]["name"] == "CheckApp"


def test_a_trajectory_keeps_its_file_when_the_run_grows(playproof, tmp_path):
    for temperature in (0.2, 0.7):
        save(tmp_path, scoring(r.Setup("m", sampling={"temperature": temperature}), 1))
        playproof("report", tmp_path, "--format", "atif")
    assert len(list((tmp_path / "atif").iterdir())) == 2


def test_results_do_not_hold_what_the_models_wrote(tmp_path):
    save(tmp_path, [Play(number=n).write(reasoning="x" * 500_000).submit() for n in range(1, 13)])
    tracemalloc.start()
    results = load([tmp_path])
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 3_000_000
    assert [len(trial.rounds[0].reply.reasoning) for trial in results.records.values()] == [500_000] * 12


def test_markdown_leads_with_the_verdict(playproof, run_folder):
    text = playproof("report", run_folder, "--format", "md").stdout
    assert "has the highest score, 100%.** With one trial that is a hint, and not settled" in text.splitlines()[2]
    assert "| qwen NVFP4 | 40.0% |" in text
    assert "| catch | Hidden_Score | 1 of 3 | A catch scores ten points. |" in text


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([*"\\`*_[]()<>|&#!~$-+=.:1a \n@", "http://", "www.", "&amp;"]), min_size=1).map("".join)
)
def test_text_stays_text_in_markdown(text):
    line = " ".join(printable(text).split())
    for markdown in (f"{escape(text)}\n", f"| h |\n| --- |\n| {escape(text)} |\n"):
        blocks = FORUM.parse(markdown)
        inline = [token for token in blocks if token.type == "inline"][-1:]
        parts = [part for token in inline for part in token.children]
        assert {part.type for part in parts} <= {"text", "code_inline"}
        assert "".join(part.content for part in parts) == line


@pytest.mark.parametrize("form", ["json", "csv", "md", "junit"])
def test_no_export_can_drive_the_terminal(playproof, hostile_folder, form):
    assert not CONTROL.search(playproof("report", hostile_folder, "--format", form, "--out", "-").stdout)


def test_hostile_text_stays_text_in_every_export(playproof, hostile_folder, hostile):
    def export(form):
        return playproof("report", hostile_folder, "--format", form, "--out", "-").stdout

    assert hostile in [result["message"] for result in json.loads(export("json"))["trials"][0]["results"]]
    assert "</script>" in ElementTree.fromstring(export("junit")).find(".//failure").text
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(export("csv")), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    tags = set(re.findall(r"<(\w+)", FORUM.render(export("md"))))
    assert tags <= {"h1", "h2", "p", "strong", "blockquote", "table", "thead", "tbody", "tr", "th", "td", "pre", "code"}


def test_nothing_published_names_a_host_or_a_home(playproof, tmp_path, published_text):
    setup = r.Setup("/home/ann/models/q.gguf", labels={"at": "http://gpu-box:8000"})
    play = Play(setup, prompt="Docs are in:\n/home/ann/.nvm", path="/home/ann/mine", workspace="shell")
    play.answer(r.Call("bash", r"C:\Users\ann\x.py", arguments={"command": "ls /Users/ann/bin"}))
    play.write("# /home/ann/x", grade("Hidden_Move", message='File "/home/ann/.venv/x.py"'))
    lost = Play(setup, number=2).end("server_error", "Cannot connect to host gpu-box:8000 [('10.1.2.3', 8000)]")
    folder = save(tmp_path / "run", [play.submit(), lost])
    for form in ("html", "md", "json", "csv", "junit", "atif"):
        playproof("report", folder, "--format", form, "--out", tmp_path / "out" / form)
    text = published_text(tmp_path / "out")
    assert "~/.venv/x.py" in text
    assert "~/.nvm" in text
    assert not re.findall(r"\bann\b|gpu-box|10\.1\.2\.3", text)


def test_folders_merge_and_a_copy_counts_once(playproof, run_folder, tmp_path):
    other = save(tmp_path / "laptop", scoring("gemma", 0, 0.8))
    report = json.loads(playproof("report", run_folder, other, run_folder, "--format", "json").stdout)
    assert (len(report["trials"]), len(report["standings"]), len(report["warnings"])) == (8, 3, 1)


def test_the_format_follows_the_name_of_the_file(playproof, run_folder, tmp_path):
    playproof("report", run_folder, "--out", tmp_path / "new" / "Scores.CSV")
    assert (tmp_path / "new" / "Scores.CSV").read_text().startswith("setup,task,trial,")
    assert playproof("report", run_folder, "--out", tmp_path).stdout.strip() == str(tmp_path / "report.html")
    playproof("report", run_folder, "--format", "md", "--out", f"{tmp_path}/share/")
    assert (tmp_path / "share" / "report.md").is_file()


@pytest.mark.parametrize("form", ["html", "md", "json", "csv", "junit", "atif"])
def test_a_run_with_no_trial_or_none_finished_still_reports(playproof, tmp_path, form):
    for name, trials in (("empty", []), ("begun", [Play().trial(), Play(number=2).write().trial()])):
        playproof("report", save(tmp_path / name, trials), "--format", form, "--out", tmp_path / f"{name}-out")
        assert (tmp_path / f"{name}-out").exists()


def test_wrong_usage_gets_one_line(playproof, run_folder, tmp_path):
    manifest = (run_folder / "manifest.json").read_bytes()
    for arguments, words in (
        ([tmp_path / "nowhere"], "is not a run"),
        ([run_folder, "--out", "-"], "can't be printed"),
        ([run_folder, "--out", run_folder / "manifest.json"], "part of the run's records"),
    ):
        (line,) = playproof("report", *arguments, status=2).stderr.splitlines()
        assert words in line
    assert (run_folder / "manifest.json").read_bytes() == manifest
