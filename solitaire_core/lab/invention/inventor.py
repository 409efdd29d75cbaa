"""The three things that invention does to a list: improve it, shorten it to a length, and prune it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.deals import SeededDeals
from solitaire_core.engine.edits import MOST_ALTERNATIVES, OUTCOMES, alternative_type
from solitaire_core.games.game import Game, list_engine_of
from solitaire_core.lab.invention import proposals
from solitaire_core.lab.invention.proposals import Vocabulary
from solitaire_core.playing.agents import check_own_rules
from solitaire_core.playing.batch import Batch
from solitaire_core.playing.edits import STEPWISE, Edit, EditedLists, Rules, in_groups, working_space
from solitaire_core.playing.workers import Pool
from solitaire_core.searching.single_moves import values_by_score
from solitaire_core.stats.objectives import Objective
from solitaire_core.strategies.strategy import Order

# The alternatives within one deal tell much the same, so it is better to try a few in each of many deals.
STEPS_BETWEEN_SAMPLES = 5
_VALUE_BITS = 12
# A task takes deals, and returns its result with the number of games that it played.
Task = Callable[[np.ndarray], tuple[np.ndarray, int]]


class Tally(NamedTuple):
    """What an edit changed in the values of some games."""

    deals: int = 0
    gain: float = 0
    squares: float = 0
    passes: float = 0  # The passes through the deck that the edit added.

    def plus(self, other: "Tally") -> "Tally":
        return Tally._make(ours + theirs for ours, theirs in zip(self, other, strict=True))

    def mean(self) -> float:
        return self.gain / self.deals

    def lead_over(self, cost: float) -> float:
        """How far the gain exceeds a cost for each deal, in standard errors."""
        return (self.gain - cost * self.deals) / math.sqrt(self.squares + 1e-30)


def _sums(lists: EditedLists, values: np.ndarray, deals: np.ndarray) -> tuple[np.ndarray, int]:
    outcomes, games = lists(deals)
    worths, passes = values[outcomes], outcomes // OUTCOMES
    gains = worths[1:] - worths[0]
    return np.stack([gains, gains * gains, passes[1:] - passes[0]], axis=1).sum(axis=2), games


def _alternatives(game: Game, rules: Rules, values: np.ndarray, deals: np.ndarray) -> tuple[np.ndarray, int]:
    plan = game.plan(Order(rules))
    assert game.language
    alternatives = np.zeros(MOST_ALTERNATIVES * len(deals), alternative_type(len(game.language.terms)))
    taken = list_engine_of(game).try_alternatives(
        *working_space(game), deals, values, plan, STEPS_BETWEEN_SAMPLES, alternatives
    )
    check_own_rules(rules, plan)
    return alternatives[alternatives["gain"] != 0], len(deals) + taken


def _values_by_score(game: Game, objective: Objective) -> np.ndarray:
    """Higher is better here. The values are rounded so that their sums are exact, however the deals are shared out."""
    values = values_by_score(game, objective)
    unit = 2.0 ** (math.frexp(np.ptp(values))[1] - _VALUE_BITS)
    return np.round((values - values.min()) / unit) * unit


class Evaluator:
    """It plays edits on deals that it has not used before. Each method plays about `games` games, or one deal."""

    def __init__(self, game: Game, objective: Objective, deals: SeededDeals, pool: Pool) -> None:
        self.game, self.unseen = game, Batch(game, deals, pool, progress=None)
        self.values = np.tile(_values_by_score(game, objective), OUTCOMES)
        self.games_played = 0

    def _play(self, task: Task, games: float, most_a_deal: int) -> Iterator[tuple[int, np.ndarray]]:
        """Yield the size of each part of the deals, with its result. The first few deals show what a deal costs."""
        deals = spent = 0
        for _ in range(2):
            cost = spent / deals if deals else most_a_deal
            if not (count := max(int((games - spent) / cost), not deals)):
                return
            batch = self.unseen.part(0, count)
            self.unseen = self.unseen.part(count, self.unseen.deals.count)
            for part, (result, played) in batch.map(task, self.game.seconds_a_game * (STEPWISE + cost)):
                deals += part.count
                spent += played
                self.games_played += played
                yield part.count, result

    def try_edits(self, rules: Rules, edits: Sequence[Edit], games: float) -> dict[Edit, Tally]:
        tallies: dict[Edit, Tally] = {}
        for group in (groups := in_groups(edits)):
            task = partial(_sums, EditedLists(self.game, rules, group), self.values)
            sizes, sums = zip(*self._play(task, games / len(groups), 1 + len(group)), strict=True)
            tallies |= {
                edit: Tally(sum(sizes), *row) for edit, row in zip(group, np.sum(sums, 0).tolist(), strict=True)
            }
        return tallies

    def alternatives(self, rules: Rules, games: float, values: np.ndarray | None = None) -> np.ndarray:
        """Try the moves that the list passes over, and return those that changed a game's value."""
        task = partial(_alternatives, self.game, rules, self.values if values is None else values)
        return np.concatenate([found for _, found in self._play(task, games, 1 + MOST_ALTERNATIVES)])

    def short_cuts(self, rules: Rules, games: float, passes_a_unit: float) -> np.ndarray:
        """The alternatives that gain by saving passes, when a unit of the objective is worth so many passes."""
        passes = np.arange(len(self.values)) // OUTCOMES
        return self.alternatives(rules, games, np.trunc(passes_a_unit * self.values - passes))


