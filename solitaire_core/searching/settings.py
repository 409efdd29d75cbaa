"""A study's settings. Each is declared here once, with its default, its check, and its place in a study file.

The keywords of `search` and `confirm`, their help, the study file and the command's flags all come from these classes.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property, partial
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from solitaire_core import extensions
from solitaire_core.engine.deals import MOST_GAMES, SeededDeals
from solitaire_core.errors import InputError, listed, number_between, one_of, shorten, switch, whole_number
from solitaire_core.files.reading import FilePath
from solitaire_core.games.game import Game
from solitaire_core.playing.choosing import UsersStrategy
from solitaire_core.playing.own_scores import objective_for
from solitaire_core.playing.simulate import one_strategy
from solitaire_core.searching.spaces import (
    OrderSpace,
    Space,
    WeightSpace,
    fitted,
    refuse_memory,
    space_of,
    with_latest_rules,
)
from solitaire_core.searching.stored import began_by_sampling
from solitaire_core.stats.objectives import ObjectiveLike
from solitaire_core.strategies.parsing import RulesLike, StrategyLike, parse_rules
from solitaire_core.strategies.planner import PLANNER, Planner, settings_in
from solitaire_core.strategies.rules import Rule
from solitaire_core.strategies.strategy import MOST_EFFORT, Order, Strategy, found_by_a_search

if TYPE_CHECKING:
    import optuna

    from solitaire_core.playing.workers import Scheduler

SomeStrategies = StrategyLike | Iterable[StrategyLike]

# The journal's format 2 adds sentences and invention, and 3 adds climbing. A study takes the first that will do.
FORMAT = 3
CLIMB, EVOLUTION = "climb", "evolution"
_PLANNERS_EFFORT = {"positions": 500, "solving": 5000}
_PLANNERS_SIZES = {"race": (200,), "validation_games": 1000, "test_games": 2000, "explain_games": 200}
USUAL_TRIALS, USUAL_CLIMBING_TRIALS = 300, 160
_CLIMBING_DEALS = 8000  # A climb values its lists on so many deals, which only chart its progress.
RETURNS = "returns"  # This section measures nothing, and only shows the test in dollars.
TOP, PYTHON_ONLY = "", None  # places in a study file, beside its tables
_LONGEST_TITLE = 1000
# Each use has its own stretch of the seed's deals, far beyond those that `simulate` plays.
_STRETCH = 10**12
_USES = ("training", "validation", "explanation", "test")


def setting(
    default: object, about: str, check: Callable[[str, Any], Any] | None = None, table: str | None = TOP
) -> Any:
    """`check` takes the setting's name and value, and returns the value to keep. `table` is its place in a file."""
    return field(default=default, metadata={"about": about, "check": check, "table": table})


def _count(name: str, value: object) -> int:
    is_whole = isinstance(value, float) and value.is_integer()  # People write a large count as 3e7.
    return whole_number(name.replace("_games", " deals"), int(value) if is_whole else value, 1, MOST_GAMES)  # type: ignore[call-overload]


