"""bench.toml and options."""

from pathlib import Path

import pytest

from playproof.errors import UsageError
from playproof.records import Budget
from playproof.runner.config import load_bench, parse_time

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))
FILE = """\
tasks = ["catch", "mine"]
trials = 5
out = "results"

[defaults]
url = "localhost:8080"
sampling = { temperature = 0.7, top_k = 20 }
labels = { gpu = "one" }

[[setups]]
name = "small"
mode = ["instruct", "think:medium"]
labels = { mtp = true }

[[setups]]
url = ["localhost:1/", "http://localhost:2/v1"]
sampling = { temp = 1 }
"""


def load(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "bench.toml").write_bytes(text.encode(encoding))
    return load_bench(tmp_path / "bench.toml", options)


def test_the_defaults():
    bench = load_bench(None, {"url": "localhost:8080"})
    assert (bench.tasks, bench.trials) == (["catch", "gems", "shooter", "mahjong"], 3)
    assert bench.budget == Budget(rounds=60, tokens=200_000)
    assert (bench.setups[0].settings.mode, bench.setups[0].settings.sampling) == (None, {})


def test_setups_inherit_the_defaults_and_a_list_of_modes_is_a_setup_each(tmp_path):
    bench = load(tmp_path, FILE)
    assert [spec.title for spec in bench.setups] == ["small instruct", "small think:medium", ""]
    assert bench.setups[1].labels == {"gpu": "one", "mtp": "true"}
    assert (bench.setups[2].settings.sampling, len(bench.setups[2].urls)) == ({"temperature": 1.0, "top_k": 20}, 2)
    assert (bench.tasks, bench.out) == (["catch", str(tmp_path / "mine")], tmp_path / "results")


def test_options_win_over_the_file(tmp_path):
    bench = load(tmp_path, FILE, trials=1, out=Path("here"), labels={"gpu": "two"}, mode="thinking")
    assert (bench.trials, bench.out) == (1, Path("here"))
    assert [(spec.settings.mode, spec.labels["gpu"]) for spec in bench.setups] == [("thinking", "two")] * 2


def test_a_file_from_a_windows_editor_is_the_same(tmp_path):
    assert load(tmp_path, FILE.replace("\n", "\r\n"), "utf-8-sig") == load(tmp_path, FILE)


def test_a_command_may_run_over_several_lines(tmp_path):
    bench = load(tmp_path, "[[setups]]\nurl = 'localhost:1'\ncommand = '''serve -m \"a b.gguf\" \\\n  --port 1\n'''")
    assert bench.setups[0].launch.argv == ("serve", "-m", "a b.gguf", "--port", "1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trails = 3\n[[setups]]\nurl = 'a:1'", "`trails` is unknown. Did you mean `trials`"),
        ("[[setup]]\nurl = 'a:1'", "Did you mean `setups`"),
        ("[[setups]]\nurl = 'a:1'\nmodell = 'x'", r"`setups\[1\].modell` is unknown. Did you mean `model`"),
        ("[defaults]\nlabel = {}\n[[setups]]\nurl = 'a:1'", "Did you mean `labels`"),
        ("[[setups]]\nurl = 'a:1'\ntrials = 3", "Move `trials` above"),
        ("[[setups]]\nurl = 'a:1'\nsampling = { temprature = 1 }", "Did you mean temperature"),
        ("[[setups]]\nurl = 'a:1'\nprotocol = 'xml'", "'native', 'text'"),
        ("[[setups]]\nurl = 'a:1'\n[[setups]]\nurl = 'a:1'\nmode = 'fast'", r"setups\[2\]: 'fast' is not a mode"),
        ("[[setups]]\nurl = 'a:1'\n[agents.mine]\ncomand = ['x']", "Did you mean `command`"),
        ("trials = 0\n[[setups]]\nurl = 'a:1'", "`trials` has a wrong value"),
        ("url = 'a:1'", r"`url` belongs to a setup. Move it under a line \[\[setups]]"),
        ("[setups]\nurl = 'a:1'", "in double brackets"),
        ("[setups.small]\nurl = 'a:1'", "with no name"),
        ("trials = 3", "has no setup"),
        ("[[setups]]\nmodel = 'qwen'", "Say where the model is"),
        ("[[setups]]\ncommand = 'serve'", "exactly one `url`"),
        ("[[setups]]\nurl = 'a:1'\ncommand = 'cd x && serve'", "one program"),
        ("[[setups]]\nurl = 'a:1'\ncommand = 'A=1 serve'", "one program"),
        ("[[setups]]\nurl = 'a:1'\nctx = 4096", "for the embedded server"),
        ("until_settled = 9\n[[setups]]\nurl = 'a:1'", "two or more"),
        ("[[setups]]\nurl = localhost", "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cure(tmp_path, text, message):
    with pytest.raises(UsageError, match=message) as raised:
        load(tmp_path, text)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "seconds"), [(90, 90), ("90", 90), ("1.5h", 5400), ("1h30m", 5400), (" 20 Minutes ", 1200), ("2m 5s", 125)]
)
def test_lengths_of_time(text, seconds):
    assert parse_time(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "-5m", "soon", "5ms", "1h30", "1:30", float("inf"), float("nan")])
def test_what_is_no_length_of_time(text):
    with pytest.raises(UsageError, match="not a length of time"):
        parse_time(text)


def test_the_examples_load():
    assert len(EXAMPLES) >= 3
    assert all(len(load_bench(example, {}).setups) > 1 for example in EXAMPLES)


def test_a_folder_that_is_named_like_a_built_in_task_stays_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bench.toml").write_text('tasks = ["./catch", "gems"]\n[[setups]]\nurl = "localhost:8080"\n')
    assert load_bench(Path("bench.toml"), {}).tasks == ["./catch", "gems"]
    assert load_bench(Path("bench.toml"), {"tasks": Path("catch")}).tasks == ["./catch"]
