"""Sokoban in the terminal."""

import argparse
import sys
from pathlib import Path


def fail(message):
    print(message)
    sys.exit(1)


def read_rows(path):
    return [line for line in Path(path).read_text().splitlines() if line.strip() and not line.startswith(";")]


def find(rows, glyphs):
    return {(y, x) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph in glyphs}


class Game:
    def __init__(self, rows):
        self.widths = [len(row) for row in rows]
        self.walls = find(rows, "#")
        self.goals = find(rows, ".*+")
        self.boxes = find(rows, "$*")
        players = find(rows, "@+")
        if len(players) != 1 or not self.boxes or len(self.boxes) != len(self.goals):
            fail("Invalid level")
        self.player = players.pop()

    def glyph(self, cell):
        if cell in self.walls:
            return "#"
        if cell == self.player:
            return "+" if cell in self.goals else "@"
        if cell in self.boxes:
            return "*" if cell in self.goals else "$"
        return "." if cell in self.goals else " "

    def show(self):
        for y, width in enumerate(self.widths):
            print("".join(self.glyph((y, x)) for x in range(width)).rstrip())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    args = parser.parse_args()

    game = Game(read_rows(args.file))
    game.show()


if __name__ == "__main__":
    main()
