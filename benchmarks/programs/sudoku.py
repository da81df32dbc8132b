# Sudoku by backtracking: blanks cells of a full grid, then counts the solutions.
seed = 12345


def next_int(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


PUZZLES = 200
nodes = 0


def fits(grid, cell, digit):
    row, column = divmod(cell, 9)
    corner = row // 3 * 27 + column // 3 * 3
    for i in range(9):
        if grid[row * 9 + i] == digit or grid[i * 9 + column] == digit or grid[corner + i // 3 * 9 + i % 3] == digit:
            return False
    return True


def count_solutions(grid, cell):
    global nodes
    nodes += 1
    while cell < 81 and grid[cell]:
        cell += 1
    if cell == 81:
        return 1
    found = 0
    for digit in range(1, 10):
        if fits(grid, cell, digit):
            grid[cell] = digit
            found += count_solutions(grid, cell + 1)
            grid[cell] = 0
    return found


def main():
    solutions = 0
    for n in range(PUZZLES):
        grid = [(i // 9 * 3 + i // 27 + i % 9 + n) % 9 + 1 for i in range(81)]
        for _ in range(68):
            grid[next_int(81)] = 0
        solutions += count_solutions(grid, 0)
    print(solutions, nodes)


main()
