"""The conditions and measures of every described game. `vocabulary` picks those that mean something in a given one.

A function names what it needs: the `rules` and the `table`; the moving `card`, its `source` and the
`target` that it goes to; or the table `after` the move and its forced moves, where no card has turned up. One with a
`kind` or a `group` makes a term for each, whose name fills the {0}. `special_conditions` has those of the rarer keys.
"""

from solitaire_core.engine.bits import count
from solitaire_core.engine.card_sets import Cards, as_set, count_cards, each, in_both_decks, lowest_card
from solitaire_core.engine.cards import ACE, ACES, KING, NO_CARD, rank_of
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.terms import card_condition, measure, table_condition, with_limits
from solitaire_core.games.patience import legal, offers
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.chains import MOST_CHAIN_HEIGHTS, longest_chain
from solitaire_core.games.patience.offers import ONWARD, progressing
from solitaire_core.games.patience.special_conditions import freed_piles


@inlined
def _lower_in_suit(rules: Record, card: int) -> int:
    return rules.suit[card & 63] & rules.lower[card & 63]


@inlined
def _higher_in_suit(rules: Record, card: int) -> int:
    return rules.suit[card & 63] & ~rules.lower[card & 63] & ~rules.twins[card & 63]


@inlined
def _cards_under(table: Record, card: int) -> Cards:
    return s.cards_down_from(table, s.under(table, card))


@inlined
def _in_play(rules: Record, table: Record) -> Cards:
    return s.cards_in(table, rules.clear_groups) | table.unseen


@inlined
def _blocking(rules: Record, table: Record, among: Cards) -> Cards:
    """Those of some cards that are face up and in play, and lie directly on a face-down one."""
    cards = in_both_decks(0)
    for card in each(among & s.cards_in(table, rules.clear_groups) & table.face_up):
        cards |= as_set(card if s.lies_on_face_down(table, card) else NO_CARD)
    return cards


@outlined
def _progressing_at_all(rules: Record, table: Record, among: Cards) -> Cards:
    cards = in_both_decks(0)
    for kind in each(rules.ordinary):
        cards |= progressing(rules, table, kind, among, ONWARD)
    return cards


@card_condition
def ace(card: int) -> bool:
    """it [is/is not] an Ace"""
    return rank_of(card) == ACE


@card_condition
def king(card: int) -> bool:
    """it [is/is not] a King"""
    return rank_of(card) == KING


@card_condition
@with_limits(2, 4, 6, 8, 10, "jack", "queen")
def up_to(rules: Record, card: int, limit: int) -> bool:
    """its rank is [at most/above] {0}"""
    return s.height_of(rules, card) <= limit


@card_condition
def from_(rules: Record, source: int, group: int) -> bool:
    """it [comes/does not come] from the {0}"""
    return rules.group[source] == group


@card_condition
def to(rules: Record, target: int, group: int) -> bool:
    """it [goes/does not go] to the {0}"""
    return rules.group[target] == group


@card_condition
def uncovers(rules: Record, table: Record, card: int, move: int) -> bool:
    """that uncovers [a/no] face-down card"""
    if s.is_a_pair(rules, move) and s.lies_on_face_down(table, s.top_of(table, s.target_in(move))):
        return True
    return s.lies_on_face_down(table, card) or s.total_in(table.hidden, freed_piles(rules, table, move)) > 0


@card_condition
def empties(table: Record, card: int) -> bool:
    """that [empties/does not empty] its pile"""
    return s.row_of(table, card) == 0


@card_condition
def fills_space(table: Record, target: int) -> bool:
    """it goes [to an empty pile/onto a card]"""
    return table.size[target] == 0


@card_condition
def alone(table: Record, card: int) -> bool:
    """it moves [alone/with cards on it]"""
    return table.tops & as_set(card) != 0


@card_condition
def prepares(rules: Record, table: Record, move: int) -> bool:
    """that [only prepares another move/is progress in itself]"""
    return offers.step_of(rules, table, move) >= offers.SIDEWAYS


@card_condition
@with_limits(1, 3)
def leaves_up_to(table: Record, card: int, limit: int) -> bool:
    """the number of cards under it is [at most/above] {0}"""
    return s.row_of(table, card) <= limit


@card_condition
@with_limits(1, 3)
def over_hidden(table: Record, source: int, limit: int) -> bool:
    """the number of face-down cards in its pile is [at least/below] {0}"""
    return table.hidden[source] >= limit


@card_condition
def onto_hidden(table: Record, target: int) -> bool:
    """the pile that it goes to has [some/no] face-down cards"""
    return table.hidden[target] > 0


@card_condition
def on_higher(rules: Record, table: Record, card: int) -> bool:
    """it [lies/does not lie] directly on a higher face-up card of its suit"""
    return as_set(s.under(table, card)) & table.face_up & _higher_in_suit(rules, card) != 0


