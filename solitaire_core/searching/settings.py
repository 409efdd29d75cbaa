"""What a search is to do, already checked."""

from dataclasses import dataclass

from solitaire_core.engine.deals import SeededDeals
from solitaire_core.games.base import Game
from solitaire_core.searching.spaces import Space
from solitaire_core.stats.objectives import Objective
from solitaire_core.strategies.strategy import Order, Strategy

FORMAT = 1  # of the journal

# Each use has its own stretch of the seed's deals, far beyond those that `simulate` plays.
_STRETCH = 10**12
_USES = ("training", "validation", "explanation", "test")


@dataclass(frozen=True)
class Settings:
    game: Game
    space: Space
    objective: Objective
    seed: int
    race: tuple[int, ...]  # training deals played by the end of each stage
    trials: int
    sampler: str
    starts: tuple[Strategy, ...]  # tried first

    def deals(self, use: str, count: int, test_number: int = 0) -> SeededDeals:
        return SeededDeals(count, self.seed, (1 + _USES.index(use) + test_number) * _STRETCH)

    def parse(self, text: str) -> Strategy:
        """A trial's strategy from its stored text."""
        by_token = {rule.token: rule for rule in self.space.rules}
        return Order(tuple(by_token[token] for token in text.split())) if by_token else self.game.strategy(text)

    def identity(self) -> dict[str, object]:
        """All that a trial's value depends on. Trials may share a study only if this is the same."""
        return {
            "format": FORMAT,
            "game": self.game.name,
            "game_version": self.game.version,
            "variant": self.game.variant,
            "rules": self.space.describe(),
            "own_rules": Order(self.space.rules).fingerprints,
            "objective": self.objective.name,
            "seed": self.seed,
            "race": list(self.race),
        }
