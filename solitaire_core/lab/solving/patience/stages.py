"""A search for a win in stages, for games that deal onto their columns.

Such a deal always makes a position look worse, so one best-first search would put it off for ever. Here each search
starts from the best position that the last one found. When none is better, the next one is paid to deal.
"""

import numpy as np

from solitaire_core.engine.compiling import Record, kernel
from solitaire_core.engine.loops import Deal, State
from solitaire_core.games.patience.description import Description
from solitaire_core.games.patience.game import Patience
from solitaire_core.lab.solving.patience import best_first
from solitaire_core.lab.solving.patience.exhaustive import Searched
from solitaire_core.lab.solving.patience.values import UNIT

_PAY_FOR_A_DEAL = 500 * UNIT
_PAY_FOR_A_SPACE = 50 * UNIT
_line_to = kernel(best_first.line_to)


def are_needed(game: Description) -> bool:
    return any(kind.turn and game.columns.intersection(kind.targets) for kind in game.kinds)


def _in_stock(state: State) -> int:
    return sum(
        size for pile, size in enumerate(state["table"]["size"].tolist()) if state["rules"]["stocks"] >> pile & 1
    )


def _paying_for_a_deal(state: State, values: Record) -> Record:
    """Filling the spaces for which a deal waits is paid for too."""
    paying = values.copy()
    for pile, (group, size) in enumerate(zip(state["rules"]["group"], state["table"]["size"], strict=True)):
        if state["rules"]["stocks"] >> pile & 1:
            paying["by_size"][group, :size] += _PAY_FOR_A_DEAL
        elif state["rules"]["no_spaces"] and values["columns"] >> pile & 1:
            paying["by_size"][group, 0] = -_PAY_FOR_A_SPACE
    return paying


def _line_to_the_best(positions: int) -> np.ndarray:
    room = best_first.room()
    line = np.empty(positions, np.int64)
    return line[: _line_to(room.nodes, room.result["best"][0], line)]


def search(state: State, deal: Deal, savings: Record, values: Record, limit: int, budget: int) -> Searched:
    """Each stage searches up to `limit` positions, and all together up to `budget`."""
    state = state.copy()
    line = list[int]()
    spent = 0
    best = Searched(int(state["table"]["left"]), [], 0, False)
    must_deal = False
    while spent < budget and best.score > state["rules"]["leave"]:
        in_stock = _in_stock(state)
        paying = _paying_for_a_deal(state, values) if must_deal else values
        found = best_first.search_knowing_all(state, deal, savings, paying, min(limit, budget - spent))
        spent += found.positions
        if found.score < best.score:
            best = found._replace(line=line + found.line)
        step = _line_to_the_best(found.positions)
        if found.is_complete or (not len(step) and (must_deal or not in_stock)):
            return best._replace(positions=spent, is_complete=found.is_complete and not line)
        Patience.engine.follow(state, deal, step)
        line += step.tolist()
        has_dealt = _in_stock(state) < in_stock
        must_deal = in_stock > 0 and (not len(step) or (must_deal and not has_dealt))
    return best._replace(positions=spent, is_complete=False)
