"""Making a proposed list one that can finish a game. Of the lists that leave rules out at random, few can."""

from collections.abc import Iterator
from functools import cached_property

from solitaire_core.engine.deals import SeededDeals
from solitaire_core.games.game import Game
from solitaire_core.playing.agents import ListAgent
from solitaire_core.searching.spaces import OrderSpace, Space
from solitaire_core.strategies.rules import Rule
from solitaire_core.strategies.strategy import Strategy

# A list can finish a game if it wins one of these deals. No test uses them, and most lists win one of the first few.
_DEALS, _FIRST_FEW = SeededDeals(3000, first=10**12), 200


class Mender:
    def __init__(self, game: Game, space: Space) -> None:
        self.game, self.space = game, space
        self._mended: dict[Strategy, Strategy] = {}

    def _can_finish(self, strategy: Strategy) -> bool:
        agent = ListAgent(self.game, strategy)
        parts = (_DEALS.part(0, _FIRST_FEW), _DEALS)
        return any(self.game.is_won(agent.scores(part.cards(self.game.deck))).any() for part in parts)

    @cached_property
    def _model(self) -> Strategy | None:
        """The source's list within this space, if rules are optional there and that list can finish."""
        if not isinstance(self.space, OrderSpace) or not self.space.optional:
            return None
        model = self.space.nearest(self.game.strategy())
        return model if self._can_finish(model) else None

    def _waits(self, rule: Rule) -> bool:
        assert self.game.language
        return self.game.language.kinds[rule.action].waits

    def _repairs(self, strategy: Strategy, model: Strategy) -> Iterator[Strategy]:
        """The list with its deals last, and then with ever more of the source's rules before them."""
        assert isinstance(self.space, OrderSpace)
        rules = self.space.middle(strategy)
        for rule in self.space.middle(model):
            rules = sorted(rules if rule in rules else [*rules, rule], key=self._waits)
            yield self.space.pinned(rules)

    def __call__(self, strategy: Strategy) -> Strategy:
        if not self._model:
            return strategy
        if strategy not in self._mended:
            tries = dict.fromkeys([strategy, *self._repairs(strategy, self._model)])
            self._mended[strategy] = next(filter(self._can_finish, tries), self._model)
        return self._mended[strategy]
