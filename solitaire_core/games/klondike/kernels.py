"""Klondike's kernels: playing by a list of rules, and the moves that look-ahead and tables need."""

import numpy as np

from solitaire_core.engine.bits import count, highest, lowest, mix, only, without_lowest
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.cards import KINGS, NO_CARD, next_in_suit, rank_of
from solitaire_core.engine.compiling import Record, inlined, outlined
from solitaire_core.engine.deals import shuffle_in
from solitaire_core.engine.edits import ListEngine, RuleKernels
from solitaire_core.engine.generating import unrolled
from solitaire_core.engine.loops import NO_MOVE, Kernels, State, choice_of
from solitaire_core.games.klondike import matching, turnbull
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.conditions.columns import face_down, safe
from solitaire_core.games.klondike.conditions.memory import unseen

_PLAIN_DEAL = 16  # the rule's number


@inlined
def _break_tie(state: State, action: int, cards: int) -> int:
    """A run over the most face-down cards wins a tie; then the leftmost column; then the card nearest the head."""
    if action == m.TURN or not without_lowest(cards):
        return lowest(cards)
    best = 1 << 30
    for card in each(cards):
        column = m.column_of(state, card)
        depth = state.hidden[column] if action == m.RUN else 0
        best = min(best, (7 - depth) << 16 | column << 12 | (15 - rank_of(card)) << 8 | card)
    return best & 63


@inlined
def _move(state: State, plan: Record, priority: int, cards: int) -> int:
    action = plan.action[priority]
    move = m.move_of(action, _break_tie(state, action, cards))
    if plan.own_priorities & only(priority) and m.other_columns(state, move):
        return max(matching.accepted_destination(state, plan, priority, move), move)
    return move


@outlined
def _make_own_rules_move(state: State, deal: np.ndarray, plan: Record, priority: int, cards: int) -> None:
    m.make(state, deal, _move(state, plan, priority, cards))


@outlined
def _choose(state: State, plan: Record, quickly: bool) -> int:
    cache = matching.cleared(matching.room_for_a_cache())
    priorities = matching.rules_on_offer(state, plan, cache)
    if quickly:
        priority, cards = matching.deciding_rule(state, plan, cache, priorities)
    else:
        priority, cards = matching.first_rule(state, plan, cache, priorities)
    return choice_of(priority, _move(state, plan, priority, cards)) if cards else NO_MOVE


@inlined
def choose(state: State, plan: Record) -> int:
    return _choose(state, plan, False)


@inlined
def choose_quickly(state: State, plan: Record) -> int:
    return _choose(state, plan, True)


@inlined
def rule_moves(state: State, plan: Record, priorities: int, moves: np.ndarray) -> int:
    if not priorities:
        return 0
    cache, having = matching.cleared(matching.room_for_a_cache()), 0
    priorities &= matching.rules_on_offer(state, plan, cache)
    while priorities:
        priority, cards = matching.first_rule(state, plan, cache, priorities)
        if not cards:
            break
        moves[priority] = _move(state, plan, priority, cards)
        having |= only(priority)
        priorities &= -2 << priority
    return having


@inlined
def parts_of(state: State, move: int) -> tuple[int, int, int, int]:
    action = m.action_in(move)
    if action == m.TURN:
        return action, NO_CARD, move & 7, -1
    card = highest(state.waste_card | 1) if action in (m.DEAL, m.FLIP) else move & 63
    source = m.column_of(state, card) if only(card) & state.face_up else -1
    return action, card, source, m.target_of(state, move)


@inlined
def passes(state: State) -> int:
    return state.pass_number


@inlined
def _offers_a_table_move(state: State) -> bool:
    cards = m.offered(state, m.TABLE_UP) | m.offered(state, m.RUN) | m.offered(state, m.SPLIT)
    return cards | m.offered(state, m.DOWN_FOR_RUN) | m.offered(state, m.TURN) != 0


