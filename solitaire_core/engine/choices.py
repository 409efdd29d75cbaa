"""A *move* is a game's own small integer. A *choice* is a move, under the position of the rule that chose it."""

from solitaire_core.engine.compiling import inlined

NO_MOVE = -1  # as a move or as a choice
_MOVE_BITS = 16


@inlined
def choice_of(position: int, move: int) -> int:
    return position << _MOVE_BITS | move


@inlined
def position_in(choice: int) -> int:
    return choice >> _MOVE_BITS


@inlined
def move_in(choice: int) -> int:
    return NO_MOVE if choice == NO_MOVE else choice & (1 << _MOVE_BITS) - 1
