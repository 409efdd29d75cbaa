"""A strategy: an order of rules or a set of weights, perhaps played with look-ahead."""

from dataclasses import dataclass, field, replace

from solitaire_core.errors import whole_number
from solitaire_core.strategies.rulebook import Rule

MOST_EFFORT = 100_000
KNEW_TABLE, KNEW_SEEN, KNEW_ALL = "the cards showing", "the cards seen so far", "all cards"


@dataclass(frozen=True, repr=False)
class Strategy:
    """Made by `game.strategy(...)`. Its `str` can be given wherever a strategy is taken."""

    rules: tuple[Rule, ...] = ()
    weights: tuple[tuple[str, float], ...] = ()
    effort: int = 0  # look-ahead's samples for each choice; 0 plays without look-ahead
    seed: int = 0  # of look-ahead's own random numbers
    name: str = field(default="", compare=False)
    note: str = field(default="", compare=False)  # what a user should be told about it

    def __str__(self) -> str:
        looking = f" +lookahead={self.effort}" + (f" seed={self.seed}" if self.seed else "")
        return self._listing + (looking if self.effort else "")

    def __repr__(self) -> str:
        return f"Strategy({str(self)!r})"

    @property
    def _listing(self) -> str:
        weights = (f"{name}={value!r}" for name, value in self.weights)
        return " ".join([*(rule.token for rule in self.rules), *weights])

    @property
    def label(self) -> str:
        return (self.name or self._listing) + (f" + look-ahead {self.effort}" if self.effort else "")

    @property
    def fingerprints(self) -> dict[str, str]:
        """Of the code of the user's own rules in it."""
        return {rule.name: rule.fingerprint for rule in self.rules if rule.number is None}

    @property
    def definition(self) -> str:
        """Text that differs whenever the play might."""
        return str(self) + "".join(f" [{name} {code}]" for name, code in self.fingerprints.items())

    def with_rules(self, rules: list[Rule] | tuple[Rule, ...]) -> "Strategy":
        return Strategy(tuple(rules), effort=self.effort, seed=self.seed)

    def looking_ahead(self, effort: int, seed: int = 0) -> "Strategy":
        effort = whole_number("The effort", effort, 1, MOST_EFFORT)
        return replace(self, effort=effort, seed=whole_number("The look-ahead's seed", seed))
