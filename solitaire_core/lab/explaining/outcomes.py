"""Where and why a strategy wins or loses. Each public function plays the deals that `simulate` would."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Unpack

import pandas as pd

from solitaire_core.engine.loops import NO_MOVE, Deal
from solitaire_core.errors import InputError
from solitaire_core.games.game import Game
from solitaire_core.lab.solving.solve import find_fatal_move, solver_of
from solitaire_core.playing.agents import KNEW_ALL, Agent
from solitaire_core.playing.batch import Batch, BatchOptions, Named, open_batch, plays_deals
from solitaire_core.playing.choosing import agent_for
from solitaire_core.playing.idle_rules import warn_of_idle_rules
from solitaire_core.playing.simulate import Strategies, named_strategies, one_strategy
from solitaire_core.stats.intervals import wilson
from solitaire_core.stats.objectives import WIN_RATE
from solitaire_core.stats.summaries import difference_of, win_rates, with_verdicts
from solitaire_core.strategies.catalogue import TUNED
from solitaire_core.strategies.parsing import StrategyLike
from solitaire_core.strategies.strategy import Strategy


def find_disagreements(batch: Batch, pair: Named) -> pd.DataFrame:
    runs = batch.rows(pair)
    split = runs[runs.groupby("deal")["won"].transform("sum") == 1].sort_values("deal", kind="stable")
    winners, losers = split[split["won"]], split[~split["won"]]
    table = winners[["deal", "seed", "strategy"]].rename(columns={"strategy": "winner"}).reset_index(drop=True)
    return table.assign(loser=losers["strategy"].to_numpy(), loser_score=losers["score"].to_numpy())


def measure_variations(batch: Batch, strategies: Named) -> pd.DataFrame:
    game, rows, remarks = batch.game, [], []
    if not game.variations():
        raise InputError(f"{game.title}'s source asks about no variants. Simulate each game that you want.")
    for name, strategy in strategies.items():
        for variation in game.variations():
            before = type(game)(**variation.before)
            after = type(game)(**variation.before | variation.change)
            is_apart = variation.is_tuned_apart and strategy.name == TUNED
            remarks.append({"tuned_apart": is_apart, "claim": variation.claim})
            sides = {"from": (before, before.strategy(TUNED) if is_apart else strategy), "to": (after, strategy)}
            runs = pd.concat(replace(batch, game=each).rows({side: its}) for side, (each, its) in sides.items())
            rates = win_rates(runs).set_index("strategy")
            both = {f"{side}_{column}": rates.at[side, column] for side in sides for column in WIN_RATE.columns}
            rows.append({"strategy": name, "change": variation.name, **both, **difference_of(runs)})
    return with_verdicts(pd.DataFrame(rows)).join(pd.DataFrame(remarks))


def _left_in_hand(agent: Agent, deal: Deal) -> set[int]:
    if not (in_hand := agent.game.in_hand):
        raise InputError(f"{agent.game.title} has no table of stranded cards.")
    return set(in_hand(agent.last_state(deal)))


def count_stranded(batch: Batch, strategy: Strategy) -> pd.DataFrame:
    batch.check_deals_differ()
    hands = batch.watch(strategy, _left_in_hand, 4 * agent_for(batch.game, strategy).seconds_a_game)
    counts = Counter(chain.from_iterable(hands))
    games, stranded = batch.deals.count, {card: counts[code] for card, code in batch.game.deck.code_of.items()}
    rows = [(card, games, count, count / games, *wilson(count, games)) for card, count in stranded.items()]
    table = pd.DataFrame(rows, columns=["card", "games", "stranded", "share", "ci_low", "ci_high"])
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def count_mistakes(batch: Batch, strategy: Strategy) -> pd.DataFrame:
    found = batch.watch(strategy, find_fatal_move, 4 * solver_of(batch.game).seconds_a_deal)
    counts = Counter(mistake.rule for mistake in found if mistake)
    table = pd.DataFrame(counts.most_common(), columns=["rule", "deals"])
    return table.assign(share=table["deals"] / max(counts.total(), 1), knew=KNEW_ALL)


def _rules_and_overrulings(agent: Agent, deal: Deal) -> list[tuple[str, bool]]:
    decisions = (decision for _, decision in agent.turns(deal) if decision.move != NO_MOVE)
    return [(decision.rule, bool(decision.overruled_by)) for decision in decisions]


@plays_deals
def disagreements(
    game: Game, strategies: Mapping[str, StrategyLike], games: int | None = None, **options: Unpack[BatchOptions]
) -> pd.DataFrame:
    """The deals that one of two strategies wins and the other loses. `deal` and `seed` go to `replay`.

    sc.disagreements(sc.Klondike(), {"old": "turnbull", "new": "tuned"}, games=1000)
    """
    if not isinstance(strategies, Mapping) or len(strategies) != 2:
        raise InputError('Give two strategies by name, as in {"old": "1-18", "new": "tuned"}.')
    with open_batch(game, games, **options) as batch:
        pair = named_strategies(game, strategies)
        warn_of_idle_rules(batch, pair)
        return find_disagreements(batch, pair)


@plays_deals
def variant_effects(
    game: Game, strategies: Strategies = None, games: int | None = None, **options: Unpack[BatchOptions]
) -> pd.DataFrame:
    """The paired change in win rate for each change of the rules that the game's source asks about.

    sc.variant_effects(sc.Quiddler(), "tuned")
    """
    with open_batch(game, games, **options) as batch:
        return measure_variations(batch, named_strategies(game, strategies))


@plays_deals
def stranded_cards(
    game: Game, strategy: StrategyLike = None, games: int | None = None, **options: Unpack[BatchOptions]
) -> pd.DataFrame:
    """In a game that has a hand: for each card, the share of games that end with it stuck there.

    sc.stranded_cards(sc.Quiddler(), "tuned")
    """
    with open_batch(game, games, **options) as batch:
        return count_stranded(batch, one_strategy(game, strategy))


@plays_deals
def overrules(
    game: Game, strategy: StrategyLike = None, games: int | None = None, **options: Unpack[BatchOptions]
) -> pd.DataFrame:
    """For each rule, how many of its choices look-ahead replaces with another move.

    sc.overrules(sc.Klondike(), "tuned")  # on 200 deals
    """
    given = one_strategy(game, strategy)
    looking = given.looking_ahead(given.effort or game.default_effort, given.seed)
    with open_batch(game, games, 200, **options) as batch:
        choices = batch.watch(looking, _rules_and_overrulings, agent_for(game, looking).seconds_a_game)
        counts = Counter(chain.from_iterable(choices))
    rules = sorted({rule for rule, _ in counts})
    rows = [(rule, counts[rule, True] + counts[rule, False], counts[rule, True]) for rule in rules]
    table = pd.DataFrame(rows, columns=["rule", "choices", "overruled"])
    table["share"] = table["overruled"] / table["choices"]
    return table.sort_values("overruled", ascending=False, kind="stable", ignore_index=True)


@plays_deals
def mistakes(
    game: Game, strategy: StrategyLike = None, games: int | None = None, **options: Unpack[BatchOptions]
) -> pd.DataFrame:
    """Of the lost deals that were winnable, how many each rule threw away. The solver sees all cards.

    sc.mistakes(sc.Klondike(), "tuned")  # on 100 deals
    """
    with open_batch(game, games, 100, **options) as batch:
        return count_mistakes(batch, one_strategy(game, strategy))
