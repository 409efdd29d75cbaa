"""What a user's own Aces Up rule sees."""

from collections.abc import Callable
from typing import NamedTuple

from solitaire_core.engine.cards import Card, as_card
from solitaire_core.engine.compiling import inlined, kernel
from solitaire_core.games.aces_up import conditions
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.aces_up.mechanics import Table
from solitaire_core.games.aces_up.rules import KINDS
from solitaire_core.strategies.terms import Term

ACTIONS = {kind.name: action for action, kind in enumerate(KINDS)}


class Move(NamedTuple):
    card: Card  # the card that could move; an Ace has rank 14
    source: int  # its pile, 0 to 3
    under: Card  # the card directly under it
    tops: tuple[Card, ...]  # by pile
    sizes: tuple[int, ...]
    discards: int  # that the move would cause
    empty_piles: int
    empty_piles_after: int
    deals_left: int


@inlined
def _top(table: Table, pile: int) -> Card:
    return as_card(conditions.top(table, pile))


@kernel
def describe(table: Table, move: int) -> Move:
    pile, sizes = move >> 2 & 3, table.sizes
    after = conditions.sizes_after(table, pile)
    return Move(
        _top(table, pile),
        pile,
        as_card(conditions.under(table, pile)),
        (_top(table, 0), _top(table, 1), _top(table, 2), _top(table, 3)),
        (m.size_of(sizes, 0), m.size_of(sizes, 1), m.size_of(sizes, 2), m.size_of(sizes, 3)),
        m.total(sizes) - m.total(after),
        conditions.spaces_in(sizes),
        conditions.spaces_in(after),
        m.DEALS - table.deals,
    )


def asking(term: Term) -> Callable[[Table, int], bool]:
    test = term.test
    return inlined(lambda table, move: test(table, move >> 2 & 3))
