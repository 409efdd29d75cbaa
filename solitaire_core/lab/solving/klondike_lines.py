"""From a search's line to ordinary moves, and making a winning line short enough to follow.

The solver and the learned player think in *steps*: this card goes up, or this card goes to a column. A step is written
as a move, but it leaves out the dealing that reaches its card, and whether a run must be split to free it.
"""

import math
from functools import partial

import numpy as np

from solitaire_core.engine.bits import GOLDEN, copy_record, lowest, mix, only, shift_down
from solitaire_core.engine.cards import NO_CARD
from solitaire_core.engine.compiling import inlined, kernel
from solitaire_core.engine.loops import State
from solitaire_core.games.klondike import mechanics as m

UP, DOWN = m.TABLE_UP, m.RUN  # A step is of one of these two kinds, wherever its card may be.
_GOING_UP, _GOING_DOWN = (m.DECK_UP, m.TABLE_UP, m.SPLIT), (m.DECK_DOWN, m.RUN, m.BRING_DOWN)
_MOST_MOVES_A_STEP = 2 * m.DECK_CARDS + 3  # two passes, the flip between them, the step itself, and a card turned
_FAILED = 1 << 20  # This is returned in place of a number of moves.

_MOST_TRIES = 1_000_000
# A temperature is roughly how many moves longer a line may get, and still be kept.
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 1.5, 0.2
_SPARE_STEPS = 64


@inlined
def next_move(state: State, step: int) -> int:
    """The next ordinary move towards a step. A deal or a flip means that the step is still to come."""
    action = m.action_in(step)
    card = step & 63
    if action == m.DEAL:
        return step
    is_in_the_deck = not only(card) & (state.face_up | m.on_foundations(state))
    if is_in_the_deck and only(card) != state.waste_card:
        return m.move_of(m.DEAL if state.stock else m.FLIP, NO_CARD)
    if action in (m.DOWN_FOR_DECK, m.DOWN_FOR_RUN):
        return step
    goes_up = action in _GOING_UP
    if is_in_the_deck:
        return m.move_of(m.DECK_UP if goes_up else m.DECK_DOWN, card)
    if not only(card) & state.face_up:
        return m.move_of(m.BRING_DOWN, card)
    if goes_up:
        return m.move_of(m.TABLE_UP if only(card) & state.tops else m.SPLIT, card)
    return m.move_of(m.RUN, card)


@partial(kernel, title="the Klondike solver")
def _follow(states: np.ndarray, deal: np.ndarray, steps: np.ndarray, moves: np.ndarray, score: int) -> int:
    """From `states[0]`, fill in `moves` and count them. _FAILED unless the steps reach the score in so many moves."""
    state, size, done, flips = states[1], 0, 0, 0
    copy_record(state, states[0])
    while done < len(steps):
        move = m.move_of(m.TURN, lowest(state.unturned)) if state.unturned else next_move(state, steps[done])
        action = m.action_in(move)
        flips = 0 if action < m.TURN else flips + (action == m.FLIP)
        if size == len(moves) or flips > 1 or not m.is_legal(state, move):  # After two flips, the card will never show.
            return _FAILED
        m.make(state, deal, move)
        moves[size] = move
        size += 1
        done += action not in (m.TURN, m.DEAL, m.FLIP)
    return size if m.score(state) == score else _FAILED


def moves_of(state: State, deal: np.ndarray, steps: list[int], score: int) -> list[int]:
    """The ordinary moves of a line. It is empty if the steps do not reach the score."""
    moves = np.zeros(_MOST_MOVES_A_STEP * (len(steps) + 1), np.int64)
    size = _follow(np.array([state, state], m.STATE), deal, np.array(steps, np.int64), moves, score)
    return [] if size == _FAILED else moves[:size].tolist()


@inlined
def _change(steps: np.ndarray, size: int, changed: np.ndarray, key: int) -> int:
    """Copy the steps with one of them moved, dropped, or repeated as a move to a column. Returns the new number."""
    old = shift_down(key, 40) % size
    kind = key & 7
    reach = 4 << (key >> 3 & 3) * 3 // 2
    new = min(max(old + (key >> 8 & 0xFFFF) % (2 * reach + 1) - reach, 0), size - 1)
    is_dropped = kind == 0
    is_added = kind == 1 and size < len(changed)
    filled = 0
    for place in range(size):
        if place == new and not is_dropped:
            changed[filled] = m.move_of(DOWN, steps[old] & 63) if is_added else steps[old]
            filled += 1
        if place != old or is_added:
            changed[filled], filled = steps[place], filled + 1
    return filled


@partial(kernel, title="the Klondike solver")
def _anneal(states: np.ndarray, deal: np.ndarray, lines: np.ndarray, size: int, tries: int, moves: np.ndarray) -> int:
    """Simulated annealing from the steps in `lines[0]`. Fill in `moves` with the shortest line, and count them."""
    current, changed, best = lines[0], lines[1], lines[2]
    length, shortest, best_size = len(moves), _FAILED, 0
    for attempt in range(tries):
        if length < shortest:
            shortest, best_size = length, size
            for place in range(size):
                best[place] = current[place]
        temperature = _FIRST_TEMPERATURE + (_LAST_TEMPERATURE - _FIRST_TEMPERATURE) * attempt / tries
        luck = (shift_down(mix(~attempt * GOLDEN), 32) + 1) / 2**32
        allowed = length - int(temperature * math.log(luck))
        new_size = _change(current, size, changed, mix(attempt * GOLDEN))
        new_length = _follow(states, deal, changed[:new_size], moves[:allowed], m.WIN)
        if new_length != _FAILED:
            current, changed, size, length = changed, current, new_size, new_length
    return _follow(states, deal, best[:best_size], moves, m.WIN)


def shorten(state: State, deal: np.ndarray, moves: list[int], budget: int) -> list[int]:
    steps = [move for move in moves if m.action_in(move) in _GOING_UP + _GOING_DOWN]
    states = np.array([state, state], m.STATE)
    lines = np.zeros((3, len(steps) + _SPARE_STEPS), np.int64)
    lines[0, : len(steps)], shorter = steps, np.array(moves)
    length = _anneal(states, deal, lines, len(steps), min(budget, _MOST_TRIES), shorter)
    return shorter[:length].tolist() if length < len(moves) else moves
