"""Auto-battler draft: a bot rates every shop offer by team synergy, using comprehensions over small lists."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import IntEnum

DRAFTS = 11000
ROUNDS = 12
TEAM_SIZE = 6

Clan = IntEnum("Clan", "BEAST ELF UNDEAD ROBOT PIRATE", start=0)
Role = IntEnum("Role", "TANK ARCHER MAGE HEALER", start=0)


@dataclass(frozen=True)
class Unit:
    id: int
    clan: Clan
    role: Role
    cost: int
    power: int


class Lcg:
    def __init__(self, seed):
        self.seed = seed

    def next(self, bound):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % bound


def make_unit(number, rng):
    cost = 1 + rng.next(5)
    return Unit(number, Clan(rng.next(5)), Role(rng.next(4)), cost, cost * 4 + rng.next(10))


def strength(team):
    clans = defaultdict(list)
    for unit in team:
        clans[unit.clan].append(unit)
    synergy = sum(len(group) * min(u.power for u in group) for group in clans.values() if len(group) >= 2)
    variety = len({u.role for u in team}) * 6
    carries = sum(u.power for u in sorted(team, key=lambda u: u.power, reverse=True)[:3])
    return synergy + variety + carries + (15 if any(u.role == Role.TANK for u in team) else 0)


def with_recruit(team, recruit):
    if len(team) < TEAM_SIZE:
        return [*team, recruit]
    weakest = min(team, key=lambda u: u.power + (10 if u.clan == recruit.clan else 0))
    return [u for u in team if u.id != weakest.id] + [recruit]


def draft(pool, rng):
    team = []
    gold = 0
    for _ in range(ROUNDS):
        gold += 3
        shop = [pool[rng.next(len(pool))] for _ in range(5)]
        options = [
            with_recruit(team, offer) for offer in shop if offer.cost <= gold and all(u.id != offer.id for u in team)
        ]
        if not options:
            continue
        best = max(options, key=strength)
        if strength(best) > strength(team):
            team = best
            gold -= best[-1].cost
    return team


def main():
    rng = Lcg(555)
    pool = [make_unit(number, rng) for number in range(60)]
    teams = [draft(pool, rng) for _ in range(DRAFTS)]
    picks = Counter(u.id for team in teams for u in team)
    favourites = sorted(picks.items(), key=lambda pick: (-pick[1], pick[0]))[:3]
    print(f"total strength {sum(map(strength, teams))}, best {max(map(strength, teams))}")
    print("favourites:", ", ".join(f"#{number} x{count}" for number, count in favourites))


if __name__ == "__main__":
    main()
