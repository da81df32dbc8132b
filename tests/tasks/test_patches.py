import difflib

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from playproof.errors import UsageError
from playproof.tasks.patches import apply_patch

texts = st.lists(st.sampled_from(["a", "b", "}", "", "  c", "- d"]), min_size=1, max_size=30).map(
    lambda lines: "".join(f"{line}\n" for line in lines)
)


def diff(old, new, name="f"):
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), f"a/{name}", f"b/{name}"))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(texts, texts)
def test_a_diff_applies(old, new):
    assume(old != new)
    assert apply_patch({"f": old}, diff(old, new), "p") == {"f": new}


def test_a_patch_still_fits_when_lines_were_added_above():
    assert apply_patch({"f": "x\n" * 50 + "a\nb\n"}, diff("a\nb\n", "a\nc\n"), "p") == {"f": "x\n" * 50 + "a\nc\n"}


def test_blank_lines_after_a_patch_are_not_part_of_it():
    assert apply_patch({"f": "a\nb\n"}, diff("a\n", "c\n") + "  \n\n", "p") == {"f": "c\nb\n"}


def test_a_patch_names_its_file_among_several():
    files = {"one": "a\n", "two": "a\n"}
    assert apply_patch(files, diff("a\n", "b\n", "two"), "p") == {"one": "a\n", "two": "b\n"}
    with pytest.raises(UsageError, match="changes three, which the reference doesn't have"):
        apply_patch(files, diff("a\n", "b\n", "three"), "p")


@pytest.mark.parametrize(("patch", "message"), [(diff("x\n", "y\n"), "hunk 1 doesn't fit"), ("a\n", "changes nothing")])
def test_a_patch_that_does_not_apply_is_an_error(patch, message):
    with pytest.raises(UsageError, match=message):
        apply_patch({"f": "a\n"}, patch, "p")
