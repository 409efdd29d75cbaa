"""Turnbull's 18 categories. Each takes the cards that its action offers, and returns those it wants."""

from solitaire_core.engine.cards import ACES, KINGS
from solitaire_core.engine.compiling import inlined
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table
from solitaire_core.strategies.rulebook import numbered


@inlined
def king_waiting(table: Table) -> bool:
    return (table.empty == 0) & ((table.waste_card | table.on_hidden) & KINGS != 0)


@inlined
def on_the_floor(table: Table) -> int:
    """The heads with no face-down cards under them."""
    return table.heads & ~table.on_hidden


@numbered(1, m.DECK_UP)
def deck_ace_up(table: Table, cards: int) -> int:
    """Play an Ace from the deck to its foundation."""
    return cards & ACES


@numbered(2, m.TABLE_UP)
def table_ace_up(table: Table, cards: int) -> int:
    """Play an Ace from the table to its foundation."""
    return cards & ACES


@numbered(3, m.DEAL)
def deal_to_empty_waste(table: Table, cards: int) -> int:
    """Deal, when no deck card is showing."""
    return 0 if table.waste else cards


@numbered(4, m.TURN)
def turn_card(table: Table, columns: int) -> int:
    """Turn a face-down card over."""
    return columns


@numbered(5, m.RUN)
def table_king_to_space(table: Table, cards: int) -> int:
    """Move a King's run off face-down cards into a space."""
    return cards & KINGS


@numbered(6, m.RUN)
def run_off_hidden(table: Table, cards: int) -> int:
    """Move a run off face-down cards, or clear a column for a waiting King."""
    return cards & ~KINGS & (table.heads if king_waiting(table) else table.on_hidden)


@numbered(7, m.DECK_DOWN)
def deck_king_to_space(table: Table, cards: int) -> int:
    """Move a King from the deck into a space."""
    return cards & KINGS


@numbered(8, m.DECK_DOWN)
def deck_down(table: Table, cards: int) -> int:
    """Move the deck card, if no King, to the table."""
    return cards & ~KINGS


@numbered(9, m.TABLE_UP)
def table_up(table: Table, cards: int) -> int:
    """Play a table card up; a column's only card just when a King is waiting."""
    return cards & ~ACES & (table.tops if king_waiting(table) else ~on_the_floor(table))


@numbered(10, m.SPLIT)
def split_run(table: Table, cards: int) -> int:
    """Move part of a run aside, and play the card under it up."""
    return cards


@numbered(11, m.TABLE_UP)
def lone_card_up(table: Table, cards: int) -> int:
    """Play a column's only card up, with no King waiting."""
    return 0 if king_waiting(table) else cards & ~ACES & on_the_floor(table)


@numbered(12, m.DECK_UP)
def deck_up(table: Table, cards: int) -> int:
    """Play the deck card, if no Ace, up."""
    return cards & ~ACES


@numbered(13, m.UP_THEN_DECK)
def table_then_deck_up(table: Table, cards: int) -> int:
    """Play a table card up, and the deck card after it."""
    return cards


@numbered(14, m.DOWN_FOR_DECK)
def foundation_down_for_deck(table: Table, cards: int) -> int:
    """Bring a foundation card down, and put the deck card on it."""
    return cards


@numbered(15, m.DOWN_FOR_RUN)
def foundation_down_for_run(table: Table, cards: int) -> int:
    """Bring a foundation card down, and move a run off face-down cards onto it."""
    return cards


@numbered(16, m.DEAL)
def deal(table: Table, cards: int) -> int:
    """Deal, over the deck card that is showing."""
    return cards if table.waste else 0


@numbered(17, m.FLIP)
def flip(table: Table, cards: int) -> int:
    """Flip the waste over, if anything moved in this pass."""
    return cards if table.moved else 0


@numbered(18, m.RUN)
def clear_column(table: Table, cards: int) -> int:
    """Clear a column by moving its run, with no King waiting."""
    return 0 if king_waiting(table) else cards & on_the_floor(table)
