"""Conditions and measures of the top card of a pile that could move. They need no more than a look at the table."""

from solitaire_core.engine.bits import STACK_WORDS, count, lowest, on_the_stack, only
from solitaire_core.engine.cards import ACES, rank_of
from solitaire_core.engine.compiling import inlined
from solitaire_core.engine.loops import State
from solitaire_core.engine.terms import card_condition, measure, table_condition, with_limits
from solitaire_core.games.aces_up import mechanics as m
from solitaire_core.games.aces_up.mechanics import HIGH_ACE

_LONGEST = STACK_WORDS // 4  # a move fills a space, and only a discard makes one
_SIZES, _NEXT_PILE, _TARGET, _OVERWRITTEN = range(0, STACK_WORDS, _LONGEST)  # where each list starts


@inlined
def best_after(state: State, first_pile: int, space_worth: int) -> int:
    """The most that a sequence starting with this pile gains: 1 a discard, and `space_worth` for each space left."""
    trail, opening = on_the_stack(), state.sizes
    best, depth = 0, 0
    trail[_SIZES], trail[_NEXT_PILE] = opening, first_pile
    while depth >= 0:
        sizes = trail[_SIZES + depth]
        pile = trail[_NEXT_PILE + depth]
        trail[_NEXT_PILE + depth] += 1
        if pile == m.PILES or not m.empty_piles(sizes) or (depth == 0 and pile > first_pile):
            depth -= 1
            if depth >= 0:
                state.cards[16 * trail[_TARGET + depth] + 1] = trail[_OVERWRITTEN + depth]
        elif m.size_of(sizes, pile) > 1:
            target = lowest(m.empty_piles(sizes))
            trail[_TARGET + depth], trail[_OVERWRITTEN + depth] = target, state.cards[16 * target + 1]
            state.sizes = sizes
            sizes = m.after_move(state, pile, target)
            gone = m.total(opening) - m.total(sizes)
            best = max(best, gone + space_worth * count(m.empty_piles(sizes)) if gone else 0)
            depth += 1
            trail[_SIZES + depth], trail[_NEXT_PILE + depth] = sizes, 0
    state.sizes = opening
    return best


_HIGH_ACES = ACES << HIGH_ACE - 1
_SPACE_WORTH = 64  # more than any number of discards


@inlined
def top(state: State, pile: int) -> int:
    return m.card_at(state, state.sizes, pile, 0)


@inlined
def under(state: State, pile: int) -> int:
    return m.card_at(state, state.sizes, pile, 1)


@inlined
def buried(state: State, pile: int) -> int:
    """The set of cards under a pile's top card."""
    cards = 0
    for depth in range(1, m.size_of(state.sizes, pile)):
        cards |= only(m.card_at(state, state.sizes, pile, depth))
    return cards


@inlined
def suit_of(card: int) -> int:
    """The set of all cards of this card's suit."""
    return 0x7FFE << (card & 48)


@inlined
def sizes_after(state: State, pile: int) -> int:
    return m.after_move(state, pile, lowest(m.empty_piles(state.sizes)) & 3)


@inlined
def spaces_in(sizes: int) -> int:
    return count(m.empty_piles(sizes))


@inlined
def in_pile(state: State, pile: int) -> int:
    return buried(state, pile) | only(top(state, pile))


@inlined
def in_other_piles(state: State, pile: int) -> int:
    cards = 0
    for other in range(m.PILES):
        cards |= 0 if other == pile else in_pile(state, other)
    return cards


@inlined
def bottom(state: State, pile: int) -> int:
    """As a set."""
    return only(state.cards[16 * pile + 1 & 63]) if m.size_of(state.sizes, pile) else 0


@inlined
def bottom_aces(state: State) -> int:
    return (bottom(state, 0) | bottom(state, 1) | bottom(state, 2) | bottom(state, 3)) & _HIGH_ACES


@card_condition
def ace(state: State, pile: int) -> bool:
    """it [is/is not] an Ace"""
    return rank(state, pile) == HIGH_ACE


@card_condition
@with_limits("king", "jack", 7)
def from_(state: State, pile: int, limit: int) -> bool:
    """it is [a {0} or higher/lower than a {0}]"""
    return rank(state, pile) >= limit


@card_condition
def causes_discard(state: State, pile: int) -> bool:
    """that causes [a/no] discard"""
    return discards(state, pile) > 0


@card_condition
def loses_no_space(state: State, pile: int) -> bool:
    """that leaves [at least as many spaces as/fewer spaces than] before"""
    return spaces(state, pile) >= spaces_in(state.sizes)


@card_condition
def leaves_space(state: State, pile: int) -> bool:
    """that leaves [a/no] space"""
    return spaces(state, pile) > 0


@card_condition
def on_higher(state: State, pile: int) -> bool:
    """it [lies/does not lie] directly on a higher card of its suit"""
    return only(under(state, pile)) & m.higher_in_suit(top(state, pile)) != 0


@card_condition
def on_beaten(state: State, pile: int) -> bool:
    """[another/no other] pile's top card beats the card under it"""
    others = m.top_cards(state, state.sizes) & ~only(top(state, pile))
    return others & m.higher_in_suit(under(state, pile)) != 0


