"""The table of games."""

import inspect
from collections.abc import Sequence
from typing import Any

from solitaire_core.errors import one_of, unknown
from solitaire_core.games.aces_up.game import AcesUp
from solitaire_core.games.base import Game
from solitaire_core.games.klondike.game import Klondike
from solitaire_core.games.quiddler.game import Quiddler
from solitaire_core.strategies.rulebook import Rule

GAMES: dict[str, type[Game]] = {game.name: game for game in (Klondike, AcesUp, Quiddler)}


def make_game(name: object, settings: dict[str, Any], own_rules: Sequence[Rule] = ()) -> Game:
    """The game that a study file or the command line names."""
    kind = GAMES[one_of("game", name, GAMES)]
    known = [setting for setting in inspect.signature(kind).parameters if setting != "own_rules"]
    for setting in settings:
        if setting not in known:
            raise unknown(f"{kind.title} setting", setting, known, f"Its settings are: {', '.join(known) or 'none'}.")
    return kind(**settings, own_rules=[rule for rule in own_rules if rule.game == kind.name])
