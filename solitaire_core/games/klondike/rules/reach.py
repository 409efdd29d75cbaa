"""Conditions that remember the deck's order, and so know which cards will show.

Each names, after the table, what it needs worked out: the `reach`, and the cards in reach `if_taken`.
"""

from typing import NamedTuple

from solitaire_core.engine.bits import count
from solitaire_core.engine.cards import previous_in_suit, twins
from solitaire_core.engine.compiling import inlined
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table, fitting_on, receivers_of
from solitaire_core.games.klondike.rules import columns, deck, memory
from solitaire_core.strategies.terms import card_condition, table_condition


class Reach(NamedTuple):
    """Sets of known deck cards."""

    later: int  # that will show in the rest of this pass
    if_left: int  # that will show in this pass or the next, the waste card aside
    # The prospects, which do not depend on how far the deck is dealt.
    next_pass: int  # that will show in the next pass if nothing is taken
    helpful: int  # that could move now and, with other known cards, uncover a face-down card
    wanted: int  # that are helpful, or can go up safely
    chained: int  # any cards that `starts_chain`


@inlined
def _showing_next_pass(table: Table, waste: int) -> int:
    if not m.pass_remains(table):
        return 0
    return memory.known_in_deck(table) if table.draw == 1 else m.showing(table.deck, waste | table.stock, table.draw)


@inlined
def prospects_of(table: Table) -> tuple[int, int, int, int]:
    known, chained = memory.known_in_deck(table), memory.starts_chain(table)
    helpful = known & (chained & m.fitting(table) | table.playable & memory.starts_suit_chain(table))
    wanted = helpful | known & table.playable & columns.safe(table)
    return _showing_next_pass(table, table.waste), helpful, wanted, chained


@inlined
def showing_soon(table: Table, next_pass: int) -> tuple[int, int]:
    later = 0 if table.pass_number == 1 else m.showing(table.deck, table.stock, table.draw)
    return later, (later | next_pass) & ~table.waste_card


@inlined
def reach_of(table: Table) -> Reach:
    next_pass, helpful, wanted, chained = prospects_of(table)
    later, if_left = showing_soon(table, next_pass)
    return Reach(later, if_left, next_pass, helpful, wanted, chained)


@inlined
def showing_if_taken(table: Table, reach: Reach) -> int:
    """The known cards that will show in this pass or the next, if the waste card is taken and no other."""
    cards = memory.under_waste_card(table) | reach.later | _showing_next_pass(table, memory.rest_of_waste(table))
    return cards & ~table.waste_card


@inlined
def _promise(cards: int, playable: int, fitting: int, chained: int) -> int:
    """A point for each of these cards that fits a column, and two for each that is playable or starts a chain."""
    return count(cards & fitting) + 2 * (count(cards & playable) + count(cards & fitting & chained))


@inlined
def _gain(table: Table, reach: Reach, if_taken: int, going_up: bool) -> int:
    """How much more the cards in reach promise if the waste card is taken than if it is left."""
    card, fitting = table.waste_card, m.fitting(table)
    before = _promise(reach.if_left, table.playable, fitting, reach.chained)
    if going_up:
        return _promise(if_taken, table.playable + card, fitting, reach.chained) - before
    fitting = fitting & ~(twins(card) & ~columns.blocks_none(table)) | fitting_on(card)
    return _promise(if_taken, table.playable, fitting, reach.chained) - before


@inlined
def _usual_gain(table: Table, reach: Reach, if_taken: int) -> int:
    return _gain(table, reach, if_taken, table.waste_card & table.playable != 0)


@card_condition
def twin_later(table: Table, reach: Reach) -> int:
    """its twin [will/will not] show later in this pass"""
    return twins(reach.later)


@card_condition
def twin_in_reach(table: Table, reach: Reach) -> int:
    """its twin [is/is not] in reach"""
    return twins(reach.if_left)


@card_condition
def next_in_reach(table: Table, if_taken: int) -> int:
    """the next of its suit [is/is not] in reach once the deck card is taken"""
    return previous_in_suit(if_taken)


@card_condition
def receives_in_reach(table: Table, if_taken: int) -> int:
    """[a/no] card that fits on it is in reach once the deck card is taken"""
    return receivers_of(if_taken)


@card_condition
def chain_in_reach(table: Table, reach: Reach, if_taken: int) -> int:
    """it [receives a/receives no] blocking run, directly or through a card in reach once the deck card is taken"""
    return receivers_of(table.on_hidden | if_taken & reach.chained)


@table_condition
def comes_again(table: Table) -> bool:
    """the deck card [would/would not] show again in the next pass"""
    return deck.deck_card(table) & m.pass_remains(table) & (deck.in_step(table) | deck.stock_empty(table))


