"""Reversi on 64-bit boards: a player who limits the other's moves meets one who plays at random."""

GAMES = 1650
FULL = 0xFFFFFFFFFFFFFFFF
NOT_FILE_A = 0xFEFEFEFEFEFEFEFE
NOT_FILE_H = 0x7F7F7F7F7F7F7F7F
CORNERS = 0x8100000000000081
DIRECTIONS = (
    (1, NOT_FILE_A),
    (9, NOT_FILE_A),
    (-7, NOT_FILE_A),
    (8, FULL),
    (-1, NOT_FILE_H),
    (-9, NOT_FILE_H),
    (7, NOT_FILE_H),
    (-8, FULL),
)


class Lcg:
    def __init__(self, seed):
        self.seed = seed

    def next(self, bound):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % bound


def shift(bits, step, mask):
    return (bits << step if step > 0 else bits >> -step) & mask


def legal_moves(mine, theirs):
    empty = FULL ^ (mine | theirs)
    moves = 0
    for step, mask in DIRECTIONS:
        run = shift(mine, step, mask) & theirs
        while run:
            run = shift(run, step, mask)
            moves |= run & empty
            run &= theirs
    return moves


def find_flips(move, mine, theirs):
    flips = 0
    for step, mask in DIRECTIONS:
        line, square = 0, shift(move, step, mask)
        while square & theirs:
            line |= square
            square = shift(square, step, mask)
        if square & mine:
            flips |= line
    return flips


def random_move(moves, rng):
    for _ in range(rng.next(moves.bit_count())):
        moves &= moves - 1
    return moves & -moves


def careful_move(moves, mine, theirs):
    choice, best = 0, float("-inf")
    while moves:
        move = moves & -moves
        flips = find_flips(move, mine, theirs)
        replies = legal_moves(theirs ^ flips, mine | flips | move)
        value = -replies.bit_count() - 10 * (replies & CORNERS).bit_count()
        if move & CORNERS:
            value += 20
        if value > best:
            choice, best = move, value
        moves &= moves - 1
    return choice


def main():
    rng = Lcg(1883)
    wins = draws = margin = checksum = 0
    for game in range(GAMES):
        mine, theirs = 0x0000000810000000, 0x0000001008000000
        careful = game % 2 == 0
        passes = 0
        while passes < 2:
            if moves := legal_moves(mine, theirs):
                move = careful_move(moves, mine, theirs) if careful else random_move(moves, rng)
                flips = find_flips(move, mine, theirs)
                mine |= flips | move
                theirs ^= flips
                passes = 0
            else:
                passes += 1
            mine, theirs = theirs, mine
            careful = not careful
        lead = (mine.bit_count() - theirs.bit_count()) * (1 if careful else -1)
        wins += lead > 0
        draws += lead == 0
        margin += lead
        checksum ^= mine
    print(f"careful player: {wins} wins, {draws} draws, {GAMES - wins - draws} losses")
    print(f"disc margin {margin}, checksum {checksum:016X}")


if __name__ == "__main__":
    main()
