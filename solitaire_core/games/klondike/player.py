"""Playing Klondike by an order of rules."""

from collections.abc import Sequence
from textwrap import indent

import numpy as np

from solitaire_core.engine.bits import count, lowest, only, without_lowest
from solitaire_core.engine.cards import ALL_CARDS, KINGS, NO_CARD, next_in_suit, rank_of
from solitaire_core.engine.choices import NO_MOVE, choice_of
from solitaire_core.engine.compiling import Record, generated, inlined
from solitaire_core.engine.deals import shuffle_in
from solitaire_core.engine.loops import Engine, Kernels
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table
from solitaire_core.games.klondike.rules import finer, memory, turnbull
from solitaire_core.games.klondike.rules.finer import safe
from solitaire_core.strategies.plans import MOST_RULES, new_plan, order_fields, own_rule_accepts
from solitaire_core.strategies.rulebook import Rule, rules_in

TURNBULLS, FINER = rules_in(turnbull), rules_in(finer, memory)
BOOK = TURNBULLS + FINER
UNUSED = MOST_RULES  # the position of a rule that the order leaves out

PLAN = np.dtype(
    [
        ("draw", "i8"),
        ("passes", "i8"),
        ("position", "i8", len(BOOK) + 1),  # by rule number
        ("decisive", "u1", len(TURNBULLS) + 1),  # by rule number: none with a higher number ranks before it
        ("first_finer", "i8", m.OFFERED_ACTIONS),  # by action, the first position of a finer rule
        ("has_finer", "?"),
        ("watchful_until", "i8"),  # the last pass in which dealing can change a table rule's answer
        ("plays_all_up", "?"),  # it plays any playable table card sooner or later
        *order_fields(m.STATE),
    ],
    align=True,
)
_PLAIN_DEAL = turnbull.deal.number
_ALL_UP = {turnbull.table_ace_up, turnbull.table_up, turnbull.lone_card_up}
_FINER_NUMBERS = {rule.number for rule in FINER}
_EVERY_PASS = 2**62
_NEEDS = {
    "turns a card": {m.TURN},
    "deals to an empty waste": {m.DEAL},
    "moves a deck card": {m.DECK_UP, m.DECK_DOWN, m.UP_THEN_DECK, m.DOWN_FOR_DECK},
    "plays table cards up": {m.TABLE_UP, m.SPLIT, m.UP_THEN_DECK},
}
_DEALS_OVER_A_CARD = (turnbull.deal, memory.deal_to_keep_reach, memory.deal_to_keep_more, memory.deal_to_later_card)
_NOT_ENOUGH = {rule.number for rule in (turnbull.table_ace_up, *_DEALS_OVER_A_CARD)}


def build_plan(order: Sequence[Rule], draw: int, passes: int) -> Record:
    plan = new_plan(PLAN, order)
    plan["draw"], plan["passes"] = draw, passes
    plan["position"] = plan["first_finer"] = UNUSED
    for position, rule in reversed(list(enumerate(order))):
        plan["position"][rule.number or 0] = position
        if rule.number in _FINER_NUMBERS:
            plan["first_finer"][rule.action], plan["has_finer"] = position, True
    positions = plan["position"][: len(TURNBULLS) + 1]
    plan["decisive"] = positions == np.minimum.accumulate(positions[::-1])[::-1]
    table_rules = [rule for rule in order if rule.action in m.TABLE_ACTIONS]
    if any(rule.reads_deck for rule in table_rules):
        plan["watchful_until"] = _EVERY_PASS
    elif any(rule.remembers for rule in table_rules):
        plan["watchful_until"] = 1
    plan["plays_all_up"] = set(order) >= _ALL_UP
    return plan


def flaw(order: Sequence[Rule]) -> str:
    """Why a list can never finish a game, if that is so."""
    useful = {rule.action for rule in order if rule.number not in _NOT_ENOUGH}
    lacking = [need for need, actions in _NEEDS.items() if not useful & actions]
    return f"This list cannot finish a game: no rule in it {', or '.join(lacking)}." if lacking else ""


@inlined
def _wanted_by_own_rule(table: Table, plan: Record, position: int) -> int:
    action, wanted = plan.action[position], 0
    cards = m.offered(table, action)
    while cards:
        if own_rule_accepts(plan, position, table, m.move_of(action, lowest(cards))):
            wanted |= only(lowest(cards))
        cards = without_lowest(cards)
    return wanted


@inlined
def _break_tie(table: Table, action: int, cards: int) -> int:
    """For a run, the most face-down cards; then the leftmost column; then the card nearest the head."""
    if action == m.TURN or not without_lowest(cards):
        return lowest(cards)
    best = 1 << 30
    while cards:
        card = lowest(cards)
        column = m.column_of(table, card)
        depth = table.hidden[column] if action == m.RUN else 0
        best = min(best, (7 - depth) << 16 | column << 12 | (15 - rank_of(card)) << 8 | card)
        cards = without_lowest(cards)
    return best & 63


@inlined
def _first_own_rule(table: Table, plan: Record) -> tuple[int, int]:
    positions = plan.own_positions
    while positions:
        cards = _wanted_by_own_rule(table, plan, lowest(positions))
        if cards:
            return lowest(positions), cards
        positions = without_lowest(positions)
    return UNUSED, 0


def _ask(rule: Rule, depth: int) -> str:
    """Source that asks one rule, unless a rule that ranks before it already has a move."""
    source = f"""
if plan.position[{rule.number}] < position:
    wanted = {rule.name}(table, offered(table, {rule.action}))
    if wanted:
        position, cards = plan.position[{rule.number}], wanted"""
    if rule in TURNBULLS:
        source += f"\n        if plan.decisive[{rule.number}]: return position, {rule.action}, cards"
    return indent(source, "    " * depth)


