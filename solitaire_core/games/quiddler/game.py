"""Quiddler solitaire, as the Extreme Solitaire blog describes it."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Self, cast

import numpy as np

from solitaire_core.errors import InputError, whole_number
from solitaire_core.games.base import Game
from solitaire_core.games.parts import Drawing, Parts, Positions, Variation
from solitaire_core.games.quiddler import drawing, index, mechanics, player, position, tables
from solitaire_core.games.quiddler.deck import DECK
from solitaire_core.games.quiddler.weights import WEIGHTS
from solitaire_core.games.quiddler.wordlist import WordList, as_first_read, load
from solitaire_core.strategies.catalogue import Variant
from solitaire_core.strategies.strategy import Strategy


@dataclass(frozen=True)
class Quiddler(Game):
    """`hand` is 7 or 8. `single_letters` allows "A" and "I". `wordlist` is "full", "common" or a file.

    In a file of mostly lower-case words, capitalised ones are skipped as names unless `keep_capitalised` is set.
    """

    hand: int = field(default=7, metadata={"help": "cards face up, 7 or 8. Default 7."})
    single_letters: bool = field(default=True, metadata={"help": "'A' and 'I' are words. By default they are."})
    wordlist: str | Path | WordList = field(default="full", metadata={"help": "'full' (default), 'common', or a file."})
    keep_capitalised: bool = field(default=False, metadata={"help": "keep a word list's capitalised entries."})

    name = "quiddler"
    title = "Quiddler"
    version = 1
    deck = DECK
    engine = player.ENGINE
    seconds_a_game = 2e-5
    score_name = "cards left"
    winning_score = 0
    higher_is_better = False
    named: ClassVar = {"points": "points=1", "longest": "cards=1"}
    introduction = (
        "In Quiddler solitaire, letter cards lie face up. The player spells a word with some of them, and draws more. "
        "It is won when every card has been used. A strategy gives each possible play a weighted sum, and makes "
        "the highest."
    )
    about: ClassVar = {
        "points": "Play the cards that carry the most points.",
        "longest": "Play the most cards.",
        "tuned": "The best weights that a shipped study found.",
    }
    weights = WEIGHTS
    default_effort = 64

    def __post_init__(self) -> None:
        object.__setattr__(self, "hand", whole_number("hand", self.hand, 7, 8))
        for switch in ("single_letters", "keep_capitalised"):
            if not isinstance(getattr(self, switch), bool | np.bool_):
                raise InputError(f"{switch} must be true or false, not {getattr(self, switch)!r}.")
            object.__setattr__(self, switch, bool(getattr(self, switch)))
        object.__setattr__(self, "wordlist", load(self.wordlist, self.keep_capitalised))
        super().__post_init__()

    def __str__(self) -> str:
        letters = "" if self.single_letters else ", no A or I"
        return f"Quiddler, {self.hand} cards{letters}, word list {self._words.name} ({self._words.sha256[:12]})"

    @property
    def _words(self) -> WordList:
        return cast(WordList, self.wordlist)

    @property
    def variant(self) -> Variant:
        words = self._words
        settings = {"hand": self.hand, "single_letters": self.single_letters}
        return {**settings, "wordlist": words.name, "wordlist_sha256": words.sha256}

    def notes(self) -> list[str]:
        return [self._words.skipped_note()] if self._words.skipped else []

    def as_stored(self, variant: Variant) -> Self:
        if variant.get("wordlist_sha256", self._words.sha256) != self._words.sha256:
            with suppress(InputError):
                earlier = as_first_read(self._words)
                if earlier.sha256 == variant["wordlist_sha256"]:
                    note = f"This study goes on reading just the first word of each line of {earlier.name}."
                    warnings.warn(note, stacklevel=2)
                    return replace(self, wordlist=earlier)
        return self

    def plan(self, strategy: Strategy) -> mechanics.Plan:
        return player.build_plan(dict(strategy.weights), self.hand, index.word_bits(self._words, self.single_letters))

    def _variations(self) -> list[Variation]:
        changes: dict[str, dict[str, object]] = {"eight cards": {"hand": 8}, "no A or I": {"single_letters": False}}
        return [
            Variation(f"{words.name} list: {name}", {"wordlist": words}, change)
            for words in dict.fromkeys([self._words, load("full"), load("common")])
            for name, change in changes.items()
        ]

    @property
    def parts(self) -> Parts:
        piles, narrate = partial(drawing.piles, self._words), partial(drawing.narrate, self._words)
        return Parts(
            Drawing(piles, narrate, drawing.why_lost, suits=False),
            Positions(position.fields, position.write, partial(position.read, hand_size=self.hand)),
            tables.tables(self.hand, partial(index.word_bits, self._words, self.single_letters)),
            variations=self._variations,
            in_hand=mechanics.in_hand,
        )
