"""A patience from its description."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from solitaire_core import errors
from solitaire_core.engine.cards import card_name
from solitaire_core.engine.loops import Plan, State
from solitaire_core.engine.matching import list_engine, plan_fields
from solitaire_core.errors import InputError, plain_name, shorten, unknown, warn
from solitaire_core.files import reading
from solitaire_core.games.game import Columns, Game
from solitaire_core.games.patience import drawing, offers, position, tables, typed, vocabulary, words
from solitaire_core.games.patience.description import MOST_KINDS, MOST_OF_A_KIND, Description
from solitaire_core.games.patience.planner_weights import USUAL_WEIGHTS, weights_of
from solitaire_core.games.patience.reading import read_description
from solitaire_core.games.patience.state import STATE
from solitaire_core.games.patience.winnability import why_unwinnable
from solitaire_core.games.registry import description_files
from solitaire_core.games.views import Layout, View
from solitaire_core.strategies.catalogue import TUNED, Variant
from solitaire_core.strategies.planner import PLANNER, Planner
from solitaire_core.strategies.rules import Rule, new_plan
from solitaire_core.strategies.strategy import Strategy

DescriptionLike = reading.FilePath | Mapping[str, Any]
_PLAN = np.dtype([("opening", STATE), *plan_fields(STATE)], align=True)
# The games that have an engine of their own keep their plain names on the command line.
_TO_VARY = "-described"


@cache
def shipped_descriptions() -> dict[str, Description]:
    return {name: _from_text(path.read_text(encoding="utf-8"), path.name) for name, path in description_files().items()}


@lru_cache(maxsize=256)
def _from_text(text: str, source: str) -> Description:
    table = reading.parse_table(text, source, "TOML")
    try:
        return read_description(table)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _read(given: DescriptionLike) -> Description:
    if isinstance(given, Mapping):
        return read_description(given)
    if isinstance(given, str) and re.search(r"\n|=", given.strip()) and not reading.is_file(given):
        return _from_text(reading.tidy(given), "The description")
    if not isinstance(given, str | Path):
        raise InputError(
            f"A description is a shipped name, a TOML file, its text or a dict, not {shorten(repr(given))}."
        )
    shipped = {plain_name(name): game for name, game in shipped_descriptions().items()}
    for name in (given, given + _TO_VARY) if isinstance(given, str) else ():
        if plain_name(name) in shipped:
            return shipped[plain_name(name)]
    if isinstance(given, Path) or reading.is_file(given) or re.search(r"[/\\.]", given):
        return _from_text(reading.read_text(given), str(given))
    raise unknown("described game", given, shipped_descriptions())


@lru_cache(maxsize=256)
def _attributes(game: Description) -> dict[str, Any]:
    """What the other games have as class variables. Each description works them out once."""
    language = vocabulary.language_of(game)
    empty = tables.without_cards(game)
    vocabulary.add_terms(empty["rules"], language)
    opening = empty.copy()
    tables.lay_the_opening(opening, game)
    kinds = [kind.name for kind in language.kinds]
    return {
        "_described": game,
        "_empty": empty,
        "_opening": opening,
        "_layout": typed.layout(game),
        "description": game.text,
        "title": game.name,
        "deck": game.deck,
        "planner_weights": {} if PLANNER in kinds else weights_of(game),
        "winning_score": game.leave,
        "introduction": " ".join(words.rules_in_words(game)),
        "language": language,
        "book": language.book({kind: f"any {kind}" for kind in kinds}),
        "named": {"greedy": f"1-{len(kinds)}"},
        "seconds_a_game": 1e-5 if all(kind.lift == "top" for kind in game.kinds) else 5e-5,
    }


@dataclass(frozen=True, repr=False)
class Patience(Game):
    """A game from its description: a shipped name such as "golf", a TOML file, its text, or a dict.

        sc.simulate(sc.Patience("golf"), "tuned", games=1000)

    Afterwards `description` is its text, to change and give back. docs/patience.md has the format.
    """

    description: DescriptionLike

    _described: ClassVar[Description]
    _empty: ClassVar[State]
    _opening: ClassVar[State]
    _layout: ClassVar[Layout]

    name = "patience"
    title = "Patience"  # Each game takes the name in its description.
    version = 1
    engine = list_engine(
        "described games'", STATE, offers.MECHANICS, vocabulary.value_of, vocabulary.value_of_one,
        MOST_KINDS, MOST_OF_A_KIND,
    )  # fmt: skip
    score_name = "cards left"
    higher_is_better = False
    about: ClassVar = {
        "greedy": "The list that makes the first move on offer.",
        "tuned": "The best list that a shipped study found.",
        PLANNER: "The player that searches the cards it knows for the position that it values most.",
    }
    move_features = staticmethod(vocabulary.move_features)
    default_effort = 100
    invention_games = 2_000_000

    def __post_init__(self) -> None:
        game = _read(self.description)
        vars(self).update(_attributes(game))
        super().__post_init__()
        if not errors.on_the_command_line and (reason := why_unwinnable(game)):
            warn(reason)  # The command line prints the game's notes instead.

    @classmethod
    def other_rules(cls) -> str:
        return "Change its description instead."

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Patience, own_rules=self.own_rules), (self.description,)

    def __str__(self) -> str:
        """Two descriptions may have one title, so results tell them apart by a hash."""
        return f"{self.title} (description {hashlib.sha256(self._described.text.encode()).hexdigest()[:12]})"

    def __repr__(self) -> str:
        return "\n".join([self.title, *self.rules_in_words()])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(text)}</li>" for text in self.rules_in_words())
        return f"<b>{escape(self.title)}</b><ul>{items}</ul>"

    @property
    def variant(self) -> Variant:
        return {"description": self._described.text}

    @property
    def typed_name(self) -> str:
        return next((name for name, game in shipped_descriptions().items() if game == self._described), "")

    @property
    def rules_key(self) -> str:
        """A user's rule holds the numbers of kinds and groups, so it fits the games that number them alike."""
        game = self._described
        return " ".join([self.name, *(group.name for group in game.groups), *(kind.name for kind in game.kinds)])

    @property
    def most_passes(self) -> int | str:
        return self._described.passes

    @property
    def view(self) -> View:
        game = self._described
        return View(
            piles=partial(drawing.piles, game),
            narrate=partial(position.narrate, game),
            why_lost=partial(position.why_lost, game),
            fields=position.fields(game),
            write=partial(typed.write, game),
            read=partial(typed.read, game, self._empty),
            layout=self._layout,
            cells=list(map(words.spoken, game.cells)),
        )

    @property
    def columns(self) -> Columns:
        assert self.language
        kinds = [kind.name for kind in self.language.kinds]
        return Columns(kinds, card_name, self.language.value_types, partial(position.opening_features, self._described))

    def laid_out(self, piles: Sequence[Sequence[int]]) -> State:
        """The state with these piles, each from its bottom card."""
        state = self._empty.copy()
        tables.lay(state, self._described, piles)
        return state

    def rules_in_words(self) -> list[str]:
        return words.rules_in_words(self._described)

    def plan(self, strategy: Strategy) -> Plan:
        plan = new_plan(_PLAN, strategy.rules)
        plan["opening"] = self._opening
        return plan

    def planner(self, is_shipped: bool = True) -> Planner:
        usual = Planner(tuple((name, USUAL_WEIGHTS[name]) for name in weights_of(self._described)))
        return usual.changed(self.shipped_planner.items()) if is_shipped else usual

    @property
    def strongest(self) -> str:
        """Where looking ahead with `tuned` beats the planner, the index of shipped strategies says at what effort."""
        efforts = [entry["lookahead"] for entry in self.winner_index.get(TUNED, ()) if "lookahead" in entry]
        return f"{TUNED}+lookahead={efforts[0]}" if efforts else self.first_shipped(PLANNER)

    def notes(self) -> list[str]:
        return list(filter(None, [why_unwinnable(self._described)]))

    def flaw(self, rules: Sequence[Rule]) -> str:
        game = self._described
        listed = {game.kinds[rule.action].name for rule in rules if not rule.forbids}
        moves = tuple(move for move in game.moves if move.forced or move.name in listed)
        if why_unwinnable(game) or not why_unwinnable(replace(game, moves=moves)):
            return ""
        lacking = ", ".join(kind.name for kind in game.chosen_kinds if kind.name not in listed)
        return f"This list cannot finish a game: it has no rule for {lacking}."
