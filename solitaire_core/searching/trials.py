"""The search loop: propose, race, record."""

import time
from bisect import insort
from collections.abc import Iterator, Sequence
from datetime import datetime
from random import Random

import optuna
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from solitaire_core.searching import samplers
from solitaire_core.searching.racing import Race
from solitaire_core.searching.spaces import playing_key
from solitaire_core.searching.storage import Store
from solitaire_core.strategies.strategy import Strategy
from solitaire_core.study.spec import Spec

_WAIT_SECONDS = 0.05


class Search:
    def __init__(self, spec: Spec, store: Store, race: Race, starts: Sequence[Strategy]) -> None:
        self.spec, self.store, self.race = spec, store, race
        self.sampler = samplers.BY_NAME[spec.sampler](spec.space, starts, race.direction)
        self.distributions = samplers.distributions(spec.space)
        self.trials: list[FrozenTrial] = []
        self.finishers: list[tuple[Strategy, float]] = []  # the best first; on a tie, the shorter
        self.catch_up()

    def catch_up(self) -> None:
        with self.store.exclusive():
            for trial in self.store.new_trials():
                if "strategy" not in trial.user_attrs:  # added through Optuna by the user
                    continue
                strategy = self.spec.parse(trial.user_attrs["strategy"])
                self.trials.append(trial)
                self.sampler.learn(trial, strategy)
                if trial.state == TrialState.COMPLETE and trial.value is not None:
                    insort(self.finishers, (strategy, trial.value), key=self._rank)

    def _rank(self, finisher: tuple[Strategy, float]) -> tuple[float, int]:
        return -self.race.sign * finisher[1], len(finisher[0].rules)

    def _claim(self) -> Strategy | None:
        """The next candidate. At the end of the budget it waits for others' trials, in case one of them dies."""
        while True:
            with self.store.exclusive():
                self.catch_up()
                claimed = self.store.others_claims()
                number, candidate = len(self.trials) + len(claimed), None
                if number < self.spec.trials:
                    best = self.finishers[0][0] if self.finishers else None
                    candidate = self.sampler.propose(best, claimed, Random(f"{self.spec.seed} {number}"))
                if candidate:
                    self.store.claim(playing_key(candidate))
                if candidate or not claimed:
                    return candidate
            time.sleep(_WAIT_SECONDS)

    def _play(self, candidate: Strategy) -> FrozenTrial:
        started = datetime.now()
        is_raced = self.finishers and self.sampler.races
        best, best_value = self.finishers[0] if is_raced else (None, 0.0)
        estimates, finished = self.race.run(candidate, best, best_value)
        games = max(estimates)
        trial = optuna.trial.create_trial(
            state=TrialState.COMPLETE if finished else TrialState.PRUNED,
            value=estimates[games],
            params=self.spec.space.to_params(candidate),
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
        return table.assign(objective=self.spec.objective, maximize=self.race.sign > 0)