def _title(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST_TITLE:
        raise InputError(f"title must be text of at most {_LONGEST_TITLE:,} characters, not {shorten(repr(value))}.")
    return value


def _margin(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < 300:
        raise InputError(f"margin must be a number of 0 or more, such as 0.002, not {value!r}.")
    return float(value)


def _efforts(name: str, value: object) -> list[int]:
    return sorted({whole_number("Each effort", effort, 1, MOST_EFFORT) for effort in listed(value)})


def _sections(name: str, value: object) -> list[str]:
    return [one_of("report section", section, [*extensions.SECTION_NAMES, RETURNS]) for section in listed(value)]


def _stages(name: str, value: object) -> tuple[int, ...]:
    stages = [whole_number("Each stage of race", games, 1, 10**8) for games in listed(value)]
    if not stages or any(before >= after for before, after in pairwise(stages)):
        raise InputError(f"race must list rising numbers of deals, such as [2000, 8000], not {stages}.")
    return tuple(stages)


def _sampler(name: str, value: object) -> object:
    from solitaire_core.searching.samplers import SAMPLERS, BaseSampler  # Optuna is slow to import.

    return value if isinstance(value, BaseSampler) else one_of(name, value, [CLIMB, *SAMPLERS])


def _callbacks(name: str, value: object) -> list[object]:
    if not all(map(callable, callbacks := listed(value or ()))):
        raise InputError("Each callback must be a function of the study and a trial, as in Optuna.")
    return callbacks


def _seconds(name: str, value: object) -> float:
    return 0 if value == 0 else number_between("timeout, in seconds,", value, 0, 10**9, example=600)


def _strategies(game: Game, given: SomeStrategies) -> list[Strategy]:
    """Several strategies, in a list or a dict. A list of single rules is one strategy."""
    if isinstance(given, Mapping) and not all(isinstance(value, Real) for value in given.values()):
        return [one_strategy(game, {name: strategy}) for name, strategy in given.items()]
    items = listed(given)
    if any(isinstance(item, Integral | Rule) for item in items):
        return [one_strategy(game, items)]
    return [one_strategy(game, item) for item in items]


def _refuse_other_players(strategies: Iterable[Strategy]) -> None:
    if not all(each.rules or each.weights for each in strategies):
        raise InputError(
            "A Player, a learned player or random can be neither a start nor the baseline. Give it as compare."
        )


@dataclass
class Settings:
    """How a search's leaders are validated, tested and reported."""

    game: Game
    _: KW_ONLY
    out: FilePath | None = setting(None, "A folder for the study and its report.", table=PYTHON_ONLY)
    title: str = setting("", "The report's heading.", _title)
    seed: int = setting(0, "It fixes the deals and the sampler.", whole_number)
    objective: ObjectiveLike = setting(
        "win_rate", "win_rate, mean_score, vegas_return (in dollars), a column of details, or a function."
    )
    baseline: StrategyLike = setting(None, "What the winner is tested against. By default, the source's strategy.")
    compare: SomeStrategies = setting((), "Other strategies to test it against.")
    finalists: int = setting(5, "The leaders that go to validation.", partial(whole_number, low=1, high=200))
    validation_games: int = setting(200_000, "The deals that choose among the finalists.", _count, "deals")
    test_games: int = setting(500_000, "The fresh deals that give the reported figures.", _count, "deals")
    explain_games: int = setting(100_000, "The deals for the sections that explain the winner.", _count, "deals")
    lookahead_games: int = setting(500, "The deals for the section lookahead.", _count, "deals")
    solve_games: int = setting(500, "The deals for the section ceiling.", _count, "deals")
    sections: Sequence[str] = setting((), "More sections for the report, such as rule_worth.", _sections, "report")
    margin: float = setting(0.002, "What a crib sheet may lose, in the objective's units.", _margin, "report")
    efforts: Sequence[int] = setting((), "The efforts for the section lookahead.", _efforts, "report")
    workers: int | None = setting(None, "Threads. By default, one for each core.", table=PYTHON_ONLY)
    scheduler: "Scheduler" = setting(None, "A Dask address or client.", table=PYTHON_ONLY)

    def __post_init__(self) -> None:
        for each in fields(self):
            check = each.metadata.get("check")
            value = getattr(self, each.name)
            if check and value is not each.default:
                setattr(self, each.name, check(each.name, value))
        self.name = "search"
        self.from_file = ""  # how the command line would name the study, if it came from a file
        self.judged_by = objective_for(self.game, self.objective)
        self.rivals = [one_strategy(self.game, self.baseline), *_strategies(self.game, self.compare)]
        _refuse_other_players(self.rivals[:1])
        for name in self.sections:
            fits = self.game.stake if name == RETURNS else extensions.section(name).fits(self)
            if not fits:
                raise InputError(f"{self.game.title} has no section '{name}'. Take it out of sections.")

    @property
    def folder(self) -> Path | None:
        return None if self.out is None else Path(self.out).expanduser()

    @property
    def handed(self) -> list[Strategy]:
        """The strategies that a search starts from. The first is the source's."""
        return [self.game.strategy()]

    @property
    def runs_users_python(self) -> bool:
        """Such code may read anything, so what it took part in is never taken on trust from an earlier run."""
        strategies = [*self.rivals, *self.handed]
        has_own_rules = any(rule.test for strategy in strategies for rule in strategy.rules)
        has_a_player = any(isinstance(strategy, UsersStrategy) for strategy in strategies)
        return bool(callable(self.objective) or self.game.own_rules or has_own_rules or has_a_player)

    def deals(self, use: str, count: int, test_number: int = 0, skipped: int = 0) -> SeededDeals:
        return SeededDeals(count, self.seed, (1 + _USES.index(use) + test_number) * _STRETCH + skipped)

    def parse(self, text: str) -> Strategy:
        """A trial's strategy from its stored text."""
        return found_by_a_search(self.game.strategy(text))

    def identity(self, stored: Mapping[str, Any] = {}) -> dict[str, Any]:
        """All that a trial's value depends on. Trials may share a study only if this is the same."""
        game = {"game": self.game.name, "game_version": self.game.version, "variant": self.game.variant}
        return {**game, "objective": self.judged_by.name, "seed": self.seed}


@dataclass
class ConfirmSettings(Settings):
    study: "optuna.Study"


@dataclass
class SearchSettings(Settings):
    """What is searched, how, and for how long."""

    trials: int | None = setting(
        None,
        f"The total so far and to come: {USUAL_CLIMBING_TRIALS} to climb, else {USUAL_TRIALS}.",
        _count,
    )
    _: KW_ONLY
    games: int | None = setting(None, "A budget of games, those played included. It lifts the usual trials.", _count)
    sampler: "str | optuna.samplers.BaseSampler | None" = setting(
        None,
        "climb, which is the default for orders; local, evolution, tpe, random, exhaustive, or any Optuna sampler.",
        _sampler,
    )
    cold: bool = setting(False, "Start from a random order, and not from the source's.", switch)
    start: SomeStrategies = setting((), "Strategies to try straight after that one.")
    order: RulesLike | None = setting(None, "Rules that every list has. By default, the source's.", table="rules")
    optional: RulesLike | None = setting(None, "Rules that may be left out. By default, your own.", table="rules")
    first: RulesLike = setting((), "Rules pinned to the top, in this order.", table="rules")
    last: RulesLike = setting((), "Rules pinned to the end.", table="rules")
    planner: bool | str = setting(
        False, 'Search the planner\'s weights. Text, such as "positions=500", sets its effort.'
    )
    weights: Iterable[str] | None = setting(
        None, "In Quiddler or for the planner, the weights to search. By default, all."
    )
    memory: bool = setting(True, "Whether rules and weights may remember cards.", switch, "rules")
    race: Sequence[int] = setting((2_000, 8_000, 32_000, 128_000), "Training deals by each stage.", _stages, "deals")
    callbacks: Sequence[Callable[..., object]] = setting((), "As in Optuna's optimize.", _callbacks, PYTHON_ONLY)
    timeout: float | None = setting(None, "Seconds, as in Optuna's optimize.", _seconds, PYTHON_ONLY)
    invent: bool = setting(False, "Make up new rules.", switch, "rules")
    # The lab's `Invention` checks and uses these two. They are named here so that help and editors know them.
    max_rules: int | None = setting(None, "With invent, the winner's greatest length.", table="rules")
    pass_price: float = setting(0, "With invent, what a pass costs, in the objective's units.", table="rules")

    def __post_init__(self) -> None:
        self.game = with_latest_rules(self.game, [self.order, self.optional, self.first, self.last, self.start])
        self.starts = [self._first_planner() if self.planner else self.game.strategy()]
        super().__post_init__()
        self.starts += _strategies(self.game, self.start)
        _refuse_other_players(self.starts)
        if self.invent:
            extensions.Invention.complete(self)
        elif self.max_rules is not None or self.pass_price != 0:
            raise InputError("max_rules and pass_price are for a search that invents its rules. Switch invent on too.")
        self.space = self._space()
        if self.cold:
            self.starts[0] = self.space.at_random(Random(f"cold {self.seed}"))
        self.sampler = self._sampler()
        if self.order is not None and not self.cold and (self.invent or self.sampler == CLIMB):
            as_given = self.space.nearest(Order(parse_rules(self.game, self.order)))
            if as_given not in map(self.space.nearest, self.starts):
                self.starts.append(as_given)
        if self.sampler == "exhaustive":
            next(self.space.everything())  # A space that is too large is refused here, before any work.
        elif not self.trials and not self.games:
            self.trials = USUAL_CLIMBING_TRIALS if self.sampler == CLIMB else USUAL_TRIALS

    def _first_planner(self) -> Planner:
        """It has the usual weights, and is the baseline too. A planner is slow, so it gets fewer deals by default."""
        effort = settings_in(f"{PLANNER} {self.planner if isinstance(self.planner, str) else ''}")
        if effort is None or self.invent or not isinstance(self.planner, str | bool):
            raise InputError('planner must be true, or an effort such as "positions=500". It does not go with invent.')
        first = self.game.planner(is_shipped=False).changed(_PLANNERS_EFFORT.items()).changed(effort)
        self.baseline = first if self.baseline is None else self.baseline
        for name, size in _PLANNERS_SIZES.items():
            if getattr(self, name) is getattr(SearchSettings, name):
                setattr(self, name, size)
        return first

    @property
    def has_single_moves(self) -> bool:
        """Whether neighbouring lists can be played from the step at which they part."""
        return isinstance(self.space, OrderSpace) and not self.judged_by.needs_details and not self.invent

    def _sampler(self) -> "str | optuna.samplers.BaseSampler":
        """A study that was begun with another sampler cannot climb, since its trials have other values."""
        if self.sampler == CLIMB and not self.has_single_moves:
            raise InputError("climb is for orders of rules, judged by wins or scores. Leave sampler out.")
        if self.sampler is None and self.has_single_moves:
            return "local" if self.folder and began_by_sampling(self.folder) else CLIMB
        if self.sampler == EVOLUTION and not isinstance(self.space, WeightSpace):
            raise InputError("evolution is for weights, not for orders of rules. Leave sampler out.")
        return self.sampler or (EVOLUTION if self.planner else "local")

    @property
    def training_games(self) -> int:
        """The number of deals on which a finished trial is valued."""
        return min(self.race[-1], _CLIMBING_DEALS) if self.sampler == CLIMB else self.race[-1]

    def _space(self) -> Space:
        planner = self.starts[0] if isinstance(self.starts[0], Planner) else None
        if any(isinstance(start, Planner) != bool(planner) for start in self.starts):
            raise InputError("A start must be a planner if, and only if, the setting planner is on.")
        space = space_of(self.game, self.order, self.optional, self.first, self.last, self.weights, planner)
        if not self.memory:
            space = space.without_memory()
            refuse_memory(rule for start in self.starts for rule in start.rules)
        for start in () if self.invent else self.starts[1:]:
            fitted(space, start)
        return space

    @property
    def handed(self) -> list[Strategy]:
        return self.starts

    @property
    def runs_users_python(self) -> bool:
        return super().runs_users_python or any(rule.test for rule in self.space.rules)

    @cached_property
    def _by_token(self) -> dict[str, Rule]:
        return {rule.token: rule for rule in self.space.rules}

    def parse(self, text: str) -> Strategy:
        """The space may hold a rule of the user's that the game does not."""
        tokens = text.split(", " if ", " in text else None)
        if self._by_token.keys() >= set(tokens):
            return Order(tuple(self._by_token[token] for token in tokens))
        return super().parse(text)

    def identity(self, stored: Mapping[str, Any] = {}) -> dict[str, Any]:
        """A rule's fingerprint is given in the form that the `stored` identity has it."""
        codes = stored.get("own_rules", {})
        own = [rule for rule in self.space.rules if rule.fingerprint]
        has_sentences = self.invent or any(rule.is_spelt_out for rule in self.space.rules)
        return {
            **(extensions.Invention.identity(self) if self.invent else {}),
            **super().identity(),
            **({"sampler": CLIMB} if self.sampler == CLIMB else {}),
            **({"cold": True} if self.cold else {}),
            "format": FORMAT if self.sampler == CLIMB else 2 if has_sentences else 1,
            "rules": self.space.describe(),
            "own_rules": {
                rule.name: codes[rule.name] if rule.has_code(codes.get(rule.name)) else rule.fingerprint for rule in own
            },
            "race": list(self.race),
        }
