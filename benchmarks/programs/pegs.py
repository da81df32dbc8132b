"""Peg solitaire: recursive backtracking counts every way to finish random puzzles on a triangular board."""

ROWS = 6
PUZZLES = 130
PEGS_PER_PUZZLE = 9
HOLES = ROWS * (ROWS + 1) // 2


class Lcg:
    def __init__(self, seed):
        self.seed = seed

    def next(self, bound):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % bound


def hole(row, col):
    return row * (row + 1) // 2 + col


def find_jumps():
    jumps = []
    for row in range(ROWS):
        for col in range(row + 1):
            for dr, dc in ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)):
                to_row, to_col = row + 2 * dr, col + 2 * dc
                if 0 <= to_col <= to_row < ROWS:
                    jumps.append((hole(row, col), hole(row + dr, col + dc), hole(to_row, to_col)))
    return jumps


class Solitaire:
    def __init__(self):
        self.jumps = find_jumps()
        self.pegs = [False] * HOLES
        self.positions = 0

    def scramble(self, rng):
        """Play backwards from a single peg, so that every puzzle has a solution."""
        pegs = self.pegs = [False] * HOLES
        pegs[rng.next(HOLES)] = True
        count = 1
        for _ in range(2000):
            if count == PEGS_PER_PUZZLE:
                break
            start, over, to = self.jumps[rng.next(len(self.jumps))]
            if pegs[to] and not pegs[over] and not pegs[start]:
                pegs[start] = pegs[over] = True
                pegs[to] = False
                count += 1
        return count

    def count_solutions(self, left):
        self.positions += 1
        if left == 1:
            return 1
        pegs = self.pegs
        solutions = 0
        for start, over, to in self.jumps:
            if pegs[start] and pegs[over] and not pegs[to]:
                pegs[start] = pegs[over] = False
                pegs[to] = True
                solutions += self.count_solutions(left - 1)
                pegs[start] = pegs[over] = True
                pegs[to] = False
        return solutions


def main():
    rng = Lcg(77)
    game = Solitaire()
    counts = [game.count_solutions(game.scramble(rng)) for _ in range(PUZZLES)]
    fewest = min(counts)
    print(f"{PUZZLES} puzzles, {sum(counts)} solutions, {game.positions} positions")
    print(f"hardest is puzzle {counts.index(fewest) + 1} with {fewest}")


if __name__ == "__main__":
    main()
