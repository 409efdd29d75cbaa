"""The Quiddler cards: the blog's half deck of 59, and the whole one.

Codes follow the names' alphabetical order, which settles ties.
"""

import numpy as np

from solitaire_core.engine.cards import Deck

# fmt: off
_COPIES_AND_POINTS = {
    "A": (5, 2), "B": (1, 8), "C": (1, 8), "CL": (1, 10), "D": (2, 5), "E": (6, 2), "ER": (1, 7), "F": (1, 6),
    "G": (2, 6), "H": (1, 7), "I": (4, 2), "IN": (1, 7), "J": (1, 13), "K": (1, 8), "L": (2, 3), "M": (1, 5),
    "N": (3, 5), "O": (4, 2), "P": (1, 6), "Q": (1, 15), "QU": (1, 9), "R": (3, 5), "S": (2, 3), "T": (3, 3),
    "TH": (1, 9), "U": (3, 4), "V": (1, 11), "W": (1, 10), "X": (1, 12), "Y": (2, 4), "Z": (1, 14),
}
# fmt: on
NAMES = tuple(_COPIES_AND_POINTS)
CODE = {name: code for code, name in enumerate(NAMES)}
COPIES, POINTS = np.array(list(_COPIES_AND_POINTS.values())).T.copy()
DECK = Deck(tuple(name for name, copies in zip(NAMES, COPIES, strict=True) for _ in range(copies)), CODE)
KINDS = len(NAMES)
SIZE = len(DECK.cards)
OFFICIAL_SIZE = 48
OFFICIAL_DECK = Deck(2 * DECK.cards, CODE, left_out=2 * SIZE - OFFICIAL_SIZE)
LARGEST_HAND = 8
