"""The protocol that every game meets. A new game is a subclass in its own folder, and a line in GAMES."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from solitaire_core.engine.cards import Deck
from solitaire_core.engine.compiling import Record
from solitaire_core.engine.loops import Engine
from solitaire_core.errors import InputError, plain_name, shorten
from solitaire_core.strategies import text
from solitaire_core.strategies.rulebook import Rule, Weight
from solitaire_core.strategies.strategy import KNEW_SEEN, KNEW_TABLE, Strategy

FACE_DOWN = ""


class Pile(NamedTuple):
    """Cards to draw, bottom first. Distances are in card widths; a card is 1.4 high."""

    name: str
    cards: list[str]
    x: float
    y: float
    dx: float = 0
    dy: float = 0
    marks: bool = True  # whether a moved card is marked when it lies here


class Published(NamedTuple):
    """A figure from the game's source, to set beside ours."""

    source: str
    win_rate: float
    mean_score: float


class Solution(NamedTuple):
    won: bool | None  # None when the budget ran out
    moves: list[int]
    positions: int


class DealForm(NamedTuple):
    """Another tool's way to write a deal. A reader gives the cards, or None for what is not in this form."""

    write: Callable[[list[str]], str]
    from_lines: Callable[[str, Iterator[str]], list[str] | None] = lambda line, following: None
    from_json: Callable[[dict[str, Any]], list[str] | None] = lambda value: None


@dataclass(frozen=True)
class Game(ABC):
    own_rules: Sequence[Rule] = field(default=(), kw_only=True, repr=False)

    name: ClassVar[str]
    title: ClassVar[str]
    version: ClassVar[int]  # raised when a deal and a strategy would give another result
    deck: ClassVar[Deck]
    engine: ClassVar[Engine]
    winning_score: ClassVar[int]
    higher_is_better: ClassVar[bool]
    score_name: ClassVar[str]
    source_strategy: ClassVar[str]
    named: ClassVar[Mapping[str, str]]
    book: ClassVar[Sequence[Rule]] = ()  # a game has rules to order,
    weights: ClassVar[Mapping[str, Weight]] = {}  # or weights to set
    actions: ClassVar[Mapping[str, int]] = {}  # the kinds of move that a user's rule can test
    view: ClassVar[Any] = None  # a kernel: (state, move) -> what such a rule sees
    deal_forms: ClassVar[Mapping[str, DealForm]] = {}
    vegas: ClassVar[tuple[int, int] | None] = None  # dollars: the stake, and the pay for each point
    caveat: ClassVar[str] = ""  # to print beside the source's figures
    default_budget: ClassVar[int] = 0  # the solver's positions; 0 if there is no solver
    solves_for_score: ClassVar[bool] = False  # the solver finds the best score of a lost deal too
    seconds_a_game: ClassVar[float]  # roughly; these only size the chunks of work
    seconds_a_solve: ClassVar[float] = 0.1

    def __post_init__(self) -> None:
        own: Any = (self.own_rules,) if callable(self.own_rules) or isinstance(self.own_rules, Rule) else self.own_rules
        object.__setattr__(self, "own_rules", tuple(map(self.check_rule, own)))
        names = [plain_name(rule.name) for rule in self.rules]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"Two rules are named {twice[0]!r}. Rename yours.")

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (*self.book, *self.own_rules)

    @property
    def variant(self) -> dict[str, Any]:
        """All that tells this game from another of its kind, as JSON values."""
        return {}

    def __str__(self) -> str:
        return self.title

    def strategy(self, given: text.StrategyLike = None, *, lookahead: bool | int = False, seed: int = 0) -> Strategy:
        """The strategy for a name, a list of rules, weights or a file; by default, the source's.

        `lookahead` is True for the default effort, or the samples to play out at each choice.
        `seed` is for look-ahead's own random numbers.
        """
        strategy = text.parse_strategy(self, given)
        if isinstance(lookahead, bool | np.bool_):
            return strategy.looking_ahead(self.default_effort, seed) if lookahead else strategy
        return strategy.looking_ahead(lookahead, seed)

    def strategy_names(self) -> list[str]:
        return [*self.named, *text.shipped_files(self)]

    def check_rule(self, rule: Rule) -> Rule:
        if not isinstance(rule, Rule):
            raise InputError(f"{getattr(rule, '__name__', rule)!r} is not a rule. Mark a function with @sc.rule.")
        if rule.game != self.name and rule not in self.book:
            raise InputError(f"The rule {rule.name} belongs to another game, not to {self.title}.")
        return rule

    def knew(self, strategy: Strategy) -> str:
        """What a player of this strategy knows."""
        remembers = any(rule.remembers for rule in strategy.rules)
        remembers |= any(self.weights[name].remembers for name, value in strategy.weights if value)
        return KNEW_SEEN if remembers or strategy.effort else KNEW_TABLE

    def distance(self, variant: dict[str, Any]) -> float:
        """How unlike another variant is, for choosing the nearest shipped strategy."""
        return sum(value != variant.get(key) for key, value in self.variant.items())

    def notes(self) -> list[str]:
        """What a user should be told about this game's settings."""
        return []

    def flaw(self, rules: Sequence[Rule]) -> str:
        """Why a list of these rules can never finish a game, if that is so."""
        return ""

    def as_stored(self, variant: dict[str, Any]) -> "Game":
        """The game as a stored study played it, if an earlier version read its settings differently."""
        return self

    def published(self) -> list[Published]:
        return []

    def related_variants(self) -> list[tuple["Game", "Game", str]]:
        """Pairs of variants that the game's source asks about, each with the name of the change."""
        return []

    def stranded(self, strategy: Strategy, deals: np.ndarray) -> np.ndarray:
        """For each deal and card code, whether such a card was left in hand."""
        raise InputError(f"{self.title} has no table of stranded cards.")

    def read_position(self, text: str) -> Record:
        raise InputError(f"{self.title} positions cannot be typed. Ask for hints on a step of a replay.")

    def solve(self, state: Record, deal: np.ndarray, budget: int) -> Solution:
        """Search on from a state with all cards known."""
        raise InputError(f"{self.title} has no solver.")

    @property
    @abstractmethod
    def default_effort(self) -> int:
        """Look-ahead's samples for each choice."""

    @abstractmethod
    def plan(self, strategy: Strategy) -> Any:
        """The variant and the strategy, as the engine's kernels read them."""

    @abstractmethod
    def piles(self, state: Record) -> list[Pile]:
        """The table as the player sees it."""

    @abstractmethod
    def narrate(self, before: Record, move: int, after: Record | None = None) -> tuple[str, list[str]]:
        """A move in words, and the cards that it moved. Without `after`, it tells nothing not yet seen."""

    @abstractmethod
    def why_lost(self, state: Record) -> str:
        """Why a game that was not won has ended here."""


def check_game(game: object) -> None:
    if isinstance(game, type) and issubclass(game, Game):
        raise InputError(f"Make the game first, with brackets: sc.{game.__name__}().")
    if not isinstance(game, Game):
        found = repr(shorten(game)) if isinstance(game, str) else f"a {type(game).__name__}"
        raise InputError(f"The first argument must be a game, such as sc.Klondike(), not {found}.")
