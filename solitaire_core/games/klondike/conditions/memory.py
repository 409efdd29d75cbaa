"""Conditions that remember the deck: which cards are in it, and in what order they will show.

A slot that has not been dealt reads as no card. Some conditions take `reach` or `if_taken` after the state. Those are
slow to work out, so the matcher does it once for all the conditions that ask.
"""

import numpy as np

from solitaire_core.engine.bits import count, highest, only
from solitaire_core.engine.cards import ALL_CARDS, KINGS, next_in_suit, previous_in_suit, twins
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.engine.loops import State
from solitaire_core.engine.terms import card_condition, table_condition
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.conditions import columns, deck
from solitaire_core.games.klondike.conditions.columns import leading_up_to, movable, receives_run
from solitaire_core.games.klondike.mechanics import fitting_on, receivers_of


@inlined
def known_in_deck(state: State) -> int:
    return state.dealt & ~state.face_up & ~m.on_foundations(state)


@inlined
def unseen(state: State) -> int:
    return ALL_CARDS & ~(state.face_up | state.dealt | m.on_foundations(state))


@inlined
def rest_of_waste(state: State) -> int:
    return state.waste & ~only(highest(state.waste))


@inlined
def under_waste_card(state: State) -> int:
    return only(state.deck[highest(rest_of_waste(state)) & 31]) & ALL_CARDS


@card_condition
def starts_chain(state: State) -> int:
    """it [receives a/receives no] blocking run, directly or through known deck cards"""
    known = known_in_deck(state)
    leading = step = receives_run(state)
    while step & known:
        step = receivers_of(step & known)
        leading |= step
    return leading


@card_condition
def starts_suit_chain(state: State) -> int:
    """face-up and known deck cards [continue/do not continue] its suit to the head of a blocking run"""
    return leading_up_to(state.on_hidden, state.face_up | known_in_deck(state))


@card_condition
def helpful(state: State) -> int:
    """it [is/is not] helpful"""
    return starts_chain(state) & m.fitting(state) | state.playable & starts_suit_chain(state)


@card_condition
def twin_in_deck(state: State) -> int:
    """its twin [is/is not] a known deck card"""
    return twins(known_in_deck(state))


@card_condition
def twin_unseen(state: State) -> int:
    """its twin [has not/has] been seen"""
    return twins(unseen(state))


@card_condition
def next_in_deck(state: State) -> int:
    """the next of its suit [is/is not] a known deck card"""
    return previous_in_suit(known_in_deck(state))


@card_condition
def next_unseen(state: State) -> int:
    """the next of its suit [has not/has] been seen"""
    return previous_in_suit(unseen(state))


@card_condition
def previous_in_deck(state: State) -> int:
    """the card before it in its suit [is/is not] a known deck card"""
    return next_in_suit(known_in_deck(state))


@card_condition
def receives_known(state: State) -> int:
    """[a/no] known deck card fits on it"""
    return receivers_of(known_in_deck(state))


@card_condition
def receives_unseen(state: State) -> int:
    """[a/no] card that has not been seen fits on it"""
    return receivers_of(unseen(state))


@table_condition
def king_in_deck(state: State) -> bool:
    """[a/no] King is a known deck card"""
    return known_in_deck(state) & KINGS != 0


@table_condition
def under_movable(state: State) -> bool:
    """the card under the deck card [could/could not] move"""
    return under_waste_card(state) & movable(state) != 0


@table_condition
def under_playable(state: State) -> bool:
    """the card under the deck card [could/could not] go up"""
    return under_waste_card(state) & state.playable != 0


@table_condition
def under_follows(state: State) -> bool:
    """the card under the deck card [either fits on it or is/neither fits on it nor is] the next of its suit"""
    return under_waste_card(state) & (fitting_on(state.waste_card) | next_in_suit(state.waste_card)) != 0


@table_condition
def under_helpful(state: State) -> bool:
    """the card under the deck card [is/is not] helpful"""
    return under_waste_card(state) & helpful(state) != 0


