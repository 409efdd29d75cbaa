"""Finding the first rule that has a move, by testing whole sets of cards at once.

Each condition gives the set of all cards that meet it. A rule starts from the cards that its kind of move offers, and
intersects them with its conditions, the cheap ones first, until none is left or all have been asked.

Some conditions need to know which deck cards will show, which is slow to work out. That is done only when a condition
first asks, and is kept in a small cache until a move outdates it.
"""

from collections.abc import Callable

import numpy as np

from solitaire_core.engine.bits import lowest, on_the_stack, only, stack_room, without_lowest
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.cards import ALL_CARDS, NO_CARD
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.generating import term_switch, unrolled
from solitaire_core.engine.loops import NO_MOVE, Moves, State
from solitaire_core.engine.matching import MOST_RANKINGS, NO_RANKING, own_rule_accepts
from solitaire_core.engine.terms import MEASURE, OF_A_CARD, OF_THE_TABLE, Term
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.conditions import deck
from solitaire_core.games.klondike.conditions.memory import REACH, Reach, fill_in_reach, showing_if_taken
from solitaire_core.games.klondike.plan import NEGATED, TERM, UNUSED
from solitaire_core.games.klondike.rules import LANGUAGE, LASTING

_CACHE = np.dtype(
    [
        ("reach", REACH),
        ("if_taken", "i8"),  # the cards in reach if the deck card is taken
        ("failed", "i8"),  # the priorities of the rules that failed on a condition which no deal changes
        ("on_offer", "i8"),  # the priorities of the rules whose kind of move is on offer
        ("offered", "i8", m.OFFERED_ACTIONS),  # the cards that each kind of move offers
        # Whether each part is up to date.
        ("has_reach", "?"),
        ("has_if_taken", "?"),
        ("has_prospects", "?"),
    ],
    align=True,
)
Cache = Record
room_for_a_cache = stack_room(_CACHE)

_CONDITIONS = len(LANGUAGE.conditions)
_MEASURES = len(LANGUAGE.measures)
_LASTING = len(LASTING)  # The conditions that no deal changes come first.


@inlined
def cleared(cache: Cache) -> Cache:
    cache.has_reach = cache.has_if_taken = cache.has_prospects = False
    cache.failed = 0
    return cache


@inlined
def clear_before_dealing(state: State, cache: Cache) -> None:
    """A deal or a flip moves no card, so most of the cache still holds.

    The prospects change only if the deal shows new cards, or the flip begins the last pass.
    """
    cache.has_reach = cache.has_if_taken = False
    cache.has_prospects &= (state.pass_number > 1) & (state.pass_number + 1 != state.passes)


@outlined
def _fill_in_reach(state: State, cache: Cache) -> None:
    fill_in_reach(state, cache.reach, cache.has_prospects)
    cache.has_reach = cache.has_prospects = True


@inlined
def _cached_reach(state: State, cache: Cache) -> Reach:
    if not cache.has_reach:
        _fill_in_reach(state, cache)
    return cache.reach


@outlined
def _fill_in_if_taken(state: State, cache: Cache) -> None:
    cache.if_taken = showing_if_taken(state, _cached_reach(state, cache))
    cache.has_if_taken = True


@inlined
def _cached_if_taken(state: State, cache: Cache) -> int:
    if not cache.has_if_taken:
        _fill_in_if_taken(state, cache)
    return cache.if_taken


# A condition on a card may set bits that are no card's. One on the table is met by all cards or none: -1 or 0.
AS_CARDS = {OF_A_CARD: inlined(lambda cards: cards & ALL_CARDS), OF_THE_TABLE: inlined(lambda holds: -int(holds))}
_FROM_THE_CACHE = {"reach": _cached_reach, "if_taken": _cached_if_taken}
_cards_by_term = term_switch(LANGUAGE.conditions, ["state", "cache"], _FROM_THE_CACHE, AS_CARDS)
_measure_of = term_switch(LANGUAGE.measures, ["state", "card"])


@inlined
def _subject(state: State, action: int, cards: int) -> int:
    """The cards that conditions are about. For a deal or a flip, that is the deck card, or else NO_CARD."""
    return (state.waste_card or only(NO_CARD)) if m.DEAL <= action <= m.FLIP else cards


def value_of_one(term: Term) -> Callable[[State, int], int]:
    is_a_measure = term.about == MEASURE
    switch = term_switch([term], ["state", "cache", "card"], _FROM_THE_CACHE, AS_CARDS)

    @inlined
    def value(state: State, move: int) -> int:
        subject = _subject(state, m.action_in(move), only(move))
        answer = switch(0, state, cleared(room_for_a_cache()), lowest(subject))
        return answer if is_a_measure else answer & subject

    return value


@inlined
def _note_the_offers(action: int, state: State, plan: Record, cache: Cache) -> bool:
    cards = m.offered(state, action)
    cache.offered[action] = _subject(state, action, cards)
    cache.on_offer |= plan.on_offer[action, int(cards != 0)]
    return False


_note_all_offers = unrolled(_note_the_offers, [(action,) for action in range(m.OFFERED_ACTIONS)])


@inlined
def rules_on_offer(state: State, plan: Record, cache: Cache) -> int:
    """The priorities of the rules whose kind of move is on offer, less those that are known to fail."""
    cache.on_offer = 0
    _note_all_offers(state, plan, cache)
    return cache.on_offer & ~(cache.failed & plan.table_rules_before_dealing)


