"""A described game's state and its moves, as the kernels hold them.

A state has two parts. Its `rules` are the description as tables, and never change. Its `table` is where the cards lie.
A pile is a chain, from its top card down through `under`. A card that has not been seen is held as UNSEEN plus its
place in the deal, so a state hides it. Once seen, it gets the lowest free number of those that show its face, so its
number tells nothing of its twins either.
"""

import numpy as np

from solitaire_core.engine.bits import lowest, stack_room
from solitaire_core.engine.card_sets import (
    CARD_SET,
    UNSEEN,
    Cards,
    as_set,
    each,
    in_both_decks,
)
from solitaire_core.engine.cards import ACE, rank_of
from solitaire_core.engine.compiling import Record, inlined
from solitaire_core.games.patience.description import LIFTS, MOST_GROUPS, MOST_KINDS

MOST_TERMS = 256
NO_LIMIT = 0  # in place of a number of passes
TOP, RUN, SUITED_RUN, ANY = range(len(LIFTS))
NO_SUCH_CODE = 63

RULES = np.dtype(
    [
        ("key", "i8"),  # It tells one description from another.
        ("size", "i8"),  # of the deck
        ("has_twins", "i8"),
        ("leave", "i8"),
        ("passes", "i8"),
        ("named", CARD_SET),  # the cards that the description places, and the deal skips
        ("ace_rank", "i8"),
        ("reaches_far", "i8"),  # whether a move may give new moves to cards that have nothing to do with its piles
        ("scores_in_any_order", "i8"),  # whether scoring one card never keeps another from scoring
        # Sets of kinds.
        ("ordinary", "i8"),  # those that are neither a deal nor a flip
        ("dealing", "i8"),  # and those that are
        ("forced", "i8"),
        ("scoring", "i8"),  # those by which one card may score on another
        ("chaining", "i8"),  # those of them that can move a single card
        ("only_shifting", "i8"),  # those that make no progress with a card that some move could put back
        ("beside", "i8"),
        ("pairs", "i8"),
        ("either_way", "i8"),  # the pairs in which it makes no difference which card is the first
        ("based", "i8"),  # those that put only the base rank in a space
        ("no_spaces", "i8"),
        ("gathering", "i8"),  # those that take only a long run of one suit
        # Sets of groups.
        ("groups", "i8"),
        ("clear_groups", "i8"),
        ("column_groups", "i8"),
        # Sets of piles.
        ("piles", "i8"),
        ("clear", "i8"),
        ("stocks", "i8"),
        ("closed", "i8"),  # the stocks whose top card stays face down
        ("columns", "i8"),  # the piles in `clear` that are neither a stock nor its waste
        ("pictures", "i8"),
        ("cells", "i8"),
        # By kind.
        ("sources", "i8", MOST_KINDS),
        ("source_groups", "i8", MOST_KINDS),
        ("targets", "i8", MOST_KINDS),
        ("tested", "i8", MOST_KINDS),  # the piles against whose top cards a move is tested
        ("lift", "i8", MOST_KINDS),
        ("only", "i8", MOST_KINDS),  # the set of codes that may make it
        ("length", "i8", MOST_KINDS),
        ("turn", "i8", MOST_KINDS),
        # By a card's code, or NO_CARD for a space: a set of codes.
        ("takes", "i8", (MOST_KINDS, 64)),  # those that pass a kind's tests against it
        ("goes_on", "i8", (MOST_KINDS, 64)),  # the reverse: those against which it passes them
        ("settles", "i8", (MOST_GROUPS, 64)),  # those that any move may put on it in a group
        ("builds", "i8", 64),  # those that may be put on it in a column
        ("places", "i8", 64),  # the reverse: those that it may be put on in a column
        ("followers", "i8", 64),  # those that may score on it
        ("leaders", "i8", 64),  # the reverse: those that it may score on
        ("partners", "i8", 64),  # those that it may pair with
        ("joins", "i8", 64),  # those on which it lies in a run that is gathered
        ("twins", "i8", 64),  # those that show its face, itself among them
        ("suit", "i8", 64),
        ("lower", "i8", 64),  # those of a lower rank
        # By pile: a set of piles.
        ("same_group", "i8", 64),
        ("one_way", "i8", 64),  # those from which no card could come back to it
        ("covers", "i8", 64),  # those of a picture that it lies on
        ("covered_by", "i8", 64),
        ("beneath", "i8", 64),  # all those that it holds back, through others too
        ("group", "i1", 64),
        ("face", "i1", 64),  # by code
        ("dealt_to", "i2", 128),  # by place in the deal: the spot that gets it face up, or -1
        # By term: which function it is, and the limit, kind or group that the function is given.
        ("term_function", "i1", MOST_TERMS),
        ("term_limit", "i1", MOST_TERMS),
    ]
)
TABLE = np.dtype(
    [
        ("unseen", CARD_SET),
        ("face_up", CARD_SET),
        ("tops", CARD_SET),  # the seen cards on which none lies
        ("in_group", CARD_SET, MOST_GROUPS),
        # Sets of piles.
        ("empty", "i8"),
        ("covered", "i8"),  # in a picture
        ("bared", "i8"),  # those whose top card is uncovered, and still face down
        ("changed", "i8"),  # those that have changed since a search last emptied this set
        ("left", "i8"),  # the score
        ("pass_number", "i4"),
        ("moved", "?"),  # whether this pass has made progress
        ("retrying", "?"),  # whether the pass before it made none
        ("last_step", "i1"),  # how the last move counted: see `offers`
        ("undrawn", "i1"),  # how many of the waste's cards lay there before the last deal
        # By pile.
        ("top", "u1", 64),
        ("size", "i1", 64),
        ("hidden", "i1", 64),
        # By card. Of an unseen one, only what it lies on is kept.
        ("spot", "i2", UNSEEN),  # see `spot_of`
        ("under", "u1", 2 * UNSEEN),
    ]
)
STATE = np.dtype([("table", TABLE), ("rules", RULES)])
spare_table = stack_room(TABLE)


