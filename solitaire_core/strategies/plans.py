"""An order of rules as the kernels read it, and the call from a kernel to a user's rule.

A *choice* is one integer: the deciding rule's position in the order, above the game's own code for
the move.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.strategies.rulebook import Rule

MOST_RULES = 63  # positions in an order are bits of an int64
NO_MOVE = -1
MOVE_BITS = 16
MOVE_MASK = (1 << MOVE_BITS) - 1
REFUSED, ACCEPTED, RAISED = range(3)  # what a user's compiled rule answers


def order_fields(state: np.dtype) -> list[tuple[Any, ...]]:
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


@intrinsic
def copy_record(typing: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, *args, ir.IntType(64)(source.size), 1)
        return context.get_dummy_value()

    return (types.void(target, source), emit) if target == source else None


@intrinsic
def _call(typing: Any, address: Any, state: Any, move: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function = ir.FunctionType(ir.IntType(64), [cgutils.voidptr_t, ir.IntType(64)])
        pointer = builder.inttoptr(args[0], function.as_pointer())
        return builder.call(pointer, [builder.bitcast(args[1], cgutils.voidptr_t), args[2]])

    return types.int64(types.int64, state, types.int64), emit


@inlined
def choice_of(position: int, move: int) -> int:
    return position << MOVE_BITS | move


@inlined
def own_rule_accepts(plan: Record, position: int, state: Record, move: int) -> bool:
    if plan.failed_choice != NO_MOVE:  # the results will be thrown away, and a failure can be slow
        return False
    answer = _call(plan.address[position], state, move)
    if answer == RAISED:
        plan.failed_choice = choice_of(position, move)
        copy_record(plan.failed_state, state)
    return answer == ACCEPTED
