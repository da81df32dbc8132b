"""System programs that some tests need."""

import os
import shutil

import pytest


def missing(reason):
    """Skip the test, except in CI, which installs everything and must skip nothing."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_program(name):
    return shutil.which(name) or missing(f"{name} is not on PATH")
