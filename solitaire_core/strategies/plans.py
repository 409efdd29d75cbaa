"""An order of rules as the kernels read it, and the call from a kernel to a user's rule."""

from collections.abc import Sequence

import numpy as np

from solitaire_core.engine.callbacks import ACCEPTED, RAISED
from solitaire_core.engine.choices import NO_MOVE, choice_of
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.engine.memory import call_at, copy_record
from solitaire_core.strategies.rulebook import Rule

MOST_RULES = 63  # positions in an order are bits of an int64


def order_fields(state: np.dtype) -> list[tuple[object, ...]]:
    """The fields that every game's plan for an order has."""
    return [
        ("own_positions", "i8"),  # the set of positions that hold a user's rule
        ("address", "i8", MOST_RULES),  # of each user's rule, as a C function
        ("failed_choice", "i8"),  # where a user's rule raised, so that Python can find the line
        ("failed_state", state),
        ("action", "i1", MOST_RULES + 1),  # by position
    ]


def new_plan(dtype: np.dtype, order: Sequence[Rule]) -> Record:
    plan = np.zeros(1, dtype)[0]
    plan["failed_choice"] = NO_MOVE
    for position, rule in enumerate(order):
        plan["action"][position] = rule.action
        if rule.number is None:
            plan["own_positions"] |= 1 << position
            plan["address"][position] = rule.test.address()
    return plan


@inlined
def own_rule_accepts(plan: Record, position: int, state: Record, move: int) -> bool:
    if plan.failed_choice != NO_MOVE:  # the results will be thrown away, and a failure can be slow
        return False
    answer = call_at(plan.address[position], state, move)
    if answer == RAISED:
        plan.failed_choice = choice_of(position, move)
        copy_record(plan.failed_state, state)
    return answer == ACCEPTED