@card_condition
def over_higher(rules: Record, table: Record, card: int) -> bool:
    """[a/no] higher card of its suit is face up under it"""
    return _cards_under(table, card) & _higher_in_suit(rules, card) != 0


@card_condition
def over_lower(rules: Record, table: Record, card: int) -> bool:
    """[a/no] lower card of its suit is face up under it"""
    return _cards_under(table, card) & _lower_in_suit(rules, card) != 0


@card_condition
def buries_lower(rules: Record, table: Record, card: int, target: int) -> bool:
    """[a/no] lower card of its suit is face up in the pile that it goes to"""
    return s.cards_down_from(table, s.top_of(table, target)) & _lower_in_suit(rules, card) != 0


@card_condition
def needed(rules: Record, table: Record, card: int) -> bool:
    """[a/no] card that is still in play could be built on it"""
    return _in_play(rules, table) & ~as_set(card) & rules.builds[card & 63] != 0


@card_condition
def rival(rules: Record, table: Record, card: int, target: int, move: int) -> bool:
    """[another/no other] card that can move by the same kind of move would fit where it goes"""
    kind = s.kind_in(move)
    rivals = s.takes(rules, kind, s.top_of(table, target)) & ~as_set(card)
    return not s.is_a_pair(rules, move) and progressing(rules, table, kind, rivals, ONWARD) != 0


@card_condition
def takes_blockers_place(rules: Record, table: Record, card: int, target: int) -> bool:
    """[another/no other] card in play that lies on a face-down one could be built where it goes"""
    return _blocking(rules, table, rules.builds[s.code_of(s.top_of(table, target)) & 63] & ~as_set(card)) != 0


@card_condition
def then_uncovers(rules: Record, table: Record, after: Record) -> bool:
    """[a/no] card in play that lies on a face-down one could then move which cannot now"""
    cards = in_both_decks(0)
    for kind in each(rules.ordinary):
        blocking = _blocking(rules, after, legal.movable(rules, after, kind, legal.ALL))
        if blocking:  # There seldom is one.
            cards |= progressing(rules, after, kind, blocking, ONWARD)
    return cards != 0 and cards != _progressing_at_all(rules, table, cards)


@card_condition
def leaves_space(rules: Record, after: Record) -> bool:
    """that leaves [a/no] space"""
    return spaces(rules, after) > 0


@card_condition
def loses_no_space(rules: Record, table: Record, after: Record) -> bool:
    """that leaves [at least as many spaces as/fewer spaces than] before"""
    return spaces(rules, after) >= spaces(rules, table)


@card_condition
def scores(table: Record, after: Record) -> bool:
    """that [lowers/does not lower] the score"""
    return after.left < table.left


@card_condition
@with_limits(1, 2, 4)
def chain_of(rules: Record, after: Record, limit: int) -> bool:
    """the chain that follows is [at least/less than] {0} long"""
    return longest_chain(rules, after, limit, False) >= limit


@card_condition
def strands(rules: Record, card: int, after: Record) -> bool:
    """that strands [a/no] rank"""
    seen = s.cards_in(after, rules.clear_groups)
    waiting = rules.followers[card & 63] & seen & ~after.tops
    while waiting:
        first = lowest_card(waiting)
        of_its_rank = seen & ACES << rank_of(first) - ACE
        places = rules.leaders[first & 63] & _in_play(rules, after) & ~as_set(first)
        if count_cards(places) < count_cards(of_its_rank) and not of_its_rank & after.tops:
            return True
        waiting &= ~of_its_rank
    return False


@card_condition
def could(rules: Record, table: Record, card: int, kind: int) -> bool:
    """the rules [allow/do not allow] it the move '{0}'"""
    return legal.movable(rules, table, kind, as_set(card)) != 0 and legal.targets_for(rules, table, kind, card) != 0


@card_condition
def under_can(rules: Record, table: Record, card: int, after: Record, kind: int) -> bool:
    """the card under it [could/could not] then move by '{0}'"""
    return progressing(rules, after, kind, as_set(s.under(table, card)), ONWARD) != 0


@card_condition
def opens(rules: Record, table: Record, card: int, after: Record, kind: int) -> bool:
    """that lets [another/no other] card move by '{0}' which cannot now"""
    cards = progressing(rules, after, kind, ~as_set(card), ONWARD)
    return cards != 0 and cards != progressing(rules, table, kind, cards, ONWARD)


@card_condition
def closes(rules: Record, table: Record, card: int, after: Record, kind: int) -> bool:
    """that stops [another/no other] card from moving by '{0}'"""
    cards = progressing(rules, table, kind, ~as_set(card), ONWARD)
    return cards != 0 and cards != progressing(rules, after, kind, cards, ONWARD)


