"""A Klondike position as people see it: as piles to draw, as text, and its moves in words."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from solitaire_core.engine.cards import (
    ACES,
    CLUBS,
    DIAMONDS,
    HEARTS,
    SPADES,
    STANDARD_DECK,
    as_card,
    card_name,
    rank_of,
)
from solitaire_core.engine.compiling import Record, kernel
from solitaire_core.engine.loops import Deal, State
from solitaire_core.errors import InputError, counted
from solitaire_core.games import typed_positions as typed
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.typed_positions import UNKNOWN, UNSEEN
from solitaire_core.games.views import FACE_DOWN, FAN, GROUP_GAP, NONE_KNOWN, PITCH, ROW, DealtPile, Known, Pile

target_of = kernel(m.target_of)
_helper_in = kernel(m.helper_in)


def members(bits: int) -> list[int]:
    return [member for member in range(63) if int(bits) >> member & 1]


def run_of(state: State, column: int) -> list[int]:
    """A column's face-up cards, head first."""
    run, card = [], int(state["top"][column])
    while card:
        run.append(card)
        card = int(state["under"][card])
    return run[::-1]


def _waste(state: State) -> list[str]:
    cards = state["deck"].tolist()
    return [card_name(cards[slot]) if cards[slot] else FACE_DOWN for slot in members(state["waste"])]


def piles(state: State) -> list[Pile]:
    waste = _waste(state)
    fan = int(state["draw"])
    drawn = [
        Pile("stock", [FACE_DOWN] * len(members(state["stock"])), 0, 0, kinds=("deal", "flip")),
        Pile("waste", waste, PITCH, 0, dx=0.56, showing=fan),
    ]
    for place, suit in enumerate((CLUBS, DIAMONDS, HEARTS, SPADES), 1):
        cards = [card_name(card) for card in range(16 * suit + 1, members(state["playable"])[suit])]
        drawn.append(
            Pile(f"foundation {place}", cards, (place + 2) * PITCH + GROUP_GAP, 0, target=-1, group="foundations")
        )
    for column in range(m.COLUMNS):
        cards = [FACE_DOWN] * int(state["hidden"][column]) + [card_name(card) for card in run_of(state, column)]
        number = str(column + 1)
        x = column * (PITCH + GROUP_GAP / 6)
        drawn.append(Pile(f"column {number}", cards, x, ROW, dy=FAN, target=column, group="columns", number=number))
    return drawn


def _onto(state: State, move: int) -> str:
    column = int(target_of(state, move))
    top = int(state["top"][column])
    return f"onto {card_name(top)}" if top else f"into the space in column {column + 1}"


def narrate(before: State, move: int, after: State | None) -> tuple[str, list[str]]:
    action = m.action_in(move)
    card = move & 63
    if action == m.FLIP:
        return f"Flip the waste over for pass {before['pass_number'] + 1}", []
    if action == m.DEAL:
        dealt = [] if after is None else _waste(after)[len(_waste(before)) :]
        return " ".join(["Deal", *dealt]), dealt
    if action == m.TURN:
        turned = [] if after is None else [card_name(int(after["top"][card]))]
        return f"Turn {turned[0] if turned else 'the top card'} in column {card + 1}", turned

    name = card_name(card)
    column = next((column for column in range(m.COLUMNS) if card in run_of(before, column)), None)
    run = [card] if column is None else run_of(before, column)
    moved = [card_name(each) for each in run[run.index(card) :]]
    subject = f"{name} and the cards on it" if len(moved) > 1 else name
    source = "from the deck" if column is None else f"from column {column + 1}"
    if action in (m.DECK_UP, m.TABLE_UP):
        return f"Play {name} up {source}", moved
    if action == m.UP_THEN_DECK:
        return f"Play {name} up {source}, then {card_name(card + 1)} from the deck", [name, card_name(card + 1)]
    if action == m.SPLIT:
        aside = _onto(before, m.move_of(m.RUN, run[run.index(card) + 1]))
        return f"Move {moved[1]} {aside}, and play {name} up {source}", moved
    if action == m.BRING_DOWN:
        return f"Bring {name} down {_onto(before, move)}", moved
    if action in (m.DOWN_FOR_DECK, m.DOWN_FOR_RUN):
        helper = int(_helper_in(before, move))
        text = f"Bring {card_name(helper)} down {_onto(before, move)}, and move {subject} {source} onto it"
        return text, [card_name(helper), *moved]
    return f"Move {subject} {source} {_onto(before, move)}", moved


