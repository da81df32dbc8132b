"""Terminal Sokoban: show a level, play moves on it, or solve it."""

import argparse
import heapq
import sys
from collections import deque
from itertools import groupby


class Refusal(Exception):
    """A problem that is reported as one line, with exit status 1."""


def split_levels(text):
    def is_row(line):
        return bool(line.strip()) and not line.startswith(";")

    return [list(rows) for keep, rows in groupby(text.split("\n"), is_row) if keep]


class Game:
    """A level in play. A cell is the number row * width + column."""

    def __init__(self, rows):
        self.height = len(rows)
        self.width = max(map(len, rows)) + 1
        cells = {y * self.width + x: glyph for y, row in enumerate(rows) for x, glyph in enumerate(row)}

        def find(glyphs):
            return {cell for cell, glyph in cells.items() if glyph in glyphs}

        self.walls, self.goals, self.boxes = find("#"), find(".*+"), find("$*")
        players = find("@+")
        if len(players) != 1 or not self.boxes or len(self.boxes) != len(self.goals):
            raise Refusal("Invalid level")
        (self.player,) = players
        self.floor = set(range(self.width * self.height)) - self.walls
        self.steps = {"u": -self.width, "d": self.width, "l": -1, "r": 1}
        self.history = []  # (step, whether it pushed a box)

    @property
    def won(self):
        return self.boxes == self.goals

    def play(self, letters):
        for letter in letters:
            if letter not in "udlrzUDLRZ":
                raise Refusal(f"Invalid move: {letter}")
        for letter in letters.lower():
            if self.won:
                break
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
            self.boxes ^= {target, target + step}
        self.player = target
        self.history.append((step, pushed))

    def undo(self):
        if self.history:
            step, pushed = self.history.pop()
            if pushed:
                self.boxes ^= {self.player, self.player + step}
            self.player -= step

    def glyph(self, cell):
        if cell in self.walls:
            return "#"
        glyphs = "@+" if cell == self.player else "$*" if cell in self.boxes else " ."
        return glyphs[cell in self.goals]

    def board(self):
        return [
            "".join(self.glyph(y * self.width + x) for x in range(self.width)).rstrip() for y in range(self.height)
        ]


def mask(cells):
    return sum(1 << cell for cell in cells)


def cells_of(bits):
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def push_distances(game):
    """The fewest pushes from each cell to a goal. A box on any other cell is lost."""
    distance = dict.fromkeys(game.goals, 0)
    queue = deque(game.goals)
    while queue:
        cell = queue.popleft()
        for step in game.steps.values():
            before = cell - step
            if before not in distance and before in game.floor and before - step in game.floor:
                distance[before] = distance[cell] + 1
                queue.append(before)
    return distance


def find_pushes(game):
    """Best-first search over pushes, on bit sets. Returns a list of (box, step), or None."""
    distance = push_distances(game)
    if not game.boxes <= distance.keys():
        return None
    width = game.width
    floor, goals, live = mask(game.floor), mask(game.goals), mask(distance)

    def region(player, free):
        reached, before = 1 << player, 0
        while reached != before:
            before = reached
            reached |= (reached << 1 | reached >> 1 | reached << width | reached >> width) & free
        return reached

    def jammed(boxes):
        """Whether a box off the goals is in a 2 by 2 block of boxes and walls."""
        solid = boxes | ~floor
        blocks = solid & solid >> 1
        blocks &= blocks >> width
        blocks |= blocks << 1
        return (blocks | blocks << width) & boxes & ~goals

    start = (mask(game.boxes), region(game.player, floor & ~mask(game.boxes)))
    came_from = {start: None}
    frontier = [(sum(distance[box] for box in game.boxes), 0, start)]
    while frontier:
        estimate, _, state = heapq.heappop(frontier)
        boxes, reach = state
        if boxes == goals:
            pushes = []
            while came_from[state]:
                state, box, step = came_from[state]
                pushes.append((box, step))
            return pushes[::-1]
        room = live & ~boxes
        for step in game.steps.values():
            movable = reach << step & room >> step if step > 0 else reach >> -step & room << -step
            for box in cells_of(movable & boxes):
                moved = boxes ^ (1 << box | 1 << box + step)
                if jammed(moved):
                    continue
                following = (moved, region(box, floor & ~moved))
                if following not in came_from:
                    came_from[following] = (state, box, step)
                    left = estimate - distance[box] + distance[box + step]
                    heapq.heappush(frontier, (left, len(came_from), following))
    return None


def walk(game, target):
    """The letters of a shortest walk to a cell that can be reached."""
    paths = {game.player: ""}
    queue = deque(paths)
    while target not in paths:
        cell = queue.popleft()
        for letter, step in game.steps.items():
            near = cell + step
            if near in game.floor and near not in game.boxes and near not in paths:
                paths[near] = paths[cell] + letter
                queue.append(near)
    return paths[target]


def solve(game):
    if game.won:
        return "Already solved"
    pushes = find_pushes(game)
    if pushes is None:
        return "No solution"
    letter_of = {step: letter for letter, step in game.steps.items()}
    solution = ""
    for box, step in pushes:
        letters = walk(game, box - step) + letter_of[step].upper()
        game.play(letters)
        solution += letters
    return f"Solution: {solution}"


def parse_options(words):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--moves", default="")
    parser.add_argument("--level", type=int, default=1)
    for flag in ("--stats", "--count", "--solve"):
        parser.add_argument(flag, action="store_true")
    # LETTERS may start with a dash, so argparse must not see it.
    letters = ""
    if "--moves" in words[:-1]:
        at = words.index("--moves")
        letters, words = words[at + 1], words[:at] + words[at + 2 :]
    parser.set_defaults(moves=letters)
    return parser.parse_args(words)


def run(options):
    with open(options.file, encoding="utf-8") as file:
        levels = split_levels(file.read())
    if options.count:
        return [f"Levels: {len(levels)}"]
    if not 1 <= options.level <= len(levels):
        raise Refusal(f"No such level: {options.level}")
    game = Game(levels[options.level - 1])
    if options.solve:
        return [solve(game)]

    game.play(options.moves)
    lines = game.board()
    if options.stats:
        lines.append(f"Moves: {len(game.history)} Pushes: {sum(pushed for _, pushed in game.history)}")
    if game.won:
        lines.append("You win!")
    return lines


def main():
    try:
        print("\n".join(run(parse_options(sys.argv[1:]))))
    except Refusal as refusal:
        print(refusal)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
