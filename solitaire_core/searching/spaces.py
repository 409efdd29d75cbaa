"""The strategies that a search may try, and how each looks as Optuna parameters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from random import Random
from typing import ClassVar

from solitaire_core.errors import InputError
from solitaire_core.strategies.rulebook import Rule, Weight
from solitaire_core.strategies.strategy import Order, Strategy, Weighting

Ranges = dict[str, tuple[float, float]]
Rules = tuple[Rule, ...]
MOST_LISTED = 500_000


def playing_key(strategy: Strategy) -> str:
    """The same text for strategies that are known to play alike: a rule after a wider one never fires."""
    live: list[Rule] = []
    for rule in strategy.rules:
        if not rule.within or not any(earlier.number in rule.within for earlier in live):
            live.append(rule)
    return str(strategy.with_rules(live) if live else strategy)


@dataclass(frozen=True)
class OrderSpace:
    """Pinned rules first and last; between them all the required rules, and any optional ones."""

    required: Rules
    optional: Rules = ()
    first: Rules = ()
    last: Rules = ()

    @classmethod
    def of(cls, required: Rules, optional: Rules, first: Rules, last: Rules) -> "OrderSpace":
        """The order in which the free rules were listed means nothing."""

        def by_number(rules: Rules) -> Rules:
            return tuple(sorted(rules, key=lambda rule: (rule.number or math.inf, rule.name)))

        return cls(by_number(required), by_number(optional), first, last)

    @property
    def free(self) -> Rules:
        return self.required + self.optional

    @property
    def rules(self) -> Rules:
        return self.first + self.free + self.last

    def describe(self) -> dict[str, list[str]]:
        lists = {"first": self.first, "last": self.last, "order": self.required, "optional": self.optional}
        return {key: [rule.token for rule in rules] for key, rules in lists.items()}

    def _pinned(self, middle: Sequence[Rule]) -> Strategy:
        return Order((*self.first, *middle, *self.last))

    def _middle(self, strategy: Strategy) -> list[Rule]:
        return list(strategy.rules[len(self.first) : len(strategy.rules) - len(self.last)])

    def nearest(self, strategy: Strategy) -> Strategy:
        kept = [rule for rule in strategy.rules if rule in self.free]
        return self._pinned(kept + [rule for rule in self.required if rule not in kept] or self.free)

    def neighbour(self, strategy: Strategy, random: Random, steps: int) -> Strategy:
        """Move, add or drop a rule, `steps` times."""
        middle = self._middle(strategy)
        for rule in random.choices(self.free, k=steps) if self.free else ():
            if rule in middle:
                middle.remove(rule)
                if middle and rule in self.optional and random.random() < 0.25:
                    continue
            middle.insert(random.randint(0, len(middle)), rule)
        return self._pinned(middle)

    def ranges(self) -> Ranges:
        """A sort key for each free rule. A key above 1 leaves an optional rule out."""
        return {rule.name: (0.0, 1.0) for rule in self.required} | {rule.name: (0.0, 2.0) for rule in self.optional}

    def to_params(self, strategy: Strategy) -> dict[str, float]:
        middle = self._middle(strategy)
        keys = {rule.name: round((place + 0.5) / len(middle), 4) for place, rule in enumerate(middle)}
        return {rule.name: keys.get(rule.name, 1.5) for rule in self.free}

    def from_params(self, params: dict[str, float]) -> Strategy:
        ranked = sorted(self.free, key=lambda rule: params[rule.name])
        return self._pinned([rule for rule in ranked if params[rule.name] <= 1] or ranked[:1])

    def everything(self) -> Iterator[Strategy]:
        sizes = range(len(self.optional) + 1)
        total = sum(math.comb(len(self.optional), k) * math.factorial(len(self.required) + k) for k in sizes)
        if total > MOST_LISTED:
            raise InputError(f"These rules have {total:.3g} orders, too many to list. Use sampler 'local'.")
        for extra in (chosen for size in sizes for chosen in combinations(self.optional, size)):
            orders = map(self._pinned, permutations(self.required + extra))
            yield from (order for order in orders if order.rules)


@dataclass(frozen=True)
class WeightSpace:
    weights: dict[str, Weight]
    rules: ClassVar[Rules] = ()

    def describe(self) -> dict[str, list[str]]:
        return {"weights": list(self.weights)}

    def ranges(self) -> Ranges:
        return {name: (weight.low, weight.high) for name, weight in self.weights.items()}

    def to_params(self, strategy: Strategy) -> dict[str, float]:
        return dict.fromkeys(self.weights, 0.0) | dict(strategy.weights)

    def from_params(self, params: dict[str, float]) -> Strategy:
        spans = self.ranges().items()
        weights = [(name, round(float(min(max(params[name], low), high)), 2)) for name, (low, high) in spans]
        return Weighting(tuple([weight for weight in weights if weight[1]] or weights[:1]))

    def nearest(self, strategy: Strategy) -> Strategy:
        return self.from_params(self.to_params(strategy))

    def neighbour(self, strategy: Strategy, random: Random, steps: int) -> Strategy:
        params = self.to_params(strategy)
        for name in random.choices(list(params), k=steps):
            span = self.weights[name].high - self.weights[name].low
            params[name] += random.gauss(0, span * random.choice((0.05, 0.1, 0.25)))
        return self.from_params(params)

    def everything(self) -> Iterator[Strategy]:
        raise InputError("Weights cannot be listed one by one. Use sampler 'local'.")


Space = OrderSpace | WeightSpace
