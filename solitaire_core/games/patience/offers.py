"""Which legal moves a strategy is offered, so that every list ends and none wanders.

An ordinary move counts as one of four steps:

    ONWARD     It cannot be undone. The card can never return to its group, or no move could have put it where it lay.
    SCORING    It could be undone, but it lowers the score.
    SIDEWAYS   It could be undone, and leaves the score as it is.
    BACK       It could be undone, and raises the score.

Where whole suits are gathered, a move that leaves the score alone counts as SCORING if it joins two cards of such a
run, and as BACK if it parts two.

The first two are progress. A step sideways or back is offered only if it opens a move that makes progress, and only
progress or a deal is offered after it. After a step back that must be ONWARD, or the card could simply go up again.
Only a move within a group that fills a space for which a deal waits is always offered. It never ends a step back.

So every game ends. Deals and flips run out. Between them, an ONWARD step lowers a count that no step raises: the
groups that cards can still reach, and then the cards that lie where no move could have put them. Between those, each
step sideways must fill a space, or be paid for by lowering the score.
"""

from solitaire_core.engine.bits import lowest, only, without_lowest
from solitaire_core.engine.card_sets import (
    Cards,
    as_set,
    each,
    in_both_decks,
)
from solitaire_core.engine.cards import NO_CARD
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.loops import Deal, Moves, Plan, State
from solitaire_core.engine.matching import Mechanics
from solitaire_core.games.patience import legal
from solitaire_core.games.patience import mechanics as m
from solitaire_core.games.patience import state as s

ONWARD, SCORING, SIDEWAYS, BACK = range(4)
MOST_PASSES = 100  # Cards can go round through the waste in some games, so strategies are offered no more.


@inlined
def is_settled(rules: Record, table: Record, card: int) -> bool:
    """Whether some move could have put a card where it lies."""
    group = rules.group[s.pile_of(table, card)] & 7
    fits = rules.settles[group, s.code_of(s.under(table, card)) & 63] & only(card) != 0
    return fits & (not s.lies_on_face_down(table, card))


@inlined
def is_joined(rules: Record, card: int, below: int) -> bool:
    return rules.joins[card & 63] & only(s.code_of(below)) != 0


@inlined
def onward_targets(rules: Record, table: Record, kind: int, card: int, targets: int) -> int:
    """Those of a card's targets to which its move is ONWARD. A pair always is."""
    one_way = targets & rules.one_way[s.pile_of(table, card)]
    is_final = one_way == targets or rules.pairs & only(kind) or not is_settled(rules, table, card)
    return targets if is_final else one_way


@inlined
def scoring_targets(rules: Record, table: Record, card: int, targets: int) -> int:
    return targets & ~rules.clear if rules.clear & only(s.pile_of(table, card)) else 0


@outlined
def _step_by_joins(rules: Record, table: Record, card: int, target: int) -> int:
    gain = int(is_joined(rules, card, s.top_of(table, target))) - int(is_joined(rules, card, s.under(table, card)))
    return SCORING if gain > 0 else BACK if gain < 0 else SIDEWAYS


@inlined
def _step_that_can_be_undone(rules: Record, table: Record, card: int, target: int) -> int:
    rise = (rules.clear >> target & 1) - (rules.clear >> s.pile_of(table, card) & 1)
    if rise:
        return BACK if rise > 0 else SCORING
    return _step_by_joins(rules, table, card, target) if rules.gathering else SIDEWAYS


@inlined
def step_of(rules: Record, table: Record, move: int) -> int:
    card = s.card_in(move)
    target = s.target_in(move)
    if not card or onward_targets(rules, table, s.kind_in(move), card, only(target)):
        return ONWARD
    return _step_that_can_be_undone(rules, table, card, target)


@inlined
def progress_targets(rules: Record, table: Record, kind: int, card: int, targets: int, last_step: int) -> int:
    found = onward_targets(rules, table, kind, card, targets)
    if last_step == BACK or found == targets:
        return found
    if not rules.gathering:
        return found | scoring_targets(rules, table, card, targets)
    for target in each(targets):
        if _step_that_can_be_undone(rules, table, card, target) == SCORING:
            found |= only(target)
    return found


@outlined
def progressing(rules: Record, table: Record, kind: int, among: Cards, last_step: int) -> Cards:
    """Those of some cards that can make progress by a kind of move."""
    cards = legal.movable(rules, table, kind, among)
    if rules.only_shifting & only(kind):
        for card in each(cards):  # In a loop of its own, this needs no branch for the processor to guess.
            cards ^= as_set(card if is_settled(rules, table, card) else NO_CARD)
    for card in each(cards):
        targets = legal.targets_for(rules, table, kind, card)
        if not rules.only_shifting & only(kind):
            targets = progress_targets(rules, table, kind, card, targets, last_step)
        cards ^= as_set(NO_CARD if targets else card)
    return cards