@outlined
def accepted_destination(state: State, plan: Record, priority: int, move: int) -> int:
    """The move, to the first column for which a user's rule accepts it. NO_MOVE if it accepts none."""
    tried, columns = move, m.other_columns(state, move)
    while not own_rule_accepts(plan, priority, state, tried):
        if not columns:
            return NO_MOVE
        tried = m.to_column(move, lowest(columns))
        columns = without_lowest(columns)
    return tried


@inlined
def cards_for_own_rule(state: State, plan: Record, priority: int) -> int:
    action, accepted = plan.action[priority], 0
    for card in each(m.offered(state, action)):
        if accepted_destination(state, plan, priority, m.move_of(action, card)) != NO_MOVE:
            accepted |= only(card)
    return accepted


@inlined
def _cards_for_sentence(state: State, plan: Record, cache: Cache, priority: int) -> int:
    """The cards that meet a sentence's conditions. For a deal or a flip, 1 stands for yes."""
    packed = plan.packed[priority]
    action = packed & 15
    cards = cache.offered[action]
    while packed >> 8:
        packed >>= 8
        term = (packed & TERM) - 1
        flipping = -int(packed & NEGATED != 0)  # -1 has every bit set, so XOR with it gives the other cards.
        cards &= _cards_by_term(term, state, cache) ^ flipping
        if not cards:
            cache.failed |= int(term < _LASTING) << priority
            return 0
    return 1 if action >= m.DEAL else cards


@outlined
def _cards_for_rule(state: State, plan: Record, cache: Cache, priority: int) -> int:
    if plan.own_priorities & only(priority):
        return cards_for_own_rule(state, plan, priority)
    return _cards_for_sentence(state, plan, cache, priority)


@inlined
def _preferred(state: State, cards: int, term: int, is_highest: int) -> int:
    preferred, best = 0, -m.WIN
    for card in each(cards):
        value = _measure_of(term - _CONDITIONS, state, card) * (1 if is_highest else -1)
        if value >= best:
            preferred, best = only(card) | (preferred if value == best else 0), value
    return preferred


@outlined
def _narrowed(state: State, plan: Record, cache: Cache, priority: int) -> int:
    """Those of a rule's cards that no prohibition holds back, and that its measures prefer."""
    cards = _cards_for_rule(state, plan, cache, priority)
    prohibitions = plan.prohibitions[plan.action[priority]]
    while cards and prohibitions:
        cards &= ~_cards_for_rule(state, plan, cache, lowest(prohibitions) & 63)
        prohibitions = without_lowest(prohibitions)
    for place in range(MOST_RANKINGS):
        if plan.rankings[priority, place, 0] != NO_RANKING:
            cards = _preferred(state, cards, plan.rankings[priority, place, 0], plan.rankings[priority, place, 1])
    return cards


@outlined
def first_rule(state: State, plan: Record, cache: Cache, priorities: int) -> tuple[int, int]:
    """The first of these priorities whose rule has a move, and its cards. Call `rules_on_offer` first."""
    priorities &= ~plan.ruled_out[0, int(deck.deck_card(state))]
    priorities &= ~plan.ruled_out[1, int(deck.moved(state))]
    priorities &= ~plan.ruled_out[2, int(deck.first_pass(state))]
    for priority in each(priorities):
        if (plan.own_priorities | plan.narrowed) & only(priority):
            cards = _narrowed(state, plan, cache, priority)
        else:  # Most rules have only conditions, and are worth a copy of that code here.
            cards = _cards_for_sentence(state, plan, cache, priority)
        if cards:
            return priority, cards
    return UNUSED, 0


@inlined
def deciding_rule(state: State, plan: Record, cache: Cache, priorities: int) -> tuple[int, int]:
    """A rule that makes the same move as `first_rule`, found with fewer questions.

    A list often deals in any case. So the rules that deal under slow conditions are skipped at first, and are asked
    only if the rule that is found does something else.
    """
    skipped = priorities & plan.conditional_deals
    priority, cards = first_rule(state, plan, cache, priorities & ~skipped)
    skipped &= only(priority) - 1
    if skipped and plan.action[priority] != m.DEAL:
        earlier, deals = first_rule(state, plan, cache, skipped)
        return (earlier, deals) if deals else (priority, cards)
    return priority, cards


@inlined
def _note_a_condition(term: int, state: State, cache: Cache, meeting: np.ndarray) -> bool:
    meeting[term] = _cards_by_term(term, state, cache)
    return False


_note_all_conditions = unrolled(_note_a_condition, [(term,) for term in range(_CONDITIONS)])


@outlined
def facts(state: State, moves: Moves, values: np.ndarray) -> None:
    """Fill in a row for each move: whether it meets each condition, and then its measures."""
    meeting = on_the_stack()
    _note_all_conditions(state, cleared(room_for_a_cache()), meeting)
    for row, move in enumerate(moves):
        card = only(NO_CARD) if m.action_in(move) == m.TURN else _subject(state, m.action_in(move), only(move))
        for term in range(_CONDITIONS):
            values[row, term] = meeting[term] & card != 0
        for term in range(_MEASURES):
            values[row, _CONDITIONS + term] = _measure_of(term, state, lowest(card))
