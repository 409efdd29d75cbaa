"""The engine of a game that is played by lists of rules. It adds the loops that try changes to a list.

Both loops follow the list through a deal, and play on only from a step where something else would be done. Most
changes make no difference to most deals, so this is many times faster than playing each changed list from the start.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from solitaire_core.engine.bits import GOLDEN, copy_record, lowest, mix, only, shift_down
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.engine.loops import NO_MOVE, Deal, Engine, Kernels, Moves, Plan, State, move_in, priority_in
from solitaire_core.engine.terms import MEASURE, Term

MOST_EDITS = 63  # So many can be tried at once, since a set of edits is the bits of an int64.
MOST_ALTERNATIVES = 32  # No more are tried in one deal.
TRIED, OWN = range(2)
OUTCOMES = 128  # A game's outcome is one number: its passes through the deck times this, plus its score.

# The edits that could change a rule's move, as two sets: those that insert a rule before it, and those that remove it.
AFFECTING = np.dtype([("inserting", "i8"), ("removing", "i8")])


def alternative_type(terms: int) -> np.dtype:
    """A move that a list passed over, and what the game gained when that move was made and the list played on."""
    return np.dtype(
        [
            ("gain", "f4"),
            ("action", "i1"),
            ("priority", "i1"),  # The priority of the rule that made the list's own move.
            ("is_next_choice", "?"),  # whether the list would have made this move, had that rule had none
            ("facts", "u1", (2, terms)),  # each term's value for the move that was TRIED, and for the list's OWN
        ]
    )


class RuleKernels(NamedTuple):
    """What these loops need beside a game's `Kernels`."""

    # It gives the same move as `choose`, but may credit a later rule that agrees.
    choose_quickly: Callable[[State, Plan], int]
    # Of a set of priorities, it returns those whose rules have a move, and fills in each one's move by its priority.
    rule_moves: Callable[[State, Plan, int, Moves], int]
    # It plays any list. A game's own `play_out` may add faster ways for particular lists.
    play_list_out: Callable[[State, Deal, Plan], int]
    facts: Callable[[State, Moves, np.ndarray], None]  # fills a row with each term's value, for each of some moves
    parts_of: Callable[[State, int], tuple[int, int, int, int]]  # a move's kind, card, source and target
    passes: Callable[[State], int]  # The passes through the deck so far.


ListKernels = Any  # a game's `Kernels` and `RuleKernels` together


@inlined
def _outcome(game: ListKernels, state: State, deal: Deal, plan: Plan) -> int:
    final_score = game.play_list_out(state, deal, plan)
    return min(game.passes(state), OUTCOMES - 1) * OUTCOMES + final_score


@inlined
def try_edits(
    game: ListKernels, states: np.ndarray, moves: Moves, deals: np.ndarray, plans: np.ndarray, affecting: np.ndarray,
    outcomes: np.ndarray,
) -> int:  # fmt: skip
    """Fill in `outcomes[list, deal]`, and return the number of play-outs. `states` and `moves` are working space.

    `plans` are the edited lists, then the list itself, and last a list of the rule that each edit inserts.
    """
    state, branch = states[0], states[1]
    plan, inserted = plans[-2], plans[-1]
    play_outs = 0
    for row in range(len(deals)):
        deal = deals[row]
        alike = shift_down(-1, 65 - len(outcomes))  # These edits have played like the list so far: at first, all.
        game.start(state, deal, plan)
        while alike:
            choice = game.choose_quickly(state, plan)
            move = move_in(choice)
            nearby = affecting[plan.size if choice == NO_MOVE else priority_in(choice)]
            firing = game.rule_moves(state, inserted, alike & nearby.inserting, moves)
            for edit in each(firing | alike & nearby.removing):
                agrees = firing & only(edit) and moves[edit] == move
                if not agrees and move_in(game.choose_quickly(state, plans[edit])) != move:
                    copy_record(branch, state)
                    outcomes[edit, row] = _outcome(game, branch, deal, plans[edit])
                    alike ^= only(edit)
                    play_outs += 1
            if move == NO_MOVE:
                break
            game.make(state, deal, move)
        outcomes[-1, row] = _outcome(game, state, deal, plan)
        for edit in each(alike):
            outcomes[edit, row] = outcomes[-1, row]
    return play_outs