@inlined
def move_of(kind: int, card: int, target: int) -> int:
    """A deal or a flip has NO_CARD, and its first target. A pair's target is the pile of its second card."""
    return kind << 13 | target << 7 | card


@inlined
def kind_in(move: int) -> int:
    return move >> 13 & 7


@inlined
def target_in(move: int) -> int:
    return move >> 7 & 63


@inlined
def card_in(move: int) -> int:
    return move & 127


@inlined
def is_a_pair(rules: Record, move: int) -> bool:
    return rules.pairs >> kind_in(move) & 1 != 0


@inlined
def destination_of(rules: Record, move: int) -> int:
    return lowest(rules.targets[kind_in(move)]) & 63 if is_a_pair(rules, move) else target_in(move)


@inlined
def code_of(card: int) -> int:
    """A card's row in the rules' tables. An unseen card has an empty one."""
    return card & 63 if card < UNSEEN else NO_SUCH_CODE


@inlined
def height_of(rules: Record, card: int) -> int:
    """A card's rank, with a high Ace as 14. It is 0 for no card, and for an unseen one."""
    if card >= UNSEEN:
        return 0
    return rules.ace_rank if rank_of(card) == ACE else rank_of(card)


@inlined
def spot_of(pile: int, row: int) -> int:
    """Where a card lies, with `row` cards under it. Spots rise from the deepest card of the leftmost pile."""
    return pile << 7 | row


@inlined
def pile_of(table: Record, card: int) -> int:
    return table.spot[card & 127] >> 7 & 63


@inlined
def row_of(table: Record, card: int) -> int:
    return table.spot[card & 127] & 127


@inlined
def under(table: Record, card: int) -> int:
    return table.under[card & 255] & 255


@inlined
def top_of(table: Record, pile: int) -> int:
    return table.top[pile & 63] & 255


@inlined
def lies_on_face_down(table: Record, card: int) -> bool:
    row = row_of(table, card)
    return (row > 0) & (row == table.hidden[pile_of(table, card)])


@inlined
def cards_down_from(table: Record, card: int) -> Cards:
    """A card, and the face-up cards under it."""
    cards = in_both_decks(0)
    is_seen = 0 < card < UNSEEN
    for _ in range(row_of(table, card) + 1 - table.hidden[pile_of(table, card)] if is_seen else 0):
        cards |= as_set(card)
        card = under(table, card)
    return cards


@inlined
def cards_in(table: Record, groups: int) -> Cards:
    """The cards that are known to lie in a set of groups."""
    cards = in_both_decks(0)
    for group in each(groups):
        cards |= table.in_group[group & 7]
    return cards


@inlined
def total_in(counts: np.ndarray, piles: int) -> int:
    """The sum, over a set of piles, of `table.size` or `table.hidden`."""
    total = 0
    for pile in each(piles):
        total += counts[pile & 63]
    return total


@inlined
def takes(rules: Record, kind: int, card: int) -> int:
    """The codes that pass a kind's tests against a card."""
    return rules.takes[kind & 7, code_of(card) & 63]


@inlined
def is_won(rules: Record, table: Record) -> bool:
    return table.left <= rules.leave
