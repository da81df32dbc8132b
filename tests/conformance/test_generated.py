import pytest
from conformance.collecting import collecting_always
from conformance.generator import RECORDED, digest, generate
from conformance.running import draft_agrees, scsharp_verdict


@pytest.mark.parametrize(("seed", "row"), list(enumerate(RECORDED.read_text().splitlines())))
def test_a_generated_program_gives_roslyns_output(seed, row):
    program, verdict = row.split()
    source = generate(seed)
    assert digest(source) == program, "the generator has changed: run scripts/differential.py --record"
    with collecting_always():
        ours = scsharp_verdict(source)
    assert digest(ours) == verdict, f"see the difference with scripts/differential.py --first {seed} --count 1"
    assert draft_agrees(source, ours)
