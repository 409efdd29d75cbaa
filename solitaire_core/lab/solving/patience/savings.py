"""Leaving out positions that can add nothing. Each saving is used only where the description shows that it holds.

- The piles of a group are alike, unless a deal to come, a forced move or a picture goes by their places. Of a pile
  that no card leaves, all that matters is what may go on it.
- If a waste only gives cards, any other move could as well come before a deal. So only its cards follow a deal.
- A card is safe if no card in play could ever lie on it, and goes to its foundation at once. Any line works as well
  without it. A deal onto the columns can cover any card, which may then serve to lift others, or let them change
  piles. So until the last such deal, only the search for a quick win counts a card as safe.
- Where cards only ever leave play, one that nothing could pair with is discarded at once. And of two that look alike
  there, one with nothing under it can wait, since it stays free.
- A position that was reached in an earlier pass has nothing new to give in a later one.
"""

import numpy as np

from solitaire_core.engine.bits import GOLDEN, lowest, mix, only
from solitaire_core.engine.card_sets import UNSEEN, Cards, as_set, each
from solitaire_core.engine.cards import ACES, NO_CARD, rank_of
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.loops import NO_MOVE, Deal, Moves
from solitaire_core.games.patience import legal, offers
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.description import BASE, MOST_KINDS, MOST_OF_A_KIND, Description, MoveRule
from solitaire_core.games.patience.mechanics import face_dealt
from solitaire_core.games.patience.tables import set_of
from solitaire_core.lab.solving.patience import dead_ends

MOST_MOVES = MOST_KINDS * MOST_OF_A_KIND
NOT_DEALING, DEALING, FLIPPED = range(3)  # what has been done since a card last moved, if the waste only gives cards
SAVINGS = np.dtype(
    [
        # Sets of piles.
        ("dealt_onto", "i8"),
        ("dealt_again", "i8"),  # Taking a card from one of these would change which cards show in the next pass.
        ("in_order", "i8"),  # those that are never alike
        ("whole", "i8"),  # those of which every card matters
        ("tested", "i8"),  # those whose top card matters
        ("waste", "i8"),  # the waste, if it only gives cards
        ("to_foundations", "i8"),  # the set of kinds that build a suit up from its Ace, or discard
        ("needed_by", "i8", 64),  # for each code, the set that could need it as a place
        ("takes_like", "i1", 64),  # and the first code on which the same cards may go
        ("looks", "i1", 64),  # and the card that it is as good as, if suits never matter
        ("can_wait", "?"),  # whether a pile's last card can wait for any that looks like it
        ("dead_ends", dead_ends.DEAD_ENDS),
        ("is_safe_before_a_deal", "?"),  # whether a deal never gives a use to the card that it covers
        ("lowest_score", "i8"),
    ]
)


def _lowest_score(game: Description) -> int:
    """Play stops at a win, so only a move that scores several cards can end below `leave`."""
    for kind in game.kinds:
        moves_several = kind.lift != "top" or kind.partners or not kind.is_ordinary
        if moves_several and game.can_score(kind):
            return 0
    return game.leave


def _needed_by(rules: Record, game: Description, to_foundations: list[int]) -> np.ndarray:
    """If cards can be taken back, those under a card count too, and so do all that could be built on any of these."""
    others = [number for number in range(MOST_KINDS) if number not in to_foundations]
    needed_by = np.bitwise_or.reduce(rules["takes"][others])
    needed_by[NO_CARD] = 0
    if game.has_twins:  # A twin may want the same place, unless each has its own.
        needed_by |= rules["suit"] & rules["lower"]
    foundations = {group for number in to_foundations for group in game.kinds[number].targets}
    if any(foundations & set(kind.origins) for kind in game.kinds):
        needed_by = np.bitwise_or.accumulate(needed_by.reshape(4, 16), axis=1).ravel()
        for card in range(63):
            needed_by[needed_by >> card & 1 == 1] |= needed_by[card]
    return needed_by


def _only_gives(game: Description, deal: MoveRule) -> bool:
    """Whether nothing but its own cards' moves depends on what a deal has put on its waste, or taken from its stock."""
    ordinary = game.ordinary_kinds
    is_read = any(set(deal.targets) & set(kind.tested + kind.targets) for kind in ordinary)
    is_forced = any(kind.forced and set(deal.targets) & set(kind.origins) for kind in ordinary)
    return not (is_read or is_forced or deal.no_spaces or game.group(deal.sources[0]).is_open)


