"""Which card goes to an empty pile: the blog's seven rules, and finer ones.

Each rule rates the top card of one pile. 0 or False is no match; the highest rating moves, and on a
tie the leftmost.
"""

from solitaire_core.engine.bits import count, lowest, only
from solitaire_core.engine.cards import ACES, ALL_CARDS, rank_of
from solitaire_core.engine.compiling import inlined
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.aces_up.mechanics import HIGH_ACE, Table
from solitaire_core.games.aces_up.sequences import best_after
from solitaire_core.strategies.rulebook import numbered

MOVE, LEAVE_OPEN = range(2)
_SPACE_WORTH = 64  # more than any number of discards


@inlined
def top(table: Table, pile: int) -> int:
    return m.card_at(table, table.sizes, pile, 0)


@inlined
def under(table: Table, pile: int) -> int:
    return m.card_at(table, table.sizes, pile, 1)


@inlined
def buried(table: Table, pile: int) -> int:
    """The set of cards under a pile's top card."""
    cards = 0
    for depth in range(1, m.size_of(table.sizes, pile)):
        cards |= only(m.card_at(table, table.sizes, pile, depth))
    return cards


@inlined
def suit_of(card: int) -> int:
    """The set of all cards of this card's suit."""
    return 0x7FFE << (card & 48)


@inlined
def sizes_after(table: Table, pile: int) -> int:
    return m.after_move(table, pile, lowest(m.empty_piles(table.sizes)) & 3)


@inlined
def discards(table: Table, pile: int) -> int:
    return m.total(table.sizes) - m.total(sizes_after(table, pile))


@inlined
def spaces(sizes: int) -> int:
    return count(m.empty_piles(sizes))


@inlined
def higher_to_come(table: Table, card: int) -> int:
    """How many cards that beat this one have yet to be dealt."""
    unseen = ALL_CARDS & ~table.seen
    return count((unseen | (unseen & ACES) << HIGH_ACE - 1) & m.higher_in_suit(card))


@inlined
def loses_no_space(table: Table, pile: int) -> bool:
    return spaces(sizes_after(table, pile)) >= spaces(table.sizes)


@inlined
def height_of_ace(table: Table, pile: int) -> int:
    return m.size_of(table.sizes, pile) if rank_of(top(table, pile)) == HIGH_ACE else 0


@inlined
def staying_power(table: Table, pile: int) -> int:
    """Higher when fewer cards to come can beat the top card; then for a taller pile."""
    return 16 * (14 - higher_to_come(table, top(table, pile))) + m.size_of(table.sizes, pile)


@numbered(1, within=(3, 5, 7))
def on_higher_card(table: Table, pile: int) -> int:
    """Move a card that lies directly on a higher one of its suit."""
    return only(under(table, pile)) & m.higher_in_suit(top(table, pile)) != 0


@numbered(2, within=(5, 7))
def on_beaten_card(table: Table, pile: int) -> int:
    """Move a card if the one under it is lower than another pile's top card of that suit."""
    others = m.top_cards(table, table.sizes) & ~only(top(table, pile))
    return others & m.higher_in_suit(under(table, pile)) != 0


@numbered(3, within=(5, 7))
def keeps_spaces(table: Table, pile: int) -> int:
    """Move a card if the discards that follow leave as many empty piles as before."""
    return loses_no_space(table, pile)


@numbered(4, within=(5, 6, 7))
def ace_with_discard(table: Table, pile: int) -> int:
    """Move an Ace if that causes a discard."""
    return rank_of(top(table, pile)) == HIGH_ACE and discards(table, pile) > 0


@numbered(5, within=(7,))
def any_discard(table: Table, pile: int) -> int:
    """Move a card if that causes a discard."""
    return discards(table, pile) > 0


@numbered(6, within=(7,))
def any_ace(table: Table, pile: int) -> int:
    """Move an Ace."""
    return rank_of(top(table, pile)) == HIGH_ACE


@numbered(7)
def always(table: Table, pile: int) -> int:
    """Move any card."""
    return 1


@numbered(8)
def highest_card(table: Table, pile: int) -> int:
    """Move the highest card."""
    return rank_of(top(table, pile))


@numbered(9)
def uncovers_highest(table: Table, pile: int) -> int:
    """Move the card that uncovers the highest card."""
    return rank_of(under(table, pile))


@numbered(10, LEAVE_OPEN)
def leave_space_open(table: Table, pile: int) -> int:
    """Leave the space open, and deal."""
    return 1


