"""Positions as the search holds them, and the steps between them.

A node records only which cards are up, face up, still in their first place, or in the deck; `counting` explains why
that is enough. A step is one card's move, with all the dealing that reaches it and the safe cards that go up after it.

A deck card has a *slot*, which it keeps for the whole game, and a *place*, which is its index among the cards that are
still in the deck. Which cards show in a pass depends on their places.
"""

import numpy as np

from solitaire_core.engine.bits import count, highest, lowest, mix, only
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.cards import ACES, ALL_CARDS, KINGS, NO_CARD, previous_in_suit, twins
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.loops import State
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.conditions.columns import face_down
from solitaire_core.games.klondike.conditions.memory import unseen
from solitaire_core.games.klondike.counting import cards_of_use, fitting_cards, free_cards, safe_cards

# A node's `about_to_show` is one of these, or the code of the card that has just left a face-down one bare.
NOTHING, FROM_THE_STOCK = 0, 64
# This bit is no card's. Among the cards in place, it keeps a column with a bare face-down card from counting as empty.
_UNTURNED = 1 << 15

# What stays the same throughout one search.
KNOWN = np.dtype(
    [
        ("unseen", "i8"),
        ("unseen_slots", "i8"),
        ("face_down", "i8"),
        ("blocking", "i8"),  # the heads that lie on face-down cards
        ("draw", "i8"),
        ("may_come_down", "i8"),
        ("showing", "i8"),  # the places in a deck, from 0, that end a deal
        ("share_of_a_card", "f8"),  # It is 0 if the network estimates the cards that are up as well as the rest.
        ("limited", "?"),
        ("deck", "i1", 32),  # The deck's cards, by slot.
        ("slot", "i1", 64),  # Each deck card's slot.
        ("depth", "i8", 64),  # by head: the face-down cards under it
    ],
    align=True,
)
NODE = np.dtype(
    [
        ("playable", "i8"),
        ("face_up", "i8"),
        ("in_place", "i8"),
        ("in_deck", "i8"),  # the known cards
        ("waste", "i4"),
        ("stock", "i4"),
        ("value", "f8"),
        ("parent", "i4"),
        ("step", "i2"),  # The step that led here from the parent.
        ("flips", "i2"),  # The flips that are still allowed.
        ("about_to_show", "i1"),
    ],
    align=True,
)
Known = Record
Node = Record


@inlined
def read_state(state: State, known: Known, node: Node) -> None:
    known.face_down, known.blocking = face_down(state), state.on_hidden
    known.draw, known.limited = state.draw, state.passes != m.UNLIMITED
    known.may_come_down = state.may_come_down
    known.unseen_slots = known.showing = node.in_deck = 0
    for slot in range(m.DECK_CARDS):
        card = known.deck[slot] = state.deck[slot]
        known.slot[card & 63] = slot
        if only(slot) & (state.stock | state.waste):
            known.unseen_slots |= 0 if card else only(slot)
            node.in_deck |= only(card) & ALL_CARDS
        known.showing |= 0 if (slot + 1) % state.draw else only(slot)
    for column in range(m.COLUMNS):
        known.depth[state.head[column] & 63 if state.top[column] else NO_CARD] = state.hidden[column]
    known.unseen = unseen(state) & ~node.in_deck
    node.playable, node.face_up = state.playable, state.face_up
    node.in_place = state.heads & ~KINGS | state.on_hidden
    node.waste, node.stock, node.about_to_show = state.waste, state.stock, NOTHING
    node.flips = min(state.passes - state.pass_number, m.DECK_CARDS) if known.limited else 1


@inlined
def is_won(node: Node) -> bool:
    return node.playable == KINGS << 1


@inlined
def score(node: Node) -> int:
    return count(node.playable - ACES)


@inlined
def key_of(node: Node) -> int:
    """A hash, which also serves as a random number that depends only on the position."""
    rest = count(node.waste) | node.flips << 8 | node.about_to_show << 16
    return mix(mix(mix(node.playable + (rest << 40 | rest)) + node.face_up) + node.in_place)


@inlined
def is_loose(known: Known) -> bool:
    """At draw 1 with unlimited passes, every deck card is always in reach, whichever are taken."""
    return known.draw == 1 and not known.limited


@inlined
def place_of(known: Known, node: Node, card: int) -> int:
    """A deck card's place, counted from the first card that a flip would leave in the stock."""
    return count((node.waste | node.stock) & only(known.slot[card & 63]) - 1)


@inlined
def places_in_reach(known: Known, node: Node) -> tuple[int, int]:
    """The places of known cards that will show in this pass, the waste card's too; and those that would in the next."""
    dealt = count(node.waste)
    size = count(node.waste | node.stock)
    waste_card = only(dealt) >> 1
    last = only(size) >> 1
    places = only(size) - 1
    later = 0 if node.stock & known.unseen_slots else known.showing << dealt & places | last
    return waste_card | later, known.showing & places | last if node.flips else 0


@inlined
def _take_from_deck(known: Known, node: Node, card: int) -> None:
    place = place_of(known, node, card)
    slot = only(known.slot[card & 63])
    if known.limited and not places_in_reach(known, node)[0] & only(place):
        node.flips -= 1
    slots = (node.waste | node.stock) ^ slot
    node.in_deck ^= only(card)
    node.waste = slots & (slot - 1)
    if not known.limited and (node.waste == slots or known.showing << 1 & only(place)):
        node.waste = 0  # the same cards are in reach as after a flip, which costs nothing
    node.stock = slots ^ node.waste


