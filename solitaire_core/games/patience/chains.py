"""The longest chain of top cards that could score one after another."""

import numpy as np

from solitaire_core.engine.bits import lowest, only, stack_room
from solitaire_core.engine.card_sets import CARD_SET, Cards, as_set, each, in_both_decks, lowest_card
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.games.patience import legal, offers
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.description import MOST_KINDS
from solitaire_core.games.patience.mechanics import uncovered_without

MOST_CHAIN_STEPS = 300  # The search stops here, since some games have millions of chains.
MOST_CHAIN_HEIGHTS = 200  # With a pile's height added, this still fits a measure's byte.
# A link holds what is needed to take its card back, and to try another in its place.
_NUMBERS = ("card", "below", "target", "empty", "covered", "length")
_LINK = np.dtype([("untried", CARD_SET), ("free", CARD_SET), *((name, "i8") for name in _NUMBERS)])
_room_for_a_chain = stack_room(np.dtype([("links", _LINK, 128), ("in_sources", CARD_SET, MOST_KINDS)]))


@inlined
def _scoring_target(rules: Record, table: Record, card: int) -> int:
    """The set of the first pile on which a top card would score."""
    targets, source = 0, only(s.pile_of(table, card))
    for kind in each(rules.chaining):
        if not targets and rules.sources[kind & 7] & source and rules.only[kind & 7] & only(card):
            targets = offers.scoring_targets(rules, table, card, legal.targets_for(rules, table, kind, card))
    return targets & -targets


@inlined
def _may_score(rules: Record, table: Record, chain: Record) -> Cards:
    cards = in_both_decks(0)
    for kind in each(rules.chaining):
        cards |= chain.in_sources[kind & 7] & legal.wanted(rules, table, kind)
    return cards


@inlined
def _play(rules: Record, table: Record, link: Record, card: int, target: int) -> Cards:
    """Change only what decides where a card may go, which is far less than `shift` does. Returns the cards freed."""
    source = s.pile_of(table, card)
    below = s.under(table, card)
    link.card, link.below, link.target = card, below, target
    link.empty, link.covered = table.empty, table.covered
    table.under[card & 127] = s.top_of(table, target)
    table.top[target & 63] = card
    table.top[source] = below
    table.empty = table.empty & ~only(target) | int(not below) << source
    freed = as_set(below)
    for pile in each(uncovered_without(rules, table, rules.covers[source], 0)):
        table.covered &= ~only(pile)
        freed |= as_set(s.top_of(table, pile))
    return freed


@inlined
def _take_back(table: Record, link: Record) -> None:
    table.top[link.target & 63] = s.under(table, link.card)
    table.top[s.pile_of(table, link.card)] = link.card
    table.under[link.card & 127] = link.below
    table.empty, table.covered = link.empty, link.covered


@outlined
def longest_chain(rules: Record, table: Record, enough: int, by_height: bool) -> int:
    """The most cards in a chain. With `by_height`, each counts for the height of its pile.

    It spoils the table, so give it a spare one.
    """
    chain = _room_for_a_chain()
    for kind in each(rules.chaining):
        chain.in_sources[kind & 7] = legal.face_up_in_sources(rules, table, kind)
    depth = length = longest = 0
    free = in_both_decks(table.tops)
    untried = free & _may_score(rules, table, chain)
    for _ in range(MOST_CHAIN_STEPS):
        if not untried:
            # If the order makes no difference, the first chain is as long as any.
            if rules.scores_in_any_order or not depth:
                break
            depth -= 1
            link = chain.links[depth & 127]
            _take_back(table, link)
            untried = in_both_decks(link.untried)
            free = in_both_decks(link.free)
            length = link.length
            continue
        # The numbers of twins depend on when each was seen, so they go by their piles.
        card = legal.first_of(table, untried) if rules.has_twins else lowest_card(untried)
        untried ^= as_set(card)
        target = _scoring_target(rules, table, card)
        if target:
            link = chain.links[depth & 127]
            link.untried, link.free, link.length = untried, free, length
            depth += 1
            length += 1 + by_height * s.row_of(table, card)
            longest = max(longest, length)
            if longest >= enough:
                return enough
            free = free ^ as_set(card) | _play(rules, table, link, card, lowest(target))
            untried = free & _may_score(rules, table, chain)
    return longest
