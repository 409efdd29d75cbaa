"""The default search for an order: hill climbing by single moves, with games spent where they can change the choice.

Every single move of the current list has a tally of its gains. A trial plays the moves about which more deals would
tell most, and then makes each move that is clearly ahead. The other moves keep their tallies, so little is measured
twice. A trial records what it played, and the tallies follow from those records, so a search can resume.
"""

import math
from copy import copy
from functools import lru_cache

import numpy as np
import pandas as pd
from optuna.trial import FrozenTrial
from scipy import special

from solitaire_core.engine.deals import MOST_GAMES
from solitaire_core.engine.edits import MOST_EDITS
from solitaire_core.playing.batch import Batch
from solitaire_core.playing.edits import Rules
from solitaire_core.playing.workers import Pool
from solitaire_core.searching.journal import Store
from solitaire_core.searching.settings import SearchSettings
from solitaire_core.searching.single_moves import DEALS, GAIN, SQUARES, Move, play_edits, single_moves, values_by_score
from solitaire_core.searching.spaces import OrderSpace
from solitaire_core.searching.trials import Job, Search
from solitaire_core.strategies.strategy import Order, Strategy

# A move is made once it leads by this many standard errors. A false step costs little, since it is soon undone.
# A trial ends early at the second lead, since every deal after that would be played on a list that is about to go.
LEAD, CLEAR_LEAD = 2.0, 4.0
LAST_LEAD = 1.0  # At the end no more can be learned, so a move need only be likely to gain.
# Most moves lose, so the lead that makes a move most worth more deals is a little above nothing.
MOST_TELLING_LEAD = 0.7
# A move counts as having had this many deals more, and the moves that are raced together are this near in their claims.
FEWEST_DEALS, CLAIMS_WITHIN = 30, 6
RACES_A_TRIAL = 3
# A move that passes one rule more than another may play just like it. Once the two have had the same gains on so many
# deals that matter, only the shorter is played. If that one is made, the extra step is a move of its own, and cheap.
AGREEMENTS = 5
# After a move that gains more than this, as a share of the span of values, older tallies count for less in proportion.
LARGE_GAIN = 0.005


def _reverse(move: Move) -> Move:
    return frozenset((second, first) for first, second in move)


@lru_cache(maxsize=8)
def _one_step_apart(moves: tuple[Move, ...]) -> np.ndarray:
    """The places of pairs of moves, as two rows. The first of a pair passes one rule more than the second."""
    places = {move: place for place, move in enumerate(moves)}
    shortened = ((place, move - {step}) for move, place in places.items() for step in move)
    pairs = [(place, places[shorter]) for place, shorter in shortened if shorter in places]
    return np.array(sorted(pairs), int).reshape(-1, 2).T


class Tallies:
    """A list, and what each of its single moves has gained so far."""

    def __init__(self, space: OrderSpace, rules: Rules, values: np.ndarray) -> None:
        self.space, self.rules = space, rules
        self.edits = single_moves(space, rules)
        self.table = np.zeros((len(self.edits), 3))
        self.span = float(np.ptp(values)) or 1.0

    def copy(self) -> "Tallies":
        twin = copy(self)
        twin.table = self.table.copy()
        return twin

    @property
    def errors(self) -> np.ndarray:
        """The standard errors of the summed gains. One more deal that matters is imagined, so that none is 0."""
        return np.sqrt(self.table[:, SQUARES] + self.span**2)

    @property
    def leads(self) -> np.ndarray:
        return self.table[:, GAIN] / self.errors

    def stand_ins(self) -> np.ndarray:
        """For each move, the place of the move that is played for it, which is usually its own."""
        places = np.arange(len(self.edits))
        longer, shorter = _one_step_apart(tuple(self.edits))
        is_seen_enough = self.table[longer, SQUARES] >= AGREEMENTS * self.span**2
        agree = is_seen_enough & (self.table[longer] == self.table[shorter]).all(axis=1)
        for move, other in zip(longer[agree], shorter[agree], strict=True):
            places[move] = places[other]
        return places

    def count(self, race: np.ndarray) -> None:
        """Add a race, which has a row for each move that was played: its place, and its tally."""
        added = np.zeros_like(self.table)
        added[race[:, 0].astype(int)] = race[:, 1:]
        self.table += added[self.stand_ins()]

    def most_telling(self) -> np.ndarray:
        """The places of the moves to race next.

        A move's claim is the gain to be expected from knowing its true worth, set against the deals that it has had.
        """
        deals = self.table[:, DEALS] + FEWEST_DEALS
        distance = np.minimum(np.abs(self.leads - MOST_TELLING_LEAD), 7)  # Further out, the formula is all rounding.
        normal_loss = np.exp(-(distance**2) / 2) / math.sqrt(2 * math.pi) - distance * special.ndtr(-distance)
        claims = self.errors / deals * normal_loss / np.sqrt(deals)
        claims[self.stand_ins() != np.arange(len(claims))] = 0
        ranked = np.argsort(-claims, kind="stable")[:MOST_EDITS]
        return ranked[claims[ranked] > claims[ranked[0]] / CLAIMS_WITHIN]

    def make_the_leading_moves(self, lead: float = LEAD) -> None:
        while (is_ahead := self.leads > lead).any():
            sure_gains = (self.table[:, GAIN] - self.errors / 2) / np.maximum(self.table[:, DEALS], 1)
            self._make(int(np.where(is_ahead, sure_gains, -np.inf).argmax()))

    def _make(self, place: int) -> None:
        """Move on to a neighbour, and carry over the tallies that still say something of its own moves."""
        made, tally = list(self.edits)[place], self.table[place]
        changed = made | _reverse(made)
        weight = min(1, LARGE_GAIN * self.span * tally[DEALS] / tally[GAIN])
        old = dict(zip(self.edits, weight * self.table, strict=True))
        losers = {move - changed: each for move, each in old.items() if each[GAIN] <= 0 and move - changed}
        self.rules = self.edits[made].applied(self.rules)
        self.edits = single_moves(self.space, self.rules)
        self.table = np.zeros((len(self.edits), 3))
        for row, move in zip(self.table, self.edits, strict=True):
            if move == _reverse(made):
                row[:] = tally[DEALS], -tally[GAIN], tally[SQUARES]
            elif move in old:
                row[:] = old[move]
            elif move - changed in losers:  # It is an old move that now passes one rule more, or one fewer.
                row[:] = losers[move - changed] / 2