@numbered(11)
def most_discards(table: Table, pile: int) -> int:
    """Move the card that causes the most discards, if any does."""
    return discards(table, pile)


@numbered(12)
def most_spaces(table: Table, pile: int) -> int:
    """Of the moves after which a pile is still empty, make one that causes a discard and leaves most empty."""
    sizes = sizes_after(table, pile)
    return spaces(sizes) if m.total(sizes) < m.total(table.sizes) else 0


@numbered(13)
def from_tallest_pile(table: Table, pile: int) -> int:
    """Move the top card of the tallest pile."""
    return m.size_of(table.sizes, pile)


@numbered(14)
def from_shortest_pile(table: Table, pile: int) -> int:
    """Move the top card of the shortest pile."""
    return 16 - m.size_of(table.sizes, pile)


@numbered(15)
def over_an_ace(table: Table, pile: int) -> int:
    """Move a card with an Ace under it that is not yet at the bottom of the pile."""
    bottom = only(table.cards[16 * pile + 1 & 63])
    return buried(table, pile) & ~bottom & ACES << HIGH_ACE - 1 != 0


@numbered(16)
def over_its_better(table: Table, pile: int) -> int:
    """Move a card with a higher one of its suit anywhere under it."""
    return buried(table, pile) & m.higher_in_suit(top(table, pile)) != 0


@numbered(17)
def ace_from_tallest(table: Table, pile: int) -> int:
    """Move the Ace that lies on the most cards."""
    return height_of_ace(table, pile)


@numbered(18)
def highest_with_discard(table: Table, pile: int) -> int:
    """Move the highest card that causes a discard."""
    return rank_of(top(table, pile)) if discards(table, pile) else 0


@numbered(19, remembers=True)
def unbeatable(table: Table, pile: int) -> int:
    """Move the highest card that no card still to be dealt can beat."""
    return 0 if higher_to_come(table, top(table, pile)) else rank_of(top(table, pile))


@numbered(20, remembers=True)
def hardest_to_beat(table: Table, pile: int) -> int:
    """Move the card that the fewest cards still to be dealt can beat; on a tie, from the tallest pile."""
    return staying_power(table, pile)


@numbered(21)
def discard_to_come(table: Table, pile: int) -> int:
    """With two spaces, move a card if moving the next one too would cause a discard."""
    if spaces(table.sizes) < 2 or m.size_of(table.sizes, pile) < 3:
        return 0
    third = m.card_at(table, table.sizes, pile, 2)
    showing = m.top_cards(table, table.sizes) | only(under(table, pile))
    return showing & suit_of(third) != 0


@numbered(22, LEAVE_OPEN)
def save_last_space(table: Table, pile: int) -> int:
    """Leave the space open if the other three piles each stand on an Ace, and no move causes a discard."""
    aces = 0
    for other in range(m.PILES):
        if m.size_of(table.sizes, other) > 1 and discards(table, other):
            return 0
        aces += m.size_of(table.sizes, other) > 0 and rank_of(table.cards[16 * other + 1]) == HIGH_ACE
    return aces == 3


@numbered(23)
def best_sequence(table: Table, pile: int) -> int:
    """Start the sequence of moves that discards the most cards, if any does."""
    return best_after(table, pile, 0)


@numbered(24)
def sequence_for_spaces(table: Table, pile: int) -> int:
    """Start a sequence of moves that discards and ends with a space: the most spaces, then the most discards."""
    gain = best_after(table, pile, _SPACE_WORTH)
    return gain if gain > _SPACE_WORTH else 0


@numbered(25, remembers=True)
def lowest_of_its_suit(table: Table, pile: int) -> int:
    """Of the cards with no lower one of their suit on the table, move the one that the fewest to come can beat."""
    card, on_table = top(table, pile), m.top_cards(table, table.sizes)
    for other in range(m.PILES):
        on_table |= buried(table, other)
    return 0 if on_table & suit_of(card) & only(card) - 1 else staying_power(table, pile)


@numbered(26)
def highest_keeping_spaces(table: Table, pile: int) -> int:
    """Move the highest card whose discards leave as many empty piles as before."""
    return rank_of(top(table, pile)) if loses_no_space(table, pile) else 0


@numbered(27)
def ace_of_cleared_suit(table: Table, pile: int) -> int:
    """Move an Ace if no other card of its suit is on the table, but in its own pile."""
    elsewhere = 0
    for other in range(m.PILES):
        elsewhere |= 0 if other == pile else buried(table, other) | only(top(table, other))
    return height_of_ace(table, pile) if not elsewhere & suit_of(top(table, pile)) else 0
