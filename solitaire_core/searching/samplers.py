"""Optuna samplers that know a space of strategies, and so repeat none.

A proposal depends only on the seed and the trials so far, so a search repeats however often it is stopped.
"""

import threading
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from random import Random
from statistics import fmean
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from solitaire_core.searching.mending import Mender
from solitaire_core.searching.spaces import Space, playing_key
from solitaire_core.strategies.strategy import Strategy

Distributions = dict[str, BaseDistribution]
SECOND_STEP = 0.7  # the share of the local sampler's proposals that change two things
# A study with n_jobs asks from many threads. A sampler that held this lock could not be pickled.
_proposing = threading.Lock()
NONE_FEASIBLE = "No complete trial keeps to the constraints of this study. Run more trials, or loosen them."
_RECENT, _STEP, _STEP_HALVED_AFTER = 18, 0.3, 150  # in trials, as a share of a weight's scale, and in trials
_TRIES = 2000  # After this many repeats in a row, a space counts as used up.


def distributions(space: Space) -> Distributions:
    return {name: FloatDistribution(low, high) for name, (low, high) in space.ranges().items()}


def sampler_name(sampler: str | BaseSampler) -> str:
    return sampler if isinstance(sampler, str) else type(sampler).__name__.removesuffix("Sampler")


def is_feasible(trial: FrozenTrial) -> bool:
    """Whether it keeps to the user's constraints, which Optuna holds as numbers that must not pass 0."""
    return all(excess <= 0 for excess in trial.constraints.values())