# What a rule or a condition must gain to stay, in standard deviations of a game's value.
PRICE = 6e-5
# A race has RACED edits. Up to MINED come from studying alternatives and BORROWED from other lists.
# Random ones fill the rest.
MINED, BORROWED, RACED = 40, 10, 63
# The shares of a round's games for trying alternatives, for each stage of the race, and for each recheck.
MINING_SHARE, STAGE_SHARE, RECHECK_SHARE = 0.35, 0.17, 0.07
# Each stage gives the lead that an edit needs, in standard errors, and the most edits that go on.
STAGES = ((0.0, 30), (0.7, 18), (1.5, 14))
# Rules that wait have a short race of their own first, in which only a large gain is looked for.
WAITING_STAGE, WAITING_SHARE, MOST_WAITING_GAMES = (0.7, 6), 0.15, 100_000
# Where passes have a price, so many edits in a race aim to save them, and so many games are spent on finding those.
SHORT_CUTS, SHORT_CUT_GAMES = 10, 50_000
# In those games, a standard deviation of a game's value counts as this many passes.
SPREAD_IN_PASSES = 50
# A winner that may overlap with one just adopted races again, up to this many times, and needs this lead.
RECHECKS, RECHECK_BAR = 3, 1.0
# An edit may upset any other if its changes have this share of the variance of a game's value.
SWEEPING = 0.2
# The lead that a removal needs falls as pruning goes on, so in the end a rule has to show that it gains.
PRUNING_BARS = (1.5, 1.0, 0.5, 0.0, 0.0, -0.5, -0.5, -1.0, -1.0, -1.0)
# A removal with a lead below this is not tried again.
CLEARLY_WORSE = -3.5

Tallies = dict[Edit, Tally]


