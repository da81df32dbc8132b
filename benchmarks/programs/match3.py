"""Match-three: a greedy player tries every swap on a gem board, then the matches clear and cascade."""

SIZE = 9
COLOURS = 6
TURNS = 19000


class Lcg:
    def __init__(self, seed):
        self.seed = seed

    def next(self, bound):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % bound


def match_length(board, y, x):
    row = board[y]
    gem = row[x]
    left = right = x
    top = bottom = y
    while left > 0 and row[left - 1] == gem:
        left -= 1
    while right < SIZE - 1 and row[right + 1] == gem:
        right += 1
    while top > 0 and board[top - 1][x] == gem:
        top -= 1
    while bottom < SIZE - 1 and board[bottom + 1][x] == gem:
        bottom += 1
    across, down = right - left + 1, bottom - top + 1
    return (across if across >= 3 else 0) + (down if down >= 3 else 0)


def swap(board, y, x, ny, nx):
    board[y][x], board[ny][nx] = board[ny][nx], board[y][x]


def clear_and_drop(board, rng):
    matched = [[match_length(board, y, x) > 0 for x in range(SIZE)] for y in range(SIZE)]
    cleared = 0
    for x in range(SIZE):
        write = SIZE - 1
        for y in reversed(range(SIZE)):
            if matched[y][x]:
                cleared += 1
            else:
                board[write][x] = board[y][x]
                write -= 1
        for y in range(write, -1, -1):
            board[y][x] = rng.next(COLOURS)
    return cleared


def deal(rng):
    board = [[rng.next(COLOURS) for _ in range(SIZE)] for _ in range(SIZE)]
    while clear_and_drop(board, rng):
        pass
    return board


def play_best_swap(board):
    best, move = 0, None
    for y in range(SIZE):
        for x in range(SIZE):
            for ny, nx in ((y, x + 1), (y + 1, x)):
                if ny >= SIZE or nx >= SIZE:
                    continue
                swap(board, y, x, ny, nx)
                gain = match_length(board, y, x) + match_length(board, ny, nx)
                swap(board, y, x, ny, nx)
                if gain > best:
                    best, move = gain, (y, x, ny, nx)
    if move is None:
        return False
    swap(board, *move)
    return True


def main():
    rng = Lcg(2027)
    score = gems = longest_chain = redeals = 0
    board = deal(rng)
    for _ in range(TURNS):
        if not play_best_swap(board):
            board = deal(rng)
            redeals += 1
            continue
        chain = 0
        while cleared := clear_and_drop(board, rng):
            chain += 1
            gems += cleared
            score += cleared * chain * 10
        longest_chain = max(longest_chain, chain)
    print(f"score {score} from {gems} gems")
    print(f"longest chain {longest_chain}, redeals {redeals}")


if __name__ == "__main__":
    main()
