"""One trial of a search: an Optuna sampler proposes a strategy, which races against the best so far."""

import math
from copy import copy
from random import Random
from typing import NamedTuple

import numpy as np
import optuna
from optuna.trial import FrozenTrial, TrialState

from solitaire_core.playing.batch import Batch
from solitaire_core.playing.workers import Pool
from solitaire_core.searching.journal import StoppableStudy, Store, quiet_optuna
from solitaire_core.searching.samplers import SAMPLERS, SpaceSampler, distributions, neighbours
from solitaire_core.searching.settings import SearchSettings
from solitaire_core.searching.spaces import playing_key
from solitaire_core.strategies.strategy import Strategy

# The lead, in standard errors, that a candidate needs after the first stage and before the last.
FIRST_BAR, LAST_BAR = 0.01, 0.75


class Finisher(NamedTuple):
    strategy: Strategy
    value: float  # The objective's value on all the training deals.


class Raced(NamedTuple):
    estimates: dict[int, float]  # The objective's estimates, by the number of deals played.
    finished: bool
    spread: float  # the standard deviation of a game's value


class Race:
    def __init__(self, settings: SearchSettings, pool: Pool) -> None:
        self.stages, self.objective = settings.race, settings.judged_by
        self.training = Batch(settings.game, settings.deals("training", self.stages[-1]), pool, progress=None)
        # Each deal's value is kept only for the best strategy and the last to finish.
        self._values: dict[Strategy, np.ndarray] = {}

    def _play_on(self, strategy: Strategy, so_far: np.ndarray, games: int) -> np.ndarray:
        return np.append(so_far, self.training.part(len(so_far), games).values(strategy, self.objective))

    def run(self, candidate: Strategy, best: Finisher | None) -> Raced:
        """With no `best`, the candidate plays all the deals."""
        *early_stages, games = self.stages
        values, estimates = np.empty(0, dtype=np.int8), {}
        if best:
            held = self._values.get(best.strategy)
            to_beat = self._play_on(best.strategy, values, games) if held is None else held
            self._values = {best.strategy: to_beat}
            for stage, bar in zip(early_stages, np.linspace(FIRST_BAR, LAST_BAR, len(early_stages)), strict=True):
                values = self._play_on(candidate, values, stage)
                gaps = (values - to_beat[:stage]).astype(float)
                gap = float(gaps.sum())
                spread = math.sqrt(np.square(gaps).sum())
                estimates[stage] = best.value + gap / stage
                # Many orders play alike. One that does is worth finishing only if it is shorter.
                is_alike = not spread and stage > early_stages[0] and len(candidate.rules) >= len(best.strategy.rules)
                if is_alike or self.objective.sign * gap < bar * spread:
                    return Raced(estimates, False, float(values.std()))
        else:
            self._values = {}
        self._values[candidate] = values = self._play_on(candidate, values, games)
        return Raced(estimates | {games: float(values.mean())}, True, float(values.std()))


_PLACES = "sampler's places"
_ASKS = 3  # A sampler that repeats itself is asked this many times, and then its proposal is changed a little.


class Proposal(NamedTuple):
    strategy: Strategy
    trial: optuna.Trial


def new_sampler(settings: SearchSettings) -> optuna.samplers.BaseSampler:
    if isinstance(settings.sampler, str):
        return SAMPLERS[settings.sampler](settings.space, settings.starts[0], settings.seed)
    assert settings.sampler
    return settings.sampler


class Asker:
    def __init__(self, settings: SearchSettings, store: Store) -> None:
        self._store = store
        self.space, self.seed, self.sampler = settings.space, settings.seed, new_sampler(settings)
        self.starts = [self.space.nearest(start) for start in settings.starts]
        if not store.is_new:
            self.sampler.reseed_rng()  # From its seed, the sampler would propose the finished trials again.
        # Most trials are dropped early, and a sampler that ignores pruned trials would learn nothing from them.
        self._reads_pruned = isinstance(self.sampler, SpaceSampler | optuna.samplers.TPESampler)
        with quiet_optuna():
            self._storage = storage = optuna.storages.InMemoryStorage()
            name = optuna.create_study(storage=storage, direction=settings.judged_by.direction).study_name
        self.study = StoppableStudy(name, storage, self.sampler)
        self._tried = set[str]()

    def learn(self, trial: FrozenTrial, strategy: Strategy) -> None:
        """A trial from the journal that was not asked for here."""
        self._tried.add(playing_key(strategy))
        trial = copy(trial)
        trial.state = trial.state if self._reads_pruned else TrialState.COMPLETE
        self.study.add_trial(trial)

    def _ask(self, fixed: Strategy | None = None) -> Proposal:
        if fixed:
            self.study.enqueue_trial(self.space.to_params(fixed))
        # A sampler that follows a sequence, as QMCSampler does, keeps its place among the study's system attributes.
        # Those of the copy in memory would be lost when the search stops, so the journal holds them too.
        study_id = self._storage.get_study_id_from_name(self.study.study_name)
        places = self._store.get(_PLACES) or {}
        for key, place in places.items():
            self._storage.set_study_system_attr(study_id, key, place)
        trial = self.study.ask(distributions(self.space))
        reached = {key: at for key, at in self._storage.get_study_system_attrs(study_id).items() if isinstance(at, int)}
        if reached != places:
            self._store.put(_PLACES, reached)
        return Proposal(self.space.from_params(trial.params), trial)

    def propose(self, claimed: set[str]) -> Proposal | None:
        """A strategy that nobody has tried or is trying, or None if none can be found."""

        def is_new(strategy: Strategy) -> bool:
            return (key := playing_key(strategy)) not in self._tried and key not in claimed

        if start := next(filter(is_new, self.starts), None):
            return self._ask(start)
        if isinstance(self.sampler, SpaceSampler):
            self.sampler.elsewhere = claimed
        for _ in range(_ASKS):
            try:
                proposal = self._ask()
            except optuna.TrialPruned:
                return None
            if is_new(proposal.strategy):
                return proposal
            with quiet_optuna():
                self.study.tell(proposal.trial, state=TrialState.FAIL)
        near = neighbours(self.space, proposal.strategy, Random(f"{self.seed} {proposal.trial.number}"))
        return self._ask(nudged) if (nudged := next(filter(is_new, near), None)) else None

    def tell(self, proposal: Proposal, raced: Raced) -> FrozenTrial:
        """The finished trial, as the journal is to hold it."""
        self._tried.add(playing_key(proposal.strategy))
        trial, games = proposal.trial, max(raced.estimates)
        for step, estimate in raced.estimates.items():
            trial.report(estimate, step)
        trial.set_user_attr("strategy", str(proposal.strategy))
        trial.set_user_attr("games", games)
        trial.set_user_attr("spread", raced.spread)
        if proposal.strategy in self.starts:
            trial.set_user_attr("handed", True)
        with quiet_optuna():
            if raced.finished or not self._reads_pruned:
                finished = copy(self.study.tell(trial, raced.estimates[games]))
            else:
                finished = copy(self.study.tell(trial, state=TrialState.PRUNED))
        finished.state = TrialState.COMPLETE if raced.finished else TrialState.PRUNED
        finished.system_attrs = {key: value for key, value in finished.system_attrs.items() if key != "fixed_params"}
        return finished
