"""Fuzz the SC# compiler with mutants of the conformance cases and the games. It reports each kind of fault once."""

import argparse
import faulthandler
import itertools
import re
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from conformance.fuzzing import compiles, mutant

SLOW_CPU_SECONDS = 3
HANG_SECONDS = 600


def kind_of(fault: BaseException) -> str:
    cause = fault.__cause__ or fault
    place = traceback.extract_tb(cause.__traceback__)[-1]
    words = re.sub(r"0x\w+|\b\d+\b", "N", str(cause))[:150]
    return f"{type(cause).__name__} at {Path(place.filename).name}:{place.lineno}: {words}"


def fuzz(first: int, minutes: float, keep: Path) -> bool:
    keep.mkdir(parents=True, exist_ok=True)
    tally: Counter[str] = Counter()
    faults: set[str] = set()
    deadline = time.monotonic() + minutes * 60
    for seed in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count(first)):
        text, started, fault = mutant(seed), time.process_time(), None
        (keep / "latest.scs").write_text(text, encoding="utf-8")
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            tally["compiled" if compiles(text, draft=seed % 2 == 0) else "refused"] += 1
        except Exception as error:
            fault = kind_of(error)
        if time.process_time() - started > SLOW_CPU_SECONDS:
            fault = f"{time.process_time() - started:.0f} s of CPU"
        if fault:
            tally["faults"] += 1
            if fault not in faults:
                faults.add(fault)
                (keep / f"{seed}.scs").write_text(text, encoding="utf-8")
                print(f"{keep / f'{seed}.scs'}: {fault}", flush=True)
    print(f"{dict(tally)} in {minutes:g} minutes, {time.process_time():.0f} s of CPU")
    return not faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keep", type=Path, metavar="DIR", help="for the programs that show a fault, and the latest one")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    sys.exit(not fuzz(options.first, options.minutes, options.keep))
