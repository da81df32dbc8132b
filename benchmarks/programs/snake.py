"""Snake: a bot checks the room behind each move with a flood fill, and chases fruit that rots."""

from collections import deque

WIDTH = 24
HEIGHT = 18
TICKS = 6000
FRUIT_LIFE = 60
DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1))

body = deque()
occupied = set()
fruit = {}


class Lcg:
    def __init__(self, seed):
        self.seed = seed

    def next(self, bound):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % bound


def is_free(cell):
    x, y = cell
    return 0 <= x < WIDTH and 0 <= y < HEIGHT and cell not in occupied


def rate(start, tick):
    steps = {start: 0}
    frontier = deque([start])
    nearest = 999
    while frontier:
        cell = frontier.popleft()
        distance = steps[cell]
        if distance < nearest and cell in fruit and tick + distance < fruit[cell]:
            nearest = distance
        x, y = cell
        for dx, dy in DIRECTIONS:
            near = (x + dx, y + dy)
            if is_free(near) and near not in steps:
                steps[near] = distance + 1
                frontier.append(near)
    return min(len(steps), len(body) * 2) * 1000 - nearest


def main():
    rng = Lcg(31337)
    head = (WIDTH // 2, HEIGHT // 2)
    length = 4
    longest = eaten = rotted = crashes = 0
    for tick in range(TICKS):
        body.append(head)
        occupied.add(head)
        if len(body) > length:
            occupied.remove(body.popleft())
        longest = max(longest, len(body))

        for cell in list(fruit):
            if fruit[cell] <= tick:
                del fruit[cell]
                rotted += 1
        spot = (rng.next(WIDTH), rng.next(HEIGHT))
        if len(fruit) < 4 and is_free(spot):
            fruit.setdefault(spot, tick + FRUIT_LIFE)

        choice, best = None, float("-inf")
        for dx, dy in DIRECTIONS:
            near = (head[0] + dx, head[1] + dy)
            if is_free(near) and (rating := rate(near, tick)) > best:
                choice, best = near, rating
        if choice is None:
            crashes += 1
            body.clear()
            occupied.clear()
            length = 4
            continue
        head = choice
        if head in fruit:
            del fruit[head]
            eaten += 1
            length += 1
    print(f"eaten {eaten}, rotted {rotted}, crashes {crashes}")
    print(f"longest {longest}, head at {head[0]},{head[1]}")


if __name__ == "__main__":
    main()
