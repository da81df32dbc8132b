"""Runs an auction house: each day it sorts the bids and offers, matches them, and finds the median price."""

from dataclasses import dataclass

TRADERS = 400
DAYS = 2200
LIFETIME = 6

seed = 555


def rand(bound):
    global seed
    seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
    return (seed >> 8) % bound


@dataclass
class Trader:
    id: int
    profit: int = 0


@dataclass
class Order:
    id: int
    owner: Trader
    price: int
    amount: int
    day: int


def rank(ranking):
    """Yesterday's ranking is nearly right, so an insertion sort repairs it."""
    for i in range(1, len(ranking)):
        trader = ranking[i]
        j = i
        while j > 0 and ranking[j - 1].profit < trader.profit:
            ranking[j] = ranking[j - 1]
            j -= 1
        ranking[j] = trader


def main():
    traders = [Trader(i) for i in range(TRADERS)]
    bids = []
    offers = []
    market = 1000
    orders = volume = 0
    for day in range(DAYS):
        for trader in traders:
            book = bids if rand(2) == 0 else offers
            book.append(Order(orders, trader, max(1, market + rand(201) - 100), 1 + rand(9), day))
            orders += 1
        bids.sort(key=lambda order: (-order.price, order.id))
        offers.sort(key=lambda order: (order.price, order.id))

        prices = []
        next_bid = next_offer = 0
        while next_bid < len(bids) and next_offer < len(offers):
            bid, offer = bids[next_bid], offers[next_offer]
            if bid.price < offer.price:
                break
            amount = min(bid.amount, offer.amount)
            price = bid.price if bid.id < offer.id else offer.price
            bid.owner.profit += (market - price) * amount
            offer.owner.profit += (price - market) * amount
            bid.amount -= amount
            offer.amount -= amount
            if bid.amount == 0:
                next_bid += 1
            if offer.amount == 0:
                next_offer += 1
            prices.append(price)
            volume += amount
        prices.sort()
        if prices:
            market = prices[len(prices) // 2]
        bids = [order for order in bids if order.amount > 0 and day - order.day < LIFETIME]
        offers = [order for order in offers if order.amount > 0 and day - order.day < LIFETIME]
        rank(traders)
    print(f"{orders} orders, {volume} goods sold, last price {market}")
    for trader in traders[:3]:
        print(f"trader {trader.id} made {trader.profit}")


if __name__ == "__main__":
    main()
