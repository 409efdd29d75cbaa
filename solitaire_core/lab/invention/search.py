"""Invention as a study. A trial is one round of edits, and depends only on the seed and the trials before it."""

import math
from random import Random
from typing import Any

import numpy as np
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from solitaire_core.engine.deals import MOST_GAMES
from solitaire_core.engine.matching import MOST_RULES
from solitaire_core.errors import InputError, listed, number_between, whole_number
from solitaire_core.lab.invention.inventor import Evaluator, Inventor
from solitaire_core.lab.invention.proposals import Vocabulary
from solitaire_core.lab.invention.rounds import Round, attempts, leader, next_attempt, round_size
from solitaire_core.playing.batch import Batch
from solitaire_core.playing.edits import Rules
from solitaire_core.playing.workers import Pool
from solitaire_core.searching.journal import Store
from solitaire_core.searching.settings import SearchSettings, Settings
from solitaire_core.searching.spaces import OrderSpace
from solitaire_core.searching.stored import stored_identity
from solitaire_core.searching.trials import Job, Search
from solitaire_core.strategies.strategy import Order, Strategy

# A round has at most so many games, and never more than this share of the budget.
LARGEST_ROUND, ROUND_SHARE = 5_000_000, 0.08
# Tidying takes this share of each round's games, and the last pruning this share of the whole budget.
TIDYING_SHARE, PRUNING_SHARE = 0.1, 0.1
# With `max_rules`, a list grows until the first share of the budget is spent, and is cut to length by the second.
GROWING_UNTIL, FITTING_BY = 0.35, 0.65
SPARE_RULES = 2  # Within a round, a list may be this much too long.
# A list of up to this many rules is improved after each cut. A longer one loses too little for that to pay.
LONGEST_MENDED = 16
MOST_INVENTED_RULES = MOST_RULES - SPARE_RULES
BUDGET_FOR_ATTEMPTS = 25_000_000
MOST_TRAINING_DEALS = 20_000  # No more are needed, since they only chart the progress.


def refuse_details(settings: Settings) -> None:
    if settings.judged_by.needs_details:
        raise InputError(
            f"Invention, and the section lengths, can use only a function of won and score. {settings.judged_by.name} "
            "needs other columns, so search among given rules instead."
        )


def inventor_for(settings: SearchSettings, pool: Pool, use: str, skipped: int, spread: float) -> Inventor:
    """An inventor that plays the deals of this use, after the first `skipped`.

    `spread` is the standard deviation of a game's value.
    """
    game, deals = settings.game, settings.deals(use, MOST_GAMES, skipped=10**9 + skipped)
    assert game.language
    optional = settings.space.optional if isinstance(settings.space, OrderSpace) else ()
    vocabulary = Vocabulary(game.language, settings.memory, ())
    vocabulary = Vocabulary(game.language, settings.memory, vocabulary.spelt_out(optional))
    evaluator = Evaluator(game, settings.judged_by, deals, pool)
    return Inventor(evaluator, vocabulary, Random(f"{settings.seed} {use} {skipped}"), spread, settings.pass_price)


def shorter_lists(given: Settings, pool: Pool, rules: Rules, deals: int) -> list[Rules]:
    """The list, and then one of each length below, for as long as they win any of so many deals."""
    settings = (
        given
        if isinstance(given, SearchSettings)
        else SearchSettings(given.game, seed=given.seed, objective=given.objective)
    )
    batch = Batch(settings.game, settings.deals("explanation", min(deals, settings.race[-1])), pool, None)

    def scores(rules: Rules) -> np.ndarray:
        return batch.scores([Order(rules)])[0]

    spread = settings.game.values(settings.judged_by, scores(rules)).std()
    inventor, lists = inventor_for(settings, pool, "explanation", 0, float(spread)), [rules]
    while len(rules) > 1 and settings.game.is_won(scores(rules)).any():
        rules = inventor.shorten(rules, deals, len(rules) - 1)
        if settings.invent and len(rules) <= LONGEST_MENDED:
            rules = inventor.improve(rules, 2 * deals, len(rules))
        lists.append(rules)
    return lists


