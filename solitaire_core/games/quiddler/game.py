"""Quiddler solitaire, as the Extreme Solitaire blog describes it."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar

import numpy as np

from solitaire_core.engine.compiling import Record
from solitaire_core.errors import InputError, whole_number
from solitaire_core.games.base import FACE_DOWN, Game, Pile
from solitaire_core.games.quiddler import index, player, wordlist
from solitaire_core.games.quiddler.deck import DECK, KINDS, NAMES, SIZE
from solitaire_core.games.quiddler.mechanics import Plan
from solitaire_core.games.quiddler.weights import WEIGHTS
from solitaire_core.strategies.strategy import Strategy


def _hand(state: Record) -> list[str]:
    return [NAMES[card] for card in state["hand"][: state["size"]]]


@dataclass(frozen=True)
class Quiddler(Game):
    """`hand` is 7 or 8. `single_letters` allows "A" and "I". `wordlist` is "full", "common" or a file.

    In a file of mostly lower-case words, capitalised ones are skipped as names unless `keep_capitalised` is set.
    """

    hand: int = 7
    single_letters: bool = True
    wordlist: Any = "full"
    keep_capitalised: bool = False

    name = "quiddler"
    title = "Quiddler"
    version = 1
    deck = DECK
    engine = player.ENGINE
    winning_score = 0
    higher_is_better = False
    score_name = "cards left"
    source_strategy = "points"
    named: ClassVar = {"points": "points=1", "longest": "cards=1"}
    weights = WEIGHTS
    default_effort = 64
    seconds_a_game = 2e-5

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "hand", whole_number("hand", self.hand, 7, 8))
        for switch in ("single_letters", "keep_capitalised"):
            if not isinstance(getattr(self, switch), bool | np.bool_):
                raise InputError(f"{switch} must be true or false, not {getattr(self, switch)!r}.")
            object.__setattr__(self, switch, bool(getattr(self, switch)))
        object.__setattr__(self, "wordlist", wordlist.load(self.wordlist, self.keep_capitalised))

    @property
    def variant(self) -> dict[str, Any]:
        words = {"wordlist": self.wordlist.name, "wordlist_sha256": self.wordlist.sha256}
        return {"hand": self.hand, "single_letters": self.single_letters, **words}

    def __str__(self) -> str:
        letters = "" if self.single_letters else ", no A or I"
        return f"Quiddler, {self.hand} cards{letters}, word list {self.wordlist.name} ({self.wordlist.sha256[:12]})"

    def notes(self) -> list[str]:
        return [self.wordlist.skipped_note()] if self.wordlist.skipped else []

    def as_stored(self, variant: dict[str, Any]) -> Game:
        if variant.get("wordlist_sha256", self.wordlist.sha256) != self.wordlist.sha256:
            with suppress(InputError):
                earlier = wordlist.as_first_read(self.wordlist)
                if earlier.sha256 == variant["wordlist_sha256"]:
                    warnings.warn(
                        f"This study goes on reading just the first word of each line of {earlier.name}.", stacklevel=2
                    )
                    return replace(self, wordlist=earlier)
        return self

    def related_variants(self) -> list[tuple[Game, Game, str]]:
        changes: dict[str, dict[str, Any]] = {"eight cards": {"hand": 8}, "no A or I": {"single_letters": False}}
        lists = dict.fromkeys([self.wordlist, wordlist.load("full"), wordlist.load("common")])
        return [
            (plain := Quiddler(wordlist=words), replace(plain, **change), f"{words.name} list: {name}")
            for words, (name, change) in product(lists, changes.items())
        ]

    def stranded(self, strategy: Strategy, deals: np.ndarray) -> np.ndarray:
        plan, state = self.plan(strategy), self.engine.new_states(1)[0]
        held = np.zeros((len(deals), KINDS), dtype=bool)
        for row, deal in zip(held, deals, strict=True):
            self.engine.kernels.start(state, deal, plan)
            self.engine.kernels.play_out(state, deal, plan)
            row[state["hand"][: state["size"]]] = True
        return held

    def plan(self, strategy: Strategy) -> Plan:
        bits = index.word_bits(self.wordlist, self.single_letters)
        return player.build_plan(dict(strategy.weights), self.hand, bits)

    def piles(self, state: Record) -> list[Pile]:
        last = [NAMES[card] for card in state["last_play"][: state["last_size"]]]
        return [
            Pile("deck", [FACE_DOWN] * (SIZE - state["drawn"]), 0, 0),
            Pile("word", index.spell(self.wordlist, last) if last else [], 1.5, 0, dx=0.85),
            Pile("hand", _hand(state), 0, 1.7, dx=1.1, marks=False),
        ]

    def narrate(self, before: Record, move: int, after: Record | None = None) -> tuple[str, list[str]]:
        laid = index.spell(self.wordlist, [card for place, card in enumerate(_hand(before)) if move >> place & 1])
        return f"Spell {''.join(laid)} with {' '.join(laid)}", laid

    def why_lost(self, state: Record) -> str:
        return f"No word can be spelt from {' '.join(_hand(state))}."
