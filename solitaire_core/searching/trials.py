"""The search loop: claim some work, do it, and record it as a trial."""

import math
import time
from abc import ABC, abstractmethod
from bisect import insort
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import optuna
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from solitaire_core.errors import InputError, other_out
from solitaire_core.playing.batch import Batch
from solitaire_core.playing.workers import Pool
from solitaire_core.searching.journal import Store
from solitaire_core.searching.racing import Asker, Finisher, Race, new_sampler
from solitaire_core.searching.samplers import NONE_FEASIBLE, centre_of, distributions, is_feasible, sampler_name
from solitaire_core.searching.settings import EVOLUTION, SearchSettings
from solitaire_core.searching.spaces import OrderSpace, playing_key
from solitaire_core.stats.intervals import CONFIDENCE, wilson, z_for
from solitaire_core.stats.objectives import Objective
from solitaire_core.strategies.strategy import Order, Strategy

_TRIALS_BETWEEN_CENTRES = 20  # An evolution's finalists are where it stood at the end, and so many trials apart.
_WAIT_SECONDS = 0.05
_MOST_COMPARED, _DEALS_TO_COMPARE = 400, 20_000


def _interval(trial: FrozenTrial, deals: int, objective: Objective) -> dict[str, float]:
    """A trial that version 0.3 stored has no spread, so only a win rate gets limits there."""
    value = math.nan if trial.value is None else trial.value
    if objective.is_a_share and trial.value is not None:
        low, high = wilson(round(min(max(value, 0), 1) * deals), deals)
    else:
        half = z_for(CONFIDENCE) * (trial.user_attrs.get("spread") or math.nan) / math.sqrt(deals)
        low = value - half
        high = value + half
    return {"ci_low": min(low, value), "ci_high": max(high, value), "deals": deals}


class Job(NamedTuple):
    key: str  # Other processes see this, and do not take the same job.
    run: Callable[[], FrozenTrial]


def playing_differently(batch: Batch, strategies: Iterable[Strategy]) -> Iterator[Strategy]:
    """The strategies, but for those that score exactly as an earlier one does on many deals."""
    seen = set()
    for strategy in islice(strategies, _MOST_COMPARED):
        if (scores := batch.part(0, _DEALS_TO_COMPARE).scores([strategy]).tobytes()) not in seen:
            seen.add(scores)
            yield strategy


class Search(ABC):
    starts: list[Strategy]  # The strategies that the search was given to start from.

    def __init__(self, settings: SearchSettings, store: Store, pool: Pool) -> None:
        self.settings, self.store, self.study, self.pool = settings, store, store.study, pool
        self.trials: list[FrozenTrial] = []
        self.strategies: list[Strategy] = []  # Each trial's strategy.
        self.games_played = 0
        self.best_value = math.nan  # of the feasible trials that played all the training deals
        self.deals = {"training": settings.deals("training", settings.training_games)}
        self.training = Batch(settings.game, self.deals["training"], pool, progress=None)
        self.fingerprints = list(Order(settings.space.rules).fingerprints.values())  # The journal vouches for these.
        self.mentioned = [Order(settings.space.rules), *self.starts]  # The report tells their rules in words.
        self.catch_up()

    @abstractmethod
    def _job(self, claimed: set[str]) -> Job | None:
        """The next one, beside those that other processes have claimed."""

    @abstractmethod
    def finalists(self, count: int) -> list[Strategy]: ...

    def _learn(self, trial: FrozenTrial, strategy: Strategy, ran_here: bool) -> None:
        self.trials.append(trial)
        self.strategies.append(strategy)
        self.games_played += trial.user_attrs["games"]
        if trial.value is not None and is_feasible(trial) and self._valued_on(trial) == self.settings.training_games:
            better = np.fmax if self.settings.judged_by.higher_is_better else np.fmin
            self.best_value = better(self.best_value, trial.value)

    def catch_up(self, ran_here: bool = False) -> None:
        with self.store.exclusive():
            for trial in self.store.new_trials():
                # A trial that the user added through Optuna was not played, and has no count.
                if "games" in trial.user_attrs:
                    self._learn(trial, self.settings.parse(trial.user_attrs["strategy"]), ran_here)

    def valued_trial(self, strategy: Strategy, games: int, marks: dict[str, object]) -> FrozenTrial:
        """The trial of a search that spent `games` to reach this list. The list then plays the training deals."""
        if self.strategies[-1:] == [strategy] and games:
            value, spread = self.trials[-1].values[0], self.trials[-1].user_attrs["spread"]
        else:
            values = self.training.values(strategy, self.settings.judged_by)
            value = float(values.mean())
            spread = float(values.std())
            games += len(values)
        space = OrderSpace(strategy.rules) if self.settings.invent else self.settings.space
        return optuna.trial.create_trial(
            value=value,
            params=space.to_params(strategy),
            distributions=distributions(space),
            user_attrs={"strategy": str(strategy), "games": games, "spread": spread, **marks},
        )

    def _valued_on(self, trial: FrozenTrial) -> int:
        """The number of deals on which a trial's value rests."""
        return max(trial.intermediate_values, default=self.settings.training_games)

    def check_stored_trials(self) -> None:
        """Play the first and the last finished trial again, and refuse to go on if a value has changed.

        A user's Python may read anything, so no fingerprint can show that it still means the same.
        """
        settings = self.settings
        finished = [place for place, trial in enumerate(self.trials) if trial.state == TrialState.COMPLETE]
        for place in {*finished[:1], *finished[-1:]}:
            stored = self.trials[place].values[0]
            now = float(self.training.values(self.strategies[place], settings.judged_by).mean())
            if not math.isclose(stored, now, rel_tol=1e-9, abs_tol=1e-12):
                raise InputError(
                    f"The study in {self.store.folder} cannot be resumed: trial {self.trials[place].number} had the "
                    f"value {stored:.9g}, and now gives {now:.9g}. Your objective or rule, or something that it "
                    f"reads, has changed. Change that back, or start afresh in {other_out()}."
                )

    def _is_spent(self, under_way: int = 0) -> bool:
        trials = self.settings.trials or math.inf
        games = self.settings.games or math.inf
        return self.study.is_stopped or len(self.trials) + under_way >= trials or self.games_played >= games

    def _claim(self) -> Job | None:
        """At the end of the budget it waits for others' trials, in case one of them dies."""
        while True:
            with self.store.exclusive():
                self.catch_up()
                job = self._job(claimed := self.store.others_claims())
                if job:
                    self.store.claim(job.key)
                if job or not claimed:
                    return job
            time.sleep(_WAIT_SECONDS)

    def run(self) -> Generator[FrozenTrial]:
        """Until the budget or the space is used up, or `study.stop` is called. A trial is on disk when yielded."""
        with self.store.taking_part():
            while job := self._claim():
                trial = job.run()
                with self.store.exclusive():
                    self.catch_up()
                    self.study.add_trial(trial)
                    self.store.claim(None)
                    self.catch_up(ran_here=True)
                yield self.trials[-1]

    def also_asked(self) -> list[object]:
        """What else makes a test a new one: starts that were handed in after the last trial, and so never validated."""
        late = [str(start) for start in self.starts if start not in self.strategies]
        return [late] if late else []

    def facts(self) -> dict[str, Any]:
        settings = self.settings
        budget = {"trials": settings.trials, "games": settings.games} if settings.games else None
        return {"sampler": sampler_name(settings.sampler or ""), "budget": budget}

    def tables(self) -> dict[str, pd.DataFrame]:
        objective, starts = self.settings.judged_by, set(map(str, self.starts))
        rows = [
            {
                "trial": trial.number,
                "finished": trial.state == TrialState.COMPLETE,
                "games": trial.user_attrs["games"],
                "value": trial.value,
                **_interval(trial, self._valued_on(trial), objective),
                "strategy": trial.user_attrs["strategy"],
                "objective": objective.name,
                "maximize": objective.higher_is_better,
                "handed": "handed" in trial.user_attrs or trial.user_attrs["strategy"] in starts,
            }
            for trial in self.trials
        ]
        return {"trials": pd.DataFrame(rows)}


