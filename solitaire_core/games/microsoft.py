"""Microsoft's numbered FreeCell deals, such as `ms:617`, `Microsoft 617` and `ms:1-32000`."""

import re

import numpy as np

from solitaire_core.engine.cards import RANKS, STANDARD_DECK, Deck
from solitaire_core.errors import InputError

HIGHEST = 2**31 - 1
_NUMBER = r"#? ?(-?\d{1,2}(?:,\d{3})+\b|-?\d{1,30})"  # "617,618" might be two deals, so it is refused.
_NAME = r"\b(?:ms|microsoft)(?: freecell)?(?: (?:deal|game)s?)? ?:? ?"
MENTION = re.compile(rf"{_NAME}{_NUMBER}(?: ?(?:[-–]|\.\.|to) ?(?:{_NAME})?{_NUMBER})?", re.IGNORECASE)
_UNSHUFFLED = STANDARD_DECK.encode(rank + suit for rank in RANKS for suit in "CDHS")


def is_all_of(text: str) -> bool:
    """Whether a text names such deals, and holds nothing else but punctuation."""
    first_word = re.search(r"\w", text)
    return bool(first_word and MENTION.match(text, first_word.start())) and not re.search(r"\w", MENTION.sub("", text))


def numbers_in(mention: re.Match[str], deck: Deck) -> range:
    first, last = (int(number.replace(",", "")) for number in (mention[1], mention[2] or mention[1]))
    if deck is not STANDARD_DECK:
        raise InputError(f"{mention[0]} is a shuffle of the standard 52 cards, and this game has another deck.")
    if not 1 <= first <= last <= HIGHEST:
        raise InputError(f"{mention[0]}: Microsoft's deals run from 1 to {HIGHEST:,}, and a range from low to high.")
    return range(first, last + 1)


def shuffled(numbers: np.ndarray) -> np.ndarray:
    """A row of cards for each number. The generator is `rand` from Microsoft's C library."""
    decks = np.tile(_UNSHUFFLED, (len(numbers), 1))
    rows = np.arange(len(numbers))
    deals = np.empty_like(decks)
    state = numbers.astype(np.int64)
    for dealt, left in enumerate(range(52, 0, -1)):
        state = (214013 * state + 2531011) & HIGHEST
        places = (state >> 16) % left
        deals[:, dealt] = decks[rows, places]
        decks[rows, places] = decks[:, left - 1]
    return deals
