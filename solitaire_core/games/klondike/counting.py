"""Klondike by counting, for the searches.

They never record which run a face-up card lies in. A card and its twin (same rank and colour) take the same cards,
and what lies on one can move to the other whenever that is free. So it is enough to know that one of the two is
free, which is a matter of counting. Moving part of a run then needs no move of its own.

A `node` has three sets: `playable`, `face_up`, and `in_place`, the face-up cards that are still where they were
dealt, but for Kings on the floor.
"""

from solitaire_core.engine.bits import count, rotate
from solitaire_core.engine.cards import ACES, ALL_CARDS, KINGS, TWOS, twins
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.games.klondike import mechanics as m


@inlined
def uncovered(face_up: int, lying: int) -> int:
    """Both cards of each pair of twins that has more cards face up than lying on it."""
    one = face_up | twins(face_up)
    two = face_up & twins(face_up)
    return one & ~m.receivers_of(lying) | two & ~m.receivers_of(lying & twins(lying))


@inlined
def free_cards(node: Record) -> int:
    return uncovered(node.face_up, node.face_up & ~node.in_place)


@inlined
def safe_cards(node: Record) -> int:
    """Cards that some winning line, if there is one, plays up at once and never brings back.

    Both foundations of the other colour are within two ranks of the card, and its twin's within three.
    All that could lie on it can then go up instead (Blake and Gent, The Winnability of Klondike).
    """
    up = (node.playable << 1) - ACES | ACES >> 1  # each suit's cards as far as the playable one
    near = (rotate(up, 16) & rotate(up, 48)) << 1 & (twins(up) << 2 | ACES | TWOS)
    return near & ALL_CARDS


@inlined
def cards_of_use(wanted: int, up: int, deck: int) -> int:
    """The wanted cards, and all that may have to come to the table first: what they fit on, and what covers them."""
    while True:
        more = wanted | m.receivers_of(wanted & (up | deck)) | (wanted & up) << 1 & up
        if more == wanted:
            return wanted
        wanted = more


@inlined
def spaces(node: Record) -> int:
    return m.COLUMNS - count(node.in_place) - count(node.face_up & ~node.in_place & KINGS)


@inlined
def fitting_cards(node: Record) -> int:
    return m.fitting_on(free_cards(node)) | (KINGS if spaces(node) else 0)
