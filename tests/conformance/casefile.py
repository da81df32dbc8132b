"""The files under cases/: programs, each with what Roslyn made of it.

    === the case's name
    A program. Without a `void Main()` of its own, this is the body of one.
    --- prints                         or: --- throws at line 3: IndexOutOfRangeException
    What it printed.                   or: --- rejected at line 3: CS0165: Use of unassigned local variable 'x'

A line of the program may end in `// refused: WORDS`, for valid C# that SC# refuses at that line, or in
`// fails: WORDS`, to pin the wording of a run-time error. The message must then hold those words.
"""

import re
from pathlib import Path
from typing import Literal

import msgspec

Kind = Literal["prints", "throws", "rejected"]

CASE_FILES = sorted((Path(__file__).parent / "cases").glob("*.txt"))
VERDICT = re.compile(r"^--- (prints|throws|rejected)(?: at line (\d+): (.*))?\n", re.M)


class Verdict(msgspec.Struct, frozen=True):
    kind: Kind
    output: str = ""
    line: int = 0
    detail: str = ""

    def __str__(self) -> str:
        place = "" if self.kind == "prints" else f" at line {self.line}: {self.detail}"
        return f"--- {self.kind}{place}\n{self.output}"


class Case(msgspec.Struct):
    name: str
    text: str
    csharp: Verdict | None

    @property
    def source(self) -> str:
        return self.text if "void Main()" in self.text else f"void Main() {{ {self.text}}}\n"

    def remark(self, label: str) -> tuple[int, str] | None:
        """The line and the words of a `// label: words` comment."""
        found = re.search(f"// {label}: (.*)", self.text)
        return (self.text.count("\n", 0, found.start()) + 1, found[1]) if found else None


def read_cases(path: Path) -> list[Case]:
    # A blank line closes each case, so that the output before it is kept to the character.
    parts = re.split(r"\n=== (.*)\n", "\n" + path.read_text(encoding="utf-8"))
    cases = []
    for name, body in zip(parts[1::2], parts[2::2], strict=True):
        text, *recorded = VERDICT.split(body, maxsplit=1)
        verdict = None
        if recorded:
            kind, line, detail, output = recorded
            verdict = Verdict(msgspec.convert(kind, Kind), output, int(line or 0), detail or "")
        cases.append(Case(name, text.rstrip("\n") + "\n", verdict))
    return cases


def write_cases(path: Path, cases: list[Case]) -> None:
    preface = ("\n" + path.read_text(encoding="utf-8")).split("\n=== ")[0]
    text = (preface + "\n").lstrip("\n") + "\n".join(f"=== {case.name}\n{case.text}{case.csharp}" for case in cases)
    path.write_text(text, encoding="utf-8", newline="\n")
