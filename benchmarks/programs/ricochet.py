"""Solves random sliding-robot puzzles (Ricochet Robots) by breadth-first search over the robots' places."""

from collections import Counter, deque

SIZE = 12
PUZZLES = 60
ROCKS = 18
MAX_MOVES = 12
DIRECTIONS = (1, -1, SIZE, -SIZE)

seed = 31337


def rand(bound):
    global seed
    seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
    return (seed >> 8) % bound


def take_free_cell(used):
    while True:
        cell = rand(SIZE * SIZE)
        if cell not in used:
            used.add(cell)
            return cell


def slide(walls, cell, step, blocker_a, blocker_b):
    while True:
        ahead = cell + step
        if ahead in (blocker_a, blocker_b) or ahead in walls:
            return cell
        cell = ahead


def solve(walls, start, goal):
    distance = {start: 0}
    queue = deque([start])

    def visit(robots, moves):
        if robots not in distance:
            distance[robots] = moves
            queue.append(robots)

    while queue:
        robots = queue.popleft()
        moves = distance[robots]
        hero, first, second = robots
        if hero == goal:
            return moves, len(distance)
        if moves == MAX_MOVES:
            continue
        for step in DIRECTIONS:
            visit((slide(walls, hero, step, first, second), first, second), moves + 1)
            visit((hero, slide(walls, first, step, hero, second), second), moves + 1)
            visit((hero, first, slide(walls, second, step, hero, first)), moves + 1)
    return -1, len(distance)


def main():
    lengths = Counter()
    states = 0
    for _ in range(PUZZLES):
        walls = set()
        for i in range(SIZE):
            walls.update((i, SIZE * (SIZE - 1) + i, i * SIZE, i * SIZE + SIZE - 1))
        for _ in range(ROCKS):
            take_free_cell(walls)
        used = set(walls)
        start = (take_free_cell(used), take_free_cell(used), take_free_cell(used))
        moves, seen = solve(walls, start, take_free_cell(used))
        lengths[moves] += 1
        states += seen
    unsolved = lengths.pop(-1, 0)
    print(f"{PUZZLES - unsolved} of {PUZZLES} solved, {states} states seen")
    print(" ".join(f"{moves}:{lengths[moves]}" for moves in sorted(lengths)))


if __name__ == "__main__":
    main()
