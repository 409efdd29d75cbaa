"""What is legal in Klondike.

A `State` holds only what the player has seen. The face-down cards stay in `deal`, which only
`start`, `turn` and `deal_cards` read. The deck's 24 cards keep their slots for the whole game:

    slot    0 1 2 3 4 5 6 7 8 ...      `waste` and `stock` are sets of slots;
            w w . w w s s s s          the waste card is in the waste's highest (4)
"""

import numpy as np

from solitaire_core.engine.bits import count, highest, lowest, only, without_lowest
from solitaire_core.engine.cards import (
    ACES,
    KINGS,
    NO_CARD,
    next_in_suit,
    other_colour,
    previous_in_suit,
    twins,
)
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.engine.loops import State

COLUMNS, TABLE_CARDS, DECK_CARDS, WIN = 7, 28, 24, 52
UNLIMITED = 0

# The last two are the house rules, as sets of cards.
VARIANT = np.dtype([("draw", "i8"), ("passes", "i8"), ("for_a_space", "i8"), ("may_come_down", "i8")])
STATE = np.dtype(
    [
        # Sets of cards.
        ("tops", "i8"),
        ("heads", "i8"),
        ("on_hidden", "i8"),  # the heads that lie on face-down cards
        ("face_up", "i8"),  # The face-up cards in the columns.
        ("playable", "i8"),  # the next card of each foundation
        ("waste_card", "i8"),
        ("dealt", "i8"),  # every card that has been on the waste
        # Sets of slots, and of columns.
        ("waste", "i8"),
        ("stock", "i8"),
        ("empty", "i8"),
        ("unturned", "i8"),
        *VARIANT.descr,
        ("pass_number", "i8"),
        ("moved", "?"),  # Whether a card has moved since the last flip.
        ("retrying", "?"),  # the pass before this one moved nothing
        # By column.
        ("top", "i1", 8),
        ("head", "i1", 8),
        ("hidden", "i1", 8),
        # By card. `column` is kept for tops and heads only, so that a run moves in one step.
        ("column", "i1", 64),
        ("under", "i1", 64),
        ("over", "i1", 64),
        # By slot: NO_CARD until the card has been dealt.
        ("deck", "i1", 32),
    ],
    align=True,
)

# A move is an action and the card that it is about (for TURN, the column). It may also name another column than the
# usual one, and the other of two foundation cards that could come down.
USUAL_COLUMN, OTHER_HELPER = 0, 64
DECK_UP, DECK_DOWN, TABLE_UP, RUN, SPLIT, UP_THEN_DECK, DOWN_FOR_DECK, DOWN_FOR_RUN = range(8)
TURN, DEAL, FLIP = range(8, 11)
OFFERED_ACTIONS = 11
TABLE_ACTIONS = (TABLE_UP, RUN, SPLIT, DOWN_FOR_RUN, TURN)  # These are on offer whatever the deck shows.
BRING_DOWN = 11  # It is legal, but offered to no strategy, since alone it could undo a move for ever.
SINGLE_ACTIONS = (DECK_UP, DECK_DOWN, TABLE_UP, RUN, BRING_DOWN, TURN, DEAL, FLIP)  # The others are two moves in one.


@inlined
def move_of(action: int, card: int) -> int:
    return action << 8 | card


@inlined
def to_column(move: int, column: int) -> int:
    return column + 1 << 12 | move


@inlined
def action_in(move: int) -> int:
    return move >> 8 & 15 if move >= 0 else -1


@inlined
def place_in_deal(column: int, row: int) -> int:
    return row * (13 - row) // 2 + column


@inlined
def fitting_on(cards: int) -> int:
    """The cards that fit on any of these."""
    return other_colour(previous_in_suit(cards))


@inlined
def receivers_of(cards: int) -> int:
    """The cards that any of these fits on."""
    return other_colour(next_in_suit(cards & ~KINGS))


