"""What a move does in a described game. Only `start`, `turn_up` and their callers are given the deal."""

from solitaire_core.engine.bits import copy_record, lowest, mix, on_the_stack, only
from solitaire_core.engine.card_sets import (
    UNSEEN,
    Cards,
    as_set,
    count_cards,
    each,
    first_deck,
    in_both_decks,
    lowest_card,
    second_deck,
)
from solitaire_core.engine.cards import NO_CARD
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.deals import insert_at_random
from solitaire_core.engine.loops import NO_MOVE, Deal, Plan, State
from solitaire_core.games.patience import state as s
from solitaire_core.games.patience.legal import next_forced_move


@inlined
def uncovered_without(rules: Record, table: Record, piles: int, gone: int) -> int:
    """Those of some piles of a picture on which nothing would lie, if the piles `gone` were empty too."""
    found = 0
    for pile in each(piles):
        if not rules.covered_by[pile] & ~(table.empty | gone):
            found |= only(pile)
    return found


@outlined
def _mark_what_is_covered(rules: Record, table: Record, piles: int) -> None:
    """For piles of a picture, when a card that lay on them has gone or come back."""
    free = uncovered_without(rules, table, piles, 0)
    table.covered = table.covered & ~piles | piles & ~free
    table.bared &= ~piles
    table.changed |= piles
    for pile in each(piles):
        table.tops &= ~as_set(s.top_of(table, pile))
        if free & only(pile):
            table.tops |= as_set(s.top_of(table, pile))
            table.bared |= table.hidden[pile] << pile


@inlined
def shift(rules: Record, table: Record, card: int, target: int, is_on_top: bool) -> None:
    """Move a seen card, with any cards on it, whatever the rules say.

    A caller that knows that the card `is_on_top` gets faster code.
    """
    source = s.pile_of(table, card)
    target &= 63
    below = s.under(table, card)
    onto = s.top_of(table, target)
    row = s.row_of(table, card)
    lifted = 1 if is_on_top else table.size[source] - row
    lifted_card = card if is_on_top else s.top_of(table, source)
    distance = s.spot_of(target, table.size[target]) - s.spot_of(source, row)
    table.top[target] = lifted_card
    table.top[source] = below
    table.under[card & 127] = onto
    cards = in_both_decks(0)
    for _ in range(lifted):
        table.spot[lifted_card & 127] += distance
        cards |= as_set(lifted_card)
        lifted_card = s.under(table, lifted_card)
    table.size[source] = row
    table.size[target] += lifted
    table.tops = table.tops & ~as_set(onto) | as_set(below)
    table.empty = table.empty & ~only(target) | (0 if row else only(source))
    table.bared = table.bared & ~only(target) | (only(source) if 0 < row == table.hidden[source] else 0)
    table.changed |= only(source) | only(target)
    table.in_group[rules.group[source] & 7] &= ~cards
    table.in_group[rules.group[target] & 7] |= cards
    table.left += lifted * ((rules.clear >> target & 1) - (rules.clear >> source & 1))
    if rules.pictures:
        _mark_what_is_covered(rules, table, rules.covers[source] | rules.covers[target])


@outlined
def _shift_a_pair(rules: Record, table: Record, move: int) -> None:
    for card in (s.card_in(move), s.top_of(table, s.target_in(move))):
        shift(rules, table, card, s.destination_of(rules, move), True)


@inlined
def move_cards(rules: Record, table: Record, move: int) -> None:
    """Make an ordinary move, and nothing that follows from it."""
    if s.is_a_pair(rules, move):
        _shift_a_pair(rules, table, move)
    else:
        shift(rules, table, s.card_in(move), s.target_in(move), False)


@outlined
def face_dealt(rules: Record, deal: Deal, place: int) -> int:
    """Places are counted as if the named cards came first in the deal."""
    named, face = in_both_decks(rules.named), NO_CARD
    place -= count_cards(named)
    for dealt in range(rules.size):
        face = deal[dealt] & 63
        if named & rules.twins[face]:
            named ^= as_set(lowest_card(named & rules.twins[face]))
        elif place:
            place -= 1
        else:
            break
    return face


@inlined
def _card_showing(rules: Record, unseen: Cards, face: int) -> int:
    return lowest_card(unseen & rules.twins[face]) & 127 if rules.has_twins else face


@inlined
def _put(table: Record, card: int, pile: int, below: int, row: int) -> None:
    table.top[pile] = card
    table.under[card] = below
    table.spot[card] = s.spot_of(pile, row)


@inlined
def turn_up(rules: Record, table: Record, deal: Deal, pile: int) -> None:
    card = s.top_of(table, pile)
    if card >= UNSEEN:
        face = face_dealt(rules, deal, card - UNSEEN) if rules.named else deal[card - UNSEEN] & 63
        below = s.under(table, card)
        card = _card_showing(rules, table.unseen, face)
        _put(table, card, pile, below, table.size[pile] - 1)
        table.unseen ^= as_set(card)
        table.in_group[rules.group[pile] & 7] |= as_set(card)
        table.tops |= as_set(card)
    table.face_up |= as_set(card)
    table.hidden[pile] -= 1
    table.bared &= ~only(pile)


@outlined
def settle(rules: Record, table: Record, deal: Deal) -> None:
    """Turn up what is uncovered, and make the forced moves. With an empty `deal`, an unseen card stays face down."""
    while True:
        for pile in each(table.bared & ~rules.closed):
            if len(deal) or s.top_of(table, pile) < UNSEEN:
                turn_up(rules, table, deal, pile)
        move = next_forced_move(rules, table) if rules.forced else NO_MOVE
        if move == NO_MOVE:
            return
        move_cards(rules, table, move)
        table.moved = True


