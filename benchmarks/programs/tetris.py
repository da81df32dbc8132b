"""A Tetris bot that keeps each row as a bit mask and rates every placement with shifts and bit counts."""

import sys

WIDTH = 10
HEIGHT = 20
PIECES = 38000
FULL_ROW = (1 << WIDTH) - 1

# Each rotation is four rows of four bits, with the bottom row in the lowest bits.
SHAPES = [
    [0x000F, 0x1111],
    [0x0033],
    [0x0027, 0x0072, 0x0131, 0x0232],
    [0x0063, 0x0132],
    [0x0036, 0x0231],
    [0x0017, 0x0074, 0x0223, 0x0311],
    [0x0047, 0x0071, 0x0113, 0x0322],
]
seed = 1984


def rand(bound):
    global seed
    seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
    return (seed >> 8) % bound


def collides(rows, shape, x, y):
    while shape:
        if rows[y] & ((shape & 15) << x):
            return True
        shape >>= 4
        y += 1
    return False


def toggle(rows, shape, x, y):
    while shape:
        rows[y] ^= (shape & 15) << x
        shape >>= 4
        y += 1


def penalty(rows, top):
    total = covered = above = 0
    for y in range(top - 1, -1, -1):
        row = rows[y]
        if row == FULL_ROW:
            continue
        walled = (row << 1) | 1 | (1 << (WIDTH + 1))
        wells = ~row & walled & (walled >> 2) & FULL_ROW
        if row:
            total += 3 * ((walled ^ (walled >> 1)) & (2 * FULL_ROW + 1)).bit_count()
        total += 9 * (row ^ above).bit_count()
        total += 8 * (covered & ~row).bit_count()
        total += 4 * wells.bit_count()
        covered |= row
        above = row
    return total + 9 * (above ^ FULL_ROW).bit_count()


def main():
    rows = [0] * (HEIGHT + 4)
    clears = [0] * 5
    top = lost = digest = 0
    for _ in range(PIECES):
        best_cost, best = sys.maxsize, (0, 0, 0)
        for shape in SHAPES[rand(len(SHAPES))]:
            columns = (shape | shape >> 4 | shape >> 8 | shape >> 12) & 15
            for x in range(WIDTH - columns.bit_length() + 1):
                y = top
                while y > 0 and not collides(rows, shape, x, y - 1):
                    y -= 1
                toggle(rows, shape, x, y)
                cost = penalty(rows, top + 4) + 4 * y
                toggle(rows, shape, x, y)
                if cost < best_cost:
                    best_cost, best = cost, (shape, x, y)
        toggle(rows, *best)
        full = top = 0
        for row in rows:
            if row == FULL_ROW:
                full += 1
            elif row:
                rows[top] = row
                top += 1
        clears[full] += 1
        if top > HEIGHT:
            lost += 1
            top = 0
        rows[top:] = [0] * (len(rows) - top)
        digest = ((digest << 5 | digest >> 27) ^ rows[0]) & 0xFFFFFFFF
    print(f"singles {clears[1]}, doubles {clears[2]}, triples {clears[3]}, tetrises {clears[4]}")
    print(f"games lost {lost}, hash {digest:08X}")


if __name__ == "__main__":
    main()
