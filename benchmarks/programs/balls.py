# Balls that bounce off the walls and off each other.
import math

seed = 12345


def next_int(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


FRAMES = 5000


class Ball:
    def __init__(self, x, y, vx, vy):
        self.x, self.y, self.vx, self.vy = float(x), float(y), vx, vy

    def move(self):
        self.x += self.vx
        self.y += self.vy
        if (self.x < 0 and self.vx < 0) or (self.x > 640 and self.vx > 0):
            self.vx = -self.vx
        if (self.y < 0 and self.vy < 0) or (self.y > 480 and self.vy > 0):
            self.vy = -self.vy

    def collide(self, other):
        dx, dy = other.x - self.x, other.y - self.y
        squared = dx * dx + dy * dy
        if squared >= 256 or squared == 0:
            return False
        length = math.sqrt(squared)
        nx, ny = dx / length, dy / length
        closing = (self.vx - other.vx) * nx + (self.vy - other.vy) * ny
        if closing <= 0:
            return False
        self.vx -= closing * nx
        self.vy -= closing * ny
        other.vx += closing * nx
        other.vy += closing * ny
        return True


def main():
    balls = [Ball(next_int(640), next_int(480), next_int(41) / 10 - 2, next_int(41) / 10 - 2) for _ in range(150)]
    hits = 0
    for _ in range(FRAMES):
        for ball in balls:
            ball.move()
        for i, ball in enumerate(balls):
            for other in balls[i + 1 :]:
                if ball.collide(other):
                    hits += 1
    print(hits, sum(int(b.x) + int(b.y) for b in balls))


main()
