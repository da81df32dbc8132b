"""Text adventure: typed commands are parsed, applied to an inventory and answered in word-wrapped prose."""

COMMANDS = 900000
COLUMNS = 32

VERBS = ["take", "Grab", "GET", "drop", "Discard", "look at", "examine", "polish"]
ADJECTIVES = ["rusty", "Golden", "cracked", "ancient", "tiny", "cursed", "silver", "mossy"]
NOUNS = ["key", "lantern", "Sword", "map", "goblet", "amulet", "rope", "skull", "flute"]
FILLERS = {"the", "a", "at", "please"}
SYNONYMS = {"grab": "take", "get": "take", "discard": "drop", "examine": "look"}


class Lcg:
    def __init__(self, seed):
        self.seed = seed

    def next(self, bound):
        self.seed = (self.seed * 1103515245 + 12345) % 2147483648
        return (self.seed >> 8) % bound

    def pick(self, words):
        return words[self.next(len(words))]


def type_command(rng):
    line = f"{rng.pick(VERBS)} the {rng.pick(ADJECTIVES)}  {rng.pick(NOUNS)}"
    return " Please " + line + "! " if rng.next(4) == 0 else line


def answer(line, inventory):
    words = [SYNONYMS.get(word, word) for word in line.lower().replace("!", "").split() if word not in FILLERS]
    verb, item = words[0], " ".join(words[1:])
    held = inventory.get(item, 0)
    match verb:
        case "take":
            inventory[item] = held + 1
            return f"You put the {item} in your pack, where you now have {held + 1}."
        case "drop":
            if inventory.pop(item, None) is None:
                return f"You have no {item} to drop."
            return f"With a sigh you leave {held} of the {item} on the cold floor."
        case "look":
            return f"{item[0].upper()}{item[1:]}: it has seen better days, and you carry {held}."
        case _:
            return f"I do not know how to '{verb}' the {item}."


def wrap(text):
    page = []
    column = 0
    for word in text.split(" "):
        if column > 0:
            fits = column + 1 + len(word) <= COLUMNS
            page.append(" " if fits else "\n")
            column = column + 1 if fits else 0
        page.append(word)
        column += len(word)
    return "".join(page)


def main():
    rng = Lcg(1977)
    inventory = {}
    line_counts = {}
    letters = 0
    page = ""
    for _ in range(COMMANDS):
        page = wrap(answer(type_command(rng), inventory))
        letters += len(page)
        for line in page.split("\n"):
            line_counts[line] = line_counts.get(line, 0) + 1
    commonest = max(line_counts, key=line_counts.get)
    print(f"{letters} characters, {len(line_counts)} different lines, {sum(inventory.values())} items held")
    print(f"commonest: '{commonest}' x{line_counts[commonest]}")
    print(page)


if __name__ == "__main__":
    main()
