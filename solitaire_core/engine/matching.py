"""Playing by a list of sentences, for any game: each rule in turn is tested against each move on offer.

A game gives its `Mechanics` and its terms, and `list_engine` derives every other kernel. Klondike
has a matcher of its own, which tests whole sets of cards at once, and shares only the plan.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.bits import call_at, copy_record, lowest, on_the_stack, only, stack_room, without_lowest
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.edits import ListEngine, RuleKernels
from solitaire_core.engine.loops import MOST_RULES, NO_MOVE, Deal, Kernels, Moves, Plan, State, choice_of, playing_out
from solitaire_core.engine.terms import Term

MOST_CLAUSES, MOST_RANKINGS, MOST_KINDS = 5, 2, 16
NO_RANKING = NO_KIND = -1
REFUSED, ACCEPTED, RAISED = range(3)  # what a user's own rule answers
_MEASURES_BELOW = 256  # Tables and invention hold a term's value in one byte.


def plan_fields(state: np.dtype) -> list[tuple[object, ...]]:
    """A list of rules as the kernels read it. The arrays are indexed by priority."""
    return [
        ("size", "i8"),
        ("seed", "i8"),  # Only play at random reads it.
        ("own_priorities", "i8"),  # the set of priorities that hold a user's rule
        ("plain_priorities", "i8"),  # those whose rules take the first move of their kind, whatever it is
        ("priorities", "i8", MOST_KINDS),  # the set of priorities of each kind of move
        ("prohibitions", "i8", MOST_KINDS),  # Rules that forbid a kind of move are kept here instead.
        ("moving_priorities", "i8"),  # The priorities of all the rules but those.
        ("address", "i8", MOST_RULES),  # The address of each user's rule, as a C function.
        ("failed_choice", "i8"),  # where a user's rule raised an error, so that Python can find the line
        ("failed_state", state),
        ("action", "i1", MOST_RULES + 1),  # the number of the rule's kind of move
        ("clause_count", "i1", MOST_RULES + 1),
        ("clauses", "i2", (MOST_RULES + 1, MOST_CLAUSES, 2)),  # each a condition's number, and 1 if it must hold
        # Each is a measure's number, and 1 if the highest is wanted.
        ("rankings", "i2", (MOST_RULES + 1, MOST_RANKINGS, 2)),
    ]


@inlined
def own_rule_accepts(plan: Record, priority: int, state: State, move: int) -> bool:
    if plan.failed_choice != NO_MOVE:  # The results will be thrown away, and each failure can be slow.
        return False
    answer = call_at(plan.address[priority], state, move)
    if answer == RAISED:
        plan.failed_choice = choice_of(priority, move)
        copy_record(plan.failed_state, state)
    return answer == ACCEPTED


class Mechanics(NamedTuple):
    """What a game supplies, as `inlined` functions. `Kernels` and `RuleKernels` describe those that they have too."""

    start: Callable[[State, Deal, Plan], None]
    make: Callable[[State, Deal, int], None]
    score: Callable[[State], int]
    is_legal: Callable[[State, int], bool]
    legal_moves: Callable[[State, Plan, Moves], int]
    every_move: Callable[[State, Plan, Moves], int]
    # It adds the moves that rules of a kind choose among, after the first so many, and returns the new number.
    # In a tie, the first is made. It may stop once the number has reached its last argument.
    offered: Callable[[State, int, Moves, int, int], int]
    parts_of: Callable[[State, int], tuple[int, int, int, int]]
    guess_unseen: Callable[[State, int, Deal], int]
    reward: Callable[[State, int], float]
    random_key: Callable[[State], int]
    default_move: Callable[[State], int] = inlined(lambda state: NO_MOVE)  # It is made when no rule has a move.
    passes: Callable[[State], int] = inlined(lambda state: 1)


def list_engine(
    title: str, state_type: np.dtype, mechanics: Mechanics, value_of: Callable[[int, State, int], int],
    value_of_one: Callable[[Term], Callable[[State, int], int]], kinds: int, most_of_a_kind: int,
    default_kind: int = NO_KIND,
) -> ListEngine:  # fmt: skip
    """`value_of` gives the value, for a move, of the term that has some number.

    No position has more than `most_of_a_kind` moves of any of the `kinds`.
    A rule of the `default_kind` makes the default move, in place of any move on offer that meets its conditions.
    """
    make, score, offered, default_move = mechanics.make, mechanics.score, mechanics.offered, mechanics.default_move
    room_for_moves = stack_room(kinds * most_of_a_kind)

    @inlined
    def matches(state: State, plan: Plan, priority: int, move: int) -> bool:
        if plan.own_priorities & only(priority):
            return own_rule_accepts(plan, priority, state, move)
        for clause in range(plan.clause_count[priority]):
            if value_of(plan.clauses[priority, clause, 0], state, move) != plan.clauses[priority, clause, 1]:
                return False
        return True

    @outlined
    def is_forbidden(state: State, plan: Plan, prohibitions: int, move: int) -> bool:
        while prohibitions:
            if matches(state, plan, lowest(prohibitions) & 63, move):
                return True
            prohibitions = without_lowest(prohibitions)
        return False

    @inlined
    def merit(state: State, plan: Plan, priority: int, move: int) -> int:
        """A rule prefers the move for which this is highest. A later measure only breaks the ties of an earlier one."""
        total = 0
        for place in range(MOST_RANKINGS):
            measure, is_highest = plan.rankings[priority, place, 0], plan.rankings[priority, place, 1]
            value = 0 if measure == NO_RANKING else value_of(measure, state, move)
            total = total * _MEASURES_BELOW + (value if is_highest else _MEASURES_BELOW - 1 - value)
        return total

    @inlined
    def move_by_rule(state: State, plan: Plan, priority: int, moves: Moves, first: int, end: int) -> int:
        best, best_merit, prohibitions = NO_MOVE, -1, plan.prohibitions[plan.action[priority] & MOST_KINDS - 1]
        for i in range(first, end):
            if not matches(state, plan, priority, moves[i]):
                continue
            if prohibitions and is_forbidden(state, plan, prohibitions, moves[i]):
                continue
            if plan.action[priority] == default_kind:
                return default_move(state)
            if plan.rankings[priority, 0, 0] == NO_RANKING:
                return moves[i]
            if best == NO_MOVE:  # A measure can be slow, so it is worked out only once a second move matches.
                best = moves[i]
                continue
            best_merit = merit(state, plan, priority, best) if best_merit < 0 else best_merit
            its_merit = merit(state, plan, priority, moves[i])
            if its_merit > best_merit:
                best, best_merit = moves[i], its_merit
        return best

    @inlined
    def ask_rules(state: State, plan: Plan, priorities: int, chosen: Moves, wants_all: bool) -> int:
        """Return the priorities whose rules have a move, or just the first of them, and fill in each one's move.

        The moves of a kind are listed when a rule first needs them.
        """
        moves = room_for_moves()
        ends = on_the_stack()
        listed_kinds = 0
        having = 0
        while priorities:
            priority = lowest(priorities) & 63
            priorities = without_lowest(priorities)
            kind = plan.action[priority] & MOST_KINDS - 1
            first = kind * most_of_a_kind
            if not listed_kinds & only(kind):
                room = 1 if plan.plain_priorities & only(priority) and not wants_all else most_of_a_kind
                ends[kind] = offered(state, kind, moves, first, first + room)
                listed_kinds |= only(kind)
            if ends[kind] == first:
                priorities &= ~plan.priorities[kind]
                continue
            chosen[priority] = move_by_rule(state, plan, priority, moves, first, ends[kind])
            if chosen[priority] != NO_MOVE:
                having |= only(priority)
                if not wants_all:
                    break
        return having

    @inlined
    def rule_moves(state: State, plan: Plan, priorities: int, chosen: Moves) -> int:
        return ask_rules(state, plan, priorities & plan.moving_priorities, chosen, True)

    @inlined
    def choose(state: State, plan: Plan) -> int:
        """The default move has the priority after the last rule's."""
        chosen = on_the_stack()
        having = ask_rules(state, plan, plan.moving_priorities, chosen, False)
        if having:
            return choice_of(lowest(having), chosen[lowest(having)])
        move = default_move(state)
        return NO_MOVE if move == NO_MOVE else choice_of(plan.size, move)

    @outlined
    def choose_once(state: State, plan: Plan) -> int:
        """The loops that are not in a hurry share one copy of `choose`, and so compile sooner."""
        return choose(state, plan)

    @inlined
    def list_moves(state: State, plan: Plan, moves: Moves) -> int:
        size = 0
        for kind in range(kinds):
            size = size if kind == default_kind else offered(state, kind, moves, size, size + most_of_a_kind)
        moves[size] = default_move(state)
        return size + int(moves[size] != NO_MOVE)

    @inlined
    def candidates(state: State, plan: Plan, previous: int, moves: Moves) -> int:
        return list_moves(state, plan, moves)

    @inlined
    def facts(state: State, moves: Moves, values: np.ndarray) -> None:
        for row, move in enumerate(moves):
            for term in range(values.shape[1]):
                values[row, term] = value_of(term, state, move)

    play_out = playing_out(choose, make, score)
    rules = RuleKernels(choose_once, rule_moves, play_out, facts, mechanics.parts_of, mechanics.passes)
    kernels = Kernels(
        mechanics.start, choose_once, make, play_out, score, mechanics.is_legal, mechanics.legal_moves, list_moves,
        mechanics.every_move, candidates, mechanics.guess_unseen, mechanics.reward, mechanics.random_key,
    )  # fmt: skip
    engine = ListEngine(title, state_type, kernels, rules, value_of_one)
    engine.most_moves += kinds * most_of_a_kind
    return engine
