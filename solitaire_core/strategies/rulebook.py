"""A rule: a named preference among the moves that a game offers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from solitaire_core.engine.compiling import inlined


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
    earlier_fingerprint: str = field(default="", compare=False)  # as version 0.1 made it

    def __getstate__(self) -> dict[str, Any]:
        """A worker has the built-in rules already, and their compiled code is slow to send."""
        return vars(self) | ({"test": None} if self.number else {})

    def has_code(self, stored_fingerprint: object) -> bool:
        return stored_fingerprint in (self.fingerprint, self.earlier_fingerprint)

    @property
    def token(self) -> str:
        """How a strategy's text names it."""
        return str(self.number or self.name)


def numbered(
    number: int, action: int = 0, *, remembers: bool = False, reads_deck: bool = False, within: tuple[int, ...] = ()
) -> Callable[[Callable[..., int]], Rule]:
    """Make a built-in rule of a function, under its name and docstring. A rule keeps its number for good."""

    def as_rule(function: Callable[..., int]) -> Rule:
        name, description = function.__name__, function.__doc__ or ""
        return Rule(name, description, action, inlined(function), number, remembers, reads_deck, within)

    return as_rule


def rules_in(*modules: ModuleType) -> tuple[Rule, ...]:
    """The rules that these modules define, by number."""
    found = (value for module in modules for value in vars(module).values() if isinstance(value, Rule))
    return tuple(sorted(found, key=lambda rule: rule.number or 0))


@dataclass(frozen=True)
class Weight:
    """One term of a weighted strategy, with the range that a search tries."""

    description: str
    low: float
    high: float
    remembers: bool = False