class Sampling(Search):
    """An Optuna sampler proposes each strategy, which races against the best so far."""

    def __init__(self, settings: SearchSettings, store: Store, pool: Pool) -> None:
        self.race = Race(settings, pool)
        self.asker = Asker(settings, store)
        self.starts, store.study.sampler = self.asker.starts, new_sampler(settings)
        self.finishers: list[Finisher] = []  # The best comes first, and of two equals the shorter.
        super().__init__(settings, store, pool)

    def _learn(self, trial: FrozenTrial, strategy: Strategy, ran_here: bool) -> None:
        super()._learn(trial, strategy, ran_here)
        if not ran_here:
            self.asker.learn(trial, strategy)
        if trial.state == TrialState.COMPLETE and trial.value is not None and is_feasible(trial):
            insort(self.finishers, Finisher(strategy, trial.value), key=self._rank)

    def _rank(self, finisher: Finisher) -> tuple[float, int]:
        return -self.settings.judged_by.sign * finisher.value, len(finisher.strategy.rules)

    def _job(self, claimed: set[str]) -> Job | None:
        if self._is_spent(len(claimed)) or self.asker.study.is_stopped or not (proposal := self.asker.propose(claimed)):
            return None
        best = self.finishers[0] if self.finishers and self.settings.sampler != "exhaustive" else None
        return Job(
            playing_key(proposal.strategy), lambda: self.asker.tell(proposal, self.race.run(proposal.strategy, best))
        )

    def finalists(self, count: int) -> list[Strategy]:
        """The leaders, after the starts. A race is short enough to drop a good start by bad luck."""
        if not self.finishers:
            raise InputError(NONE_FEASIBLE)
        barred = [
            strategy for trial, strategy in zip(self.trials, self.strategies, strict=True) if not is_feasible(trial)
        ]
        starts = [start for start in (self.strategies[0], *self.starts) if start not in barred]
        if self.settings.sampler == EVOLUTION:
            ends = range(len(self.trials), 0, -_TRIALS_BETWEEN_CENTRES)[:count]
            return [*starts, *(centre_of(self.settings.space, self.trials[:end], self.study.direction) for end in ends)]
        leaders = playing_differently(self.training, [finisher.strategy for finisher in self.finishers])
        return [*starts, *islice(leaders, count)]

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | ({"ranking": self._ranking()} if self.settings.sampler == "exhaustive" else {})

    def _ranking(self) -> pd.DataFrame:
        """Every order that has been played, itself or by one that plays alike."""
        values = {playing_key(strategy): value for strategy, value in self.finishers}
        keys = {str(order): playing_key(order) for order in self.settings.space.everything()}
        rows = [(order, key, values[key]) for order, key in keys.items() if key in values]
        table = pd.DataFrame(rows, columns=["strategy", "plays_as", "value"])
        table.insert(0, "rank", (-self.settings.judged_by.sign * table["value"]).rank(method="min").astype(int))
        return table.sort_values("rank", kind="stable", ignore_index=True).assign(all_orders=len(keys))
