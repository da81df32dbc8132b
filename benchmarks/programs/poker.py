# Collections: deals poker hands and ranks them.
from collections import Counter

seed = 12345


def next_int(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


DEALS = 150000


def rank(hand):
    groups = sorted(Counter(card % 13 for card in hand).values(), reverse=True)
    flush = all(card // 13 == hand[0] // 13 for card in hand)
    straight = len(groups) == 5 and max(card % 13 for card in hand) - min(card % 13 for card in hand) == 4
    if straight and flush:
        return 8
    if groups[0] == 4:
        return 7
    if groups[0] == 3 and groups[1] == 2:
        return 6
    if flush:
        return 5
    if straight:
        return 4
    if groups[0] == 3:
        return 3
    return groups.count(2)


def main():
    deck = list(range(52))
    tally = [0] * 9
    for _ in range(DEALS):
        for i in range(51, 0, -1):
            j = next_int(i + 1)
            deck[i], deck[j] = deck[j], deck[i]
        for first in range(0, 50, 5):
            tally[rank(deck[first : first + 5])] += 1
    print(*tally)


main()