def _discards(game: Description, kind: MoveRule) -> bool:
    """Whether it takes any free card of one rank to a pile on which nothing depends."""
    is_plain = kind == MoveRule(kind.name, kind.sources, kind.targets, space="any", only=kind.only)
    return is_plain and bool(kind.only) and not game.groups_that_matter.union(game.clear).intersection(kind.targets)


def _only_takes_away(game: Description) -> bool:
    """Whether cards only ever leave play, or go one at a time from a stock to its waste, and back."""
    deals_singly = all(kind.turn == 1 and kind.targets[0] in game.wastes for kind in game.kinds if kind.turn)
    used = {name for kind in game.kinds for name in kind.origins}
    leave_play = all(kind.lift == "top" and not used.intersection(kind.targets) for kind in game.ordinary_kinds)
    return deals_singly and leave_play and not any(kind.forced or kind.beside or kind.no_spaces for kind in game.kinds)


def savings_for(game: Description, rules: Record) -> Record:
    def piles(names: list[tuple[str, ...]]) -> int:
        return set_of(game.piles_in(name for some in names for name in some))

    savings = np.zeros(1, SAVINGS)[0]
    deals = [kind for kind in game.kinds if kind.turn]
    savings["dealt_onto"] = piles([kind.targets for kind in deals])
    savings["in_order"] = rules["pictures"] | piles([kind.origins + kind.targets for kind in game.kinds if kind.forced])
    savings["whole"] = piles([kind.origins + (kind.targets if kind.space == BASE else ()) for kind in game.kinds])
    savings["tested"] = piles([kind.tested for kind in game.kinds if kind.is_ordinary or kind.no_spaces])
    _, firsts, which = np.unique(rules["takes"][:, 1:], return_index=True, return_inverse=True, axis=1)
    savings["takes_like"][1:] = 1 + firsts[which]
    savings["lowest_score"] = _lowest_score(game)
    has_suits = any(kind.suit != "any" or kind.lift == "suited run" for kind in game.kinds)
    savings["looks"] = game.faces if has_suits else game.faces % 16
    savings["looks"][s.NO_SUCH_CODE] = s.NO_SUCH_CODE
    dead_ends.fill_in(savings["dead_ends"], game, rules)
    # The other savings change the order of moves, which must not change the score of a win.
    if _lowest_score(game) < game.leave:
        return savings
    if len(deals) == 1 and game.wastes and _only_gives(game, deals[0]):
        savings["waste"] = savings["dealt_onto"]
    if _only_takes_away(game) and not rules["based"]:
        sources = {name for kind in game.ordinary_kinds for name in kind.origins}
        has_plain_sources = len(sources) == 1 and sources <= game.columns.difference(game.pictures)
        savings["can_wait"] = has_plain_sources and not (has_suits or rules["pairs"] or game.leave)
        discards = [number for number, kind in enumerate(game.kinds) if _discards(game, kind)]
        if discards:
            savings["to_foundations"], savings["is_safe_before_a_deal"] = set_of(discards), True
            tested = [number for number, kind in enumerate(game.kinds) if kind.is_ordinary and number not in discards]
            savings["needed_by"] = np.bitwise_or.reduce(rules["takes"][tested] | rules["goes_on"][tested])
            return savings
    savings["dealt_again"] = savings["dealt_onto"] if game.passes != 1 else 0
    if rules["reaches_far"] or rules["no_spaces"] or rules["stocks"] != rules["closed"]:
        return savings
    lifted_at_will = piles([kind.sources for kind in game.kinds if kind.lift == "any"])
    savings["is_safe_before_a_deal"] = not savings["dealt_onto"] & (savings["tested"] | lifted_at_will)
    to_foundations = [number for number, kind in enumerate(game.kinds) if game.builds_foundations(kind)]
    savings["to_foundations"] = set_of(to_foundations)
    savings["needed_by"] = _needed_by(rules, game, to_foundations)
    return savings


@outlined
def note_what_is_known(rules: Record, deal: Deal, known: np.ndarray) -> None:
    """Fill in the face that each card's number stands for. With an empty `deal`, the unseen ones have none."""
    for card in range(UNSEEN):
        known[card] = rules.face[card & 63]
        known[UNSEEN + card] = s.NO_SUCH_CODE
    for place in range(rules.size if len(deal) else 0):
        known[UNSEEN + place] = face_dealt(rules, deal, place) if rules.named else deal[place]


