"""Judges a solver's output by playing it on the level. Prints what is wrong, or nothing.

It rewrites a grid of glyphs, and so shares neither code nor method with the reference.
"""

import re
import sys
from pathlib import Path

LONGEST = 10_000
STEPS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}
WITHOUT_PIECE = {"@": " ", "+": ".", "$": " ", "*": "."}
WITH_PLAYER = {" ": "@", ".": "+"}
WITH_BOX = {" ": "$", ".": "*"}


def split_levels(text):
    text = re.sub(r"(?m)^(;.*| *)$", "", text).replace("-", " ").replace("_", " ")
    return [block.split("\n") for block in re.split(r"\n\n+", text.strip("\n"))]


def is_won(grid):
    return not any("$" in row for row in grid)


def replay(rows, letters):
    """The rows after the letters have been played."""
    grid = [list(row) for row in rows]
    y, x = next((y, x) for y, row in enumerate(grid) for x, glyph in enumerate(row) if glyph in "@+")
    for letter in letters.lower():
        if is_won(grid):
            break
        dy, dx = STEPS[letter]
        if grid[y + dy][x + dx] in "$*" and grid[y + 2 * dy][x + 2 * dx] in WITH_BOX:
            grid[y + 2 * dy][x + 2 * dx] = WITH_BOX[grid[y + 2 * dy][x + 2 * dx]]
            grid[y + dy][x + dx] = WITHOUT_PIECE[grid[y + dy][x + dx]]
        if grid[y + dy][x + dx] in WITH_PLAYER:
            grid[y][x] = WITHOUT_PIECE[grid[y][x]]
            y, x = y + dy, x + dx
            grid[y][x] = WITH_PLAYER[grid[y][x]]
    return ["".join(row) for row in grid]


def judge(rows, output):
    solution = re.fullmatch(r"Solution: ([udlrUDLR]+)\n", output)
    if solution is None:
        return f"The level can be solved, so one line 'Solution: LETTERS' was expected. It printed {output[:200]!r}."
    if len(solution[1]) > LONGEST:
        return f"The solution has {len(solution[1]):,} letters, and the most allowed is {LONGEST:,}."
    end = replay(rows, solution[1])
    return None if is_won(end) else "\n".join([f"The letters {solution[1][:200]} don't win. They lead to:", *end])


if __name__ == "__main__":
    output, file, *options = sys.argv[1:]
    number = int(options[options.index("--level") + 1]) if "--level" in options else 1
    level = split_levels(Path(file).read_text())[number - 1]
    if complaint := judge(level, Path(output).read_bytes().decode()):
        print(complaint)
