# Ray casting through a tile map, as in a first-person maze.
seed = 12345


def next_int(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


SIZE = 48
FRAMES = 15000


def cast(wall, x, y, dx, dy):
    column, row = int(x), int(y)
    delta_x = abs(1 / dx) if dx else 1e30
    delta_y = abs(1 / dy) if dy else 1e30
    step_x = -1 if dx < 0 else 1
    step_y = -1 if dy < 0 else 1
    side_x = (x - column if dx < 0 else column + 1 - x) * delta_x
    side_y = (y - row if dy < 0 else row + 1 - y) * delta_y
    while True:
        if side_x < side_y:
            distance = side_x
            side_x += delta_x
            column += step_x
        else:
            distance = side_y
            side_y += delta_y
            row += step_y
        if wall[row * SIZE + column]:
            return distance


def main():
    edges = (0, SIZE - 1)
    wall = [next_int(100) < 5 or i // SIZE in edges or i % SIZE in edges for i in range(SIZE * SIZE)]
    total = 0
    for _ in range(FRAMES):
        x, y = 1.5 + next_int(SIZE - 2), 1.5 + next_int(SIZE - 2)
        dx, dy = (next_int(200) - 99.5) / 100, (next_int(200) - 99.5) / 100
        for strip in range(320):
            side = strip / 160 - 1
            total += int(240 / cast(wall, x, y, dx - dy * side, dy + dx * side))
    print(total)


main()
