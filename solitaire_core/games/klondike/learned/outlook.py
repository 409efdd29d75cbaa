"""What could happen from a node without any new card showing, judged quickly and hopefully.

It asks of each card alone whether it could move sooner or later, and ignores that two may need the same place.
"""

from typing import NamedTuple

from solitaire_core.engine.bits import lowest, only, without_lowest
from solitaire_core.engine.cards import KINGS
from solitaire_core.engine.compiling import inlined
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.counting import fitting_cards
from solitaire_core.games.klondike.learned.nodes import Known, Node, place_of, places_in_reach


class Outlook(NamedTuple):
    fitting: int  # the cards that could get a place in a column
    rising: int  # that could go up
    taken: int  # the deck cards that could be reached and moved
    taken_places: int


@inlined
def could_show(known: Known, in_reach: int, taken_places: int) -> int:
    """The places that could show. Each card taken shifts the later ones by one, and bares the one before it."""
    places, shifted, later = in_reach | taken_places >> 1, known.showing, taken_places
    for _ in range(2):
        shifted <<= 1
        places |= shifted & -(later & -later)
        later = without_lowest(later)
    return places


@inlined
def outlook_of(known: Known, node: Node) -> Outlook:
    this_pass, next_pass = places_in_reach(known, node)
    fitting, rising, taken, taken_places = fitting_cards(node), node.playable, 0, 0
    may_shift = node.flips > 0
    while True:
        through = node.face_up | taken
        rising = (through + (node.playable & through)) ^ through | node.playable  # the carry runs up each suit
        fitting |= KINGS if node.in_place & ~known.blocking & (fitting | rising) else 0
        places = could_show(known, this_pass | next_pass, taken_places) if may_shift else this_pass | taken_places >> 1
        cards, before = node.in_deck & (fitting | rising) & ~taken, (fitting, rising, taken)
        while cards:
            place = only(place_of(known, node, lowest(cards))) & places
            taken, taken_places = taken | (only(lowest(cards)) if place else 0), taken_places | place
            cards = without_lowest(cards)
        fitting |= m.fitting_on(taken & fitting)
        if (fitting, rising, taken) == before:
            return Outlook(fitting, rising, taken, taken_places)
