"""The words of sentences: kinds of move, and the conditions and measures that small functions work out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NamedTuple

from solitaire_core.engine.compiling import Function, inlined

OF_A_CARD, OF_THE_TABLE, MEASURE = "the card", "the table", "a measure"
_RANKS = {"jack": 11, "queen": 12, "king": 13}
_about: dict[object, str] = {}  # What each function that is marked as a term is about.
_limits: dict[object, dict[str, int]] = {}


class Kind(NamedTuple):
    """A kind of move."""

    name: str
    wording: str
    # The wording to use with a condition about "it", if the usual one names no card. None if the move has no card.
    wording_of_its_card: str | None = ""
    waits: bool = False  # whether it passes up the other moves, as dealing does
    has_one_card: bool = False  # A measure would then have nothing to choose among.


@dataclass(frozen=True)
class Term:
    """A condition, which holds or not, or a measure, which is a number."""

    name: str
    about: str
    wording: str  # It holds both senses, as in "it [is/is not] an Ace".
    remembers: bool  # whether it uses cards that were dealt earlier and are now covered
    function: Callable[..., Any] = field(compare=False, repr=False)
    limit: int | None = None  # A member of a family has a limit, such as the 5 of `up_to_5`.

    def in_words(self, holds: bool = True) -> str:
        return re.sub(r"\[(.*?)/(.*?)]", r"\1" if holds else r"\2", self.wording)


def _marking(about: str) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        _about[function] = about
        return inlined(function)

    return mark


card_condition = _marking(OF_A_CARD)
table_condition = _marking(OF_THE_TABLE)
measure = _marking(MEASURE)


def with_limits(*limits: int | str) -> Callable[[Function], Function]:
    """Make a family of terms from one function with a parameter `limit`.

    The limit ends each name, and fills the {0}.
    """

    def mark(function: Function) -> Function:
        _limits[function] = {str(limit): _RANKS[limit] if isinstance(limit, str) else limit for limit in limits}
        return function

    return mark


def terms_in(module: ModuleType, remembers: bool = False) -> tuple[Term, ...]:
    """The marked functions that a module defines, each worded by its docstring."""
    terms = []
    for name, function in vars(module).items():
        if not (callable(function) and function in _about and function.__module__ == module.__name__):
            continue
        about, wording = _about[function], " ".join((function.__doc__ or "").split())
        if function not in _limits:
            terms.append(Term(name, about, wording, remembers, function))
        for label, limit in _limits.get(function, {}).items():
            member = f"{name.rstrip('_')}_{label}"
            terms.append(Term(member, about, wording.format(label.capitalize()), remembers, function, limit))
    return tuple(terms)
