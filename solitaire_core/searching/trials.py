"""The search loop: propose, race, record."""

import time
from bisect import insort
from collections.abc import Generator

import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from solitaire_core.experiments.pool import Pool
from solitaire_core.searching.asking import Asker, Proposal
from solitaire_core.searching.racing import Finisher, Race
from solitaire_core.searching.settings import Settings
from solitaire_core.searching.spaces import playing_key
from solitaire_core.searching.storage import Store
from solitaire_core.strategies.strategy import Strategy

_WAIT_SECONDS = 0.05


class Search:
    def __init__(self, settings: Settings, store: Store, pool: Pool) -> None:
        self.settings, self.store, self.race = settings, store, Race(settings, pool)
        self.study, self.asker = store.study, Asker(settings, is_resumed=not store.is_new)
        self.study.sampler = settings.new_sampler()
        self.trials: list[FrozenTrial] = []
        self.finishers: list[Finisher] = []  # the best first; on a tie, the shorter
        self.catch_up()

    def catch_up(self, asked_here: bool = False) -> None:
        with self.store.exclusive():
            for trial in self.store.new_trials():
                if "games" not in trial.user_attrs:  # added through Optuna by the user, and not raced
                    continue
                strategy = self.settings.parse(trial.user_attrs["strategy"])
                self.trials.append(trial)
                if not asked_here:
                    self.asker.learn(trial, strategy)
                if trial.state == TrialState.COMPLETE and trial.value is not None:
                    insort(self.finishers, Finisher(strategy, trial.value), key=self._rank)

    def _rank(self, finisher: Finisher) -> tuple[float, int]:
        return -self.settings.objective.sign * finisher.value, len(finisher.strategy.rules)

    def _claim(self) -> Proposal | None:
        """The next candidate. At the end of the budget it waits for others' trials, in case one of them dies."""
        while True:
            with self.store.exclusive():
                self.catch_up()
                claimed = self.store.others_claims()
                has_room = len(self.trials) + len(claimed) < self.settings.trials
                proposal = self.asker.propose(claimed) if has_room else None
                if proposal:
                    self.store.claim(playing_key(proposal.strategy))
                if proposal or not claimed:
                    return proposal
            time.sleep(_WAIT_SECONDS)

    def run(self) -> Generator[FrozenTrial]:
        """Until the budget or the space is used up, or `study.stop` is called. A trial is on disk when yielded."""
        is_raced = self.settings.sampler != "exhaustive"
        with self.store.taking_part():
            while not (self.study.is_stopped or self.asker.study.is_stopped) and (proposal := self._claim()):
                best = self.finishers[0] if self.finishers and is_raced else None
                trial = self.asker.tell(proposal, self.race.run(proposal.strategy, best))
                with self.store.exclusive():
                    self.catch_up()
                    self.study.add_trial(trial)
                    self.store.claim(None)
                    self.catch_up(asked_here=True)
                yield self.trials[-1]

    def finalists(self, count: int) -> list[Strategy]:
        """The leaders. The first trial always takes part."""
        first = self.settings.parse(self.trials[0].user_attrs["strategy"])
        return [first, *(finisher.strategy for finisher in self.finishers[:count])]

    def history(self) -> pd.DataFrame:
        rows = [
            (
                trial.number,
                trial.state == TrialState.COMPLETE,
                trial.user_attrs["games"],
                trial.value,
                trial.user_attrs["strategy"],
            )
            for trial in self.trials
        ]
        table, objective = (
            pd.DataFrame(rows, columns=["trial", "finished", "games", "value", "strategy"]),
            self.settings.objective,
        )
        is_a_start = table["strategy"].isin(list(map(str, self.asker.starts)))  # version 0.1 did not mark them
        handed = is_a_start | pd.Series(["handed" in trial.user_attrs for trial in self.trials])
        return table.assign(objective=objective.name, maximize=objective.higher_is_better, handed=handed)
