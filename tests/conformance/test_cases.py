import pytest
from conformance.casefile import CASE_FILES, read_cases
from conformance.collecting import collecting_always
from conformance.running import draft_agrees, scsharp_verdict

CASES = [pytest.param(case, id=f"{path.stem}: {case.name}") for path in CASE_FILES for case in read_cases(path)]


@pytest.mark.parametrize("case", CASES)
def test_scsharp_agrees_with_csharp(case):
    assert case.csharp, "record this case with scripts/record_conformance.py"
    ours = scsharp_verdict(case.source)
    assert draft_agrees(case.source, ours)
    with collecting_always():
        assert ours == scsharp_verdict(case.source)
    if refusal := case.remark("refused"):
        line, words = refusal
        assert case.csharp.kind != "rejected", "a refusal is for valid C#"
        assert (ours.kind, ours.line) == ("rejected", line), ours.detail
    else:
        assert (ours.kind, ours.line) == (case.csharp.kind, case.csharp.line), ours.detail
        assert ours.output == case.csharp.output
        _, words = case.remark("fails") or (0, "")
    assert words in ours.detail
