"""Strategies as users write them: a name, a list of rules, weights, or a saved file."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solitaire_core.errors import InputError, one_of, plain_name, shorten, unknown
from solitaire_core.files import reading
from solitaire_core.strategies.lists import listed_rules, listed_weights, words_of
from solitaire_core.strategies.plans import MOST_RULES
from solitaire_core.strategies.rulebook import Rule
from solitaire_core.strategies.strategy import Strategy

if TYPE_CHECKING:
    from solitaire_core.games.base import Game

FORMAT = 1
StrategyLike = Strategy | str | Path | Iterable[Any] | None
_DEEPEST = 20
_LOOKING_AHEAD = re.compile(r"\+\s*lookahead(?:\s*=\s*(\d{1,9}))?(?:\s+seed\s*=\s*(\d{1,19}))?\s*$", re.IGNORECASE)
_SUPPLY = "If it is your own rule, supply it again: own_rules=[...] in Python, or --rules my_rules.py."


def _tokens(given: object, depth: int = 0) -> Iterator[object]:
    """One at a time, so that the first fault ends the reading."""
    if depth > _DEEPEST:
        raise InputError("A list of rules cannot be nested so deep.")
    if isinstance(given, str):
        for word in words_of(given):
            span = re.fullmatch(r"([0-9]{1,3})(?:[-–]([0-9]{1,3}))?", word)
            yield from (range(int(span[1]), int(span[2] or span[1]) + 1) if span else ()) or [word]
    elif isinstance(given, Iterable):
        for item in given:
            yield from _tokens(item, depth + 1)
    else:
        yield given


def _same_name(name: str, written: str) -> bool:
    return words_of(plain_name(name)) == words_of(plain_name(written))


def _find_rule(game: "Game", token: object) -> Rule:
    if isinstance(token, Rule):
        return game.check_rule(token)
    if callable(token):
        raise InputError(f"{getattr(token, '__name__', token)} is a plain function. Mark it with @sc.rule.")
    for rule in game.rules:
        if token == rule.number if isinstance(token, Integral) else _same_name(rule.name, str(token)):
            return rule
    listing = f"`solitaire rules {game.name}` lists them."
    if isinstance(token, Integral):
        raise InputError(f"{game.title} has no rule {token}. Its rules are 1 to {len(game.book)}; {listing}")
    if plain_name(str(token)) in game.strategy_names():
        raise InputError(
            f"'{token}' is a whole strategy, so it cannot stand in a list of rules. "
            "To play several, repeat --strategy, or in Python give a dict of them by name."
        )
    names = [*(rule.name for rule in game.rules), *game.strategy_names()]
    raise unknown("rule or strategy", token, names, f"{listing} {_SUPPLY}")


def parse_rules(game: "Game", given: object) -> tuple[Rule, ...]:
    rules: dict[str, Rule] = {}
    for token in _tokens(given):
        rule = _find_rule(game, token)
        if rule.name in rules:
            number = f"{rule.number} " if rule.number else ""
            raise InputError(f"Rule {number}({rule.name}) is listed twice. Keep one of the two.")
        rules[rule.name] = rule
    if len(rules) > MOST_RULES:
        raise InputError(f"An order holds at most {MOST_RULES} rules, not {len(rules)}. Leave some out.")
    return tuple(rules.values())


def _parse_weights(game: "Game", given: object) -> tuple[tuple[str, float], ...]:
    if isinstance(given, str) and "=" not in given:
        raise unknown("strategy", given, game.strategy_names())
    if isinstance(given, str):
        pairs = [word.partition("=")[::2] for word in re.findall(r"[^\s,;]+", re.sub(r"\s*=\s*", "=", given))]
    elif isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        raise InputError(f"A {game.title} strategy is a name or weights such as 'points=1', not {given!r}.")
    weights: dict[str, float] = {}
    for written, value in pairs:
        name = one_of("weight", written, game.weights)
        if name in weights:
            raise InputError(f"The weight {name} is given twice. Keep one of the two.")
        try:
            weights[name] = float(value)
        except (TypeError, ValueError, OverflowError):
            weights[name] = math.nan
        if not abs(weights[name]) <= 1e6:
            raise InputError(f"The weight {name} must be a number from -1e6 to 1e6, not {shorten(repr(value))}.")
    return tuple((name, weights[name]) for name in game.weights if name in weights)


def _parse_listing(game: "Game", given: object) -> Strategy:
    strategy = Strategy(weights=_parse_weights(game, given)) if game.weights else Strategy(parse_rules(game, given))
    if not str(strategy):
        raise InputError(f"The strategy is empty. Give a name such as '{game.source_strategy}', or a list.")
    return replace(strategy, note=game.flaw(strategy.rules))


def _parse_lines(game: "Game", text: str) -> Strategy:
    """A file's text, or any text of several lines."""
    text, looking = _split_look_ahead(text)
    if game.weights:
        return _looking_ahead(game, _parse_listing(game, listed_weights(text, list(game.weights))), looking)
    known = {plain_name(rule.name): rule for rule in game.rules} | {rule.token: rule for rule in game.rules}

    def find(word: str) -> Rule | None:
        return known.get(re.sub(r"^(\d+)-\d+$", r"\1", word)) or known.get(plain_name(word))

    words, note = listed_rules(text, find, [rule.name for rule in game.rules])
    return _looking_ahead(game, _noted(_parse_listing(game, words), note), looking)