# Sets of known deck cards.
REACH = np.dtype(
    [
        ("later", "i8"),  # The cards that will show in the rest of this pass.
        ("if_left", "i8"),  # Those that will show in this pass or the next, the waste card aside.
        # The prospects, which do not depend on how far the deck is dealt.
        ("next_pass", "i8"),  # Those that will show in the next pass if nothing is taken.
        ("helpful", "i8"),  # Those that could move now and, with other known cards, uncover a face-down card.
        ("wanted", "i8"),  # Those that are helpful, or can go up safely.
        ("chained", "i8"),  # The cards for which `starts_chain` holds, wherever they are.
    ],
    align=True,
)
Reach = Record


@inlined
def _showing_next_pass(state: State, waste: int) -> int:
    if not m.pass_remains(state):
        return 0
    return known_in_deck(state) if state.draw == 1 else m.showing(state.deck, waste | state.stock, state.draw)


@inlined
def fill_in_reach(state: State, reach: Reach, has_prospects: bool) -> None:
    if not has_prospects:
        known = known_in_deck(state)
        chained = starts_chain(state)
        reach.helpful = known & (chained & m.fitting(state) | state.playable & starts_suit_chain(state))
        reach.wanted = reach.helpful | known & state.playable & columns.safe(state)
        reach.next_pass, reach.chained = _showing_next_pass(state, state.waste), chained
    reach.later = 0 if state.pass_number == 1 else m.showing(state.deck, state.stock, state.draw)
    reach.if_left = (reach.later | reach.next_pass) & ~state.waste_card


@inlined
def showing_if_taken(state: State, reach: Reach) -> int:
    """The known cards that will show in this pass or the next, if the waste card is taken and no other."""
    cards = under_waste_card(state) | reach.later | _showing_next_pass(state, rest_of_waste(state))
    return cards & ~state.waste_card


@inlined
def _promise(cards: int, playable: int, fitting: int, chained: int) -> int:
    """A point for each of these cards that fits a column, and two for each that is playable or starts a chain."""
    return count(cards & fitting) + 2 * (count(cards & playable) + count(cards & fitting & chained))


@inlined
def _gain(state: State, reach: Reach, if_taken: int, going_up: bool) -> int:
    """How much more the cards in reach promise if the waste card is taken than if it is left."""
    card, fitting = state.waste_card, m.fitting(state)
    before = _promise(reach.if_left, state.playable, fitting, reach.chained)
    if going_up:
        return _promise(if_taken, state.playable + card, fitting, reach.chained) - before
    fitting = fitting & ~(twins(card) & ~columns.blocks_none(state)) | fitting_on(card)
    return _promise(if_taken, state.playable, fitting, reach.chained) - before


@inlined
def _usual_gain(state: State, reach: Reach, if_taken: int) -> int:
    return _gain(state, reach, if_taken, state.waste_card & state.playable != 0)


@card_condition
def twin_later(state: State, reach: Reach) -> int:
    """its twin [will/will not] show later in this pass"""
    return twins(reach.later)


@card_condition
def twin_in_reach(state: State, reach: Reach) -> int:
    """its twin [is/is not] in reach"""
    return twins(reach.if_left)


@card_condition
def next_in_reach(state: State, if_taken: int) -> int:
    """the next of its suit [is/is not] in reach once the deck card is taken"""
    return previous_in_suit(if_taken)


@card_condition
def receives_in_reach(state: State, if_taken: int) -> int:
    """[a/no] card that fits on it is in reach once the deck card is taken"""
    return receivers_of(if_taken)


@card_condition
def chain_in_reach(state: State, reach: Reach, if_taken: int) -> int:
    """it [receives a/receives no] blocking run, directly or through known deck cards of which the first is in reach
    once the deck card is taken"""
    return receivers_of(state.on_hidden | if_taken & reach.chained)


@table_condition
def comes_again(state: State) -> bool:
    """the deck card [would/would not] show again in the next pass"""
    return deck.deck_card(state) & m.pass_remains(state) & (deck.in_step(state) | deck.stock_empty(state))


@table_condition
def more_in_reach(state: State, reach: Reach, if_taken: int) -> bool:
    """taking the deck card [improves/does not improve] the moves in reach"""
    return _usual_gain(state, reach, if_taken) > 0


@table_condition
def much_more_in_reach(state: State, reach: Reach, if_taken: int) -> bool:
    """taking the deck card [much improves/does not much improve] the moves in reach"""
    return _usual_gain(state, reach, if_taken) > 2


