"""Plays Mancala (Kalah) against itself with a recursive alpha-beta search, from random openings."""

GAMES = 32
DEPTH = 8
INFINITY = 1000

nodes = 0
seed = 77


def rand(bound):
    global seed
    seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
    return (seed >> 8) % bound


def store(side):
    return side * 7 + 6


def is_empty(pits, side):
    return not any(pits[side * 7 : store(side)])


def is_over(pits):
    return is_empty(pits, 0) or is_empty(pits, 1)


def total(pits, side):
    return sum(pits[side * 7 : store(side) + 1])


def sow(pits, side, pit):
    """Sows one pit, and returns the side that moves next."""
    stones = pits[pit]
    own, other = store(side), store(1 - side)
    pits[pit] = 0
    while stones > 0:
        pit = (pit + 1) % 14
        if pit == other:
            continue
        pits[pit] += 1
        stones -= 1
    if pit == own:
        return side
    if pit // 7 == side and pits[pit] == 1 and pits[12 - pit] > 0:
        pits[own] += pits[12 - pit] + 1
        pits[pit] = pits[12 - pit] = 0
    return 1 - side


def search(pits, side, depth, alpha, beta):
    global nodes
    nodes += 1
    if is_over(pits):
        return total(pits, side) - total(pits, 1 - side), -1
    if depth == 0:
        return pits[store(side)] - pits[store(1 - side)], -1
    best, best_pit = -INFINITY, -1
    for pit in range(store(side) - 1, side * 7 - 1, -1):
        if pits[pit] == 0:
            continue
        child = pits.copy()
        if sow(child, side, pit) == side:
            score = search(child, side, depth - 1, alpha, beta)[0]
        else:
            score = -search(child, 1 - side, depth - 1, -beta, -alpha)[0]
        if score > best:
            best, best_pit = score, pit
        alpha = max(alpha, score)
        if alpha >= beta:
            break
    return best, best_pit


def main():
    south = north = moves = 0
    for _ in range(GAMES):
        pits = [4, 4, 4, 4, 4, 4, 0, 4, 4, 4, 4, 4, 4, 0]
        side = 0
        for _ in range(4):
            pit = side * 7 + rand(6)
            if pits[pit] > 0:
                side = sow(pits, side, pit)
        while not is_over(pits):
            side = sow(pits, side, search(pits, side, DEPTH, -INFINITY, INFINITY)[1])
            moves += 1
        south += total(pits, 0)
        north += total(pits, 1)
    print(f"south {south}, north {north}")
    print(f"{moves} moves, {nodes} positions searched")


if __name__ == "__main__":
    main()