class Invention(Search):
    @staticmethod
    def complete(settings: SearchSettings) -> None:
        """Check the settings of a search that invents, and fill in the defaults that differ from another search's."""
        game = settings.game
        if not game.language:
            raise InputError(f"{game.title} is played by weights, so there are no rules to invent.")
        if listed(settings.first) or listed(settings.last):
            raise InputError("With invent, no rule is pinned first or last. Give the list to begin with as start.")
        if settings.cold:
            raise InputError("Invention improves a list that can already play. Leave cold out.")
        if settings.sampler not in (None, "local"):
            raise InputError("With invent, the search makes its own proposals. Leave sampler out.")
        refuse_details(settings)
        if settings.max_rules is not None:
            settings.max_rules = whole_number("max_rules", settings.max_rules, 1, MOST_INVENTED_RULES)
        if settings.pass_price != 0:
            settings.pass_price = number_between("pass_price", settings.pass_price, 0, 1, example=0.001)
            has_begun_so = settings.folder and stored_identity(settings.folder).get("pass_price")
            if game.most_passes == 1 and not has_begun_so:
                raise InputError(
                    f"pass_price has no effect in {game}, which has one pass through the deck. Leave it out."
                )
        if not settings.trials and not settings.games:
            settings.games = game.invention_games
        settings.race = (min(settings.race[-1], MOST_TRAINING_DEALS),)
        settings.sections = list(dict.fromkeys([*settings.sections, "discoveries"]))

    @staticmethod
    def identity(settings: SearchSettings) -> dict[str, object]:
        price = {"pass_price": settings.pass_price} if settings.pass_price else {}
        return {"invent": True, "max_rules": settings.max_rules, "memory": settings.memory, **price}

    def __init__(self, settings: SearchSettings, store: Store, pool: Pool) -> None:
        self.longest = settings.max_rules or MOST_INVENTED_RULES
        self.budget = [settings.games, settings.trials]
        self.rounds: list[Round] = []
        source, *others = settings.starts
        self.starts = [settings.space.nearest(source), *(Order(start.rules) for start in others)]
        super().__init__(settings, store, pool)

    def _learn(self, trial: FrozenTrial, strategy: Strategy, ran_here: bool) -> None:
        super()._learn(trial, strategy, ran_here)
        marks, merit = trial.user_attrs, self.settings.judged_by.sign * trial.values[0]
        self.rounds.append(Round(strategy.rules, merit, marks["games"], "handed" in marks, marks.get("attempt")))

    def _job(self, claimed: set[str]) -> Job | None:
        """Each round builds on the last, so processes that share the study take turns."""
        if claimed:
            return None
        if self.rounds:
            is_pruned = self.trials[-1].user_attrs.get("budget") == self.budget
            if (is_pruned or self._is_spent()) and len(leader(self.rounds).rules) <= self.longest:
                return None
        return Job("a round", self._round)

    def _allowed_length(self, progress: float) -> int:
        """A list grows well past `max_rules` and is cut back, which finds better ones than growing within it."""
        still_to_cut = np.clip((FITTING_BY - progress) / (FITTING_BY - GROWING_UNTIL), 0, 1)
        return min(self.longest + math.ceil(1.5 * self.longest * still_to_cut), MOST_INVENTED_RULES)

    def _round(self) -> FrozenTrial:
        """Play the next start, or else improve the leader, or at the end of the budget prune it."""
        if start := next((start for start in self.starts if start not in self.strategies), None):
            return self._trial(start, 0, {"handed": True})
        settings = self.settings
        budget = settings.games or math.inf
        trials = settings.trials or math.inf
        is_the_end = self._is_spent() or len(self.trials) + 1 >= trials
        makes_attempts = BUDGET_FOR_ATTEMPTS <= budget < math.inf and not settings.max_rules and not is_the_end
        attempt = next_attempt(self.rounds) if makes_attempts else None

        spread = self.trials[-1].user_attrs["spread"]
        inventor = inventor_for(settings, self.pool, "training", self.games_played, spread)
        rules = inventor.vocabulary.spelt_out(leader(self.rounds, attempt).rules)
        games = min(round_size(self.rounds, attempt), LARGEST_ROUND, ROUND_SHARE * budget)
        left = budget - self.games_played - settings.race[-1]
        if left - 1.5 * games < PRUNING_SHARE * budget:
            return self._prune(inventor, rules, max(0.99 * left, games / 4))
        if is_the_end:
            return self._prune(inventor, rules, games)

        allowed = self._allowed_length(max(self.games_played / budget, len(self.trials) / trials))
        lists_to_borrow_from = [each[-1].rules for each in attempts(self.rounds)] if attempt is None else []
        rules = inventor.improve(rules, games, allowed + SPARE_RULES, lists_to_borrow_from)
        rules = inventor.prune(rules, TIDYING_SHARE * games, bars=[1.5, 1.0])
        rules = inventor.shorten(rules, 2 * TIDYING_SHARE * games, allowed)
        marks: dict[str, object] = {} if attempt is None else {"attempt": attempt}
        return self._trial(Order(rules), inventor.evaluator.games_played, marks)

    def _prune(self, inventor: Inventor, rules: Rules, games: float) -> FrozenTrial:
        """The last round. It is marked with the budget, so that only a larger one searches on."""
        if len(rules) > self.longest:
            rules = inventor.prune(rules, games / 4, [1.5] * 8)
            rules = inventor.shorten(rules, games / 4, self.longest)
        rules = inventor.prune(rules, games - inventor.evaluator.games_played)
        return self._trial(Order(rules), inventor.evaluator.games_played, {"budget": self.budget})

    def _trial(self, strategy: Strategy, games: int, marks: dict[str, object]) -> FrozenTrial:
        """A list that is still too long counts as pruned."""
        trial = self.valued_trial(strategy, games, marks)
        trial.state = TrialState.COMPLETE if len(strategy.rules) <= self.longest else TrialState.PRUNED
        return trial

    def finalists(self, count: int) -> list[Strategy]:
        """Earlier lists were not pruned, so only the last one meets the starts."""
        lists = (self.strategies[0], *self.starts, Order(leader(self.rounds).rules))
        return [each for each in lists if len(each.rules) <= self.longest]

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"sampler": "invention"}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"trials": super().tables()["trials"].assign(rules=[len(each.rules) for each in self.rounds])}
