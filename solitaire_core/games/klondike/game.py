"""Klondike, as Bill Turnbull's Solitaire Tester plays it."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np

from solitaire_core.engine.cards import ALL_CARDS, KINGS, STANDARD_DECK
from solitaire_core.engine.compiling import Record
from solitaire_core.engine.loops import Plan
from solitaire_core.errors import InputError, one_of, switch, whole_number
from solitaire_core.games.game import Game, Published
from solitaire_core.games.klondike import features, kernels, mechanics, position
from solitaire_core.games.klondike import rules as rule_book
from solitaire_core.games.klondike.plan import build_plan, flaw
from solitaire_core.games.views import View
from solitaire_core.stats.objectives import VEGAS
from solitaire_core.strategies.catalogue import TUNED, UNLIMITED, Variant, pass_limit
from solitaire_core.strategies.strategy import Strategy

KINGS_ONLY, ANY_CARD = "kings", "any"
# Each house rule's setting, with its value and its words. At its default a setting is left out of what is stored.
_HOUSE_RULES: dict[str, tuple[Any, str]] = {
    "spaces": (ANY_CARD, "any card in a space"),
    "take_back": (False, "no taking back"),
}
_LAST_PASS_NEVER_COMES = (
    "With unlimited passes, the last pass is the one after a pass that moved nothing, and rule 17 does not flip then. "
    "Add rule 28, which does."
)

# Win rate and Vegas return over 10,000 deals, from roziturnbull.com/bill/Solitaire/solitaire.htm.
_TURNBULLS_FIGURES = {
    (3, 3): (0.086, 50.36),
    (1, 1): (0.047, 49.03),
    (3, UNLIMITED): (0.161, 69.29),
    (1, UNLIMITED): (0.471, 147.32),
}


@dataclass(frozen=True)
class Klondike(Game):
    """Klondike, the usual solitaire, to simulate, search or solve.

        sc.simulate(sc.Klondike(draw=1, passes="unlimited"), "tuned", games=1000)

    `draw` is 1 to 3. `passes` through the deck is a number, or "unlimited".
    There are two house rules. `spaces="any"` lets any card fill an empty column, and `take_back=False` keeps every
    card on its foundation. For other rules, change the description `sc.Patience("klondike")`.
    """

    draw: int = field(default=3, metadata={"help": "cards dealt at a time, 1 to 3. Default 3."})
    passes: int | str = field(default=3, metadata={"help": "a number, or 'unlimited'. Default 3."})
    spaces: str = field(default=KINGS_ONLY, kw_only=True, metadata={"help": "what fills one: 'kings' or 'any'."})
    take_back: bool = field(default=True, kw_only=True, metadata={"help": "a card may leave its foundation."})

    name = "klondike"
    title = "Klondike"
    version = 1
    deck = STANDARD_DECK
    engine = kernels.ENGINE
    seconds_a_game = 3e-6
    score_name = "cards on the foundations"
    winning_score = mechanics.WIN
    higher_is_better = True
    named: ClassVar = {"turnbull": "1-18"}
    can_learn = True
    stake = VEGAS
    introduction = (
        "Klondike has seven columns, a deck that is dealt one to three cards at a time, and four foundations that rise "
        "by suit from the Ace. It is won when all 52 cards are up. A strategy is a list of rules: at each step, the "
        "first rule that has a move makes it."
    )
    about: ClassVar = {
        "turnbull": "Bill Turnbull's 18 rules in his own order.",
        "best_of_18": "The best order of Turnbull's 18 rules that a shipped study found.",
        "tuned": "The best list for winning that a shipped study found.",
        "short": "The best list of at most 12 rules, with no memory, that a shipped study found.",
        "vegas": "The best list for the Vegas return that a shipped study found.",
        "learned": "The shipped learned player.",
    }
    language = rule_book.LANGUAGE
    book = rule_book.BOOK
    move_features = staticmethod(features.move_features)
    flaw = staticmethod(flaw)
    columns = features.COLUMNS
    caveat = "Ours is a reconstruction: Turnbull names his categories and leaves their details open."

    def __post_init__(self) -> None:
        if (draw := whole_number("draw", self.draw, 1)) > 3:
            raise InputError(
                f"Klondike draws 1 to 3 cards, not {draw}. {self.other_rules()} Its deal needs turn = {draw}."
            )
        object.__setattr__(self, "draw", draw)
        object.__setattr__(self, "passes", pass_limit(self.passes))
        spaces = one_of("rule for spaces", self.spaces, (KINGS_ONLY, ANY_CARD, "king", "K"))
        object.__setattr__(self, "spaces", ANY_CARD if spaces == ANY_CARD else KINGS_ONLY)
        object.__setattr__(self, "take_back", switch("take_back", self.take_back))
        if self.spaces == ANY_CARD:
            object.__setattr__(self, "language", rule_book.LANGUAGE_FOR_ANY_SPACES)
        super().__post_init__()

    def __str__(self) -> str:
        deck = f"draw {self.draw}, {self.passes} pass{'' if self.passes == 1 else 'es'}"
        return ", ".join([self.title, deck, *(_HOUSE_RULES[key][1] for key in self.house_rules)])

    @property
    def house_rules(self) -> Variant:
        return {key: value for key, (value, _) in _HOUSE_RULES.items() if getattr(self, key) == value}

    @property
    def variant(self) -> Variant:
        return {"draw": self.draw, "passes": self.passes} | self.house_rules

    @property
    def is_played_for_money(self) -> bool:
        return self.variant in ({"draw": 3, "passes": 3}, {"draw": 1, "passes": 1})

    @property
    def strongest(self) -> str:
        # The learned player puts only Kings in spaces. With one pass it wins no more than the lists, and returns less.
        return self.first_shipped(TUNED) if self.spaces == ANY_CARD or self.passes == 1 else super().strongest

    @property
    def _for_the_kernels(self) -> Record:
        for_a_space = ALL_CARDS if self.spaces == ANY_CARD else KINGS
        may_come_down = ALL_CARDS if self.take_back else 0
        passes = mechanics.UNLIMITED if self.passes == UNLIMITED else self.passes
        return np.array([(self.draw, passes, for_a_space, may_come_down)], mechanics.VARIANT)[0]

    @property
    def default_effort(self) -> int:
        """With few passes, or three cards to a deal, games are shorter and there is time for more samples."""
        if self.passes in (1, 2, 3):
            return 1000
        return 300 if self.draw == 3 else 100

    def plan(self, strategy: Strategy) -> Plan:
        return build_plan(strategy.rules, self._for_the_kernels)

    def published(self) -> list[Published]:
        if self.house_rules or (self.draw, self.passes) not in _TURNBULLS_FIGURES:
            return []
        win_rate, dollars = _TURNBULLS_FIGURES[self.draw, self.passes]
        return [Published("Turnbull v3.2, 10,000 deals", win_rate, dollars / VEGAS.pay)]

    @property
    def view(self) -> View:
        read = partial(position.read_position, variant=self._for_the_kernels)
        return View(
            position.piles,
            position.narrate,
            position.why_lost,
            position.FIELDS,
            position.write,
            read,
            layout=position.LAYOUT,
            copy_guesses=position.copy_guesses,
        )

    @property
    def most_passes(self) -> int | str:
        return self.passes

    def why_never_met(self, condition: str) -> str:
        return _LAST_PASS_NEVER_COMES if condition == "last_pass" and self.passes == UNLIMITED else ""
