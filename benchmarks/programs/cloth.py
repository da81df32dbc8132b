"""Flaps a cloth banner in gusts of wind, with Verlet integration and links that tear when overstretched."""

import math
from dataclasses import dataclass

COLUMNS = 20
ROWS = 14
FRAMES = 1200
PASSES = 4
DT = 1.0 / 60
TEAR_RATIO = 1.8

seed = 9001


def rand(bound):
    global seed
    seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
    return (seed >> 8) % bound


@dataclass(slots=True)
class Vec:
    x: float
    y: float
    z: float

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, k):
        return Vec(self.x * k, self.y * k, self.z * k)

    def length(self):
        return math.sqrt(self.x * self.x + self.y * self.y + self.z * self.z)


class Knot:
    def __init__(self, start, pinned):
        self.position = start
        self.previous = start
        self.pinned = pinned

    def move(self, force):
        if self.pinned:
            return
        velocity = (self.position - self.previous) * 0.99
        self.previous = self.position
        self.position += velocity + force * (DT * DT)


class Link:
    def __init__(self, a, b):
        self.a = a
        self.b = b
        self.rest = (b.position - a.position).length()
        self.torn = False

    def relax(self):
        a, b = self.a, self.b
        delta = b.position - a.position
        length = delta.length()
        if length > self.rest * TEAR_RATIO:
            self.torn = True
        if self.torn or length < 1e-9:
            return
        pull = delta * (0.5 * (length - self.rest) / length)
        if not a.pinned:
            a.position += pull
        if not b.pinned:
            b.position -= pull


def main():
    knots = []
    links = []
    for row in range(ROWS):
        for column in range(COLUMNS):
            knot = Knot(Vec(column * 0.25, row * -0.25, 0.0), row == 0 and column % 3 == 0)
            if column > 0:
                links.append(Link(knots[-1], knot))
            if row > 0:
                links.append(Link(knots[-COLUMNS], knot))
            knots.append(knot)

    gravity = Vec(0.0, -9.8, 0.0)
    wind = Vec(0.0, 0.0, 0.0)
    travel = 0.0
    for frame in range(1, FRAMES + 1):
        if frame % 40 == 1:
            wind = Vec(rand(17) - 8.0, float(rand(5)), rand(29) - 14.0)
        for knot in knots:
            knot.move(gravity + wind * (0.5 + rand(100) / 100))
        for _ in range(PASSES):
            for link in links:
                link.relax()
        links = [link for link in links if not link.torn]
        travel += (knots[-1].position - knots[-1].previous).length()
        if frame % (FRAMES // 4) == 0:
            p = knots[-1].position
            print(f"frame {frame}: corner {p.x:.3f} {p.y:.3f} {p.z:.3f}, {len(links)} links")
    print(f"the corner travelled {travel:.3f}")


if __name__ == "__main__":
    main()
