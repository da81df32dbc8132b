"""Flocking: birds steer by separation, alignment and cohesion while they follow a moving lure."""

import math
from dataclasses import dataclass

BIRDS = 90
FRAMES = 900
SIGHT = 60.0
CROWDING = 18.0
MAX_SPEED = 120.0
DT = 1 / 30


class Lcg:
    def __init__(self, seed):
        self.seed = seed

    def next(self, bound):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % bound


@dataclass(slots=True)
class Vec:
    x: float
    y: float

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def __sub__(self, other):
        return Vec(self.x - other.x, self.y - other.y)

    def __mul__(self, k):
        return Vec(self.x * k, self.y * k)

    def length(self):
        return math.sqrt(self.x * self.x + self.y * self.y)

    def limit(self, most):
        length = self.length()
        return self * (most / length) if length > most else self


class Bird:
    def __init__(self, position, velocity):
        self.position = position
        self.velocity = velocity
        self.force = Vec(0.0, 0.0)

    def steer(self, flock, lure):
        centre = heading = away = Vec(0.0, 0.0)
        seen = 0
        for other in flock:
            if other is self:
                continue
            offset = other.position - self.position
            distance = offset.length()
            if distance > SIGHT:
                continue
            seen += 1
            centre += offset
            heading += other.velocity
            if distance < CROWDING:
                away -= offset * (1 / (distance * distance + 0.01))
        self.force = (lure - self.position).limit(30) + away * 900
        if seen:
            self.force += centre * (0.6 / seen) + (heading * (1 / seen) - self.velocity) * 0.8

    def move(self):
        self.velocity = (self.velocity + self.force * DT).limit(MAX_SPEED)
        self.position += self.velocity * DT


def main():
    rng = Lcg(404)
    flock = [Bird(Vec(rng.next(800), rng.next(600)), Vec(rng.next(81) - 40, rng.next(81) - 40)) for _ in range(BIRDS)]

    lure = Vec(400, 300)
    flown = 0.0
    for frame in range(FRAMES):
        if frame % 120 == 0:
            lure = Vec(rng.next(800), rng.next(600))
        for bird in flock:
            bird.steer(flock, lure)
        for bird in flock:
            bird.move()
            flown += bird.velocity.length() * DT

    middle = Vec(0.0, 0.0)
    for bird in flock:
        middle += bird.position * (1 / BIRDS)
    print(f"centre {middle.x:.3f}, {middle.y:.3f}")
    print(f"distance flown {flown:.2f}")


if __name__ == "__main__":
    main()