@inlined
def fitting_a_space(state: State) -> int:
    return state.for_a_space if state.empty else 0


@inlined
def fitting(state: State) -> int:
    """The cards that fit a column."""
    return fitting_on(state.tops) | fitting_a_space(state)


@inlined
def on_foundations(state: State) -> int:
    return state.playable - ACES


@inlined
def foundation_tops(state: State) -> int:
    """There are none if no card may be taken back."""
    return previous_in_suit(state.playable) & state.may_come_down


@inlined
def fitting_after_bringing_down(state: State) -> int:
    return fitting_on(foundation_tops(state) & fitting(state)) & ~fitting(state) & ~ACES


@inlined
def pass_remains(state: State) -> bool:
    return state.pass_number != state.passes


@inlined
def can_flip(state: State) -> bool:
    return (state.stock == 0) & (state.waste != 0) & pass_remains(state)


@inlined
def column_of(state: State, card: int) -> int:
    while not only(card) & (state.tops | state.heads):
        card = state.over[card & 63]
    return state.column[card & 63] & 7


@inlined
def offered(state: State, action: int) -> int:
    """The cards that a player may move by this action. Each such move brings the game's end nearer."""
    if action == DECK_UP:
        return state.waste_card & state.playable
    if action == DECK_DOWN:
        return state.waste_card & fitting(state) & ~ACES
    if action == TABLE_UP:
        return state.tops & state.playable
    if action == RUN:
        return state.heads & fitting_on(state.tops) | state.on_hidden & fitting_a_space(state)
    if action == SPLIT:  # the covering card's only other places are the covered card's twin, and perhaps a space
        return state.face_up & ~state.tops & state.playable & (twins(state.tops) | receivers_of(fitting_a_space(state)))
    if action == UP_THEN_DECK:
        return state.tops & state.playable & previous_in_suit(state.waste_card)
    if action == DOWN_FOR_DECK:
        return state.waste_card & fitting_after_bringing_down(state)
    if action == DOWN_FOR_RUN:
        return state.on_hidden & fitting_after_bringing_down(state)
    if action == TURN:
        return state.unturned
    if action == DEAL:
        return int(state.stock != 0)
    return int(can_flip(state) & (state.moved | (not state.retrying)))


@inlined
def columns_for(state: State, card: int) -> int:
    """The set of columns that a card fits. A whole column never moves to a space."""
    receivers = receivers_of(only(card)) & state.tops
    columns = only(state.column[lowest(receivers) & 63]) | only(state.column[highest(receivers) & 63])
    may_take_a_space = only(card) & state.for_a_space & (state.on_hidden | ~state.heads)
    return (columns if receivers else 0) | (state.empty if may_take_a_space else 0)


@inlined
def destination(state: State, card: int, move: int) -> int:
    """The column where this move puts a card. The usual one is the leftmost card that it fits, or else space."""
    if move >> 12 != USUAL_COLUMN:
        return (move >> 12) - 1 & 7
    receivers = receivers_of(only(card)) & state.tops
    leftmost = min(state.column[lowest(receivers) & 63], state.column[highest(receivers) & 63])
    return (leftmost if receivers else lowest(state.empty)) & 7


@inlined
def _lay(state: State, first: int, last: int, column: int) -> None:
    below = state.top[column] & 63
    state.under[first & 63], state.over[below] = below, first
    state.top[column] = last
    state.column[first & 63] = state.column[last & 63] = column
    state.tops = state.tops & ~only(below) | only(last)
    state.face_up |= only(first)
    state.head[column] = state.head[column] if below else first
    state.heads |= NO_CARD if below else only(first)
    state.empty &= ~only(column)


