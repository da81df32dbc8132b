# Connect Four: alpha-beta search from random openings.
seed = 12345


def next_int(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


GAMES = 210
nodes = 0


# A cell is (column + 1) * 8 + row + 1, so that empty cells surround the board.
def wins(board, cell, player):
    for step in (1, 7, 8, 9):
        run = 1
        at = cell + step
        while board[at] == player:
            run += 1
            at += step
        at = cell - step
        while board[at] == player:
            run += 1
            at -= step
        if run >= 4:
            return True
    return False


def search(board, height, player, depth, alpha, beta):
    global nodes
    nodes += 1
    if depth == 0:
        return 0
    for column in (3, 2, 4, 1, 5, 0, 6):
        if height[column] == 6:
            continue
        height[column] += 1
        cell = (column + 1) * 8 + height[column]
        board[cell] = player
        gain = 3 - abs(column - 3)
        if wins(board, cell, player):
            value = 1000 + depth
        else:
            value = gain - search(board, height, -player, depth - 1, gain - beta, gain - alpha)
        board[cell] = 0
        height[column] -= 1
        alpha = max(alpha, value)
        if alpha >= beta:
            break
    return alpha


def main():
    total = 0
    for _ in range(GAMES):
        board, height = [0] * 72, [0] * 7
        for move in range(6):
            column = next_int(7)
            height[column] += 1
            board[(column + 1) * 8 + height[column]] = 1 if move % 2 == 0 else -1
        total += search(board, height, 1, 8, -5000, 5000)
    print(total, nodes)


main()
