"""Finer categories that need no more than a look at the table."""

from solitaire_core.engine.bits import count, lowest, only, rotate, without_lowest
from solitaire_core.engine.cards import ACES, KINGS, TWOS, next_in_suit, previous_in_suit, twins
from solitaire_core.engine.compiling import inlined
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table, receivers_of
from solitaire_core.games.klondike.rules.turnbull import king_waiting, on_the_floor
from solitaire_core.strategies.rulebook import numbered


@inlined
def needed_by_none_but(cards: int) -> int:
    """Aces, Twos, and every card for which both cards that fit on it are among these."""
    return ACES | TWOS | next_in_suit(rotate(cards, 16) & rotate(cards, 48))


@inlined
def safe(table: Table) -> int:
    return needed_by_none_but(m.on_foundations(table))


@inlined
def placed(table: Table) -> int:
    """The cards that need no place: they are up, or lie on a face-up card, or are Kings on the floor."""
    return m.on_foundations(table) | table.face_up & ~table.heads | on_the_floor(table) & KINGS


@inlined
def blocking_none(table: Table) -> int:
    """The cards that can take a place without denying it to their twin, of the same rank and colour."""
    return ~KINGS & (twins(placed(table)) | m.fitting_on(table.tops & twins(table.tops)))


@inlined
def wanted_by_runs(table: Table) -> int:
    """The cards that would receive a run that lies on face-down cards."""
    return receivers_of(table.on_hidden)


@inlined
def last_pass(table: Table) -> bool:
    return table.retrying or not m.pass_remains(table)


@inlined
def stuck(table: Table) -> bool:
    return last_pass(table) and not table.moved


@inlined
def covering(table: Table, cards: int, wanted: int) -> int:
    """Those of these face-up cards that lie directly on a wanted one."""
    found = 0
    while cards:
        found |= only(lowest(cards)) if only(table.under[lowest(cards) & 63]) & wanted else 0
        cards = without_lowest(cards)
    return found


@inlined
def leading_up_to(cards: int, free: int) -> int:
    """The cards from which a foundation can be built up to one of `cards`, with only `free` ones between."""
    leading = step = previous_in_suit(cards)
    while step & free:
        step = previous_in_suit(step & free)
        leading |= step
    return leading


@numbered(19, m.DECK_UP)
def safe_deck_up(table: Table, cards: int) -> int:
    """Play the deck card up if it is safe: a 2 or lower, or both cards that fit on it are up."""
    return cards & safe(table)


@numbered(20, m.TABLE_UP)
def safe_table_up(table: Table, cards: int) -> int:
    """Play a table card up if it is safe: a 2 or lower, or both cards that fit on it are up."""
    return cards & safe(table)


@numbered(21, m.TABLE_UP)
def table_up_to_uncover(table: Table, cards: int) -> int:
    """Play a table card up if that uncovers a face-down card."""
    return cards & table.on_hidden


@numbered(22, m.DECK_DOWN)
def deck_down_for_run(table: Table, cards: int) -> int:
    """Move the deck card to the table if it receives a run that lies on face-down cards."""
    return cards & wanted_by_runs(table)


@numbered(23, m.DECK_DOWN)
def deck_down_one_short(table: Table, cards: int) -> int:
    """Move the deck card to the table if it is one card short of receiving such a run."""
    return cards & receivers_of(wanted_by_runs(table))


@numbered(24, m.DECK_DOWN)
def deck_down_two_short(table: Table, cards: int) -> int:
    """Move the deck card to the table if it is two cards short of receiving such a run."""
    return cards & receivers_of(receivers_of(wanted_by_runs(table)))


@numbered(25, m.DECK_DOWN)
def deck_king_for_queen(table: Table, cards: int) -> int:
    """Move a King from the deck into a space if a Queen that fits on it heads a run."""
    return cards & KINGS & receivers_of(table.heads)


@numbered(26, m.DECK_DOWN)
def deck_down_last_pass(table: Table, cards: int) -> int:
    """Move the deck card to the table, on the last pass only."""
    return cards if last_pass(table) else 0


@numbered(27, m.DECK_UP)
def deck_up_last_pass(table: Table, cards: int) -> int:
    """Play the deck card up, on the last pass only."""
    return cards if last_pass(table) else 0


@numbered(28, m.FLIP)
def flip_once_more(table: Table, cards: int) -> int:
    """Flip once more after a pass in which nothing moved; the next pass counts as the last."""
    return 0 if table.moved else cards


@numbered(29, m.DECK_DOWN)
def deck_down_when_stuck(table: Table, cards: int) -> int:
    """Move the deck card to the table as the first move of the last pass."""
    return cards if stuck(table) else 0


@numbered(30, m.DECK_UP)
def deck_up_when_stuck(table: Table, cards: int) -> int:
    """Play the deck card up as the first move of the last pass."""
    return cards if stuck(table) else 0


@numbered(31, m.RUN)
def run_to_uncover(table: Table, cards: int) -> int:
    """Move any run, a King's too, if that uncovers a face-down card."""
    return cards & table.on_hidden


@numbered(32, m.TABLE_UP, reads_deck=True)
def table_up_for_deck(table: Table, cards: int) -> int:
    """Play a table card up if the deck card fits on the card under it, and nowhere else."""
    return covering(table, cards, receivers_of(table.waste_card & ~m.fitting(table)))


@numbered(33, m.DECK_UP)
def deck_up_towards_hidden(table: Table, cards: int) -> int:
    """Play the deck card up if face-up cards continue its suit to a card that lies on face-down cards."""
    return cards & leading_up_to(table.on_hidden, table.face_up)


@numbered(34, m.DECK_UP)
def spare_deck_up(table: Table, cards: int) -> int:
    """Play the deck card up if both cards that fit on it are up or lie on other face-up cards."""
    return cards & needed_by_none_but(placed(table))


@numbered(35, m.DECK_DOWN)
def deck_down_blocking_none(table: Table, cards: int) -> int:
    """Move the deck card to the table if its twin (same rank and colour) is placed, or has a place too."""
    return cards & blocking_none(table)


@numbered(36, m.DECK_DOWN)
def deck_down_to_clear(table: Table, cards: int) -> int:
    """Move the deck card to the table if it receives a run with nothing under it, which clears a column."""
    return cards & receivers_of(on_the_floor(table))


@numbered(37, m.DECK_DOWN)
def deck_king_with_spaces(table: Table, cards: int) -> int:
    """Move a King from the deck into a space if another space is left, or no other King needs one."""
    others = KINGS & ~cards & ~placed(table)
    return cards & KINGS if count(table.empty) > 1 or not others else 0


@numbered(38, m.RUN)
def clear_for_king(table: Table, cards: int) -> int:
    """Clear a column for a waiting King, if the twin of the run's head is placed or has a place too."""
    return cards & on_the_floor(table) & blocking_none(table) if king_waiting(table) else 0


@numbered(39, m.RUN)
def clear_first_space(table: Table, cards: int) -> int:
    """Clear a column when none is empty, if the twin of the run's head is placed or has a place too."""
    return 0 if table.empty else cards & on_the_floor(table) & blocking_none(table)
