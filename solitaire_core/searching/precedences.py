"""Which priorities matter: the few constraints "A before B" that carry a list's result.

It starts with none. It plays random orders that keep those found so far. When one does clearly worse than the list,
it walks from the list to that order by swapping neighbours, and the swap that loses most gives a new constraint.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from random import Random
from typing import Unpack

import numpy as np
import pandas as pd

from solitaire_core.errors import InputError, number_between, whole_number
from solitaire_core.games.game import Game
from solitaire_core.playing.batch import DEFAULT_GAMES, Batch, BatchOptions, open_batch, plays_deals
from solitaire_core.playing.edits import Rules
from solitaire_core.playing.firing import checked_rules
from solitaire_core.playing.own_scores import objective_for
from solitaire_core.stats.objectives import Objective, ObjectiveLike
from solitaire_core.stats.summaries import compare
from solitaire_core.strategies.parsing import StrategyLike
from solitaire_core.strategies.strategy import Order

# Here a rule is its place in the list, so the list itself is 0, 1, 2, and so on.
Places = tuple[int, ...]
Pairs = set[tuple[int, int]]

PASSES_NEEDED = 30  # The search ends once so many random orders in a row have stayed within the margin.
ORDERS_CHECKED = 20
_USUAL_MARGIN = 0.0035  # in standard deviations of a game's value
_SHARE_OF_MARGIN = 0.6  # An order that seems to lose more than this share of the margin is looked into.
_FIRST_DEALS = 1000


def _closure(pairs: Pairs, size: int) -> Pairs:
    """The pairs, with all that follow from them."""
    implied = set(pairs)
    for middle, first, last in product(range(size), repeat=3):
        if (first, middle) in implied and (middle, last) in implied:
            implied.add((first, last))
    return implied


def _nearest(wanted: Places, pairs: Pairs) -> Places:
    """An order that keeps the pairs. At each place it takes the first rule of `wanted` that may come there."""
    order: list[int] = []
    while waiting := [rule for rule in wanted if rule not in order]:
        order.append(next(rule for rule in waiting if not any((other, rule) in pairs for other in waiting)))
    return tuple(order)


def _orders_that_keep(pairs: Pairs, size: int, random: Random) -> Iterator[Places]:
    """The one that is furthest from the list, and then random ones. Enough swaps make each as likely as any other."""
    order = list(_nearest(tuple(reversed(range(size))), pairs))
    while True:
        yield tuple(order)
        for place in random.choices(range(size), k=size**3):  # The last place swaps nothing.
            if place + 1 < size and (order[place], order[place + 1]) not in pairs:
                order[place], order[place + 1] = order[place + 1], order[place]


def _path_to(order: Places) -> list[Places]:
    """Orders from the list to this one, each one swap of neighbours from the last."""
    path, current = [order], list(order)
    for _, place in product(order, range(len(order) - 1)):
        if current[place] > current[place + 1]:
            current[place], current[place + 1] = current[place + 1], current[place]
            path.append(tuple(current))
    return path[::-1]


class _Search:
    def __init__(self, batch: Batch, rules: Rules, objective: Objective) -> None:
        self.batch, self.rules, self.objective = batch, rules, objective
        self._values: dict[Places, np.ndarray] = {}
        self.the_list = tuple(range(len(rules)))

    def strategy(self, order: Places) -> Order:
        return Order(tuple(self.rules[place] for place in order))

    def values(self, order: Places, deals: int) -> np.ndarray:
        """Its value on each of the first deals, with the sign turned if lower is better."""
        known = self._values.get(order, np.empty(0, np.float32))
        if len(known) < deals:
            more = self.batch.part(len(known), deals).values(self.strategy(order), self.objective)
            known = self._values[order] = np.append(known, self.objective.sign * more.astype(np.float32))
        return known[:deals]

    def deals_that_show_a_loss(self, order: Places, allowed: float) -> int:
        """So many deals are enough to tell where this order loses. It is 0 if it loses no more than is `allowed`."""
        deals, most = _FIRST_DEALS, self.batch.deals.count
        while True:
            deals = min(deals, most)
            losses = self.values(self.the_list, deals) - self.values(order, deals)
            loss = losses.mean()
            error = losses.std() / math.sqrt(deals)
            if loss > allowed and loss > (2.5 if deals == most else 6) * error:
                return deals
            if deals == most or (deals > most / 10 and loss + 2 * error < allowed):
                return 0
            deals *= 3

    def worst_swap(self, order: Places, deals: int) -> tuple[tuple[int, int], Places]:
        """The pair whose swap loses most on the way to this order, found by halving; and the order after that swap."""
        path = _path_to(order)
        while len(path) > 2:
            half = len(path) // 2
            first, middle, last = (self.values(each, deals).mean() for each in (path[0], path[half], path[-1]))
            path = path[: half + 1] if first - middle >= middle - last else path[half:]
        earlier, later = (rule for rule, other in zip(*path, strict=True) if rule != other)
        return (earlier, later), path[1]

    def constraints(self, margin: float, random: Random) -> dict[tuple[int, int], Places]:
        """Each constraint, with an order in which breaking it was seen to lose."""
        found: dict[tuple[int, int], Places] = {}
        while True:
            orders = _orders_that_keep(set(found), len(self.rules), random)
            for order, _ in zip(orders, range(PASSES_NEEDED), strict=False):
                if deals := self.deals_that_show_a_loss(order, _SHARE_OF_MARGIN * margin):
                    pair, found_in = self.worst_swap(order, deals)
                    found[pair] = found_in
                    break
            else:
                return found
            self._values = {self.the_list: self._values[self.the_list]}

    def breaking(self, pair: tuple[int, int], implied: Pairs, found_in: Places) -> Places:
        """An order that breaks this constraint alone. It is near the list, or near where the constraint was found."""
        others = implied - {pair} | {pair[::-1]}
        orders = [_nearest(wanted, others) for wanted in (self.the_list, found_in)]
        deals = self.batch.deals.count // 4 + 1
        return min(orders, key=lambda order: self.values(order, deals).mean())


def _losses(batch: Batch, search: _Search, orders: list[Places]) -> pd.DataFrame:
    """What each order loses against the list, with its interval."""
    named = {str(number): search.strategy(order) for number, order in enumerate([search.the_list, *orders])}
    gaps = compare(batch.results(named, search.objective), search.objective)
    losses = -search.objective.sign * gaps[["difference", "ci_low", "ci_high"]]
    limits = losses[["ci_low", "ci_high"]]
    return pd.DataFrame({"cost": losses["difference"] + 0, "ci_low": limits.min(axis=1), "ci_high": limits.max(axis=1)})


def find_precedences(batch: Batch, rules: Rules, objective: Objective, margin: float | None = None) -> pd.DataFrame:
    """The first half of the deals finds the constraints. The second measures their costs, and checks the margin."""
    half = batch.deals.count // 2
    size = len(rules)
    if not half:
        raise InputError("Finding precedences needs two deals or more.")
    batch = replace(batch, progress=None)
    random = Random(f"precedences {batch.deals.seed}")
    search = _Search(batch.part(0, half), rules, objective)
    checking = batch.part(half, 2 * half)
    if margin is None:
        margin = float(f"{_USUAL_MARGIN * search.values(search.the_list, half).std():.1g}")
    found = search.constraints(margin, random)
    implied = _closure(set(found), size)
    pairs = sorted(pair for pair in found if pair not in _closure(implied - {pair}, size))
    broken = [search.breaking(pair, implied, found[pair]) for pair in pairs]
    kept = [order for order, _ in zip(_orders_that_keep(implied, size, random), range(ORDERS_CHECKED), strict=False)]
    losses = _losses(checking, search, [*broken, *kept])

    table = pd.DataFrame([(rules[a].name, rules[b].name) for a, b in pairs], columns=["earlier", "later"])
    table = table.join(losses).assign(games=half, objective=objective.name)
    for end, places in zip(("earlier", "later"), np.array(pairs, int).reshape(-1, 2).T, strict=True):
        table[f"{end}_position"] = places + 1
        table[f"{end}_description"] = [rules[place].description for place in places]
    table["broken_in"] = [str(search.strategy(order)) for order in broken]
    checked = losses.iloc[len(pairs) :]
    worst = checked.loc[checked["cost"].idxmax()]
    table = table.sort_values("cost", ascending=False, kind="stable", ignore_index=True)
    # The margin that is stated must cover what the check found, which may be more than was asked for.
    stated = float(np.nanmax([margin, checked["ci_high"].max()]))
    table.attrs = {"margin": stated, "orders": len(kept), "games": half, "pairs": math.comb(size, 2)}
    table.attrs |= {"worst": float(worst["cost"]), "ci_low": float(worst["ci_low"]), "ci_high": float(worst["ci_high"])}
    return table


@plays_deals
def precedences(
    game: Game,
    strategy: StrategyLike = None,
    games: int | None = None,
    *,
    margin: float | None = None,
    objective: ObjectiveLike = "win_rate",
    **options: Unpack[BatchOptions],
) -> pd.DataFrame:
    """The few constraints "`earlier` before `later`" that carry a list's result, each with the `cost` of breaking it.

        sc.plots.precedences(sc.precedences(sc.Klondike(), "best_of_18"))

    No order that keeps them should lose more than `margin` against the list (0.001 is a tenth of a point of win rate).
    They are found on so many `games`, and measured on as many others; your own `deals` are split in two.
    There, random such orders are played too, and `attrs["margin"]` is widened if any of them could have lost more.
    """
    twice = None if games is None else 2 * whole_number("The number of games", games, 1)
    margin = None if margin is None else number_between("margin", margin, 0, 10**9, example=0.001)
    with open_batch(game, twice, 2 * DEFAULT_GAMES, **options) as batch:
        return find_precedences(batch, checked_rules(batch, strategy, 2), objective_for(game, objective), margin)