@outlined
def tried(rules: Record, table: Record, move: int, spare: Record) -> Record:
    """Make an ordinary move and its forced ones on a `spare` copy of the table, and return that. No card turns up."""
    copy_record(spare, table)
    while move != NO_MOVE:
        move_cards(rules, spare, move)
        move = next_forced_move(rules, spare) if rules.forced else NO_MOVE
    return spare


@inlined
def _deal(rules: Record, table: Record, deal: Deal, kind: int) -> None:
    stock, piles = lowest(rules.sources[kind]) & 63, rules.targets[kind]
    table.undrawn = table.size[lowest(piles) & 63]
    for pile in each(piles):
        for _ in range(min(rules.turn[kind], table.size[stock])):
            if table.bared & only(stock):
                turn_up(rules, table, deal, stock)
            shift(rules, table, s.top_of(table, stock), pile, True)


@outlined
def _flip(rules: Record, table: Record, waste: int, stock: int) -> None:
    cards = in_both_decks(table.in_group[rules.group[waste] & 7])
    card, below, size = s.top_of(table, waste), NO_CARD, table.size[waste]
    for row in range(size):
        following = s.under(table, card)
        table.under[card] = below
        if card < UNSEEN:
            table.spot[card] = s.spot_of(stock, row)
        below, card = card, following
    table.top[waste], table.size[waste], table.hidden[waste] = NO_CARD, 0, 0
    table.top[stock], table.size[stock], table.hidden[stock] = below, size, size
    table.in_group[rules.group[waste] & 7] = in_both_decks(0)
    table.in_group[rules.group[stock] & 7] = cards
    table.face_up &= ~cards
    table.tops = table.tops & ~cards | as_set(below)
    table.empty ^= only(waste) | only(stock)
    table.changed |= only(waste) | only(stock)
    table.bared = table.bared & ~only(waste) | only(stock)
    table.left += size * ((rules.clear >> stock & 1) - (rules.clear >> waste & 1))
    table.pass_number += 1
    table.retrying = not table.moved
    table.moved = False


@inlined
def perform(rules: Record, table: Record, deal: Deal, move: int) -> None:
    kind = s.kind_in(move)
    if s.card_in(move):
        move_cards(rules, table, move)
    elif rules.turn[kind]:
        _deal(rules, table, deal, kind)
    else:
        _flip(rules, table, lowest(rules.sources[kind]) & 63, s.target_in(move))
    if rules.forced | table.bared & ~rules.closed:
        settle(rules, table, deal)


@inlined
def start(state: State, deal: Deal, plan: Plan) -> None:
    """The plan's opening has every card that is dealt face down, so only the face-up ones are left to lay."""
    rules, table = state.rules, state.table
    if rules.key != plan.opening.rules.key:
        copy_record(rules, plan.opening.rules)
    copy_record(table, plan.opening.table)
    named = in_both_decks(rules.named)
    unseen = in_both_decks(table.unseen)
    place, to_skip = 0, count_cards(named)
    for dealt in range(rules.size):
        face = deal[dealt] & 63
        spot = rules.dealt_to[place & 127]
        if to_skip and named & rules.twins[face]:
            named ^= as_set(lowest_card(named & rules.twins[face]))
            to_skip -= 1
            continue
        place += 1
        if spot >= 0:
            card = _card_showing(rules, unseen, face)
            pile = spot >> 7 & 63
            unseen ^= as_set(card)
            _put(table, card, pile, s.top_of(table, pile), spot & 127)
            table.in_group[rules.group[pile] & 7] |= as_set(card)
    table.face_up |= table.unseen ^ unseen
    table.unseen = unseen
    tops = in_both_decks(0)
    for pile in each(rules.piles & ~table.covered):
        tops |= as_set(s.top_of(table, pile))
    table.tops = tops
    if rules.forced | table.bared & ~rules.closed:
        settle(rules, table, deal)


@inlined
def score(state: State) -> int:
    return state.table.left


@inlined
def passes(state: State) -> int:
    return state.table.pass_number


@inlined
def parts_of(state: State, move: int) -> tuple[int, int, int, int]:
    kind = s.kind_in(move)
    card = s.card_in(move)
    source = s.pile_of(state.table, card) if card else lowest(state.rules.sources[kind])
    return kind, state.rules.face[card & 63] & 63, source, s.target_in(move)


@inlined
def guess_unseen(state: State, key: int, deal: Deal) -> int:
    rules, table = state.rules, state.table
    for place, card in enumerate(each(rules.named)):
        deal[place] = rules.face[card & 63]
    shuffled = on_the_stack()
    for size, card in enumerate(each(table.unseen)):
        insert_at_random(shuffled, size, rules.face[card & 63], key)
    used = 0
    for pile in range(len(table.top)):
        card = s.top_of(table, pile) if table.hidden[pile] else NO_CARD
        while card:
            if card >= UNSEEN:
                deal[card - UNSEEN] = shuffled[used]
                used += 1
            card = s.under(table, card)
    return used


@inlined
def reward_of(rules: Record, table: Record) -> float:
    """Wins can be too rare to steer by alone, so near misses count too, and so does every card gone or turned up."""
    if s.is_won(rules, table):
        return 1.0
    to_do = table.left + 2 * s.total_in(table.hidden, rules.columns)
    return 0.2 * 0.7 ** (table.left - rules.leave - 1) + 0.3 * (1 - to_do / (3 * rules.size))


@inlined
def reward(state: State, score: int) -> float:
    return reward_of(state.rules, state.table)


@inlined
def random_key(state: State) -> int:
    table = state.table
    tops = first_deck(table.tops) + mix(second_deck(table.tops))
    face_up = first_deck(table.face_up) + mix(second_deck(table.face_up))
    return mix(mix(mix(tops) + face_up) + table.pass_number * 64 + table.left)
