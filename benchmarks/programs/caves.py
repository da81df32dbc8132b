# Cave generation with a cellular automaton.
seed = 12345


def next_int(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


WIDTH = 120
HEIGHT = 80
CAVES = 220


def smooth(cave):
    result = [[0] * WIDTH for _ in range(HEIGHT)]
    for y in range(HEIGHT):
        for x in range(WIDTH):
            rock = 0
            for ny in (y - 1, y, y + 1):
                for nx in (x - 1, x, x + 1):
                    rock += cave[ny][nx] if 0 <= nx < WIDTH and 0 <= ny < HEIGHT else 1
            result[y][x] = 1 if rock >= 5 else 0
    return result


def main():
    checksum = 0
    for _ in range(CAVES):
        cave = [[1 if next_int(100) < 46 else 0 for _ in range(WIDTH)] for _ in range(HEIGHT)]
        for _ in range(4):
            cave = smooth(cave)
        for row in cave:
            for cell in row:
                checksum = (checksum * 31 + cell) % 1000003
    print(checksum)


main()
