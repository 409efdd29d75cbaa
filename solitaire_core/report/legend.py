"""Making a report's legend: the game, each strategy and each rule in words."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from solitaire_core import extensions
from solitaire_core.errors import InputError
from solitaire_core.games.game import Game
from solitaire_core.games.registry import game_like
from solitaire_core.report.facts import Legend, RuleEntry, StrategyEntry
from solitaire_core.stats.objectives import MEAN_SCORE
from solitaire_core.strategies.catalogue import LEARNED, RANDOM
from solitaire_core.strategies.parsing import parse_definition
from solitaire_core.strategies.planner import PLANNER, Planner
from solitaire_core.strategies.rules import Rule
from solitaire_core.strategies.strategy import FUNCTION, NETWORK, LookingAhead, Strategy

DESCRIPTION_FILE = "description.toml"  # A report on a user's own game keeps it here, for the commands that it shows.
_FINGERPRINT = re.compile(r" \[(\S+) ([\w-]+)]")


@dataclass(frozen=True, repr=False)
class _NotAtHand(Strategy):
    """A Python function or a network, of which results hold only the name and the fingerprint."""

    text: str
    codes: dict[str, str] = field(compare=False)

    def __str__(self) -> str:
        return self.text

    @property
    def fingerprints(self) -> dict[str, str]:
        return self.codes


@lru_cache(maxsize=32)
def _shipped_names(game: Game) -> dict[str, str]:
    """The shipped lists' names, by their definitions. A user may give any label, so a label says nothing."""
    names = {game.strategy(path).definition: path.parent.name for path in game.winners_of_all_variants}
    return names | {
        game.strategy(name).definition: name for name in {*game.named, RANDOM, PLANNER} & {*game.strategy_names()}
    }


def _shipped_name(game: Game, strategy: Strategy) -> str:
    if network := strategy.fingerprints.get(NETWORK):  # A learned player is known by this, whatever its file is called.
        return LEARNED if network in extensions.shipped_networks() else ""
    return _shipped_names(game).get(strategy.definition.partition(" seed=")[0], "")


def _method(strategy: Strategy) -> str:
    if NETWORK in strategy.fingerprints:
        plain = "It searches through the cards that it knows, for the position that its trained network values most."
        looking = f" It looks ahead, at effort {strategy.effort}: its best lines are averaged over what may show."
        return plain + looking if strategy.effort else plain
    if isinstance(strategy, Planner):
        text = f"Each plan searches up to {strategy.positions:,} positions, and is followed until a card shows."
        if strategy.samples:
            text += f" The best plans are played out on up to {strategy.samples:,} guesses at the unseen cards."
        if strategy.solving:
            text += f" Once it knows every card, it solves the rest within {strategy.solving:,} positions."
        return text
    if strategy.effort:
        aim = " for the score" if strategy.objective == MEAN_SCORE.name else ""
        return f"It looks ahead{aim}: each move is played out on up to {strategy.effort} guesses at the unseen cards."
    return ""


def _definitions(game: Game, rules: Iterable[Rule]) -> list[str]:
    return game.language.definitions_for(rule.description for rule in rules) if game.language else []


def _entry(game: Game, strategy: Strategy) -> StrategyEntry:
    base = strategy.base if isinstance(strategy, LookingAhead) else strategy
    if name := _shipped_name(game, base):
        about = game.about_strategy(name)
    elif str(base).startswith(FUNCTION):
        about = f"Your own {base}, which is given what a player sees."
    else:
        about = "Your own list." if base.rules else "Your own weights." if base.weights else ""
    return StrategyEntry(
        about=about,
        is_shipped=bool(name) and not strategy.effort,
        method=_method(strategy),
        listing=str(base) if base.rules or base.weights else "",
        typed=name if name in game.named and not strategy.effort else str(strategy),
        has_own_rules=any(rule.game for rule in base.rules),
        definitions=_definitions(game, base.rules),
    )


def _flags(game: Game, variant: Mapping[str, object]) -> list[str]:
    flags, settings = [], game.settings()
    for setting, value in variant.items():
        flag = setting.replace("_", "-")
        if setting in settings and not isinstance(value, bool):
            flags += [f"--{flag}", str(value)]
        elif setting in settings and value != getattr(type(game)(), setting):
            flags.append(f"--{flag}" if value else f"--no-{flag}")
    return flags


def legend_for(game: Game, strategies: Mapping[str, Strategy], others: Iterable[Strategy] = ()) -> Legend:
    """`others` are strategies that the report gives by their rules alone."""
    everyone = [*strategies.values(), *others]
    rules = list({rule.name: rule for each in everyone for rule in each.rules}.values())
    rules.sort(key=lambda rule: (not rule.number, rule.number or 0, rule.name))
    entries = [RuleEntry(rule.name, rule.number, rule.remembers, rule.description) for rule in rules]
    weighted = {name for each in everyone for name, _ in each.weights}
    known = game.weights or game.planner_weights
    entries += [RuleEntry(name, None, w.remembers, w.description) for name, w in known.items() if name in weighted]
    return Legend(
        introduction=game.introduction,
        game_rules=game.rules_in_words(),
        score_name=game.score_name,
        stake=game.stake,
        is_played_for_money=game.is_played_for_money,
        has_weights=bool(game.weights) or (bool(weighted) and not rules),
        strategies={name: _entry(game, strategy) for name, strategy in strategies.items()},
        rules=entries,
        definitions=_definitions(game, rules),
        typed_game=game.typed_name or DESCRIPTION_FILE,
        flags=_flags(game, game.variant),
    )


def _strategy_of(game: Game, definition: str, own_rules: Mapping[str, str]) -> Strategy:
    """A user's own rule is stood in for by its name and description. What cannot be read stays as text."""
    codes = dict(_FINGERPRINT.findall(definition))
    text = _FINGERPRINT.sub("", definition)
    if NETWORK not in codes and not text.startswith(FUNCTION):
        described = dict.fromkeys(codes, "") | dict(own_rules)
        own = [Rule(name, words or "Your own rule.", 0, game=game.rules_key) for name, words in described.items()]
        with suppress(InputError):
            return parse_definition(replace(game, own_rules=own), text)
    text, _, effort = text.partition(" +lookahead=")
    strategy = _NotAtHand(text, codes)
    return strategy.looking_ahead(int(effort.split()[0])) if re.match(r"[1-9]\d{0,4}\b", effort) else strategy


def legend_from_text(
    text: str,
    definitions: Mapping[str, str],
    others: Iterable[str] = (),
    own_rules: Mapping[str, str] = {},
    variant: Mapping[str, object] = {},
) -> Legend:
    """The legend for a table of runs, which may have been through CSV, and so names its game and strategies in text."""
    if not (game := game_like(text, variant)):
        return Legend()
    strategies = {name: _strategy_of(game, each, own_rules) for name, each in definitions.items()}
    legend = legend_for(game, strategies, [_strategy_of(game, each, own_rules) for each in others])
    return replace(legend, flags=_flags(game, variant))
