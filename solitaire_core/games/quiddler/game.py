"""Quiddler solitaire, as the Extreme Solitaire blog describes it, and the publisher's own game."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import numpy as np

from solitaire_core import migrations
from solitaire_core.errors import InputError, switch, warn, whole_number
from solitaire_core.games.game import Columns, Game, Variation
from solitaire_core.games.quiddler import kernels, mechanics, position
from solitaire_core.games.quiddler.deck import DECK, LARGEST_HAND, OFFICIAL_DECK
from solitaire_core.games.quiddler.weights import WEIGHTS
from solitaire_core.games.quiddler.words import WordList, load, read_words, word_bits
from solitaire_core.games.views import View
from solitaire_core.strategies.catalogue import Variant
from solitaire_core.strategies.strategy import Strategy

_BY_THE_RULES: Any = None  # This default becomes what the blog's game has, or the official one.


@dataclass(frozen=True)
class Quiddler(Game):
    """Quiddler solitaire, a word game that is played by weights and not by a list of rules.

        sc.simulate(sc.Quiddler(hand=8, wordlist="common"), "tuned", games=1000)

    `hand` is 7 or 8. `single_letters` allows "A" and "I". `wordlist` is "full", "common" or a file.
    In a file of mostly lower-case words, capitalised ones are skipped as names unless `keep_capitalised` is set.
    `official` is the publisher's game: 48 cards of 118, eight face up, and words of two cards or more.
    """

    hand: int = field(default=_BY_THE_RULES, metadata={"help": "cards face up, 7 or 8. Default 7."})
    single_letters: bool = field(default=_BY_THE_RULES, metadata={"help": "'A' and 'I' are words, as by default."})
    wordlist: str | Path | WordList = field(default="full", metadata={"help": "'full' (default), 'common', or a file."})
    keep_capitalised: bool = field(default=False, metadata={"help": "keep a word list's capitalised entries."})
    official: bool = field(default=False, metadata={"help": "the publisher's game: 48 cards of 118, eight face up."})

    name = "quiddler"
    title = "Quiddler"
    version = 1
    deck = DECK
    engine = kernels.ENGINE
    seconds_a_game = 2e-5
    score_name = "cards left"
    winning_score = 0
    higher_is_better = False
    named: ClassVar = {"points": "points=1", "longest": "cards=1"}
    introduction = (
        "In Quiddler solitaire, letter cards lie face up. The player spells a word with some of them, and draws more. "
        "It is won when every card dealt has been used: all 59 of the blog's half deck, or in the official game 48 of "
        "118. A strategy gives each possible play a weighted sum, and makes the highest."
    )
    about: ClassVar = {
        "points": "The simple player that always spends the most points.",
        "longest": "The simple player that always spends the most cards.",
        "tuned": "The best weights that a shipped study found.",
    }
    weights = WEIGHTS
    in_hand = staticmethod(mechanics.in_hand)
    default_effort = 64

    def __post_init__(self) -> None:
        if self.hand is None:
            object.__setattr__(self, "hand", LARGEST_HAND if self.official else 7)
        if self.single_letters is None:
            object.__setattr__(self, "single_letters", not self.official)
        object.__setattr__(self, "hand", whole_number("hand", self.hand, 7, 8))
        for name in ("official", "single_letters", "keep_capitalised"):
            object.__setattr__(self, name, switch(name, getattr(self, name)))
        if self.official:
            self._become_official()
        object.__setattr__(self, "wordlist", load(self.wordlist, self.keep_capitalised))
        super().__post_init__()

    @classmethod
    def other_rules(cls) -> str:
        return ""

    def _become_official(self) -> None:
        if self.hand != LARGEST_HAND:
            raise InputError(f"The official game has eight cards face up, not {self.hand}. Leave hand out.")
        if self.single_letters:
            raise InputError(
                "In the official game a word takes two cards, so A and I are none. Leave single letters out."
            )
        object.__setattr__(self, "deck", OFFICIAL_DECK)

    def __str__(self) -> str:
        letters = "" if self.single_letters else ", no A or I"
        rules = "official" if self.official else f"{self.hand} cards{letters}"
        return f"Quiddler, {rules}, word list {self._words.name} ({self._words.sha256[:12]})"

    @property
    def _words(self) -> WordList:
        return cast(WordList, self.wordlist)

    @property
    def variant(self) -> Variant:
        settings: Variant = {"hand": self.hand, "single_letters": self.single_letters}
        if self.official:
            settings["official"] = True
        return settings | {"wordlist": self._words.name, "wordlist_sha256": self._words.sha256}

    def notes(self) -> list[str]:
        return [self._words.skipped_note()] if self._words.skipped else []

    def as_stored(self, variant: Variant) -> Self:
        words, wanted = self._words, variant.get("wordlist_sha256")
        if wanted not in (None, words.sha256):
            with suppress(InputError):
                earlier = read_words(words.path, words.name, entries_of=migrations.first_word_of_each_line)
                if earlier.sha256 == wanted:
                    warn(f"This study goes on reading just the first word of each line of {earlier.name}.")
                    return replace(self, wordlist=earlier)
        return self

    def plan(self, strategy: Strategy) -> mechanics.Plan:
        return self._plan_of(dict(strategy.weights))

    def _plan_of(self, weights: dict[str, float]) -> mechanics.Plan:
        return kernels.build_plan(weights, self.hand, self.official, self._word_bits())

    def _word_bits(self) -> np.ndarray:
        return word_bits(self._words, self.single_letters, single_cards=not self.official)

    def variations(self) -> list[Variation]:
        changes: dict[str, dict[str, object]] = {"eight cards": {"hand": 8}, "no A or I": {"single_letters": False}}
        claim = ""
        if self.official:
            changes = {"from the half deck to the official game": {"official": True}}
            claim = "The blog says that the official game is easier than its own half-deck game."
        return [
            Variation(f"{words.name} list: {name}", {"wordlist": words}, change, self.official, claim)
            for words in dict.fromkeys([self._words, load("full"), load("common")])
            for name, change in changes.items()
        ]

    def _is_a_word(self, letters: str) -> bool:
        return letters in self._words.words or (self.single_letters and letters in ("A", "I"))

    @property
    def view(self) -> View:
        piles = partial(position.piles, self._words)
        narrate = partial(position.narrate, self._words)
        read = partial(position.read, hand_size=self.hand, is_official=self.official, word_bits=self._word_bits)
        return View(piles, narrate, position.why_lost, position.FIELDS, position.write, read, self._is_a_word)

    @property
    def columns(self) -> Columns:
        return kernels.columns(self.hand, self._plan_of)