def _noted(strategy: Strategy, *notes: str) -> Strategy:
    return replace(strategy, note=" ".join(note for note in (*notes, strategy.note) if note))


def _split_look_ahead(text: str) -> tuple[str, re.Match[str] | None]:
    looking = _LOOKING_AHEAD.search(text)
    return text[: looking.start()].rstrip() if looking else text, looking


def _looking_ahead(game: "Game", strategy: Strategy, looking: re.Match[str] | None) -> Strategy:
    return strategy.looking_ahead(int(looking[1] or game.default_effort), int(looking[2] or 0)) if looking else strategy


def shipped_files(game: "Game") -> dict[str, Path]:
    """For each name of a study's winner, the file whose variant is nearest to the game's."""
    nearest: dict[str, tuple[float, Path]] = {}
    for path in sorted(reading.shipped("studies").glob(f"winners/*/{game.name}*.json")):
        found = game.distance(json.loads(path.read_bytes())["variant"]), path
        nearest[path.parent.name] = min(found, nearest.get(path.parent.name, found))
    return {name: path for name, (_, path) in nearest.items()}


def _read_file(game: "Game", path: Path) -> Strategy:
    text = reading.read_text(path)
    stored = reading.parse_table(text, path, "JSON") if text.lstrip().startswith("{") else None
    try:
        if stored is None or not {"format", "game"} & set(stored):
            return _parse_lines(game, text)
        if "tables" in stored:
            raise InputError("these are a study's results, not a strategy. Give the best.json beside it.")
        reading.check_format(stored.get("format"), FORMAT, "it")
        if plain_name(str(stored.get("game"))) != plain_name(game.name):
            raise InputError(f"it is a strategy for {stored.get('game')}, not for {game.name}.")
        own, variant = stored.get("own_rules", {}), stored.get("variant", game.variant)
        if not isinstance(own, dict) or not isinstance(variant, dict):
            raise InputError("'own_rules' and 'variant' must be JSON objects.")
        supplied = {plain_name(rule.name): rule.fingerprint for rule in game.own_rules}
        if missing := [name for name in own if name not in supplied]:
            raise InputError(f"it uses the rule {shorten(missing[0])!r}, which is missing. {_SUPPLY}")
        notes = [
            f"The code of {name} has changed since {path.name} was saved."
            for name in own
            if own[name] != supplied[name]
        ]
        if variant != game.variant:
            settings = ", ".join(f"{key} {value}" for key, value in variant.items())
            notes.append(f"This strategy was found for another variant ({settings}).")
        strategy = _parse_listing(game, stored.get("weights" if game.weights else "rules", ""))
        return _noted(strategy, *notes)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_strategy(game: "Game", given: StrategyLike) -> Strategy:
    if isinstance(given, Strategy):
        _parse_listing(game, dict(given.weights) or given.rules)
        return given
    given = game.source_strategy if given is None else given
    if isinstance(given, Integral):
        return _lone_rule(game, given)
    if isinstance(given, str) and "\n" in given.strip():
        return _parse_lines(game, reading.tidy(given))
    if isinstance(given, str):
        text, looking = _split_look_ahead(given)
        if looking:
            return _looking_ahead(game, parse_strategy(game, text or None), looking)
        name = plain_name(given)
        if name in game.named:
            return replace(_parse_listing(game, game.named[name]), name=name)
        if name in game.strategy_names():
            return replace(_read_file(game, shipped_files(game)[name]), name=name)
    if isinstance(given, Path) or (isinstance(given, str) and _names_a_file(given)):
        return replace(_read_file(game, Path(given)), name=str(given))
    return _parse_listing(game, given)


def _lone_rule(game: "Game", number: Integral) -> Strategy:
    """A bare number is more often a count of games, given in the strategy's place."""
    advice = f"For a number of games, write games={number}."
    try:
        return _noted(_parse_listing(game, number), f"This plays rule {number} alone. {advice}")
    except InputError as error:
        raise InputError(f"{error} {advice}") from None


def _names_a_file(text: str) -> bool:
    looks_like_one = re.search(r"[/\\]|\.(json|txt|toml|csv|tsv)$", text, re.IGNORECASE)
    return bool(looks_like_one) or (not text.isdigit() and reading.is_file(text))


def strategy_file(game: "Game", strategy: Strategy, study: str) -> bytes:
    """It names a user's rule and holds none of its code."""
    stored: dict[str, Any] = {"format": FORMAT, "game": game.name, "variant": game.variant, "study": study}
    stored |= {"weights": dict(strategy.weights)} if game.weights else {"rules": [r.name for r in strategy.rules]}
    if strategy.fingerprints:
        stored["own_rules"] = strategy.fingerprints
    return json.dumps(stored, indent=1).encode() + b"\n"
