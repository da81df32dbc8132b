"""Loots randomly named items into an inventory, writing it to a text save file and parsing it back each session."""

SESSIONS = 16000
FINDS = 25

QUALITIES = ["rusty", "fine", "cursed", "ancient", "gilded", "cracked"]
KINDS = ["sword", "bow", "amulet", "helm", "potion", "scroll", "lantern"]
POWERS = ["embers", "the fox", "deep winter", "storms", "the old king"]
seed = 2468


def rand(bound):
    global seed
    seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
    return (seed >> 8) % bound


def pick(words):
    return words[rand(len(words))]


def random_item():
    name = pick(QUALITIES) + " " + pick(KINDS)
    return name if rand(3) == 0 else f"{name} of {pick(POWERS)}"


def title(name):
    return " ".join(word if word in ("of", "the") else word[0].upper() + word[1:] for word in name.split(" "))


def save(bag, session):
    lines = [f"# session {session:05d}\n[inventory]\n"]
    for name, count in bag.items():
        lines.append(f"  {name.replace(' ', '_').ljust(32)}= {count}\n")
    return "".join(lines)


def load(text):
    bag = {}
    for raw in text.split("\n"):
        line = raw.strip()
        if not line or line.startswith(("#", "[")):
            continue
        parts = line.split("=")
        count = int(parts[1].strip())
        if count > 0:
            bag[parts[0].strip().replace("_", " ")] = count
    return bag


def main():
    messages = {}
    file = ""
    written = 0
    for session in range(SESSIONS):
        bag = load(file)
        for _ in range(FINDS):
            item = random_item()
            owned = bag.get(item, 0)
            sell = owned > 0 and rand(3) == 0
            bag[item] = 0 if sell else owned + 1 + rand(20)
            message = f"You sell every {title(item)}." if sell else f"You find the {title(item)}!"
            messages[message] = messages.get(message, 0) + 1
        file = save(bag, session)
        written += len(file)
    checksum = 0
    for c in file:
        checksum = (checksum * 31 + ord(c)) % 1000003
    commonest = max(messages, key=messages.get)
    print(f"{written} characters written, {len(load(file))} stacks kept, checksum {checksum}")
    print(f"{len(messages)} messages; seen {messages[commonest]} times: {commonest}")


if __name__ == "__main__":
    main()
