"""What a study is to do, from Python's arguments or from a TOML file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from solitaire_core.engine.deals import MOST_GAMES, SeededDeals
from solitaire_core.errors import InputError, one_of, plain_name, unknown, whole_number
from solitaire_core.experiments.simulation import one_strategy
from solitaire_core.files import reading
from solitaire_core.games.base import Game, check_game
from solitaire_core.games.registry import make_game
from solitaire_core.searching.spaces import OrderSpace, Space, WeightSpace
from solitaire_core.stats.figures import OBJECTIVES
from solitaire_core.strategies.plans import MOST_RULES
from solitaire_core.strategies.rulebook import Rule
from solitaire_core.strategies.strategy import MOST_EFFORT, Strategy
from solitaire_core.strategies.text import parse_rules

FORMAT = 1
SAMPLERS = ("local", "tpe", "random", "exhaustive")
ORDER_SECTIONS = ("rule_worth", "positions", "crib_sheet")
SECTIONS = (*ORDER_SECTIONS, "disagreements", "variants", "stranded", "lookahead", "ceiling")

# Each use has its own stretch of the seed's deals, far beyond those that `simulate` plays.
_STRETCH = 10**12
_USES = ("training", "validation", "explanation", "test")

# Where each setting stands in a study file.
_TABLES = {
    "rules": {key: key for key in ("order", "optional", "first", "last")},
    "deals": {"race": "race"}
    | {use: f"{use}_games" for use in ("validation", "test", "explain", "lookahead", "solve")},
    "report": {key: key for key in ("sections", "margin", "efforts")},
}
_TOP_KEYS = ("title", "trials", "seed", "objective", "sampler", "weights", "start", "baseline", "compare", "finalists")


def _listed(value: Any) -> list[Any]:
    is_a_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value) if is_a_list else [value]


@dataclass
class Spec:
    """The settings are described in docs/studies.md."""

    game: Game
    name: str = "search"
    from_file: str = ""  # how the command line would name it
    title: str = ""
    trials: int = 300
    seed: int = 0
    objective: str = "win_rate"
    sampler: str = "local"
    order: Any = None
    optional: Any = None
    first: Any = ()
    last: Any = ()
    weights: Any = None
    start: Any = ()
    baseline: Any = None
    compare: Any = ()
    race: Sequence[int] = (2_000, 8_000, 32_000, 128_000)
    finalists: int = 5
    validation_games: int = 200_000
    test_games: int = 500_000
    explain_games: int = 100_000
    lookahead_games: int = 500
    solve_games: int = 500
    sections: Sequence[str] = ()
    margin: float = 0.002
    efforts: Sequence[int] = ()

    def __post_init__(self) -> None:
        check_game(self.game)
        if not isinstance(self.title, str):
            raise InputError(f"title must be text, not {self.title!r}.")
        self.objective = one_of("objective", self.objective, OBJECTIVES)
        self.sampler = one_of("sampler", self.sampler, SAMPLERS)
        self.seed = whole_number("seed", self.seed)
        for count in ("trials", "finalists", *(name for name in vars(self) if name.endswith("_games"))):
            setattr(self, count, whole_number(count.replace("_games", " deals"), getattr(self, count), 1, MOST_GAMES))
        self.race = [whole_number("Each stage of race", games, 1, 10**8) for games in _listed(self.race)]
        if not self.race or any(before >= after for before, after in pairwise(self.race)):
            raise InputError(f"race must list rising numbers of deals, such as [2000, 8000], not {self.race}.")
        self.efforts = sorted({whole_number("Each effort", e, 1, MOST_EFFORT) for e in _listed(self.efforts)})
        if isinstance(self.margin, bool) or not isinstance(self.margin, Real) or not 0 <= float(self.margin) < 60:
            raise InputError(f"margin must be a number of 0 or more, such as 0.002, not {self.margin!r}.")
        self.margin = self.margin if isinstance(self.margin, int) else float(self.margin)
        self.sections = [self._checked_section(section) for section in _listed(self.sections)]
        self.baseline = one_strategy(self.game, self.baseline)
        self.start = [self.game.strategy(given) for given in self._strategies(self.start)]
        self.compare = [one_strategy(self.game, given) for given in self._strategies(self.compare)]
        if self.sampler == "exhaustive":
            next(self.space.everything())
        self.identity()  # builds the space, so that a fault shows before any work

    @staticmethod
    def _strategies(given: Any) -> list[Any]:
        """A list of strategies, where a list of single rules is one strategy."""
        listed = _listed(given)
        return [listed] if any(isinstance(item, Integral | Rule) for item in listed) else listed

    def _checked_section(self, given: object) -> str:
        section, game = one_of("report section", given, SECTIONS), self.game
        possible = dict.fromkeys(ORDER_SECTIONS, bool(game.book)) | {"ceiling": bool(game.default_budget)}
        possible |= {"variants": type(game).related_variants is not Game.related_variants}
        possible |= {"stranded": type(game).stranded is not Game.stranded}
        if not possible.get(section, True):
            raise InputError(f"{game.title} has no section '{section}'. Take it out of sections.")
        return section

    @cached_property
    def space(self) -> Space:
        game, lists = self.game, {key: getattr(self, key) for key in _TABLES["rules"]}
        if game.weights:
            if any(_listed(given) for given in lists.values() if given is not None):
                raise InputError(f"{game.title} has weights, not rules to order. List them as weights = [...].")
            chosen = [
                one_of("weight", name, game.weights)
                for name in _listed(() if self.weights is None else self.weights) or game.weights
            ]
            return WeightSpace({name: weight for name, weight in game.weights.items() if name in chosen})
        if self.weights is not None:
            raise InputError(f"{game.title} has rules to order, not weights. List them under [rules].")
        rules = {key: parse_rules(game, () if given is None else given) for key, given in lists.items()}
        named = [rule for listed in rules.values() for rule in listed]
        for key, default in (("order", game.strategy().rules), ("optional", game.own_rules)):
            if lists[key] is None:
                rules[key] = tuple(rule for rule in default if rule not in named)
        if twice := [rule for rule in named if named.count(rule) > 1]:
            places = " and ".join(key for key in rules if twice[0] in rules[key])
            raise InputError(f"Rule {twice[0].name} is listed in both {places}. Keep it in one.")
        required, optional = (
            tuple(sorted(rules[key], key=lambda rule: (rule.number or 1000, rule.name)))
            for key in ("order", "optional")
        )
        space = OrderSpace(required, optional, rules["first"], rules["last"])
        if not 1 <= len(space.rules) <= MOST_RULES:
            raise InputError(f"A study orders 1 to {MOST_RULES} rules, not {len(space.rules)}.")
        return space

    def parse(self, text: str) -> Strategy:
        """A trial's strategy from its stored text."""
        by_token = {rule.token: rule for rule in self.space.rules}
        return Strategy(tuple(by_token[token] for token in text.split())) if by_token else self.game.strategy(text)

    def identity(self) -> dict[str, Any]:
        """All that a trial's value depends on. Trials may share a study only if this is the same."""
        own = {rule.name: rule.fingerprint for rule in self.space.rules if rule.number is None}
        game = {"game": self.game.name, "game_version": self.game.version, "variant": self.game.variant}
        search = {"objective": self.objective, "seed": self.seed, "race": list(self.race)}
        return {"format": FORMAT, **game, "rules": self.space.describe(), "own_rules": own, **search}

    def deals(self, use: str, count: int, test_number: int = 0) -> SeededDeals:
        return SeededDeals(count, self.seed, (1 + _USES.index(use) + test_number) * _STRETCH)