def why_lost(state: State) -> str:
    if state["stock"]:
        deck = "it has no rule that deals here"
    elif not state["waste"]:
        deck = "the deck is used up"
    elif state["pass_number"] == state["passes"]:
        deck = "the last pass is over"
    else:
        deck = "it has no rule that flips here" if state["moved"] else "a whole pass moved nothing"
    return f"The strategy has no move, and {deck}. Still face down: {counted(state['hidden'].sum(), 'cards')}."


_COLUMNS = {
    str(column + 1): DealtPile("columns", [m.place_in_deal(column, row) for row in range(column + 1)], column)
    for column in range(m.COLUMNS)
}
_STOCK = DealtPile("stock", list(range(m.TABLE_CARDS, 52)), m.DECK_CARDS, is_a_stock=True)
LAYOUT = _COLUMNS | {"stock": _STOCK}
_PILES = ("stock", "waste", "foundations", *_COLUMNS)


def _fits(card: int, under: int) -> bool:
    return rank_of(card) + 1 == rank_of(under) and as_card(card).red != as_card(under).red


def _faults(piles: dict[str, list[int]], face_up: list[list[int]]) -> Iterator[str]:
    if (deck_size := len(piles["stock"]) + len(piles["waste"])) > m.DECK_CARDS:
        yield f"The stock and the waste hold {deck_size}, and only {m.DECK_CARDS} are dealt."
    for column, cards in enumerate(face_up):
        hidden = cards.count(UNKNOWN)
        run = cards[hidden:]
        if hidden > column:
            yield f"Column {column + 1} has {hidden} face-down cards; it is dealt only {column}."
        if UNKNOWN in run or any(not _fits(over, under) for under, over in pairwise(run)):
            yield (
                f"Column {column + 1} must be face-down cards, then a run down in alternating colours. "
                "List it from its bottom card, and write a face-down one as <8S> or ??."
            )
    if piles["waste"][-1:] == [UNKNOWN]:
        yield "The waste's last card is the one showing, so it cannot be unknown."


def _lay_column(state: State, column: int, cards: list[int]) -> None:
    hidden = cards.count(UNKNOWN)
    run = cards[hidden:]
    state["hidden"][column] = hidden
    if not run:
        state["unturned" if hidden else "empty"] |= 1 << column
        return
    state["head"][column], state["top"][column] = run[0], run[-1]
    state["heads"] |= 1 << run[0]
    state["on_hidden"] |= 1 << run[0] if hidden else 0
    state["tops"] |= 1 << run[-1]
    state["face_up"] |= sum(1 << card for card in run)
    state["column"][run] = column
    for under, over in pairwise(run):
        state["under"][over], state["over"][under] = under, over


def _lay_deck(state: State, waste: list[int], stock: list[int]) -> None:
    deck = waste + stock
    state["deck"][: len(deck)] = deck
    state["dealt"] = sum(1 << card for card in deck if card != UNKNOWN)
    state["waste"] = (1 << len(waste)) - 1
    state["stock"] = (1 << len(deck)) - (1 << len(waste))
    state["waste_card"] = 1 << waste[-1] if waste else 0


