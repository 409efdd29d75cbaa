"""Conditions and measures: the small functions that sentences name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from solitaire_core.engine.compiling import Function, inlined

OF_A_CARD, OF_THE_TABLE, MEASURE = "the card", "the table", "a measure"
_marked: dict[object, str] = {}


@dataclass(frozen=True)
class Term:
    name: str
    about: str
    wording: str  # a condition's has the form "it [is/is not] an Ace"
    remembers: bool  # it uses cards that were dealt earlier and are now covered
    test: Callable[..., Any] = field(compare=False, repr=False)

    def in_words(self, holds: bool = True) -> str:
        return re.sub(r"\[(.*?)/(.*?)]", r"\1" if holds else r"\2", self.wording)


def _marking(about: str) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        _marked[function] = about
        return inlined(function)

    return mark


card_condition, table_condition, measure = _marking(OF_A_CARD), _marking(OF_THE_TABLE), _marking(MEASURE)


def terms_in(module: ModuleType, remembers: bool = False) -> tuple[Term, ...]:
    """The marked functions that a module defines, each under its name and docstring."""
    return tuple(
        Term(name, _marked[value], " ".join((value.__doc__ or "").split()), remembers, value)
        for name, value in vars(module).items()
        if callable(value) and value in _marked and value.__module__ == module.__name__
    )
