"""Proposing the next strategy. A proposal depends only on the seed and the trials so far, so it repeats."""

from collections.abc import Iterator, Sequence
from random import Random

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.trial import FrozenTrial, TrialState

from solitaire_core.searching.spaces import Space, playing_key
from solitaire_core.searching.storage import quiet_optuna
from solitaire_core.stats.objectives import Direction
from solitaire_core.strategies.strategy import Strategy

SECOND_STEP = 0.7  # the share of the local sampler's proposals that change two things
_TRIES = 2000  # repeats in a row after which a space counts as used up


def distributions(space: Space) -> dict[str, BaseDistribution]:
    return {name: FloatDistribution(low, high) for name, (low, high) in space.ranges().items()}


class Sampler:
    """The local sampler: the best strategy so far, with a rule or two moved or a weight or two nudged."""

    races = True

    def __init__(self, space: Space, starts: Sequence[Strategy], direction: Direction) -> None:
        self.space, self.starts, self.direction = space, [space.nearest(start) for start in starts], direction
        self.tried: set[str] = set()

    def learn(self, trial: FrozenTrial, strategy: Strategy) -> None:
        self.tried.add(playing_key(strategy))

    def propose(self, best: Strategy | None, claimed: set[str], random: Random) -> Strategy | None:
        """A strategy that nobody has tried or is trying, or None if none can be found."""
        for source in (self.starts, self._suggestions(best or self.starts[0], random)):
            for strategy in source:
                key = playing_key(strategy)
                if key not in self.tried and key not in claimed:
                    return strategy
        return None

    def _suggestions(self, best: Strategy, random: Random) -> Iterator[Strategy]:
        for repeats in range(_TRIES):
            yield self.space.neighbour(best, random, 1 + (random.random() < SECOND_STEP) + repeats // 20)


class RandomSampler(Sampler):
    def _suggestions(self, best: Strategy, random: Random) -> Iterator[Strategy]:
        for _ in range(_TRIES):
            yield self.space.from_params({name: random.uniform(*span) for name, span in self.space.ranges().items()})


class TPESampler(Sampler):
    """Optuna's TPE. It is asked through a copy of the study in memory, as the journal takes no open trials."""

    def __init__(self, space: Space, starts: Sequence[Strategy], direction: Direction) -> None:
        super().__init__(space, starts, direction)
        with quiet_optuna():
            self.copy = optuna.create_study(direction=direction)

    def learn(self, trial: FrozenTrial, strategy: Strategy) -> None:
        super().learn(trial, strategy)
        self.copy.add_trial(trial)

    def _suggestions(self, best: Strategy, random: Random) -> Iterator[Strategy]:
        self.copy.sampler = optuna.samplers.TPESampler(seed=random.getrandbits(32), constant_liar=False)
        asked = self.copy.ask(distributions(self.space))
        with quiet_optuna():
            self.copy.tell(asked, state=TrialState.FAIL)
        suggested = self.space.from_params(asked.params)
        yield suggested
        yield from super()._suggestions(suggested, random)  # TPE often repeats an order


class ExhaustiveSampler(Sampler):
    """Every order that plays differently, each on all the training deals."""

    races = False

    def __init__(self, space: Space, starts: Sequence[Strategy], direction: Direction) -> None:
        super().__init__(space, starts, direction)
        self.untried: dict[str, Strategy] = {}
        for strategy in space.everything():
            self.untried.setdefault(playing_key(strategy), strategy)

    def learn(self, trial: FrozenTrial, strategy: Strategy) -> None:
        super().learn(trial, strategy)
        self.untried.pop(playing_key(strategy), None)

    def _suggestions(self, best: Strategy, random: Random) -> Iterator[Strategy]:
        return iter(self.untried.values())


SAMPLERS = {"local": Sampler, "tpe": TPESampler, "random": RandomSampler, "exhaustive": ExhaustiveSampler}