def find_study(name_or_file: reading.FilePath) -> Path:
    text, shipped = str(name_or_file), reading.shipped("studies")
    if reading.is_file(text) or text.lower().endswith(".toml") or len(Path(text).parts) > 1:
        return Path(text)
    known = {
        plain_name(path.stem): path for folder in (shipped, Path("studies")) for path in sorted(folder.glob("*.toml"))
    }
    if plain_name(text) not in known:
        raise unknown("study", text, (path.stem for path in known.values()))
    return known[plain_name(text)]


def _table(stored: dict[str, Any], key: str) -> dict[str, Any]:
    table = stored.get(key, {})
    if not isinstance(table, dict):
        raise InputError(f"'{key}' must be a table. Put its settings under a line [{key}].")
    return table


def _unknown_key(key: str, known: Sequence[str], where: str) -> InputError:
    homes = [f"under [{table}]" for table, keys in _TABLES.items() if key in keys]
    homes += ["before the first [table]"] if key in (*_TOP_KEYS, "game") else []
    return InputError(f"The key '{key}' belongs {homes[0]}.") if homes else unknown(f"key{where}", key, known)


def _beside(path: Path, value: Any) -> Any:
    """A file named in a study is looked for beside the study first."""
    if isinstance(value, list):
        return [_beside(path, item) for item in value]
    is_beside = isinstance(value, str) and "." in value and reading.is_file(path.parent / value)
    return path.parent / value if is_beside else value


def _settings(stored: dict[str, Any]) -> dict[str, Any]:
    known = ("game", "variant", *_TABLES, *_TOP_KEYS)
    for key in stored:
        if key not in known:
            raise _unknown_key(key, known, "")
    settings = {key: stored[key] for key in _TOP_KEYS if key in stored}
    for table, names in _TABLES.items():
        for key, value in _table(stored, table).items():
            if key not in names:
                raise _unknown_key(key, list(names), f" in [{table}]")
            settings[names[key]] = value
    return settings


def load_spec(name_or_file: reading.FilePath, own_rules: Sequence[Rule] = (), changes: Mapping[str, Any] = {}) -> Spec:
    path = find_study(name_or_file)
    stored = reading.parse_table(reading.read_text(path), path, "TOML")
    known_as = path.name if str(name_or_file).lower().endswith(".toml") else path.stem
    try:
        settings = _settings(stored)
        if "game" not in stored:
            raise InputError('it names no game. Add a line such as game = "klondike" at the top.')
        variant = {key: _beside(path, value) for key, value in _table(stored, "variant").items()}
        settings |= {key: _beside(path, settings[key]) for key in ("start", "baseline", "compare") if key in settings}
        return Spec(make_game(stored["game"], variant, own_rules), path.stem, known_as, **{**settings, **changes})
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
