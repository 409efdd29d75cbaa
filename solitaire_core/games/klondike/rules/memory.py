"""Conditions that remember which cards are in the deck. A slot not yet dealt reads as no card."""

from solitaire_core.engine.bits import highest, only
from solitaire_core.engine.cards import ALL_CARDS, KINGS, next_in_suit, previous_in_suit, twins
from solitaire_core.engine.compiling import inlined
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table, fitting_on, receivers_of
from solitaire_core.games.klondike.rules.columns import leading_up_to, movable, receives_run
from solitaire_core.strategies.terms import card_condition, table_condition


@inlined
def known_in_deck(table: Table) -> int:
    return table.dealt & ~table.face_up & ~m.on_foundations(table)


@inlined
def unseen(table: Table) -> int:
    return ALL_CARDS & ~(table.face_up | table.dealt | m.on_foundations(table))


@inlined
def rest_of_waste(table: Table) -> int:
    return table.waste & ~only(highest(table.waste))


@inlined
def under_waste_card(table: Table) -> int:
    return only(table.deck[highest(rest_of_waste(table)) & 31]) & ALL_CARDS


@card_condition
def starts_chain(table: Table) -> int:
    """it [receives a/receives no] blocking run, directly or through known deck cards"""
    known = known_in_deck(table)
    leading = step = receives_run(table)
    while step & known:
        step = receivers_of(step & known)
        leading |= step
    return leading


@card_condition
def starts_suit_chain(table: Table) -> int:
    """face-up and known deck cards [continue/do not continue] its suit to the head of a blocking run"""
    return leading_up_to(table.on_hidden, table.face_up | known_in_deck(table))


@card_condition
def helpful(table: Table) -> int:
    """it [is/is not] helpful"""
    return starts_chain(table) & m.fitting(table) | table.playable & starts_suit_chain(table)


@card_condition
def twin_in_deck(table: Table) -> int:
    """its twin [is/is not] a known deck card"""
    return twins(known_in_deck(table))


@card_condition
def twin_unseen(table: Table) -> int:
    """its twin [has not/has] been seen"""
    return twins(unseen(table))


@card_condition
def next_in_deck(table: Table) -> int:
    """the next of its suit [is/is not] a known deck card"""
    return previous_in_suit(known_in_deck(table))


@card_condition
def next_unseen(table: Table) -> int:
    """the next of its suit [has not/has] been seen"""
    return previous_in_suit(unseen(table))


@card_condition
def previous_in_deck(table: Table) -> int:
    """the card before it in its suit [is/is not] a known deck card"""
    return next_in_suit(known_in_deck(table))


@card_condition
def receives_known(table: Table) -> int:
    """[a/no] known deck card fits on it"""
    return receivers_of(known_in_deck(table))


@card_condition
def receives_unseen(table: Table) -> int:
    """[a/no] card that has not been seen fits on it"""
    return receivers_of(unseen(table))


@table_condition
def king_in_deck(table: Table) -> bool:
    """[a/no] King is a known deck card"""
    return known_in_deck(table) & KINGS != 0


@table_condition
def under_movable(table: Table) -> bool:
    """the card under the deck card [could/could not] move"""
    return under_waste_card(table) & movable(table) != 0


@table_condition
def under_playable(table: Table) -> bool:
    """the card under the deck card [could/could not] go up"""
    return under_waste_card(table) & table.playable != 0


@table_condition
def under_follows(table: Table) -> bool:
    """the card under the deck card [could/could not] go on it, on the table or a foundation"""
    return under_waste_card(table) & (fitting_on(table.waste_card) | next_in_suit(table.waste_card)) != 0


@table_condition
def under_helpful(table: Table) -> bool:
    """the card under the deck card [is/is not] helpful"""
    return under_waste_card(table) & helpful(table) != 0
