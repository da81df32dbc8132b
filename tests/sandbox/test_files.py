import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.programs import require_program

from playproof.sandbox import Limits, Sandbox


@pytest.fixture(scope="module")
def shared():
    require_program("bwrap")
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def sandbox(shared):
    shared.restore({})
    return shared


def bash(sandbox, command):
    return sandbox.run(["bash", "-c", command], Limits(), merge_output=True).stdout


names = st.text("ab é\n'-", min_size=1, max_size=4)
paths = st.builds(lambda folders, name: "/".join([*folders, f"{name}.txt"]), st.lists(names, max_size=2), names)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.dictionaries(paths, st.text(), max_size=5))
def test_a_snapshot_gives_back_exactly_what_was_restored(shared, files):
    shared.restore(files)
    assert shared.snapshot() == files


@pytest.mark.parametrize(
    "mess",
    [
        "touch /tmp/a /dev/shm/b c; mkdir d; touch d/e; chmod 0 d /workspace",
        'python3 -c \'import os\nfor _ in range(3000): os.mkdir("d"); os.chdir("d")\'',
    ],
)
def test_restoring_leaves_nothing_of_before(sandbox, mess):
    bash(sandbox, mess)
    sandbox.restore({"run": "#!/bin/sh\nfind /workspace /tmp /dev/shm -xdev -name '[a-e]' -o -name run\n"})
    assert bash(sandbox, "./run") == "/workspace/run\n"


def test_junk_cannot_crowd_the_program_out_of_a_snapshot(sandbox):
    sandbox.write("main.py", "#" * 500_000)
    bash(sandbox, r"seq 300 | xargs touch; seq 150000 > log; printf '\xff' > binary; touch $'\xff'; mkfifo pipe.py")
    files = sandbox.snapshot()
    assert len(files["main.py"]) == 500_000
    assert len(files) == 200
    assert not {"log", "binary", "pipe.py"} & files.keys()


@pytest.mark.parametrize(
    ("path", "why"),
    [
        ("pipe", "Not a regular"),
        ("/dev/zero", "Not a regular"),
        (".", "directory"),
        ("huge", "Larger"),
        ("a\0", "null"),
    ],
)
def test_what_is_no_ordinary_file_is_refused_at_once(sandbox, path, why):
    bash(sandbox, "mkfifo pipe; truncate -s 1T huge")
    with pytest.raises(OSError, match=why):
        sandbox.read(path)


def test_a_command_that_cannot_start_says_why(sandbox):
    outcome = sandbox.run(["nonesuch"], Limits())
    assert (outcome.status, outcome.stderr) == (127, "nonesuch: No such file or directory\n")


def test_broken_links_hide_no_file_from_a_snapshot(sandbox):
    bash(sandbox, "touch first.py; ln -s circle circle; ln -s first.py/x through; ln -s nowhere lost; touch last.py")
    assert sandbox.snapshot() == {"first.py": "", "last.py": ""}


def test_a_write_to_a_full_disk_leaves_the_file_as_it_was(sandbox):
    sandbox.write("main.py", "old")
    bash(sandbox, "cat /dev/zero > log")
    with pytest.raises(OSError, match="No space left"):
        sandbox.write("main.py", "new" * 10_000)
    assert sandbox.read("main.py") == "old"
    sandbox.write("main.py", "n")
    assert sandbox.read("main.py") == "n"
