"""For people who run Optuna themselves: suggesting a strategy in a trial, and reading a study's leaders."""

import math
from collections.abc import Iterable
from random import Random
from typing import Any

import optuna
import pandas as pd
from optuna.study import StudyDirection
from optuna.trial import BaseTrial, FrozenTrial, TrialState

from solitaire_core.engine.deals import SeededDeals
from solitaire_core.errors import InputError, one_of, switch, warn, whole_number
from solitaire_core.games.game import Game, check_game
from solitaire_core.playing.simulate import one_strategy
from solitaire_core.searching.mending import Mender
from solitaire_core.searching.samplers import NONE_FEASIBLE, SAMPLERS, SpaceSampler, is_feasible, sampler_name
from solitaire_core.searching.settings import ConfirmSettings
from solitaire_core.searching.spaces import fitted, space_of, with_latest_rules
from solitaire_core.strategies.parsing import RulesLike, StrategyLike
from solitaire_core.strategies.strategy import MENDED, Order, Strategy, found_by_a_search


def _was_sampled(trial: BaseTrial) -> bool:
    """Otherwise the user chose its parameters, and they stand as they are."""
    if not isinstance(trial, optuna.Trial):
        return False
    frozen = optuna.Study.get_trials(trial.study, deepcopy=False)[trial.number]
    return "fixed_params" not in frozen.system_attrs


class SearchSpace:
    """The strategies that an Optuna study of your own may try. The arguments are those of `search`.

    space = sc.SearchSpace(game, optional="19-30")
    study.optimize(lambda trial: sc.simulate(game, space.suggest(trial), 20_000).won.mean(), n_trials=200)
    """

    def __init__(
        self,
        game: Game,
        *,
        order: RulesLike | None = None,
        optional: RulesLike | None = None,
        first: RulesLike = (),
        last: RulesLike = (),
        weights: Iterable[str] | None = None,
    ) -> None:
        check_game(game)
        self._game = with_latest_rules(game, [order, optional, first, last])
        self._space = space_of(self._game, order, optional, first, last, weights)
        self._mended = Mender(self._game, self._space)

    def suggest(self, trial: BaseTrial) -> Strategy:
        """Within your objective. The trial gets a parameter for each rule or weight, and the attribute `strategy`.

        Where rules are optional, a list that could finish no game is mended, unless the trial was enqueued.
        """
        params = {name: trial.suggest_float(name, low, high) for name, (low, high) in self._space.ranges().items()}
        strategy = self._space.from_params(params)
        if _was_sampled(trial) and (mended := self._mended(strategy)) != strategy:
            strategy = mended
            for name, key in self._space.to_params(mended).items():
                trial.suggest_float(name + MENDED, key, key)
        trial.set_user_attr("strategy", str(strategy))
        sampler = trial.study.sampler if isinstance(trial, optuna.Trial) else None
        if isinstance(sampler, SpaceSampler) and strategy == sampler.home:
            trial.set_user_attr("handed", True)
        return strategy

    def params(self, strategy: StrategyLike = None) -> dict[str, float]:
        """The parameters for `study.enqueue_trial` that come nearest to a strategy, by default the source's."""
        if strategy is None:
            return self._space.to_params(self._space.nearest(self._game.strategy()))
        return self._space.to_params(fitted(self._space, one_strategy(self._game, strategy)))

    def sampler(self, name: str = "local", *, seed: int = 0, cold: bool = False) -> optuna.samplers.BaseSampler:
        """`local`, `tpe`, `random` or `exhaustive`, as an Optuna sampler.

        Its first trial is the source's strategy, and is marked `handed`. To compare it fairly with Optuna's own
        samplers, which have no such start, give `cold=True`: it then begins with a random order.
        """
        kind = SAMPLERS[one_of("sampler", name, SAMPLERS)]
        seed = whole_number("seed", seed)
        home = self._space.at_random(Random(f"cold {seed}")) if switch("cold", cold) else self._game.strategy()
        return kind(self._space, home, seed, self._mended)


class OwnStudy:
    """A user's study, read as a finished search. What is measured for it is kept in its user attributes."""

    def __init__(self, settings: ConfirmSettings) -> None:
        study = settings.study
        if not isinstance(study, optuna.Study):
            raise InputError(f"Expected an optuna.Study, not a {type(study).__name__}.")
        self.settings, self.game, self.study, self.store = settings, settings.game, study, self
        # No journal holds its rules, and its training deals and starts are the user's own affair.
        self.fingerprints: list[str] = []
        suggested = {name for trial in study.get_trials(deepcopy=False) for name in trial.params}
        self.mentioned: list[Strategy] = [Order(tuple(rule for rule in self.game.rules if rule.name in suggested))]
        self.deals: dict[str, SeededDeals] = {}
        self.trials = study.get_trials(deepcopy=False, states=(TrialState.COMPLETE, TrialState.PRUNED))
        complete = [trial for trial in self.trials if trial.state == TrialState.COMPLETE]
        self._complete = list(filter(is_feasible, complete))
        self._maximize = study.directions[0] == StudyDirection.MAXIMIZE
        if not complete:
            raise InputError("This study has no complete trial. Run study.optimize first.")
        if not self._complete:
            raise InputError(NONE_FEASIBLE)

    def get(self, key: str) -> Any:
        return self.study.user_attrs.get(f"{self.game}: {key}")

    def put(self, key: str, value: object) -> None:
        self.study.set_user_attr(f"{self.game}: {key}", value)

    def _strategy(self, trial: FrozenTrial) -> Strategy:
        try:
            return found_by_a_search(self.game.strategy(trial.user_attrs.get("strategy") or trial.params))
        except InputError as error:
            advice = 'Take it from SearchSpace.suggest, or call trial.set_user_attr("strategy", str(strategy)).'
            raise InputError(f"Trial {trial.number} holds no strategy of this game. {error} {advice}") from None

    def finalists(self, count: int) -> list[Strategy]:
        """The leaders by the first objective. With several, a trial that another beats on all of them is left out."""
        leaders = self.study.best_trials if len(self.study.directions) > 1 else self._complete
        distinct: dict[Strategy, None] = {}
        for trial in sorted(leaders, key=lambda trial: trial.values[0], reverse=self._maximize):
            if len(distinct) < count:
                distinct[self._strategy(trial)] = None
        for note in dict.fromkeys(strategy.note for strategy in distinct if strategy.note):
            warn(f"This study: {note}")
        return list(distinct)

    def also_asked(self) -> list[object]:
        """What else makes a test a new one. No journal holds these to what they were."""
        own_rules = [rule.fingerprint for rule in self.game.own_rules]
        return [self.settings.seed, self.settings.judged_by.name, own_rules]

    def facts(self) -> dict[str, Any]:
        return {"sampler": sampler_name(self.study.sampler)}

    def tables(self) -> dict[str, pd.DataFrame]:
        rows = [
            {
                "trial": trial.number,
                "finished": trial.state == TrialState.COMPLETE,
                "value": trial.values[0] if trial.values else math.nan,
                "strategy": trial.user_attrs.get("strategy"),
                "handed": "fixed_params" in trial.system_attrs or "handed" in trial.user_attrs,
                "feasible": is_feasible(trial),
            }
            for trial in self.trials
        ]
        return {"trials": pd.DataFrame(rows).assign(objective="your own", maximize=self._maximize)}