@card_condition
def on_ace(state: State, pile: int) -> bool:
    """it [lies/does not lie] directly on an Ace"""
    return rank_under(state, pile) == HIGH_ACE


@card_condition
def over_ace(state: State, pile: int) -> bool:
    """it has [an/no] Ace under it that has yet to reach the bottom of a pile"""
    return buried(state, pile) & ~bottom(state, pile) & _HIGH_ACES != 0


@card_condition
def over_higher(state: State, pile: int) -> bool:
    """it has [a/no] higher card of its suit anywhere under it"""
    return buried(state, pile) & m.higher_in_suit(top(state, pile)) != 0


@card_condition
def pile_on_ace(state: State, pile: int) -> bool:
    """its pile [stands/does not stand] on an Ace"""
    return bottom(state, pile) & _HIGH_ACES != 0


@card_condition
def pile_of_2(state: State, pile: int) -> bool:
    """its pile has [just/more than] two cards"""
    return height(state, pile) == 2


@card_condition
def pile_up_to_4(state: State, pile: int) -> bool:
    """its pile has [at most/more than] four cards"""
    return height(state, pile) <= 4


@card_condition
def lowest_of_suit(state: State, pile: int) -> bool:
    """[no/a] lower card of its suit is on the table"""
    return lower_on_table(state, pile) == 0


@card_condition
def higher_elsewhere(state: State, pile: int) -> bool:
    """[a/no] higher card of its suit is in another pile"""
    return in_other_piles(state, pile) & m.higher_in_suit(top(state, pile)) != 0


@card_condition
def suit_elsewhere(state: State, pile: int) -> bool:
    """[a/no] card of its suit is in another pile"""
    return in_other_piles(state, pile) & suit_of(top(state, pile)) != 0


@card_condition
def own_ace_at_bottom(state: State, pile: int) -> bool:
    """the Ace of its suit [is/is not] at the bottom of a pile"""
    return bottom_aces(state) & suit_of(top(state, pile)) != 0


@card_condition
def second_move_discards(state: State, pile: int) -> bool:
    """it [is/is not] two moves from a match"""
    if spaces_in(state.sizes) < 2 or height(state, pile) < 3:
        return False
    showing = m.top_cards(state, state.sizes) | only(under(state, pile))
    return showing & suit_of(m.card_at(state, state.sizes, pile, 2)) != 0


@card_condition
def sequence_discards(state: State, pile: int) -> bool:
    """that starts [a/no] sequence of moves that discards"""
    return sequence_gain(state, pile) > 0


@card_condition
def sequence_keeps_space(state: State, pile: int) -> bool:
    """that starts [a/no] sequence of moves that discards and ends with a space"""
    return sequence_spaces(state, pile) > _SPACE_WORTH


@table_condition
def discard_possible(state: State) -> bool:
    """[some/no] move causes a discard"""
    found = False
    if not m.empty_piles(state.sizes):
        return False
    for other in range(m.PILES):
        found = found or (height(state, other) > 1 and causes_discard(state, other))
    return found


@table_condition
def two_spaces(state: State) -> bool:
    """there [are two or more spaces/is only one space]"""
    return spaces_in(state.sizes) > 1


@table_condition
def three_aces(state: State) -> bool:
    """[three/fewer than three] piles stand on an Ace"""
    return count(bottom_aces(state)) == 3


@table_condition
def two_aces(state: State) -> bool:
    """[two or more/fewer than two] piles stand on an Ace"""
    return count(bottom_aces(state)) >= 2


@table_condition
def all_dealt(state: State) -> bool:
    """[no/some] cards are left to deal"""
    return state.deals == m.DEALS


@table_condition
@with_limits(2, 6)
def deals_up_to(state: State, limit: int) -> bool:
    """[at most/more than] {0} deals are left"""
    return m.DEALS - state.deals <= limit


@measure
def rank(state: State, pile: int) -> int:
    """that is [highest/lowest]"""
    return rank_of(top(state, pile))


@measure
def rank_under(state: State, pile: int) -> int:
    """that uncovers the [highest/lowest] card"""
    return rank_of(under(state, pile))


@measure
def height(state: State, pile: int) -> int:
    """from the [tallest/shortest] pile"""
    return m.size_of(state.sizes, pile)


@measure
def discards(state: State, pile: int) -> int:
    """that causes the [most/fewest] discards"""
    return m.total(state.sizes) - m.total(sizes_after(state, pile))


@measure
def spaces(state: State, pile: int) -> int:
    """that leaves the [most/fewest] spaces"""
    return spaces_in(sizes_after(state, pile))


@measure
def lower_on_table(state: State, pile: int) -> int:
    """with the [most/fewest] lower cards of its suit on the table"""
    card = top(state, pile)
    return count((in_pile(state, pile) | in_other_piles(state, pile)) & suit_of(card) & only(card) - 1)


@measure
def sequence_gain(state: State, pile: int) -> int:
    """whose best sequence of moves discards the [most/fewest] cards"""
    return best_after(state, pile, 0)


@measure
def sequence_spaces(state: State, pile: int) -> int:
    """whose best sequence of moves ends with the [most/fewest] spaces, and then has the [most/fewest] discards"""
    return best_after(state, pile, _SPACE_WORTH)
