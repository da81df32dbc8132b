import pytest

from playproof.tasks.scaffold import create_task


@pytest.fixture
def lamp(tmp_path):
    """The folder of a fresh `task new` task."""
    create_task(tmp_path / "lamp")
    return tmp_path / "lamp"


@pytest.fixture
def edit(lamp):
    """Replaces text in one of that task's files."""

    def edit(name, old, new):
        text = (lamp / name).read_text()
        assert old in text
        (lamp / name).write_text(text.replace(old, new, 1))

    return edit
