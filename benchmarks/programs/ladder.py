"""Ranked ladder: each round sorts the players by points, pairs neighbours and updates their ratings."""

from dataclasses import dataclass

PLAYERS = 2000
SEASONS = 140
ROUNDS = 15


class Lcg:
    def __init__(self, seed):
        self.seed = seed

    def next(self, bound):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % bound


@dataclass
class Player:
    id: int
    skill: int
    rating: int = 1500
    points: int = 0
    titles: int = 0


def standing(player):
    return -player.points, -player.rating, player.id


def play(a, b, rng):
    edge = a.skill - b.skill + rng.next(601) - 300
    if abs(edge) < 25:
        a.points += 1
        b.points += 1
        return
    winner, loser = (a, b) if edge > 0 else (b, a)
    stake = min(max(400 + loser.rating - winner.rating, 25), 775) // 25
    winner.points += 3
    winner.rating += stake
    loser.rating -= stake


def main():
    rng = Lcg(64)
    players = [Player(i, rng.next(500) + rng.next(500)) for i in range(PLAYERS)]

    ratings = []
    spread = 0
    for _ in range(SEASONS):
        for player in players:
            player.points = 0
        for _ in range(ROUNDS):
            players.sort(key=standing)
            for i in range(0, PLAYERS, 2):
                play(players[i], players[i + 1], rng)

            ratings = sorted(player.rating for player in players)
            spread += ratings[PLAYERS * 9 // 10] - ratings[PLAYERS // 10]
        players.sort(key=standing)
        players[0].titles += 1

    for player in players[:3]:
        print(f"player {player.id}: {player.points} points, rating {player.rating}, {player.titles} titles")
    print(f"median {ratings[PLAYERS // 2]}, mean spread {spread // (SEASONS * ROUNDS)}")


if __name__ == "__main__":
    main()