@dataclass(frozen=True)
class Inventor:
    evaluator: Evaluator
    vocabulary: Vocabulary
    random: Random
    spread: float  # the standard deviation of a game's value
    pass_price: float = 0  # in units of the objective

    def _cost(self, edit: Edit, tally: Tally) -> float:
        return PRICE * self.spread * edit.added_words + self.pass_price * tally.passes / max(tally.deals, 1)

    def _ranked(self, tallies: Tallies, bar: float, most: int | None = None) -> Tallies:
        passing = [edit for edit, tally in tallies.items() if tally.lead_over(self._cost(edit, tally)) > bar]
        passing.sort(key=lambda edit: self._cost(edit, tallies[edit]) - tallies[edit].mean())
        return {edit: tallies[edit] for edit in passing[:most]}

    def _race(self, rules: Rules, edits: Iterable[Edit], stages: Iterable[tuple[float, int]], games: float) -> Tallies:
        """Race the edits, and return the survivors, best first. Each stage has so many games in all."""
        tallies = dict.fromkeys(edits, Tally())
        for bar, most in stages:
            tried = self.evaluator.try_edits(rules, list(tallies), games)
            tallies = self._ranked({edit: tallies[edit].plus(tally) for edit, tally in tried.items()}, bar, most)
        return tallies

    def _allowed(self, edits: Iterable[Edit], rules: Rules, longest: int) -> Iterator[Edit]:
        for edit in edits:
            named = edit.removed, edit.inserted, edit.before
            is_clear_of_the_head = not any(rule and self.vocabulary.only_shows(rule) for rule in named)
            if is_clear_of_the_head and edit.fits(rules) and len(edit.applied(rules)) <= max(longest, len(rules)):
                yield edit

    def _adopt(self, rules: Rules, winners: Tallies, longest: int) -> tuple[Rules, list[Edit]]:
        """Apply the winning edits. Those that may owe their gain to the same games are returned, to race again."""
        edited_kinds: set[int] = set()
        waiting, is_upset = [], False
        for edit, tally in winners.items():
            is_sweeping = tally.squares > SWEEPING * self.spread**2 * tally.deals
            if is_upset or edit.action in edited_kinds or (is_sweeping and edited_kinds):
                waiting.append(edit)
            elif any(self._allowed([edit], rules, longest)):
                rules, is_upset = edit.applied(rules), is_sweeping
                edited_kinds.add(edit.action)
        return rules, list(self._allowed(waiting, rules, longest))

    def _short_cuts(self, rules: Rules, games: float) -> list[Edit]:
        """Propose edits that save passes. Beside a win, a saved pass is too small to show, so they are found apart."""
        if not self.pass_price:
            return []
        alternatives = self.evaluator.short_cuts(
            rules, min(MINING_SHARE * games, SHORT_CUT_GAMES), SPREAD_IN_PASSES / self.spread
        )
        return proposals.proposals(rules, alternatives, self.vocabulary, self.random)

    def improve(self, rules: Rules, games: float, longest: int, others: Iterable[Rules] = ()) -> Rules:
        """One round of edits. The `others` are lists to borrow rules from."""
        mined = proposals.proposals(
            rules, self.evaluator.alternatives(rules, MINING_SHARE * games), self.vocabulary, self.random
        )
        by_chance = islice(self.vocabulary.random_edits(rules, self.random), 10 * RACED)
        waits = islice(self._allowed(self.vocabulary.ways_to_wait(rules, self.random), rules, longest), RACED)
        edits = [*self._race(rules, waits, [WAITING_STAGE], min(WAITING_SHARE * games, MOST_WAITING_GAMES))]
        edits += islice(self._allowed(self._short_cuts(rules, games), rules, longest), SHORT_CUTS)
        edits += islice(self._allowed(proposals.borrowed(rules, others, self.random), rules, longest), BORROWED)
        edits += [*islice(self._allowed(mined, rules, longest), MINED), *self._allowed(by_chance, rules, longest)]
        winners = self._race(rules, list(dict.fromkeys(edits))[:RACED], STAGES, STAGE_SHARE * games)
        for _ in range(RECHECKS):
            rules, waiting = self._adopt(rules, winners, longest)
            winners = self._race(rules, waiting, [(RECHECK_BAR, RACED)], RECHECK_SHARE * games)
        return self._adopt(rules, winners, longest)[0]

    def shorten(self, rules: Rules, games: float, longest: int) -> Rules:
        """Drop the rule that is worth least, again and again."""
        steps = len(rules) - longest
        for _ in range(steps):
            stages = [(-np.inf, 6), (-np.inf, 3), (-np.inf, 1)]
            (cheapest,) = self._race(rules, list(map(Edit, rules)), stages, games / steps / len(stages))
            rules = cheapest.applied(rules)
        return rules

    def prune(self, rules: Rules, games: float, bars: Sequence[float] = PRUNING_BARS) -> Rules:
        """Drop the rules and conditions that do not show that they earn their price."""
        tallies: Tallies = defaultdict(Tally)

        def undecided() -> list[Edit]:
            removals = self.vocabulary.removals(rules)
            return [
                edit for edit in removals if tallies[edit].lead_over(self._cost(edit, tallies[edit])) > CLEARLY_WORSE
            ]

        for bar in bars:
            tried = self.evaluator.try_edits(rules, undecided(), games / len(bars))
            tallies |= {edit: tallies[edit].plus(tally) for edit, tally in tried.items()}
            for edit in self._ranked({edit: tallies[edit] for edit in tried}, bar):
                if tallies[edit].deals and edit.fits(rules):
                    rules = edit.applied(rules)
                    # Two rules of a kind may each be needless only because of the other.
                    tallies |= {other: Tally() for other in undecided() if other.action == edit.action}
        return rules
