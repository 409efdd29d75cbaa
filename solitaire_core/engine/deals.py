"""Where deals come from: a seed and an index, or cards that the user gave."""

import hashlib
import zlib
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from solitaire_core.engine.bits import GOLDEN, mix, shift_down
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.cards import Deck
from solitaire_core.engine.compiling import inlined, kernel
from solitaire_core.errors import whole_number

MOST_GAMES = 10**10


@inlined
def _insert(deal: np.ndarray, size: int, card: int, random_half: int) -> None:
    """One step of the inside-out Fisher-Yates shuffle. With 32 random bits the bias is below 2e-8."""
    place = np.uint64(random_half * (size + 1) >> 32)
    deal[size] = deal[place]
    deal[place] = card


@kernel
def _shuffle(cards: np.ndarray, keys: np.ndarray, first: int, deals: np.ndarray) -> None:
    for row in range(len(deals)):
        deal, counter = deals[row], (first + row) * GOLDEN
        for pair in range(len(cards) // 2):
            word = mix(keys[pair] + counter)
            _insert(deal, 2 * pair, cards[2 * pair], word & 0xFFFF_FFFF)
            _insert(deal, 2 * pair + 1, cards[2 * pair + 1], shift_down(word, 32))
        if len(cards) % 2:
            _insert(deal, len(cards) - 1, cards[-1], shift_down(mix(keys[-1] + counter), 32))


@lru_cache(maxsize=64)
def _keys(seed: int, cards: int) -> np.ndarray:
    """A key for each random word of a shuffle. With one key in all, a seed would be another one shifted."""
    return np.frombuffer(hashlib.shake_128(f"deals {seed}".encode()).digest(8 * max(32, cards // 2 + 1)), dtype="<i8")


@dataclass(frozen=True)
class SeededDeals:
    """Deals `first`, `first + 1`, ... of a seed. Each depends on the seed and its own index alone."""

    count: int
    seed: int = 0
    first: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", whole_number("The number of games", self.count, 1, MOST_GAMES))
        object.__setattr__(self, "seed", whole_number("The seed", self.seed, high=2**128))
        object.__setattr__(self, "first", whole_number("The deal's index", self.first))

    def part(self, start: int, stop: int) -> "SeededDeals":
        return replace(self, first=self.first + start, count=min(stop, self.count) - start)

    def cards(self, deck: Deck) -> np.ndarray:
        fixed, shuffled = np.split(deck.encode(deck.cards), [deck.unshuffled])
        deals = np.empty((self.count, len(shuffled)), dtype=np.int8)
        _shuffle(shuffled, _keys(self.seed, len(shuffled)), self.first, deals)
        if deck.unshuffled:
            deals = np.hstack([np.tile(fixed, (self.count, 1)), deals])
        return np.ascontiguousarray(deals[:, : deck.dealt])


@dataclass(frozen=True, eq=False)
class GivenDeals:
    """Deals that the user brought, numbered in their order."""

    codes: np.ndarray
    first: int = 0
    microsoft: np.ndarray | None = None  # Microsoft's number for each, if they were given so
    seed = None

    @property
    def count(self) -> int:
        return len(self.codes)

    def part(self, start: int, stop: int) -> "GivenDeals":
        numbers = None if self.microsoft is None else self.microsoft[start:stop]
        return GivenDeals(self.codes[start:stop], self.first + start, numbers)

    def cards(self, deck: Deck) -> np.ndarray:
        return np.array(self.codes, dtype=np.int8, order="C")

    def checksums(self) -> np.ndarray:
        """With its number, a deal's checksum tells it from another file's. A spreadsheet keeps all ten digits."""
        return np.fromiter(map(zlib.crc32, np.ascontiguousarray(self.codes)), np.int64, self.count) + 1

    def labels(self) -> dict[str, np.ndarray]:
        """The columns that a table has for them, beside `deal`."""
        return {"checksum": self.checksums()} | ({} if self.microsoft is None else {"microsoft": self.microsoft})

    def checksum(self) -> int:
        return zlib.crc32(self.codes.tobytes()) + 1


Deals = SeededDeals | GivenDeals


@inlined
def insert_at_random(deal: np.ndarray, size: int, card: int, key: int) -> None:
    """One step of a shuffle by a player's own random numbers."""
    _insert(deal, size, card, shift_down(mix(key + size * GOLDEN), 32))


@inlined
def shuffle_in(cards: int, key: int, deal: np.ndarray) -> int:
    """Put a set of cards in random order at the start of `deal`, and count them."""
    size = 0
    for card in each(cards):
        insert_at_random(deal, size, card, key)
        size += 1
    return size
