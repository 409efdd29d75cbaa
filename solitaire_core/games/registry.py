"""The table of games. Each is imported when it is first asked for."""

import re
from collections import UserDict
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from solitaire_core.errors import DESCRIBED, InputError, game_in, one_of
from solitaire_core.games.game import Game
from solitaire_core.strategies.rules import Rule

PATIENCE = "patience"  # the name, in stored results, of every game that is given by a description


def _module_of(name: str) -> Any:
    return import_module(f"{__package__}.{name.replace('-', '_')}.game")


class _Games(UserDict[str, Any]):
    def __getitem__(self, name: str) -> type[Game]:
        class_name = self.data[name]
        return getattr(_module_of(name), class_name)


# The games that have an engine of their own, each by its name, which is its folder's too.
GAMES = _Games({"klondike": "Klondike", "aces-up": "AcesUp", "quiddler": "Quiddler"})


def description_files() -> dict[str, Path]:
    paths = Path(__file__).with_name(PATIENCE).glob("descriptions/*.toml")
    return dict(sorted((path.stem, path) for path in paths))


def game_names() -> list[str]:
    return [*GAMES, *description_files()]


def make_game(name: object, settings: Mapping[str, Any], own_rules: Sequence[Rule] = ()) -> Game:
    """The game that a study file, the command line or stored results name."""
    settings = dict(settings)
    if name == PATIENCE and "description" in settings:
        name = settings.pop("description")
    elif str(name).strip().lower().endswith(".toml"):
        name = Path(str(name))
    elif not isinstance(name, Mapping | Path) and str(name) not in GAMES:
        try:
            name = one_of("game", name, game_names())
        except InputError as error:
            raise InputError(f"{error} Or give a description, as a .toml file.") from None
    kind = GAMES[str(name)] if name in list(GAMES) else _module_of(PATIENCE).Patience
    kind.check_settings(settings)
    if kind.name == PATIENCE:
        settings["description"] = name
    return kind(**settings, own_rules=[rule for rule in own_rules if rule.game.split()[0] == kind.name])


def stored_game(name: str, version: int, variant: Mapping[str, Any]) -> Game:
    """The game that stored results are of."""
    known = ["description"] if name == PATIENCE else GAMES[one_of("game", name, GAMES)].settings()
    game = make_game(name, {setting: value for setting, value in variant.items() if setting in known})
    if (game.version, game.variant) != (version, variant):
        raise InputError(f"These results are of another version or variant than {game}.")
    return game


def game_like(text: str, variant: Mapping[str, Any] = {}) -> Game | None:
    """The game that a table of runs names in its column `variant`, or None if it is none of ours.

    Only Klondike's settings change the words of its rules, so only they are read. Give a user's own description in
    the `variant`.
    """
    if deck := re.match(r"Klondike, draw ([123]), ([1-9]\d{0,8}|unlimited) pass", text):
        house_rules = {"spaces": "any" if "any card" in text else "kings", "take_back": "no taking back" not in text}
        return make_game("klondike", {"draw": int(deck[1]), "passes": deck[2], **house_rules})
    if "description" in variant:
        return make_game(PATIENCE, variant)
    if game_in(text) == DESCRIBED:
        shipped = _module_of(PATIENCE).shipped_descriptions()
        games = (make_game(name, {}) for name in shipped if text.startswith(shipped[name].name))
        return next((game for game in games if str(game) == text), None)
    name = game_in(text).lower().replace(" ", "-")
    return make_game(name, {}) if name in GAMES else None
