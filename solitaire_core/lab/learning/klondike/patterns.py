"""A position as the network sees it: some 130 small patterns, each of which is a row of its table.

None names a suit, so what is learned of one holds for all. Weights fit only the patterns that they were trained on:
a change here needs a new format of the weights file.
"""

import math
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.bits import count, lowest, on_the_stack, only, without_lowest
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.cards import ACES, ALL_CARDS, KING, KINGS, next_in_suit, rank_of, ranks_up_to, twins
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.conditions.columns import leading_up_to
from solitaire_core.games.klondike.counting import fitting_cards, spaces, uncovered
from solitaire_core.lab.learning.klondike.nodes import FROM_THE_STOCK, Known, Node, place_of, places_in_reach, score
from solitaire_core.lab.learning.network import MOST_ROWS, PATTERNS


class Outlook(NamedTuple):
    """What could happen from a node without any new card showing.

    It is quick and hopeful: it asks of each card alone whether it could move sooner or later, and ignores that two
    cards may need the same place.
    """

    fitting: int  # the cards that could get a place in a column
    rising: int  # the cards that could go up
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
        rising = (
            through + (node.playable & through)
        ) ^ through | node.playable  # The carry of the sum runs up each suit.
        fitting |= KINGS if node.in_place & ~known.blocking & (fitting | rising) else 0
        places = could_show(known, this_pass | next_pass, taken_places) if may_shift else this_pass | taken_places >> 1
        before = (fitting, rising, taken)
        for card in each(node.in_deck & (fitting | rising) & ~taken):
            place = only(place_of(known, node, card)) & places
            taken |= only(card) if place else 0
            taken_places |= place
        fitting |= m.fitting_on(taken & fitting)
        if (fitting, rising, taken) == before:
            return Outlook(fitting, rising, taken, taken_places)


# A card's status. The last three are for a deck card: it could be taken, it only shows, or it does not even show.
UP, UNSEEN, PLACED, BLOCKING, ON_THE_FLOOR, TAKEN, SHOWING, BURIED = range(8)
_STATUSES, _PAIRS, _PHASES = 8, 36, 4
_OTHER_COLOUR, _TWIN = 16, 32  # bits of a card's code
_sizes: list[int] = []
Pattern = tuple[int, ...]


def _pattern(**values: int) -> Pattern:
    """Reserve a row for every combination of values. Returns the first row, then each part's number of values."""
    _sizes.append(math.prod(values.values()))
    return (sum(_sizes[:-1]), *values.values())


# The first two describe each card that still matters: how soon it could move, and what is before it in its suit.
CARD = _pattern(rank=14, status=_STATUSES, depth=7, could_fit=3, could_rise=3)
WAY_UP = _pattern(status=_STATUSES, previous=_STATUSES, distance=6, unseen=4, blocking=3, could_move=2)
# Each pair of twins, with the pair that they fit on.
TWINS = _pattern(statuses=_PAIRS, receivers=_PAIRS, fit=2, ranks=4)
# Each run's head that has not moved yet.
HEAD = _pattern(depth=7, twin=_STATUSES, unseen_receivers=3, unseen=4, stuck=3, could_fit=3, ranks=3)
# Each known deck card: how useful it and its neighbour are, and when it shows.
DECK_CARD = _pattern(place=3, use=12, next_use=12, moves_before=3, moves_after=3, showing=2)
DECK_PLACE = _pattern(phase=_PHASES, use=12, third=8, showing=3, taken=2)
# The rest describe the whole table, once each.
SHOWING_NEXT = _pattern(face_down=22, depth=8, phase=_PHASES)
DECK = _pattern(size=25, dealt=25, phase=_PHASES)
COLUMNS = _pattern(deepest=7, blocked=7, spaces=4, could_move=4)
THE_KINGS = _pattern(blocking=5, in_deck=5, unseen=5, spaces=4)
PROGRESS = _pattern(up=32, face_down=22)
LUCK = _pattern(movable=8, could_move=8, face_down=22)
WANTS = _pattern(wanted=8, could_move=4, face_down=22)
ROWS = sum(_sizes)
# The kernels check no bounds. A position has at most two patterns for each card, one for each head, one for each pair
# of twins above the Aces, two for each deck card, and seven for the whole table.
assert 2 * 52 + m.COLUMNS + 24 + 2 * m.DECK_CARDS + 7 <= MOST_ROWS, "A position's patterns need more slots."
assert np.iinfo(PATTERNS["rows"].base).max >= ROWS - 1, "The table's row numbers need more bits."

