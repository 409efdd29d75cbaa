"""Categories that remember the cards already dealt. A slot not yet dealt reads as no card."""

from functools import partial

from solitaire_core.engine.bits import count, highest, only
from solitaire_core.engine.cards import ALL_CARDS, KINGS, previous_in_suit, twins
from solitaire_core.engine.compiling import inlined
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table, receivers_of
from solitaire_core.games.klondike.rules.finer import (
    blocking_none,
    last_pass,
    leading_up_to,
    safe,
    wanted_by_runs,
)
from solitaire_core.strategies.rulebook import numbered

remembering = partial(numbered, remembers=True)


@inlined
def known_in_deck(table: Table) -> int:
    return table.dealt & ~table.face_up & ~m.on_foundations(table)


@inlined
def rest_of_pass(table: Table) -> int:
    if table.pass_number == 1:  # the stock is still unseen
        return 0
    return m.showing(table.deck, table.stock, table.draw)


@inlined
def next_pass(table: Table, waste: int) -> int:
    if not m.pass_remains(table):
        return 0
    return known_in_deck(table) if table.draw == 1 else m.showing(table.deck, waste | table.stock, table.draw)


@inlined
def rest_of_waste(table: Table) -> int:
    return table.waste & ~only(highest(table.waste))


@inlined
def under_waste_card(table: Table) -> int:
    return only(table.deck[highest(rest_of_waste(table)) & 31]) & ALL_CARDS


@inlined
def in_reach_after_taking(table: Table) -> int:
    """The known cards that will show if the waste card is taken and no other."""
    return under_waste_card(table) | rest_of_pass(table) | next_pass(table, rest_of_waste(table))


@inlined
def building_down(table: Table, free: int) -> int:
    """The cards from which `free` ones build down to receive a run that lies on face-down cards."""
    leading = step = wanted_by_runs(table)
    while step & free:
        step = receivers_of(step & free)
        leading |= step
    return leading


@inlined
def helpful(table: Table) -> int:
    """The known deck cards that could move now and, with other known cards, uncover a face-down card."""
    known = known_in_deck(table)
    down = building_down(table, known) & m.fitting(table)
    return known & (down | table.playable & leading_up_to(table.on_hidden, table.face_up | known))


@inlined
def movable(table: Table) -> int:
    return table.playable | m.fitting(table)


@inlined
def promise(cards: int, playable: int, fitting: int, wanted: int) -> int:
    """A point for each of these cards that fits a column, and two for each that is playable or wanted."""
    return count(cards & fitting) + 2 * (count(cards & playable) + count(cards & fitting & wanted))


@inlined
def gain_in_reach(table: Table, going_up: bool) -> int:
    """How much more the known cards in reach promise if the waste card is taken than if it is left."""
    card, wanted = table.waste_card, building_down(table, known_in_deck(table))
    left = (rest_of_pass(table) | next_pass(table, table.waste)) & ~card
    playable = table.playable + card if going_up else table.playable
    fitting = m.fitting(table)
    if not going_up:
        fitting = fitting & ~(twins(card) & ~blocking_none(table)) | m.fitting_on(card)
    before = promise(left, table.playable, m.fitting(table), wanted)
    return promise(in_reach_after_taking(table) & ~card, playable, fitting, wanted) - before


@inlined
def frees_helpful(table: Table) -> bool:
    """Taking the waste card brings a helpful or safe card into reach that is out of it now."""
    wanted = (helpful(table) | table.playable & safe(table)) & known_in_deck(table) & ~table.waste_card
    return wanted != 0 and wanted & in_reach_after_taking(table) & ~next_pass(table, table.waste) != 0


@inlined
def nothing_better_coming(table: Table) -> bool:
    if table.pass_number == 1 and table.stock:
        return False
    wanted = helpful(table) | table.playable & safe(table)
    return wanted & (rest_of_pass(table) | next_pass(table, table.waste)) == 0


@inlined
def may_pass_over(table: Table) -> bool:
    """The waste card can move, but could wait for another pass."""
    return table.waste_card & movable(table) != 0 and not last_pass(table)


@remembering(40, m.DECK_DOWN)
def deck_down_for_known_chain(table: Table, cards: int) -> int:
    """Move the deck card to the table if known deck cards build down from it to uncover a card."""
    return cards & building_down(table, known_in_deck(table))


@remembering(41, m.DECK_UP)
def deck_up_for_known_chain(table: Table, cards: int) -> int:
    """Play the deck card up if face-up and known deck cards continue its suit to uncover a card."""
    return cards & leading_up_to(table.on_hidden, table.face_up | known_in_deck(table))