@inlined
def _lift(state: State, card: int, column: int) -> int:
    """Take the card and all that covers it off its column. Returns the last card taken."""
    last = state.top[column] & 63
    below = state.under[card & 63] & 63
    state.top[column], state.column[below] = below, column
    state.tops = (state.tops ^ only(last) | only(below)) & ~only(NO_CARD)
    state.heads &= ~only(card)
    state.on_hidden &= ~only(card)
    bared = 0 if below else only(column)
    state.unturned |= bared if state.hidden[column] else 0
    state.empty |= 0 if state.hidden[column] else bared
    return last


@inlined
def _move_cards(state: State, card: int, column: int, move: int) -> None:
    target = destination(state, card, move)
    _lay(state, card, _lift(state, card, column), target)


@inlined
def _table_up(state: State, card: int) -> None:
    _lift(state, card, state.column[card & 63] & 7)
    state.face_up ^= only(card)
    state.playable += only(card)  # the carry moves the bit to the next rank


@inlined
def _take_waste_card(state: State) -> int:
    card = lowest(state.waste_card)
    state.waste ^= only(highest(state.waste))
    state.waste_card = only(state.deck[highest(state.waste) & 31]) & ~only(NO_CARD)
    return card


@inlined
def _bring_down(state: State, card: int, move: int) -> None:
    state.playable -= only(card)
    _lay(state, card, card, destination(state, card, move))


@inlined
def helpers_for(state: State, card: int) -> int:
    return receivers_of(only(card)) & foundation_tops(state)


@inlined
def helper_in(state: State, move: int) -> int:
    """The foundation card that comes down to receive this move's card."""
    helpers = helpers_for(state, move & 63)
    return highest(helpers) if move & OTHER_HELPER else lowest(helpers)


@inlined
def placed_card(state: State, move: int) -> int:
    """The card for which a move has to choose a column, or NO_CARD."""
    action = action_in(move)
    if action in (DOWN_FOR_DECK, DOWN_FOR_RUN):
        return helper_in(state, move)
    return move & 63 if action in (DECK_DOWN, RUN, BRING_DOWN) else NO_CARD


@inlined
def other_columns(state: State, move: int) -> int:
    """The set of columns, but for the usual one, to which a move could go."""
    card = placed_card(state, move)
    return columns_for(state, card) & ~only(destination(state, card, USUAL_COLUMN)) if card else 0


@inlined
def target_of(state: State, move: int) -> int:
    """-1 if it goes to no column."""
    card = placed_card(state, move)
    return destination(state, card, move) if card else -1


@inlined
def turn(state: State, deal: np.ndarray, column: int) -> None:
    row = state.hidden[column] - 1
    card = deal[place_in_deal(column, row) & 63] & 63
    state.hidden[column] = row
    state.top[column] = state.head[column] = card
    state.column[card], state.under[card] = column, NO_CARD
    state.tops |= only(card)
    state.heads |= only(card)
    state.face_up |= only(card)
    state.on_hidden |= only(card) if row else 0
    state.unturned &= ~only(column)


@inlined
def after_a_deal(stock: int, draw: int) -> int:
    """The slots that stay in the stock."""
    stock = without_lowest(stock)
    stock = without_lowest(stock) if draw > 1 else stock
    return without_lowest(stock) if draw > 2 else stock