@inlined
def may_deal_again(rules: Record, table: Record) -> bool:
    return rules.stocks & ~table.empty != 0 or table.pass_number != rules.passes


@inlined
def piles_in_order(rules: Record, table: Record, savings: Record) -> int:
    return savings.in_order | (savings.dealt_onto if may_deal_again(rules, table) else 0)


@inlined
def key_of_pile(rules: Record, table: Record, savings: Record, known: np.ndarray, in_order: int, pile: int) -> int:
    total = table.hidden[pile] << 8 | (64 + pile if in_order & only(pile) else rules.group[pile] + 1)
    card = s.top_of(table, pile)
    if savings.whole & only(pile):
        for _ in range(table.size[pile]):
            total = total * GOLDEN + savings.looks[known[card & 255] & 63]
            card = s.under(table, card)
    elif savings.tested & only(pile):
        total = total * GOLDEN + savings.takes_like[known[card & 255] & 63]
    else:
        total = 0
    return mix(total)


@inlined
def key_of_the_rest(rules: Record, table: Record, pass_number: int) -> int:
    """A position's hash is the sum of this and those of its piles."""
    return mix(table.left + 128 * pass_number * (rules.passes != s.NO_LIMIT) + GOLDEN)


@inlined
def _safe_move(rules: Record, table: Record, savings: Record) -> int:
    for kind in each(savings.to_foundations):
        home = table.in_group[rules.group[lowest(rules.targets[kind & 7]) & 63] & 7]
        in_play = table.unseen | s.cards_in(table, rules.groups) & ~home
        for card in each(legal.movable(rules, table, kind, legal.ALL)):
            is_dealt_again = savings.dealt_again & only(s.pile_of(table, card)) != 0
            if is_dealt_again or in_play & ~as_set(card) & savings.needed_by[card & 63]:
                continue
            targets = legal.targets_for(rules, table, kind, card)
            if targets and (rules.clear & only(s.pile_of(table, card)) or rules.pairs):
                return s.move_of(kind, card, lowest(targets))
    return NO_MOVE


@inlined
def _without_those_that_can_wait(table: Record, cards: Cards) -> Cards:
    for card in each(cards):
        has_a_double = cards & ~as_set(card) & ACES << rank_of(card) - 1 != 0
        cards ^= as_set(card if has_a_double & (s.row_of(table, card) == 0) else NO_CARD)
    return cards


@outlined
def add_moves_to_try(
    rules: Record, table: Record, savings: Record, dealing: int, must_be_exact: bool, moves: Moves, size: int
) -> int:
    """Add a position's moves after the first `size`, in no particular order, and return the new number."""
    if s.is_won(rules, table):
        return size
    any_card_may_serve = must_be_exact and not savings.is_safe_before_a_deal and may_deal_again(rules, table)
    moves[size] = NO_MOVE if dealing or any_card_may_serve else _safe_move(rules, table, savings)
    if moves[size] != NO_MOVE:
        return size + 1
    alike = ~piles_in_order(rules, table, savings) if must_be_exact else -1
    among = table.in_group[rules.group[lowest(savings.waste) & 63] & 7] | (0 if dealing else legal.ALL)
    for kind in each(rules.ordinary & ~rules.forced):
        cards = legal.movable(rules, table, kind, among)
        for card in each(_without_those_that_can_wait(table, cards) if savings.can_wait else cards):
            targets = offers.distinct_targets(rules, table, kind, card)
            while targets:
                target = lowest(targets) & 63
                targets ^= only(target)
                if table.empty & alike & only(target):
                    targets &= ~(table.empty & rules.same_group[target])
                moves[size] = s.move_of(kind, card, target)
                size += 1
    for kind in each(rules.dealing):
        if legal.can_deal_or_flip(rules, table, kind) and (rules.turn[kind & 7] or dealing != FLIPPED):
            moves[size] = legal.deal_or_flip(rules, kind)
            size += 1
    return size


@inlined
def dealing_after(rules: Record, savings: Record, dealing: int, move: int) -> int:
    if s.card_in(move) or not savings.waste:
        return NOT_DEALING
    return max(dealing, DEALING if rules.turn[s.kind_in(move)] else FLIPPED)
