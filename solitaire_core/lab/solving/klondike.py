"""Solving Klondike with all cards known, by depth-first search.

It counts free cards as `counting` does, so a position is just the foundations, how many of each column's dealt cards
are still in place, the deck's slots, and how far the deck is dealt. Reaching a deck card is one move.
"""

from functools import partial

import numpy as np

from solitaire_core.engine.bits import copy_record, count, highest, lowest, mix, only
from solitaire_core.engine.card_sets import each
from solitaire_core.engine.cards import ACES, ALL_CARDS, KING, KINGS, previous_in_suit, twins
from solitaire_core.engine.compiling import Record, inlined, kernel
from solitaire_core.engine.loops import State
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.counting import cards_of_use, fitting_cards, free_cards, safe_cards
from solitaire_core.lab.solving import klondike_lines as lines
from solitaire_core.lab.solving.solver import Solution

# The kinds of move, in the order in which they are tried.
UNCOVER, UP_TO_UNCOVER, DECK_DOWN_FOR_RUN, DECK_UP, TABLE_UP, DECK_DOWN, BRING_DOWN = range(7)
KINDS = 7
_GOING_UP = (DECK_UP, TABLE_UP, UP_TO_UNCOVER)

DEAL = np.dtype(
    [
        ("draw", "i8"),
        ("limited", "?"),
        ("deck", "i1", 32),  # The deck's cards, by slot.
        ("place", "i1", 64),  # by card: its slot, or the column that it was dealt to
        ("dealt_on", "i1", 64),  # by card: the face-down card under it
        ("depth", "i1", 64),  # by card: the face-down cards under it
    ],
    align=True,
)
NODE = np.dtype(
    [
        ("playable", "i8"),
        ("face_up", "i8"),
        ("in_place", "i8"),  # face-up cards still where they were dealt, but for Kings on the floor
        ("gone", "i8"),  # for each column, a count of the cards that have left it
        ("waste", "i8"),
        ("stock", "i8"),
        ("flips", "i8"),  # The flips that are still allowed.
        ("this_pass", "i8"),  # the deck cards in reach without a flip
        ("kind", "i8"),  # The kind of the move that is being tried.
        ("card", "i8"),  # The card of that move.
        ("untried", "i8", KINDS),
    ],
    align=True,
)
_EVERY = (0, 0x1FFFFFF, 0x1555555, 0x1249249)  # By draw: the set of its multiples, up to the size of the deck.
_COUNT_BITS = (0, 1, 3, 5, 8, 11, 14)  # where each column's count starts in `gone`


@inlined
def _list_moves(node: Record, deal: Record, thorough: bool) -> None:
    free = free_cards(node)
    safe = safe_cards(node)
    fitting = fitting_cards(node)
    going_up = node.face_up & node.playable & free
    for kind in range(KINDS):
        node.untried[kind] = 0
    if going_up & safe:
        node.untried[TABLE_UP] = only(lowest(going_up & safe))
        return
    node.this_pass = m.showing(deal.deck, node.stock, deal.draw) | only(deal.deck[highest(node.waste) & 31]) & ALL_CARDS
    flipped = node.waste | node.stock if node.flips and node.waste else 0
    reach = node.this_pass | m.showing(deal.deck, flipped, deal.draw)
    # At draw 1 with no limit, every deck card is always in reach, so taking one changes nothing for the others.
    loose_deck = reach if deal.draw == 1 and not deal.limited else 0
    if loose_deck & node.playable & safe:
        node.untried[DECK_UP] = only(lowest(reach & node.playable & safe))
        return
    node.untried[UNCOVER] = node.in_place & fitting
    node.untried[UP_TO_UNCOVER] = going_up & node.in_place
    node.untried[TABLE_UP] = going_up & ~node.in_place
    node.untried[DECK_UP] = reach & node.playable
    # A card on a foundation or in a loose deck can always come later, so it comes only on the way to another
    # move: to receive a card, or to take what covers its playable twin.
    wanted = m.receivers_of(node.in_place | reach & ~loose_deck) | twins(node.face_up & node.playable & ~free)
    of_use = cards_of_use(wanted, node.playable - ACES, loose_deck)
    down = reach & fitting & (of_use | ~loose_deck) & ~(node.playable & safe)  # a safe card would go straight up
    node.untried[DECK_DOWN_FOR_RUN] = down & m.receivers_of(node.in_place)
    node.untried[DECK_DOWN] = down & ~m.receivers_of(node.in_place)
    if thorough:
        node.untried[BRING_DOWN] = previous_in_suit(node.playable) & fitting & of_use & ~safe