@remembering(42, m.DECK_DOWN)
def deck_down_to_reach(table: Table, cards: int) -> int:
    """Move the deck card to the table if that brings into reach a deck card that helps to uncover one."""
    return cards if frees_helpful(table) else 0


@remembering(43, m.DECK_UP)
def deck_up_to_reach(table: Table, cards: int) -> int:
    """Play the deck card up if that brings into reach a deck card that helps to uncover one."""
    return cards if frees_helpful(table) else 0


@remembering(44, m.DECK_DOWN)
def deck_down_for_more(table: Table, cards: int) -> int:
    """Move the deck card to the table if more of the deck cards then in reach can move."""
    return cards if gain_in_reach(table, False) > 0 else 0


@remembering(45, m.DECK_UP)
def deck_up_for_more(table: Table, cards: int) -> int:
    """Play the deck card up if more of the deck cards then in reach can move."""
    return cards if gain_in_reach(table, True) > 0 else 0


@remembering(46, m.DECK_UP)
def deck_up_late(table: Table, cards: int) -> int:
    """Play the deck card up, with 12 or fewer in the stock, if no fewer of the cards then in reach can move."""
    return cards if count(table.stock) <= 12 and gain_in_reach(table, True) >= 0 else 0


@remembering(47, m.DECK_DOWN)
def deck_down_short_twin_in_deck(table: Table, cards: int) -> int:
    """Move the deck card to the table if it is one card short of receiving a run, and its twin is in the deck."""
    return cards & receivers_of(wanted_by_runs(table)) & twins(known_in_deck(table))


@remembering(48, m.DECK_DOWN)
def deck_down_twin_in_deck(table: Table, cards: int) -> int:
    """Move the deck card to the table if its twin (same rank and colour) is known to be in the deck."""
    return cards & ~KINGS & twins(known_in_deck(table))


@remembering(49, m.DECK_DOWN)
def deck_down_nothing_better(table: Table, cards: int) -> int:
    """Move the deck card to the table if all the deck is known, and no card in reach helps to uncover one."""
    return cards if nothing_better_coming(table) else 0


@remembering(50, m.DECK_UP)
def deck_up_nothing_better(table: Table, cards: int) -> int:
    """Play the deck card up if all the deck is known, and no card in reach helps to uncover one."""
    return cards if nothing_better_coming(table) else 0


@remembering(51, m.SPLIT)
def split_for_known_card(table: Table, cards: int) -> int:
    """Split a run to play a card up, if the next of its suit is known to be in the deck."""
    return cards & previous_in_suit(known_in_deck(table))


@remembering(52, m.DEAL)
def deal_to_keep_reach(table: Table, cards: int) -> int:
    """Before the last pass, deal on if taking the deck card would put a helpful card out of reach."""
    wanted = helpful(table) & ~table.waste_card if may_pass_over(table) else 0
    return cards if wanted and wanted & next_pass(table, table.waste) & ~in_reach_after_taking(table) else 0


@remembering(53, m.DEAL)
def deal_to_keep_more(table: Table, cards: int) -> int:
    """Before the last pass, deal on if taking the deck card would leave fewer movable cards in reach."""
    going_up = table.waste_card & table.playable != 0
    return cards if may_pass_over(table) and gain_in_reach(table, going_up) < 0 else 0


@remembering(54, m.DEAL)
def deal_to_later_card(table: Table, cards: int) -> int:
    """Before the last pass, deal on if a known card that helps to uncover one is still to show in this pass."""
    return cards if may_pass_over(table) and helpful(table) & rest_of_pass(table) else 0


@remembering(55, m.DEAL)
def deal_through_first(table: Table, cards: int) -> int:
    """Deal on through the first pass, to learn the deck, if another pass remains."""
    return cards if table.pass_number == 1 and m.pass_remains(table) else 0


@remembering(56, m.DECK_DOWN)
def deck_down_before_twin(table: Table, cards: int) -> int:
    """Move the deck card to the table if known deck cards build down from it to uncover one, and its twin is due."""
    return cards & building_down(table, known_in_deck(table)) & twins(rest_of_pass(table))


@remembering(57, m.DECK_UP)
def deck_up_out_of_step(table: Table, cards: int) -> int:
    """Play the deck card up if the waste is no multiple of the draw, and no fewer cards in reach can then move."""
    return cards if count(table.waste) % table.draw and gain_in_reach(table, True) >= 0 else 0
