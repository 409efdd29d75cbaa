"""The search loop: propose, race, record."""

import time
from bisect import insort
from collections.abc import Iterator
from datetime import datetime
from random import Random

import optuna
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from solitaire_core.experiments.pool import Pool
from solitaire_core.searching import samplers
from solitaire_core.searching.racing import Finisher, Race
from solitaire_core.searching.settings import Settings
from solitaire_core.searching.spaces import playing_key
from solitaire_core.searching.storage import Store
from solitaire_core.strategies.strategy import Strategy

_WAIT_SECONDS = 0.05


class Search:
    def __init__(self, settings: Settings, store: Store, pool: Pool) -> None:
        self.settings, self.store, self.race = settings, store, Race(settings, pool)
        self.sampler = samplers.SAMPLERS[settings.sampler](
            settings.space, settings.starts, settings.objective.direction
        )
        self.distributions = samplers.distributions(settings.space)
        self.trials: list[FrozenTrial] = []
        self.finishers: list[Finisher] = []  # the best first; on a tie, the shorter
        self.catch_up()

    def catch_up(self) -> None:
        with self.store.exclusive():
            for trial in self.store.new_trials():
                if "strategy" not in trial.user_attrs:  # added through Optuna by the user
                    continue
                strategy = self.settings.parse(trial.user_attrs["strategy"])
                self.trials.append(trial)
                self.sampler.learn(trial, strategy)
                if trial.state == TrialState.COMPLETE and trial.value is not None:
                    insort(self.finishers, Finisher(strategy, trial.value), key=self._rank)

    def _rank(self, finisher: Finisher) -> tuple[float, int]:
        return -self.settings.objective.sign * finisher.value, len(finisher.strategy.rules)

    def _claim(self) -> Strategy | None:
        """The next candidate. At the end of the budget it waits for others' trials, in case one of them dies."""
        while True:
            with self.store.exclusive():
                self.catch_up()
                claimed = self.store.others_claims()
                number, candidate = len(self.trials) + len(claimed), None
                if number < self.settings.trials:
                    best = self.finishers[0].strategy if self.finishers else None
                    candidate = self.sampler.propose(best, claimed, Random(f"{self.settings.seed} {number}"))
                if candidate:
                    self.store.claim(playing_key(candidate))
                if candidate or not claimed:
                    return candidate
            time.sleep(_WAIT_SECONDS)

    def _play(self, candidate: Strategy) -> FrozenTrial:
        started = datetime.now()
        is_raced = self.finishers and self.sampler.races
        estimates, finished = self.race.run(candidate, self.finishers[0] if is_raced else None)
        games = max(estimates)
        trial = optuna.trial.create_trial(
            state=TrialState.COMPLETE if finished else TrialState.PRUNED,
            value=estimates[games],
            params=self.settings.space.to_params(candidate),
            distributions=self.distributions,
            intermediate_values=estimates,
            user_attrs={"strategy": str(candidate), "games": games},
        )
        trial.datetime_start = started
        return trial

    def run(self) -> Iterator[FrozenTrial]:
        """Play until the budget or the space is used up, yielding each trial once it is on disk."""
        with self.store.taking_part():
            while candidate := self._claim():
                trial = self._play(candidate)
                with self.store.exclusive():
                    self.store.study.add_trial(trial)
                    self.store.claim(None)
                    self.catch_up()
                yield trial

    def history(self) -> pd.DataFrame:
        rows = [
            (trial.number, trial.state == TrialState.COMPLETE, attrs["games"], trial.value, attrs["strategy"])
            for trial, attrs in ((trial, trial.user_attrs) for trial in self.trials)
        ]
        table = pd.DataFrame(rows, columns=["trial", "finished", "games", "value", "strategy"])
        return table.assign(objective=self.settings.objective.name, maximize=self.settings.objective.higher_is_better)