@inlined
def _next_move(node: Record, deal: Record) -> bool:
    for kind in range(KINDS):
        cards = node.untried[kind]
        if cards:
            card = lowest(cards)
            for other in each(cards):  # the deepest column first, or the deck card that disturbs the deck least
                card = other if deal.depth[other & 63] > deal.depth[card & 63] else card
            node.kind, node.card = kind, card
            node.untried[kind] ^= only(card)
            return True
    return False


@inlined
def _take_from_deck(node: Record, deal: Record, card: int) -> None:
    slot = only(deal.place[card])
    slots = (node.waste | node.stock) ^ slot
    node.flips -= int(deal.limited and not node.this_pass & only(card))
    node.waste = slots & (slot - 1)
    if not deal.limited and (node.waste == slots or count(node.waste) % deal.draw == 0):
        node.waste = 0  # the same cards are in reach as after a flip, which costs nothing
    node.stock = slots ^ node.waste


@inlined
def _leave_place(node: Record, deal: Record, card: int) -> None:
    under = deal.dealt_on[card] & 63
    node.gone += only(_COUNT_BITS[deal.place[card]])
    node.in_place ^= only(card)
    node.face_up |= only(under) & ALL_CARDS
    node.in_place |= only(under) & (ALL_CARDS if deal.dealt_on[under] else ALL_CARDS & ~KINGS)


@inlined
def _make(node: Record, deal: Record, kind: int, card: int) -> None:
    if kind in (DECK_UP, DECK_DOWN, DECK_DOWN_FOR_RUN):
        _take_from_deck(node, deal, card)
    elif node.in_place & only(card):
        _leave_place(node, deal, card)
    if kind in _GOING_UP:
        node.playable += only(card)
        node.face_up &= ~only(card)
    else:
        node.playable -= only(card) if kind == BRING_DOWN else 0
        node.face_up |= only(card)


@inlined
def _is_new(node: Record, deal: Record, keys: np.ndarray, assets: np.ndarray) -> bool:
    """Record a position. It is new only if it has an asset, such as a flip, that it lacked whenever it was met before.

    With unlimited passes, all that matters of how far the deck is dealt is which of its places are in reach.
    """
    dealt = count(node.waste)
    size = count(node.waste | node.stock)
    key = (node.gone << 24 | node.waste | node.stock) << 5 | (dealt if deal.limited else 0)
    for lane in range(4):
        key = key << 4 | lowest(node.playable >> 16 * lane)
    place = mix(key) & len(keys) - 1
    while keys[place] != key and keys[place]:
        place = place + 1 & len(keys) - 1
    in_reach = (
        (_EVERY[deal.draw] << dealt >> 1 | _EVERY[deal.draw] >> 1) & only(size) - 1 | only(size) >> 1 | only(size)
    )
    its_assets = (2 << node.flips) - 1 if deal.limited else in_reach
    is_new = its_assets & ~assets[place] != 0
    keys[place], assets[place] = key, assets[place] | its_assets
    return is_new


@partial(kernel, title="the Klondike solver")
def search(
    path: np.ndarray, deal: Record, budget: int, thorough: bool, keys: np.ndarray, assets: np.ndarray, best: np.ndarray
) -> tuple[int, int, int, bool]:
    """Search from `path[0]`, and copy the path to the highest score into `best`.

    Return that score, the path's length, the nodes searched, and whether that was all of them. Unless `thorough`, no
    card comes back from a foundation.
    """
    depth, positions, score, length = 0, 1, count(path[0].playable - ACES), 0
    _is_new(path[0], deal, keys, assets)
    _list_moves(path[0], deal, thorough)
    while depth >= 0 and score < m.WIN:
        node = path[depth]
        if not _next_move(node, deal):
            depth -= 1
            continue
        if depth + 1 == len(path):
            return score, length, positions, False
        child = path[depth + 1]
        copy_record(child, node)
        _make(child, deal, node.kind, node.card & 63)
        if _is_new(child, deal, keys, assets):
            if positions == budget:
                return score, length, positions, False
            _list_moves(child, deal, thorough)
            depth += 1
            positions += 1
            if count(child.playable - ACES) > score:
                score, length = count(child.playable - ACES), depth
                for step in range(depth):
                    best[step] = m.move_of(lines.UP if path[step].kind in _GOING_UP else lines.DOWN, path[step].card)
    return score, length, positions, True


