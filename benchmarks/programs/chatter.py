# Text: invents sentences, splits them, counts the words and wraps the lines.
seed = 12345


def next_int(limit):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % limit


PAGES = 45000
SYLLABLES = ["ka", "ri", "mo", "zan", "el", "thu", "gor", "li", "ne", "sha", "dor", "vi"]


def make_word():
    return "".join(SYLLABLES[next_int(len(SYLLABLES))] for _ in range(1 + next_int(3)))


def wrap(text, width):
    lines = []
    line = ""
    for word in text.split(" "):
        if len(line) + len(word) >= width:
            lines.append(line)
            line = ""
        line = f"{line} {word}" if line else word
    lines.append(line)
    return lines


def main():
    counts = {}
    checksum = 0
    for _ in range(PAGES):
        text = " ".join(make_word() for _ in range(100)).replace("thu", "th")
        for word in text.split(" "):
            counts[word] = counts.get(word, 0) + 1
        for line in wrap(text.upper(), 40):
            checksum = (checksum * 31 + len(line) + ord(line[0]) + line.find("OR")) % 1000003
    print(checksum, len(counts), max(counts.values()))


main()
