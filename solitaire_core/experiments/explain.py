"""Why a strategy does what it does. Each function returns a DataFrame; `sc.plots` draws them.

Beside `games`, they all take `simulate`'s `seed`, `first_deal`, `deals`, `workers` and `scheduler`.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from solitaire_core.engine.choices import NO_MOVE, move_in
from solitaire_core.errors import InputError, one_of
from solitaire_core.experiments import replays
from solitaire_core.experiments.simulation import (
    Strategies,
    map_deals,
    named_strategies,
    one_strategy,
    seconds_a_deal,
    simulate,
)
from solitaire_core.games.base import Game, check_game
from solitaire_core.playing.turns import play_through, step_counts
from solitaire_core.stats import figures
from solitaire_core.strategies.rulebook import Rule
from solitaire_core.strategies.strategy import KNEW_ALL, Strategy
from solitaire_core.strategies.text import StrategyLike


def _order(game: Game, strategy: StrategyLike, least: int = 1) -> Strategy:
    order = one_strategy(game, strategy)
    if len(order.rules) < least or order.effort:
        raise InputError(f"This needs an order of {least} or more rules, played without look-ahead.")
    return order


def _listing(rules: tuple[Rule, ...]) -> pd.DataFrame:
    rows = [(place, rule.name, rule.number, rule.remembers, rule.description) for place, rule in enumerate(rules, 1)]
    return pd.DataFrame(rows, columns=["position", "rule", "number", "remembers", "description"]).astype(
        {"number": "Int64"}
    )


def rules(game: Game) -> pd.DataFrame:
    """A game's rules, or its weights, each with a line that says what it does."""
    check_game(game)
    weights = [(name, weight.remembers, weight.description) for name, weight in game.weights.items()]
    if weights:
        return pd.DataFrame(weights, columns=["rule", "remembers", "description"])
    return _listing(game.rules).drop(columns="position")


def _total(game: Game, task: Callable[[np.ndarray], np.ndarray], games: int | None, where: dict[str, Any]) -> Any:
    return sum(map_deals(game, task, 4 * game.seconds_a_game, games, **where))


def _fired(game: Game, order: Strategy, deals: np.ndarray) -> np.ndarray:
    steps = step_counts(game, order, deals)
    return np.stack([steps.sum(axis=0), (steps > 0).sum(axis=0), np.full(steps.shape[1], len(deals))])


def firing(game: Game, strategy: StrategyLike = None, games: int | None = None, **where: Any) -> pd.DataFrame:
    """How often each rule moves: its moves a game, and the share of games in which it moves at all."""
    order = _order(game, strategy)
    moves, used, played = _total(game, partial(_fired, game, order), games, where)
    return _listing(order.rules).assign(games=played, moves_a_game=moves / played, share_of_games=used / played)


def _changes(
    game: Game, order: Strategy, others: list[list[Rule]], games: int | None, objective: str, where: dict[str, Any]
) -> pd.DataFrame:
    """Each other order minus this one."""
    players = {str(i): order.with_rules(rules) for i, rules in enumerate([list(order.rules), *others])}
    counts = simulate(game, players, games, rows=False, **where)
    return figures.compare(counts, objective=objective).drop(columns=["strategy", "baseline"])


def _without(rules: tuple[Rule, ...] | list[Rule], left_out: Rule) -> list[Rule]:
    return [rule for rule in rules if rule != left_out]


def rule_worth(
    game: Game, strategy: StrategyLike = None, games: int | None = None, *, objective: str = "win_rate", **where: Any
) -> pd.DataFrame:
    """For each rule, the paired change when it is left out, beside how often it fires."""
    order = _order(game, strategy, least=2)
    changes = _changes(game, order, [_without(order.rules, rule) for rule in order.rules], games, objective, where)
    return firing(game, order, games, **where).join(changes.drop(columns="games"))


def position_effects(
    game: Game, strategy: StrategyLike = None, games: int | None = None, *, objective: str = "win_rate", **where: Any
) -> pd.DataFrame:
    """The paired change when one rule moves to another position, for every rule and position."""
    order, tables = _order(game, strategy, least=2), []
    games = 20_000 if games is None and "deals" not in where else games
    for position, rule in enumerate(order.rules, 1):
        rest, places = _without(order.rules, rule), [p for p in range(1, len(order.rules) + 1) if p != position]
        moved = [[*rest[: place - 1], rule, *rest[place - 1 :]] for place in places]
        changes = _changes(game, order, moved, games, objective, where)
        tables.append(pd.DataFrame({"rule": rule.name, "position": position, "moved_to": places}).join(changes))
    return figures.with_verdicts(pd.concat(tables, ignore_index=True))


def crib_sheet(
    game: Game,
    strategy: StrategyLike = None,
    games: int = 100_000,
    *,
    margin: float = 0.002,
    objective: str = "win_rate",
    first_deal: int = 0,
    **where: Any,
) -> pd.DataFrame:
    """The shortest list found whose loss stays within `margin` (0.002 is 0.2 points of win rate).

    Rules are dropped, the least useful first, while the whole interval of the loss is within the margin.
    `attrs` holds the short list and its paired difference from the full one, on as many fresh deals.
    """
    order, objective = _order(game, strategy, least=2), one_of("objective", objective, figures.OBJECTIVES)
    sign = 1 if objective == "win_rate" or game.higher_is_better else -1
    choosing, checking = (where | {"first_deal": first} for first in (first_deal, first_deal + games))
    alone = _changes(game, order, [_without(order.rules, rule) for rule in order.rules], games, objective, choosing)
    kept = list(order.rules)
    for place in np.argsort(-sign * alone["difference"].to_numpy(), kind="stable"):
        shorter = _without(kept, order.rules[place])
        if shorter and sign * alone["difference"][place] > -3 * margin - 1e-12:
            change = _changes(game, order, [shorter], games, objective, choosing).iloc[0]
            kept = shorter if min(sign * change["ci_low"], sign * change["ci_high"]) >= -margin else kept
    sheet = _listing(tuple(kept))
    check = _changes(game, order, [kept], games, objective, checking).to_dict("records")[0]
    sheet.attrs = {"strategy": str(order.with_rules(kept)), "margin": margin, "of": len(order.rules), **check}
    return sheet