def _first_rule_source() -> str:
    """A function that gives the first rule with a move: its position, its action and the cards it wants."""
    source = "def first_rule(table, plan):\n    position, cards = first_own_rule(table, plan)"
    source += "\n    if plan.has_finer:"
    for action in sorted({rule.action for rule in FINER}):
        source += f"\n        if plan.first_finer[{action}] < position and offered(table, {action}):"
        source += "".join(_ask(rule, 3) for rule in FINER if rule.action == action)
    source += "".join(_ask(rule, 1) for rule in TURNBULLS)
    return source + "\n    return position, plan.action[position & 63], cards"


_first_rule = generated(
    "first_rule",
    _first_rule_source(),
    {"offered": m.offered, "first_own_rule": _first_own_rule} | {rule.name: rule.test for rule in BOOK},
)


@inlined
def choose(table: Table, plan: Record) -> int:
    position, action, cards = _first_rule(table, plan)
    return choice_of(position, m.move_of(action, _break_tie(table, action, cards))) if cards else NO_MOVE


@inlined
def _must_watch(table: Table, plan: Record) -> bool:
    """Whether any deal might lead a rule to take a table move that it has so far refused."""
    if table.pass_number > plan.watchful_until:
        return False
    cards = m.offered(table, m.TABLE_UP) | m.offered(table, m.RUN) | m.offered(table, m.SPLIT)
    return cards | m.offered(table, m.DOWN_FOR_RUN) | m.offered(table, m.TURN) != 0


@inlined
def _deal_until_something_changes(table: Table, deal: np.ndarray) -> None:
    """Deal past the cards that offer no move and leave no King waiting."""
    stops = table.playable | next_in_suit(table.tops & table.playable) | KINGS
    stops |= m.fitting(table) | m.fitting_after_bringing_down(table)
    stops = -1 if table.waste_card & KINGS else stops
    m.deal_cards(table, deal)
    while (table.stock != 0) & (table.waste_card & stops == 0):
        m.deal_cards(table, deal)


# One branch for each action, so that the compiler can jump from a rule straight to its move.
_perform = generated(
    "perform_first",
    "def perform_first(table, deal, action, cards):"
    + "".join(
        f"\n    if action == {action}: return perform(table, deal, {action}, break_tie(table, {action}, cards))"
        for action in range(m.OFFERED_ACTIONS)
    ),
    {"perform": m.perform, "break_tie": _break_tie},
)


@inlined
def play_out(table: Table, deal: np.ndarray, plan: Record) -> int:
    """The score that `choose` and `make` would reach, by two short cuts."""
    while True:
        if (table.stock | table.waste | table.on_hidden | table.unturned) == 0 and plan.plays_all_up:
            return m.WIN  # every card is face up in a run, so the lowest one is always free
        position, action, cards = _first_rule(table, plan)
        if not cards:
            return m.score(table)
        if action != m.DEAL:
            _perform(table, deal, action, cards)
        elif position != plan.position[_PLAIN_DEAL] or _must_watch(table, plan):
            m.deal_cards(table, deal)
        else:
            _deal_until_something_changes(table, deal)


@inlined
def list_moves(table: Table, plan: Record, moves: np.ndarray) -> int:
    size = 0
    for action in range(m.OFFERED_ACTIONS):
        cards = m.offered(table, action)
        while cards:
            moves[size] = m.move_of(action, lowest(cards))
            cards, size = without_lowest(cards), size + 1
    return size


@inlined
def candidates(table: Table, plan: Record, previous: int, moves: np.ndarray) -> int:
    """Every move on offer, unless one of them can do no harm."""
    if table.unturned:
        moves[0] = m.move_of(m.TURN, lowest(table.unturned))
        return 1
    harmless = m.offered(table, m.TABLE_UP) & safe(table)
    if harmless:
        moves[0] = m.move_of(m.TABLE_UP, lowest(harmless))
        return 1
    deck_moves = m.offered(table, m.DECK_UP) | m.offered(table, m.DECK_DOWN) | m.offered(table, m.DOWN_FOR_DECK)
    if previous >> 8 >= m.DEAL and table.stock and not deck_moves | m.offered(table, m.UP_THEN_DECK):
        moves[0] = m.move_of(m.DEAL, 0)  # the table's moves were weighed before the last deal
        return 1
    return list_moves(table, plan, moves)


@inlined
def imagine(table: Table, key: int, deal: np.ndarray) -> int:
    spare = deal[64:]
    unseen = shuffle_in(ALL_CARDS & ~(table.face_up | table.dealt | m.on_foundations(table)), key, spare)
    used = 0
    for column in range(m.COLUMNS):
        for row in range(table.hidden[column]):
            deal[m.place_in_deal(column, row)], used = spare[used], used + 1
    for slot in range(m.DECK_CARDS):
        card = table.deck[slot]
        if card == NO_CARD and only(slot) & (table.stock | table.waste):
            card, used = spare[used], used + 1
            table.deck[slot] = card if only(slot) & table.waste else NO_CARD  # a typed position may forget some
        deal[m.TABLE_CARDS + slot] = card
    return unseen


@inlined
def worth(table: Table, score: int) -> float:
    if score == m.WIN:
        return 1.0
    hidden = 0
    for column in range(m.COLUMNS):
        hidden += table.hidden[column]
    return 0.01 * (21 - hidden) + 0.003 * (m.DECK_CARDS - count(table.stock | table.waste))


ENGINE = Engine(
    "Klondike",
    m.STATE,
    Kernels(m.start, choose, m.make, play_out, m.score, m.is_legal, list_moves, candidates, imagine, worth),
)