def neighbours(space: Space, strategy: Strategy, random: Random) -> Iterator[Strategy]:
    """One or two changes away at first, and further as the near ones run out."""
    for repeats in range(_TRIES):
        yield space.neighbour(strategy, random, 1 + (random.random() < SECOND_STEP) + repeats // 20)


def _stop(study: Study) -> None:
    with suppress(RuntimeError):  # Outside `optimize`, there is nothing to stop.
        study.stop()


class SpaceSampler(BaseSampler):
    """A sampler that proposes whole strategies, and none twice. Its first is `home`, the one to start from.

    In a study with several objectives, it follows the first.
    """

    def __init__(self, space: Space, home: Strategy, seed: int, mended: Mender | None = None) -> None:
        self.space, self.home, self.seed, self.mended = space, space.nearest(home), seed, mended
        self.elsewhere: set[str] = set()  # what other processes are trying
        self._for_other_parameters = optuna.samplers.RandomSampler(seed % 2**32)
        self._begin("")

    def _begin(self, study_name: str) -> None:
        self._study_name = study_name
        self._tried: set[str] = set()
        self._learnt: set[int] = set()
        self._under_way: dict[int, str] = {}  # what unfinished trials are playing, by their numbers
        self._best: tuple[float, int, int, Strategy] | None = None
        self._latest = self.home  # the last strategy that was played to the end
        self._first_unfinished = 0

    @abstractmethod
    def _suggestions(self, study: Study, trial: FrozenTrial, random: Random) -> Iterator[Strategy]: ...

    def _learn(self, study: Study) -> None:
        """Each trial is read once, so that a proposal costs no more in a long study."""
        if study.study_name != self._study_name:
            self._begin(study.study_name)
        sign = -1 if study.directions[0] == StudyDirection.MAXIMIZE else 1
        # Under HyperbandPruner, a sampler is handed a subclass whose own method hides the other brackets' trials.
        for trial in Study.get_trials(study, deepcopy=False)[self._first_unfinished :]:
            if not trial.state.is_finished():
                params = trial.system_attrs.get("fixed_params", {}) | trial.params
                if self.space.ranges().keys() <= params.keys():
                    self._under_way[trial.number] = playing_key(self.space.from_params(params))
            elif trial.number not in self._learnt:
                self._learnt.add(trial.number)
                self._under_way.pop(trial.number, None)
                if trial.state != TrialState.FAIL and self.space.ranges().keys() <= trial.params.keys():
                    strategy = self.space.from_params(trial.params)
                    self._tried.add(playing_key(strategy))
                    self._latest = strategy if trial.state == TrialState.COMPLETE else self._latest
                    # A tie goes to the shorter strategy, and then to the earlier.
                    if trial.state == TrialState.COMPLETE and is_feasible(trial):
                        entry = sign * trial.values[0], len(strategy.rules), trial.number, strategy
                        self._best = min(self._best or entry, entry)
        while self._first_unfinished in self._learnt:
            self._first_unfinished += 1

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Distributions:
        return {name: each for name, each in distributions(self.space).items() if not each.single()}

    def _next(self, study: Study, trial: FrozenTrial) -> Strategy | None:
        """The first suggestion that nobody has tried or is trying."""
        self._learn(study)
        busy = self.elsewhere | set(self._under_way.values())
        for strategy in chain([self.home], self._suggestions(study, trial, Random(f"{self.seed} {trial.number}"))):
            strategy = self.mended(strategy) if self.mended else strategy
            if (key := playing_key(strategy)) not in self._tried and key not in busy:
                return strategy
        return None

    def sample_relative(self, study: Study, trial: FrozenTrial, search_space: Distributions) -> dict[str, Any]:
        with _proposing:
            if not (strategy := self._next(study, trial)):
                _stop(study)
                raise optuna.TrialPruned("Every strategy in the space has been tried.")
            self._under_way[trial.number] = playing_key(strategy)
            return self.space.to_params(strategy)

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        return self._for_other_parameters.sample_independent(study, trial, param_name, param_distribution)


class LocalSampler(SpaceSampler):
    """The best strategy so far, with a rule or two moved or a weight or two nudged."""

    def _suggestions(self, study: Study, trial: FrozenTrial, random: Random) -> Iterator[Strategy]:
        # Until some trial keeps to the constraints, the search wanders on from the latest.
        return neighbours(self.space, self._best[-1] if self._best else self._latest, random)


class EvolutionSampler(SpaceSampler):
    """An evolution strategy for weights: each proposal is a random step from the mean of the best recent trials.

    Where a trial's value is mostly luck, as a planner's is, that mean is far better than the luckiest trial.
    """

    def _suggestions(self, study: Study, trial: FrozenTrial, random: Random) -> Iterator[Strategy]:
        trials = [each for each in Study.get_trials(study, deepcopy=False) if each.values and is_feasible(each)]
        centre = centre_of(self.space, trials, study.directions[0]) if trials else self.home
        step = _STEP / (1 + len(trials) / _STEP_HALVED_AFTER)
        for _ in range(_TRIES):
            params = self.space.to_params(centre)
            for name, (low, high) in self.space.ranges().items():
                params[name] += random.gauss(0, step * ((high - low) / 4 + abs(params[name])))
            yield self.space.rounded(params)


def centre_of(space: Space, trials: Sequence[FrozenTrial], direction: StudyDirection) -> Strategy:
    """The mean of the best third of the recent trials. A longer study counts more as recent, so that it settles."""
    recent = list(trials[-max(_RECENT, len(trials) // 4) :])
    recent.sort(key=lambda trial: trial.values[0], reverse=direction == StudyDirection.MAXIMIZE)
    best = recent[: len(recent) // 3 + 1]
    return space.rounded({name: fmean(trial.params[name] for trial in best) for name in space.ranges()})


class RandomSampler(SpaceSampler):
    def _suggestions(self, study: Study, trial: FrozenTrial, random: Random) -> Iterator[Strategy]:
        spans = self.space.ranges()
        for _ in range(_TRIES):
            yield self.space.rounded({name: random.uniform(*span) for name, span in spans.items()})


class TPESampler(SpaceSampler):
    """Optuna's TPE, nudged whenever it repeats a strategy, as it often does."""

    def _suggestions(self, study: Study, trial: FrozenTrial, random: Random) -> Iterator[Strategy]:
        tpe = optuna.samplers.TPESampler(seed=random.getrandbits(32), constant_liar=False)
        params = self.space.to_params(self.home)
        together = tpe.sample_relative(study, trial, tpe.infer_relative_search_space(study, trial))
        for name, each in self.infer_relative_search_space(study, trial).items():
            params[name] = together[name] if name in together else tpe.sample_independent(study, trial, name, each)
        yield (suggested := self.space.rounded(params))
        yield from neighbours(self.space, suggested, random)


class ExhaustiveSampler(SpaceSampler):
    """Every order that plays differently."""

    def _begin(self, study_name: str) -> None:
        super()._begin(study_name)
        self._untried: dict[str, Strategy] = {}
        for strategy in self.space.everything() if study_name else ():
            self._untried.setdefault(playing_key(strategy), strategy)

    def _suggestions(self, study: Study, trial: FrozenTrial, random: Random) -> Iterator[Strategy]:
        for key in self._tried & self._untried.keys():
            del self._untried[key]
        return iter(self._untried.values())

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        with _proposing:
            if state != TrialState.FAIL and not self._next(study, trial):
                _stop(study)


SAMPLERS: dict[str, type[SpaceSampler]] = {
    "local": LocalSampler,
    "evolution": EvolutionSampler,
    "tpe": TPESampler,
    "random": RandomSampler,
    "exhaustive": ExhaustiveSampler,
}
