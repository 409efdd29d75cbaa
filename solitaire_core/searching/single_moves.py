"""The lists that are one move away from a list, and playing them against it.

Two orders play alike until two rules compete for a step. So a deal is played once for the list, and again for a
neighbour only from the step where it would do something else.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from solitaire_core.engine.edits import OUTCOMES
from solitaire_core.games.game import Game
from solitaire_core.playing.batch import Batch
from solitaire_core.playing.edits import Edit, Rules, edited_scores, in_groups
from solitaire_core.searching.spaces import OrderSpace, playing_key
from solitaire_core.stats.intervals import CONFIDENCE
from solitaire_core.stats.objectives import Objective
from solitaire_core.strategies.strategy import Order

# A move is known by the pairs (A, B) that it changes so that A comes before B. It so keeps its name while other rules
# move. A rule that is left out counts as coming after LEFT_OUT, which ends every list.
Move = frozenset[tuple[str, str]]
LEFT_OUT = ""
# A tally is an array of the deals played, the sum of a move's gains on them, and the sum of their squares.
DEALS, GAIN, SQUARES = range(3)
_FIRST_DEALS = 256
_NEAR_THE_TOP = 0.7  # A move whose limit is this share of the highest is played along with that one.


def single_moves(space: OrderSpace, rules: Rules) -> dict[Move, Edit]:
    """Every way to move, add or drop one rule, the shortest first, but for those that are known to change nothing."""
    middle = space.middle(Order(rules))
    moves: dict[Move, Edit] = {}
    for rule in space.free:
        others = [other for other in middle if other != rule]
        names = [*(other.name for other in others), LEFT_OUT]
        old = middle.index(rule) if rule in middle else len(names)
        places = range(len(names) + 1) if rule in space.optional else range(len(names))
        for new in places:
            if new < old:
                move = frozenset((rule.name, name) for name in names[new:old])
            else:
                move = frozenset((name, rule.name) for name in names[old:new])
            removed = rule if rule in middle else None
            before = next(iter([*others[new:], *space.last]), None)
            edit = Edit(removed, rule, before) if new < len(names) else Edit(removed)
            # A prohibition holds wherever it stands, so it is only ever added at the end, or dropped.
            is_idle = rule.forbids and edit.inserted and (removed or new < len(others))
            if move and not is_idle and (edit.inserted or len(rules) > 1):
                moves.setdefault(move, edit)
    moves = {move: moves[move] for move in sorted(moves, key=len)}
    if not any(rule.within for rule in space.rules):
        return moves
    alike = playing_key(Order(rules))
    return {move: edit for move, edit in moves.items() if playing_key(Order(edit.applied(rules))) != alike}


def values_by_score(game: Game, objective: Objective) -> np.ndarray:
    """The value of a game with each score, with its sign turned if lower is better."""
    lowest, highest = (0, game.winning_score) if game.higher_is_better else (game.winning_score, game.deck.dealt)
    scores = np.arange(OUTCOMES).clip(lowest, highest)
    return objective.sign * game.values(objective, scores).astype(float)


def play_edits(batch: Batch, rules: Rules, edits: Sequence[Edit], values: np.ndarray) -> tuple[np.ndarray, int]:
    """A tally for each edit on the batch's deals, and the number of games that this took."""
    tallies: dict[Edit, tuple[float, ...]] = {}
    games = 0
    for group in in_groups(edits):
        _, scores, played = zip(*edited_scores(batch, rules, group), strict=True)
        # The parts are joined before they are summed, so that rounding cannot depend on the number of workers.
        worths = values[np.hstack(scores)]
        gains = worths[1:] - worths[0]
        tallies |= {edit: (len(row), row.sum(), row @ row) for edit, row in zip(group, gains, strict=True)}
        games += sum(played)
    return np.array([tallies[edit] for edit in edits]).reshape(-1, 3), games


def _margins(tallies: np.ndarray, chance: float, span: float) -> np.ndarray:
    """How far each mean gain could be off in one direction, but for this chance.

    Like Wilson's limits, they allow for rare deals that were not sampled, on which the gain may be the `span`.
    """
    z = -special.ndtri(chance)
    return (z * np.sqrt(tallies[:, SQUARES] + (z * span / 2) ** 2) + z**2 * span / 2) / tallies[:, DEALS]


def _in_words(edit: Edit) -> str:
    if not edit.inserted:
        return f"leave out {edit.removed.name}" if edit.removed else ""
    place = f"before {edit.before.name}" if edit.before else "last"
    return f"put {edit.inserted.name} {place}"


def bound_single_moves(batch: Batch, space: OrderSpace, rules: Rules, objective: Objective) -> pd.DataFrame:
    """Each single move's gain, and a bound on all of them at once. It plays about a game for each of the batch's deals.

    The moves that could gain most get twice the deals, again and again, so each limit is corrected for every number
    of deals that it could have reached. The largest `at_most` bounds all the moves with no further correction, since
    it fails only if the limit of the best move does. But any `at_least` could fail, so those are corrected for all.
    """
    edits = list(single_moves(space, rules).values())
    batch, budget = replace(batch, progress=None), batch.deals.count
    values = values_by_score(batch.game, objective)
    moves = max(len(edits), 1)
    first = max(min(_FIRST_DEALS, budget // moves), 1)
    chance = (1 - CONFIDENCE) / (math.log2(budget / first) + 1)
    span = float(np.ptp(values))
    tallies, spent = play_edits(batch.part(0, first), rules, edits, values)
    while True:
        gains = tallies[:, GAIN] / tallies[:, DEALS]
        at_most = gains + _margins(tallies, chance, span)
        if at_most.max(initial=0) <= 0:
            break
        deals = int(tallies[at_most.argmax(), DEALS])
        chosen = np.flatnonzero((tallies[:, DEALS] == deals) & (at_most >= _NEAR_THE_TOP * at_most.max()))
        if spent + deals * (1 + len(chosen) / 4) > budget:
            break
        more, games = play_edits(batch.part(deals, 2 * deals), rules, [edits[each] for each in chosen], values)
        tallies[chosen] += more
        spent += games
    table = pd.DataFrame({"move": list(map(_in_words, edits)), "games": tallies[:, DEALS].astype(int), "gain": gains})
    table = table.assign(at_least=gains - _margins(tallies, chance / moves, span), at_most=at_most.clip(max=span))
    table["strategy"] = [str(Order(edit.applied(rules))) for edit in edits]
    return table.sort_values("at_most", ascending=False, kind="stable", ignore_index=True)