@inlined
def _deal_until_a_move(state: State, deal: np.ndarray, stops: int) -> None:
    """Deal past the cards that offer no move, and are not among the `stops`."""
    stops |= state.playable | next_in_suit(state.tops & state.playable)
    stops |= m.fitting(state) | m.fitting_after_bringing_down(state)
    m.deal_cards(state, deal)
    while (state.stock != 0) & (state.waste_card & stops == 0):
        m.deal_cards(state, deal)


@inlined
def _perform_if_it_is(kind: int, state: State, deal: np.ndarray, action: int, cards: int) -> bool:
    if action == kind:
        m.perform(state, deal, kind, _break_tie(state, kind, cards))
    return action == kind


# One branch for each action but a deal, so that the compiler can jump from a rule straight to its move.
_perform = unrolled(_perform_if_it_is, [(kind,) for kind in range(m.OFFERED_ACTIONS) if kind != m.DEAL])


@inlined
def _is_as_good_as_won(state: State, plan: Record) -> bool:
    """With every card face up in a run, the lowest one is always free."""
    return (state.stock | state.waste | state.on_hidden | state.unturned) == 0 and plan.plays_all_up


@inlined
def _stops_for_a_king(state: State) -> int:
    """Turnbull's rules for table cards ask whether a King is waiting. If one could move, a change stops the dealing."""
    stops = -1 if state.waste_card & KINGS else KINGS
    return stops if m.offered(state, m.RUN) | m.offered(state, m.TABLE_UP) else 0


@inlined
def _play_turnbulls_out(state: State, deal: np.ndarray, plan: Record, in_his_order: bool) -> int:
    plain_deal = _PLAIN_DEAL - 1 if in_his_order else plan.priority[_PLAIN_DEAL]
    has_own_table_rule = not in_his_order and plan.has_own_table_rule
    while not _is_as_good_as_won(state, plan):
        priority, action, cards = turnbull.first_rule(state, plan, in_his_order)
        if not cards:
            return m.score(state)
        if not in_his_order and action == turnbull.BY_OWN_RULE:
            _make_own_rules_move(state, deal, plan, priority, cards)
        elif action != m.DEAL:
            _perform(state, deal, action, cards)
        elif priority != plain_deal or (has_own_table_rule and _offers_a_table_move(state)):
            m.deal_cards(state, deal)
        else:
            _deal_until_a_move(state, deal, _stops_for_a_king(state))
    return m.WIN


@outlined
def play_sentences_out(state: State, deal: np.ndarray, plan: Record) -> int:
    cache = matching.cleared(matching.room_for_a_cache())
    while not _is_as_good_as_won(state, plan):
        priorities = matching.rules_on_offer(state, plan, cache)
        priority, cards = matching.deciding_rule(state, plan, cache, priorities)
        if not cards:
            return m.score(state)
        action = plan.action[priority]
        if action < m.DEAL:
            if plan.own_priorities & only(priority):
                _make_own_rules_move(state, deal, plan, priority, cards)
            else:
                _perform(state, deal, action, cards)
            if state.unturned and plan.turns_first:
                m.perform(state, deal, m.TURN, lowest(state.unturned))
            matching.cleared(cache)
            continue
        matching.clear_before_dealing(state, cache)
        if action == m.FLIP:
            m.flip(state)
        elif plan.always_deals and not priorities & plan.table_rules_before_dealing & ~cache.failed:
            _deal_until_a_move(state, deal, 0)
        else:
            m.deal_cards(state, deal)
    return m.WIN


@inlined
def play_out(state: State, deal: np.ndarray, plan: Record) -> int:
    """The score that `choose` and `make` would reach, by short cuts."""
    if plan.is_in_his_order:  # As a constant, this makes a copy of the loop that looks up no priority.
        return _play_turnbulls_out(state, deal, plan, True)
    if plan.is_turnbulls:
        return _play_turnbulls_out(state, deal, plan, False)
    return play_sentences_out(state, deal, plan)


