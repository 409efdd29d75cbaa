"""What is legal in a described game. Nothing here knows a particular game."""

from solitaire_core.engine.bits import lowest, only
from solitaire_core.engine.card_sets import Cards, as_set, each
from solitaire_core.engine.cards import ACES, NO_CARD, rank_of
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.loops import NO_MOVE, Moves, Plan, State
from solitaire_core.games.patience import state as s

ALL = -1  # as a set of cards


@inlined
def wanted(rules: Record, table: Record, kind: int) -> int:
    """The codes that would pass the tests of a kind of move, against some pile."""
    codes = 0
    for pile in each(rules.tested[kind & 7] & ~table.covered):
        codes |= s.takes(rules, kind, s.top_of(table, pile))
    return codes


@inlined
def due(rules: Record, table: Record) -> int:
    """The codes that could score on some pile now."""
    codes = 0
    for kind in each(rules.scoring):
        codes |= wanted(rules, table, kind) & rules.only[kind & 7]
    return codes


@inlined
def _heads_a_run(rules: Record, table: Record, kind: int, card: int) -> bool:
    suit = rules.suit[card & 63] if rules.lift[kind & 7] == s.SUITED_RUN else -1
    upper = s.top_of(table, s.pile_of(table, card))
    while upper != card and s.takes(rules, kind, s.under(table, upper)) & suit & only(upper):
        upper = s.under(table, upper)
    return upper == card


@inlined
def _lifts_with_others(rules: Record, table: Record, kind: int, card: int) -> bool:
    """Whether a kind of move that is not just for top cards may lift a face-up one with all that lies on it."""
    pile = s.pile_of(table, card)
    length = rules.length[kind & 7]
    if table.covered & only(pile) or (length and length != table.size[pile] - s.row_of(table, card)):
        return False
    return rules.lift[kind & 7] == s.ANY or _heads_a_run(rules, table, kind, card)


@inlined
def face_up_in_sources(rules: Record, table: Record, kind: int) -> Cards:
    return s.cards_in(table, rules.source_groups[kind & 7]) & table.face_up & rules.only[kind & 7]


@inlined
def movable(rules: Record, table: Record, kind: int, among: Cards) -> Cards:
    """Those of some cards that a kind may lift, and that fit somewhere. `targets_for` may still find no pile."""
    cards = among & face_up_in_sources(rules, table, kind) & wanted(rules, table, kind)
    if rules.lift[kind & 7] == s.TOP:
        return cards & table.tops
    if rules.lift[kind & 7] != s.ANY or rules.length[kind & 7] | table.covered:
        for card in each(cards if rules.length[kind & 7] | table.covered else cards & ~table.tops):
            cards ^= as_set(NO_CARD if _lifts_with_others(rules, table, kind, card) else card)
    return cards


@inlined
def bottom_of(table: Record, pile: int) -> int:
    card = s.top_of(table, pile)
    while s.under(table, card):
        card = s.under(table, card)
    return card


@outlined
def _groups_based_on(rules: Record, table: Record, kind: int, card: int) -> int:
    """The piles of those groups in which some pile has this card's rank at the bottom."""
    found = 0
    for pile in each(rules.targets[kind & 7] & ~table.empty):
        if only(s.code_of(bottom_of(table, pile))) & ACES << rank_of(card) - 1:
            found |= rules.same_group[pile]
    return found


@inlined
def targets_for(rules: Record, table: Record, kind: int, card: int) -> int:
    """The piles to which a kind of move may take a card that it can lift, or those of its partners in a pair."""
    source = s.pile_of(table, card)
    places = rules.goes_on[kind & 7, card & 63]
    found = 0
    for pile in each(rules.tested[kind & 7] & ~table.covered):
        found |= (places >> s.code_of(s.top_of(table, pile)) & 1) << pile
    found &= ~only(source) & ~(table.bared & rules.stocks)
    if rules.based & only(kind) and found & table.empty:
        found &= ~table.empty | _groups_based_on(rules, table, kind, card)
    if found and rules.beside & only(kind):
        found = rules.targets[kind & 7] & ~only(source)
    return found if s.row_of(table, card) else found & ~(table.empty & rules.same_group[source])


@inlined
def first_of(table: Record, cards: Cards) -> int:
    """The deepest card of the leftmost pile."""
    first = 1 << 30
    for card in each(cards):
        first = min(first, table.spot[card & 127] << 7 | card)
    return first & 127


@outlined
def next_forced_move(rules: Record, table: Record) -> int:
    for kind in each(0 if s.is_won(rules, table) else rules.forced):
        cards = movable(rules, table, kind, ALL)
        while cards:
            card = first_of(table, cards)
            cards ^= as_set(card)
            targets = targets_for(rules, table, kind, card)
            if targets:
                return s.move_of(kind, card, lowest(targets))
    return NO_MOVE


@inlined
def can_deal_or_flip(rules: Record, table: Record, kind: int) -> bool:
    if not rules.sources[kind & 7] & ~table.empty:
        return False
    has_a_space = rules.targets[kind & 7] & table.empty != 0
    if rules.turn[kind & 7]:
        return not (has_a_space and rules.no_spaces & only(kind))
    return has_a_space and table.pass_number != rules.passes


@inlined
def deal_or_flip(rules: Record, kind: int) -> int:
    return s.move_of(kind, NO_CARD, lowest(rules.targets[kind & 7]) & 63)


@outlined
def legal_moves(state: State, plan: Plan, moves: Moves) -> int:
    rules, table = state.rules, state.table
    if s.is_won(rules, table):
        return 0
    size = 0
    for kind in each((rules.ordinary | rules.dealing) & ~rules.forced):
        if rules.dealing & only(kind):
            moves[size] = deal_or_flip(rules, kind)
            size += int(can_deal_or_flip(rules, table, kind))
            continue
        cards = movable(rules, table, kind, ALL)
        while cards:
            card = first_of(table, cards)
            cards ^= as_set(card)
            for target in each(targets_for(rules, table, kind, card)):
                moves[size] = s.move_of(kind, card, target)
                size += 1
    return size


@outlined
def is_legal(state: State, move: int) -> bool:
    rules, table = state.rules, state.table
    kind = s.kind_in(move)
    card = s.card_in(move)
    if s.is_won(rules, table) or rules.forced & only(kind):
        return False
    if not rules.ordinary & only(kind):
        return can_deal_or_flip(rules, table, kind)
    is_movable = movable(rules, table, kind, as_set(card)) != 0
    return is_movable and targets_for(rules, table, kind, card) & only(s.target_in(move)) != 0