def read_position(text: str, variant: Record) -> tuple[State, Known]:
    lines = typed.labelled_lines(text, (*_PILES, *typed.PASS_LABELS))
    typed.check_is_face_up(lines["waste"])
    tops = typed.named_cards_on(lines["foundations"], STANDARD_DECK)
    if len({card // 16 for card in tops}) < len(tops):
        raise InputError("The foundations line takes the top card of each foundation, one for a suit.")
    piles = {label: typed.cards_on(lines[label]) for label in _PILES}
    piles["foundations"] = [card for top in tops for card in range(top // 16 * 16 + 1, top + 1)]
    face_up = [typed.face_up_cards_on(lines[label]) for label in _COLUMNS]
    seen_in_stock = typed.face_up_cards_on(lines["stock"])
    typed.check_is_the_deck(piles, _faults(piles, face_up))

    state = np.zeros(1, m.STATE)[0]
    for setting in variant.dtype.names:
        state[setting] = variant[setting]
    limit = None if variant["passes"] == m.UNLIMITED else int(variant["passes"])
    # Flipping a deck that one deal turns whole shows nothing new. A deck that is whole and unseen is in pass 1.
    is_needed = len(piles["stock"] + piles["waste"]) > variant["draw"] and seen_in_stock != [UNKNOWN] * m.DECK_CARDS
    state["pass_number"], state["moved"], state["retrying"] = typed.read_the_pass(lines, limit, is_needed)
    state["playable"] = ACES + sum(1 << card for card in piles["foundations"])
    _lay_deck(state, piles["waste"], seen_in_stock)
    stock = enumerate(zip(piles["stock"], seen_in_stock, strict=True), m.TABLE_CARDS + len(piles["waste"]))
    known = {place: card for place, (card, seen) in stock if card != seen}
    for column, (label, dealt) in enumerate(_COLUMNS.items()):
        _lay_column(state, column, face_up[column])
        face_down = piles[label][: face_up[column].count(UNKNOWN)]
        known |= {place: card for place, card in zip(dealt.places, face_down, strict=False) if card != UNKNOWN}
    return state, known


def copy_guesses(state: State, deal: Deal) -> None:
    """A typed waste may have forgotten cards, and the state holds the guesses at those."""
    for slot in members(state["waste"]):
        state["deck"][slot] = deal[m.TABLE_CARDS + slot]


def _names(cards: list[int]) -> tuple[str, ...]:
    return tuple(map(typed.card_text, cards))


def _columns(state: State) -> tuple[tuple[str, ...], ...]:
    return tuple(_names([UNKNOWN] * state["hidden"][i] + run_of(state, i)) for i in range(m.COLUMNS))


FIELDS: dict[str, Callable[[State], Any]] = {
    "columns": _columns,
    "foundations": lambda state: _names([card - 1 for card in members(state["playable"]) if rank_of(card) > 1]),
    "stock": lambda state: _names(state["deck"][members(state["stock"])].tolist()),
    "waste": lambda state: _names(state["deck"][members(state["waste"])].tolist()),
    "pass_number": lambda state: int(state["pass_number"]),
    "seen": lambda state: _names(members(state["dealt"] | state["face_up"] | state["playable"] - ACES)),
}


def write(state: State, known: Known = NONE_KNOWN) -> str:
    shown = {name: field(state) for name, field in FIELDS.items()}
    piles = typed.pass_lines(shown["pass_number"], state["moved"], state["retrying"])
    piles |= {label: shown[label] for label in ("foundations", "stock", "waste")}
    piles["stock"] = [
        typed.card_text(known.get(m.TABLE_CARDS + slot, UNKNOWN), True) if name == UNSEEN else name
        for slot, name in zip(members(state["stock"]), shown["stock"], strict=True)
    ]
    for (label, column), names in zip(_COLUMNS.items(), shown["columns"], strict=True):
        hidden = names.count(UNSEEN)
        face_down = [typed.card_text(known.get(place, UNKNOWN), True) for place in column.places[:hidden]]
        piles[label] = [*face_down, *names[hidden:]]
    return typed.written(piles)
