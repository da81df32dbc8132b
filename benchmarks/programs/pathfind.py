# Breadth-first paths over maps with random walls.
from collections import deque

seed = 12345


def next_int(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


SIZE = 100
MAPS = 750
DIRECTIONS = [(1, 0), (-1, 0), (0, 1), (0, -1)]


def distances(wall, start):
    distance = {start: 0}
    queue = deque([start])
    while queue:
        x, y = queue.popleft()
        steps = distance[x, y] + 1
        for dx, dy in DIRECTIONS:
            nx, ny = x + dx, y + dy
            if 0 <= nx < SIZE and 0 <= ny < SIZE and not wall[ny][nx] and (nx, ny) not in distance:
                distance[nx, ny] = steps
                queue.append((nx, ny))
    return distance


def main():
    total = 0
    for _ in range(MAPS):
        wall = [[next_int(100) < 25 for _ in range(SIZE)] for _ in range(SIZE)]
        total += sum(distances(wall, (SIZE // 2, SIZE // 2)).values())
    print(total)


main()
