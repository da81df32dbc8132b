"""System programs that some tests need, and their processes."""

import os
import shutil
import time
from pathlib import Path

import pytest


def missing(reason):
    """Skip the test, except in CI, which installs everything and must skip nothing."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_program(name):
    return shutil.which(name) or missing(f"{name} is not on PATH")


def on_the_host(marker):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (marker.encode() in path.read_bytes())
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
