"""Rewrite the Unicode tables in SC#'s library from what .NET says of every char. It needs DOTNET_ROOT."""

import re
import textwrap
from itertools import groupby
from pathlib import Path

from roslyn import judge

LIBRARY = Path(__file__).parents[1] / "src/playproof/scsharp/lib/core"
PROGRAM = """void Main() {
    for (int code = 0; code < 65536; code++) {
        char c = (char)code;
        char kind = char.IsUpper(c) ? 'U' : char.IsLower(c) ? 'L' : char.IsLetter(c) ? 'O' : char.IsDigit(c) ? 'd'
            : char.IsNumber(c) ? 'n' : char.IsPunctuation(c) ? 'p' : char.IsSymbol(c) ? 's' : 'x';
        Console.WriteLine($"{kind} {(ushort)(char.ToUpper(c) - c)} {(ushort)(char.ToLower(c) - c)}");
    }
}"""


def runs(values: list[str]) -> list[tuple[int, int, str]]:
    """The first code, the count and the value of each stretch of equal values."""
    found, first = [], 0
    for value, group in groupby(values):
        count = len(list(group))
        found.append((first, count, value))
        first += count
    return found


def case_table(shifts: list[str]) -> str:
    # Upper and lower case often alternate, so even and odd codes each get runs of their own.
    table = ""
    for parity in (0, 1):
        for first, count, shift in runs(shifts[parity::2]):
            if shift != "0":
                table += "".join(f"\\u{code:04X}" for code in (first * 2 + parity, count * 2, int(shift)))
    return table


def replace_constant(file: str, name: str, value: str) -> None:
    path = LIBRARY / file
    literal = "\n        + ".join(f'"{line}"' for line in textwrap.wrap(value, 108))
    text = re.sub(
        f"const string {name} =[^;]*;", lambda _: f"const string {name} =\n        {literal};", path.read_text()
    )
    path.write_text(text, newline="\n")


def main() -> None:
    kinds, upper, lower = map(list, zip(*map(str.split, judge([PROGRAM])[0].output.splitlines()), strict=True))
    replace_constant("UnicodeKinds.scs", "Runs", "".join(f"{count}{kind}" for _, count, kind in runs(kinds)))
    replace_constant("UnicodeCase.scs", "ToUpper", case_table(upper))
    replace_constant("UnicodeCase.scs", "ToLower", case_table(lower))


if __name__ == "__main__":
    main()
