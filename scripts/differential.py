"""Run generated programs as SC# and as C#, and compare. It needs DOTNET_ROOT (see roslyn.py)."""

import argparse
import sys
from collections import Counter
from itertools import zip_longest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from conformance.casefile import Verdict
from conformance.collecting import collecting_always
from conformance.generator import RECORDED, digest, generate
from conformance.running import draft_agrees, scsharp_verdict
from roslyn import judge

from playproof.scsharp import CompilerFault

BATCH = 250
RECORDED_SEEDS = 16


def difference(source: str, csharp: Verdict) -> str | None:
    """Runs it as a draft, and in full with a collection at every allocation."""
    if csharp.kind == "rejected":
        return f"the generator's fault: C# rejects line {csharp.line}: {csharp.detail}"
    try:
        with collecting_always():
            ours = scsharp_verdict(source)
        if not draft_agrees(source, ours):
            return "its draft differs"
    except CompilerFault as fault:
        return str(fault)
    if digest(ours) == digest(csharp):
        return None
    pairs = zip_longest(str(ours).splitlines(), str(csharp).splitlines())
    return "\n  SC# {}\n  C#  {}".format(*next(pair for pair in pairs if pair[0] != pair[1]))


def record() -> None:
    sources = [generate(seed) for seed in range(RECORDED_SEEDS)]
    rows = (f"{digest(source)} {digest(verdict)}\n" for source, verdict in zip(sources, judge(sources), strict=True))
    RECORDED.write_text("".join(rows), newline="\n")


def compare(seeds: range, keep: Path | None) -> Counter[str]:
    tally: Counter[str] = Counter()
    for start in range(0, len(seeds), BATCH):
        batch = seeds[start : start + BATCH]
        sources = [generate(seed) for seed in batch]
        for seed, source, csharp in zip(batch, sources, judge(sources), strict=True):
            found = difference(source, csharp)
            tally["differ" if found else f"agree ({csharp.kind})"] += 1
            if found:
                print(f"seed {seed}: {found}", flush=True)
            if found and keep:
                keep.mkdir(parents=True, exist_ok=True)
                (keep / f"{seed}.scs").write_text(source, encoding="utf-8")
        print(f"up to seed {batch[-1]}: {dict(tally)}", flush=True)
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the programs that differ here")
    parser.add_argument("--record", action="store_true", help="only store Roslyn's verdicts for the quick test")
    options = parser.parse_args()
    if options.record:
        record()
    else:
        seeds = range(options.first, options.first + options.count)
        sys.exit(bool(compare(seeds, options.keep)["differ"]))
