"""Write Roslyn's verdict under every conformance case. It needs DOTNET_ROOT, as roslyn.py explains.

python scripts/record_conformance.py [tests/conformance/cases/FILE.txt ...]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from conformance.casefile import CASE_FILES, read_cases, write_cases
from roslyn import judge


def main() -> None:
    files = {path: read_cases(path) for path in [Path(name) for name in sys.argv[1:]] or CASE_FILES}
    cases = [case for in_file in files.values() for case in in_file]
    for case, verdict in zip(cases, judge([case.source for case in cases]), strict=True):
        case.csharp = verdict
    for path, in_file in files.items():
        write_cases(path, in_file)
    print(f"recorded {len(cases)} cases")


if __name__ == "__main__":
    main()
