"""Solving Aces Up with all cards known, by depth-first search: the fewest cards that can be left."""

from functools import partial

import numpy as np

from solitaire_core.engine.bits import GOLDEN, copy_record, lowest, mix, only
from solitaire_core.engine.compiling import inlined, kernel
from solitaire_core.engine.loops import Deal, Moves, State
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.lab.solving.solver import Solution, is_new

# A step of the line that is being searched: a move, and the deals after it that left no choice.
_STEP = np.dtype([("state", m.STATE), ("untried", "i8"), ("move", "i8"), ("deals", "i8")])
# By a pile's size: the bits that its cards take, when its 16 bytes are read as two integers.
_IN_USE = np.where(np.tri(16, dtype=bool), -1, 0).astype(np.int8).view(np.int64)
_LONGEST_PATH, _FIRST_TRY = 256, 4_000


@inlined
def _moves(state: State) -> int:
    """The set of moves to try. After the last deal, one space is as good as another."""
    sources, spaces = 0, m.empty_piles(state.sizes)
    for pile in range(m.PILES):
        sources |= int(m.size_of(state.sizes, pile) > 1) << 4 * pile
    if state.deals == m.DEALS:
        return sources * (spaces & -spaces)
    return sources * spaces | only(m.DEAL)


@inlined
def _key(state: State) -> int:
    """A hash of the piles, and of the number of deals."""
    key, words = state.deals, state.cards.view(np.int64)
    for pile in range(m.PILES):
        for half in range(2):
            key = key * GOLDEN + mix(words[2 * pile + half] & _IN_USE[m.size_of(state.sizes, pile), half])
    return mix(key) | 1


@inlined
def _write_down(steps: np.ndarray, line: Moves) -> int:
    length = 0
    for step in steps:
        line[length] = step.move
        line[length + 1 : length + 1 + step.deals].fill(m.DEAL)
        length += 1 + step.deals
    return length


@partial(kernel, title="the Aces Up solver")
def _search(steps: np.ndarray, deal: Deal, budget: int, seen: np.ndarray, line: Moves) -> tuple[int, int, int]:
    """From `steps[0]`: the best score (0 if the budget ran out), the length of its `line`, and the positions."""
    root = steps[0]
    root.untried = _moves(root.state)
    best = m.score(root.state) if root.state.deals == m.DEALS else 53
    length, depth, positions = 0, 0, 1
    while depth >= 0 and best > m.WIN:
        step, after = steps[depth], steps[depth + 1]
        if not step.untried:
            depth -= 1
            continue
        step.move = lowest(step.untried)
        step.untried ^= only(step.move)
        copy_record(after.state, step.state)
        m.make(after.state, deal, step.move)
        step.deals = 0
        while _moves(after.state) == only(m.DEAL):
            m.deal_four(after.state, deal)
            step.deals += 1
        if after.state.deals == m.DEALS and m.score(after.state) < best:
            best = m.score(after.state)
            length = _write_down(steps[: depth + 1], line)
        after.untried = _moves(after.state)
        # A position that was met before has been searched already.
        if best > m.WIN and after.untried and is_new(seen, _key(after.state)):
            if positions == budget:
                return 0, length, positions
            positions += 1
            depth += 1
    return best, length, positions


def solve(state: State, deal: Deal, budget: int) -> Solution:
    """Most deals need a small table, so a larger one is used only after a smaller one fills."""
    steps = np.zeros(_LONGEST_PATH, _STEP)
    line = np.zeros(_LONGEST_PATH, np.int64)
    steps["state"][0] = state
    allowed = _FIRST_TRY
    while True:
        allowed = min(allowed, budget)
        seen = np.zeros(1 << (2 * allowed).bit_length(), np.int64)
        best, length, positions = _search(steps, deal, allowed, seen, line)
        if best or allowed == budget:
            return Solution(best == m.WIN if best else None, line[:length].tolist(), positions)
        allowed *= 8