@outlined
def play_any_list_out(state: State, deal: np.ndarray, plan: Record) -> int:
    """For the loops that try changes to a list. They have no use for the copy that plays only his own order."""
    if plan.is_turnbulls:
        return _play_turnbulls_out(state, deal, plan, False)
    return play_sentences_out(state, deal, plan)


@inlined
def list_moves(state: State, plan: Record, moves: np.ndarray) -> int:
    size = 0
    for action in range(m.OFFERED_ACTIONS):
        for card in each(m.offered(state, action)):
            moves[size] = m.move_of(action, card)
            size += 1
    return size


@inlined
def _add_each_way(state: State, move: int, moves: np.ndarray, size: int) -> int:
    moves[size] = move
    for column in each(m.other_columns(state, move)):
        size += 1
        moves[size] = m.to_column(move, column)
    return size + 1


@inlined
def every_move(state: State, plan: Record, moves: np.ndarray) -> int:
    size = 0
    for action in range(m.OFFERED_ACTIONS):
        for card in each(m.offered(state, action)):
            move = m.move_of(action, card)
            size = _add_each_way(state, move, moves, size)
            if action in (m.DOWN_FOR_DECK, m.DOWN_FOR_RUN) and count(m.helpers_for(state, card)) == 2:
                size = _add_each_way(state, move | m.OTHER_HELPER, moves, size)
    return size


@inlined
def legal_moves(state: State, plan: Record, moves: np.ndarray) -> int:
    size = 0
    for action in m.SINGLE_ACTIONS:
        for card in each(m.allowed(state, action)):
            size = _add_each_way(state, m.move_of(action, card), moves, size)
    return size


@inlined
def candidates(state: State, plan: Record, previous: int, moves: np.ndarray) -> int:
    """Every move on offer, unless one of them can do no harm."""
    if state.unturned:
        moves[0] = m.move_of(m.TURN, lowest(state.unturned))
        return 1
    harmless = m.offered(state, m.TABLE_UP) & safe(state)
    if harmless:
        moves[0] = m.move_of(m.TABLE_UP, lowest(harmless))
        return 1
    deck_moves = m.offered(state, m.DECK_UP) | m.offered(state, m.DECK_DOWN) | m.offered(state, m.DOWN_FOR_DECK)
    if m.action_in(previous) >= m.DEAL and state.stock and not deck_moves | m.offered(state, m.UP_THEN_DECK):
        moves[0] = m.move_of(m.DEAL, 0)  # the table's moves were weighed before the last deal
        return 1
    return list_moves(state, plan, moves)


@inlined
def guess_unseen(state: State, key: int, deal: np.ndarray) -> int:
    spare = deal[64:]
    guessed = shuffle_in(unseen(state), key, spare)
    used = 0
    for column in range(m.COLUMNS):
        for row in range(state.hidden[column]):
            deal[m.place_in_deal(column, row)], used = spare[used], used + 1
    for slot in range(m.DECK_CARDS):
        card = state.deck[slot]
        if card == NO_CARD and only(slot) & (state.stock | state.waste):
            card, used = spare[used], used + 1
            state.deck[slot] = card if only(slot) & state.waste else NO_CARD  # a typed position may forget some
        deal[m.TABLE_CARDS + slot] = card
    return guessed


@inlined
def reward(state: State, score: int) -> float:
    if score == m.WIN:
        return 1.0
    return 0.01 * (21 - face_down(state)) + 0.003 * (m.DECK_CARDS - count(state.stock | state.waste))


@inlined
def random_key(state: State) -> int:
    return mix(mix(mix(state.tops) + state.face_up) + state.dealt) + (state.pass_number << 32 | state.waste)


_RULE_KERNELS = RuleKernels(choose_quickly, rule_moves, play_any_list_out, matching.facts, parts_of, passes)
_KERNELS = Kernels(
    m.start, choose, m.make, play_out, m.score, m.is_legal, legal_moves, list_moves, every_move, candidates,
    guess_unseen, reward, random_key,
)  # fmt: skip
ENGINE = ListEngine("Klondike", m.STATE, _KERNELS, _RULE_KERNELS, matching.value_of_one)
