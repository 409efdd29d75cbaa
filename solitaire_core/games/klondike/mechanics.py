"""What is legal in Klondike.

A `Table` holds only what the player has seen. The face-down cards stay in `deal`, which only
`start`, `turn` and `deal_cards` read. The deck's 24 cards keep their slots for the whole game:

    slot    0 1 2 3 4 5 6 7 8 ...      `waste` and `stock` are sets of slots;
            w w . w w s s s s          the waste card is in the waste's highest (4)
"""

import numpy as np

from solitaire_core.engine.bits import count, highest, lowest, only, without_lowest
from solitaire_core.engine.cards import (
    ACES,
    KING,
    KINGS,
    NO_CARD,
    next_in_suit,
    other_colour,
    previous_in_suit,
    rank_of,
    twins,
)
from solitaire_core.engine.compiling import Record, inlined

COLUMNS, TABLE_CARDS, DECK_CARDS, WIN = 7, 28, 24, 52
UNLIMITED = 0

STATE = np.dtype(
    [
        # Sets of cards.
        ("tops", "i8"),
        ("heads", "i8"),
        ("on_hidden", "i8"),  # the heads that lie on face-down cards
        ("face_up", "i8"),  # in the columns
        ("playable", "i8"),  # the next card of each foundation
        ("waste_card", "i8"),
        ("dealt", "i8"),  # every card that has been on the waste
        # Sets of slots, and of columns.
        ("waste", "i8"),
        ("stock", "i8"),
        ("empty", "i8"),
        ("unturned", "i8"),
        ("draw", "i8"),
        ("passes", "i8"),
        ("pass_number", "i8"),
        ("moved", "?"),  # since the last flip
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
Table = Record

# A move is an action and the card that it is about (for TURN, the column). It may also name another column than the
# leftmost that fits, and the other of two foundation cards that could come down.
LEFTMOST, OTHER_HELPER = 0, 64
DECK_UP, DECK_DOWN, TABLE_UP, RUN, SPLIT, UP_THEN_DECK, DOWN_FOR_DECK, DOWN_FOR_RUN = range(8)
TURN, DEAL, FLIP = range(8, 11)
OFFERED_ACTIONS = 11
TABLE_ACTIONS = (TABLE_UP, RUN, SPLIT, DOWN_FOR_RUN, TURN)  # on offer whatever the deck shows
BRING_DOWN = 11  # legal, but offered to no player: alone it could undo a move for ever


@inlined
def move_of(action: int, card: int) -> int:
    return action << 8 | card


@inlined
def to_column(move: int, column: int) -> int:
    return column << 12 | move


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
def fitting(table: Table) -> int:
    """The cards that fit a column."""
    return fitting_on(table.tops) | (KINGS if table.empty else 0)


@inlined
def on_foundations(table: Table) -> int:
    return table.playable - ACES


@inlined
def foundation_tops(table: Table) -> int:
    return previous_in_suit(table.playable)


@inlined
def fitting_after_bringing_down(table: Table) -> int:
    return fitting_on(foundation_tops(table) & fitting(table)) & ~fitting(table) & ~ACES


@inlined
def pass_remains(table: Table) -> bool:
    return table.pass_number != table.passes


@inlined
def can_flip(table: Table) -> bool:
    return (table.stock == 0) & (table.waste != 0) & pass_remains(table)


@inlined
def column_of(table: Table, card: int) -> int:
    while not only(card) & (table.tops | table.heads):
        card = table.over[card & 63]
    return table.column[card & 63] & 7


@inlined
def offered(table: Table, action: int) -> int:
    """The cards that a player may move by this action. Each such move brings the game's end nearer."""
    if action == DECK_UP:
        return table.waste_card & table.playable
    if action == DECK_DOWN:
        return table.waste_card & fitting(table) & ~ACES
    if action == TABLE_UP:
        return table.tops & table.playable
    if action == RUN:
        return (table.heads & ~KINGS | table.on_hidden) & fitting(table)
    if action == SPLIT:  # the covering card's only other place is the covered card's twin
        return table.face_up & ~table.tops & table.playable & twins(table.tops)
    if action == UP_THEN_DECK:
        return table.tops & table.playable & previous_in_suit(table.waste_card)
    if action == DOWN_FOR_DECK:
        return table.waste_card & fitting_after_bringing_down(table)
    if action == DOWN_FOR_RUN:
        return table.on_hidden & fitting_after_bringing_down(table)
    if action == TURN:
        return table.unturned
    if action == DEAL:
        return int(table.stock != 0)
    return int(can_flip(table) & (table.moved | (not table.retrying)))


@inlined
def columns_for(table: Table, card: int) -> int:
    """The set of columns that a card fits, given that it fits one."""
    receivers = receivers_of(only(card)) & table.tops
    columns = only(table.column[lowest(receivers) & 63]) | only(table.column[highest(receivers) & 63])
    return table.empty if rank_of(card) == KING else columns


@inlined
def destination(table: Table, card: int, move: int) -> int:
    """The column where this move puts a card."""
    if move >> 12 != LEFTMOST:
        return move >> 12 & 7
    receivers = receivers_of(only(card)) & table.tops
    leftmost = min(table.column[lowest(receivers) & 63], table.column[highest(receivers) & 63])
    return (lowest(table.empty) if rank_of(card) == KING else leftmost) & 7


@inlined
def _lay(table: Table, first: int, last: int, column: int) -> None:
    below = table.top[column] & 63
    table.under[first & 63], table.over[below] = below, first
    table.top[column] = last
    table.column[first & 63] = table.column[last & 63] = column
    table.tops = table.tops & ~only(below) | only(last)
    table.face_up |= only(first)
    table.head[column] = table.head[column] if below else first
    table.heads |= NO_CARD if below else only(first)
    table.empty &= ~only(column)


@inlined
def _lift(table: Table, card: int, column: int) -> int:
    """Take the card and all that covers it off its column. Returns the last card taken."""
    last, below = table.top[column] & 63, table.under[card & 63] & 63
    table.top[column], table.column[below] = below, column
    table.tops = (table.tops ^ only(last) | only(below)) & ~only(NO_CARD)
    table.heads &= ~only(card)
    table.on_hidden &= ~only(card)
    bared = 0 if below else only(column)
    table.unturned |= bared if table.hidden[column] else 0
    table.empty |= 0 if table.hidden[column] else bared
    return last


@inlined
def _move_cards(table: Table, card: int, column: int, move: int) -> None:
    target = destination(table, card, move)
    _lay(table, card, _lift(table, card, column), target)


@inlined
def _table_up(table: Table, card: int) -> None:
    _lift(table, card, table.column[card & 63] & 7)
    table.face_up ^= only(card)
    table.playable += only(card)  # the carry moves the bit to the next rank


@inlined
def _take_waste_card(table: Table) -> int:
    card = lowest(table.waste_card)
    table.waste ^= only(highest(table.waste))
    table.waste_card = only(table.deck[highest(table.waste) & 31]) & ~only(NO_CARD)
    return card


@inlined
def _bring_down(table: Table, card: int, move: int) -> None:
    table.playable -= only(card)
    _lay(table, card, card, destination(table, card, move))


@inlined
def helpers_for(table: Table, card: int) -> int:
    return receivers_of(only(card)) & foundation_tops(table)


@inlined
def helper_in(table: Table, move: int) -> int:
    """The foundation card that comes down to receive this move's card."""
    helpers = helpers_for(table, move & 63)
    return highest(helpers) if move & OTHER_HELPER else lowest(helpers)


@inlined
def placed_card(table: Table, move: int) -> int:
    """The card for which a move has to choose a column, or NO_CARD."""
    action = action_in(move)
    if action in (DOWN_FOR_DECK, DOWN_FOR_RUN):
        return helper_in(table, move)
    return move & 63 if action in (DECK_DOWN, RUN, BRING_DOWN) else NO_CARD


@inlined
def other_columns(table: Table, move: int) -> int:
    """The set of columns, but for the leftmost, to which a move on offer could go."""
    card = placed_card(table, move)
    return without_lowest(columns_for(table, card)) if card else 0


@inlined
def target_of(table: Table, move: int) -> int:
    """-1 if it goes to no column."""
    card = placed_card(table, move)
    return destination(table, card, move) if card else -1


@inlined
def turn(table: Table, deal: np.ndarray, column: int) -> None:
    row = table.hidden[column] - 1
    card = deal[place_in_deal(column, row) & 63] & 63
    table.hidden[column] = row
    table.top[column] = table.head[column] = card
    table.column[card], table.under[card] = column, NO_CARD
    table.tops |= only(card)
    table.heads |= only(card)
    table.face_up |= only(card)
    table.on_hidden |= only(card) if row else 0
    table.unturned &= ~only(column)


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
    while slots:
        rest = after_a_deal(slots, draw)
        cards |= only(deck[highest(slots ^ rest) & 31])
        slots = rest
    return cards & ~only(NO_CARD)


@inlined
def deal_cards(table: Table, deal: np.ndarray) -> None:
    stock = after_a_deal(table.stock, table.draw)
    table.waste |= table.stock ^ stock
    table.stock = stock
    slot = highest(table.waste) & 31
    table.waste_card = only(deal[TABLE_CARDS + slot])
    for seen in (slot, max(slot - 1, 0), max(slot - 2, 0)):  # no slot below the waste card's is unseen
        card = deal[TABLE_CARDS + seen]
        table.deck[seen] = card
        table.dealt |= only(card)


@inlined
def flip(table: Table) -> None:
    table.stock, table.waste, table.waste_card = table.waste, 0, 0
    table.pass_number += 1
    table.retrying, table.moved = not table.moved, False


@inlined
def perform(table: Table, deal: np.ndarray, action: int, move: int) -> None:
    card = move & 63
    if action == DEAL:
        deal_cards(table, deal)
        return
    if action == FLIP:
        flip(table)
        return
    table.moved = True
    if action == TURN:
        turn(table, deal, card & 7)
    elif action == DECK_UP:
        table.playable += only(_take_waste_card(table))
    elif action == DECK_DOWN:
        _lay(table, _take_waste_card(table), card, destination(table, card, move))
    elif action == TABLE_UP:
        _table_up(table, card)
    elif action == RUN:
        _move_cards(table, card, table.column[card & 63] & 7, move)
    elif action == SPLIT:
        _move_cards(table, table.over[card & 63], column_of(table, card), LEFTMOST)
        _table_up(table, card)
    elif action == UP_THEN_DECK:
        _table_up(table, card)
        table.playable += only(_take_waste_card(table))
    elif action == DOWN_FOR_DECK:
        _bring_down(table, helper_in(table, move), move)
        _lay(table, _take_waste_card(table), card, destination(table, card, LEFTMOST))
    elif action == DOWN_FOR_RUN:
        _bring_down(table, helper_in(table, move), move)
        _move_cards(table, card, table.column[card & 63] & 7, LEFTMOST)
    else:
        _bring_down(table, card, move)


@inlined
def is_legal(table: Table, move: int) -> bool:
    action, card = action_in(move), only(move)
    if move >> 12 != LEFTMOST and not only(move >> 12) & other_columns(table, move):
        return False
    if action == BRING_DOWN:
        return card & foundation_tops(table) & fitting(table) != 0
    return can_flip(table) if action == FLIP else card & offered(table, action) != 0


@inlined
def make(table: Table, deal: np.ndarray, move: int) -> None:
    perform(table, deal, action_in(move), move)


@inlined
def start(table: Table, deal: np.ndarray, plan: Record) -> None:
    table.draw, table.passes, table.pass_number = plan.draw, plan.passes, 1
    table.tops = table.heads = table.on_hidden = table.face_up = table.empty = table.unturned = 0
    table.waste = table.waste_card = table.dealt = 0
    table.moved = table.retrying = False
    table.stock, table.playable = only(DECK_CARDS) - 1, ACES
    for slot in range(len(table.deck)):
        table.deck[slot] = NO_CARD
    for column in range(COLUMNS):
        table.hidden[column] = column + 1
        turn(table, deal, column)


@inlined
def score(table: Table) -> int:
    return count(on_foundations(table))