def disagreements(
    game: Game, strategies: Mapping[str, StrategyLike], games: int | None = None, **where: Any
) -> pd.DataFrame:
    """The deals that one of two strategies wins and the other loses. `deal` and `seed` go to `replay`."""
    if not isinstance(strategies, Mapping) or len(strategies) != 2:
        raise InputError('Give two strategies by name, as in {"old": "1-18", "new": "tuned"}.')
    runs = simulate(game, strategies, games, **where)
    split = runs[runs.groupby("deal")["won"].transform("sum") == 1].sort_values("deal", kind="stable")
    winners, losers = split[split["won"]], split[~split["won"]]
    table = winners[["deal", "seed", "strategy"]].rename(columns={"strategy": "winner"}).reset_index(drop=True)
    return table.assign(loser=losers["strategy"].to_numpy(), loser_score=losers["score"].to_numpy())


def variant_effects(game: Game, strategies: Strategies = None, games: int | None = None, **where: Any) -> pd.DataFrame:
    """The paired change in win rate for each change of the rules that the game's source asks about."""
    rows = []
    for name, strategy in named_strategies(game, strategies).items():
        for plain, changed, change in game.related_variants():
            pair = {"plain": plain, "changed": changed}
            runs = pd.concat(simulate(each, {label: strategy}, games, **where) for label, each in pair.items())
            before, after = figures.win_rates(runs).to_dict("records")
            rates = {
                f"{side}_{key}": rate[key]
                for side, rate in (("from", before), ("to", after))
                for key in ("win_rate", "ci_low", "ci_high")
            }
            difference = figures.compare(runs).drop(columns=["strategy", "baseline"]).to_dict("records")[0]
            rows.append({"strategy": name, "change": change, **rates, **difference})
    if not rows:
        raise InputError(f"{game.title}'s source asks about no variants. Simulate each game that you want.")
    return figures.with_verdicts(pd.DataFrame(rows))


def _stranded(game: Game, strategy: Strategy, deals: np.ndarray) -> np.ndarray:
    return np.append(game.stranded(strategy, deals).sum(axis=0), len(deals))


def stranded_cards(game: Game, strategy: StrategyLike = None, games: int | None = None, **where: Any) -> pd.DataFrame:
    """For each Quiddler card, the share of games that end with it stuck in the hand."""
    task = partial(_stranded, game, one_strategy(game, strategy))
    *counts, played = _total(game, task, games, where).tolist()
    rows = [
        (card, played, counts[code], counts[code] / played, *figures.wilson(counts[code], played))
        for card, code in game.deck.code_of.items()
    ]
    table = pd.DataFrame(rows, columns=["card", "games", "stranded", "share", "ci_low", "ci_high"])
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _overruled(game: Game, strategy: Strategy, deals: np.ndarray) -> Counter[tuple[str, bool]]:
    return Counter(
        (replays.rule_name(strategy, choice), move != move_in(choice))
        for deal in deals
        for _, choice, move in play_through(game, strategy, deal)
        if move != NO_MOVE
    )


def overrules(game: Game, strategy: StrategyLike = None, games: int = 200, **where: Any) -> pd.DataFrame:
    """For each rule, how many of its choices look-ahead replaces with another move."""
    player = one_strategy(game, strategy)
    player = player if player.effort else game.strategy(player, lookahead=True)
    task, count = partial(_overruled, game, player), None if "deals" in where else games
    counts: Counter[tuple[str, bool]] = sum(
        map_deals(game, task, seconds_a_deal(game, [player]), count, **where), Counter()
    )
    rows = [
        (rule, counts[rule, True] + counts[rule, False], counts[rule, True])
        for rule in sorted({rule for rule, _ in counts})
    ]
    table = pd.DataFrame(rows, columns=["rule", "choices", "overruled"])
    table["share"] = table["overruled"] / table["choices"]
    return table.sort_values("overruled", ascending=False, kind="stable", ignore_index=True)


def _mistakes(game: Game, strategy: Strategy, deals: np.ndarray) -> Counter[str]:
    found = (replays.find_fatal_move(game, strategy, deal) for deal in deals)
    return Counter(mistake.rule for mistake in found if mistake)


def mistakes(game: Game, strategy: StrategyLike = None, games: int = 100, **where: Any) -> pd.DataFrame:
    """Of the lost deals that were winnable, how many each rule threw away. The solver sees all cards."""
    task, count = partial(_mistakes, game, one_strategy(game, strategy)), None if "deals" in where else games
    counts: Counter[str] = sum(map_deals(game, task, 4 * game.seconds_a_solve, count, **where), Counter())
    table = pd.DataFrame(counts.most_common(), columns=["rule", "deals"])
    return table.assign(share=table["deals"] / max(counts.total(), 1), knew=KNEW_ALL)