@table_condition
def more_in_reach(table: Table, reach: Reach, if_taken: int) -> bool:
    """taking the deck card [improves/does not improve] the moves in reach"""
    return _usual_gain(table, reach, if_taken) > 0


@table_condition
def much_more_in_reach(table: Table, reach: Reach, if_taken: int) -> bool:
    """taking the deck card [much improves/does not much improve] the moves in reach"""
    return _usual_gain(table, reach, if_taken) > 2


@table_condition
def less_in_reach(table: Table, reach: Reach, if_taken: int) -> bool:
    """taking the deck card [worsens/does not worsen] the moves in reach"""
    return _usual_gain(table, reach, if_taken) < 0


@table_condition
def much_less_in_reach(table: Table, reach: Reach, if_taken: int) -> bool:
    """taking the deck card [much worsens/does not much worsen] the moves in reach"""
    return _usual_gain(table, reach, if_taken) < -2


@table_condition
def more_if_down(table: Table, reach: Reach, if_taken: int) -> bool:
    """moving the deck card to the table [improves/does not improve] the moves in reach"""
    return _gain(table, reach, if_taken, False) > 0


@table_condition
def frees_helpful(table: Table, reach: Reach, if_taken: int) -> bool:
    """taking the deck card brings [a/no] helpful or safe card into reach"""
    return reach.wanted & if_taken & ~reach.next_pass != 0


@table_condition
def frees_movable(table: Table, reach: Reach, if_taken: int) -> bool:
    """taking the deck card brings [a/no] card that can move into reach"""
    return columns.movable(table) & if_taken & ~reach.if_left != 0


@table_condition
def loses_helpful(table: Table, reach: Reach, if_taken: int) -> bool:
    """taking the deck card puts [a/no] helpful card out of reach"""
    return reach.helpful & reach.if_left & ~if_taken != 0


@table_condition
def loses_movable(table: Table, reach: Reach, if_taken: int) -> bool:
    """taking the deck card puts [a/no] card that can move out of reach"""
    return columns.movable(table) & reach.if_left & ~if_taken != 0


@table_condition
def helpful_later(table: Table, reach: Reach) -> bool:
    """[a/no] helpful card will show later in this pass"""
    return reach.helpful & reach.later != 0


@table_condition
def playable_later(table: Table, reach: Reach) -> bool:
    """[a/no] card that can go up will show later in this pass"""
    return table.playable & reach.later != 0


@table_condition
def movable_later(table: Table, reach: Reach) -> bool:
    """[a/no] card that can move will show later in this pass"""
    return columns.movable(table) & reach.later != 0


@table_condition
def helpful_in_reach(table: Table, reach: Reach) -> bool:
    """[another/no other] helpful card is in reach"""
    return reach.helpful & reach.if_left != 0


@table_condition
def movable_in_reach(table: Table, reach: Reach) -> bool:
    """[another/no other] card that can move is in reach"""
    return columns.movable(table) & reach.if_left != 0


@table_condition
def movable_if_taken(table: Table, if_taken: int) -> bool:
    """[a/no] card that can move now is in reach once the deck card is taken"""
    return columns.movable(table) & if_taken != 0


@table_condition
def helpful_if_taken(table: Table, reach: Reach, if_taken: int) -> bool:
    """[a/no] helpful card is in reach once the deck card is taken"""
    return reach.helpful & if_taken != 0


@table_condition
def helpful_out_of_reach(table: Table, reach: Reach) -> bool:
    """[a/no] helpful card is out of reach"""
    return reach.helpful & ~reach.if_left & ~table.waste_card != 0


@table_condition
def helpful_next_pass(table: Table, reach: Reach) -> bool:
    """[another/no other] helpful card would show in the next pass"""
    return reach.helpful & reach.next_pass & ~table.waste_card != 0


@table_condition
def two_movable_later(table: Table, reach: Reach) -> bool:
    """[two or more/fewer than two] cards that can move will show later in this pass"""
    return count(columns.movable(table) & reach.later) > 1


@table_condition
def harmless_later(table: Table, reach: Reach) -> bool:
    """[a/no] card that can go up safely, or down without denying its twin a place, will show later in this pass"""
    return columns.harmless(table) & reach.later != 0


@table_condition
def nothing_coming(table: Table, reach: Reach) -> bool:
    """[the deck is all known and has no helpful or safe card in reach/a helpful or safe card may be in reach]"""
    is_all_known = (table.pass_number > 1) | (table.stock == 0)
    return is_all_known & (reach.wanted & (reach.later | reach.next_pass) == 0)