class Climb(Search):
    def __init__(self, settings: SearchSettings, store: Store, pool: Pool) -> None:
        assert isinstance(settings.space, OrderSpace)
        self.space = settings.space
        self.starts = [self.space.nearest(start) for start in settings.starts]
        self.values = values_by_score(settings.game, settings.judged_by)
        self.unplayed = Batch(settings.game, settings.deals("training", MOST_GAMES, skipped=10**9), pool, progress=None)
        self.games_a_trial = settings.race[-1] / 4
        self.current: FrozenTrial | None = None  # the trial whose list is being improved
        super().__init__(settings, store, pool)

    def _learn(self, trial: FrozenTrial, strategy: Strategy, ran_here: bool) -> None:
        super()._learn(trial, strategy, ran_here)
        sign = self.settings.judged_by.sign
        if "handed" in trial.user_attrs:
            if self.current and sign * trial.values[0] <= sign * self.current.values[0]:
                return
            self.tallies = Tallies(self.space, strategy.rules, self.values)
        else:
            for race in trial.user_attrs["races"]:
                self.tallies.count(np.array(race))
                self.unplayed = self.unplayed.part(int(race[0][1 + DEALS]), MOST_GAMES)
            self.tallies.make_the_leading_moves()
        self.current = trial

    def _job(self, claimed: set[str]) -> Job | None:
        """Each trial builds on the last, so processes that share the study take turns."""
        if claimed or (self.trials and self._is_spent()):
            return None
        if start := next((start for start in self.starts if start not in self.strategies), None):
            return Job("a start", lambda: self.valued_trial(start, 0, {"handed": True}))
        return Job("a climb", self._climb) if self.tallies.edits else None

    def _climb(self) -> FrozenTrial:
        tallies, unplayed = self.tallies.copy(), self.unplayed
        edits = list(tallies.edits.values())
        races: list[list[list[float]]] = []  # In each, a row for a move: its place, and its tally.
        spent = 0
        while spent < self.games_a_trial and (not races or tallies.leads.max() < CLEAR_LEAD):
            chosen = tallies.most_telling()
            affordable = self.games_a_trial / RACES_A_TRIAL / (1 + len(chosen) / 2)
            deals = math.ceil(min(np.median(tallies.table[chosen, DEALS]) + FEWEST_DEALS, affordable))
            raced, games = play_edits(
                unplayed.part(0, deals), tallies.rules, [edits[each] for each in chosen], self.values
            )
            tallies.count(race := np.column_stack([chosen, raced]))
            races.append(race.tolist())
            unplayed = unplayed.part(deals, MOST_GAMES)
            spent += games
        tallies.make_the_leading_moves()
        return self.valued_trial(Order(tallies.rules), spent, {"races": races})

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"trials": super().tables()["trials"].assign(rules=[len(each.rules) for each in self.strategies])}

    def finalists(self, count: int) -> list[Strategy]:
        """Each move was made for a measured gain, so only the last list meets the starts."""
        last = self.tallies.copy()
        last.make_the_leading_moves(LAST_LEAD)
        return [self.strategies[0], *self.starts, Order(last.rules)]