@card_condition
@with_limits(0, 1, 2)
def unseen_chances_up_to(rules: Record, table: Record, card: int, limit: int) -> bool:
    """the number of unseen cards that it could score on is [at most/above] {0}"""
    return unseen_chances(rules, table, card) <= limit


@card_condition
@with_limits(0, 1)
def unseen_places_up_to(rules: Record, table: Record, card: int, limit: int) -> bool:
    """the number of unseen cards that it could be built on is [at most/above] {0}"""
    return count_cards(rules.places[card & 63] & table.unseen) <= limit


@card_condition
def unseen_could_build(rules: Record, table: Record, source: int) -> bool:
    """[an/no] unseen card could be built on the top card of those that move"""
    return rules.builds[s.top_of(table, source) & 63] & table.unseen != 0


@table_condition
def can(rules: Record, table: Record, kind: int) -> bool:
    """[some/no] card can move by '{0}'"""
    return progressing(rules, table, kind, in_both_decks(-1), ONWARD) != 0


@table_condition
def space(rules: Record, table: Record) -> bool:
    """there is [a/no] space"""
    return spaces(rules, table) > 0


@table_condition
def two_spaces(rules: Record, table: Record) -> bool:
    """there are [two or more/fewer than two] spaces"""
    return spaces(rules, table) > 1


@table_condition
@with_limits(0, 3, 6, 12, 24, 40)
def stock_up_to(rules: Record, table: Record, limit: int) -> bool:
    """the number of cards left to deal is [at most/above] {0}"""
    return s.total_in(table.size, rules.stocks) <= limit


@table_condition
@with_limits(0, 5, 12, 25)
def face_down_up_to(rules: Record, table: Record, limit: int) -> bool:
    """the number of face-down cards outside the stock is [at most/above] {0}"""
    return s.total_in(table.hidden, rules.piles & ~rules.stocks) <= limit


@table_condition
@with_limits(10, 20, 35, 55, 80)
def left_up_to(table: Record, limit: int) -> bool:
    """[at most/more than] {0} cards are left"""
    return table.left <= limit


@table_condition
def first_pass(table: Record) -> bool:
    """this [is/is not] the first pass"""
    return table.pass_number == 1


@table_condition
def last_pass(rules: Record, table: Record) -> bool:
    """this [is/is not] the last pass"""
    return table.pass_number == rules.passes or table.retrying


@table_condition
def moved(table: Record) -> bool:
    """this pass has made [some/no] progress"""
    return table.moved


@measure
def rank(rules: Record, card: int) -> int:
    """that is [highest/lowest]"""
    return s.height_of(rules, card)


@measure
def rank_under(rules: Record, table: Record, card: int) -> int:
    """that lies on the [highest/lowest] face-up card"""
    return s.height_of(rules, s.under(table, card)) if _cards_under(table, card) else NO_CARD


@measure
def height(table: Record, source: int) -> int:
    """from the [tallest/shortest] pile"""
    return table.size[source]


@measure
def target_height(table: Record, target: int) -> int:
    """that goes to the [tallest/shortest] pile"""
    return table.size[target]


@measure
def hidden(table: Record, source: int) -> int:
    """from the pile with the [most/fewest] face-down cards"""
    return table.hidden[source]


@measure
def lifted(table: Record, card: int, source: int) -> int:
    """that moves the [most/fewest] cards"""
    return table.size[source] - s.row_of(table, card)


@measure
def spaces(rules: Record, after: Record) -> int:
    """that leaves the [most/fewest] spaces"""
    return count(after.empty & rules.columns)


@measure
def left(after: Record) -> int:
    """that ends with the [most/fewest] cards left"""
    return after.left


@measure
def chain(rules: Record, after: Record) -> int:
    """that the [longest/shortest] chain follows"""
    return longest_chain(rules, after, rules.size, False)


@measure
def chain_heights(rules: Record, table: Record, source: int, after: Record) -> int:
    """that starts the chain whose cards' heights add up to the [most/least]"""
    return min(table.size[source] + longest_chain(rules, after, MOST_CHAIN_HEIGHTS, True), 255)


@measure
def mobility(rules: Record, after: Record) -> int:
    """after which the [most/fewest] cards can move"""
    return count_cards(_progressing_at_all(rules, after, in_both_decks(-1)))


@measure
def unseen_chances(rules: Record, table: Record, card: int) -> int:
    """that could score on the [most/fewest] unseen cards"""
    return count_cards(rules.leaders[card & 63] & table.unseen)


@measure
def unseen_followers(rules: Record, table: Record, card: int) -> int:
    """on which the [most/fewest] unseen cards could score"""
    return count_cards(rules.followers[card & 63] & table.unseen)