@table_condition
def less_in_reach(state: State, reach: Reach, if_taken: int) -> bool:
    """taking the deck card [worsens/does not worsen] the moves in reach"""
    return _usual_gain(state, reach, if_taken) < 0


@table_condition
def much_less_in_reach(state: State, reach: Reach, if_taken: int) -> bool:
    """taking the deck card [much worsens/does not much worsen] the moves in reach"""
    return _usual_gain(state, reach, if_taken) < -2


@table_condition
def more_if_down(state: State, reach: Reach, if_taken: int) -> bool:
    """moving the deck card to the table [improves/does not improve] the moves in reach"""
    return _gain(state, reach, if_taken, False) > 0


@table_condition
def frees_helpful(state: State, reach: Reach, if_taken: int) -> bool:
    """[a/no] wanted card that would not show in the next pass is in reach once the deck card is taken"""
    return reach.wanted & if_taken & ~reach.next_pass != 0


@table_condition
def frees_movable(state: State, reach: Reach, if_taken: int) -> bool:
    """taking the deck card brings [a/no] card that can move into reach"""
    return columns.movable(state) & if_taken & ~reach.if_left != 0


@table_condition
def loses_helpful(state: State, reach: Reach, if_taken: int) -> bool:
    """taking the deck card puts [a/no] helpful card out of reach"""
    return reach.helpful & reach.if_left & ~if_taken != 0


@table_condition
def loses_movable(state: State, reach: Reach, if_taken: int) -> bool:
    """taking the deck card puts [a/no] card that can move out of reach"""
    return columns.movable(state) & reach.if_left & ~if_taken != 0


@table_condition
def helpful_later(state: State, reach: Reach) -> bool:
    """[a/no] helpful card will show later in this pass"""
    return reach.helpful & reach.later != 0


@table_condition
def playable_later(state: State, reach: Reach) -> bool:
    """[a/no] card that can go up will show later in this pass"""
    return state.playable & reach.later != 0


@table_condition
def movable_later(state: State, reach: Reach) -> bool:
    """[a/no] card that can move will show later in this pass"""
    return columns.movable(state) & reach.later != 0


@table_condition
def helpful_in_reach(state: State, reach: Reach) -> bool:
    """[another/no other] helpful card is in reach"""
    return reach.helpful & reach.if_left != 0


@table_condition
def movable_in_reach(state: State, reach: Reach) -> bool:
    """[another/no other] card that can move is in reach"""
    return columns.movable(state) & reach.if_left != 0


@table_condition
def movable_if_taken(state: State, if_taken: int) -> bool:
    """[a/no] card that can move now is in reach once the deck card is taken"""
    return columns.movable(state) & if_taken != 0


@table_condition
def helpful_if_taken(state: State, reach: Reach, if_taken: int) -> bool:
    """[a/no] helpful card is in reach once the deck card is taken"""
    return reach.helpful & if_taken != 0


@table_condition
def helpful_out_of_reach(state: State, reach: Reach) -> bool:
    """[a/no] helpful card is out of reach"""
    return reach.helpful & ~reach.if_left & ~state.waste_card != 0


@table_condition
def helpful_next_pass(state: State, reach: Reach) -> bool:
    """[another/no other] helpful card would show in the next pass"""
    return reach.helpful & reach.next_pass & ~state.waste_card != 0


@table_condition
def two_movable_later(state: State, reach: Reach) -> bool:
    """[two or more/fewer than two] cards that can move will show later in this pass"""
    return count(columns.movable(state) & reach.later) > 1


@table_condition
def harmless_later(state: State, reach: Reach) -> bool:
    """[a/no] card that can go up safely, or down without denying its twin a place, will show later in this pass"""
    return columns.harmless(state) & reach.later != 0


@table_condition
def nothing_coming(state: State, reach: Reach) -> bool:
    """[the deck is all known and no/either the deck is not all known or a] wanted card will show later in this pass
    or in the next"""
    is_all_known = (state.pass_number > 1) | (state.stock == 0)
    return is_all_known & (reach.wanted & (reach.later | reach.next_pass) == 0)
