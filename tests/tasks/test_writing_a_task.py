"""Follows docs/writing-a-task.md step by step."""

import difflib
import re
from pathlib import Path

from playproof.tasks import load_task
from playproof.tasks.validation import validate

PAGE = (Path(__file__).parents[2] / "docs" / "writing-a-task.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_guide_leads_to_a_task_that_lacks_only_new_solutions(lamp, edit):
    def failures():
        return [(check.kind, *check.details) for check in validate(load_task(lamp), seeds=2).checks if not check.ok]

    edit("prompt.md", "\n## Part B", blocks("markdown")[0] + "\n## Part B")
    assert failures() == [("rules", "R5 has no test")]

    test, line = blocks("csharp")
    edit("hidden.scs", "[Test", test + "[Test")
    edit("reference.scs", "void AppFrame()\n{\n", "void AppFrame()\n{\n" + line)
    good = (lamp / "reference.scs").read_text()
    bad = good.replace(*re.search(r"sed 's/(.*?)/(.*?)/'", PAGE).groups())
    patch = difflib.unified_diff(good.splitlines(True), bad.splitlines(True), "lamp/reference.scs", "-")
    (lamp / "faults/no-left-limit.patch").write_text("".join(patch))
    edit("task.toml", "[[faults]]", blocks("toml")[0] + "[[faults]]")
    assert [failure[0] for failure in failures()] == ["solution", "solution"]