@inlined
def _affected(rules: Record, table: Record, card: int, target: int) -> Cards:
    """The cards to which a move might give a new move. Within a group, it changes only what it uncovers."""
    group = rules.group[s.pile_of(table, card)]
    below = s.under(table, card)
    if rules.reaches_far or group != rules.group[target]:
        return in_both_decks(legal.ALL)
    return s.cards_down_from(table, below) | rules.settles[group & 7, s.code_of(below) & 63]


@outlined
def _opens_progress(rules: Record, table: Record, move: int) -> bool:
    after = m.tried(rules, table, move, s.spare_table())
    step = step_of(rules, table, move)
    affected = _affected(rules, table, s.card_in(move), s.target_in(move))
    for kind in each(rules.ordinary & ~rules.forced):
        cards = progressing(rules, after, kind, affected, step)
        if cards != 0 and cards != progressing(rules, table, kind, cards, step):
            return True
    return after.left < table.left


@outlined
def _lets_a_deal_come(rules: Record, table: Record, move: int) -> bool:
    """Whether it fills a space for which a deal waits, from a pile of the same group, and makes no other space."""
    card = s.card_in(move)
    target = only(s.target_in(move))
    if not (target & table.empty & rules.same_group[s.pile_of(table, card)]):
        return False
    for kind in each(rules.no_spaces):
        if rules.sources[kind & 7] & ~table.empty and rules.targets[kind & 7] & target:
            return True
    return False


@inlined
def _may_deal_or_flip(rules: Record, table: Record, kind: int) -> bool:
    """After two passes in a row without progress, a third would only repeat them."""
    is_pointless = table.pass_number >= MOST_PASSES or (table.retrying and not table.moved)
    return legal.can_deal_or_flip(rules, table, kind) and (rules.turn[kind & 7] > 0 or not is_pointless)


@inlined
def distinct_targets(rules: Record, table: Record, kind: int, card: int) -> int:
    """If either card of a pair could be its first, the one on the left is."""
    targets = legal.targets_for(rules, table, kind, card)
    return targets & -only(s.pile_of(table, card)) if rules.either_way & only(kind) else targets


@inlined
def add_offers(
    rules: Record, table: Record, kind: int, moves: Moves, size: int, room: int, to_every_space: bool
) -> int:
    """Add the moves on offer of one kind after the first `size`, until there are `room`. Return the new number."""
    if s.is_won(rules, table) or rules.forced & only(kind):
        return size
    if not rules.ordinary & only(kind):
        moves[size] = legal.deal_or_flip(rules, kind)
        return size + int(_may_deal_or_flip(rules, table, kind))
    cards = legal.movable(rules, table, kind, legal.ALL)
    while cards != 0 and size < room:
        card = legal.first_of(table, cards)
        cards ^= as_set(card)
        targets = distinct_targets(rules, table, kind, card)
        progress = progress_targets(rules, table, kind, card, targets, table.last_step) if targets else 0
        while targets and size < room:
            target = lowest(targets) & 63
            targets = without_lowest(targets)
            if table.empty & only(target) and not to_every_space:
                targets &= ~(table.empty & rules.same_group[target])
            moves[size] = move = s.move_of(kind, card, target)
            if progress & only(target) or (rules.no_spaces and _lets_a_deal_come(rules, table, move)):
                size += 1
            elif table.last_step < SIDEWAYS:
                size += int(_opens_progress(rules, table, move))
    return size


@inlined
def offered(state: State, kind: int, moves: Moves, size: int, room: int) -> int:
    """To a rule, one space in a group is as good as another, so it is offered the leftmost."""
    return add_offers(state.rules, state.table, kind, moves, size, room, False)


@inlined
def add_all_offers(rules: Record, table: Record, moves: Moves, size: int, to_every_space: bool) -> int:
    for kind in each(rules.ordinary | rules.dealing):
        size = add_offers(rules, table, kind, moves, size, len(moves), to_every_space)
    return size


@inlined
def every_move(state: State, plan: Plan, moves: Moves) -> int:
    return add_all_offers(state.rules, state.table, moves, 0, True)


@inlined
def make(state: State, deal: Deal, move: int) -> None:
    rules, table = state.rules, state.table
    step = step_of(rules, table, move)
    if step == SIDEWAYS and table.last_step == BACK and rules.no_spaces:
        step = BACK
    table.last_step = step
    table.moved |= s.card_in(move) != NO_CARD and step < SIDEWAYS
    m.perform(rules, table, deal, move)


MECHANICS = Mechanics(
    m.start, make, m.score, legal.is_legal, legal.legal_moves, every_move, offered, m.parts_of, m.guess_unseen,
    m.reward, m.random_key, passes=m.passes,
)  # fmt: skip
