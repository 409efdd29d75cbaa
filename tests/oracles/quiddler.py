"""Quiddler solitaire by trying each word of the list. It shares nothing with the engine."""

from collections import defaultdict
from itertools import combinations

_TABLE = "A2 B8 C8 D5 E2 F6 G6 H7 I2 J13 K8 L3 M5 N5 O2 P6 Q15 R5 S3 T3 U4 V11 W10 X12 Y4 Z14 QU9 IN7 ER7 CL10 TH9"
POINTS = {entry.rstrip("0123456789"): int("".join(filter(str.isdigit, entry))) for entry in _TABLE.split()}
VALUES = {"longest": len, "points": lambda play: sum(POINTS[card] for card in play)}


def by_letters(words, single_letters):
    anagrams = defaultdict(list)
    for word in [word.upper() for word in words if len(word) > 1] + ["A", "I"] * single_letters:
        anagrams["".join(sorted(word))].append(word)
    return dict(anagrams)


def spells(word, cards):
    if not cards:
        return not word
    return any(word.startswith(c) and spells(word[len(c) :], cards[:i] + cards[i + 1 :]) for i, c in enumerate(cards))


def plays(hand, anagrams, fewest=1):
    subsets = {subset for size in range(fewest, len(hand) + 1) for subset in combinations(sorted(hand), size)}
    return [s for s in sorted(subsets) if any(spells(w, s) for w in anagrams.get("".join(sorted("".join(s))), ()))]


def play(cards, hand_size, strategy, anagrams, fewest=1):
    """The plays made, and the cards left."""
    left, made = list(cards), []
    while options := plays(left[:hand_size], anagrams, fewest):
        made.append(max(options, key=VALUES[strategy]))
        for card in made[-1]:
            left.remove(card)
    return made, len(left)
