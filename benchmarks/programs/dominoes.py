"""Plays rounds of block dominoes between four bots, whose strategies are queries over their hands."""

from collections import Counter
from typing import NamedTuple

ROUNDS = 36000

NAMES = ["heavy", "doubles", "variety", "follower"]
seed = 1212


def rand(bound):
    global seed
    seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
    return (seed >> 8) % bound


class Tile(NamedTuple):
    low: int
    high: int

    @property
    def pips(self):
        return self.low + self.high

    def other(self, suit):
        return self.high if self.low == suit else self.low


class Move(NamedTuple):
    tile: Tile
    end: int
    leaves: int


def choose(player, hand, moves):
    match player:
        case 0:
            return max(moves, key=lambda m: m.tile.pips)
        case 1:
            return min(moves, key=lambda m: (m.tile.high - m.tile.low, -m.tile.pips))
        case 2:
            return max(moves, key=lambda m: len({suit for t in hand if t != m.tile for suit in t}))
        case _:
            suits = Counter(suit for t in hand for suit in t)
            return max(moves, key=lambda m: (suits[m.leaves], m.tile.pips))


def main():
    tiles = [Tile(low, high) for low in range(7) for high in range(low, 7)]
    wins = [0] * 4
    points = [0] * 4
    blocked = 0
    for number in range(ROUNDS):
        shuffled = sorted(tiles, key=lambda _: rand(1000000))
        hands = [shuffled[p * 7 : p * 7 + 7] for p in range(4)]
        player, passes = number % 4, 0
        lead = max(hands[player], key=lambda t: t.pips)
        hands[player].remove(lead)
        ends = [lead.low, lead.high]
        while passes < 4 and all(hands):
            player = (player + 1) % 4
            hand = hands[player]
            moves = [Move(t, end, t.other(suit)) for end, suit in enumerate(ends) for t in hand if suit in t]
            if not moves:
                passes += 1
                continue
            move = choose(player, hand, moves)
            hand.remove(move.tile)
            ends[move.end] = move.leaves
            passes = 0
        left = [sum(t.pips for t in hand) for hand in hands]
        winner = player if passes < 4 else left.index(min(left))
        if passes == 4:
            blocked += 1
        wins[winner] += 1
        points[winner] += sum(left) - left[winner]
    for p in sorted(range(4), key=lambda p: -points[p]):
        print(f"{NAMES[p]:<9}{wins[p]:6} wins{points[p]:8} points")
    print(f"{blocked} of {ROUNDS} rounds were blocked")


if __name__ == "__main__":
    main()