@inlined
def _describe(
    game: ListKernels, alternative: Record, state: State, plan: Plan, moves: Moves, other: int, own: int, priority: int
) -> None:
    alternative.action, alternative.priority = game.parts_of(state, other)[0], priority
    spare = moves[len(moves) - MOST_EDITS :]  # The start still holds the candidates.
    spare[TRIED] = other
    spare[OWN] = other if own == NO_MOVE else own
    game.facts(state, spare[:2], alternative.facts)
    later = game.rule_moves(state, plan, -2 << priority, spare)
    alternative.is_next_choice = later != 0 and spare[lowest(later)] == other


@inlined
def try_alternatives(
    game: ListKernels, states: np.ndarray, moves: Moves, deals: np.ndarray, values: np.ndarray, plan: Plan, gap: int,
    alternatives: np.ndarray,
) -> int:  # fmt: skip
    """At one step in `gap`, try each move that the list passes over. Fill in `alternatives`, and count them.

    `values[outcome]` is the value of a game that ends so.
    """
    state, branch = states[0], states[1]
    size = 0
    for row in range(len(deals)):
        deal, first, move = deals[row], size, NO_MOVE
        key = 0  # The deal's own cards pick the steps, so they are the same however the deals are shared out.
        for place in range(8):
            key = key << 8 | deal[place]
        game.start(state, deal, plan)
        while True:
            choice = game.choose(state, plan)
            previous, move = move, move_in(choice)
            priority = plan.size if choice == NO_MOVE else priority_in(choice)
            key += GOLDEN
            others = game.candidates(state, plan, previous, moves) if mix(key) % gap == 0 else 0
            for i in range(min(others, MOST_ALTERNATIVES - size + first)):
                if moves[i] != move:
                    _describe(game, alternatives[size], state, plan, moves, moves[i], move, priority)
                    copy_record(branch, state)
                    game.make(branch, deal, moves[i])
                    alternatives[size].gain = values[_outcome(game, branch, deal, plan)]
                    size += 1
            if move == NO_MOVE:
                break
            game.make(state, deal, move)
        game.start(state, deal, plan)
        own_value = values[_outcome(game, state, deal, plan)]
        for i in range(first, size):
            alternatives[i].gain -= own_value
    return size


class ListEngine(Engine):
    """The engine of a game that is played by a list of rules. A move's features are its terms."""

    def __init__(
        self, title: str, state: np.dtype, kernels: Kernels, rule_kernels: RuleKernels,
        value_of_one: Callable[[Term], Callable[[State, int], int]],
    ) -> None:  # fmt: skip
        """`value_of_one` makes an `inlined` function for one term's value, without the code of all the others."""
        facts, parts_of = rule_kernels.facts, rule_kernels.parts_of

        @inlined
        def annotate(state: State, extra: Any, moves: Moves, rows: np.ndarray, features: np.ndarray) -> None:
            for i in range(len(moves)):
                rows[i].kind, rows[i].subject, rows[i].source, rows[i].target = parts_of(state, moves[i])
            facts(state, moves, features)

        @inlined
        def tally(state: State, move: int, totals: np.ndarray) -> None:
            totals[parts_of(state, move)[0]] += 1

        super().__init__(title, state, kernels._replace(annotate=annotate, tally=tally))
        vars(self._game).update(rule_kernels._asdict())
        self.try_edits = self._compiled_loop(try_edits)
        self.try_alternatives = self._compiled_loop(try_alternatives)
        self._value_of_one = value_of_one

    def asking(self, term: Term) -> Callable[[State, int], int]:
        """A term as a user's own rule sees it: a measure's number, or whether a condition holds."""
        value_of = self._value_of_one(term)
        return value_of if term.about == MEASURE else inlined(lambda state, move: value_of(state, move) != 0)
