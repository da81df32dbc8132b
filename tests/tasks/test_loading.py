import pytest

from playproof.errors import UsageError
from playproof.tasks import DEFAULT_TASKS, builtin_names, hidden_tests, load_task
from playproof.tasks.files import files_under


def test_the_default_tasks_come_first():
    assert builtin_names()[:4] == list(DEFAULT_TASKS) == ["catch", "gems", "shooter", "mahjong"]


def test_a_task_loads_by_its_folder_or_its_manifest(lamp, monkeypatch):
    monkeypatch.chdir(lamp)
    loaded = [load_task(path) for path in (lamp, str(lamp / "task.toml"), ".", "../lamp/")]
    assert {(task.name, task.content_hash) for task in loaded} == {("lamp", loaded[0].content_hash)}


def test_an_unknown_task_suggests_the_nearest():
    with pytest.raises(UsageError, match=r"no task 'Gem'\. Did you mean gems\?.*catch, gems"):
        load_task("Gem")


def test_a_folder_without_a_manifest_is_no_task(tmp_path):
    with pytest.raises(UsageError, match=r"has no task\.toml"):
        load_task(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_context", "min_contxt", "`min_contxt` is unknown. Did you mean `min_context`?"),
        ("min_context = 8192", "", "`min_context` is missing. Add a line `min_context = ...`."),
        ("8192", '"8k"', "`min_context` has a wrong value. Write a whole number."),
        ("8192", "0", "`min_context` has a wrong value. Write a whole number >= 1."),
        ('"Lamp"', '""', "`title` is empty."),
        ('"Lamp"', "Lamp", "is not valid TOML: Invalid value (at line"),
        ("8192", '8192\nworkspace = "python"', "`workspace` has a wrong value. Write one of: 'app', 'shell'."),
        (
            'fails = ["Hidden_Switching"]',
            'fails = "Hidden_Switching"',
            "`faults[1].fails` has a wrong value. Write a list",
        ),
        ("8192", '8192\nworkspace = "shell"\nswitches.loud = [false, true]', "a terminal task has no variants"),
        ("fails =", "fail =", "`faults[1].fail` is unknown. Did you mean `fails`?"),
        ("fails =", 'workspace = "app"\nfails =', "Move `workspace` above the first [table]."),
        ("fails =", "phase = 2\nfails =", "`faults[1].phase` is 2. Give a number from 1 to 1."),
        ("faults/held", "faults/hold", "`faults[1].patch` names 'faults/hold-space-flickers.patch', which is not in"),
        ('"faults/held-space-flickers.patch"', '".."', "`faults[1].patch` names '..', which is not in"),
    ],
)
def test_a_mistake_in_a_manifest_names_the_file_the_key_and_the_cure(lamp, edit, old, new, message):
    edit("task.toml", old, new)
    with pytest.raises(UsageError) as error:
        load_task(lamp)
    assert str(error.value).startswith(str(lamp / "task.toml"))
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Hidden_Label", "Label", "the test Label needs a name that starts with Hidden_"),
        ("lampX = 588;", "lampX = ;", r"hidden\.scs:12:\d+: error"),
    ],
)
def test_a_mistake_in_the_hidden_tests_names_its_place(lamp, edit, old, new, message):
    edit("hidden.scs", old, new)
    with pytest.raises(UsageError, match=message):
        hidden_tests(load_task(lamp))


@pytest.mark.parametrize("name", ["prompt.md", "hidden.scs", "required.scs", "reference.scs"])
def test_the_hash_follows_what_a_model_sees_or_is_graded_by(lamp, name):
    before = load_task(lamp).content_hash
    with (lamp / name).open("a") as file:
        file.write("// more\n")
    assert load_task(lamp).content_hash != before


def test_the_hash_ignores_the_proof_and_litter(lamp, edit):
    before = load_task(lamp).content_hash
    for name in ("solutions/third.scs", "faults/another.patch", ".DS_Store", "prompt.md~"):
        (lamp / name).write_text("new")
    edit("task.toml", "A held Space", "Holding Space")
    assert load_task(lamp).content_hash == before


def test_a_task_saved_on_windows_is_the_same_task(lamp):
    before = load_task(lamp)
    tests = hidden_tests(before)
    for path in files_under(lamp):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_task(lamp) == before
    assert hidden_tests(load_task(lamp)) == tests


def test_the_prompt_has_the_guide_the_required_globals_and_its_rules(lamp, edit):
    edit("prompt.md", "by 5, to at most", "by 5,\n  to at most")
    task = load_task(lamp)
    assert task.opening_prompt().startswith("# SC#")
    assert "```\nint lampX;\nbool lit;\nint switches;\n```" in task.opening_prompt()
    assert list(task.phase().rules) == ["R1", "R2", "R3", "R4"]
    assert task.phase().rules["R2"].endswith("goes up by 5, to at most 600.")
