"""A rule: a named preference among the moves that a game offers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from solitaire_core.engine.compiling import Function, inlined


@dataclass(frozen=True)
class Rule:
    name: str
    description: str
    action: int  # the game's code for the kind of move
    test: Any = field(compare=False, repr=False)
    number: int | None = None  # a user's rule has none
    remembers: bool = False  # it uses cards that were dealt earlier and are now covered
    reads_deck: bool = False  # its answer depends on the waste card or the size of the stock
    within: tuple[int, ...] = ()  # wider rules: placed after one of them, it never fires
    game: str = ""  # for a user's rule
    fingerprint: str = ""  # of a user's rule's code

    def __getstate__(self) -> dict[str, Any]:
        """A worker has the built-in rules already, and their compiled code is slow to send."""
        return vars(self) | ({"test": None} if self.number else {})

    @property
    def token(self) -> str:
        """How a strategy's text names it."""
        return str(self.number or self.name)


class RuleBook(list[Rule]):
    """A game's built-in rules, by number."""

    def add(self, number: int, action: int = 0, **traits: Any) -> Callable[[Function], Function]:
        """Compile the decorated function, and list it under its name and docstring."""

        def register(function: Function) -> Function:
            assert number == len(self) + 1, "rules are numbered in order, and keep their numbers"
            test = inlined(function)
            self.append(Rule(function.__name__, function.__doc__ or "", action, test, number, **traits))
            return test

        return register


@dataclass(frozen=True)
class Weight:
    """One term of a weighted strategy, with the range that a search tries."""

    description: str
    low: float
    high: float
    remembers: bool = False
