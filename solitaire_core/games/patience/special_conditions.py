"""The conditions and measures for pictures, pairs, whole suits, a base rank, twins, free cells and open columns."""

from solitaire_core.engine.bits import count, lowest, only
from solitaire_core.engine.card_sets import Cards, as_set, count_cards, each, in_both_decks
from solitaire_core.engine.cards import KING, rank_of
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.terms import card_condition, measure, table_condition, with_limits
from solitaire_core.games.patience import legal
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.mechanics import uncovered_without
from solitaire_core.games.patience.offers import is_joined

FAR = 20  # the distance to a card that is not there


@inlined
def _piles_left(rules: Record, table: Record, move: int) -> tuple[int, int]:
    """The piles of a pair's two cards. Any other move has one pile twice."""
    source = s.pile_of(table, s.card_in(move))
    return source, s.target_in(move) if s.is_a_pair(rules, move) else source


@inlined
def freed_piles(rules: Record, table: Record, move: int) -> int:
    if not rules.pictures:
        return 0
    one, other = _piles_left(rules, table, move)
    return uncovered_without(rules, table, rules.covers[one] | rules.covers[other], only(one) | only(other))


@inlined
def _piles_beneath(rules: Record, table: Record, move: int) -> int:
    one, other = _piles_left(rules, table, move)
    return rules.beneath[one] | rules.beneath[other]


@outlined
def _other_partners(rules: Record, table: Record, move: int) -> Cards:
    """The other face-up cards that could pair with one of those that move."""
    card = s.card_in(move)
    second = s.top_of(table, s.target_in(move)) if s.is_a_pair(rules, move) else card
    return table.face_up & (rules.partners[card & 63] | rules.partners[second & 63]) & ~as_set(card) & ~as_set(second)


@card_condition
@with_limits(1, 2)
def frees_at_least(rules: Record, table: Record, move: int, limit: int) -> bool:
    """the number of overlapped cards that it frees is [at least/below] {0}"""
    return frees(rules, table, move) >= limit


@card_condition
def partner_(rules: Record, move: int, group: int) -> bool:
    """it [pairs/does not pair] with a card of the {0}"""
    return s.is_a_pair(rules, move) and rules.group[s.target_in(move)] == group


@card_condition
@with_limits(0, 2)
def waiting_up_to(rules: Record, table: Record, move: int, limit: int) -> bool:
    """the number of cards that wait for it is [at most/above] {0}"""
    return waiting(rules, table, move) <= limit


@card_condition
def over_partner(rules: Record, table: Record, move: int) -> bool:
    """[a/no] face-up card that it holds back could pair with a card that moves"""
    held_back = in_both_decks(0)
    for pile in each(_piles_beneath(rules, table, move)):
        held_back |= as_set(s.top_of(table, pile))
    return held_back & _other_partners(rules, table, move) != 0


@card_condition
def joins(rules: Record, table: Record, card: int, target: int) -> bool:
    """it [is/is not] joined to the card that it goes on"""
    return is_joined(rules, card, s.top_of(table, target))


@card_condition
def joined(rules: Record, table: Record, card: int) -> bool:
    """it [is/is not] joined to a face-up card that it lies on"""
    return is_joined(rules, card, s.under(table, card)) and not s.lies_on_face_down(table, card)


@card_condition
@with_limits(1, 3, 6)
def above_base_up_to(rules: Record, table: Record, card: int, limit: int) -> bool:
    """the number of ranks from the base up to it is [at most/above] {0}"""
    return above_base(rules, table, card) <= limit


@card_condition
def twin_showing(rules: Record, table: Record, card: int) -> bool:
    """[a/no] twin of it is face up and in play"""
    return s.cards_in(table, rules.clear_groups) & table.face_up & rules.twins[card & 63] & ~as_set(card) != 0


@card_condition
@with_limits(1, 3)
def digs_up_to(rules: Record, table: Record, card: int, limit: int) -> bool:
    """the distance down to a card that is due is [at most/above] {0}"""
    return digs(rules, table, card) <= limit


@card_condition
def buries_due(rules: Record, table: Record, target: int) -> bool:
    """[a/no] card that is due is face up in the pile that it goes to"""
    return s.cards_down_from(table, s.top_of(table, target)) & legal.due(rules, table) != 0


@table_condition
@with_limits(0, 1, 2)
def free_cells_up_to(rules: Record, table: Record, limit: int) -> bool:
    """the number of free cells is [at most/above] {0}"""
    return count(table.empty & rules.cells) <= limit


@measure
def frees(rules: Record, table: Record, move: int) -> int:
    """that frees the [most/fewest] overlapped cards"""
    return count(freed_piles(rules, table, move))


@measure
def holds_back(rules: Record, table: Record, move: int) -> int:
    """that holds back the [most/fewest] cards"""
    return count(_piles_beneath(rules, table, move))


@measure
def waiting(rules: Record, table: Record, move: int) -> int:
    """that the [most/fewest] cards wait for"""
    return count_cards(_other_partners(rules, table, move) & s.cards_in(table, rules.column_groups))


@measure
def joined_length(rules: Record, table: Record, card: int, source: int, target: int) -> int:
    """that has the [most/fewest] cards in all, counting those that it would be joined to"""
    length = table.size[source] - s.row_of(table, card)
    below = s.top_of(table, target)
    while as_set(below) & table.face_up != 0 and is_joined(rules, card, below):
        length += 1
        card, below = below, s.under(table, below)
    return length


@measure
def above_base(rules: Record, table: Record, card: int) -> int:
    """that is [furthest above/nearest above] the base"""
    piles = rules.targets[lowest(rules.based) & 7] & ~table.empty
    return (rank_of(card) - rank_of(legal.bottom_of(table, lowest(piles)))) % KING if piles else 0


@measure
def digs(rules: Record, table: Record, card: int) -> int:
    """that has the [longest/shortest] distance down to a card that is due"""
    due = table.face_up & legal.due(rules, table)
    for distance in range(1, FAR):
        card = s.under(table, card)
        if as_set(card) & due:
            return distance
    return FAR
