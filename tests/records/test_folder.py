"""Reading and writing the run folder."""

import json
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from playproof import records as r
from playproof.errors import PlayproofError, UsageError
from playproof.records.stored import stored_trials

SETUP = r.Setup("org/Model:8b", mode="instruct", labels={"a": "1", "b": "2"})


def header(setup=SETUP, **changes):
    started = r.TrialStarted(setup, r.TaskInfo("catch", "abc"), 1, r.Budget(60, 1000), 1, "0.1.0", r.ServerInfo())
    return msgspec.structs.replace(started, **changes)


def write(path, *events):
    with r.open_folder(path) as folder:
        journal = folder.journal(header())
        for event in events:
            journal.append(event)
    return journal.trial.path


def test_a_file_cut_at_any_byte_opens_and_takes_more_events(tmp_path):
    file = write(tmp_path, r.PhaseStarted(1, "é\u2028\r\n"), r.Answered(r.Reply("ü")))
    whole = file.read_bytes()
    for size in range(len(whole)):
        file.write_bytes(whole[:size])
        lines = whole[:size].count(b"\n")
        assert len(r.load_run(tmp_path).trials) == len(list(stored_trials(tmp_path))) == min(lines, 1)
        write(tmp_path, r.TrialEnded("server_error"))
        (trial,) = r.load_run(tmp_path).trials
        assert (trial.end, len(trial.phases), trial.rounds) == ("server_error", lines == 2, [])


def test_windows_line_endings_from_a_checkout_make_no_difference(tmp_path):
    file = write(tmp_path, r.PhaseStarted(1, "a\nb"))
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert r.load_run(tmp_path).trials[0].phases[0].started.prompt == "a\nb"


def test_damage_before_the_last_line_is_named(tmp_path):
    file = write(tmp_path, r.PhaseStarted(1, "a"), r.PhaseEnded("looping"))
    file.write_bytes(file.read_bytes().replace(b'"phase":', b"phase"))
    with pytest.raises(PlayproofError, match="is damaged at line 2"):
        r.load_run(tmp_path)


@pytest.mark.parametrize(("damaged", "line"), [(b'"setup":', 1), (b'"phase":', 2), (b'"end":', 3)])
def test_damage_to_a_trial_that_stays_on_the_disk_is_named(tmp_path, damaged, line):
    file = write(tmp_path, r.PhaseStarted(1, "a"), r.TrialEnded("looping"))
    file.write_bytes(file.read_bytes().replace(damaged, b"x"))
    with pytest.raises(PlayproofError, match=f"is damaged at line {line}"):
        next(stored_trials(tmp_path)).score  # noqa: B018


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(r.RecordingError, match=r"Can't write .*run: "), r.open_folder(tmp_path / "file" / "run"):
        pass


def test_a_trial_that_was_resumed_has_no_end(tmp_path):
    write(tmp_path, r.TrialEnded("server_error"))
    (before,) = stored_trials(tmp_path)
    write(tmp_path, r.Resumed("0.1.0", r.ServerInfo()))
    (after,) = stored_trials(tmp_path)
    assert (before.end, len(before.resumes), after.end, len(after.resumes)) == ("server_error", 0, None, 1)


def test_a_field_from_a_later_release_is_skipped_and_a_later_format_is_refused(tmp_path):
    file = write(tmp_path)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"new": 1}) + "\n")
    assert len(r.load_run(tmp_path).trials) == 1
    (tmp_path / "manifest.json").write_text('{"format": 2}')
    with pytest.raises(UsageError, match="Upgrade Playproof"):
        r.load_run(tmp_path)


def test_the_manifest_of_another_program_is_left_alone(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "my extension"}')
    with pytest.raises(UsageError, match="not the manifest of a run"):
        write(tmp_path)
    assert (tmp_path / "manifest.json").read_text() == '{"name": "my extension"}'


def test_a_second_process_is_refused_until_the_first_is_killed(tmp_path):
    hold = (
        "import sys, pathlib, playproof.records as r\nwith r.open_folder(pathlib.Path(sys.argv[1])): print(); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-uc", hold, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as first:
        first.stdout.readline()
        with pytest.raises(PlayproofError, match="Another playproof is writing"):
            write(tmp_path)
        first.kill()
    assert write(tmp_path).exists()


def test_nothing_is_written_after_a_failed_write(tmp_path):
    with r.open_folder(tmp_path) as folder:
        journal = folder.journal(header())
        file, away = journal.trial.path, tmp_path / "away"
        file.parent.rename(away)
        with pytest.raises(r.RecordingError, match="no finished round is lost"):
            journal.append(r.PhaseStarted(1, "a"))
        away.rename(file.parent)
        with pytest.raises(r.RecordingError):
            journal.append(r.TrialEnded("looping"))
    assert file.read_bytes().count(b"\n") == 1


def test_a_setups_name_says_what_is_not_the_default():
    assert r.Setup("coder-Q8_0.gguf", quantisation="Q8_0", protocol="text").name == "coder-Q8_0 protocol=text"


def test_a_setup_is_known_by_everything_but_its_title():
    assert msgspec.structs.replace(SETUP, title="mine", labels={"b": "2", "a": "1"}).id == SETUP.id
    others = [
        msgspec.structs.replace(SETUP, **{field: {"x": "y"} if field in ("labels", "sampling") else "x"})
        for field in set(r.Setup.__struct_fields__) - {"title"}
    ]
    assert len({setup.id for setup in [SETUP, *others]}) == len(set(r.name_setups([SETUP, *others]).values()))
    assert len({setup.id for setup in [SETUP, *others]}) == len(others) + 1


def test_a_default_that_is_spelt_out_makes_no_other_setup():
    spelt_out = msgspec.json.decode('{"model": "m", "agent": "builtin", "protocol": "native"}', type=r.Setup)
    assert spelt_out.id == r.Setup("m").id


def test_other_conditions_make_another_trial_and_another_release_does_not():
    changes = [{"number": 2}, {"rules": 2}, {"budget": r.Budget(5, 1000)}, {"task": r.TaskInfo("catch", "new")}]
    assert len({header().id, *(header(**change).id for change in changes)}) == 5
    assert header(playproof="9", server=r.ServerInfo(version="2")).id == header().id


def test_a_run_stored_in_format_1_keeps_its_meaning():
    """The folder is never regenerated: it stands for the runs that users hold."""
    (trial,) = r.load_run(Path(__file__).parent / "format-1").trials
    assert trial.path.stem.endswith(trial.id) and trial.path.parent.name.endswith(trial.setup.id)
    assert [phase.outcome for phase in trial.phases] == ["pass", "wrong"]
    assert (trial.end, trial.score, trial.best_score) == ("submitted", 0.875, 1.0)
    assert (len(trial.rounds), len(trial.resumes), trial.regressions(trial.phases[1])) == (7, 1, ["Hidden_Step"])


def test_the_parent_of_a_run_points_to_it(tmp_path):
    write(tmp_path / "mine")
    with pytest.raises(UsageError, match=r"Did you mean .*mine\?"):
        r.load_run(tmp_path)
