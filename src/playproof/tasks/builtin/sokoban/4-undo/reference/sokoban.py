"""Sokoban in the terminal."""

import argparse
import sys
from pathlib import Path

DIRECTIONS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}


def fail(message):
    print(message)
    sys.exit(1)


def read_levels(path):
    levels = [[]]
    for line in Path(path).read_text().splitlines():
        if line.strip() and not line.startswith(";"):
            levels[-1].append(line)
        else:
            levels.append([])
    return [rows for rows in levels if rows]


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
        self.moves = 0
        self.pushes = 0
        self.history = []

    def won(self):
        return self.boxes == self.goals

    def move(self, letter):
        dy, dx = DIRECTIONS[letter]
        target = (self.player[0] + dy, self.player[1] + dx)
        behind = (target[0] + dy, target[1] + dx)
        if target in self.walls:
            return
        if target in self.boxes and (behind in self.walls or behind in self.boxes):
            return
        self.history.append((self.player, self.boxes, self.moves, self.pushes))
        if target in self.boxes:
            self.boxes = self.boxes - {target} | {behind}
            self.pushes += 1
        self.player = target
        self.moves += 1

    def undo(self):
        if self.history:
            self.player, self.boxes, self.moves, self.pushes = self.history.pop()

    def play(self, letters):
        for letter in letters:
            if letter not in "udlrzUDLRZ":
                fail(f"Invalid move: {letter}")
        for letter in letters.lower():
            if self.won():
                break
            if letter == "z":
                self.undo()
            else:
                self.move(letter)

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
    parser.add_argument("--moves", default="")
    parser.add_argument("--stats", action="store_true")
    parser.add_argument("--level", type=int, default=1)
    parser.add_argument("--count", action="store_true")
    args = parser.parse_args()

    levels = read_levels(args.file)
    if args.count:
        print(f"Levels: {len(levels)}")
        return
    if not 1 <= args.level <= len(levels):
        fail(f"No such level: {args.level}")
    game = Game(levels[args.level - 1])
    game.play(args.moves)
    game.show()
    if args.stats:
        print(f"Moves: {game.moves} Pushes: {game.pushes}")
    if game.won():
        print("You win!")


if __name__ == "__main__":
    main()
