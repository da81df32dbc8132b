import itertools
import platform

import pytest
from support.programs import require_program
from support.shell import play, write_task

from playproof.demo.script import in_order
from playproof.sandbox import SandboxError, check_sandbox
from playproof.sandbox.refusal import explain_failure
from playproof.tasks import GradingFault, grade, load_task


@pytest.mark.parametrize(("system", "cure"), [("Darwin", "Linux VM"), ("Windows", "WSL2")])
def test_a_system_without_a_sandbox_is_told_where_to_get_one(monkeypatch, system, cure):
    monkeypatch.setattr(platform, "system", lambda: system)
    with pytest.raises(SandboxError, match=cure):
        check_sandbox()


@pytest.mark.parametrize(
    ("file", "text", "cure"),
    [
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "AppArmor profile"),
        ("proc/sys/kernel/unprivileged_userns_clone", "0\n", "unprivileged_userns_clone=1"),
        ("proc/sys/user/max_user_namespaces", "0\n", "max_user_namespaces=15000"),
        ("proc/sys/kernel/osrelease", "4.4.0-19041-Microsoft\n", "--set-version"),
        ("proc/sys/kernel/osrelease", "6.6.87.2-microsoft-standard-WSL2\n", "Linux 5.14 or newer"),
        (".dockerenv", "", "on the host"),
    ],
)
def test_the_cure_fits_the_system(tmp_path, file, text, cure):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(text)
    message = str(explain_failure("bwrap: setting up uid map: Permission denied\n", tmp_path))
    assert cure in message
    assert "uid map: Permission denied" in message
    assert "\n" not in message


def test_an_old_bubblewrap_is_named(tmp_path, monkeypatch):
    require_program("bwrap")
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: Unknown option --disable-userns' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match=r"too old: install 0\.8 or newer"):
        check_sandbox()


def test_without_a_sandbox_nothing_runs(tmp_path, monkeypatch):
    task = write_task(tmp_path / "echo")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GradingFault, match="only in a sandbox"):
        grade(load_task(task), {"main.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    with pytest.raises(SandboxError, match="only in a sandbox"):
        play(in_order("Done."), task, tmp_path / "run")
    assert not (tmp_path / "ran").exists()


def test_a_program_that_the_machine_killed_for_its_memory_gets_no_grade(tmp_path, monkeypatch):
    require_program("bwrap")
    task, files = load_task(write_task(tmp_path / "echo")), {"main.py": "import signal; signal.raise_signal(9)"}
    monkeypatch.setattr("playproof.sandbox.client._count_oom_kills", lambda: 7)
    assert grade(task, files).score == 0
    monkeypatch.setattr("playproof.sandbox.client._count_oom_kills", itertools.count().__next__)
    with pytest.raises(GradingFault, match="ran out of memory"):
        grade(task, files)
