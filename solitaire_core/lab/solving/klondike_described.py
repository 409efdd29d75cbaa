"""Klondike as a described game, for the general solver.

Klondike's own solver counts on only Kings lying in spaces. It also cannot tell whether a card could ever be turned.
"""

import tomllib
from functools import lru_cache

from solitaire_core.engine.card_sets import UNSEEN
from solitaire_core.engine.cards import ALL_CARDS
from solitaire_core.engine.loops import Deal, State
from solitaire_core.games.klondike import kernels, position
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.patience import state as general
from solitaire_core.games.patience.game import Patience
from solitaire_core.lab.solving.klondike import turn_bared_cards
from solitaire_core.lab.solving.patience.solver import solver_for
from solitaire_core.lab.solving.solver import Solution, Solver
from solitaire_core.strategies.catalogue import UNLIMITED


@lru_cache(maxsize=32)
def _described(draw: int, passes: int, for_a_space: int, may_come_down: int) -> tuple[Patience, Solver]:
    rules = tomllib.loads(str(Patience("klondike").description))
    rules["moves"]["deal"] |= {"turn": draw, "passes": UNLIMITED if passes == m.UNLIMITED else passes}
    for kind in ("run", "deck_down", "take_back"):
        rules["moves"][kind]["space"] = "any" if for_a_space == ALL_CARDS else "K"
    if not may_come_down:
        del rules["moves"]["take_back"]
    game = Patience(rules)
    return game, solver_for(game)


def _translated(state: State) -> tuple[State, Solver]:
    """The two games deal alike, so an unseen card has the same place in the deal."""
    game, solver = _described(*(int(state[setting]) for setting in m.VARIANT.names or ()))
    piles = [
        [UNSEEN + m.place_in_deal(column, row) for row in range(state["hidden"][column])]
        + position.run_of(state, column)
        for column in range(m.COLUMNS)
    ]
    piles += [list(range(next_up // 16 * 16 + 1, next_up)) for next_up in position.members(state["playable"])]
    deck = [card or UNSEEN + m.TABLE_CARDS + slot for slot, card in enumerate(state["deck"].tolist())]
    waste, stock = ([deck[slot] for slot in position.members(state[pile])] for pile in ("waste", "stock"))
    translated = game.laid_out([*piles, waste, stock[::-1]])
    translated["table"]["pass_number"] = state["pass_number"]
    return translated, solver


def _own_move(state: State, move: int) -> int:
    """The move of the same card to the same pile. The columns are the described game's first piles."""
    card = general.card_in(move)
    target = general.target_in(move)
    if not card:
        return m.move_of(m.DEAL if state["stock"] else m.FLIP, 0)
    moves = (each for each in kernels.ENGINE.legal_moves(state, 0) if each & 63 == card)
    return next(each for each in moves if position.target_of(state, each) == (target if target < m.COLUMNS else -1))


def solve(state: State, deal: Deal, budget: int) -> Solution:
    moves = turn_bared_cards(state, deal)
    translated, solver = _translated(state)
    solution = solver.solve(translated, deal, budget)
    for move in solution.moves:
        moves.append(_own_move(state, move))
        kernels.ENGINE.kernels.make(state, deal, moves[-1])
        moves += turn_bared_cards(state, deal)
    assert solution.bound is not None
    return solution._replace(moves=moves, bound=m.WIN - solution.bound)  # The described game counts the cards left.


def can_show_a_card(state: State, deal: Deal, budget: int) -> bool | None:
    if state["unturned"]:
        return True
    translated, solver = _translated(state)
    return solver.can_show_a_card(translated, deal, budget)