_LONGEST_PATH = 20_000
_FIRST_TABLE = 22_000_000  # The first table holds this many nodes, in 400 MB.
_FLIPS_ENOUGH = m.DECK_CARDS  # a flip is of use only if a card is taken after it
# Quick tries bring no card back from a foundation, so they can only find lines. A loose try plays an easier game,
# draw 1 with unlimited passes, so it can only bound the score. Most deals need just a small share of the budget.
QUICK, LOOSE, FULL = range(3)
_TRIES = ((QUICK, 1 / 1000), (FULL, 1 / 200), (LOOSE, 1 / 20), (QUICK, 1 / 20), (FULL, 1))
_make_on_the_table = kernel(m.make)


def _set_up(state: State, cards: np.ndarray) -> tuple[np.ndarray, Record]:
    path = np.zeros(_LONGEST_PATH, NODE)
    deal = np.zeros(1, DEAL)[0]
    flips = int(state["passes"] - state["pass_number"])
    deal["draw"], deal["limited"] = state["draw"], state["passes"] != m.UNLIMITED and flips <= _FLIPS_ENOUGH
    deck = cards[m.TABLE_CARDS :][: m.DECK_CARDS]
    deal["deck"][: m.DECK_CARDS] = deck
    deal["place"][deck] = range(len(deck))
    deal["depth"][deck] = range(len(deck))
    root = path[0]
    for field in ("playable", "face_up", "waste", "stock"):
        root[field] = state[field]
    root["flips"] = flips if deal["limited"] else 1
    for column in range(m.COLUMNS):
        pile = [int(cards[m.place_in_deal(column, row)]) for row in range(state["hidden"][column])]
        pile += [int(state["head"][column])] if state["top"][column] else []
        deal["place"][pile], deal["dealt_on"][pile[1:]], deal["depth"][pile] = column, pile[:-1], range(len(pile))
        if pile and (len(pile) > 1 or pile[0] % 16 != KING):
            root["in_place"] |= 1 << pile[-1]
    return path, deal


def turn_bared_cards(state: State, cards: np.ndarray) -> list[int]:
    """The search starts from a table with no card left to turn."""
    moves = [m.move_of(m.TURN, column) for column in range(m.COLUMNS) if state["unturned"] >> column & 1]
    for move in moves:
        _make_on_the_table(state, cards, move)
    return moves


def _search(path: np.ndarray, deal: Record, budget: int, thorough: bool) -> tuple[int, list[int], int, bool]:
    """A large budget gets its large table only once smaller ones have filled. Each try retraces the last."""
    allowed = min(budget, _FIRST_TABLE)
    best = np.empty(len(path), np.int64)
    while True:
        size = 1 << (allowed * 3 // 2 + 1).bit_length()
        keys = np.zeros(size, np.int64)
        assets = np.zeros(size, np.int32)
        score, length, positions, is_complete = search(path, deal, allowed, thorough, keys, assets, best)
        if is_complete or allowed == budget:
            return score, best[:length].tolist(), positions, is_complete
        allowed = min(4 * allowed, budget)


def solve(state: State, cards: np.ndarray, budget: int) -> Solution:
    turns = turn_bared_cards(state, cards)
    path, deal = _set_up(state, cards)
    loose = deal.copy()
    flips = int(path["flips"][0])
    may_take_back = bool(state["may_come_down"])
    loose["draw"], loose["limited"] = 1, False
    best, steps, bound, spent = 0, list[int](), m.WIN, 0
    for kind_of_try, share in _TRIES:
        allowed = min(int(share * budget), budget - spent)
        if not allowed or best == bound:
            continue
        rules, path["flips"][0] = (loose, 1) if kind_of_try == LOOSE else (deal, flips)
        thorough = may_take_back and kind_of_try != QUICK
        score, line, positions, is_complete = _search(path, rules, allowed, thorough)
        spent += positions
        if score > best and kind_of_try != LOOSE:
            best, steps = score, line
        if is_complete and thorough == may_take_back:
            bound = score
    won = True if best == m.WIN else False if bound < m.WIN else None
    return Solution(won, turns + lines.moves_of(state, cards, steps, best), spent, bound)