@inlined
def _lift(known: Known, node: Node, card: int) -> None:
    """Take a card from wherever it is."""
    if only(card) & node.in_deck:
        _take_from_deck(known, node, card)
    elif only(card) & node.in_place & known.blocking:
        node.about_to_show, node.in_place = card, node.in_place | _UNTURNED
    node.in_place &= ~only(card)


@inlined
def _play_up(known: Known, node: Node, card: int) -> None:
    _lift(known, node, card)
    node.playable += only(card)
    node.face_up &= ~only(card)


@outlined
def play_safe_cards(known: Known, node: Node) -> None:
    while node.about_to_show == NOTHING:
        at_hand = node.face_up & free_cards(node) | (node.in_deck if is_loose(known) else 0)
        cards = at_hand & node.playable & safe_cards(node)
        if not cards:
            return
        _play_up(known, node, lowest(cards))


@inlined
def _helpers(node: Node) -> int:
    """The foundation cards that could come down."""
    return previous_in_suit(node.playable) & fitting_cards(node) & ~safe_cards(node)


@inlined
def take_step(known: Known, node: Node, step: int) -> None:
    action = m.action_in(step)
    card = step & 63
    node.step = step
    if action == m.DEAL:
        stock = m.after_a_deal(node.stock, known.draw)
        node.waste, node.stock, node.about_to_show = node.waste | node.stock ^ stock, stock, FROM_THE_STOCK
    elif action in (m.TABLE_UP, m.DECK_UP):
        _play_up(known, node, card)
    else:
        if action in (m.DOWN_FOR_DECK, m.DOWN_FOR_RUN):
            helpers = m.receivers_of(only(card)) & previous_in_suit(node.playable)
            helper = only(highest(helpers) if step & m.OTHER_HELPER else lowest(helpers))
            node.playable -= helper
            node.face_up |= helper
        _lift(known, node, card)
        node.face_up |= only(card)
    play_safe_cards(known, node)


@inlined
def _in_reach(known: Known, node: Node, cards: int, may_flip: bool) -> int:
    """Those of these deck cards that dealing can bring to the top without showing an unseen card."""
    this_pass, next_pass = places_in_reach(known, node)
    can_get_there = may_flip and not node.stock & known.unseen_slots
    places, reached = this_pass | (next_pass if can_get_there else 0), 0
    for card in each(cards):
        reached |= only(card) if places & only(place_of(known, node, card)) else 0
    return reached


@inlined
def _add(steps: np.ndarray, size: int, action: int, cards: int, way: int) -> int:
    for card in each(cards):
        steps[size] = m.move_of(action, card) | way
        size += 1
    return size


@outlined
def list_steps(known: Known, node: Node, may_flip: bool, steps: np.ndarray) -> int:
    """Fill in the steps from a node, and count them."""
    fitting = fitting_cards(node)
    helpers = _helpers(node) & known.may_come_down
    free = free_cards(node)
    helped = m.fitting_on(helpers) & ~fitting & ~ACES
    deck = _in_reach(known, node, node.in_deck & (node.playable | fitting | helped), may_flip)
    down = deck & ~(node.playable & safe_cards(node))
    if is_loose(known):  # A card can always come down later, so it does so only on the way to another move.
        wanted = m.receivers_of(node.in_place) | twins(node.face_up & node.playable & ~free)
        down &= cards_of_use(wanted, node.playable - ACES, node.in_deck)
    size = _add(steps, 0, m.RUN, node.in_place & fitting, 0)
    size = _add(steps, size, m.TABLE_UP, node.face_up & node.playable & free, 0)
    size = _add(steps, size, m.DECK_UP, deck & node.playable, 0)
    size = _add(steps, size, m.DECK_DOWN, down & fitting, 0)
    for card in each(helpers):
        helper = only(card)
        way = m.OTHER_HELPER if twins(helper) & previous_in_suit(node.playable) & helper - 1 else 0
        size = _add(steps, size, m.DOWN_FOR_RUN, node.in_place & known.blocking & helped & m.fitting_on(helper), way)
        size = _add(steps, size, m.DOWN_FOR_DECK, down & helped & m.fitting_on(helper), way)
    return _add(steps, size, m.DEAL, int(node.stock & known.unseen_slots != 0), 0)


@inlined
def show(known: Known, node: Node, cards: np.ndarray, size: int, first: int) -> None:
    """Suppose that `cards[first]` shows.

    If a deal shows more, they are the next of the first `size`, wrapping round.
    """
    if node.about_to_show == FROM_THE_STOCK:
        slots = node.waste & known.unseen_slots
        for _ in range(min(count(slots), known.draw)):
            slot = highest(slots)
            card = cards[first % size]
            known.deck[slot] = card
            known.slot[card] = slot
            slots ^= only(slot)
            first += 1
            known.unseen &= ~only(card)
            known.unseen_slots ^= only(slot)
            node.in_deck |= only(card)
    else:
        card, depth = cards[first], known.depth[node.about_to_show] - 1
        known.unseen ^= only(card)
        known.face_down -= 1
        known.depth[card] = depth
        known.blocking |= only(card) if depth else 0
        node.face_up |= only(card)
        node.in_place = node.in_place ^ _UNTURNED | only(card) & (ALL_CARDS if depth else ~KINGS)
    node.about_to_show = NOTHING
