"""Terminal Sokoban: prints a level, plays moves on it, or solves it."""

import argparse
import sys
from collections import deque

DIRECTIONS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}
LETTERS = "udlrzUDLRZ"


def split_levels(text):
    """Return the levels of a file, each as a list of rows."""
    levels, rows = [], []
    for line in text.split("\n") + [""]:
        if line.strip(" ") and not line.startswith(";"):
            rows.append(line)
        elif rows:
            levels.append(rows)
            rows = []
    return levels


class Game:
    """A level in play. A cell is the number row * width + column."""

    def __init__(self, rows):
        self.height = len(rows)
        self.width = max(map(len, rows))
        glyphs = "".join(row.ljust(self.width) for row in rows)

        def cells(kinds):
            return {cell for cell, glyph in enumerate(glyphs) if glyph in kinds}

        self.walls = cells("#")
        self.goals = cells(".*+")
        self.boxes = cells("$*")
        self.floor = set(range(len(glyphs))) - self.walls
        players = cells("@+")
        self.valid = len(players) == 1 and len(self.boxes) == len(self.goals) > 0
        self.player = min(players, default=None)
        self.steps = {letter: dy * self.width + dx for letter, (dy, dx) in DIRECTIONS.items()}
        self.history = []  # (step, whether it pushed a box)

    def won(self):
        return self.boxes == self.goals

    def play(self, letter):
        if self.won():
            return
        if letter == "z":
            self.undo()
        else:
            self.move(self.steps[letter])

    def move(self, step):
        target = self.player + step
        if target not in self.floor:
            return
        pushed = target in self.boxes
        if pushed:
            if target + step not in self.floor or target + step in self.boxes:
                return
            self.boxes.remove(target)
            self.boxes.add(target + step)
        self.player = target
        self.history.append((step, pushed))

    def undo(self):
        if not self.history:
            return
        step, pushed = self.history.pop()
        if pushed:
            self.boxes.remove(self.player + step)
            self.boxes.add(self.player)
        self.player -= step

    def glyph(self, cell):
        if cell in self.walls:
            return "#"
        plain, on_goal = "@+" if cell == self.player else "$*" if cell in self.boxes else " ."
        return on_goal if cell in self.goals else plain

    def board(self):
        return "\n".join(
            "".join(self.glyph(row * self.width + column) for column in range(self.width)).rstrip()
            for row in range(self.height)
        )

    def stats(self):
        pushes = sum(pushed for _, pushed in self.history)
        return f"Moves: {len(self.history)} Pushes: {pushes}"


def live_cells(game):
    """Return the cells from which a lone box could be pushed to a goal."""
    live, todo = set(game.goals), list(game.goals)
    while todo:
        cell = todo.pop()
        for step in game.steps.values():
            before = cell + step
            if before not in live and before in game.floor and before + step in game.floor:
                live.add(before)
                todo.append(before)
    return live


def solve(game):
    """Return a shortest winning string of letters, or None. Sets of boxes are bit masks."""
    live = live_cells(game)
    if not game.boxes <= live:
        return None
    goals = sum(1 << cell for cell in game.goals)
    # For each cell: (letter, next cell, its bit, the bit of the live cell behind it or 0).
    exits = {
        cell: [
            (letter, cell + step, 1 << (cell + step), 1 << (cell + 2 * step) if cell + 2 * step in live else 0)
            for letter, step in game.steps.items()
            if cell + step in game.floor
        ]
        for cell in game.floor
    }
    start = (game.player, sum(1 << cell for cell in game.boxes))
    came_from = {start: None}
    queue = deque([start])
    while queue:
        state = queue.popleft()
        player, boxes = state
        for letter, target, bit, behind in exits[player]:
            moved = boxes
            if boxes & bit:
                if not behind or boxes & behind:
                    continue
                moved = boxes ^ bit | behind
            following = (target, moved)
            if following in came_from:
                continue
            came_from[following] = (state, letter)
            if moved == goals:
                return trace(came_from, following)
            queue.append(following)
    return None


def trace(came_from, state):
    letters = []
    while came_from[state]:
        state, letter = came_from[state]
        letters.append(letter)
    return "".join(reversed(letters))


def parse_arguments(argv):
    # LETTERS is taken out by hand, as argparse rejects a value that starts with "-".
    argv, moves = list(argv), ""
    if "--moves" in argv[:-1]:
        at = argv.index("--moves")
        moves = argv[at + 1]
        del argv[at : at + 2]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--moves", default=moves, metavar="LETTERS")
    parser.add_argument("--level", type=int, default=1, metavar="N")
    for flag in ("--stats", "--count", "--solve"):
        parser.add_argument(flag, action="store_true")
    return parser.parse_args(argv)


def main(argv):
    options = parse_arguments(argv)
    with open(options.file, encoding="utf-8") as file:
        levels = split_levels(file.read())
    if options.count:
        print(f"Levels: {len(levels)}")
        return 0
    if not 1 <= options.level <= len(levels):
        print(f"No such level: {options.level}")
        return 1
    game = Game(levels[options.level - 1])
    if not game.valid:
        print("Invalid level")
        return 1

    if options.solve:
        if game.won():
            print("Already solved")
        else:
            solution = solve(game)
            print(f"Solution: {solution}" if solution else "No solution")
        return 0

    for letter in options.moves:
        if letter not in LETTERS:
            print(f"Invalid move: {letter}")
            return 1
    for letter in options.moves.lower():
        game.play(letter)
    print(game.board())
    if options.stats:
        print(game.stats())
    if game.won():
        print("You win!")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
