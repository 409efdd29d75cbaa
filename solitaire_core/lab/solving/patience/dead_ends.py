"""Telling that a position is lost without searching on, in games where every card must go."""

import numpy as np

from solitaire_core.engine.bits import only
from solitaire_core.engine.card_sets import Cards, as_set, count_cards, each, first_deck, second_deck
from solitaire_core.engine.cards import ACES, rank_of
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.description import Description
from solitaire_core.games.patience.tables import set_of_groups

_IN_EACH_SUIT = ACES >> 1  # Times this, a set of ranks is the set of their codes.
DEAD_ENDS = np.dtype(
    [
        ("uses_up_places", "i8"),  # whether each card must score on one of some ranks, which it covers for good
        ("needing_partners", "i8"),  # the codes that can leave a picture only in a pair
        # Sets of groups.
        ("pictures", "i8"),
        ("live", "i8"),  # those that cards can leave
        ("leading", "i8", 16),  # for each rank, the set of ranks that it may score on
        ("following", "i8", 16),  # and the reverse
    ]
)


def fill_in(dead_ends: Record, game: Description, rules: Record) -> None:
    if game.leave:
        return
    live = {name for kind in game.kinds for name in kind.origins}
    scoring = [kind for kind in game.kinds if game.can_score(kind)]
    homes = {name for kind in scoring for name in kind.targets}
    tests = {(kind.is_ordinary and kind.tests_its_target, kind.lift, kind.space, kind.suit) for kind in scoring}
    dead_ends["uses_up_places"] = tests == {(True, "top", "none", "any")} and not homes & live.union(game.clear)
    dead_ends["live"] = set_of_groups(game, live | set(game.clear))
    dead_ends["pictures"] = set_of_groups(game, set(game.pictures) & set(game.clear))
    for field, table in (("leading", "leaders"), ("following", "followers")):
        by_suit = rules[table][:16, None] >> np.arange(0, 64, 16) & 0xFFFE
        dead_ends[field] = np.bitwise_or.reduce(by_suit, axis=1)
    if rules["pairs"] and dead_ends["pictures"]:
        alone = [number for number, kind in enumerate(game.kinds) if kind.is_ordinary and not kind.partners]
        dead_ends["needing_partners"] = ~np.bitwise_or.reduce(rules["only"][alone])


@inlined
def _ranks_in(by_rank: np.ndarray, ranks: int) -> int:
    found = 0
    for rank in each(ranks):
        found |= by_rank[rank & 15]
    return found


@inlined
def _has_too_few_places(rules: Record, table: Record, dead_ends: Record, played: int, covered: int) -> bool:
    """Whether some ranks have more cards to score than places for them, which is Hall's condition for a matching.

    It is tried on ever more ranks, from those that have just lost a place.
    """
    to_score = s.cards_in(table, rules.clear_groups)
    places = table.unseen | table.tops | s.cards_in(table, dead_ends.live)
    others = ~only(rank_of(played))
    ranks = new_ranks = dead_ends.following[rank_of(covered)] & others
    leading = 0
    while new_ranks:
        new_leading = _ranks_in(dead_ends.leading, new_ranks) & ~leading
        leading |= new_leading
        if count_cards(to_score & ranks * _IN_EACH_SUIT) > count_cards(places & leading * _IN_EACH_SUIT):
            return True
        new_ranks = _ranks_in(dead_ends.following, new_leading) & others & ~ranks
        ranks |= new_ranks
    return False


@inlined
def _ranks_of(cards: Cards) -> int:
    ranks = first_deck(cards) | second_deck(cards)
    ranks |= ranks >> 32
    return (ranks | ranks >> 16) & 0xFFFF


@inlined
def _is_cut_off(rules: Record, table: Record, dead_ends: Record) -> bool:
    """Whether no run of cards, each scoring on the last, could lead to some card that is left to score."""
    to_score = s.cards_in(table, rules.clear_groups)
    left = _ranks_of(to_score)
    new_ranks = _ranks_of((table.unseen | table.tops | s.cards_in(table, dead_ends.live)) & ~to_score)
    while new_ranks:
        new_ranks = _ranks_in(dead_ends.following, new_ranks) & left
        left ^= new_ranks
    return left != 0


@outlined
def lacks_a_partner(rules: Record, table: Record, dead_ends: Record, codes: int) -> bool:
    """Whether a picture holds one of these codes whose partners have all gone, or lie over it or under it."""
    live = s.cards_in(table, dead_ends.live)
    for card in each(s.cards_in(table, dead_ends.pictures) & codes & dead_ends.needing_partners):
        pile = s.pile_of(table, card)
        partners = rules.partners[card & 63]
        has_one = table.unseen & partners != 0
        for partner in each(live & partners & ~as_set(card)):
            other = s.pile_of(table, partner)
            has_one |= (rules.beneath[pile] >> other | rules.beneath[other] >> pile) & 1 == 0
        if not has_one:
            return True
    return False


@inlined
def is_lost_by(rules: Record, before: Record, after: Record, dead_ends: Record, move: int) -> bool:
    card = s.card_in(move)
    other = s.top_of(before, s.target_in(move))
    if dead_ends.needing_partners and s.is_a_pair(rules, move):
        return lacks_a_partner(rules, after, dead_ends, rules.partners[card & 63] | rules.partners[other & 63])
    if not dead_ends.uses_up_places:
        return False
    if _has_too_few_places(rules, after, dead_ends, card, other):
        return True
    was_the_last = not s.cards_in(after, rules.clear_groups) & ACES << rank_of(other) - 1
    return was_the_last and _is_cut_off(rules, after, dead_ends)