@inlined
def showing(deck: np.ndarray, slots: int, draw: int) -> int:
    """The cards of `deck` that become the waste card when these slots are dealt through."""
    cards = 0
    if draw == 3:  # Eight deals always suffice, and the processor runs a loop of fixed length faster.
        for _ in range(DECK_CARDS // 3):
            rest = after_a_deal(slots, 3)
            cards |= only(deck[highest(slots ^ rest) & 31])
            slots = rest
    while slots:
        rest = after_a_deal(slots, draw)
        cards |= only(deck[highest(slots ^ rest) & 31])
        slots = rest
    return cards & ~only(NO_CARD)


@inlined
def deal_cards(state: State, deal: np.ndarray) -> None:
    stock = after_a_deal(state.stock, state.draw)
    state.waste |= state.stock ^ stock
    state.stock = stock
    slot = highest(state.waste) & 31
    state.waste_card = only(deal[TABLE_CARDS + slot])
    for seen in (slot, max(slot - 1, 0), max(slot - 2, 0)):  # no slot below the waste card's is unseen
        card = deal[TABLE_CARDS + seen]
        state.deck[seen] = card
        state.dealt |= only(card)


@inlined
def flip(state: State) -> None:
    state.stock, state.waste, state.waste_card = state.waste, 0, 0
    state.pass_number += 1
    state.retrying, state.moved = not state.moved, False


@inlined
def perform(state: State, deal: np.ndarray, action: int, move: int) -> None:
    card = move & 63
    if action == DEAL:
        deal_cards(state, deal)
        return
    if action == FLIP:
        flip(state)
        return
    state.moved = True
    if action == TURN:
        turn(state, deal, card & 7)
    elif action == DECK_UP:
        state.playable += only(_take_waste_card(state))
    elif action == DECK_DOWN:
        _lay(state, _take_waste_card(state), card, destination(state, card, move))
    elif action == TABLE_UP:
        _table_up(state, card)
    elif action == RUN:
        _move_cards(state, card, column_of(state, card), move)
    elif action == SPLIT:
        _move_cards(state, state.over[card & 63], column_of(state, card), USUAL_COLUMN)
        _table_up(state, card)
    elif action == UP_THEN_DECK:
        _table_up(state, card)
        state.playable += only(_take_waste_card(state))
    elif action == DOWN_FOR_DECK:
        _bring_down(state, helper_in(state, move), move)
        _lay(state, _take_waste_card(state), card, destination(state, card, USUAL_COLUMN))
    elif action == DOWN_FOR_RUN:
        _bring_down(state, helper_in(state, move), move)
        _move_cards(state, card, state.column[card & 63] & 7, USUAL_COLUMN)
    else:
        _bring_down(state, card, move)


@inlined
def allowed(state: State, action: int) -> int:
    """The cards that the rules let move by this action. They are more than a strategy is offered."""
    if action == DECK_DOWN:
        return state.waste_card & fitting(state)
    if action == RUN:
        return offered(state, RUN) | state.face_up & ~state.heads & fitting(state)
    if action in (DOWN_FOR_DECK, DOWN_FOR_RUN):  # The card need not take a space, even where it may.
        cards = state.waste_card if action == DOWN_FOR_DECK else state.on_hidden
        return cards & fitting_on(foundation_tops(state) & fitting(state)) & ~fitting_on(state.tops) & ~ACES
    if action == BRING_DOWN:
        return foundation_tops(state) & fitting(state)
    return int(can_flip(state)) if action == FLIP else offered(state, action)


@inlined
def is_legal(state: State, move: int) -> bool:
    if move >> 12 != USUAL_COLUMN and not only((move >> 12) - 1) & other_columns(state, move):
        return False
    return only(move) & allowed(state, action_in(move)) != 0


@inlined
def make(state: State, deal: np.ndarray, move: int) -> None:
    perform(state, deal, action_in(move), move)


@inlined
def start(state: State, deal: np.ndarray, plan: Record) -> None:
    state.draw, state.passes, state.pass_number = plan.variant.draw, plan.variant.passes, 1
    state.for_a_space, state.may_come_down = plan.variant.for_a_space, plan.variant.may_come_down
    state.tops = state.heads = state.on_hidden = state.face_up = state.empty = state.unturned = 0
    state.waste = state.waste_card = state.dealt = 0
    state.moved = state.retrying = False
    state.stock, state.playable = only(DECK_CARDS) - 1, ACES
    for slot in range(len(state.deck)):
        state.deck[slot] = NO_CARD
    for column in range(COLUMNS):
        state.hidden[column] = column + 1
        turn(state, deal, column)


@inlined
def score(state: State) -> int:
    return count(on_foundations(state))
