"""Plays large Minesweeper boards with the two counting rules, and guesses when they run out."""

WIDTH = 30
HEIGHT = 16
MINES = 80
GAMES = 430
HIDDEN, OPEN, FLAGGED = 0, 1, 2

seed = 4021


def rand(bound):
    global seed
    seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
    return (seed >> 8) % bound


def lay_mines(safe_x, safe_y):
    field = [[0] * WIDTH for _ in range(HEIGHT)]
    laid = 0
    while laid < MINES:
        x, y = rand(WIDTH), rand(HEIGHT)
        if field[y][x] < 0 or (abs(x - safe_x) <= 1 and abs(y - safe_y) <= 1):
            continue
        field[y][x] = -1
        laid += 1
        for ny in range(max(0, y - 1), min(HEIGHT, y + 2)):
            for nx in range(max(0, x - 1), min(WIDTH, x + 2)):
                if field[ny][nx] >= 0:
                    field[ny][nx] += 1
    return field


def count_around(state, x, y, wanted):
    count = 0
    for ny in range(max(0, y - 1), min(HEIGHT, y + 2)):
        for nx in range(max(0, x - 1), min(WIDTH, x + 2)):
            if state[ny][nx] == wanted:
                count += 1
    return count


def mark_around(state, x, y, mark):
    for ny in range(max(0, y - 1), min(HEIGHT, y + 2)):
        for nx in range(max(0, x - 1), min(WIDTH, x + 2)):
            if state[ny][nx] == HIDDEN:
                state[ny][nx] = mark


def sweep(field, state):
    progress = False
    opened = 0
    for y in range(HEIGHT):
        for x in range(WIDTH):
            if state[y][x] != OPEN:
                continue
            opened += 1
            hidden = count_around(state, x, y, HIDDEN)
            if hidden == 0:
                continue
            missing = field[y][x] - count_around(state, x, y, FLAGGED)
            if missing in (0, hidden):
                mark_around(state, x, y, OPEN if missing == 0 else FLAGGED)
                progress = True
    return progress, opened


def main():
    wins = guesses = sweeps = cleared = 0
    for _ in range(GAMES):
        x, y = rand(WIDTH), rand(HEIGHT)
        field = lay_mines(x, y)
        state = [[HIDDEN] * WIDTH for _ in range(HEIGHT)]
        state[y][x] = OPEN
        while True:
            progress, opened = sweep(field, state)
            sweeps += 1
            if progress:
                continue
            if opened == WIDTH * HEIGHT - MINES:
                wins += 1
                cleared += opened
                break
            while state[y][x] != HIDDEN:
                x, y = rand(WIDTH), rand(HEIGHT)
            guesses += 1
            if field[y][x] < 0:
                cleared += opened
                break
            state[y][x] = OPEN
    print(f"won {wins} of {GAMES}")
    print(f"guesses {guesses}, sweeps {sweeps}, cells cleared {cleared}")


if __name__ == "__main__":
    main()
