import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.programs import missing, require_program

from playproof.sandbox.layout import as_user

ROOT = Path(__file__).parents[2]


def test_the_confinement_that_holds_for_root_holds_for_an_ordinary_user():
    bwrap = Path(require_program("bwrap")).resolve()
    if os.geteuid() != 0:
        missing("the other tests ran as an ordinary user; to test as both, run them as root")
    pytest = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/sandbox/test_confinement.py"]
    needed = [ROOT, Path(sys.prefix), Path(sys.base_prefix), bwrap.parents[1]]
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.chown(home, 4242, 4242)
        env = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "USER": "tester", "CI": "1"}
        line = as_user(4242, pytest, needed, Path(sys.executable))
        finished = subprocess.run(line, cwd=ROOT, env=env, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "skipped" not in finished.stdout