# A number for each two statuses, in either order.
_PAIR = np.array([[max(a, b) * (max(a, b) + 1) // 2 + min(a, b) for a in range(8)] for b in range(8)]).ravel()


@inlined
def _add(patterns: Record, size: int, pattern: Pattern, values: tuple[int, ...]) -> int:
    """Add a row, and return the new number of rows. A value too large for its part counts as the largest."""
    row = 0
    for part in range(len(values)):
        row = row * pattern[part + 1] + min(values[part], pattern[part + 1] - 1)
    patterns.rows[size] = pattern[0] + row
    return size + 1


@inlined
def _has(cards: int, card: int) -> int:
    return cards >> (card & 63) & 1


@inlined
def _before_in_suit(card: int) -> int:
    return only(card) - only(card - rank_of(card) + 1)


@inlined
def _phase(known: Known, node: Node) -> int:
    """The number of flips that are left, up to 2; or 3 while the stock still has unseen cards."""
    return _PHASES - 1 if node.stock & known.unseen_slots else min(node.flips, _PHASES - 2)


@inlined
def _cards_at(known: Known, node: Node, places: int) -> int:
    cards = 0
    for slot in each(node.waste | node.stock):
        cards |= (places & 1) << (known.deck[slot & 31] & 63)
        places >>= 1
    return cards & ALL_CARDS


@inlined
def _fill_statuses(known: Known, node: Node, outlook: Outlook, statuses: np.ndarray) -> None:
    this_pass, next_pass = places_in_reach(known, node)
    showing = _cards_at(known, node, this_pass | next_pass) & ~outlook.taken
    buried = node.in_deck & ~outlook.taken & ~showing
    blocking = node.in_place & known.blocking
    # A status is three bits. These are the cards that have each of them set.
    ones = known.unseen | blocking | outlook.taken | buried
    twos = node.face_up & ~node.in_place | blocking | showing | buried
    fours = node.in_place & ~blocking | node.in_deck
    for card in range(64):
        statuses[card] = _has(ones, card) + 2 * _has(twos, card) + 4 * _has(fours, card)


@inlined
def _add_cards(known: Known, node: Node, outlook: Outlook, statuses: np.ndarray, patterns: Record, size: int) -> int:
    fitting = fitting_cards(node)
    blocking = node.in_place & known.blocking
    next_up = node.playable | next_in_suit(node.playable)
    could_move = outlook.fitting | outlook.rising
    for card in each(known.unseen | node.in_deck | node.in_place & ALL_CARDS | node.face_up & next_up):
        before = _before_in_suit(card) & ~(node.playable - ACES)
        status, depth = statuses[card], known.depth[card] * _has(blocking, card)
        could_fit = _has(fitting, card) + _has(outlook.fitting, card)
        could_rise = _has(node.playable, card) + _has(outlook.rising, card)
        size = _add(patterns, size, CARD, (rank_of(card), status, depth, could_fit, could_rise))
        in_the_way = count(before), count(before & known.unseen), count(before & blocking)
        size = _add(patterns, size, WAY_UP, (status, statuses[card - 1], *in_the_way, _has(could_move, card)))
    return size


@inlined
def _add_heads(known: Known, node: Node, outlook: Outlook, statuses: np.ndarray, patterns: Record, size: int) -> int:
    fitting = fitting_cards(node)
    for card in each(node.in_place & ALL_CARDS):
        before = _before_in_suit(card)
        depth = known.depth[card]
        twin = statuses[card ^ _TWIN]
        receivers = count(m.receivers_of(only(card)) & known.unseen)
        in_the_way = count(before & known.unseen), count(before & node.in_deck & ~outlook.taken)
        could_fit = _has(fitting, card) + _has(outlook.fitting, card)
        ranks = 2 if rank_of(card) == KING else int(rank_of(card) > 5)
        size = _add(patterns, size, HEAD, (depth, twin, receivers, *in_the_way, could_fit, ranks))
    return size


@inlined
def _add_twins(node: Node, statuses: np.ndarray, patterns: Record, size: int) -> int:
    fitting = fitting_cards(node)
    up = node.playable - ACES
    for card in each(ALL_CARDS & ~ACES & ~(up & twins(up)) & 0xFFFF_FFFF):  # one of each pair
        receiver = (card ^ _OTHER_COLOUR) + 1
        pair = _PAIR[statuses[card] * 8 + statuses[card ^ _TWIN] & 63]
        receivers = _PAIR[statuses[receiver] * 8 + statuses[receiver ^ _TWIN] & 63]
        receivers = spaces(node) if rank_of(card) == KING else receivers
        size = _add(patterns, size, TWINS, (pair, receivers, _has(fitting, card), rank_of(card) - 1 >> 2))
    return size


@inlined
def _wanted(known: Known, node: Node) -> int:
    """The cards that lead to a blocking run's moving, directly or through known cards."""
    blocking = node.in_place & known.blocking
    receiving = step = m.receivers_of(blocking)
    while step & node.in_deck:
        step = m.receivers_of(step & node.in_deck)
        receiving |= step
    return receiving | leading_up_to(blocking, node.face_up | node.in_deck)


@inlined
def _fill_uses(known: Known, node: Node, outlook: Outlook, wanted: int, uses: np.ndarray) -> tuple[int, int]:
    """Fill in each deck card's use, by place: how freely it moves, and how much that move is wanted.

    Returns the number of cards, and the set of places whose cards can move now.
    """
    fitting = fitting_cards(node)
    low = ranks_up_to(3) | next_in_suit(node.playable)
    length = movable = 0
    for slot in each(node.waste | node.stock & ~known.unseen_slots):
        card = known.deck[slot & 31] & 63
        freedom = _has(fitting, card) + _has(outlook.fitting | outlook.rising, card)
        freedom = 3 if _has(node.playable, card) else freedom
        uses[length] = 3 * freedom + max(2 * _has(wanted, card), _has(low, card))
        movable |= int(freedom >= 2) << length
        length += 1
    uses[length] = 0
    return length, movable


@inlined
def _add_deck(known: Known, node: Node, outlook: Outlook, wanted: int, patterns: Record, size: int) -> int:
    uses = on_the_stack()
    phase = _phase(known, node)
    this_pass, next_pass = places_in_reach(known, node)
    length, movable = _fill_uses(known, node, outlook, wanted, uses)
    moves = movable & (this_pass | next_pass)
    for place in range(length):
        around = count(moves & only(place) - 1), count(moves >> place + 1)
        is_taken = _has(outlook.taken_places, place)
        shows_now = _has(this_pass, place)
        showing = shows_now if known.limited else is_taken
        size = _add(patterns, size, DECK_CARD, (place % 3, uses[place], uses[place + 1], *around, showing))
        showing = 2 if shows_now else _has(next_pass, place)
        size = _add(patterns, size, DECK_PLACE, (phase, uses[place], (length - place + 1) // 3, showing, is_taken))
    return size


@inlined
def _add_totals(known: Known, node: Node, outlook: Outlook, wanted: int, patterns: Record, size: int) -> int:
    blocking = node.in_place & known.blocking
    could_move = outlook.fitting | outlook.rising
    phase = _phase(known, node)
    face_down, free_to_move = known.face_down, count(blocking & could_move)
    depth = known.depth[node.about_to_show & 63] if node.about_to_show else 0
    depth = m.COLUMNS if node.about_to_show == FROM_THE_STOCK else depth  # deeper than any column
    empty, deepest = spaces(node), 0
    for head in each(blocking):
        deepest = max(deepest, known.depth[head])
    movable = count(known.unseen & (fitting_cards(node) | node.playable))
    kings = count(KINGS & blocking), count(KINGS & node.in_deck), count(KINGS & known.unseen)
    size = _add(patterns, size, SHOWING_NEXT, (face_down, depth, phase))
    size = _add(patterns, size, DECK, (count(node.waste | node.stock), count(node.waste), phase))
    size = _add(patterns, size, COLUMNS, (deepest, count(blocking), empty, free_to_move))
    size = _add(patterns, size, THE_KINGS, (*kings, empty))
    size = _add(patterns, size, PROGRESS, (score(node), face_down))
    size = _add(patterns, size, LUCK, (movable, count(known.unseen & could_move), face_down))
    return _add(patterns, size, WANTS, (count(known.unseen & wanted), free_to_move, face_down))


@inlined
def _sure_cards(node: Node) -> int:
    """The cards that are up, and those that could go straight up from the table.

    Both count alike. Otherwise the player would put a card up at once for the sure point, when the table needs it.
    """
    playable, face_up, lying = node.playable, node.face_up, node.face_up & ~node.in_place
    while True:
        cards = face_up & playable & uncovered(face_up, lying)
        if not cards:
            return count(playable - ACES)
        card = only(lowest(cards))
        playable += card
        face_up &= ~card
        lying &= ~card


@outlined
def describe(known: Known, node: Node, patterns: Record) -> None:
    outlook = outlook_of(known, node)
    wanted = _wanted(known, node)
    statuses = on_the_stack()
    _fill_statuses(known, node, outlook, statuses)
    size = _add_cards(known, node, outlook, statuses, patterns, 0)
    size = _add_heads(known, node, outlook, statuses, patterns, size)
    size = _add_twins(node, statuses, patterns, size)
    size = _add_deck(known, node, outlook, wanted, patterns, size)
    patterns.scored = known.share_of_a_card * _sure_cards(node) if known.share_of_a_card else 0.0
    patterns.size = _add_totals(known, node, outlook, wanted, patterns, size)
